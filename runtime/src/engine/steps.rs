//! Keeps replays from between the commands of one call.
//!
//! A borrow keeps other calls from a call's memory, but a graph needs none. So a call of several commands is a *step*,
//! which claims each allocation as it first uses it and keeps its claims to its end: two-phase locking. A replay is one
//! command. It waits until no step has a claim that conflicts with it.
//!
//! Steps overlap, and could keep a replay waiting for ever. So a step waits too, before a claim that conflicts with a
//! replay that was waiting when the step began. That replay then waits only for steps older than itself. Every wait is
//! for something older, on any device, so there is no cycle and everything has its turn.

use super::{Access, AccessMode, Caller, Engine, Locked, State};
use crate::Result;
use rustc_hash::FxHashMap;
use std::{
    cell::Cell,
    num::NonZero,
    sync::atomic::{AtomicU64, Ordering},
};

thread_local! {
    /// The step that this thread is in. It has one ticket on all the devices where it is open.
    static STEP: Cell<Option<Ticket>> = const { Cell::new(None) };
}

/// When a step, a capture or a replay's wait began, among those of all devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(NonZero<u64>);

impl Ticket {
    pub(super) fn next() -> Self {
        static TAKEN: AtomicU64 = AtomicU64::new(0);
        Self(NonZero::<u64>::MIN.saturating_add(TAKEN.fetch_add(1, Ordering::Relaxed)))
    }
}

/// An allocation, by its birth because its id is reused, and whether it is written.
type Claim = (u64, bool);

#[derive(Default)]
struct Claims(FxHashMap<u64, bool>);

impl Claims {
    fn add(&mut self, (birth, writes): Claim) {
        *self.0.entry(birth).or_default() |= writes;
    }

    fn conflict_with(&self, (birth, writes): Claim) -> bool {
        self.0.get(&birth).is_some_and(|&is_written| is_written || writes)
    }
}

struct OpenStep {
    ticket: Ticket,
    /// Steps within it are part of it.
    depth: usize,
    claims: Claims,
}

#[derive(Default)]
pub(super) struct Steps {
    open: Vec<OpenStep>,
    /// The replays that wait, and what they use.
    waiting: Vec<(Ticket, Claims)>,
}

impl Steps {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    fn find(&self, ticket: Ticket) -> Option<usize> {
        self.open.iter().position(|step| step.ticket == ticket)
    }
}

/// A step on one device. It ends when dropped, on the thread that began it.
pub(crate) struct Step<'a> {
    engine: &'a Engine,
    pub(crate) ticket: Ticket,
    /// What the thread was in before.
    outer: Option<Ticket>,
}

impl Drop for Step<'_> {
    fn drop(&mut self) {
        STEP.set(self.outer);
        let steps = &mut self.engine.lock().steps;
        let at = steps.find(self.ticket).expect("a step is open until it is dropped");
        steps.open[at].depth -= 1;
        if steps.open[at].depth == 0 {
            steps.open.swap_remove(at);
            self.engine.turns.notify_all();
        }
    }
}

/// The step of a call that is made on no stream.
pub(super) fn step_of_thread() -> Option<Ticket> {
    STEP.get()
}

impl Caller {
    #[inline]
    pub(super) fn current_step(self) -> Option<Ticket> {
        self.step.or(STEP.get())
    }
}

impl Engine {
    /// Begins a step, or joins the one that the caller is in.
    pub(crate) fn begin_step(&self, caller: Caller) -> Step<'_> {
        let (ticket, steps) = (caller.current_step().unwrap_or_else(Ticket::next), &mut self.lock().steps);
        match steps.find(ticket) {
            Some(at) => steps.open[at].depth += 1,
            None => steps.open.push(OpenStep { ticket, depth: 1, claims: Claims::default() }),
        }
        Step { engine: self, ticket, outer: STEP.replace(Some(ticket)) }
    }

    /// Claims memory for a step, if that is open on this device. It may release the lock.
    pub(super) fn claim(&self, state: &mut Locked<'_>, step: Option<Ticket>, access: Access) {
        let (Some(step), claim) = (step, state.claim_for(access)) else { return };
        while let Some(at) = state.steps.find(step) {
            if !state.steps.waiting.iter().any(|(replay, uses)| *replay < step && uses.conflict_with(claim)) {
                return state.steps.open[at].claims.add(claim);
            }
            self.turns.wait(state);
        }
    }

    /// Orders a replay again, at a moment when no step conflicts with it. That lasts until the lock is next released.
    #[cold]
    pub(super) fn wait_for_steps(
        &self,
        state: &mut Locked<'_>,
        caller: Caller,
        accesses: impl Iterator<Item = Access> + Clone,
    ) -> Result<()> {
        let is_blocked = |state: &State| {
            let mut claims = accesses.clone().map(|access| state.claim_for(access));
            claims.any(|claim| state.steps.open.iter().any(|step| step.claims.conflict_with(claim)))
        };
        if !is_blocked(state) {
            return Ok(());
        }
        let (ticket, mut uses, mut outcome) = (Ticket::next(), Claims::default(), Ok(()));
        accesses.clone().for_each(|access| uses.add(state.claim_for(access)));
        state.steps.waiting.push((ticket, uses));
        // Ordering may release the lock too, and let an older step claim more.
        while outcome.is_ok() && is_blocked(state) {
            self.turns.wait_while(state, |state| is_blocked(state));
            outcome = self.order(state, caller, accesses.clone());
        }
        state.steps.waiting.retain(|(replay, _)| *replay != ticket);
        self.turns.notify_all();
        outcome
    }
}

impl State {
    fn claim_for(&self, Access { span, mode }: Access) -> Claim {
        (self.allocations[span.allocation].birth, mode != AccessMode::Read)
    }
}
