//! Walks a range of a launch's groups.

use super::context::{Common, FaultCell};
use super::group::run_together;
use super::spin::Worker;
use super::stacks::StackPool;
use super::{Arguments, Row};
use crate::abi::Block;
use crate::api::{Geometry, Thread};
use crate::check::{Code, Machine};
use crate::fault::{Cause, Site};
use crate::kernel::Kernel;
use crate::program::Program;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// A kernel that cannot tell its group is cut into at least this many tiles, if it has the threads, to spread it.
const FEWEST_TILES: usize = 256;
/// The most threads in a tile: enough that finding a tile's place costs nothing.
const LARGEST_TILE: usize = 4096;
/// Unoptimized code keeps several copies of each variable, and a fault's message needs room too.
const STACK_PER_VARIABLE_BYTE: usize = 16;
const STACK_PER_SLOT: usize = 256;
const STACK_BASE: usize = 192 * 1024;

/// A launch on the host's cores.
pub struct HostLaunch {
    kernel: Kernel,
    entry: Site,
    cooperates: bool,
    stack_size: usize,
    block: Block,
    buffers: Vec<*mut u8>,
    geometry: Geometry,
    common: Common,
    stacks: Arc<StackPool>,
    busy_workers: AtomicUsize,
    checker: Option<Arc<Code>>,
}

// SAFETY: the buffers are plain memory, which the caller of `new` keeps valid for every thread.
unsafe impl Send for HostLaunch {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostLaunch {}

impl HostLaunch {
    /// `group` is `None` for a kernel that cannot tell its group.
    ///
    /// # Safety
    ///
    /// `block` holds the program's arguments, and `buffers` the start of each slice's buffer in order (null will do for
    /// an empty slice). They stay valid, and nothing else uses them in conflict, while [`run`](Self::run) runs.
    pub unsafe fn new(
        program: &Program,
        block: Block,
        buffers: Vec<*mut u8>,
        extent: [usize; 3],
        group: Option<[usize; 3]>,
        faults: Arc<FaultCell>,
        stacks: Arc<StackPool>,
    ) -> Self {
        let group_size = group.unwrap_or_else(|| if program.checker.is_some() { [1; 3] } else { tile(extent) });
        let group_count = std::array::from_fn(|axis| extent[axis].div_ceil(group_size[axis]));
        Self {
            kernel: program.kernel(),
            entry: program.ir.entry,
            cooperates: program.ir.cooperates,
            stack_size: STACK_BASE
                + STACK_PER_VARIABLE_BYTE * program.ir.variable_bytes
                + STACK_PER_SLOT * program.ir.deepest_slots,
            block,
            buffers,
            geometry: Geometry { extent, group_size, group_count },
            common: Common {
                kernel: program.kernel().name(),
                faults,
                readings: program.readings.clone(),
                waits: program.waits.clone(),
            },
            stacks,
            busy_workers: AtomicUsize::new(0),
            checker: program.checker.clone(),
        }
    }

    /// The number of groups. The checker takes them all as one.
    pub fn groups(&self) -> usize {
        if self.checker.is_some() { 1 } else { self.geometry.group_count.iter().product() }
    }

    /// Runs some of the groups. Any threads may call it for disjoint ranges. It never unwinds.
    pub fn run(&self, groups: Range<usize>) {
        let run = || self.checker.as_deref().map_or_else(|| self.run_on_stacks(groups), |code| self.check(code));
        if let Err(cause) = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(Cause::HostPanic)) {
            self.common.fault(self.entry, cause, &[]);
        }
    }

    fn check(&self, code: &Code) -> Result<(), Cause> {
        // SAFETY: the caller of `new` vouched for the arguments.
        unsafe { Machine::new(code, self.block.bytes(), &self.buffers, self.geometry, &self.common.faults) }.run();
        Ok(())
    }

    fn run_on_stacks(&self, groups: Range<usize>) -> Result<(), Cause> {
        let coroutines = if self.cooperates { self.geometry.group_size.iter().product() } else { 1 };
        let mut stacks = self.stacks.borrow(coroutines, self.stack_size).ok_or(Cause::OutOfStacks)?;
        let groups = groups.take_while(|_| !self.common.faults.is_raised());
        let mut worker = Worker::join(&self.busy_workers);
        if self.cooperates {
            for group in groups {
                let threads = self.rows(group).flat_map(|row| (0..row.len).map(move |step| row.thread(step)));
                let bodies = threads.map(|first| move || self.run_row(Row { first, len: 1 }));
                run_together(&self.common, &mut worker, &mut stacks, bodies);
            }
        } else {
            let body = || groups.flat_map(|group| self.rows(group)).for_each(|row| self.run_row(row));
            run_together(&self.common, &mut worker, &mut stacks, std::iter::once(body));
        }
        Ok(())
    }

    fn run_row(&self, row: Row) {
        // SAFETY: the caller of `new` vouched that these are the kernel's arguments.
        unsafe { (self.kernel.0.run)(Arguments::new(self.block.bytes(), &self.buffers), row) }
    }

    /// The rows of a group, cut off at the grid's edge.
    fn rows(&self, group: usize) -> impl Iterator<Item = Row> {
        let Geometry { extent, group_size, group_count: [across, down, _] } = self.geometry;
        let group = [group % across, group / across % down, group / across / down];
        let corner: [usize; 3] = std::array::from_fn(|axis| group[axis] * group_size[axis]);
        let [len, height, depth] = std::array::from_fn(|axis| group_size[axis].min(extent[axis] - corner[axis]));
        (0..depth).flat_map(move |z| (0..height).map(move |y| [0, y, z])).map(move |local| {
            let global = [corner[0], corner[1] + local[1], corner[2] + local[2]];
            let index = global[0] + extent[0] * (global[1] + extent[1] * global[2]);
            Row { first: Thread { index, global, local, group, geometry: &self.geometry }, len }
        })
    }
}

fn tile(extent: [usize; 3]) -> [usize; 3] {
    let mut room = (extent.iter().product::<usize>() / FEWEST_TILES).clamp(1, LARGEST_TILE);
    extent.map(|length| {
        let side = length.clamp(1, room);
        room /= side;
        side
    })
}
