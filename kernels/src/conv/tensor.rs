//! Four-dimensional tensors, and how they look as matrices of pixels and channels.

use crate::check;
use crate::divisor::Divisor;
use crate::gemm::{Coordinate, LONGEST_SIDE, MatrixLayout};
use crate::prelude::*;

/// The order of a tensor's elements. Its shape is always given as `[n, c, h, w]`, and a filter's as `[k, c, r, s]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// `[n][c][h][w]`.
    #[default]
    Nchw,
    /// `[n][h][w][c]`.
    Nhwc,
    /// `[n][c / 4][h][w][4]`, which is cuDNN's `NCHW_VECT_C`. The last block of channels is padded with zeros.
    Packed4,
    /// The same in blocks of 32.
    Packed32,
}

impl Layout {
    /// The number of elements in a tensor of this shape, padding included, or `usize::MAX` if that overflows.
    pub fn len_of(self, [n, c, h, w]: [usize; 4]) -> usize {
        let padded = c.checked_next_multiple_of(self.lanes(c)).unwrap_or(usize::MAX);
        [n, h, w].into_iter().fold(padded, usize::saturating_mul)
    }

    /// How many channels lie side by side.
    pub(super) fn lanes(self, channels: usize) -> usize {
        match self {
            Self::Nchw => 1,
            Self::Nhwc => channels.max(1),
            Self::Packed4 => 4,
            Self::Packed32 => 32,
        }
    }
}

/// A tensor whose channels are in groups.
#[derive(Clone, Copy)]
pub struct Tensor {
    pub images: usize,
    pub size: [usize; 2],
    pub groups: usize,
    /// In each group.
    pub channels: usize,
    pub lanes: usize,
    layout: Layout,
}

impl Tensor {
    pub fn new([images, channels, height, width]: [usize; 4], layout: Layout, groups: usize) -> Self {
        Self {
            images,
            size: [height, width],
            groups,
            channels: channels / groups,
            lanes: layout.lanes(channels),
            layout,
        }
    }

    fn shape(self) -> [usize; 4] {
        [self.images, self.groups * self.channels, self.size[0], self.size[1]]
    }

    pub fn len(self) -> usize {
        self.layout.len_of(self.shape())
    }

    pub fn pixels(self) -> usize {
        self.size.into_iter().fold(self.images, usize::saturating_mul)
    }

    /// Refuses one that is too large, or a slice of another length.
    pub fn check(self, operation: &str, name: &str, len: usize) -> Result<()> {
        let (shape, layout, expected) = (self.shape(), self.layout, self.len());
        let longest =
            shape.into_iter().chain([self.pixels(), self.size[0].saturating_mul(self.size[1])]).max().unwrap_or(0);
        check::at_most(operation, format_args!("the number of pixels or channels of `{name}`"), longest, LONGEST_SIDE)?;
        if len == expected {
            return Ok(());
        }
        Err(Error::InvalidInput(format!(
            "{operation}: `{name}` has {len} elements, but must have {expected}, for {shape:?} in {layout:?}"
        )))
    }

    /// Whether each group is whole vectors of channels.
    pub fn has_channel_vectors(self, vector: usize) -> bool {
        (self.lanes | self.channels).is_multiple_of(vector)
    }

    /// Whether each group starts a block of lanes.
    pub fn has_whole_blocks(self) -> bool {
        self.groups == 1 || self.channels.is_multiple_of(self.lanes)
    }

    /// Whether it is laid out as NHWC would be.
    pub fn is_channels_last(self) -> bool {
        let channels = self.groups * self.channels;
        self.lanes == channels || (self.size == [1, 1] && channels.is_multiple_of(self.lanes))
    }

    pub fn as_one_group(self) -> Self {
        Self { groups: 1, channels: self.groups * self.channels, ..self }
    }

    /// Whether each group's channels lie as the first group's do.
    pub fn has_like_groups(self) -> bool {
        self.has_whole_blocks() || self.lanes.is_multiple_of(self.channels)
    }

    /// For one group: the same, with its padding counted as channels.
    pub fn with_its_padding(self) -> Self {
        Self { channels: self.channels.next_multiple_of(self.lanes), ..self }
    }

    /// The same in NHWC, with each group padded to whole vectors.
    pub fn channels_last(self, vector: usize) -> Self {
        let padded = self.groups * self.channels.next_multiple_of(vector);
        Self::new([self.images, padded, self.size[0], self.size[1]], Layout::Nhwc, self.groups)
    }

