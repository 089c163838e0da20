//! The memory behind one buffer.

use super::{
    State,
    pool::{Block, Storage},
    segments::Segments,
};
use ambidex_backends::Address;
use std::ops::Range;

pub(crate) type AllocationId = usize;

/// For how many commands after a wait an allocation keeps getting a marker straight after each.
const HEAT: u8 = 32;

/// Some bytes of an allocation. An empty span may name none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) allocation: AllocationId,
    pub(crate) offset: usize,
    pub(crate) bytes: usize,
}

impl Span {
    pub(crate) const EMPTY: Self = Self { allocation: AllocationId::MAX, offset: 0, bytes: 0 };

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }

    /// A range of these bytes, counted from their start.
    #[inline]
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.bytes);
        Self { allocation: self.allocation, offset: self.offset + range.start, bytes: range.len() }
    }
}

pub(super) struct Allocation {
    pub(super) block: Block,
    pub(super) segments: Segments,
    heat: u8,
}

impl Allocation {
    pub(super) fn new(block: Block, segments: Segments) -> Self {
        Self { block, segments, heat: 0 }
    }

    /// Until an allocation is placed, nothing has used it and it can still change its block.
    #[inline]
    pub(super) fn is_placed(&self) -> bool {
        self.block.pending.is_empty()
    }

    /// Notes that something had to wait for this memory, and so probably will again.
    pub(super) fn heat(&mut self) {
        self.heat = HEAT;
    }

    /// Counts a command, and returns whether it should get a marker of its own.
    #[inline]
    pub(super) fn cool(&mut self) -> bool {
        let hot = self.heat > 0;
        self.heat -= u8::from(hot);
        hot
    }
}

impl State {
    /// The span is device memory.
    #[inline]
    pub(crate) fn address(&self, span: Span) -> Address {
        match self.allocations[span.allocation].block.storage {
            Storage::Device(memory) => Address { memory, offset: span.offset },
            Storage::Pinned(_) => unreachable!("a slice's type says where its memory is"),
        }
    }

    /// The span is pinned memory.
    pub(crate) fn host_pointer(&self, span: Span) -> *mut u8 {
        match self.allocations[span.allocation].block.storage {
            Storage::Pinned(block) => block.pointer.as_ptr().wrapping_add(span.offset),
            Storage::Device(_) => unreachable!("a slice's type says where its memory is"),
        }
    }
}
