//! Runs a convolution as a GEMM, on the kernel that suits the device and the layout.

use super::operand::TensorOperand;
use super::patches::Patches;
use super::tensor::{ANY_LANES, Image, Tensor};
use super::{Conv2d, Layout};
use crate::fallback::if_it_fits;
use crate::prelude::*;
use crate::product::overflow::{self, Scaling};
use crate::product::plans::{PlainFlat, PlainSmall, PlainTall, TensorPlans, has_tensor_cores};
use crate::product::sweep_plans::{ByteSweep, HalfSweep, Sweep, WideWordSweep, WordSweep};
use crate::product::{Cores, Dense, MatrixLayout, Numbers, Plan, Product, Size, TensorCores, entries, strips};
use crate::reduce::is_float;

/// With fewer filters in a group, most of a tile would be wasted.
const FEWEST_FOR_TILES: usize = 8;
/// A shorter depth is over before a large tile's stages have filled.
const LONG_DEPTH_BYTES: usize = 1024;

pub struct Convolution<'a, X: Numbers> {
    pub conv: &'a Conv2d,
    pub input: TensorOperand<'a, X::A>,
    pub filter: TensorOperand<'a, X::B>,
    pub output: (&'a mut Slice<X::Output>, Tensor),
    pub biases: &'a Slice<X::Bias>,
    pub epilogue: X::Epilogue,
    /// The inputs' largest magnitudes, if the kernel that ran has measured them.
    pub largest: Option<Buffer<u32>>,
}

/// The numbers with the filter on the left.
type Swapped<X> = (
    <X as Numbers>::B,
    <X as Numbers>::A,
    <X as Numbers>::Sum,
    <X as Numbers>::Output,
    <X as Numbers>::Bias,
    <X as Numbers>::Epilogue,
);

