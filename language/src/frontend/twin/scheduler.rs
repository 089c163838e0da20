//! What a running twin asks of whoever runs it: to stop at a fault, to wait at a barrier, to share memory.
//!
//! A twin is the user's function with no parameter for that, so it finds its scheduler in a thread-local variable.

use super::{Point, Sample};
use crate::base::message::Show;
use crate::base::{Cause, SUBGROUP_SIZE, Scope, Site};
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::Cell;

/// How many rounds of a loop with atomics a thread makes before the next in its group has a turn.
pub const ROUNDS_IN_A_TURN: u64 = 256;

/// One thread's link to its launch.
pub trait Scheduler {
    /// Reports a fault and ends the thread, without unwinding.
    fn raise(&self, site: Site, cause: Cause, values: &[&dyn Show]) -> !;

    /// Waits until all the threads of that scope have come to this point.
    fn barrier(&self, point: Point, scope: Scope);

    /// An atomic in a long loop holds `bits`. The thread may be waiting for one that has faulted, or has yet to run.
    fn spin(&self, point: Point, bits: u64);

    /// The zeroed memory that every thread of the group gets from this call.
    fn shared(&self, point: Point, layout: Layout) -> *mut u8;

    /// Memory for one of the library's group operations, which has one barrier. Successive calls take turns at two.
    fn scratch(&self, layout: Layout) -> *mut u8;

    /// Gives `bits` to the subgroup of the thread at `local_index`, and returns what each of its lanes gave.
    fn exchange(&self, point: Point, local_index: usize, bits: u64) -> [u64; SUBGROUP_SIZE];

    /// An ambient value as the launch found it. `None` if reading it panicked.
    fn sample(&self, identity: TypeId) -> Option<&Sample>;
}

thread_local! {
    static CURRENT: Cell<Option<&'static dyn Scheduler>> = const { Cell::new(None) };
}

/// Sets the scheduler that twins on this thread find.
///
/// # Safety
///
/// It stays alive for as long as twins run here before the next call.
pub unsafe fn set(scheduler: Option<&dyn Scheduler>) {
    // SAFETY: only the lifetime changes, and the caller vouches for that.
    CURRENT.set(unsafe { std::mem::transmute::<Option<&dyn Scheduler>, Option<&'static dyn Scheduler>>(scheduler) });
}

pub(crate) fn current<'a>() -> &'a dyn Scheduler {
    CURRENT.get().expect("only a launch runs a twin")
}

#[cold]
pub fn raise(site: Site, cause: Cause, values: &[&dyn Show]) -> ! {
    current().raise(site, cause, values)
}

#[cold]
pub fn raise_with(site: Site, cause: Cause, first: usize, second: usize) -> ! {
    raise(site, cause, &[&first, &second])
}

#[inline(always)]
pub fn require(holds: bool, site: Site, cause: Cause) {
    if !holds {
        raise(site, cause, &[]);
    }
}
