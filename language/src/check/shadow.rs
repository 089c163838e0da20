//! Remembers who last used each scalar of a buffer or a tile.

use super::order::{HappensBefore, ThreadId, Time};
use std::collections::HashMap;

pub(super) type SiteIndex = u32;

const PAGE: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub(super) struct PastAccess {
    pub thread: ThreadId,
    pub time: Time,
    pub site: SiteIndex,
}

const NOBODY: PastAccess = PastAccess { thread: ThreadId::MAX, time: 0, site: 0 };

impl PastAccess {
    fn happened(&self) -> bool {
        self.thread != NOBODY.thread
    }
}

/// Two readers are enough: if barriers leave any reader unordered with a write, they leave one of these.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    write: PastAccess,
    reads: [PastAccess; 2],
}

impl Cell {
    pub fn is_written(&self) -> bool {
        self.write.happened()
    }

    /// Records an atomic store, which races with nothing. Only the first matters.
    pub fn initialize(&mut self, access: PastAccess) {
        if !self.is_written() {
            self.write = access;
        }
    }

    pub fn land(&mut self, now: Time) {
        self.write.time = now;
    }

    pub fn end_read(&mut self, thread: ThreadId, now: Time) {
        self.reads.iter_mut().filter(|read| read.thread == thread).for_each(|read| read.time = now);
    }

    pub fn is_written_before(&self, order: &mut HappensBefore) -> bool {
        self.is_written() && order.follows(self.write.thread, self.write.time)
    }

    /// Records an access, or returns an earlier one that it races with.
    pub fn record(
        &mut self,
        access: PastAccess,
        effect: Effect,
        order: &mut HappensBefore,
    ) -> Result<(), (PastAccess, Effect)> {
        let mut races = |earlier: &PastAccess| earlier.happened() && !order.follows(earlier.thread, earlier.time);
        if races(&self.write) {
            return Err((self.write, Effect::Write));
        }
        if effect == Effect::Write {
            if let Some(read) = self.reads.into_iter().find(races) {
                return Err((read, Effect::Read));
            }
            *self = Self { write: access, reads: [NOBODY; 2] };
            return Ok(());
        }
        let is_spare = |read: &PastAccess| !read.happened() || order.plainly_follows(read.thread, read.time);
        self.reads[self.reads.iter().position(is_spare).unwrap_or(1)] = access;
        Ok(())
    }
}

/// Cells come a page at a time, so that a launch pays only for the memory that it reaches.
#[derive(Default)]
pub(super) struct Shadow {
    cells: Vec<Cell>,
    pages: HashMap<usize, usize>,
    /// The page that was last asked for, and where it starts.
    latest: Option<(usize, usize)>,
}

impl Shadow {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.pages.clear();
        self.latest = None;
    }

    pub fn cell(&mut self, scalar: usize) -> &mut Cell {
        let page = scalar / PAGE;
        let start = match self.latest {
            Some((latest, start)) if latest == page => start,
            _ => *self.pages.entry(page).or_insert_with(|| {
                self.cells.extend([Cell { write: NOBODY, reads: [NOBODY; 2] }; PAGE]);
                self.cells.len() - PAGE
            }),
        };
        self.latest = Some((page, start));
        &mut self.cells[start + scalar % PAGE]
    }
}
