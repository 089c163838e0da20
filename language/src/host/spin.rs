//! Tells a thread that waits for another from one that will wait for ever.
//!
//! The host runs a group's threads in turns, and a range of groups in order. So a thread may be waiting for one that
//! starts only once it has ended. That is certain if every core of the launch is stalled in a [wait](crate::analysis).

use crate::base::{Scope, Site};
use crate::frontend::twin::polls::{POLLS_IN_A_TURN, Polls};
use crate::frontend::twin::scheduler::Pause;
use crate::ir::{self, Loop, Operation, Stmt, Wait};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// How long all cores must be stalled. More may yet join the launch.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Waits {
    /// The lines whose atomics are in waits and in no other `loop` or `while`, and their part in those.
    lines: Vec<(Site, Wait)>,
    /// If not, no thread ever waits.
    pub has_atomics: bool,
}

impl Waits {
    pub fn of(program: &ir::Program) -> Self {
        let (mut lines, mut others) = (Vec::new(), Vec::new());
        ir::visit(&program.body, &mut |statement| match statement {
            Stmt::Atomic(Operation { wait: Wait::Outside, .. }) => {}
            Stmt::Atomic(Operation { site, wait, .. }) => lines.push((*site, *wait)),
            Stmt::Loop(Loop { body, counted: false, .. }) => ir::visit(body, &mut |inner| {
                if let Stmt::Atomic(Operation { site, wait: Wait::Outside, .. }) = inner {
                    others.push(*site);
                }
            }),
            _ => {}
        });
        lines.retain(|(site, _)| !others.contains(site));
        // The first entry of a line counts. A narrower scope takes fewer threads for stalled.
        lines.sort_by_key(|&(_, wait)| if let Wait::Decides { scope, .. } = wait { Ok(scope) } else { Err(()) });
        Self { lines, has_atomics: ir::any(&program.body, &|statement| matches!(statement, Stmt::Atomic(_))) }
    }
}

/// A wait whose last round read the same as the one before.
#[derive(Clone, Copy)]
pub(super) struct Stall {
    /// The threads that go round it together.
    pub scope: Option<Scope>,
}

/// What one thread's wait has read. A round is from one sighting of the *mark* to the next.
#[derive(Default)]
pub(super) struct Sightings {
    long_loop: Option<u64>,
    /// The line and the address of an atomic.
    mark: (u32, usize),
    since_mark: u64,
    /// How many sightings a round may have before another mark is chosen.
    longest_round: u64,
    /// Hashes of what this round and the last have read.
    read: u64,
    seen: Option<u64>,
    stall: Option<Stall>,
}

impl Sightings {
    /// Notes what an atomic read, and tells if the thread's turn is over.
    pub fn note(&mut self, waits: &Waits, polls: Polls, site: Site, address: usize, bits: u64) -> Option<Pause> {
        let (long_loop, mark) = (polls.long_loop(), (site.line, address));
        let scope = match long_loop.and_then(|_| waits.lines.iter().find(|(line, _)| *line == site)) {
            Some(&(_, Wait::Decides { scope, .. })) => scope,
            Some(_) => return None,
            None => return polls.is_turn_over().then_some(Pause::BUSY),
        };
        if long_loop != self.long_loop || self.since_mark > self.longest_round {
            let longest_round = if long_loop == self.long_loop { 2 * self.longest_round } else { POLLS_IN_A_TURN };
            *self = Self { long_loop, mark, longest_round, read: bits, ..Self::default() };
            return Some(Pause::BUSY);
        }
        let was_stalled = self.stall.is_some();
        if mark == self.mark {
            let read = std::mem::take(&mut self.read);
            (self.since_mark, self.stall) = (0, (self.seen.replace(read) == Some(read)).then_some(Stall { scope }));
        }
        self.since_mark += 1;
        self.read = self.read.wrapping_mul(1_000_003).wrapping_add(bits);
        match self.stall {
            Some(_) => (mark == self.mark).then_some(Pause::STALLED),
            None => (was_stalled || polls.is_turn_over()).then_some(Pause::BUSY),
        }
    }

    pub fn stall(&self, polls: Polls) -> Option<Stall> {
        self.stall.filter(|_| self.long_loop == polls.long_loop())
    }
}

/// One core's part in a launch. `busy` counts those that are not stalled.
pub(super) struct Core<'a> {
    busy: &'a AtomicUsize,
    /// Since when no core has been busy, if this one is stalled.
    stalled: Option<Instant>,
}

impl<'a> Core<'a> {
    pub fn join(busy: &'a AtomicUsize) -> Self {
        busy.fetch_add(1, Relaxed);
        Self { busy, stalled: None }
    }

    #[inline]
    pub fn progress(&mut self) {
        if self.stalled.take().is_some() {
            self.busy.fetch_add(1, Relaxed);
        }
    }

    /// Returns whether there is still hope.
    pub fn stall(&mut self) -> bool {
        if self.stalled.is_none() {
            self.busy.fetch_sub(1, Relaxed);
        }
        let since = self.stalled.filter(|_| self.busy.load(Relaxed) == 0).unwrap_or_else(Instant::now);
        self.stalled = Some(since);
        std::thread::yield_now();
        since.elapsed() < PATIENCE
    }
}

impl Drop for Core<'_> {
    fn drop(&mut self) {
        self.progress();
        self.busy.fetch_sub(1, Relaxed);
    }
}
