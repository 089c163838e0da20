//! Blocks of memory that have been dropped and not yet returned to the driver.

use super::uses::Uses;
use ambidex_backends::{Backend, BackendResult, DeviceInfo, DeviceKind, MemoryHandle, PinnedBlock};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

const SMALLEST_CLASS: usize = 256;

/// How many of a class's newest blocks, and of its oldest, are considered for reuse. The newest are likely to have been
/// used by the same stream, and the oldest to be idle.
const SEARCH: usize = 8;

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Device,
    Pinned,
}

impl Space {
    pub(super) const ALL: [Self; 2] = [Self::Device, Self::Pinned];
}

pub(super) enum Storage {
    Device(MemoryHandle),
    Pinned(PinnedBlock),
}

/// One allocation of the driver's.
pub(super) struct Block {
    pub(super) storage: Storage,
    pub(super) bytes: usize,
    /// The work of earlier owners that may be unfinished.
    pub(super) pending: Uses,
}

impl Block {
    pub(super) fn allocate(backend: &dyn Backend, space: Space, bytes: usize) -> BackendResult<Self> {
        let storage = match space {
            Space::Device => Storage::Device(backend.allocate(bytes)?),
            Space::Pinned => Storage::Pinned(backend.allocate_pinned(bytes)?),
        };
        Ok(Self { storage, bytes, pending: Uses::default() })
    }

    pub(super) fn space(&self) -> Space {
        match self.storage {
            Storage::Device(_) => Space::Device,
            Storage::Pinned(_) => Space::Pinned,
        }
    }

    /// # Safety
    ///
    /// The block is this backend's, and its pending work has finished.
    pub(super) unsafe fn free(self, backend: &dyn Backend) {
        // SAFETY: by this method's contract, and as a block is the only owner of its handle.
        unsafe {
            match self.storage {
                Storage::Device(memory) => backend.free(memory),
                Storage::Pinned(block) => backend.free_pinned(block),
            }
        }
    }
}

/// Eight classes between one power of two and the next, so a block is at most an eighth larger than what it holds.
fn size_class(bytes: usize) -> usize {
    let bytes = bytes.max(SMALLEST_CLASS);
    bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 3)).unwrap_or(bytes)
}

pub(super) struct Pool {
    /// By size, oldest first, each with the `clock` at which it came.
    classes: FxHashMap<usize, VecDeque<(u64, Block)>>,
    clock: u64,
    cached: usize,
    /// How many bytes may stay cached when the pool has to grow.
    bound: usize,
    /// All bytes had from the driver, in use or cached.
    pub(super) held: usize,
    /// What `held` may reach. Lazy drivers grant more than there is, so the limit is kept here.
    pub(super) capacity: usize,
    pub(super) largest_block: usize,
}

impl Pool {
    pub(super) fn new(space: Space, info: &DeviceInfo) -> Self {
        let limits = info.limits();
        let (capacity, largest_block) = match space {
            Space::Device => (limits.memory_bytes, limits.buffer_bytes.min(limits.memory_bytes)),
            Space::Pinned => (limits.pinned_bytes, limits.pinned_bytes),
        };
        // Memory that the rest of the machine could use is hoarded less.
        let bound = match space {
            Space::Device if info.kind() == DeviceKind::DiscreteGpu => capacity / 4,
            Space::Device => (capacity / 4).min(1 << 30),
            Space::Pinned => (capacity / 4).min(256 << 20),
        };
        Self { classes: FxHashMap::default(), clock: 0, cached: 0, bound, held: 0, capacity, largest_block }
    }

    /// The size of block for a request of at most `largest_block`.
    pub(super) fn block_size(&self, bytes: usize) -> usize {
        size_class(bytes).min(self.largest_block)
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.cached > self.bound
    }

    /// Whether so much of one size is cached that it is better to wait for some than to add more.
    pub(super) fn is_crowded(&self, size: usize) -> bool {
        self.classes.get(&size).is_some_and(|blocks| blocks.len() * size >= self.bound)
    }

    pub(super) fn put(&mut self, block: Block) {
        self.clock += 1;
        self.cached += block.bytes;
        self.classes.entry(block.bytes).or_default().push_back((self.clock, block));
    }

    /// A block of this size that suits, trying the newest first.
    pub(super) fn take(&mut self, size: usize, mut suits: impl FnMut(&Block) -> bool) -> Option<Block> {
        let blocks = self.classes.get(&size)?;
        let newest = blocks.len().saturating_sub(SEARCH);
        let index = (newest..blocks.len()).rev().chain(0..newest.min(SEARCH)).find(|&index| suits(&blocks[index].1))?;
        self.remove(size, index)
    }

    pub(super) fn take_oldest_of(&mut self, size: usize) -> Option<Block> {
        self.remove(size, 0)
    }

    /// The oldest block of any size, among those that suit and lead their class.
    pub(super) fn take_oldest(&mut self, mut suits: impl FnMut(&Block) -> bool) -> Option<Block> {
        self.classes.retain(|_, blocks| !blocks.is_empty());
        let leaders = self.classes.values().filter_map(VecDeque::front).filter(|(_, block)| suits(block));
        let (_, size) = leaders.map(|(clock, block)| (*clock, block.bytes)).min()?;
        self.remove(size, 0)
    }

    fn remove(&mut self, size: usize, index: usize) -> Option<Block> {
        let (_, block) = self.classes.get_mut(&size)?.remove(index)?;
        self.cached -= size;
        Some(block)
    }

    pub(super) fn drain(&mut self) -> impl Iterator<Item = Block> {
        self.cached = 0;
        self.classes.drain().flat_map(|(_, blocks)| blocks).map(|(_, block)| block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_holds_its_request_and_wastes_at_most_an_eighth() {
        let around_powers = (9..64).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
        for bytes in (SMALLEST_CLASS..100_000).chain(around_powers).chain([usize::MAX]) {
            let class = size_class(bytes);
            assert!(class >= bytes && class - bytes <= bytes / 8, "{bytes} -> {class}");
            assert_eq!(size_class(class), class);
        }
        assert_eq!(size_class(1), SMALLEST_CLASS);
        assert_eq!(size_class(1 << 20), 1 << 20);
    }
}
