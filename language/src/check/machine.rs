//! Runs a launch's groups in turn, and each group's threads from one group operation to the next.

use super::compile::{ArgumentSlot, Bytecode, GroupOperation, Opcode};
use super::in_flight::InFlight;
use super::memory::{Area, Pointer, RegionKind, RegionPlan, Regions};
use super::order::{AtomicUse, HappensBefore, IN_FLIGHT, ThreadId};
use super::shadow::{Effect, PastAccess, Shadow, SiteIndex};
use crate::base::abi::Header;
use crate::base::message::Shown;
use crate::base::{Cause, Fault, FaultCell, SUBGROUP_SIZE, Scope, Site};
use crate::frontend::Invocation;
use crate::frontend::api::Geometry;
use crate::frontend::twin::polls::POLLS_IN_A_TURN;
use crate::ir::Quantity;
use std::ops::Range;
use std::ptr::slice_from_raw_parts_mut;

pub struct Machine<'a> {
    pub(super) code: &'a Bytecode,
    pub(super) memory: Regions,
    pub(super) order: HappensBefore,
    pub(super) geometry: Geometry,
    pub(super) regions: Vec<(&'a RegionPlan, Shadow)>,
    pub(super) copies: InFlight,
    pub(super) matmuls: InFlight,
    faults: &'a FaultCell,
    has_stopped: bool,
    /// How many atomic operations have changed memory.
    pub(super) changes: u64,
    /// A read of unwritten shared memory. It waits for the next barrier, as a write before that makes it a race.
    suspicion: Option<Fault>,
    frames: Vec<u8>,
    /// Words, so that they are aligned as on a GPU.
    tiles: Vec<Vec<u128>>,
}

/// The rounds that a thread has made of a wait since any atomic changed.
#[derive(Clone, Copy)]
struct IdleRounds {
    site: Site,
    changes: u64,
    count: u64,
}

impl<'a> Machine<'a> {
    /// # Safety
    ///
    /// The invocation is of this kernel, and its buffers stay valid. The groups divide the grid.
    pub(crate) unsafe fn new(code: &'a Bytecode, invocation: &'a Invocation) -> Self {
        let (block, Invocation { buffers, geometry, faults, .. }) = (invocation.block.bytes(), invocation);
        let (mut end, mut values, mut regions) = (size_of::<Header>(), Vec::new(), Vec::new());
        let mut take = |size: usize, align: usize| {
            end = end.next_multiple_of(align) + size;
            &block[end - size..end]
        };
        let mut tiles: Vec<_> =
            code.tiles.iter().map(|(_, len, plan)| vec![0_u128; (len * plan.element_size).div_ceil(16)]).collect();
        let address = |region| Pointer::new(Area::Watched(region), 0).0.to_le_bytes().to_vec();
        for argument in &code.arguments {
            match argument {
                ArgumentSlot::Value { variable, size, align } => values.push((*variable, take(*size, *align).to_vec())),
                ArgumentSlot::Slice { start, len, plan } => {
                    let [offset, count] = [(); 2].map(|()| usize::from_le_bytes(take(8, 8).as_chunks().0[0]));
                    values.extend([(*start, address(regions.len())), (*len, count.to_le_bytes().to_vec())]);
                    let first = buffers[regions.len()].wrapping_add(offset);
                    regions.push((plan, slice_from_raw_parts_mut(first, count * plan.element_size)));
                }
            }
        }
        for ((start, _, plan), words) in code.tiles.iter().zip(&mut tiles) {
            values.push((*start, address(regions.len())));
            regions.push((plan, slice_from_raw_parts_mut(words.as_mut_ptr().cast(), 16 * words.len())));
        }

        let frame_count = if code.cooperates { geometry.group_size.iter().product() } else { 1 };
        let mut machine = Self {
            code,
            // SAFETY: the machine keeps the tiles and frames, the caller the buffers, and rustc has checked the writes.
            memory: unsafe { Regions::new(&mut [], &code.constants, regions.iter().map(|&(_, bytes)| bytes)) },
            order: HappensBefore::new(),
            geometry: *geometry,
            regions: regions.iter().map(|&(plan, _)| (plan, Shadow::default())).collect(),
            copies: InFlight::default(),
            matmuls: InFlight::default(),
            faults,
            has_stopped: false,
            changes: 0,
            suspicion: None,
            frames: vec![0; frame_count * code.frame_bytes],
            tiles,
        };
        for frame in 0..frame_count {
            machine.use_frame(frame);
            values.iter().for_each(|(variable, bytes)| machine.memory.write(*variable, bytes));
        }
        machine
    }

