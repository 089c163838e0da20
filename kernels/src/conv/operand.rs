//! An input or a filter, copied to another layout where a kernel needs that.

use super::relay::relay;
use super::tensor::Tensor;
use crate::gemm::{Dense, MatrixLayout, OperandArgs};
use crate::prelude::*;

/// A tensor, as it was given or as it has been copied.
pub struct TensorOperand<'a, T> {
    pub given: &'a Slice<T>,
    copy: Option<Buffer<T>>,
    pub tensor: Tensor,
}

impl<'a, T: Scalar> TensorOperand<'a, T> {
    pub fn new(given: &'a Slice<T>, tensor: Tensor) -> Self {
        Self { given, copy: None, tensor }
    }

    pub fn slice(&self) -> &Slice<T> {
        self.copy.as_deref().unwrap_or(self.given)
    }

    pub fn has_channel_vectors(&self, vector: usize) -> bool {
        self.slice().offset().is_multiple_of(vector) && self.tensor.has_channel_vectors(vector)
    }

    /// Copies it to NHWC with whole vectors of channels, unless it `is_fit`.
    pub fn relay_unless<const VECTOR: usize>(&mut self, stream: &Stream, is_fit: bool) -> Result<()> {
        if !is_fit {
            let tensor = self.tensor.channels_last(VECTOR);
            // SAFETY: the launch writes each element.
            let mut copy = unsafe { stream.device().uninit(tensor.len()) }?;
            relay::<T, VECTOR>(stream, self.slice(), self.tensor, &mut copy, tensor)?;
            (self.copy, self.tensor) = (Some(copy), tensor);
        }
        Ok(())
    }

    /// For a filter: makes it a dense matrix, in the order of the patches.
    pub fn densify<const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let is_aligned = (self.slice().offset() | self.tensor.channels).is_multiple_of(VECTOR);
        self.relay_unless::<VECTOR>(stream, is_aligned && self.tensor.is_channels_last())
    }

    /// For a filter: the K of its GEMM.
    pub fn k(&self) -> usize {
        self.tensor.size[0] * self.tensor.size[1] * self.tensor.channels
    }

    pub fn as_dense(&self, groups: usize) -> OperandArgs<'_, T, Dense<true>> {
        let (rows, k) = (self.tensor.images / groups, self.k());
        self.with(Dense { rows: rows as u32, columns: k as u32, stride: k, batch_stride: rows * k })
    }

    pub fn with<L: MatrixLayout>(&self, layout: L) -> OperandArgs<'_, T, L> {
        OperandArgs { entries: self.slice(), layout }
    }
}
