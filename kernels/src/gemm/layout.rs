//! Where a matrix's entries are in a slice.

use crate::prelude::*;

/// Neither M, N nor K is greater, so that positions can be counted in 32 bits.
pub const LONGEST_SIDE: usize = i32::MAX as usize;

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
pub struct Size {
    pub batches: u32,
    pub m: u32,
    pub n: u32,
    pub k: u32,
}

impl Size {
    pub fn transposed(self) -> Self {
        Self { m: self.n, n: self.m, ..self }
    }
}

/// What a row or a column adds to the place of an entry.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Coordinate {
    pub offset: usize,
    pub is_inside: bool,
    /// For a layout's own use. Of an output's, the first is the channel, which chooses the bias.
    /// Of a column in a layout that is linear or has blocks, the second is how many entries remain from it on.
    pub position: [u32; 2],
}

/// A *vector* is entries that lie side by side in memory, and move in one instruction.
#[device]
pub trait MatrixLayout: Element {
    /// Whether vectors run along rows. For an operand, that is along K.
    const IS_ROW_MAJOR: bool;
    /// Whether an entry's place depends on its row's `position`.
    const HAS_POSITIONS: bool = false;
    /// Whether a column's offset is in proportion to it, and `place` only adds. From one k-tile to the next, all of a
    /// group's threads then move by the same amount.
    const IS_LINEAR: bool = false;
    /// For an output, whether its channels are its rows, and not its columns.
    const ROWS_ARE_CHANNELS: bool = false;
    /// If a row's entries lie in blocks of a fixed length, with the next row's block after each: that length. A longer
    /// vector of an output is then a *stack* of blocks.
    const BLOCK: usize = usize::MAX;
    const LONGEST_VECTOR: usize = usize::MAX;

    fn row(self, batch: u32, row: u32) -> Coordinate;
    fn column(self, batch: u32, column: u32) -> Coordinate;

    /// Whether it is all whole vectors of this length, each at a multiple of that.
    fn is_cut_into(self, _len: usize) -> bool {
        false
    }

    /// Where an entry is, and whether the matrix has it. If not, the place means nothing.
    fn place(self, row: Coordinate, column: Coordinate) -> (usize, bool) {
        (row.offset.wrapping_add(column.offset), row.is_inside & column.is_inside)
    }

    fn channel(self, row: Coordinate, column: Coordinate) -> u32 {
        if Self::ROWS_ARE_CHANNELS { row.position[0] } else { column.position[0] }
    }
}

/// One entry, which is zero outside the matrix.
#[device]
pub fn entry<T: Scalar, L: MatrixLayout>(x: &[T], layout: L, row: Coordinate, column: Coordinate) -> T {
    let (at, is_inside) = layout.place(row, column);
    if is_inside { x[at] } else { T::ZERO }
}

/// A batch of operands whose rows, or else whose columns, are contiguous and `stride` apart.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Dense<const IS_ROW_MAJOR: bool> {
    pub rows: u32,
    pub columns: u32,
    pub stride: usize,
    pub batch_stride: usize,
}

#[device]
impl<const IS_ROW_MAJOR: bool> MatrixLayout for Dense<IS_ROW_MAJOR> {
    const IS_ROW_MAJOR: bool = IS_ROW_MAJOR;
    const IS_LINEAR: bool = true;

    fn row(self, batch: u32, row: u32) -> Coordinate {
        let offset = (row as usize).wrapping_mul(if IS_ROW_MAJOR { self.stride } else { 1 });
        let offset = offset.wrapping_add((batch as usize).wrapping_mul(self.batch_stride));
        Coordinate { offset, is_inside: row < self.rows, position: [0; 2] }
    }

    fn column(self, _: u32, column: u32) -> Coordinate {
        let offset = (column as usize).wrapping_mul(if IS_ROW_MAJOR { 1 } else { self.stride });
        Coordinate { offset, is_inside: column < self.columns, position: [0, self.columns.saturating_sub(column)] }
    }
}

/// A batch of matrices with any strides, so that one kernel serves a matrix and its transpose.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Strided {
    /// Of rows and of columns, as `strides` is.
    pub extent: [u32; 2],
    pub strides: [usize; 2],
    pub batch_stride: usize,
    /// If so, an output's channels are its rows.
    pub is_transposed: bool,
}

impl Strided {
    pub fn transposed(self) -> Self {
        let ([rows, columns], [down, across]) = (self.extent, self.strides);
        Self { extent: [columns, rows], strides: [across, down], is_transposed: !self.is_transposed, ..self }
    }
}

#[device]
impl MatrixLayout for Strided {
    const IS_ROW_MAJOR: bool = true;

    fn row(self, batch: u32, row: u32) -> Coordinate {
        let offset = (row as usize).wrapping_mul(self.strides[0]);
        let offset = offset.wrapping_add((batch as usize).wrapping_mul(self.batch_stride));
        Coordinate { offset, is_inside: row < self.extent[0], position: [row, 0] }
    }

    fn column(self, _: u32, column: u32) -> Coordinate {
        let offset = (column as usize).wrapping_mul(self.strides[1]);
        Coordinate { offset, is_inside: column < self.extent[1], position: [column, 0] }
    }

    fn is_cut_into(self, len: usize) -> bool {
        !self.is_transposed && (self.extent[1] as usize | self.strides[0] | self.batch_stride).is_multiple_of(len)
    }

    fn channel(self, row: Coordinate, column: Coordinate) -> u32 {
        if self.is_transposed { row.position[0] } else { column.position[0] }
    }
}

/// A layout of bytes that lie side by side only in fours.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Words<L>(pub L);

#[device]
impl<L: MatrixLayout> MatrixLayout for Words<L> {
    const IS_ROW_MAJOR: bool = L::IS_ROW_MAJOR;
    const HAS_POSITIONS: bool = L::HAS_POSITIONS;
    const LONGEST_VECTOR: usize = 4;

    fn row(self, batch: u32, row: u32) -> Coordinate {
        self.0.row(batch, row)
    }

    fn column(self, batch: u32, column: u32) -> Coordinate {
        self.0.column(batch, column)
    }

    fn is_cut_into(self, len: usize) -> bool {
        self.0.is_cut_into(len)
    }

    fn place(self, row: Coordinate, column: Coordinate) -> (usize, bool) {
        self.0.place(row, column)
    }
}
