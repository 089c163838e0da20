//! A device that lacks something refuses the kernels that need it, before launch, and runs the others.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::output;
use ambidex::backend::{self, *};
use ambidex::prelude::{Atomic, Device, Float, Scalar, Thread, f16, kernel};
use anyhow::Result;
use std::time::Duration;

cases![without_f64, without_64_bit_atomics, without_exact_f32, with_little_shared_memory];

#[kernel]
fn third<T: Float>(out: &mut [T]) {
    out[0] = T::ONE / 3.cast();
}

fn without_f64(device: &Device) -> Result<()> {
    #[kernel]
    fn only_inside(out: &mut [u32]) {
        out[0] = (f64::from(out[0]) * 1.5) as u32;
    }
    let device = &lacking(device, |has| has.f64 = false)?;
    ensure_refused(device.prepare(only_inside::kernel()), &[&"only_inside", &"f64", &device.info().id()])?;
    ensure_refused(device.stream()?.launch(1, third::<f64>(&mut device.zeros(1)?)), &[&"third", &"f64"])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, third::<f32>(out)))?, &[1.0 / 3.0])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, third::<f16>(out)))?, &[f16::from_f32(1.0 / 3.0)])
}

fn without_64_bit_atomics(device: &Device) -> Result<()> {
    #[kernel]
    fn count(counter: &[Atomic<u64>]) {
        counter[0].fetch_add(1);
    }
    let device = lacking(device, |has| has.atomics_64 = false)?;
    ensure_refused(device.prepare(count::kernel()), &[&"count", &"64-bit atomics"])
}

fn without_exact_f32(device: &Device) -> Result<()> {
    #[kernel(fast_math)]
    fn roughly(out: &mut [f32]) {
        out[0] = (out[0] + 1.0) * 4.0;
    }
    let device = &lacking(device, |has| has.exact_f32 = false)?;
    ensure_refused(device.prepare(third::kernel::<f32>()), &[&"third", &"fast_math"])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, roughly(out)))?, &[4.0])
}

fn with_little_shared_memory(device: &Device) -> Result<()> {
    #[kernel(group = 1)]
    fn greedy(thread: Thread, out: &mut [u32]) {
        out[0] = thread.shared::<u32, 1024>()[out.len()];
    }
    let mut limits = device.info().limits().clone();
    limits.shared_bytes = 4000;
    let device = described_as(device.info().clone().with_limits(limits))?;
    ensure_refused(device.prepare(greedy::kernel()), &[&"greedy", &"shared", &4000])
}

/// The same device, owning to fewer capabilities.
fn lacking(device: &Device, remove: fn(&mut Capabilities)) -> Result<Device> {
    let mut capabilities = device.info().capabilities().clone();
    remove(&mut capabilities);
    described_as(device.info().clone().with_capabilities(capabilities))
}

fn described_as(info: DeviceInfo) -> Result<Device> {
    Ok(Device::from_backend(Box::new(Modest { real: backend::open(info.id())?, info }))?)
}

struct Modest {
    real: Box<dyn Backend>,
    info: DeviceInfo,
}

macro_rules! pass_on {
    ($(fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $method(&self, $($argument: $type),*) -> $output {
            self.real.$method($($argument),*)
        }
    )*};
    (unsafe $(fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        unsafe fn $method(&self, $($argument: $type),*) -> $output {
            // SAFETY: the caller's promise.
            unsafe { self.real.$method($($argument),*) }
        }
    )*};
}

// SAFETY: the real backend does all the work.
unsafe impl Backend for Modest {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    pass_on! {
        fn inline_ptx() -> Option<u32>;
        fn allocate(bytes: usize) -> BackendResult<MemoryHandle>;
        fn allocate_pinned(bytes: usize) -> BackendResult<PinnedBlock>;
        fn create_stream(timed: bool) -> BackendResult<StreamHandle>;
        fn compile(source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle>;
    }

    pass_on! { unsafe
        fn free(memory: MemoryHandle) -> ();
        fn free_pinned(block: PinnedBlock) -> ();
        fn destroy_stream(stream: StreamHandle) -> ();
        fn synchronize(stream: StreamHandle) -> BackendResult<()>;
        fn upload(stream: StreamHandle, from: *const u8, to: Address, bytes: usize) -> BackendResult<()>;
        fn download(stream: StreamHandle, from: Address, to: *mut u8, bytes: usize) -> BackendResult<()>;
        fn copy(stream: StreamHandle, from: Address, to: Address, bytes: usize) -> BackendResult<()>;
        fn fill(stream: StreamHandle, to: Address, bytes: usize, pattern: Pattern) -> BackendResult<()>;
        fn binary(module: ModuleHandle) -> BackendResult<Vec<u8>>;
        fn load(binary: &[u8]) -> BackendResult<ModuleHandle>;
        fn function(module: ModuleHandle, name: &str) -> BackendResult<Function>;
        fn unload(module: ModuleHandle) -> ();
        fn launch(
            stream: StreamHandle, function: FunctionHandle, dispatch: Dispatch, arguments: &[Argument<'_>]
        ) -> BackendResult<()>;
        fn launch_native(stream: StreamHandle, groups: usize, kernel: NativeKernel) -> BackendResult<()>;
        fn record(stream: StreamHandle, timed: bool) -> BackendResult<EventHandle>;
        fn wait(stream: StreamHandle, event: EventHandle) -> BackendResult<()>;
        fn poll(event: EventHandle) -> BackendResult<bool>;
        fn wait_on_host(event: EventHandle) -> BackendResult<()>;
        fn elapsed(start: EventHandle, end: EventHandle) -> BackendResult<Duration>;
        fn destroy_event(event: EventHandle) -> ();
    }
}
