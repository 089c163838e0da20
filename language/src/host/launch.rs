//! Walks a range of a launch's groups.

use super::context::Common;
use super::group::run_groups;
use super::spin::{Core, Waits};
use super::stacks::StackPool;
use crate::base::{Cause, Origin};
use crate::frontend::{Invocation, Kernel, Readings, Row, Threads};
use crate::ir::Program;
use std::cell::RefCell;
use std::iter;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// Unoptimized code keeps several copies of each variable, and a fault's message needs room too.
const STACK_PER_VARIABLE_BYTE: usize = 16;
const STACK_PER_SLOT: usize = 256;
const STACK_BASE: usize = 192 * 1024;

/// A kernel's twin, and what the IR tells of how to run it.
pub struct HostKernel {
    kernel: Kernel,
    origin: Arc<Origin>,
    cooperates: bool,
    stack_size: usize,
    readings: Arc<Readings>,
    waits: Waits,
}

impl HostKernel {
    pub fn new(kernel: Kernel, origin: Arc<Origin>, program: &Program, readings: Arc<Readings>) -> Self {
        let stack_size =
            STACK_BASE + STACK_PER_VARIABLE_BYTE * program.variable_bytes + STACK_PER_SLOT * program.deepest_slots;
        Self { kernel, origin, cooperates: program.cooperates, stack_size, readings, waits: Waits::of(program) }
    }

    /// `busy` is shared by all the cores that run the launch.
    ///
    /// # Safety
    ///
    /// The invocation is of this kernel.
    pub unsafe fn run(
        &self,
        invocation: &Invocation,
        groups: Range<usize>,
        pool: &StackPool,
        busy: &AtomicUsize,
    ) -> Result<(), Cause> {
        let Invocation { geometry, faults, .. } = invocation;
        let coroutines = if self.cooperates { geometry.group_size.iter().product() } else { 1 };
        let mut loan = pool.borrow(coroutines, self.stack_size).ok_or(Cause::OutOfStacks)?;
        let common = Common { origin: &self.origin, faults, readings: &self.readings, waits: &self.waits };
        // SAFETY: these are the kernel's arguments.
        let run = |threads: Threads<'_>| unsafe { (self.kernel.0.run)(invocation.arguments(), threads) };
        let (rows_of, worker) = (|group| Row::all_of(group, geometry), &mut Core::join(busy));
        if self.cooperates {
            let threads = RefCell::new(groups.clone().flat_map(rows_of).flat_map(Row::singles));
            let body = || run(Threads { rows: &mut iter::from_fn(|| threads.borrow_mut().next()), cooperate: true });
            run_groups(&common, worker, &mut loan.stacks, groups.len(), &body);
        } else {
            let groups = groups.take_while(|_| !faults.is_raised());
            let body = || run(Threads { rows: &mut groups.clone().flat_map(rows_of), cooperate: false });
            run_groups(&common, worker, &mut loan.stacks, 1, &body);
        }
        Ok(())
    }
}