    pub(crate) fn run(mut self) {
        let size: usize = self.geometry.group_size.iter().product();
        for group in 0..self.geometry.group_count.iter().product() {
            self.stop_if_faulted();
            if self.has_stopped {
                return;
            }
            self.order.start_group(group * size..(group + 1) * size);
            for (words, (_, shadow)) in self.tiles.iter_mut().rev().zip(self.regions.iter_mut().rev()) {
                // SAFETY: these are the vector's own bytes, reached as `memory` reaches them.
                unsafe { words.as_mut_ptr().write_bytes(0, words.len()) };
                shadow.clear();
            }
            self.copies.clear();
            self.matmuls.clear();
            self.run_group();
            self.confirm_suspicion();
        }
    }

    fn run_group(&mut self) {
        let threads = self.order.group.clone();
        if self.code.cooperates {
            return self.run_together(threads);
        }
        // Without group operations the threads share a frame, and each must end before the next starts.
        threads.for_each(|thread| self.run_together(thread..thread + 1));
    }

    /// Gives each thread turns, and takes them through their group operations, until they end or one faults.
    fn run_together(&mut self, threads: Range<ThreadId>) {
        // Each thread's next step, and whether it waits there or has ended.
        let (code, mut places) = (self.code, vec![(0, false); threads.len()]);
        let mut idle_rounds = vec![None; threads.len()];
        while !self.has_stopped {
            for ((thread, place), idle) in threads.clone().zip(&mut places).zip(&mut idle_rounds) {
                if let (step, false) = *place {
                    let stop = self.switch_to(thread).run_thread(step, idle);
                    let is_a_poll = matches!(code.steps.get(stop), Some(Opcode::Poll(_)));
                    *place = (stop + usize::from(is_a_poll), !is_a_poll);
                }
            }
            self.stop_if_faulted();
            for (first, lanes) in threads.clone().step_by(SUBGROUP_SIZE).zip(places.chunks_mut(SUBGROUP_SIZE)) {
                if matches!(code.steps.get(lanes[0].0), Some(Opcode::Wait(_, operation)) if operation.is_of_a_subgroup())
                {
                    self.release(first, lanes);
                }
            }
            if places.iter().all(|&(_, is_held)| is_held)
                && !self.has_stopped
                && !self.release(threads.start, &mut places)
            {
                let first = places.iter().map(|&(step, _)| step).min().and_then(|step| code.steps.get(step));
                let Some(Opcode::Wait(site, _)) = first else { return };
                self.fault(*site, Cause::Divergence, &[]);
            }
            let ready = threads.clone().zip(&idle_rounds).zip(&places).filter(|(_, (_, is_held))| !is_held);
            self.stop_if_all_wait(ready.map(|((thread, idle), _)| (thread, *idle)));
        }
    }

    /// These are all the threads that can run.
    fn stop_if_all_wait(&mut self, ready: impl Iterator<Item = (ThreadId, Option<IdleRounds>)>) {
        let is_stalled = |idle: &IdleRounds| idle.changes == self.changes && idle.count >= POLLS_IN_A_TURN;
        let mut stalled = ready.map(|(thread, idle)| Some((thread, idle.filter(is_stalled)?.site)));
        if let Some(Some((thread, site))) = stalled.try_fold(None, |_, stall| stall.map(Some)) {
            self.switch_to(thread).fault(site, Cause::Stalled, &[]);
        }
    }

