//! Where a running twin is, and by which way it came.
//!
//! The threads of a group are at the same barrier only if they came through the same calls, in the same round of each
//! loop. A twin carries that in plain variables, which the optimizer drops unless a group operation follows.

use crate::base::message::{Message, Show};
use crate::base::syntax::{Function, SlotId};
use crate::base::{Cause, Site};
use crate::frontend::twin::scheduler;

/// A thread's way from the start of its kernel.
#[derive(Clone, Copy)]
pub struct Path {
    /// Of the calls that it is in, and of the round that each enclosing loop is at.
    pub(crate) hash: u64,
    /// The line of the call that it is in. In the kernel itself, that has no function.
    caller: Option<&'static Function>,
    line: u32,
    calls: u64,
    thread: usize,
}

impl Path {
    pub const START: Self = Self::of_thread(0);

    #[inline(always)]
    pub const fn of_thread(thread: usize) -> Self {
        Self { hash: 0, caller: None, line: 0, calls: 0, thread }
    }

    #[inline(always)]
    fn called_at(self, Site { function, line, calls, thread }: Site) -> Self {
        Self { caller: Some(function), line, calls, thread, ..self }
    }

    #[inline(always)]
    fn through(self, step: u64) -> Self {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        Self { hash: (self.hash.rotate_left(29) ^ step).wrapping_mul(ODD), ..self }
    }
}

/// A call, as one thread reached it.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub site: Site,
    pub path: Path,
}

/// Only a twin has one, and without one no built-in method's twin can be called.
#[derive(Clone, Copy)]
pub struct Frame {
    function: &'static Function,
    /// A function of the library stays at its caller's line.
    site: Site,
    path: Path,
}

impl Frame {
    /// # Safety
    ///
    /// The caller is the twin that the macros wrote for `function`.
    #[inline(always)]
    pub unsafe fn enter(function: &'static Function, path: Path) -> Self {
        let Path { caller, line, calls, thread, .. } = path;
        let site = match caller.map(|function| Site { function, line, calls, thread }) {
            Some(caller) if function.is_of_the_library => caller,
            caller => Site { function, line, calls: caller.map_or(0, |site| site.calls_within()), thread },
        };
        Self { function, site, path }
    }

    pub(super) fn function(self) -> &'static Function {
        self.function
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn line(&self, line: u32) -> Site {
        if self.function.is_of_the_library { self.site } else { Site { line, ..self.site } }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn call(&self, slot: SlotId, line: u32) -> Path {
        self.path.through(2 * slot as u64 + 2).called_at(self.line(line))
    }

    /// The frame before a loop's first round.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn before_loop(&self) -> Self {
        Self { path: self.path.through(3), ..*self }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_round(&mut self) {
        self.path = self.path.through(1);
    }
}

impl Site {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn panic(self, message: Message, values: &[&dyn Show]) -> ! {
        scheduler::raise(self, Cause::Panic(message), values)
    }

    /// For the twin of an operator, whose call has no slot.
    #[inline(always)]
    pub fn path(self) -> Path {
        Path::START.called_at(self)
    }
}
