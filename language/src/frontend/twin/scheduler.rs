//! What a running twin asks of whoever runs it: to stop at a fault, to wait at a barrier, to share memory.
//!
//! A twin is the user's function with no parameter for that, so it finds its scheduler in a thread-local variable.

use super::{Point, Sample};
use crate::base::message::Show;
use crate::base::syntax::Function;
use crate::base::{Cause, SUBGROUP_SIZE, Scope, Site};
use corosensei::Yielder;
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::Cell;

/// Why a coroutine stopped. As one plain word, it is passed in a register, and a group's are compared in vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pause(u64);

impl Pause {
    /// It lets the others in its group run.
    pub const BUSY: Self = Self(0);
    /// Likewise, after a wait that read nothing new.
    pub const STALLED: Self = Self(1);
    /// It has run its thread of this group, and goes on with one of the next.
    pub const ENDED: Self = Self(2);
    /// It must not be resumed.
    pub const ABANDONED: Self = Self(3);

    /// It waits for its group, or its subgroup, where the way that has this hash led it.
    #[inline(always)]
    fn at(hash: u64, scope: Scope) -> Self {
        Self(hash << 8 | (4 + scope as u64))
    }

    pub fn waits_for(self, scope: Scope) -> bool {
        self == Self::at(self.0 >> 8, scope)
    }
}

/// What a paused thread is told.
#[derive(PartialEq, Eq)]
pub enum Resume {
    GoOn,
    /// What it waits for will never happen. It knows its line, and so raises the fault itself.
    GiveUp,
}

/// The running thread's link to its launch.
pub trait Scheduler {
    /// Reports a fault and ends the thread, without unwinding.
    fn raise(&self, site: Site, cause: Cause, values: &[&dyn Show]) -> !;

    /// The latest of many atomics holds `bits`. The thread may be waiting for one that has faulted, or has yet to run.
    fn spin(&self, site: Site, address: usize, bits: u64);

    /// The zeroed memory that every thread of the group gets from this call, which follows a barrier.
    fn shared(&self, site: Site, layout: Layout) -> *mut u8;

    /// Memory for one of the library's group operations, which has one barrier. Successive calls take turns at two.
    fn scratch(&self, layout: Layout) -> *mut u8;

    /// Gives `bits` to the subgroup of the thread at `local_index`, and returns what each of its lanes gave.
    fn exchange(&self, point: Point, local_index: usize, bits: u64) -> [u64; SUBGROUP_SIZE];

    /// An ambient value as the launch found it. `None` if reading it panicked.
    fn sample(&self, identity: TypeId) -> Option<&Sample>;
}

thread_local! {
    static SCHEDULER: Cell<Option<&'static dyn Scheduler>> = const { Cell::new(None) };
    /// That of the coroutine that runs.
    static YIELDER: Cell<Option<&'static Yielder<Resume, Pause>>> = const { Cell::new(None) };
}

const ONLY_IN_A_LAUNCH: &str = "only a launch runs a twin";

/// Sets the scheduler that twins on this thread find, and forgets the last coroutine.
///
/// # Safety
///
/// It stays alive until the next call.
pub unsafe fn set(scheduler: Option<&dyn Scheduler>) {
    // SAFETY: only the lifetime changes, and the caller vouches for that.
    SCHEDULER.set(unsafe { std::mem::transmute::<Option<&dyn Scheduler>, Option<&'static dyn Scheduler>>(scheduler) });
    YIELDER.set(None);
}

/// A coroutine calls it first.
///
/// # Safety
///
/// The yielder is the caller's own, and twins run only in such coroutines until the next [`set`].
pub unsafe fn enter(yielder: &Yielder<Resume, Pause>) {
    // SAFETY: it lives as long as its coroutine, and whichever runs next sets its own.
    YIELDER.set(Some(unsafe { &*std::ptr::from_ref(yielder) }));
}

pub(crate) fn current<'a>() -> &'a dyn Scheduler {
    SCHEDULER.get().expect(ONLY_IN_A_LAUNCH)
}

/// It is inlined because the CPU mispredicts the return of each call that is open across a switch of stacks.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pause(why: Pause) -> Resume {
    let yielder = YIELDER.get().expect(ONLY_IN_A_LAUNCH);
    let resume = yielder.suspend(why);
    YIELDER.set(Some(yielder));
    resume
}

/// Waits until all the threads of that scope have come to this point.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn barrier(point: Point, scope: Scope) {
    require(pause(Pause::at(point.path.hash >> 8, scope)) == Resume::GoOn, point.site, Cause::Divergence);
}

/// The site goes in pieces. A whole one is passed in memory, and would be stored there before every check, failed or not.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn raise(site: Site, cause: Cause, values: &[&dyn Show]) -> ! {
    #[cold]
    #[inline(never)]
    fn at(function: &'static Function, line: u32, calls: u64, thread: usize, cause: Cause, values: &[&dyn Show]) -> ! {
        current().raise(Site { function, line, calls, thread }, cause, values)
    }
    at(site.function, site.line, site.calls, site.thread, cause, values)
}

/// The values are gathered out of line, since each instruction of a check counts against inlining the helper that has it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn raise_with(site: Site, cause: &'static Cause, first: usize, second: usize) -> ! {
    #[cold]
    #[inline(never)]
    fn at(function: &'static Function, line: u32, calls: u64, thread: usize, cause: &Cause, a: usize, b: usize) -> ! {
        raise(Site { function, line, calls, thread }, *cause, &[&a, &b])
    }
    at(site.function, site.line, site.calls, site.thread, cause, first, second)
}

#[inline(always)]
pub fn require(holds: bool, site: Site, cause: Cause) {
    if !holds {
        raise(site, cause, &[]);
    }
}