    /// Lets these threads go on, if they all wait at one operation and agree about it.
    fn release(&mut self, first: ThreadId, places: &mut [(usize, bool)]) -> bool {
        let (code, step) = (self.code, places[0].0);
        let Some(Opcode::Wait(site, operation)) = code.steps.get(step) else { return false };
        let goes_on = !self.has_stopped
            && places.iter().all(|&place| place == (step, true))
            && self.perform(*site, operation, first..first + places.len());
        if goes_on {
            places.fill((step + 1, false));
        }
        goes_on
    }

    pub(super) fn fault(&mut self, site: Site, cause: Cause, values: &[Shown]) {
        let site = Site { thread: self.position(Quantity::Global, None), ..site };
        self.stop(Fault::new(&self.code.origin, site, cause, values));
    }

    /// Returns the group operation at which the thread waits, the poll at which its turn is over, or the end.
    fn run_thread(&mut self, mut next: usize, idle: &mut Option<IdleRounds>) -> usize {
        let (code, mut polls) = (self.code, 0);
        while !self.has_stopped {
            next = match code.steps.get(next) {
                None | Some(Opcode::Wait(..)) => break,
                Some(Opcode::BeginWait) => {
                    *idle = None;
                    next + 1
                }
                Some(Opcode::Poll(_)) if polls == POLLS_IN_A_TURN => break,
                Some(Opcode::Poll(wait)) => {
                    if let Some(site) = *wait {
                        let count = idle.filter(|idle| idle.changes == self.changes).map_or(0, |idle| idle.count + 1);
                        *idle = Some(IdleRounds { site, changes: self.changes, count });
                    }
                    polls += 1;
                    self.stop_if_faulted();
                    next + 1
                }
                Some(Opcode::Jump(label)) => code.labels[*label],
                Some(Opcode::JumpUnless(test, label)) if test(self) == 0 => code.labels[*label],
                Some(Opcode::JumpUnless(..)) => next + 1,
                Some(Opcode::Do(action)) => {
                    action(self);
                    next + 1
                }
            };
        }
        next
    }

    /// Returns whether the threads go on together.
    fn perform(&mut self, site: Site, operation: &GroupOperation, threads: Range<ThreadId>) -> bool {
        match operation {
            GroupOperation::Idle(_) => {}
            GroupOperation::Barrier => {
                self.confirm_suspicion();
                self.order.barrier();
            }
            GroupOperation::Vote(choice) => {
                let ayes = threads.clone().filter(|&thread| choice(self.switch_to(thread)) != 0).count();
                return ayes == 0 || ayes == threads.len();
            }
            GroupOperation::Product(scope, operands) => {
                let together = if *scope == Scope::Group { threads.len() } else { SUBGROUP_SIZE };
                for thread in threads.clone() {
                    let first = thread - (thread - threads.start) % together;
                    if operands.iter().any(|operand| operand(self.switch_to(first)) != operand(self.switch_to(thread)))
                    {
                        self.stop(self.unlike_operands(site, [first, thread]));
                        return false;
                    }
                }
            }
            GroupOperation::Subgroup { operands, combine, result, size } => {
                for first in threads.step_by(SUBGROUP_SIZE) {
                    let mut lanes = [[0; SUBGROUP_SIZE]; 2];
                    for (values, operand) in lanes.iter_mut().zip(operands) {
                        *values = std::array::from_fn(|lane| operand(self.switch_to(first + lane)));
                    }
                    for (thread, value) in (first..).zip(combine(lanes)) {
                        self.switch_to(thread).memory.store(*result, *size, value);
                    }
                }
            }
        }
        true
    }

