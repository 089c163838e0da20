//! Kernel launches.

mod arguments;
mod array;
mod check;
mod dump;
mod grid;
mod kernels;
mod plan;
mod prepare;

pub use arguments::Launch;
pub use array::Array;
pub use grid::{Extent, Grid};
pub(crate) use kernels::{Kernels, Settings};

use crate::{
    Result, Stream,
    engine::{Locked, Mailbox, Monitor, State},
    observe::Work,
};
use ambidex_backends::{Argument, Command, Dispatch, MemoryHandle};
use ambidex_language::{FaultCell, HostLaunch, abi::Header};
use kernels::EntryPoints;
use plan::LaunchPlan;
use smallvec::SmallVec;
use std::sync::Arc;

impl Stream {
    /// Enqueues a kernel over a grid of threads, compiling it first if this is its first launch on the device.
    ///
    /// A grid is `n`, `[x, y]`, `[x, y, z]` or a [`Grid`]. An empty one succeeds and runs nothing.
    #[inline]
    pub fn launch(&self, grid: impl Into<Grid>, mut launch: Launch<'_>) -> Result<()> {
        self.launch_on(&grid.into(), &mut launch)
    }

    fn launch_on(&self, grid: &Grid, launch: &mut Launch<'_>) -> Result<()> {
        let (engine, kernel) = (self.engine(), launch.kernel());
        launch.check(engine)?;
        let mut state = engine.lock();
        let number = match state.kernels.find(kernel) {
            Some(number) => number,
            None => Locked::unlocked(&mut state, || engine.prepare(kernel))?,
        };
        if !state.kernels.prepared[number].translation.readings().is_empty() {
            self.check_readings(&mut state, number)?;
        }
        let prepared = &mut state.kernels.prepared[number];
        let Some(&plan) = prepared.plan(grid, engine.info.limits())? else { return Ok(()) };
        let (code, can_fault) = (prepared.code, prepared.can_fault);
        let extent = plan.extent.map(|threads| threads as u64);
        let threads = extent.iter().product();
        let mut header = Header { extent, first_group: [0; 3], threads, kernel: number as u64, record: 0 };

        match (&engine.monitor, code) {
            (Monitor::Compiled(mailbox), Some(mut code)) => {
                code.function = code.small_function.filter(|_| plan.is_small).unwrap_or(code.function);
                // Where looking is free, it is not worth trusting that a kernel cannot be cut short.
                let may_fault = can_fault || mailbox.is_mapped();
                header.record = mailbox.address().unwrap_or(0);
                let Some(dispatch) = plan.as_one_piece() else {
                    drop(state);
                    let _step = engine.begin_step(self.caller);
                    let mut state = engine.lock();
                    return plan.pieces().try_for_each(|(first_group, dispatch)| {
                        launch.block.set_header(&Header { first_group: first_group.map(|at| at as u64), ..header });
                        self.launch_compiled(&mut state, launch, (code, dispatch), plan.extent, mailbox, may_fault)
                    });
                };
                launch.block.set_header(&header);
                self.launch_compiled(&mut state, launch, (code, dispatch), plan.extent, mailbox, may_fault)
            }
            (Monitor::Native(faults), _) => {
                launch.block.set_header(&header);
                self.launch_native(&mut state, launch, number, &plan, faults)
            }
            (Monitor::Compiled(_), None) => unreachable!("a device that takes source has compiled its kernels"),
        }
    }

    #[cold]
    fn check_readings(&self, state: &mut Locked<'_>, number: usize) -> Result<()> {
        let readings = state.kernels.prepared[number].translation.readings().clone();
        Locked::unlocked(state, || readings.check())?;
        state.check_in_replays(self.caller, &readings);
        Ok(())
    }

    #[inline(always)]
    fn launch_compiled(
        &self,
        state: &mut Locked<'_>,
        launch: &Launch<'_>,
        (code, dispatch): (EntryPoints, Dispatch),
        threads: [usize; 3],
        mailbox: &Mailbox,
        may_fault: bool,
    ) -> Result<()> {
        let work = Work::Launch { kernel: launch.kernel().name(), threads };
        self.engine().submit(state, self.caller, work, launch.accesses(), may_fault, |state, sink| {
            let [claim, record] = mailbox.claim_and_record();
            let mut arguments = SmallVec::<[Argument<'_>; 16]>::new();
            arguments.push(Argument::Bytes(launch.block.bytes()));
            for memory in launch.buffers(state) {
                // No index is valid in an empty slice, so any buffer can stand for it.
                arguments.push(Argument::Memory(memory.unwrap_or(claim)));
            }
            if mailbox.address().is_none() {
                arguments.push(Argument::Memory(claim));
                arguments.push(Argument::Memory(record));
            }
            if code.dynamic_shared_bytes > 0 {
                arguments.push(Argument::Shared(code.dynamic_shared_bytes));
            }
            // SAFETY: the arguments are those of the function's kernel, which stays inside them, and the plan is
            // within the limits. `submit` orders it, under a lock that also keeps other launches out.
            unsafe { sink.take(Command::Launch(code.function, dispatch, &arguments)) }
        })
    }

    /// Any host kernel may fault, in that it stops early once another has.
    #[inline(never)]
    fn launch_native(
        &self,
        state: &mut Locked<'_>,
        launch: &Launch<'_>,
        number: usize,
        plan: &LaunchPlan,
        faults: &Arc<FaultCell>,
    ) -> Result<()> {
        let work = Work::Launch { kernel: launch.kernel().name(), threads: plan.extent };
        self.engine().submit(state, self.caller, work, launch.accesses(), true, |state: &State, sink| {
            let (prepared, block) = (&state.kernels.prepared[number], launch.block.clone());
            let buffers = launch.buffers(state).map(|memory| memory.map_or(std::ptr::null_mut(), MemoryHandle::as_ptr));
            let group = prepared.observes_group().then_some(plan.group_size);
            // SAFETY: the arguments are the kernel's, and on a native backend a handle is an address. `submit` orders
            // the launch, and keeps its memory from other use until it has finished. `run` does not unwind.
            unsafe {
                let host = HostLaunch::new(
                    &prepared.translation,
                    block,
                    buffers.collect(),
                    plan.extent,
                    group,
                    faults.clone(),
                    state.kernels.stacks.clone(),
                );
                sink.take(Command::LaunchNative(host.groups(), Arc::new(move |groups| host.run(groups))))
            }
        })
    }
}
