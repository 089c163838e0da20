//! The input as a matrix, with no copy of it: a row for each pixel of the output, holding all that its filter covers.
//!
//! K runs through the filter's rows, then its columns, then the channels, in every layout. That fixes the order
//! of each sum.

use super::Conv2d;
use super::tensor::{Planes, Tensor};
use crate::divisor::Divisor;
use crate::gemm::{Coordinate, MatrixLayout};
use crate::prelude::*;

/// Pairs are down and across. A position above or left of the input wraps, and so is past its size too.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Patches {
    planes: Planes,
    size: [u32; 2],
    output_size: [Divisor; 2],
    pixels: u32,
    k: u32,
    channels: Divisor,
    filter_width: Divisor,
    stride: [u32; 2],
    /// Where the filter's first entry falls for the output's first pixel, and how far on each next one does.
    origin: [u32; 2],
    step: [u32; 2],
}

impl Patches {
    pub fn new(conv: &Conv2d, input: Tensor, output: Tensor) -> Self {
        let [_, height, width] = conv.filter;
        let [(top, down), (left, across)] = [0, 1].map(|axis| {
            let (step, before) = (conv.dilation[axis] as u32, conv.padding[axis] as u32);
            let last = step.wrapping_mul(conv.filter[1 + axis] as u32 - 1);
            if conv.is_flipped {
                (last.wrapping_sub(before), step.wrapping_neg())
            } else {
                (before.wrapping_neg(), step)
            }
        });
        Self {
            planes: input.planes(),
            size: input.size.map(|side| side as u32),
            output_size: output.size.map(Divisor::new),
            pixels: output.pixels() as u32,
            k: (height * width * input.channels) as u32,
            channels: Divisor::new(input.channels),
            filter_width: Divisor::new(width),
            stride: conv.stride.map(|stride| stride as u32),
            origin: [top, left],
            step: [down, across],
        }
    }
}

#[device]
impl Patches {
    /// Where a group's channels start within a pixel.
    pub fn group_offset(self, group: u32) -> usize {
        self.planes.channel(group, 0).offset
    }

    fn moved(self, start: usize, [y, x]: [u32; 2], is_inside: bool) -> Coordinate {
        let pixels = i64::from(y as i32) * i64::from(self.size[1] as i32) + i64::from(x as i32);
        let offset = start.wrapping_add((pixels as usize).wrapping_mul(self.planes.lanes.get() as usize));
        Coordinate { offset, is_inside, position: [y, x] }
    }
}

#[device]
impl MatrixLayout for Patches {
    const IS_ROW_MAJOR: bool = true;
    const HAS_POSITIONS: bool = true;

    fn row(self, _: u32, pixel: u32) -> Coordinate {
        let (rest, x) = self.output_size[1].split(pixel);
        let (image, y) = self.output_size[0].split(rest);
        let corner = [
            y.wrapping_mul(self.stride[0]).wrapping_add(self.origin[0]),
            x.wrapping_mul(self.stride[1]).wrapping_add(self.origin[1]),
        ];
        self.moved((image as usize).wrapping_mul(self.planes.image_stride), corner, pixel < self.pixels)
    }

    fn column(self, group: u32, k: u32) -> Coordinate {
        let (tap, channel) = self.channels.split(k);
        let (r, s) = self.filter_width.split(tap);
        let reach = [r.wrapping_mul(self.step[0]), s.wrapping_mul(self.step[1])];
        self.moved(self.planes.channel(group, channel).offset, reach, k < self.k)
    }

    fn place(self, row: Coordinate, column: Coordinate) -> (usize, bool) {
        let [y, x] =
            [row.position[0].wrapping_add(column.position[0]), row.position[1].wrapping_add(column.position[1])];
        (
            row.offset.wrapping_add(column.offset),
            row.is_inside & column.is_inside & (y < self.size[0]) & (x < self.size[1]),
        )
    }
}
