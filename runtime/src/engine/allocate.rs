//! Gives allocations their blocks, and takes them back.

use super::{
    Engine, Locked, Space, Span, State, StreamId,
    allocation::{Allocation, AllocationId, Origin},
    pool::{Block, Pool},
    segments::Segments,
    timeline::Timelines,
    uses::Use,
};
use crate::{Error, Result};

impl State {
    fn pool(&mut self, space: Space) -> &mut Pool {
        &mut self.pools[space as usize]
    }

    /// A cached block that a stream, or else the host, can use without waiting.
    fn take_usable(&mut self, space: Space, size: usize, user: Option<StreamId>) -> Option<Block> {
        let (pool, timelines) = (&mut self.pools[space as usize], &mut self.timelines);
        // What is already known comes first, as asking the driver costs an event.
        pool.take(size, |block| block.pending.iter().all(|earlier| is_behind(earlier, user, timelines)))
            .or_else(|| pool.take(size, |block| is_usable(block, user, timelines)))
    }
}

fn is_behind(earlier: Use, user: Option<StreamId>, timelines: &Timelines) -> bool {
    match user {
        Some(stream) => timelines.precedes(earlier, stream),
        None => timelines.is_finished(earlier),
    }
}

/// Whether a stream, or else the host, can use a block without waiting. If not, a marker lets a later call find out.
fn is_usable(block: &Block, user: Option<StreamId>, timelines: &mut Timelines) -> bool {
    block.pending.iter().all(|earlier| {
        if is_behind(earlier, user, timelines) {
            return true;
        }
        _ = timelines.marker_after(earlier);
        timelines.poll(earlier.stream);
        timelines.is_finished(earlier)
    })
}

impl Engine {
    /// Only device memory can count as zero. The rest has unspecified contents, and no work is using pinned memory.
    pub(crate) fn allocate(&self, space: Space, bytes: usize, is_zero: bool) -> Result<Span> {
        if bytes == 0 {
            return Ok(Span::EMPTY);
        }
        let segments = Segments::new(bytes, is_zero && space == Space::Device);
        let mut state = self.lock();
        let block = self.find_block(&mut state, space, bytes).map_err(|error| match error {
            Error::OutOfMemory(reason) => {
                let what = if space == Space::Pinned { "bytes of pinned memory" } else { "bytes" };
                Error::OutOfMemory(format!("cannot allocate {bytes} {what} on {}: {reason}", self.info))
            }
            error => error,
        })?;
        *state.stats.in_use(space) += bytes;
        self.log.allocated(space, bytes);
        Ok(Span { allocation: state.add_allocation(block, segments, Origin::Pool(bytes)), offset: 0, bytes })
    }

    /// Gives up one hold. It never blocks: after the last, the block goes to the pool with its unfinished work.
    pub(crate) fn release(&self, id: AllocationId) {
        self.release_locked(&mut self.lock(), id);
    }

    pub(super) fn release_locked(&self, state: &mut Locked<'_>, id: AllocationId) {
        state.allocations[id].holders -= 1;
        if state.allocations[id].holders > 0 {
            return;
        }
        let Allocation { mut block, segments, origin, .. } = state.allocations.remove(id);
        segments.all_uses().for_each(|command| block.pending.add(command));
        block.pending.remove(|command| state.timelines.is_finished(command));
        match origin {
            Origin::Pool(bytes) => {
                *state.stats.in_use(block.space()) -= bytes;
                state.pool(block.space()).put(block);
            }
            Origin::Adopted(stream) => self.give_back(state, stream, &block.pending),
        }
    }

    fn find_block(&self, state: &mut Locked<'_>, space: Space, bytes: usize) -> Result<Block> {
        let largest = state.pool(space).largest_block;
        if bytes > largest {
            return Err(Error::OutOfMemory(format!("the most in one piece is {largest}")));
        }
        let size = state.pool(space).block_size(bytes);
        let cached = match space {
            // Which stream will use it is not known yet, so any block does for now.
            Space::Device => state.pool(space).take(size, |_| true),
            Space::Pinned => self.reuse_on_host(state, size)?,
        };
        if let Some(block) = cached {
            return Ok(block);
        }
        while state.pool(space).is_overfull() && self.evict(state, space, true)? {}
        loop {
            match self.grow(state, space, size) {
                Err(Error::OutOfMemory(_)) if self.evict(state, space, true)? => {}
                Err(Error::OutOfMemory(_)) if space == Space::Device && self.forget_tables(state) => {}
                // The pool is empty. The last bytes may still be enough without the rounding.
                Err(Error::OutOfMemory(_)) => return self.grow(state, space, bytes),
                result => return result,
            }
        }
    }