    pub fn planes(self) -> Planes {
        let block_stride = self.size[0] * self.size[1] * self.lanes;
        let image_stride = (self.groups * self.channels).div_ceil(self.lanes) * block_stride;
        Planes { lanes: Divisor::new(self.lanes), channels: self.channels as u32, block_stride, image_stride }
    }

    pub fn as_matrix<const ROWS_ARE_PIXELS: bool, const IS_ROW_MAJOR: bool, const LANES: u32>(
        self,
    ) -> Image<ROWS_ARE_PIXELS, IS_ROW_MAJOR, LANES> {
        Image { planes: self.planes(), area: Divisor::new(self.size[0] * self.size[1]), pixels: self.pixels() as u32 }
    }
}

pub const ANY_LANES: u32 = 0;

/// Every layout is `[n][c / lanes][h][w][lanes]`.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Planes {
    pub lanes: Divisor,
    /// In each group.
    pub channels: u32,
    block_stride: usize,
    pub image_stride: usize,
}

#[device]
impl Planes {
    pub fn channel(self, group: u32, within: u32) -> Coordinate {
        let channel = (group * self.channels).wrapping_add(within);
        let (block, lane) = self.lanes.split(channel);
        let offset = (block as usize).wrapping_mul(self.block_stride).wrapping_add(lane as usize);
        Coordinate { offset, is_inside: within < self.channels, position: [channel, 0] }
    }
}

/// A matrix for each group, with pixels on one axis and channels on the other. `LANES` is [`ANY_LANES`], or else
/// the lanes of a tensor that [has whole blocks](Tensor::has_whole_blocks), which spares a division.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Image<const ROWS_ARE_PIXELS: bool, const IS_ROW_MAJOR: bool, const LANES: u32> {
    planes: Planes,
    area: Divisor,
    pixels: u32,
}

#[device]
impl<const ROWS_ARE_PIXELS: bool, const IS_ROW_MAJOR: bool, const LANES: u32>
    Image<ROWS_ARE_PIXELS, IS_ROW_MAJOR, LANES>
{
    fn along(self, is_pixel: bool, group: u32, at: u32) -> Coordinate {
        if is_pixel {
            let (image, within) = self.area.split(at);
            let start = (image as usize).wrapping_mul(self.planes.image_stride);
            let lanes = if LANES == ANY_LANES { self.planes.lanes.get() } else { LANES };
            let offset = start.wrapping_add(within as usize * lanes as usize);
            Coordinate { offset, is_inside: at < self.pixels, position: [0; 2] }
        } else if LANES == ANY_LANES {
            self.planes.channel(group, at)
        } else {
            let (first, lane) = (group * self.planes.channels, at % LANES.max(1));
            let offset = first.wrapping_add(at - lane) as usize * self.area.get() as usize + lane as usize;
            Coordinate {
                offset,
                is_inside: at < self.planes.channels,
                position: [first.wrapping_add(at), self.planes.channels.wrapping_sub(at)],
            }
        }
    }
}

#[device]
impl<const ROWS_ARE_PIXELS: bool, const IS_ROW_MAJOR: bool, const LANES: u32> MatrixLayout
    for Image<ROWS_ARE_PIXELS, IS_ROW_MAJOR, LANES>
{
    const IS_ROW_MAJOR: bool = IS_ROW_MAJOR;
    const ROWS_ARE_CHANNELS: bool = !ROWS_ARE_PIXELS;
    const BLOCK: usize =
        if ROWS_ARE_PIXELS && IS_ROW_MAJOR && LANES != ANY_LANES { LANES as usize } else { usize::MAX };
    // An image's area is seldom a multiple of more.
    const LONGEST_VECTOR: usize = if ROWS_ARE_PIXELS { usize::MAX } else { 4 };

    fn row(self, group: u32, row: u32) -> Coordinate {
        self.along(ROWS_ARE_PIXELS, group, row)
    }

    fn column(self, group: u32, column: u32) -> Coordinate {
        self.along(!ROWS_ARE_PIXELS, group, column)
    }

    fn is_cut_into(self, len: usize) -> bool {
        let (lanes, len) = (self.planes.lanes.get(), len as u32);
        if Self::BLOCK < len as usize {
            self.planes.channels.is_multiple_of(lanes) && self.area.get().is_multiple_of(len / lanes)
        } else if ROWS_ARE_PIXELS == IS_ROW_MAJOR {
            (lanes | self.planes.channels).is_multiple_of(len)
        } else {
            lanes == 1 && self.area.get().is_multiple_of(len)
        }
    }
}
