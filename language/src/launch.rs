//! A launch on the host's cores, which the twin or the checker runs.

use crate::base::abi::ArgumentBlock;
use crate::base::{Cause, Fault, FaultCell, Origin, Site};
use crate::check::Machine;
use crate::frontend::Invocation;
use crate::frontend::api::Geometry;
use crate::host::StackPool;
use crate::translation::{Executor, Translation};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// A kernel that cannot tell its group is cut into at least this many tiles, if it has the threads, to spread it.
const FEWEST_TILES: usize = 256;
/// The most threads in a tile: enough that finding a tile's place costs nothing.
const LARGEST_TILE: usize = 4096;
pub struct HostLaunch {
    origin: Arc<Origin>,
    entry: Site,
    executor: Executor,
    invocation: Invocation,
    stacks: Arc<StackPool>,
    busy_workers: AtomicUsize,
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
    /// `block` holds the kernel's arguments, and `buffers` the start of each slice's buffer in order (null will do for
    /// an empty slice). They stay valid, and nothing else uses them in conflict, while [`run`](Self::run) runs.
    pub unsafe fn new(
        translation: &Translation,
        block: ArgumentBlock,
        buffers: Vec<*mut u8>,
        extent: [usize; 3],
        group: Option<[usize; 3]>,
        faults: Arc<FaultCell>,
        stacks: Arc<StackPool>,
    ) -> Self {
        let executor = translation.executor.clone();
        let group_size =
            group.unwrap_or_else(|| if matches!(executor, Executor::Twin(_)) { tile(extent) } else { [1; 3] });
        let group_count = std::array::from_fn(|axis| extent[axis].div_ceil(group_size[axis]));
        let invocation = Invocation { block, buffers, geometry: Geometry { extent, group_size, group_count }, faults };
        let (origin, entry) = (translation.origin.clone(), translation.ir.entry);
        Self { origin, entry, executor, invocation, stacks, busy_workers: AtomicUsize::new(0) }
    }

    /// The number of groups. The checker takes them all as one.
    pub fn groups(&self) -> usize {
        match self.executor {
            Executor::Twin(_) => self.invocation.geometry.group_count.iter().product(),
            Executor::Checker(_) => 1,
        }
    }

    /// Runs some of the groups. Any threads may call it for disjoint ranges. It never unwinds.
    pub fn run(&self, groups: Range<usize>) {
        // SAFETY: the caller of `new` vouched for the arguments.
        let run = || unsafe {
            match &self.executor {
                Executor::Twin(twin) => twin.run(&self.invocation, groups, &self.stacks, &self.busy_workers)?,
                Executor::Checker(code) => Machine::new(code, &self.invocation).run(),
            }
            Ok(())
        };
        if let Err(cause) = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Err(Cause::HostPanic)) {
            self.invocation.faults.set(Fault::new(&self.origin, self.entry, cause, &[]));
        }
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