    fn reuse_on_host(&self, state: &mut Locked<'_>, size: usize) -> Result<Option<Block>> {
        let mut found = state.take_usable(Space::Pinned, size, None);
        if found.is_none() && state.pool(Space::Pinned).is_crowded(size) {
            found = state.pool(Space::Pinned).take_oldest_of(size);
        }
        found.map(|block| self.wait_for_block(state, block)).transpose()
    }

    /// On failure the block goes back to its pool.
    fn wait_for_block(&self, state: &mut Locked<'_>, mut block: Block) -> Result<Block> {
        if let Err(error) = self.wait_for_all(state, &block.pending) {
            state.pool(block.space()).put(block);
            return Err(error);
        }
        block.pending.clear();
        Ok(block)
    }

    fn grow(&self, state: &mut Locked<'_>, space: Space, size: usize) -> Result<Block> {
        let Pool { held, capacity, .. } = *state.pool(space);
        if size > capacity - held {
            return Err(Error::OutOfMemory(format!("{held} of its {capacity} bytes are in use")));
        }
        state.pool(space).held += size;
        let block = Locked::unlocked(state, || Block::allocate(&*self.backend, space, size));
        Ok(block.inspect_err(|_| state.pool(space).held -= size)?)
    }

    /// Frees one cached block: an idle one, or if `may_wait` any. Returns whether there was one.
    fn evict(&self, state: &mut Locked<'_>, space: Space, may_wait: bool) -> Result<bool> {
        // With this held, an empty pool means that no memory is about to come free on another thread.
        let _gate = if may_wait { Some(Locked::unlocked(state, || self.eviction_gate.lock())) } else { None };
        let State { pools, timelines, .. } = &mut **state;
        let pool = &mut pools[space as usize];
        let idle = pool.take_oldest(|block| is_usable(block, None, timelines));
        let Some(block) = idle.or_else(|| pool.take_oldest(|_| may_wait)) else { return Ok(false) };

        let block = self.wait_for_block(state, block)?;
        let size = block.bytes;
        // SAFETY: the block has no owner, and its work has finished.
        Locked::unlocked(state, || unsafe { block.free(&*self.backend) });
        state.pool(space).held -= size;
        Ok(true)
    }

    /// Settles a buffer's block at its first use. One that another stream is still using is exchanged, unless memory is
    /// short, so that reuse does not make unrelated streams wait for each other.
    pub(super) fn place(&self, state: &mut Locked<'_>, id: AllocationId, stream: StreamId) -> Result<()> {
        let State { allocations, timelines, .. } = &mut **state;
        let block = &allocations[id].block;
        if !is_usable(block, Some(stream), timelines) {
            let size = block.bytes;
            if let Some(mut other) = self.spare_block(state, size, stream)? {
                // Another reader may have placed it while the lock was released.
                if !state.allocations[id].is_placed() {
                    std::mem::swap(&mut state.allocations[id].block, &mut other);
                }
                state.pool(Space::Device).put(other);
            }
        }
        let Allocation { block, segments, .. } = &mut state.allocations[id];
        segments.inherit(&std::mem::take(&mut block.pending));
        Ok(())
    }

    fn spare_block(&self, state: &mut Locked<'_>, size: usize, stream: StreamId) -> Result<Option<Block>> {
        if let Some(block) = state.take_usable(Space::Device, size, Some(stream)) {
            return Ok(Some(block));
        }
        while state.pool(Space::Device).is_overfull() {
            if !self.evict(state, Space::Device, false)? {
                return Ok(None);
            }
        }
        match self.grow(state, Space::Device, size) {
            Err(Error::OutOfMemory(_)) => Ok(None),
            result => result.map(Some),
        }
    }
}
