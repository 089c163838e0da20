//! The scheduler that a twin finds on the host: each request suspends its coroutine, or reaches its group's memory.

use super::spin::{Sightings, Stall, Waits};
use crate::base::message::Show;
use crate::base::{Cause, Fault, FaultCell, Origin, SUBGROUP_SIZE, Scope, Site};
use crate::frontend::Readings;
use crate::frontend::twin::polls::{POLLS, Polls};
use crate::frontend::twin::scheduler::{self, Pause, Resume, Scheduler};
use crate::frontend::twin::{Point, Sample};
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::{Cell, RefCell};

/// What all the threads of a launch have in common.
pub(super) struct Common<'a> {
    pub origin: &'a Origin,
    pub faults: &'a FaultCell,
    pub readings: &'a Readings,
    pub waits: &'a Waits,
}

/// A group's shared memory and its subgroups' exchanges.
#[derive(Default)]
struct GroupMemory {
    allocations: Vec<(Layout, Vec<u8>)>,
    /// Each with the turn that it is for.
    scratch: Vec<(Layout, bool, Vec<u8>)>,
    /// Two rounds for each subgroup, since one thread starts the next while others have yet to read this one.
    exchanges: Vec<[[u64; SUBGROUP_SIZE]; 2]>,
    /// Each member's, as are the sightings.
    turns: Vec<Turns>,
    sightings: Vec<Sightings>,
}

/// Which of the group's memory a thread's next request is for.
#[derive(Clone, Copy, Default)]
struct Turns {
    allocation: u32,
    is_second_exchange: bool,
    is_second_scratch: bool,
}

/// Returns what it was.
fn toggle(is_second: &mut bool) -> bool {
    std::mem::replace(is_second, !*is_second)
}

fn room_for(layout: Layout) -> Vec<u8> {
    vec![0; layout.size() + layout.align()]
}

fn aligned_start(bytes: &mut Vec<u8>, layout: Layout) -> *mut u8 {
    let start = bytes.as_mut_ptr();
    start.wrapping_add(start.align_offset(layout.align()))
}

impl GroupMemory {
    /// `None` if another thread's call with the same ordinal asked for something else.
    fn next_allocation(&mut self, member: usize, layout: Layout) -> Option<*mut u8> {
        let ordinal = self.turns[member].allocation as usize;
        self.turns[member].allocation += 1;
        if ordinal == self.allocations.len() {
            self.allocations.push((layout, room_for(layout)));
        }
        let (_, bytes) = self.allocations.get_mut(ordinal).filter(|(first, _)| *first == layout)?;
        Some(aligned_start(bytes, layout))
    }

    fn sightings(&mut self, member: usize) -> &mut Sightings {
        self.sightings.resize_with(self.sightings.len().max(member + 1), Sightings::default);
        &mut self.sightings[member]
    }

    fn lanes(&mut self, is_second: bool, local_index: usize) -> &mut [u64; SUBGROUP_SIZE] {
        let subgroup = local_index / SUBGROUP_SIZE;
        if subgroup >= self.exchanges.len() {
            self.exchanges.resize(subgroup + 1, Default::default());
        }
        &mut self.exchanges[subgroup][usize::from(is_second)]
    }
}

/// The group that a core is running.
pub(super) struct GroupContext<'a> {
    pub launch: &'a Common<'a>,
    /// The place in the group of the thread whose turn it is.
    pub member: Cell<usize>,
    memory: RefCell<GroupMemory>,
}

impl<'a> GroupContext<'a> {
    pub fn new(launch: &'a Common<'a>) -> Self {
        Self { launch, member: Cell::new(0), memory: RefCell::default() }
    }

    pub fn start_group(&self, size: usize) {
        self.memory.replace(GroupMemory { turns: vec![Turns::default(); size], ..GroupMemory::default() });
    }

    /// The wait that the member is still in, if its last round read nothing new.
    pub fn stall_of(&self, member: usize, polls: Polls) -> Option<Stall> {
        self.memory.borrow().sightings.get(member)?.stall(polls)
    }
}

impl Scheduler for GroupContext<'_> {
    fn raise(&self, site: Site, cause: Cause, values: &[&dyn Show]) -> ! {
        // The stack is given up, so nothing that owns memory may outlast this statement.
        self.launch.faults.set(Fault::new(
            self.launch.origin,
            site,
            cause,
            &values.iter().map(|value| value.shown()).collect::<Vec<_>>(),
        ));
        scheduler::pause(Pause::ABANDONED);
        unreachable!("an abandoned coroutine is never resumed")
    }

    fn scratch(&self, layout: Layout) -> *mut u8 {
        let mut memory = self.memory.borrow_mut();
        let turn = toggle(&mut memory.turns[self.member.get()].is_second_scratch);
        let scratch = &mut memory.scratch;
        let known = scratch.iter().position(|&(own, own_turn, _)| (own, own_turn) == (layout, turn));
        let at = known.unwrap_or_else(|| {
            scratch.push((layout, turn, room_for(layout)));
            scratch.len() - 1
        });
        aligned_start(&mut scratch[at].2, layout)
    }

    fn spin(&self, site: Site, address: usize, bits: u64) {
        let pause = self.memory.borrow_mut().sightings(self.member.get()).note(
            self.launch.waits,
            POLLS.get(),
            site,
            address,
            bits,
        );
        scheduler::require(pause.is_none_or(|why| scheduler::pause(why) == Resume::GoOn), site, Cause::Stalled);
    }

    fn shared(&self, site: Site, layout: Layout) -> *mut u8 {
        let memory = self.memory.borrow_mut().next_allocation(self.member.get(), layout);
        memory.unwrap_or_else(|| self.raise(site, Cause::Divergence, &[]))
    }

    fn exchange(&self, point: Point, local_index: usize, bits: u64) -> [u64; SUBGROUP_SIZE] {
        let round = toggle(&mut self.memory.borrow_mut().turns[self.member.get()].is_second_exchange);
        self.memory.borrow_mut().lanes(round, local_index)[local_index % SUBGROUP_SIZE] = bits;
        scheduler::barrier(point, Scope::Subgroup);
        *self.memory.borrow_mut().lanes(round, local_index)
    }

    fn sample(&self, identity: TypeId) -> Option<&Sample> {
        self.launch.readings.find(identity)
    }
}
