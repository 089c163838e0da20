//! A `Backend` around a real one, which counts what the runtime asks of it and can misbehave on request.

mod wrapper;

use ambidex::backend::{self, Backend, ErrorKind, Limits, ModuleHandle};
use ambidex::{Device, DeviceInfo};
use anyhow::{Result, ensure};
use parking_lot::{Mutex, MutexGuard};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Opens any number of spied-on devices over one real backend. They share its context and compiled kernels, which
/// would otherwise take most of a case's time.
pub struct Rig(Arc<Real>);

struct Real {
    backend: Box<dyn Backend>,
    modules: Mutex<HashMap<String, ModuleHandle>>,
}

impl Drop for Real {
    fn drop(&mut self) {
        for module in self.modules.get_mut().values() {
            // SAFETY: every device over this backend has gone, and has waited for its work.
            unsafe { self.backend.unload(*module) };
        }
    }
}

impl Rig {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self::over(backend::open(device.info().id())?))
    }

    pub fn over(backend: Box<dyn Backend>) -> Self {
        Self(Arc::new(Real { backend, modules: Mutex::default() }))
    }

    pub fn open(&self) -> Result<(Device, Spy)> {
        let spy = Spy::default();
        Ok((self.open_with(&spy, |_| ())?, spy))
    }

    /// Opens a device that claims so little memory that it fills quickly.
    pub fn open_small(&self, spy: &Spy, bytes: usize) -> ambidex::Result<Device> {
        self.open_with(spy, |limits| {
            (limits.memory_bytes, limits.buffer_bytes, limits.pinned_bytes) = (bytes, bytes, bytes);
        })
    }

    /// Opens a device that goes by another id and name.
    pub fn open_as(&self, id: &str, name: &str) -> ambidex::Result<Device> {
        let real = self.0.backend.info();
        let info = DeviceInfo::new(id, name, real.kind(), real.form()).with_limits(real.limits().clone());
        Device::from_backend(Box::new(wrapper::Wrapper { real: self.0.clone(), info, spy: Spy::default() }))
    }

    /// Opens a device that reports to `spy`, and claims the limits that `adjust` leaves.
    pub fn open_with(&self, spy: &Spy, adjust: impl FnOnce(&mut Limits)) -> ambidex::Result<Device> {
        let info = self.0.backend.info().clone();
        let mut limits = info.limits().clone();
        adjust(&mut limits);
        let wrapper =
            wrapper::Wrapper { real: self.0.clone(), info: info.with_limits(limits), spy: Spy(spy.0.clone()) };
        Device::from_backend(Box::new(wrapper))
    }
}

/// The case's side of a wrapper.
#[derive(Default)]
pub struct Spy(Arc<Mutex<Ledger>>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sabotage {
    #[default]
    None,
    /// Streams ignore the events they are told to wait for.
    SkipStreamWaits,
    /// The host is told at once that all work is complete.
    SkipHostWaits,
    /// No compiled module loads.
    RefuseBinaries,
    /// The fallible call with this number fails. After `DeviceLost`, so does every later one.
    Fail(usize, ErrorKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Memory,
    Pinned,
    Stream,
    Event,
    Module,
}

#[derive(Default)]
pub struct Ledger {
    pub sabotage: Sabotage,
    /// Set to let the disk cache serve the device, as one with this compiler.
    pub compiler: Option<String>,
    /// Set to claim that kernels take whole buffers only.
    pub refuses_views: bool,
    /// Set to tell nothing of a kernel's parameters but their number.
    pub hides_parameters: bool,
    /// The call that `Sabotage::Fail` hit.
    pub failed: Option<&'static str>,
    /// How often each fallible method has been called.
    pub calls: HashMap<&'static str, usize>,
    /// The most bytes of device memory held at once.
    pub peak_memory: usize,
    memory: usize,
    /// Each handle held, with its size in bytes.
    live: HashMap<(Resource, usize), usize>,
    misuses: Vec<String>,
}

impl Ledger {
    pub fn count(&self, method: &str) -> usize {
        self.calls.get(method).copied().unwrap_or(0)
    }

    pub fn live_handles(&self) -> usize {
        self.live.len()
    }

    pub fn live_modules(&self) -> usize {
        self.live.keys().filter(|(resource, _)| *resource == Resource::Module).count()
    }

    pub fn live_bytes(&self) -> usize {
        self.live.values().sum()
    }

    fn acquire(&mut self, resource: Resource, handle: usize, bytes: usize) {
        self.live.insert((resource, handle), bytes);
        if resource == Resource::Memory {
            self.memory += bytes;
            self.peak_memory = self.peak_memory.max(self.memory);
        }
    }

    /// Whether the handle was live. If not, it must not reach the driver.
    fn release(&mut self, resource: Resource, handle: usize) -> bool {
        let bytes = self.live.remove(&(resource, handle));
        match bytes {
            Some(bytes) if resource == Resource::Memory => self.memory -= bytes,
            Some(_) => {}
            None => self.misuses.push(format!("released {resource:?} {handle:#x}, which was not live")),
        }
        bytes.is_some()
    }
}

impl Spy {
    pub fn new(sabotage: Sabotage) -> Self {
        Self(Arc::new(Mutex::new(Ledger { sabotage, ..Ledger::default() })))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock()
    }

    /// Once a case has dropped all it had, the runtime must release each handle once, and then the backend.
    pub fn ensure_clean_exit(self) -> Result<()> {
        // Drops need not block, so the runtime may still be at it.
        let start = Instant::now();
        while Arc::strong_count(&self.0) > 1 {
            ensure!(start.elapsed() < Duration::from_secs(20), "the backend was never dropped");
            std::thread::sleep(Duration::from_millis(1));
        }
        let ledger = self.ledger();
        ensure!(ledger.live.is_empty(), "leaked: {:?}", ledger.live);
        ensure!(ledger.misuses.is_empty(), "{:?}", ledger.misuses);
        Ok(())
    }
}
