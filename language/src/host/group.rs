//! Takes the coroutines of a group from barrier to barrier.

use super::context::{Common, GroupContext};
use super::spin::Core;
use super::stacks::Staggered;
use crate::base::{SUBGROUP_SIZE, Scope};
use crate::frontend::twin::scheduler::{self, Pause, Resume};
use corosensei::Coroutine;

/// Coroutines that are given up, not unwound, when dropped.
struct Team<'a> {
    members: Vec<Coroutine<Resume, Pause, (), &'a mut Staggered>>,
    context: &'a GroupContext<'a>,
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        for member in &mut self.members {
            // SAFETY: kernel code holds nothing that needs dropping, and nothing points into its stack.
            unsafe { member.force_reset() };
        }
        // SAFETY: there is none to keep alive.
        unsafe { scheduler::set(None) }
    }
}

fn is_ready(pause: Pause) -> bool {
    matches!(pause, Pause::Busy | Pause::Stalled)
}

/// Lets these threads go on, if they all wait at one operation of that scope.
fn release(pauses: &mut [Pause], scope: Scope) -> bool {
    let are_together =
        matches!(pauses[0], Pause::At(_, own) if own == scope) && pauses.iter().all(|&pause| pause == pauses[0]);
    if are_together {
        pauses.fill(Pause::Busy);
    }
    are_together
}

/// Runs so many groups, one after another, with `body` in a coroutine on each stack. A group's threads start in order.
pub(super) fn run_groups(
    launch: &Common<'_>,
    worker: &mut Core<'_>,
    stacks: &mut [Staggered],
    groups: usize,
    body: &dyn Fn(),
) {
    let context = &GroupContext::new(launch);
    let start = |yielder: &_, _| {
        // SAFETY: it is this coroutine's, and twins run in no others.
        unsafe { scheduler::enter(yielder) };
        body();
    };
    // SAFETY: the team ends each coroutine before anything that it borrows.
    let members = stacks.iter_mut().map(|stack| unsafe { Coroutine::with_stack_unchecked(stack, start) }).collect();
    let mut team = Team { members, context };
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
        let (mut pauses, mut ready) = (vec![Pause::Busy; size], size);
        while !self.context.launch.faults.is_raised() && self.take_turns(&mut pauses) {
            if release(&mut pauses, Scope::Group) {
                worker.progress();
                ready = size;
                continue;
            }
            if pauses.iter().filter(|&&pause| pause == Pause::Stalled).count() < ready {
                worker.progress();
            } else if !worker.stall() {
                return self.give_up(pauses.iter().rposition(|&pause| pause == Pause::Stalled));
            }
            pauses.chunks_mut(SUBGROUP_SIZE).for_each(|lanes| _ = release(lanes, Scope::Subgroup));
            ready = pauses.iter().filter(|&&pause| is_ready(pause)).count();
            if ready == 0 {
                return self.give_up(pauses.iter().position(|&pause| pause != Pause::Ended));
            }
        }
    }

    /// Resumes each member that is ready, unless one faults. A switch spills every variable, so this has the fewest.
    #[inline(never)]
    fn take_turns(&mut self, pauses: &mut [Pause]) -> bool {
        for (position, (member, pause)) in self.members.iter_mut().zip(pauses).enumerate() {
            if is_ready(*pause) {
                self.context.member.set(position);
                *pause = member.resume(Resume::GoOn).as_yield().unwrap_or(Pause::Ended);
                if *pause == Pause::Abandoned {
                    return false;
                }
            }
        }
        true
    }

    fn give_up(&mut self, position: Option<usize>) {
        if let Some(position) = position {
            self.context.member.set(position);
            self.members[position].resume(Resume::GiveUp);
        }
    }
}
