//! Takes the coroutines of a group from barrier to barrier.

use super::context::{Common, ThreadContext};
use super::spin::Core;
use super::stacks::{Stacks, Staggered};
use crate::base::{SUBGROUP_SIZE, Scope};
use crate::frontend::twin::scheduler::{self, Pause, Resume, Running};
use corosensei::Coroutine;
use std::cell::RefCell;

/// Coroutines that are given up, not unwound, when dropped. Their stacks go back to where they came from.
struct Team<'a, 'pool> {
    members: Vec<Coroutine<Resume, Pause, (), Staggered>>,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    /// At a group operation, by the way that has this hash.
    Waiting(u32, Scope),
    Ended,
}

/// Lets these threads go on, if they all wait at one operation of that scope.
fn release(states: &mut [State], scope: Scope) -> bool {
    let are_together =
        matches!(states[0], State::Waiting(_, own) if own == scope) && states.iter().all(|&state| state == states[0]);
    if are_together {
        states.fill(State::Ready);
    }
    are_together
}

/// Runs each body in a coroutine, all waiting at each barrier, until they end or one faults.
pub(super) fn run_together(
    launch: &Common<'_>,
    worker: &mut Core<'_>,
    stacks: &mut Stacks<'_>,
    bodies: impl Iterator<Item = impl FnOnce()>,
) {
    let memory = &RefCell::default();
    let mut team = Team { members: Vec::with_capacity(stacks.len()), stacks };
    for (member, body) in bodies.enumerate() {
        let start = move |yielder: &_, _| {
            let (allocations, exchanges, is_second_scratch) = Default::default();
            let context = ThreadContext { launch, memory, allocations, exchanges, is_second_scratch, member };
            // SAFETY: both are on this coroutine's stack, and whichever runs next sets its own.
            unsafe { scheduler::set(Some(Running { yielder, scheduler: &context })) };
            body();
        };
        // SAFETY: the team ends the coroutine before anything that it borrows.
        team.members.push(unsafe { Coroutine::with_stack_unchecked(team.stacks.take(), start) });
    }
    team.run(launch, worker);
}

impl Team<'_, '_> {
    /// Gives each member turns, and takes them through their group operations, until they end or one faults.
    fn run(&mut self, launch: &Common<'_>, worker: &mut Core<'_>) {
        let mut states = vec![State::Ready; self.members.len()];
        while !launch.faults.is_raised() {
            let (mut stalled, mut has_progressed) = (None, false);
            for (position, state) in states.iter_mut().enumerate().filter(|(_, state)| **state == State::Ready) {
                match self.members[position].resume(Resume::GoOn).as_yield() {
                    Some(Pause::Abandoned) => return,
                    Some(Pause::Stalled) => {
                        stalled = Some(position);
                        continue;
                    }
                    Some(Pause::At(way, scope)) => *state = State::Waiting(way, scope),
                    Some(Pause::Busy) => {}
                    None => *state = State::Ended,
                }
                has_progressed = true;
            }
            match stalled.filter(|_| !has_progressed) {
                Some(position) if !worker.stall() => return self.give_up(position),
                Some(_) => {}
                None => worker.progress(),
            }
            if release(&mut states, Scope::Group) {
                continue;
            }
            states.chunks_mut(SUBGROUP_SIZE).for_each(|lanes| _ = release(lanes, Scope::Subgroup));
            if !states.contains(&State::Ready) {
                let waiting = states.iter().position(|state| *state != State::Ended);
                return waiting.map_or((), |position| self.give_up(position));
            }
        }
    }

    fn give_up(&mut self, position: usize) {
        self.members[position].resume(Resume::GiveUp);
    }
}
