//! An input or a filter, copied to another layout where a kernel needs that.

use super::relay::relay;
use super::tensor::Tensor;
use crate::prelude::*;
use crate::product::Dense;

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

    pub fn has_channel_pieces(&self, piece: usize) -> bool {
        self.slice().offset().is_multiple_of(piece) && self.tensor.has_channel_pieces(piece)
    }

    /// Copies it to NHWC with whole pieces of channels, unless it `is_fit`.
    pub fn relay_unless<const PIECE: usize>(&mut self, stream: &Stream, is_fit: bool) -> Result<()> {
        if !is_fit {
            let tensor = self.tensor.channels_last(PIECE);
            // SAFETY: the launch writes each element.
            let mut copy = unsafe { stream.device().uninit(tensor.len()) }?;
            relay::<T, PIECE>(stream, self.slice(), self.tensor, &mut copy, tensor)?;
            (self.copy, self.tensor) = (Some(copy), tensor);
        }
        Ok(())
    }

    /// For a filter: makes it a dense matrix, in the order of the patches.
    pub fn densify<const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        let is_aligned = (self.slice().offset() | self.tensor.channels).is_multiple_of(PIECE);
        self.relay_unless::<PIECE>(stream, is_aligned && self.tensor.is_channels_last())
    }

    pub fn depth(&self) -> usize {
        self.tensor.size[0] * self.tensor.size[1] * self.tensor.channels
    }

    pub fn as_dense(&self, groups: usize) -> (&Slice<T>, Dense<true>) {
        (self.slice(), Dense::packed(self.tensor.images / groups, self.depth()))
    }
}