impl<X: Numbers> Convolution<'_, X> {
    fn size(&self) -> Size {
        let [batches, rows, columns, depth] =
            [self.conv.groups, self.output.1.pixels(), self.output.1.channels, self.filter.depth()]
                .map(|side| side as u32);
        Size { batches, rows, columns, depth }
    }

    /// With a row for each pixel, so that a thread's pieces of the output are of channels.
    fn by_pixels<L, const LANES: u32>(&mut self, input: L) -> Product<'_, X, L, Dense<true>, Image<true, true, LANES>> {
        let (size, left) = (self.size(), (self.input.slice(), input));
        let (right, output) =
            (self.filter.as_dense(self.conv.groups), (&mut *self.output.0, self.output.1.as_matrix()));
        Product {
            size,
            left,
            right,
            output,
            biases: self.biases,
            epilogue: self.epilogue,
            largest: self.largest.as_deref_mut(),
        }
    }

    /// With a row for each filter, so that they are of pixels. It is for NCHW.
    fn by_filters<R>(&mut self, input: R) -> Product<'_, Swapped<X>, Dense<true>, R, Image<false, true, 1>> {
        let size = Size { rows: self.size().columns, columns: self.size().rows, ..self.size() };
        let (left, output) = (self.filter.as_dense(self.conv.groups), (&mut *self.output.0, self.output.1.as_matrix()));
        Product {
            size,
            left,
            right: (self.input.slice(), input),
            output,
            biases: self.biases,
            epilogue: self.epilogue,
            largest: self.largest.as_deref_mut(),
        }
    }

    fn with_channel_pieces<const PIECE: usize>(&mut self, stream: &Stream) -> Result<Patches> {
        self.filter.densify::<PIECE>(stream)?;
        self.input.relay_unless::<PIECE>(stream, self.input.has_channel_pieces(PIECE))?;
        Ok(self.patches())
    }

    fn patches(&self) -> Patches {
        Patches::new(self.conv, self.input.tensor, self.output.1)
    }

    /// Whether each pixel of the output is made of the same pixel of the input alone.
    fn is_pointwise(&self) -> bool {
        self.conv.filter[1..] == [1, 1] && self.conv.stride == [1, 1] && self.conv.padding == [0, 0]
    }

    /// Whether the input is the right side as it stands, in whole pieces of pixels.
    fn is_planar_matrix(&self, piece: usize) -> bool {
        let Tensor { size: [height, width], channels, lanes, .. } = self.input.tensor;
        self.is_pointwise()
            && lanes == 1
            && (self.input.given.offset() | (height * width) | channels).is_multiple_of(piece)
    }

    /// For integer sums, once it has run. A bias that is a float is added after they have been converted.
    pub fn check_overflow(&mut self, stream: &Stream) -> Result<()> {
        let (size, biases, measured) = (self.size(), self.biases.cast::<i32>()?, self.largest.take());
        let addends = biases.slice(..if is_float::<X::Bias>() { 0 } else { biases.len() })?;
        if !overflow::is_possible::<X::A, X::B>(size.depth, 1, &addends) {
            return Ok(());
        }
        let (left, right) = ((self.input.slice(), self.patches()), self.filter.as_dense(self.conv.groups));
        let scaling = Scaling { alpha: 1, beta: 1, strides: [size.columns as usize, 0] };
        overflow::check(stream, size, left, right, (&addends, scaling), measured)
    }

    pub fn on_plain_cores<const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        let (is_narrow, is_gpu) = (self.output.1.channels < FEWEST_FOR_TILES, stream.device().info().kind().is_gpu());
        if let Some(outcome) = (is_gpu && !is_narrow).then(|| self.in_plain_tiles::<PIECE>(stream)).and_then(if_it_fits)
        {
            return outcome;
        }
        self.largest = None;
        self.filter.densify::<1>(stream)?;
        let product = self.by_pixels::<_, ANY_LANES>(self.patches());
        if is_narrow { entries::run(stream, product) } else { strips::run(stream, product) }
    }

    fn in_plain_tiles<const PIECE: usize>(&mut self, stream: &Stream) -> Result<()> {
        if const { overflow::tiles_measure::<X::A>() } && !self.conv.wraps {
            self.largest = Some(stream.device().zeros(2)?);
        }
        // Bytes and `f16` mostly go to tensor cores, and here are not worth a kernel for each layout.
        if const { size_of::<X::A>() >= 4 } && self.conv.layout == Layout::Nchw {
            if self.is_planar_matrix(PIECE) {
                self.filter.densify::<PIECE>(stream)?;
                let input = self.input.tensor.as_matrix::<true, false, 1>();
                return larger_or_small::<_, PlainFlat, PIECE>(stream, self.by_filters(input));
            }
            let patches = self.with_channel_pieces::<PIECE>(stream)?;
            return larger_or_small::<_, PlainFlat, PIECE>(stream, self.by_filters(patches));
        }
        let patches = self.with_channel_pieces::<PIECE>(stream)?;
        larger_or_small::<_, PlainTall, PIECE>(stream, self.by_pixels::<_, ANY_LANES>(patches))
    }

    /// Returns whether the plan suits, and so has been launched. The filter is dense.
    fn sweep<S: Sweep<X>, const LEFT: usize, const RIGHT: usize, const RUN: usize, const LANES: u32>(
        &mut self,
        stream: &Stream,
    ) -> Result<bool> {
        let has_blocks =
            LANES == ANY_LANES || (self.input.tensor.has_whole_blocks() && self.output.1.has_whole_blocks());
        let may_sweep = self.is_pointwise() && has_blocks;
        let product = self.by_pixels::<_, LANES>(self.input.tensor.as_matrix::<true, true, LANES>());
        if may_sweep && S::suits(stream, &product, RUN) {
            S::launch::<LEFT, RIGHT, RUN>(stream, product).map(|()| true)
        } else {
            Ok(false)
        }
    }

    /// For bytes in blocks of four, which are copied a block at a time. That is slow enough to be worth a wider tile.
    fn in_words<Small: Plan<X>, const PIECE: usize, const RUN: usize>(&mut self, stream: &Stream) -> Result<()>
    where
        TensorCores: Cores<X>,
    {
        self.filter.densify::<PIECE>(stream)?;
        let is_wide = self.output.1.channels.div_ceil(64).is_multiple_of(2);
        if is_wide && self.sweep::<WideWordSweep, 4, PIECE, RUN, 4>(stream)?
            || self.sweep::<WordSweep, 4, PIECE, RUN, 4>(stream)?
        {
            return Ok(());
        }
        Small::launch::<4, PIECE, 4>(stream, self.by_pixels::<_, ANY_LANES>(self.patches()))
    }

    /// `RUN` elements of the output take 16 bytes. It falls back on plain cores where there are none.
    pub fn on_tensor_cores<P: TensorPlans<X> + TensorPlans<Swapped<X>>, const PIECE: usize, const RUN: usize>(
        &mut self,
        stream: &Stream,
    ) -> Result<()>
    where
        TensorCores: Cores<X>,
    {
        let may_suit = has_tensor_cores::<X>(stream) && self.output.1.channels >= FEWEST_FOR_TILES;
        may_suit.then(|| self.in_tensor_tiles::<P, PIECE, RUN>(stream)).and_then(if_it_fits).unwrap_or_else(|| {
            if const { PIECE < 4 } { self.on_plain_cores::<PIECE>(stream) } else { self.on_plain_cores::<4>(stream) }
        })
    }

    fn in_tensor_tiles<P: TensorPlans<X> + TensorPlans<Swapped<X>>, const PIECE: usize, const RUN: usize>(
        &mut self,
        stream: &Stream,
    ) -> Result<()>
    where
        TensorCores: Cores<X>,
    {
        type Small<P, X> = <P as TensorPlans<X>>::Small;
        type Square<P, X> = <P as TensorPlans<X>>::Square;
        let (layout, has_words) =
            (self.conv.layout, self.input.has_channel_pieces(4) && self.input.tensor.channels.is_multiple_of(PIECE));
        if const { size_of::<X::A>() == 1 } && layout == Layout::Packed4 && has_words {
            return self.in_words::<Small<P, X>, PIECE, RUN>(stream);
        }
        if const { size_of::<X::A>() == 8 } && layout == Layout::Nchw && self.is_planar_matrix(PIECE) {
            self.filter.densify::<PIECE>(stream)?;
            let product = self.by_filters(self.input.tensor.as_matrix::<true, false, 1>());
            return Small::<P, Swapped<X>>::launch::<PIECE, PIECE, 2>(stream, product);
        }
        let patches = self.with_channel_pieces::<PIECE>(stream)?;
        if layout == Layout::Nchw {
            return Small::<P, Swapped<X>>::launch::<PIECE, PIECE, 4>(stream, self.by_filters(patches));
        }
        let is_swept = if const { size_of::<X::A>() == 1 } {
            [self.input.tensor.lanes, self.output.1.lanes] == [32; 2]
                && self.sweep::<ByteSweep, PIECE, PIECE, RUN, 32>(stream)?
                || self.sweep::<ByteSweep, PIECE, PIECE, RUN, ANY_LANES>(stream)?
        } else {
            // An `f64` takes longer to multiply than to read.
            (const { size_of::<X::A>() == 2 }) && self.sweep::<HalfSweep, PIECE, PIECE, RUN, ANY_LANES>(stream)?
        };
        if is_swept {
            Ok(())
        } else if self.filter.depth() * size_of::<X::A>() >= LONG_DEPTH_BYTES
            && Square::<P, X>::suits(stream, self.size())
        {
            Square::<P, X>::launch::<PIECE, PIECE, RUN>(stream, self.by_pixels::<_, ANY_LANES>(patches))
        } else {
            Small::<P, X>::launch::<PIECE, PIECE, RUN>(stream, self.by_pixels::<_, ANY_LANES>(patches))
        }
    }
}

fn larger_or_small<X: Numbers, Larger: Plan<X>, const PIECE: usize>(
    stream: &Stream,
    product: Product<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
) -> Result<()> {
    if Larger::suits(stream, product.size) {
        Larger::launch::<PIECE, PIECE, 4>(stream, product)
    } else {
        PlainSmall::launch::<PIECE, PIECE, 4>(stream, product)
    }
}
