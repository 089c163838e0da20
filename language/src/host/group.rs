//! Takes the coroutines of a group from barrier to barrier.

use super::context::{Common, Pause, ThreadContext};
use super::spin::{Core, Turn};
use super::stacks::Stacks;
use crate::base::Cause;
use crate::frontend::twin::{Point, scheduler};
use corosensei::Coroutine;
use corosensei::stack::DefaultStack;
use std::cell::RefCell;

/// Coroutines that are given up, not unwound, when dropped. Their stacks go back to where they came from.
struct Team<'a, 'pool> {
    members: Vec<Coroutine<(), Pause, (), DefaultStack>>,
    stacks: &'a mut Stacks<'pool>,
}

impl Drop for Team<'_, '_> {
    fn drop(&mut self) {
        for mut member in self.members.drain(..) {
            // SAFETY: kernel code holds nothing that needs dropping, and nothing points into its stack.
            unsafe { member.force_reset() };
            self.stacks.put(member.into_stack());
        }
        // SAFETY: there is none to keep alive.
        unsafe { scheduler::set(None) }
    }
}

/// Where the threads of a group have stopped since they last were together.
#[derive(Default)]
struct Arrivals {
    first: Option<Point>,
    /// Whether one has ended, and whether two are at different group operations or came to one by different ways.
    has_ended: bool,
    have_parted: bool,
}

/// Runs each body in a coroutine, all waiting at each barrier, until they end or one faults.
pub(super) fn run_together(
    launch: &Common<'_>,
    worker: &mut Core<'_>,
    stacks: &mut Stacks<'_>,
    bodies: impl Iterator<Item = impl FnOnce()>,
) {
    let memory = &RefCell::default();
    let mut team = Team { members: Vec::new(), stacks };
    for (member, body) in bodies.enumerate() {
        let start = move |yielder: &_, ()| {
            let (allocations, exchanges) = Default::default();
            let context = ThreadContext { yielder, launch, memory, allocations, exchanges, member };
            context.enter();
            body();
        };
        // SAFETY: the team ends the coroutine before anything that it borrows.
        team.members.push(unsafe { Coroutine::with_stack_unchecked(team.stacks.take(), start) });
    }
    while let Some(Arrivals { first: Some(point), has_ended, have_parted }) = team.advance(launch, worker) {
        if has_ended || have_parted {
            return launch.fault(point.site, Cause::Divergence, &[]);
        }
    }
}

impl Team<'_, '_> {
    /// Runs every member to a group operation or its end, in turns. `None` after a fault.
    fn advance(&mut self, launch: &Common<'_>, worker: &mut Core<'_>) -> Option<Arrivals> {
        let (mut arrivals, mut spinning) = (Arrivals::default(), Vec::new());
        let (mut everyone, mut again) = (0..self.members.len(), Vec::new());
        loop {
            let (mut stalled_at, mut has_progressed) = (None, false);
            for position in everyone.by_ref().chain(again.drain(..)) {
                let pause = self.members[position].resume(()).as_yield();
                has_progressed |= !matches!(pause, Some(Pause::After(Turn::Stalled(_))));
                match pause {
                    Some(Pause::Abandoned) => return None,
                    Some(Pause::At(point)) => {
                        arrivals.have_parted |= arrivals.first.get_or_insert(point).path.hash != point.path.hash
                    }
                    Some(Pause::After(turn)) => {
                        spinning.push(position);
                        stalled_at = if let Turn::Stalled(site) = turn { Some(site) } else { stalled_at };
                    }
                    None => arrivals.has_ended = true,
                }
            }
            match stalled_at.filter(|_| !has_progressed) {
                Some(site) if !worker.stall() => launch.fault(site, Cause::Stalled, &[]),
                Some(_) => {}
                None => worker.progress(),
            }
            if launch.faults.is_raised() {
                return None;
            }
            if spinning.is_empty() {
                return Some(arrivals);
            }
            std::mem::swap(&mut spinning, &mut again);
        }
    }
}