    fn switch_to(&mut self, thread: ThreadId) -> &mut Self {
        self.order.thread = thread;
        if self.code.cooperates {
            self.use_frame(thread - self.order.group.start);
        }
        self
    }

    fn use_frame(&mut self, frame: usize) {
        let size = self.code.frame_bytes;
        self.memory.set_frame(slice_from_raw_parts_mut(self.frames.as_mut_ptr().wrapping_add(frame * size), size));
    }

    pub(super) fn position(&self, quantity: Quantity, axis: Option<usize>) -> usize {
        self.geometry.position(self.order.thread, quantity, axis)
    }

    /// What was read before it was written is likely the cause of any other fault, and so goes first.
    pub(super) fn stop(&mut self, fault: Fault) {
        self.faults.set(self.suspicion.take().unwrap_or(fault));
        self.has_stopped = true;
    }

    fn stop_if_faulted(&mut self) {
        self.has_stopped |= self.faults.is_raised();
    }

    fn confirm_suspicion(&mut self) {
        if let Some(fault) = self.suspicion.take() {
            self.stop(fault);
        }
    }

    fn access(&self, site: SiteIndex) -> PastAccess {
        PastAccess { thread: self.order.thread, time: self.order.now, site }
    }

    fn suspect(&mut self, place: Pointer, site: SiteIndex) {
        if self.suspicion.is_none() {
            self.suspicion = Some(self.unwritten(place, self.access(site)));
        }
    }

    pub(super) fn note(&mut self, place: Pointer, size: usize, effect: Effect, site: SiteIndex) {
        let (mut access, plan) = (self.access(site), self.regions[place.watched()].0);
        if self.in_flight(effect).is_starting {
            access.time = IN_FLIGHT;
        }
        let needs_writing = match plan.origin {
            RegionKind::Slice { is_written: false, .. } => return,
            RegionKind::Slice { .. } => false,
            RegionKind::Tile { is_zeroed, .. } => !is_zeroed && effect == Effect::Read,
        };
        for scalar in plan.scalars_in(place.offset()..place.offset() + size) {
            let cell = self.regions[place.watched()].1.cell(scalar);
            let is_unwritten = needs_writing && !cell.is_written();
            if let Err(earlier) = cell.record(access, effect, &mut self.order) {
                self.suspicion = None;
                return self.stop(self.race(place, (access, effect), earlier));
            }
            if is_unwritten {
                self.suspect(place, site);
            }
            if access.time == IN_FLIGHT {
                self.in_flight(effect).start(access.thread, (place.watched(), scalar));
            }
        }
    }

    /// A copy's writes are asynchronous, and a product's reads.
    fn in_flight(&mut self, effect: Effect) -> &mut InFlight {
        if effect == Effect::Write { &mut self.copies } else { &mut self.matmuls }
    }

    pub(super) fn await_matmuls(&mut self, pending: usize) {
        for (region, scalar) in self.matmuls.land(self.order.thread, pending) {
            self.regions[region].1.cell(scalar).end_read(self.order.thread, self.order.now);
        }
    }

    pub(super) fn await_copies(&mut self, pending: usize) {
        self.copies.close_batch(self.order.thread);
        for (region, scalar) in self.copies.land(self.order.thread, pending) {
            self.regions[region].1.cell(scalar).land(self.order.now);
        }
    }

    pub(super) fn note_atomic(&mut self, place: Pointer, usage: AtomicUse, site: SiteIndex) {
        let (access, (plan, shadow)) = (self.access(site), &mut self.regions[place.watched()]);
        self.order.atomic(place, matches!(plan.origin, RegionKind::Tile { .. }), usage);
        if let RegionKind::Tile { is_zeroed: false, .. } = plan.origin {
            let cell = shadow.cell(place.offset() / plan.element_size);
            if !usage.reads {
                cell.initialize(access);
            } else if !cell.is_written_before(&mut self.order) {
                self.suspect(place, site);
            }
        }
    }
}
