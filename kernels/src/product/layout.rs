//! Where a matrix's entries are in a slice.

use crate::prelude::*;

/// No side of a product is longer, so that positions can be counted in 32 bits.
pub const LONGEST_SIDE: usize = i32::MAX as usize;

/// What a line or a depth adds to the place of an entry.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Coordinate {
    pub offset: usize,
    pub is_inside: bool,
    /// For a layout's own use. Of an output's, the first is the channel if this is the side that has channels.
    /// Of a depth in a layout with blocks, the second is how many entries remain from it on.
    pub position: [u32; 2],
}

/// A *piece* is entries that lie side by side in memory.
#[device]
pub trait MatrixLayout: Element {
    /// Whether pieces run along the depth, and not across the lines.
    const ALONG_DEPTH: bool;
    /// Whether an entry's place depends on its line's `position`.
    const HAS_POSITIONS: bool = false;
    /// Whether a depth's offset is in proportion to it, and `place` only adds. From one slab to the next, all of a
    /// group's threads then move by the same amount.
    const IS_LINEAR: bool = false;
    /// For an output, whether its channels are its lines, and not its depth.
    const LINES_ARE_CHANNELS: bool = false;
    /// If a line's entries lie in blocks of a fixed length, with the next line's block after each: that length. A longer
    /// piece is then a *stack* of blocks.
    const ADJACENT: usize = usize::MAX;

    fn line(self, batch: u32, line: u32) -> Coordinate;
    fn depth(self, batch: u32, depth: u32) -> Coordinate;

    /// Whether it is all whole pieces of this length, each at a multiple of that.
    fn is_cut_into(self, _len: usize) -> bool {
        false
    }

    /// Where an entry is, and whether the matrix has it. If not, the place means nothing.
    fn place(self, line: Coordinate, depth: Coordinate) -> (usize, bool) {
        (line.offset.wrapping_add(depth.offset), line.is_inside & depth.is_inside)
    }
}

/// A batch of matrices whose pieces are whole rows, `stride` apart.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Dense<const ALONG_DEPTH: bool> {
    pub lines: u32,
    pub depth: u32,
    pub stride: usize,
    pub batch_stride: usize,
}

impl<const ALONG_DEPTH: bool> Dense<ALONG_DEPTH> {
    pub fn packed(lines: usize, depth: usize) -> Self {
        let stride = if ALONG_DEPTH { depth } else { lines };
        Self { lines: lines as u32, depth: depth as u32, stride, batch_stride: lines * depth }
    }
}

#[device]
impl<const ALONG_DEPTH: bool> MatrixLayout for Dense<ALONG_DEPTH> {
    const ALONG_DEPTH: bool = ALONG_DEPTH;
    const IS_LINEAR: bool = true;

    fn line(self, batch: u32, line: u32) -> Coordinate {
        let offset = (line as usize).wrapping_mul(if ALONG_DEPTH { self.stride } else { 1 });
        Coordinate {
            offset: offset.wrapping_add(batch as usize * self.batch_stride),
            is_inside: line < self.lines,
            position: [0; 2],
        }
    }

    fn depth(self, _: u32, depth: u32) -> Coordinate {
        let offset = (depth as usize).wrapping_mul(if ALONG_DEPTH { 1 } else { self.stride });
        Coordinate { offset, is_inside: depth < self.depth, position: [0; 2] }
    }

    fn is_cut_into(self, len: usize) -> bool {
        (self.stride | if ALONG_DEPTH { self.depth } else { self.lines } as usize).is_multiple_of(len)
    }
}

/// One entry, which is zero outside the matrix.
#[device]
pub fn entry<T: Scalar, L: MatrixLayout>(x: &[T], layout: L, line: Coordinate, depth: Coordinate) -> T {
    let (at, is_inside) = layout.place(line, depth);
    if is_inside { x[at] } else { T::ZERO }
}

/// The size of a product.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Size {
    pub batches: u32,
    pub rows: u32,
    pub columns: u32,
    pub depth: u32,
}
