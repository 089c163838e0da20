//! Takes the coroutines of a group from barrier to barrier.

use super::context::{Common, Pause, ThreadContext};
use super::spin::{Core, Turn};
use super::stacks::{Stacks, Staggered};
use crate::base::{Cause, SUBGROUP_SIZE, Scope};
use crate::frontend::twin::scheduler;
use corosensei::Coroutine;
use std::cell::RefCell;

/// Coroutines that are given up, not unwound, when dropped. Their stacks go back to where they came from.
struct Team<'a, 'pool> {
    members: Vec<Coroutine<(), Pause, (), Staggered>>,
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
    Waiting(u64, Scope),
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
        let start = move |yielder: &_, ()| {
            let (allocations, exchanges, is_second_scratch) = Default::default();
            let context = ThreadContext { yielder, launch, memory, allocations, exchanges, is_second_scratch, member };
            context.enter();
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
        let (mut states, mut sites) = (vec![State::Ready; self.members.len()], vec![None; self.members.len()]);
        while !launch.faults.is_raised() {
            let (mut stalled_at, mut has_progressed) = (None, false);
            for (position, state) in states.iter_mut().enumerate().filter(|(_, state)| **state == State::Ready) {
                let pause = self.members[position].resume(()).as_yield();
                has_progressed |= !matches!(pause, Some(Pause::After(Turn::Stalled(_))));
                match pause {
                    Some(Pause::Abandoned) => return,
                    Some(Pause::At(point, scope)) => {
                        (*state, sites[position]) = (State::Waiting(point.path.hash, scope), Some(point.site))
                    }
                    Some(Pause::After(Turn::Stalled(site))) => stalled_at = Some(site),
                    Some(Pause::After(_)) => {}
                    None => *state = State::Ended,
                }
            }
            match stalled_at.filter(|_| !has_progressed) {
                Some(site) if !worker.stall() => launch.fault(site, Cause::Stalled, &[]),
                Some(_) => {}
                None => worker.progress(),
            }
            states.chunks_mut(SUBGROUP_SIZE).for_each(|lanes| _ = release(lanes, Scope::Subgroup));
            if !states.contains(&State::Ready) && !release(&mut states, Scope::Group) {
                let waiting = states.iter().zip(sites).find(|(state, _)| **state != State::Ended);
                return waiting
                    .and_then(|(_, site)| site)
                    .map_or((), |site| launch.fault(site, Cause::Divergence, &[]));
            }
        }
    }
}
