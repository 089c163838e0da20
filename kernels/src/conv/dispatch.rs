//! Runs a convolution directly or as a GEMM, on the kernel that suits its shape, the device and the layout.

use super::operand::TensorOperand;
use super::patches::Patches;
use super::tensor::{ANY_LANES, Image, Tensor};
use super::{Conv2d, Layout, direct};
use crate::fallback::{if_it_fits, on_a_gpu};
use crate::gemm::cost::{self, LAUNCH, Machine};
use crate::gemm::epilogue::Biases;
use crate::gemm::overflow::{self, AddendsArgs};
use crate::gemm::tiles::*;
use crate::gemm::{Dense, Gemm, GemmTypes, MatrixLayout, Menu, Size, Swapped, Sweep, TensorTypes, Words};
use crate::gemm::{has_tensor_cores, panels, suits_wgmma};
use crate::prelude::*;
use crate::reduce::is_float;

/// With as many channels and filters in a group, a GEMM is always better.
const PLENTY: usize = 16;
/// With fewer filters in a group, most of a CPU's panel would be wasted.
const FEWEST_FOR_PANELS: usize = 8;

pub struct Convolution<'a, X: GemmTypes> {
    pub conv: &'a Conv2d,
    pub input: TensorOperand<'a, X::A>,
    pub filter: TensorOperand<'a, X::B>,
    pub output: (&'a mut Slice<X::Output>, Tensor),
    pub biases: Biases<'a, X>,
    pub epilogue: X::Epilogue,
    pub split_len: Option<u32>,
    /// The inputs' largest magnitudes, if the kernel that ran has measured them.
    pub largest: Option<Buffer<u32>>,
}

