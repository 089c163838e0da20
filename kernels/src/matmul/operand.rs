//! One side of a product, laid out anew where the device would be slow to read it.

use crate::prelude::*;
use crate::product::{Coordinate, Dense, MatrixLayout, entry};

/// One side, as it was given or as it has been copied.
pub struct MatrixOperand<'a, T> {
    given: &'a Slice<T>,
    copy: Option<Buffer<T>>,
    pub is_along_depth: bool,
    lines: usize,
    depth: usize,
    stride: usize,
}

impl<'a, T: Scalar> MatrixOperand<'a, T> {
    pub fn new(given: &'a Slice<T>, is_along_depth: bool, lines: u32, depth: u32) -> Self {
        let (lines, depth) = (lines as usize, depth as usize);
        Self { given, copy: None, is_along_depth, lines, depth, stride: if is_along_depth { depth } else { lines } }
    }

    pub fn with_layout<const ALONG_DEPTH: bool>(&self) -> (&Slice<T>, Dense<ALONG_DEPTH>) {
        let batch_stride = self.stride * if ALONG_DEPTH { self.lines } else { self.depth };
        let layout = Dense { stride: self.stride, batch_stride, ..Dense::packed(self.lines, self.depth) };
        (self.copy.as_deref().unwrap_or(self.given), layout)
    }

    pub fn either_way(&self) -> (&Slice<T>, EitherWay) {
        let ((x, along), (_, across)) = (self.with_layout::<true>(), self.with_layout::<false>());
        (x, EitherWay { along, across, is_along_depth: self.is_along_depth })
    }

    /// Copies it unless its pieces are aligned, as a GPU needs them to be to fetch them quickly.
    pub fn align<const PIECE: usize>(&mut self, stream: &Stream, batches: u32, needs_depth: bool) -> Result<()> {
        if (self.with_layout::<true>().0.offset() | self.stride).is_multiple_of(PIECE)
            && (self.is_along_depth || !needs_depth)
        {
            return Ok(());
        }
        let (pieces, batches) = (self.depth.div_ceil(PIECE), batches as usize);
        // SAFETY: the launch writes each element.
        let mut copy = unsafe { stream.device().uninit(batches * self.lines * pieces * PIECE) }?;
        if self.is_along_depth {
            let (x, layout) = self.with_layout::<true>();
            stream.launch([pieces, self.lines, batches], lay_along_depth::<T, _, PIECE>(x, layout, &mut copy))?;
        } else {
            let (x, layout) = self.with_layout::<false>();
            stream.launch([self.lines, pieces, batches], lay_along_depth::<T, _, PIECE>(x, layout, &mut copy))?;
        }
        (self.copy, self.is_along_depth, self.stride) = (Some(copy), true, pieces * PIECE);
        Ok(())
    }
}

/// Serves both layouts with one kernel, which must read entry by entry.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct EitherWay {
    along: Dense<true>,
    across: Dense<false>,
    is_along_depth: bool,
}

#[device]
impl MatrixLayout for EitherWay {
    const ALONG_DEPTH: bool = true;

    fn line(self, batch: u32, line: u32) -> Coordinate {
        if self.is_along_depth { self.along.line(batch, line) } else { self.across.line(batch, line) }
    }

    fn depth(self, batch: u32, depth: u32) -> Coordinate {
        if self.is_along_depth { self.along.depth(batch, depth) } else { self.across.depth(batch, depth) }
    }
}

/// The grid's x runs the way that the source's pieces do.
#[kernel]
fn lay_along_depth<T: Scalar, L: MatrixLayout, const PIECE: usize>(thread: Thread, x: &[T], layout: L, copy: &mut [T]) {
    let (along, across) = ((thread.x(), thread.grid_size_x()), (thread.y(), thread.grid_size_y()));
    let ((piece, pieces), (line, lines)) = if L::ALONG_DEPTH { (along, across) } else { (across, along) };
    let (from, mut entries) = (layout.line(thread.z() as u32, line as u32), [T::ZERO; PIECE]);
    #[unroll]
    for at in 0..PIECE {
        entries[at] = entry(x, layout, from, layout.depth(thread.z() as u32, (piece * PIECE + at) as u32));
    }
    copy.store_wide(((thread.z() * lines + line) * pieces + piece) * PIECE, entries);
}
