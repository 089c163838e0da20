//! Runs the product of two dense matrices on the kernel that suits the device.

use super::operand::MatrixOperand;
use crate::fallback::if_it_fits;
use crate::prelude::*;
use crate::product::overflow::{self, Scaling};
use crate::product::plans::{PlainLarge, PlainSmall, PlainTall, TensorPlans, has_tensor_cores};
use crate::product::{Dense, Epilogue, Numbers, Plan, Product, Size, Sum, strips};

/// `alpha * sum + beta * previous`. A zero `beta` ignores even a NaN.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Scaled<S> {
    pub alpha: S,
    pub beta: S,
}

#[device]
impl<S: Sum, O: Scalar> Epilogue<S, O, S> for Scaled<S> {
    const TAKES_BIASES: bool = false;

    fn needs_previous(self) -> bool {
        self.beta != S::ZERO
    }

    fn apply(self, sum: S, previous: O, _: S) -> O {
        self.beta.wrapping_mul(previous.cast()).plus_product(self.alpha, sum.settled()).cast()
    }
}

pub struct Sides<'a, X: Numbers> {
    pub size: Size,
    pub left: MatrixOperand<'a, X::A>,
    pub right: MatrixOperand<'a, X::B>,
    pub c: &'a mut Slice<X::Output>,
    pub epilogue: X::Epilogue,
}

/// Binds `$product` with the layout that each side turns out to have, unless both are known to be along the depth.
macro_rules! with_product {
    ($product:ident of $sides:ident on $stream:ident, $only_depth:expr => $run:expr) => {{
        let Sides { size, ref left, ref right, ref mut c, epilogue } = *$sides;
        let biases = &*$stream.device().zeros(0)?;
        let output = (&mut **c, Dense::<true>::packed(size.rows as usize, size.columns as usize));
        macro_rules! run {
            ($left:literal, $right:literal) => {{
                let (left, right) = (left.with_layout::<$left>(), right.with_layout::<$right>());
                let $product = Product::<X, _, _, _> { size, left, right, output, biases, epilogue, largest: None };
                $run
            }};
        }
        if const { $only_depth } {
            run!(true, true)
        } else {
            match (left.is_along_depth, right.is_along_depth) {
                (true, true) => run!(true, true),
                (true, false) => run!(true, false),
                (false, true) => run!(false, true),
                (false, false) => run!(false, false),
            }
        }
    }};
}

impl<X: Numbers> Sides<'_, X> {
    fn align<const PIECE: usize>(&mut self, stream: &Stream, needs_depth: bool) -> Result<()> {
        self.left.align::<PIECE>(stream, self.size.batches, needs_depth)?;
        self.right.align::<PIECE>(stream, self.size.batches, needs_depth)
    }

    /// For integers.
    pub fn check_overflow(&self, stream: &Stream, [alpha, beta]: [i32; 2]) -> Result<()> {
        let (size, c) = (self.size, self.c.cast::<i32>()?);
        let addends = c.slice(..if beta == 0 { 0 } else { c.len() })?;
        if !overflow::is_possible::<X::A, X::B>(size.depth, alpha, &addends) {
            return Ok(());
        }
        let strides = [size.rows as usize * size.columns as usize, size.columns as usize];
        overflow::check(
            stream,
            size,
            self.left.either_way(),
            self.right.either_way(),
            (&addends, Scaling { alpha, beta, strides }),
            None,
        )
    }

    pub fn on_plain_cores<const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        let in_tiles = stream.device().info().kind().is_gpu().then(|| self.in_plain_tiles::<PIECE>(stream));
        in_tiles
            .and_then(if_it_fits)
            .unwrap_or_else(|| with_product!(product of self on stream, false => strips::run(stream, product)))
    }

    fn in_plain_tiles<const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        // Bytes and `f16` mostly go to tensor cores, and here are not worth a kernel for each layout and size.
        self.align::<PIECE>(stream, size_of::<X::A>() < 4)?;
        with_product!(product of self on stream, size_of::<X::A>() < 4 => {
            if const { size_of::<X::A>() == 4 } && <PlainLarge as Plan<X>>::suits(stream, product.size) {
                PlainLarge::launch::<PIECE, PIECE, 4>(stream, product)
            } else if <PlainTall as Plan<X>>::suits(stream, product.size) {
                PlainTall::launch::<PIECE, PIECE, 4>(stream, product)
            } else {
                PlainSmall::launch::<PIECE, PIECE, 4>(stream, product)
            }
        })
    }

    /// Falls back on plain cores where there are none.
    pub fn on_tensor_cores<P: TensorPlans<X>, const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        let in_tiles = has_tensor_cores::<X>(stream).then(|| self.in_tensor_tiles::<P, PIECE>(stream));
        in_tiles.and_then(if_it_fits).unwrap_or_else(|| {
            if const { PIECE < 4 } { self.on_plain_cores::<PIECE>(stream) } else { self.on_plain_cores::<4>(stream) }
        })
    }

    fn in_tensor_tiles<P: TensorPlans<X>, const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        // Tensor cores cannot turn a matrix of bytes as they load it.
        self.align::<PIECE>(stream, size_of::<X::A>() == 1)?;
        with_product!(product of self on stream, size_of::<X::A>() == 1 => {
            if P::Large::suits(stream, product.size) {
                // Only columns that lie along the depth can be put in the order that gives a thread longer runs.
                if const { size_of::<X::A>() == 1 } && product.has_whole_runs(4) {
                    P::Large::launch::<PIECE, PIECE, 4>(stream, product)
                } else {
                    P::Large::launch::<PIECE, PIECE, 2>(stream, product)
                }
            } else if P::Square::suits(stream, product.size) {
                P::Square::launch::<PIECE, PIECE, 2>(stream, product)
            } else {
                P::Small::launch::<PIECE, PIECE, 2>(stream, product)
            }
        })
    }
}
