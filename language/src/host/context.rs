//! How running kernel code reaches the launch that it belongs to.

use super::group::GroupMemory;
use super::spin::{Sightings, Turn, Waits};
use crate::ambient::Readings;
use crate::api::SUBGROUP_SIZE;
use crate::fault::{Cause, Fault, Site};
use crate::message::Shown;
use crate::shape::Kind;
use crate::twin::{Point, Sample};
use corosensei::Yielder;
use parking_lot::Mutex;
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Where a device's kernels leave their first fault. They stop early while it holds one.
#[derive(Debug, Default)]
pub struct FaultCell {
    raised: AtomicBool,
    fault: Mutex<Option<Fault>>,
}

impl FaultCell {
    /// The first fault since the last [`clear`](Self::clear).
    pub fn get(&self) -> Option<Fault> {
        self.fault.lock().clone()
    }

    /// Lets kernels run again.
    pub fn clear(&self) {
        let mut fault = self.fault.lock();
        *fault = None;
        self.raised.store(false, Relaxed);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.raised.load(Relaxed)
    }

    pub(crate) fn set(&self, fault: Fault) {
        let mut first = self.fault.lock();
        first.get_or_insert(fault);
        self.raised.store(true, Relaxed);
    }
}

/// Why a coroutine stopped before its end.
#[derive(Clone, Copy)]
pub(super) enum Pause {
    /// It waits for its group.
    At(Point),
    /// It lets the others in its group run.
    After(Turn),
    /// It must not be resumed.
    Abandoned,
}

/// What all the threads of a launch have in common.
pub(super) struct Common {
    pub kernel: &'static str,
    pub faults: Arc<FaultCell>,
    pub readings: Arc<Readings>,
    pub waits: Arc<Waits>,
}

impl Common {
    pub fn fault(&self, site: Site, cause: Cause, values: &[Shown]) {
        self.faults.set(Fault::new(self.kernel, site, cause, values));
    }
}

/// One coroutine's view of its launch.
pub(super) struct Context<'a> {
    pub yielder: &'a Yielder<(), Pause>,
    pub launch: &'a Common,
    pub memory: &'a RefCell<GroupMemory>,
    pub allocations: Cell<usize>,
    pub exchanges: Cell<usize>,
    pub sightings: RefCell<Sightings>,
}

thread_local! {
    static CURRENT: Cell<*const Context<'static>> = const { Cell::new(std::ptr::null()) };
}

impl Context<'_> {
    /// Makes this the context that kernel code on this thread finds. A coroutine does so whenever it gains control.
    pub fn enter(&self) {
        CURRENT.set(std::ptr::from_ref(self).cast());
    }

    fn pause(&self, why: Pause) {
        self.yielder.suspend(why);
        self.enter();
    }

    fn abandon(&self) -> ! {
        self.pause(Pause::Abandoned);
        unreachable!("an abandoned coroutine is never resumed")
    }
}

/// Called once no coroutine is left on this thread.
pub(super) fn exit() {
    CURRENT.set(std::ptr::null());
}

fn current<'a>() -> &'a Context<'a> {
    // SAFETY: the pointer is null or to the context on the stack of the coroutine that is running.
    unsafe { CURRENT.get().cast::<Context<'a>>().as_ref() }.expect("only a launch runs a twin")
}

#[cold]
pub fn raise(site: Site, cause: Cause, values: &[Shown]) -> ! {
    let context = current();
    context.launch.fault(site, cause, values);
    context.abandon()
}

#[cold]
pub fn raise_with(site: Site, cause: Cause, first: usize, second: usize) -> ! {
    raise(site, cause, &[first, second].map(|value| Some((Kind::U64, value as u64))))
}

#[inline(always)]
pub fn require(holds: bool, site: Site, cause: Cause) {
    if !holds {
        raise(site, cause, &[]);
    }
}

/// An atomic in a long loop holds `bits`. The thread may be waiting for one that has faulted, or has yet to run.
#[cold]
pub fn spin(point: Point, bits: u64) {
    let context = current();
    let turn = context.sightings.borrow_mut().note(&context.launch.waits, point, bits);
    turn.into_iter().for_each(|turn| context.pause(Pause::After(turn)));
}

/// Lends an ambient value as the launch found it.
pub fn with_sample<R>(identity: TypeId, site: Site, read: impl FnOnce(&Sample) -> R) -> R {
    read(current().launch.readings.find(identity).unwrap_or_else(|| raise(site, Cause::HostPanic, &[])))
}

pub fn barrier(point: Point) {
    current().pause(Pause::At(point));
}

/// The zeroed memory that every thread of the group gets from this call.
pub fn shared(point: Point, layout: Layout) -> *mut u8 {
    barrier(point);
    let context = current();
    let ordinal = context.allocations.replace(context.allocations.get() + 1);
    let memory = context.memory.borrow_mut().allocation(ordinal, layout);
    memory.unwrap_or_else(|| raise(point.site, Cause::Divergence, &[]))
}

/// Gives `value` to the subgroup of the thread at `local_index`, and returns what each of its lanes gave.
pub fn exchange(point: Point, local_index: usize, value: [u8; 8]) -> [[u8; 8]; SUBGROUP_SIZE] {
    let context = current();
    let round = context.exchanges.replace(context.exchanges.get() + 1);
    context.memory.borrow_mut().lanes(round, local_index)[local_index % SUBGROUP_SIZE] = value;
    barrier(point);
    *context.memory.borrow_mut().lanes(round, local_index)
}
