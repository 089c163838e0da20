//! What stands behind a device, in bytes and handles: hazard tracking, memory pools and the delivery of faults.
//!
//! One mutex guards all of it. Commands are enqueued under that lock, so they are tracked in the order that the driver
//! has them. Nothing that can block happens under it: a method that takes a [`Locked`] may release it for a while.

mod allocate;
mod allocation;
mod capture;
mod command;
mod faults;
mod foreign;
mod loans;
mod mailbox;
mod pool;
mod replay;
mod retired;
mod segments;
mod steps;
mod streams;
mod submit;
mod tables;
mod timeline;
mod uses;
mod wait;

pub(crate) use allocation::Span;
pub(crate) use capture::{Caller, Recording, Sink, refuse_in_capture};
pub(crate) use faults::Monitor;
pub(crate) use mailbox::Mailbox;
pub use pool::Space;
pub(crate) use steps::Step;
pub(crate) use submit::Access;
pub(crate) use timeline::Marker;
pub(crate) use uses::{AccessMode, StreamId, Use};
pub(crate) use wait::finish;

use crate::{
    Device, Error, Result,
    compile::Compiler,
    launch::Kernels,
    observe::{Log, Stats, Tracer},
    switches,
};
use allocation::Allocation;
use ambidex_backends::{Backend, DeviceInfo};
use faults::FaultState;
use parking_lot::{Condvar, Mutex, MutexGuard};
use pool::Pool;
use slab::Slab;
use std::{
    fmt::Display,
    sync::{Arc, Weak},
};
use streams::Spares;
use timeline::Timelines;

pub(crate) struct Engine {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) info: DeviceInfo,
    pub(crate) monitor: Monitor,
    pub(crate) log: Log,
    pub(crate) tracer: Tracer,
    /// `None` on a backend that takes no C.
    pub(crate) compiler: Option<Compiler>,
    state: Mutex<State>,
    /// Wakes the replays and the steps that wait for each other.
    turns: Condvar,
    this: Weak<Engine>,
    /// Held while the fault record is read or cleared. Taken before `state`.
    fault_gate: Mutex<()>,
    /// Held while a block is on its way from a pool to the driver. Taken before `state`.
    eviction_gate: Mutex<()>,
}

pub(crate) struct State {
    pub(crate) kernels: Kernels,

    stats: Stats,
    timelines: Timelines,
    spares: Spares,
    retired: Vec<retired::Retired>,
    allocations: Slab<Allocation>,
    /// Indexed by [`Space`].
    pools: [Pool; 2],
    faults: FaultState,
    captures: Vec<capture::Capture>,
    steps: steps::Steps,
    tables: tables::Tables,
    /// How many allocations have been made.
    births: u64,
}

pub(crate) type Locked<'a> = MutexGuard<'a, State>;

impl Engine {
    pub(crate) fn new(backend: Arc<dyn Backend>) -> Result<Arc<Self>> {
        let info = switches::with_forced_emulation(backend.info())?;
        let state = State {
            kernels: Kernels::new(switches::is_on("AMBIDEX_FAST_MATH")?),

            stats: Stats::default(),
            timelines: Timelines::new(backend.clone()),
            spares: Spares::default(),
            retired: Vec::new(),
            allocations: Slab::new(),
            pools: Space::ALL.map(|space| Pool::new(space, &info)),
            faults: FaultState::default(),
            captures: Vec::new(),
            steps: steps::Steps::default(),
            tables: tables::Tables::default(),
            births: 0,
        };
        let (monitor, state) = (Monitor::new(&backend)?, Mutex::new(state));
        let (log, (tracer, fault_gate, eviction_gate)) = (Log::new(&info), Default::default());
        let engine = Arc::new_cyclic(|this| Self {
            compiler: Compiler::new(&backend, &log),
            backend,
            info,
            monitor,
            log,
            tracer,
            state,
            turns: Condvar::new(),
            this: this.clone(),
            fault_gate,
            eviction_gate,
        });
        if let Some(path) = std::env::var_os("AMBIDEX_TRACE").filter(|path| !path.is_empty()) {
            engine.start_trace(path.as_ref(), true)?;
        }
        engine.log.opened(engine.info.kind());
        Ok(engine)
    }

    pub(crate) fn device(&self) -> Device {
        Device { engine: self.this.upgrade().expect("whatever can be borrowed keeps its device open") }
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        self.state.lock()
    }

    /// Refuses memory or an event of another device.
    #[inline]
    pub(crate) fn check_owner(&self, owner: &Engine, what: impl Display) -> Result<()> {
        if std::ptr::eq(self, owner) { Ok(()) } else { Err(self.wrong_device(owner, &what)) }
    }

    #[cold]
    fn wrong_device(&self, owner: &Engine, what: &dyn Display) -> Error {
        let twice = if self.info.id() == owner.info.id() { " as opened by another `Device`" } else { "" };
        let (owner, user) = (format!("{}{twice}", owner.info), self.info.to_string());
        Error::WrongDevice { what: what.to_string(), owner, user }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.forget_tables(&mut self.lock());
        let timelines = &mut self.state.get_mut().timelines;
        let (is_foreign_work_over, streams) = (timelines.finish_given_back(), timelines.take_handles());
        // SAFETY: the streams are live, and the engine was their only owner.
        if !(is_foreign_work_over && streams.iter().all(|&stream| unsafe { wait::finish(&*self.backend, stream) })) {
            tracing::error!("leaking the memory of {}, as work that cannot be waited for may be using it", self.info);
            return self.monitor.leak();
        }
        std::mem::take(&mut self.tracer).write(|_| true);
        self.log_unseen_fault();
        let state = self.state.get_mut();
        // SAFETY: all work has finished, and with the last handle gone nothing can start more.
        unsafe {
            state.timelines.drop_markers();
            state.pools.iter_mut().flat_map(Pool::drain).for_each(|block| block.free(&*self.backend));
            state.retired.iter().for_each(|retired| self.backend.unload(retired.module));
            state.kernels.modules().for_each(|module| self.backend.unload(module));
            streams.into_iter().for_each(|stream| self.backend.destroy_stream(stream));
        }
    }
}
