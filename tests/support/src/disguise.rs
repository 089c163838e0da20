//! A real backend under another description.

use crate::pass_on;
use ambidex::Device;
use ambidex::backend::{self, *};
use anyhow::Result;
use std::time::Duration;

pub fn described_as(info: DeviceInfo) -> Result<Device> {
    Ok(Device::from_backend(Box::new(Disguised { real: backend::open(info.id())?, info }))?)
}

/// The same device, owning to fewer capabilities.
pub fn lacking(device: &Device, remove: impl FnOnce(&mut Capabilities)) -> Result<Device> {
    let mut capabilities = device.info().capabilities().clone();
    remove(&mut capabilities);
    described_as(device.info().clone().with_capabilities(capabilities))
}

/// The same device, made to emulate subnormals, division or both. Its compiler is told to do without them.
pub fn emulating(device: &Device, subnormals: bool, division: bool) -> Result<Device> {
    lacking(device, |has| {
        has.exact_f32 = false;
        has.subnormals &= !subnormals;
        has.exact_division &= !division;
    })
}

/// A GPU with groups of this size, 16 KiB of shared memory, and nothing that OpenCL 1.2 leaves optional but its floats.
pub fn small_gpu(device: &Device, group: usize) -> Result<Device> {
    let info = device.info();
    let (mut limits, mut has) = (info.limits().clone(), info.capabilities().clone());
    (limits.group_threads, limits.group_size, limits.shared_bytes) = (group, [group; 3], 16 << 10);
    (has.atomics_64, has.device_fence, has.tensor_cores, has.forward_progress) = Default::default();
    let info = DeviceInfo::new(info.id(), info.name(), DeviceKind::IntegratedGpu, info.form());
    described_as(info.with_limits(limits).with_capabilities(has))
}

struct Disguised {
    real: Box<dyn Backend>,
    info: DeviceInfo,
}

// SAFETY: the real backend does all the work.
unsafe impl Backend for Disguised {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn inline_ptx(&self) -> Option<u32> {
        self.real.inline_ptx().map(|real| self.info.compute_capability().map_or(real, |claimed| claimed.min(real)))
    }

    pass_on! { real:
        fn allocate(bytes: usize) -> BackendResult<MemoryHandle>;
        fn allocate_pinned(bytes: usize) -> BackendResult<PinnedBlock>;
        fn allocate_addressable(bytes: usize) -> BackendResult<Option<PinnedBlock>>;
        fn create_stream(timed: bool) -> BackendResult<StreamHandle>;
        fn compile(source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle>;
    }

    pass_on! { real: unsafe
        fn free(memory: MemoryHandle);
        fn free_pinned(block: PinnedBlock);
        fn destroy_stream(stream: StreamHandle);
        fn synchronize(stream: StreamHandle) -> BackendResult<()>;
        fn upload(stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()>;
        fn download(stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()>;
        fn copy(stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()>;
        fn copy_rows(stream: StreamHandle, rows: Rows) -> BackendResult<()>;
        fn fill(stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()>;
        fn binary(module: ModuleHandle) -> BackendResult<Vec<u8>>;
        fn load(binary: &[u8]) -> BackendResult<ModuleHandle>;
        fn function(module: ModuleHandle, name: &str) -> BackendResult<Function>;
        fn unload(module: ModuleHandle);
        fn launch(
            stream: StreamHandle, function: FunctionHandle, dispatch: Dispatch, arguments: &[Argument<'_>]
        ) -> BackendResult<()>;
        fn launch_native(stream: StreamHandle, groups: usize, kernel: NativeKernel) -> BackendResult<()>;
        fn create_graph(commands: &[OwnedCommand]) -> BackendResult<Option<GraphHandle>>;
        fn launch_graph(stream: StreamHandle, graph: GraphHandle) -> BackendResult<()>;
        fn destroy_graph(graph: GraphHandle);
        fn record(stream: StreamHandle, timed: bool) -> BackendResult<EventHandle>;
        fn wait(stream: StreamHandle, event: EventHandle) -> BackendResult<()>;
        fn poll(event: EventHandle) -> BackendResult<bool>;
        fn wait_on_host(event: EventHandle) -> BackendResult<()>;
        fn elapsed(start: EventHandle, end: EventHandle) -> BackendResult<Duration>;
        fn destroy_event(event: EventHandle);
    }
}
