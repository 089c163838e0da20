//! The memory behind one buffer.

use super::{
    State,
    loans::Loans,
    pool::{Block, Storage},
    segments::Segments,
    uses::StreamId,
};
use ambidex_backends::{Address, Place};
use std::ops::Range;

pub(crate) type AllocationId = usize;

/// For how many commands after a wait an allocation keeps getting a marker straight after each.
const HEAT: u8 = 32;

/// Some bytes of an allocation. An empty span may name none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// Its owner, and the graphs that use it.
    pub(super) holders: usize,
    /// Its number among all that the device has had.
    pub(super) birth: u64,
    pub(super) origin: Origin,
    /// The bytes that are lent, if any ever were.
    pub(super) loans: Option<Box<Loans>>,
    heat: u8,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// With the size that was asked for.
    Pool(usize),
    /// Other code's, which gets it back on this stream.
    Adopted(StreamId),
}

impl Allocation {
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
    pub(super) fn add_allocation(&mut self, block: Block, segments: Segments, origin: Origin) -> AllocationId {
        self.births += 1;
        let (birth, loans) = (self.births, None);
        self.allocations.insert(Allocation { block, segments, holders: 1, birth, origin, loans, heat: 0 })
    }

    pub(crate) fn locate_both(&self, from: Span, to: Span) -> [Place; 2] {
        [from, to].map(|span| match self.allocations[span.allocation].block.storage {
            Storage::Device(_) => Place::Device(self.address(span)),
            Storage::Pinned(_) => Place::Host(self.host_pointer(span)),
        })
    }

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