impl<X: GemmTypes> Convolution<'_, X> {
    fn size(&self) -> Size {
        let [batches, m, n, k] =
            [self.conv.groups, self.output.1.pixels(), self.output.1.channels, self.filter.k()].map(|side| side as u32);
        Size { batches, m, n, k }
    }

    /// With a row for each pixel, so that a thread's vectors of the output are of channels.
    fn by_pixels<A: MatrixLayout, C: MatrixLayout>(&mut self, input: A, output: C) -> Gemm<'_, X, A, Dense<true>, C> {
        let (size, split_len) = (self.size(), self.split_len);
        let (a, b) = (self.input.with(input), self.filter.as_dense(self.conv.groups));
        let c = self.biases.output(self.output.0, output, self.epilogue);
        Gemm { size, split_len, a, b, c, largest: self.largest.as_deref_mut() }
    }

    /// With a row for each filter, so that they are of pixels. It is for NCHW.
    fn by_filters<B: MatrixLayout>(&mut self, input: B) -> Gemm<'_, Swapped<X>, Dense<true>, B, Image<false, true, 1>> {
        let (size, split_len) = (self.size().transposed(), self.split_len);
        let (a, b) = (self.filter.as_dense(self.conv.groups), self.input.with(input));
        let c = self.biases.output(self.output.0, self.output.1.as_matrix(), self.epilogue);
        Gemm { size, split_len, a, b, c, largest: self.largest.as_deref_mut() }
    }

    fn pixels(&self) -> direct::Pixels {
        self.output.1.as_matrix()
    }

    fn patches(&self) -> Patches {
        Patches::new(self.conv, self.input.tensor, self.output.1)
    }

    fn with_channel_vectors<const VECTOR: usize>(&mut self, stream: &Stream) -> Result<Patches> {
        self.filter.densify::<VECTOR>(stream)?;
        self.input.relay_unless::<VECTOR>(stream, self.input.has_channel_vectors(VECTOR))?;
        Ok(self.patches())
    }

    /// Whether each pixel of the output is made of the same pixel of the input alone.
    fn is_pointwise(&self) -> bool {
        self.conv.filter[1..] == [1, 1] && self.conv.stride == [1, 1] && self.conv.padding == [0, 0]
    }

    /// Whether the input is B as it stands, in whole vectors of pixels.
    fn is_planar_matrix(&self, vector: usize) -> bool {
        let Tensor { size: [height, width], channels, lanes, .. } = self.input.tensor;
        self.is_pointwise()
            && lanes == 1
            && (self.input.slice().offset() | (height * width) | channels).is_multiple_of(vector)
    }

    /// For integer sums, once it has run. A bias that is a float is added after they have been converted.
    pub fn check_overflow(&mut self, stream: &Stream) -> Result<()> {
        let (size, all, measured) = (self.size(), self.biases.wide().cast::<i32>()?, self.largest.take());
        let (previous, biases) = (&*all.slice(..0)?, &*all.slice(..if is_float::<X::Bias>() { 0 } else { all.len() })?);
        let addends =
            AddendsArgs { alpha: 1, beta: 0, previous, strides: [0; 2], biases, bias_stride: size.n as usize };
        // The check reads a filter of any layout as a matrix.
        let (patches, is_dense) = (self.patches(), self.filter.tensor.is_channels_last());
        if !is_dense && overflow::is_possible::<X::A, X::B>(size.k, &addends) {
            self.filter.densify::<1>(stream)?;
        }
        overflow::check(
            stream,
            size,
            self.input.with(patches),
            self.filter.as_dense(self.conv.groups),
            addends,
            measured,
        )
    }

    /// Whether a direct convolution is quicker than the GEMM that `plan` finds, with channels padded to whole vectors.
    fn is_better_direct(&self, machine: Machine, vector: usize, plan: impl FnOnce(Size) -> Option<cost::Plan>) -> bool {
        let (size, channels) = (self.size(), self.input.tensor.channels);
        let padded =
            Size { k: (self.conv.filter[1] * self.conv.filter[2] * channels.next_multiple_of(vector)) as u32, ..size };
        let copies = if channels.is_multiple_of(vector) { 0.0 } else { 2.0 * LAUNCH };
        channels.min(size.n as usize) < PLENTY
            && plan(padded).is_none_or(|plan| direct::cycles(machine, size) < plan.cycles + copies)
    }

    /// Fixes the order of the sums where that is promised, and gives whether plain cores would convolve directly. Both follow
    /// from the shape alone. K is split only if no layout pads its channels.
    fn settle_order(&mut self) -> bool {
        let (size, is_direct) =
            (self.size(), self.is_better_direct(Machine::REFERENCE, 4, |size| Some(cost::reference_plan(size))));
        let may_split = !is_direct && self.input.tensor.channels.is_multiple_of(4);
        self.split_len =
            cost::is_ordered::<X::A>().then(|| if may_split { cost::reference_plan(size).split_len } else { u32::MAX });
        is_direct
    }

    fn directly(&mut self, stream: &Stream) -> Result<()> {
        self.input.relay_unless::<1>(stream, self.input.tensor.has_like_groups())?;
        let (size, input) = (self.size(), (self.input.with(self.patches()), self.input.tensor));
        let y = self.biases.output::<X, _>(self.output.0, self.output.1.as_one_group().as_matrix(), self.epilogue);
        direct::run(stream, size, input, (self.filter.slice(), self.filter.tensor), y)
    }

    pub fn on_plain_cores<const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let is_gpu = stream.device().info().kind().is_gpu();
        if self.settle_order() && (is_gpu || self.output.1.channels < FEWEST_FOR_PANELS) {
            return self.directly(stream);
        }
        self.as_plain_gemm::<VECTOR>(stream)
    }

    fn as_plain_gemm<const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        on_a_gpu(stream, || self.in_plain_tiles::<VECTOR>(stream)).unwrap_or_else(|| {
            self.largest = None;
            // After a refusal, the input's channels may have been padded, and then the filter's have been too.
            self.filter.densify::<1>(stream)?;
            panels::run(stream, self.by_pixels(self.patches(), self.pixels()))
        })
    }

    fn in_plain_tiles<const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        if const { overflow::tiles_measure::<X::A>() } && !self.conv.wraps {
            self.largest = Some(stream.device().zeros(2)?);
        }
        // Narrow types mostly go to tensor cores, and here are not worth a kernel for each layout.
        if const { size_of::<X::A>() >= 4 } && self.conv.layout == Layout::Nchw {
            if self.is_planar_matrix(VECTOR) {
                self.filter.densify::<VECTOR>(stream)?;
                let problem = self.by_filters(self.input.tensor.as_matrix::<true, false, 1>());
                return if const { size_of::<X::A>() == 4 } {
                    PlainWide::launch(stream, problem)
                } else {
                    PlainFlat::launch(stream, problem)
                };
            }
            let patches = self.with_channel_vectors::<VECTOR>(stream)?;
            return if const { size_of::<X::A>() == 4 && is_float::<X::A>() } {
                PlainWide::launch(stream, self.by_filters(patches))
            } else {
                PlainFlat::launch(stream, self.by_filters(patches))
            };
        }
        let patches = self.with_channel_vectors::<VECTOR>(stream)?;
        PlainTall::launch(stream, self.by_pixels(patches, self.pixels()))
    }
}

