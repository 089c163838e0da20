//! Takes the coroutines of a group from barrier to barrier.

use super::context::{Common, GroupContext};
use super::spin::Core;
use super::stacks::Staggered;
use crate::base::{SUBGROUP_SIZE, Scope};
use crate::frontend::twin::polls::{POLLS, Polls};
use crate::frontend::twin::scheduler::{self, Pause, Resume};
use corosensei::Coroutine;
use std::ops::Range;

/// Coroutines that are given up, not unwound, when dropped.
struct Team<'a> {
    members: Vec<Coroutine<Resume, Pause, (), &'a mut Staggered>>,
    /// Each member's, between its turns.
    polls: Vec<Polls>,
    context: &'a GroupContext<'a>,
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        for member in &mut self.members {
            // SAFETY: nothing points into its stack. All that kernel code can drop is an `OpenLoop`, and each turn sets the
            // polls anew.
            unsafe { member.force_reset() };
        }
        // SAFETY: there is none to keep alive.
        unsafe { scheduler::set(None) }
    }
}

fn is_ready(pause: Pause) -> bool {
    matches!(pause, Pause::BUSY | Pause::STALLED)
}

/// Whether these threads all wait at one operation of that scope.
fn are_together(pauses: &[Pause], scope: Scope) -> bool {
    pauses[0].waits_for(scope) && pauses.iter().fold(true, |are_same, &pause| are_same & (pause == pauses[0]))
}

/// Lets them go on, if they are together.
fn release(pauses: &mut [Pause], scope: Scope) -> bool {
    are_together(pauses, scope).then(|| pauses.fill(Pause::BUSY)).is_some()
}

/// Runs so many groups, one after another, with `body` in a coroutine on each stack. A group's threads start in order.
pub(super) fn run_groups(
    launch: &Common<'_>,
    worker: &mut Core<'_>,
    stacks: &mut [Staggered],
    groups: usize,
    body: &dyn Fn(),
) {
    let (context, polls) = (&GroupContext::new(launch), vec![Polls::NONE; stacks.len()]);
    let start = |yielder: &_, _| {
        // SAFETY: it is this coroutine's, and twins run in no others.
        unsafe { scheduler::enter(yielder) };
        body();
    };
    // SAFETY: the team ends each coroutine before anything that it borrows.
    let members = stacks.iter_mut().map(|stack| unsafe { Coroutine::with_stack_unchecked(stack, start) }).collect();
    let mut team = Team { members, polls, context };
    // SAFETY: the team takes it back.
    unsafe { scheduler::set(Some(context)) };
    for _ in (0..groups).take_while(|_| !launch.faults.is_raised()) {
        team.run_group(worker);
    }
}

impl Team<'_> {
    /// Takes the members through the next group's operations, until they end or one faults.
    fn run_group(&mut self, worker: &mut Core<'_>) {
        let size = self.members.len();
        self.context.start_group(size);
        let (mut pauses, launch) = (vec![Pause::BUSY; size], self.context.launch);
        let take_turns = if launch.waits.has_atomics { Self::take_turns::<true> } else { Self::take_turns::<false> };
        while !launch.faults.is_raised() && take_turns(self, &mut pauses) {
            if !(launch.waits.has_atomics && self.only_waits(&pauses)) {
                worker.progress();
            } else if !worker.stall() && pauses.contains(&Pause::STALLED) {
                return self.give_up(pauses.iter().rposition(|&pause| pause == Pause::STALLED));
            }
            if release(&mut pauses, Scope::Group) {
                continue;
            }
            pauses.chunks_mut(SUBGROUP_SIZE).for_each(|lanes| _ = release(lanes, Scope::Subgroup));
            if !pauses.iter().copied().any(is_ready) {
                return self.give_up(pauses.iter().position(|&pause| pause != Pause::ENDED));
            }
        }
    }

    /// Resumes each member that is ready, unless one faults. A switch spills every variable, so this has the fewest.
    #[inline(never)]
    fn take_turns<const HAS_ATOMICS: bool>(&mut self, pauses: &mut [Pause]) -> bool {
        for (position, (member, pause)) in self.members.iter_mut().zip(pauses).enumerate() {
            if is_ready(*pause) {
                self.context.member.set(position);
                if HAS_ATOMICS {
                    POLLS.set(self.polls[position]);
                }
                *pause = member.resume(Resume::GoOn).as_yield().unwrap_or(Pause::ENDED);
                if HAS_ATOMICS {
                    self.polls[position] = POLLS.get();
                }
                if *pause == Pause::ABANDONED {
                    return false;
                }
            }
        }
        true
    }

    /// Whether some member is stalled, and every other that can run is going round the same wait with one that is.
    fn only_waits(&self, pauses: &[Pause]) -> bool {
        let stalls = |members: Range<usize>| members.filter_map(|at| self.context.stall_of(at, self.polls[at]));
        let gets_on = |(first, lanes): (usize, &[Pause])| {
            are_together(lanes, Scope::Subgroup) && stalls(first..first + lanes.len()).next().is_none()
        };
        let mut subgroups = (0..).step_by(SUBGROUP_SIZE).zip(pauses.chunks(SUBGROUP_SIZE));
        !pauses.contains(&Pause::BUSY)
            && stalls(0..pauses.len())
                .next()
                .is_some_and(|stall| stall.scope == Some(Scope::Group) || !subgroups.any(gets_on))
    }

    fn give_up(&mut self, position: Option<usize>) {
        if let Some(position) = position {
            self.context.member.set(position);
            self.members[position].resume(Resume::GiveUp);
        }
    }
}
