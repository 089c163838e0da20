//! Runs the product of two dense matrices on the kernel that suits the device.

use super::operand::MatrixOperand;
use crate::fallback::{if_it_fits, on_a_gpu};
use crate::gemm::cost::{self, Machine};
use crate::gemm::epilogue::Biases;
use crate::gemm::overflow::{self, AddendsArgs};
use crate::gemm::tiles::{PlainTall, Singles, TensorMenus};
use crate::gemm::{Gemm, GemmTypes, Menu, OutputArgs, Size, Strided, Swapped, TensorTypes};
use crate::gemm::{gemv, has_tensor_cores, panels, suits_wgmma};
use crate::prelude::*;

/// What an entry costs, in cycles of a compute unit, where C is transposed and so is stored one at a time.
const SCATTERED_STORE: f32 = 0.5;

pub struct Product<'a, X: GemmTypes> {
    pub size: Size,
    pub split_len: Option<u32>,
    pub a: MatrixOperand<'a, X::A>,
    pub b: MatrixOperand<'a, X::B>,
    pub c: (&'a mut Slice<X::Output>, Strided),
    pub biases: Biases<'a, X>,
    pub epilogue: X::Epilogue,
}

/// Has a menu launch `a` times `b` with the layouts that they turn out to have.
fn launch<X: GemmTypes, M: Menu<X>>(
    stream: &Stream,
    (size, split_len): (Size, Option<u32>),
    (a, b): (&MatrixOperand<X::A>, &MatrixOperand<X::B>),
    c: OutputArgs<X, Strided>,
) -> Result<()> {
    macro_rules! with {
        ($a:literal, $b:literal) => {
            M::launch(stream, Gemm { size, split_len, a: a.dense::<$a>(), b: b.dense::<$b>(), c, largest: None })
        };
    }
    if const { needs_k_major::<X, M>() } {
        with!(true, true)
    } else {
        match (a.is_k_major(), b.is_k_major()) {
            (true, true) => with!(true, true),
            (true, false) => with!(true, false),
            (false, true) => with!(false, true),
            (false, false) => with!(false, false),
        }
    }
}

/// Tensor cores cannot transpose bytes as they load them. On plain cores, narrow types are not worth a kernel for each layout.
const fn needs_k_major<X: GemmTypes, M: Menu<X>>() -> bool {
    size_of::<X::A>() < if M::TILES[0].is_on_tensor_cores { 2 } else { 4 }
}

impl<X: GemmTypes> Product<'_, X> {
    /// For integers.
    pub fn check_overflow(&self, stream: &Stream, [alpha, beta]: [i32; 2]) -> Result<()> {
        let (c, biases) = (self.c.0.cast::<i32>()?, self.biases.wide().cast::<i32>()?);
        let (previous, strides) =
            (&*c.slice(..if beta == 0 { 0 } else { c.len() })?, [self.c.1.batch_stride, self.c.1.strides[0]]);
        let addends = AddendsArgs { alpha, beta, previous, strides, biases: &biases, bias_stride: 0 };
        overflow::check(stream, self.size, self.a.strided(), self.b.strided(), addends, None)
    }

    fn in_tiles<M: Menu<X>, const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        self.align::<VECTOR>(stream, const { needs_k_major::<X, M>() })?;
        let c = self.biases.output(self.c.0, self.c.1, self.epilogue);
        launch::<X, M>(stream, (self.size, self.split_len), (&self.a, &self.b), c)
    }

    fn align<const VECTOR: usize>(&mut self, stream: &Stream, needs_k_major: bool) -> Result<()> {
        self.a.align::<VECTOR>(stream, self.size.batches, needs_k_major)?;
        self.b.align::<VECTOR>(stream, self.size.batches, needs_k_major)
    }

    /// The thin tiles are thin along N, so a short M may be better off as the transposed product's N.
    fn in_tiles_of_singles(&mut self, stream: &Stream) -> Result<()> {
        let (device, Size { batches, m, n, .. }) = (stream.device(), self.size);
        let cycles =
            |size| <Singles as Menu<X>>::plan(device, size, self.split_len).map_or(f32::INFINITY, |plan| plan.cycles);
        let scattering =
            SCATTERED_STORE * batches as f32 * m as f32 * n as f32 / device.info().compute_units().unwrap_or(1) as f32;
        if m >= n || cycles(self.size) <= cycles(self.size.transposed()) + scattering {
            return self.in_tiles::<Singles, 4>(stream);
        }
        self.align::<4>(stream, false)?;
        let c = self.biases.output(self.c.0, self.c.1.transposed(), self.epilogue);
        launch::<Swapped<X>, Singles>(stream, (self.size.transposed(), self.split_len), (&self.b, &self.a), c)
    }

    pub fn on_plain_cores(&mut self, stream: &Stream) -> Result<()> {
        let in_tiles = on_a_gpu(stream, || {
            if const { size_of::<X::A>() == 4 } {
                self.in_tiles_of_singles(stream)
            } else if const { size_of::<X::A>() == 8 } {
                self.in_tiles::<PlainTall, 2>(stream)
            } else {
                self.in_tiles::<PlainTall, 4>(stream)
            }
        });
        in_tiles.unwrap_or_else(|| {
            let (size, split_len) = (self.size, self.split_len);
            let c = self.biases.output::<X, _>(self.c.0, self.c.1, self.epilogue);
            panels::run(stream, Gemm { size, split_len, a: self.a.strided(), b: self.b.strided(), c, largest: None })
        })
    }
}

impl<X: TensorTypes> Product<'_, X> {
    /// The operands are aligned.
    fn in_tiles_or_as_gemv<M: Menu<X>, const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let (device, size) = (stream.device(), self.size);
        let is_quicker = |plan: cost::Plan| gemv::cycles::<VECTOR>(Machine::of::<X>(device), size) < plan.cycles;
        if const { !cost::is_ordered::<X::A>() }
            && size.m.min(size.n) == 1
            && self.a.is_k_major()
            && self.b.is_k_major()
            && M::plan(device, size, None).is_some_and(is_quicker)
        {
            let c = self.biases.output::<X, _>(self.c.0, self.c.1, self.epilogue);
            let problem = Gemm { size, split_len: None, a: self.a.dense(), b: self.b.dense(), c, largest: None };
            return gemv::run::<X, VECTOR>(stream, problem);
        }
        self.in_tiles::<M, VECTOR>(stream)
    }

    /// `VECTOR` elements take 16 bytes. It falls back on plain cores where there are none.
    pub fn on_tensor_cores<P: TensorMenus, const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let in_tiles = has_tensor_cores::<X>(stream.device()).then(|| {
            self.align::<VECTOR>(stream, const { needs_k_major::<X, P::Mma<X>>() })?;
            let lens = [self.a.strided().entries.len(), self.b.strided().entries.len()];
            if const { P::HAS_WGMMA } && suits_wgmma(stream.device(), lens) {
                self.in_tiles_or_as_gemv::<P::Wgmma<X>, VECTOR>(stream)
            } else {
                self.in_tiles_or_as_gemv::<P::Mma<X>, VECTOR>(stream)
            }
        });
        in_tiles.and_then(if_it_fits).unwrap_or_else(|| self.on_plain_cores(stream))
    }
}
