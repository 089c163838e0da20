//! The one host device.

use super::Host;
use crate::{
    Backend, BackendError, BackendResult, Capabilities, DeviceInfo, DeviceKind, ErrorKind, Identity, KernelForm, Limits,
};
use std::{num::NonZero, sync::LazyLock};

pub(crate) fn devices() -> BackendResult<Vec<DeviceInfo>> {
    Ok(vec![describe()])
}

pub(crate) fn open(number: usize) -> BackendResult<Box<dyn Backend>> {
    match number {
        0 => Ok(Box::new(Host { info: describe() })),
        _ => Err(BackendError::new(ErrorKind::Unavailable, format!("there is no host device {number}"))),
    }
}

/// The launch limits are CUDA's, so that what runs here also runs there.
fn describe() -> DeviceInfo {
    let memory = total_memory();
    // Each core holds a group, and unoptimized code keeps several copies of each variable.
    let private_bytes = memory / cores() / 4;
    let limits =
        Limits { memory_bytes: memory, buffer_bytes: memory, pinned_bytes: memory, private_bytes, ..Limits::default() };

    let name = format!("{}-core {}", cores(), std::env::consts::ARCH);
    DeviceInfo::new("host", name, DeviceKind::Cpu, KernelForm::Native)
        .with_identity(identity())
        .with_free_memory(free_memory())
        .with_limits(limits)
        .with_capabilities(Capabilities::complete(None))
}

/// No clock is given: systems report the rate of the moment, not the highest.
fn identity() -> Identity {
    static VENDOR: LazyLock<Option<String>> = LazyLock::new(|| {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        Some(system.cpus().first()?.vendor_id().to_owned())
    });
    let driver = concat!("Ambidex ", env!("CARGO_PKG_VERSION")).into();
    let compute_units = cores().try_into().ok();
    Identity { vendor: VENDOR.clone().unwrap_or_default(), driver, compute_units, ..Identity::default() }
}

/// The bytes that the machine, or its container, could still give without swapping.
pub(crate) fn free_memory() -> Option<usize> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let machine = NonZero::new(system.available_memory())?.get();
    // A container's own figure for free memory counts the file cache as used.
    let container = system.cgroup_limits().filter(|limits| limits.total_memory > 0);
    Some(container.map_or(machine, |limits| limits.total_memory.saturating_sub(limits.rss).min(machine)) as usize)
}

pub(super) fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// Whether an OpenCL driver for this machine's cores may compile for it.
pub fn has_avx_512() -> bool {
    cfg_select! {
        target_arch = "x86_64" => is_x86_feature_detected!("avx512f"),
        _ => false,
    }
}

/// The machine's memory in bytes, or its container's where that is less. No limit where the system does not say.
pub(crate) fn total_memory() -> usize {
    static BYTES: LazyLock<Option<u64>> = LazyLock::new(|| {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_memory();
        let machine = NonZero::new(system.total_memory())?;
        let container = system.cgroup_limits().and_then(|limits| NonZero::new(limits.total_memory));
        Some(container.map_or(machine, |container| container.min(machine)).get())
    });
    BYTES.map_or(usize::MAX, |bytes| bytes as usize)
}
