//! Takes the coroutines of a group from barrier to barrier.

use super::context::{self, Context, FaultCell, Pause};
use super::stacks::Stacks;
use crate::api::SUBGROUP_SIZE;
use crate::fault::{Cause, Fault};
use corosensei::Coroutine;
use corosensei::stack::DefaultStack;
use std::alloc::Layout;
use std::cell::{Cell, RefCell};

type Lanes = [[u8; 8]; SUBGROUP_SIZE];

/// A group's shared memory and its subgroups' exchanges.
#[derive(Default)]
pub(super) struct GroupMemory {
    allocations: Vec<(Layout, Vec<u8>)>,
    /// Two rounds for each subgroup, since one thread starts the next while others have yet to read this one.
    exchanges: Vec<[Lanes; 2]>,
}

impl GroupMemory {
    /// `None` if another thread's call with this ordinal asked for something else.
    pub fn allocation(&mut self, ordinal: usize, layout: Layout) -> Option<*mut u8> {
        if ordinal == self.allocations.len() {
            self.allocations.push((layout, vec![0; layout.size() + layout.align()]));
        }
        let (_, bytes) = self.allocations.get_mut(ordinal).filter(|(first, _)| *first == layout)?;
        let start = bytes.as_mut_ptr();
        Some(start.wrapping_add(start.align_offset(layout.align())))
    }

    pub fn lanes(&mut self, round: usize, local_index: usize) -> &mut Lanes {
        let subgroup = local_index / SUBGROUP_SIZE;
        if subgroup >= self.exchanges.len() {
            self.exchanges.resize(subgroup + 1, Default::default());
        }
        &mut self.exchanges[subgroup][round % 2]
    }
}

/// Coroutines that are given up, not unwound, when dropped. Their stacks go back to where they came from.
struct Team<'a> {
    members: Vec<Coroutine<(), Pause, (), DefaultStack>>,
    stacks: &'a mut Stacks,
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        for mut member in self.members.drain(..) {
            // SAFETY: kernel code holds nothing that needs dropping, and nothing points into its stack.
            unsafe { member.force_reset() };
            self.stacks.put(member.into_stack());
        }
        context::exit();
    }
}

/// Runs each body in a coroutine, all meeting at each barrier, until they end or one faults.
pub(super) fn run_together(
    kernel: &'static str,
    faults: &FaultCell,
    stacks: &mut Stacks,
    bodies: impl Iterator<Item = impl FnOnce()>,
) {
    let memory = &RefCell::default();
    let mut team = Team { members: Vec::new(), stacks };
    for body in bodies {
        let start = move |yielder: &_, ()| {
            let context =
                Context { yielder, kernel, faults, memory, allocations: Cell::new(0), exchanges: Cell::new(0) };
            context.enter();
            body();
        };
        // SAFETY: the team ends the coroutine before anything that it borrows.
        team.members.push(unsafe { Coroutine::with_stack_unchecked(team.stacks.take(), start) });
    }
    loop {
        let mut meeting = None;
        let mut everyone_came = true;
        for (position, member) in team.members.iter_mut().enumerate() {
            let site = match member.resume(()).as_yield() {
                Some(Pause::Abandoned) => return,
                Some(Pause::At(site)) => Some(site),
                None => None,
            };
            everyone_came &= position == 0 || site == meeting;
            meeting = meeting.or(site);
        }
        match meeting {
            Some(site) if !everyone_came => return faults.set(Fault::new(kernel, site, Cause::Divergence, &[])),
            Some(_) if !faults.is_raised() => {}
            _ => return,
        }
    }
}
