//! A device that compiles as a CUDA card does, through NVRTC, and runs nothing. It needs no GPU.

use super::harness::Skip;
use ambidex::backend::{self, cuda::Cubin, *};
use anyhow::Result;
use parking_lot::Mutex;
use std::time::Duration;

pub const REFUSAL: &str = "the offline device runs nothing";
const COMPUTE_CAPABILITY: u32 = 90;

/// The host lends it memory and streams.
struct Offline {
    host: Box<dyn Backend>,
    info: DeviceInfo,
    cubins: Mutex<Vec<Cubin>>,
}

pub fn open() -> Result<Box<dyn Backend>> {
    cuda::compile_cubin("", COMPUTE_CAPABILITY, false).map_err(|error| Skip(error.to_string()))?;
    let host = backend::open("host")?;
    let info = DeviceInfo::new("offline:0", "NVRTC", DeviceKind::DiscreteGpu, KernelForm::CudaC)
        .with_capabilities(host.info().capabilities().clone());
    Ok(Box::new(Offline { host, info, cubins: Mutex::default() }))
}

fn refuse<T>() -> BackendResult<T> {
    Err(BackendError::new(ErrorKind::Other, REFUSAL))
}

// SAFETY: the host keeps the rules, and no kernel runs.
unsafe impl Backend for Offline {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn inline_ptx(&self) -> Option<u32> {
        Some(COMPUTE_CAPABILITY)
    }

    fn compile(&self, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
        let mut cubins = self.cubins.lock();
        cubins.push(Cubin::compile(source, COMPUTE_CAPABILITY, options)?);
        Ok(ModuleHandle(cubins.len() - 1))
    }

    unsafe fn signatures(&self, module: ModuleHandle) -> BackendResult<Vec<Signature>> {
        let mut kernels = self.cubins.lock()[module.0].kernels()?;
        kernels.iter_mut().for_each(|kernel| kernel.shared_bytes = 99 << 10);
        Ok(kernels)
    }

    unsafe fn function(&self, module: ModuleHandle, name: &str) -> BackendResult<Function> {
        let kernels = self.cubins.lock()[module.0].kernels()?;
        let found = kernels.iter().position(|kernel| kernel.symbol == name);
        let missing = || BackendError::new(ErrorKind::Other, "no such symbol");
        found.map(|number| Function::new(FunctionHandle(number), 1024)).ok_or_else(missing)
    }

    unsafe fn binary(&self, _: ModuleHandle) -> BackendResult<Vec<u8>> {
        refuse()
    }

    unsafe fn load(&self, _: &[u8]) -> BackendResult<ModuleHandle> {
        refuse()
    }

    unsafe fn unload(&self, _: ModuleHandle) {}

    unsafe fn launch(&self, _: StreamHandle, _: FunctionHandle, _: Dispatch, _: &[Argument<'_>]) -> BackendResult<()> {
        refuse()
    }

    pass_on! { host:
        fn allocate(bytes: usize) -> BackendResult<MemoryHandle>;
        fn allocate_pinned(bytes: usize) -> BackendResult<PinnedBlock>;
        fn create_stream(timed: bool) -> BackendResult<StreamHandle>;
    }

    pass_on! { host: unsafe
        fn free(memory: MemoryHandle);
        fn free_pinned(block: PinnedBlock);
        fn destroy_stream(stream: StreamHandle);
        fn destroy_event(event: EventHandle);
        fn synchronize(stream: StreamHandle) -> BackendResult<()>;
        fn upload(stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()>;
        fn download(stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()>;
        fn copy(stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()>;
        fn copy_rows(stream: StreamHandle, rows: Rows) -> BackendResult<()>;
        fn fill(stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()>;
        fn launch_native(stream: StreamHandle, groups: usize, kernel: NativeKernel) -> BackendResult<()>;
        fn record(stream: StreamHandle, timed: bool) -> BackendResult<EventHandle>;
        fn wait(stream: StreamHandle, event: EventHandle) -> BackendResult<()>;
        fn poll(event: EventHandle) -> BackendResult<bool>;
        fn wait_on_host(event: EventHandle) -> BackendResult<()>;
        fn elapsed(start: EventHandle, end: EventHandle) -> BackendResult<Duration>;
    }
}
