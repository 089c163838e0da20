//! Tells a thread that waits for another from one that will wait for ever.
//!
//! The host runs a group's threads in turns, and a range of groups in order. So a thread may be waiting for one that
//! starts only once it has ended. That is certain if every core of the launch is stalled in a [wait](crate::analysis).

use crate::base::Site;
use crate::base::syntax::SlotId;
use crate::frontend::twin::Point;
use crate::frontend::twin::scheduler::{Pause, ROUNDS_IN_A_TURN};
use crate::ir::{self, Loop, Operation, Stmt, Wait};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// How long all cores must be stalled. More may yet join the launch.
const PATIENCE: Duration = Duration::from_secs(2);

/// The lines whose atomics are in waits and in no other `loop` or `while`, and whether those leave by what they read.
#[derive(Default)]
pub(crate) struct Waits(Vec<(Site, bool)>);

impl Waits {
    pub fn of(program: &ir::Program) -> Self {
        let (mut waits, mut others) = (Vec::new(), Vec::new());
        ir::visit(&program.body, &mut |statement| match statement {
            Stmt::Atomic(Operation { wait: Wait::Outside, .. }) => {}
            Stmt::Atomic(Operation { site, wait, .. }) => waits.push((*site, *wait != Wait::Beside)),
            Stmt::Loop(Loop { body, counted: false, .. }) => ir::visit(body, &mut |inner| {
                if let Stmt::Atomic(Operation { site, wait: Wait::Outside, .. }) = inner {
                    others.push(*site);
                }
            }),
            _ => {}
        });
        waits.retain(|(site, _)| !others.contains(site));
        waits.sort_by_key(|&(_, decides)| !decides);
        Self(waits)
    }
}

/// What one thread's waits last read.
#[derive(Default)]
pub(super) struct Sightings {
    last: Vec<(Site, SlotId, u64)>,
    has_news: bool,
}

impl Sightings {
    /// Notes what an atomic read, and tells if the thread's turn is over.
    pub fn note(&mut self, waits: &Waits, Point { site, slot, path }: Point, bits: u64) -> Option<Pause> {
        match waits.0.iter().find(|(line, _)| *line == site) {
            Some((_, false)) if path.rounds >= ROUNDS_IN_A_TURN => return None,
            Some(_) if path.rounds >= ROUNDS_IN_A_TURN => {}
            _ => return path.all_rounds.is_multiple_of(ROUNDS_IN_A_TURN).then_some(Pause::Busy),
        }
        match self.last.iter_mut().find(|(line, id, _)| (*line, *id) == (site, slot)) {
            Some((.., last)) => self.has_news |= std::mem::replace(last, bits) != bits,
            None => self.last.push((site, slot, bits)),
        }
        let is_over = path.rounds.is_multiple_of(ROUNDS_IN_A_TURN);
        is_over.then(|| if std::mem::take(&mut self.has_news) { Pause::Busy } else { Pause::Stalled })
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