impl<X: TensorTypes> Convolution<'_, X> {
    /// `VECTOR` elements take 16 bytes. It falls back on plain cores where there are none.
    pub fn on_tensor_cores<P: TensorMenus, const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let device = stream.device();
        if !has_tensor_cores::<X>(device) {
            return if const { VECTOR < 4 } {
                self.on_plain_cores::<VECTOR>(stream)
            } else {
                self.on_plain_cores::<4>(stream)
            };
        }
        let is_direct = match cost::is_ordered::<X::A>() {
            true => self.settle_order(),
            false => self
                .is_better_direct(Machine::of::<X>(device), VECTOR, |size| <P::SmallMma<X>>::plan(device, size, None)),
        };
        if is_direct {
            return self.directly(stream);
        }
        if_it_fits(self.in_tensor_tiles::<P, VECTOR>(stream)).unwrap_or_else(|| {
            if const { VECTOR < 4 } { self.as_plain_gemm::<VECTOR>(stream) } else { self.as_plain_gemm::<4>(stream) }
        })
    }

    /// Returns whether the tile suits, and so has been launched. The filter is dense.
    fn sweep<S: Sweep<X>, const LANES: u32>(&mut self, stream: &Stream) -> Result<bool> {
        let has_blocks =
            LANES == ANY_LANES || (self.input.tensor.has_whole_blocks() && self.output.1.has_whole_blocks());
        let [input, output] = [self.input.tensor, self.output.1].map(Tensor::as_matrix::<true, true, LANES>);
        Ok(self.is_pointwise() && has_blocks && S::launch_if_it_suits(stream, self.by_pixels(input, output))?)
    }

    /// For bytes in blocks of four, which are copied a block at a time. That is slow enough to be worth a wider tile.
    fn in_words(&mut self, stream: &Stream) -> Result<()> {
        self.filter.densify::<16>(stream)?;
        let is_wide = self.output.1.channels.div_ceil(64).is_multiple_of(2);
        if is_wide && self.sweep::<WideWordSweep, 4>(stream)? || self.sweep::<WordSweep, 4>(stream)? {
            return Ok(());
        }
        SmallestBytes::launch(stream, self.by_pixels(Words(self.patches()), Words(self.pixels())))
    }

    fn in_tensor_tiles<P: TensorMenus, const VECTOR: usize>(&mut self, stream: &Stream) -> Result<()> {
        let layout = self.conv.layout;
        let has_words = self.input.has_channel_vectors(4) && self.input.tensor.channels.is_multiple_of(VECTOR);
        if const { size_of::<X::A>() == 1 } && layout == Layout::Packed4 && has_words {
            return self.in_words(stream);
        }
        if const { size_of::<X::A>() == 8 } && layout == Layout::Nchw && self.is_planar_matrix(VECTOR) {
            self.filter.densify::<VECTOR>(stream)?;
            return SmallDoubles::launch(stream, self.by_filters(self.input.tensor.as_matrix::<true, false, 1>()));
        }
        let patches = self.with_channel_vectors::<VECTOR>(stream)?;
        if layout == Layout::Nchw {
            return launch_patches::<Swapped<X>, P>(stream, self.by_filters(patches));
        }
        let is_swept = if const { size_of::<X::A>() == 1 } {
            [self.input.tensor.lanes, self.output.1.lanes] == [32; 2] && self.sweep::<ByteSweep, 32>(stream)?
                || self.sweep::<ByteSweep, ANY_LANES>(stream)?
        } else {
            // An `f64` takes longer to multiply than to read.
            (const { size_of::<X::A>() == 2 }) && self.sweep::<HalfSweep, ANY_LANES>(stream)?
        };
        if is_swept { Ok(()) } else { launch_patches::<X, P>(stream, self.by_pixels(patches, self.pixels())) }
    }
}

fn launch_patches<X: TensorTypes, P: TensorMenus>(
    stream: &Stream,
    problem: Gemm<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
) -> Result<()> {
    if const { P::HAS_WGMMA } && suits_wgmma(stream.device(), [problem.a.entries.len(), problem.b.entries.len()]) {
        <P::TallWgmma<X>>::launch(stream, problem)
    } else {
        <P::SmallMma<X>>::launch(stream, problem)
    }
}
