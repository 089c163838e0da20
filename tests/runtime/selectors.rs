//! Listing devices and opening them by name.

use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::child::in_child;
use crate::support::kernels::add;
use ambidex::{DeviceInfo, prelude::*};
use anyhow::{Result, ensure};

cases![
    a_device_describes_itself,
    a_backend_opens_as_a_device;
    no_device:
    ids_are_distinct_and_gpus_come_first,
    each_spelling_opens_its_device,
    a_list_opens_its_first_present_entry,
    failure_lists_the_devices_present,
    the_default_never_falls_back_in_silence,
    the_environment_picks_the_default,
    a_bad_default_in_the_environment_is_an_error,
];

fn is_on(backend: &str, info: &DeviceInfo) -> bool {
    info.id().split(':').next() == Some(backend)
}

/// The call opens `expected`, or fails if there is no such device.
fn ensure_opens(what: &str, opened: ambidex::Result<Device>, expected: Option<&DeviceInfo>) -> Result<()> {
    let opened = opened.map(|device| device.info().clone());
    ensure!(opened.as_ref().ok() == expected, "{what} gave {opened:?}, not {expected:?}");
    Ok(())
}

fn a_device_describes_itself(device: &Device) -> Result<()> {
    let info = device.info();
    let limits = info.limits();
    ensure!(ambidex::devices().contains(info) && !info.name().is_empty(), "{info:?}");
    ensure!(limits.buffer_bytes > 0 && limits.buffer_bytes <= limits.memory_bytes, "{limits:?}");
    ensure!(limits.group_threads > 0 && limits.shared_bytes > 0, "{limits:?}");
    ensure!(!info.vendor().is_empty() && !info.driver().is_empty() && info.compute_units() > Some(0), "{info:?}");
    ensure!(device.free_memory().is_none_or(|free| (1..=info.total_memory()).contains(&free)), "{info:?}");
    if info.compute_capability().is_some() {
        ensure!(info.pci_address().is_some() && info.clock_mhz().is_some(), "{info:?}");
    }
    ensure!(device.stream()?.device().info() == info && device.clone().info() == info);
    Ok(())
}

fn a_backend_opens_as_a_device(device: &Device) -> Result<()> {
    let opened = Device::from_backend(ambidex::backend::open(device.info().id())?)?;
    ensure!(opened.info() == device.info());
    let (stream, mut buffer) = (opened.stream()?, opened.zeros::<u32>(4)?);
    opened.prepare(add::kernel())?;
    opened.prepare(add(&mut buffer, 100))?;
    let launch = add(&mut buffer, 3);
    opened.prepare(&launch)?;
    stream.launch(4, launch)?;
    ensure_all(&stream.download(&buffer)?, 3)
}

fn ids_are_distinct_and_gpus_come_first() -> Result<()> {
    let devices = ambidex::devices();
    ensure!(devices.iter().filter(|info| info.id() == "host").count() == 1, "{devices:?}");
    for backend in ["cuda", "opencl"] {
        let own: Vec<_> = devices.iter().filter(|info| is_on(backend, info)).collect();
        ensure!(own.iter().enumerate().all(|(n, info)| info.id() == format!("{backend}:{n}")), "{own:?}");
        ensure!(own.is_sorted_by_key(|info| !info.kind().is_gpu()), "{own:?}");
    }
    Ok(())
}

fn each_spelling_opens_its_device() -> Result<()> {
    let devices = ambidex::devices();
    let first = |wanted: &dyn Fn(&DeviceInfo) -> bool| devices.iter().find(|info| wanted(info));
    let is_cpu = |info: &DeviceInfo| info.kind() == ambidex::DeviceKind::Cpu;
    let spellings: [(&[&str], _); 6] = [
        (&["host", " H O S T "], first(&|info| info.id() == "host")),
        (&["cuda", "CUDA : 0"], first(&|info| is_on("cuda", info))),
        (&["opencl", "OpenCL:0"], first(&|info| is_on("opencl", info))),
        (&["opencl:gpu"], first(&|info| is_on("opencl", info) && info.kind().is_gpu())),
        (&["opencl:cpu"], first(&|info| is_on("opencl", info) && is_cpu(info))),
        (&["gpu", "gpu:0", "/gpu:0", "/device:GPU:0"], first(&|info| info.kind().is_gpu())),
    ];
    // Held together, so that the driver starts once.
    let _held = Device::open("gpu");
    for (selectors, expected) in spellings {
        selectors.iter().try_for_each(|selector| ensure_opens(selector, Device::open(selector), expected))?;
    }
    Ok(())
}

fn a_list_opens_its_first_present_entry() -> Result<()> {
    let devices = ambidex::devices();
    let find = |backend| devices.iter().find(|info| is_on(backend, info));
    for (list, expected) in [
        ("cuda,opencl,host", find("cuda").or(find("opencl")).or(find("host"))),
        ("cuda:99, opencl:99, gpu:99, host", find("host")),
        ("host,cuda,opencl", find("host")),
    ] {
        ensure_opens(list, Device::open(list), expected)?;
    }
    Ok(())
}

fn failure_lists_the_devices_present() -> Result<()> {
    let devices = ambidex::devices();
    for selector in ["cuda:99", "opencl:99", "gpu:99", "vulkan", "cuda:-1", "opencl:99999999999999999999", "höst", ""]
    {
        for info in &devices {
            ensure_refused(Device::open(selector), &[&info.id(), &info.name()])?;
        }
        if !selector.is_empty() {
            ensure_refused(Device::open(selector), &[&selector])?;
        }
    }
    Ok(())
}

fn the_default_never_falls_back_in_silence() -> Result<()> {
    in_child("selectors::the_default_never_falls_back_in_silence", &[], || {
        let devices = ambidex::devices();
        let find = |backend| devices.iter().find(|info| is_on(backend, info));
        let expected = if cfg!(any(feature = "cuda", feature = "opencl")) {
            find("cuda").or(find("opencl"))
        } else {
            find("host")
        };
        ensure_opens("the default", Device::open_default(), expected)
    })
}

fn the_environment_picks_the_default() -> Result<()> {
    in_child("selectors::the_environment_picks_the_default", &[("AMBIDEX_DEVICE", "Host".as_ref())], || {
        ensure!(Device::open_default()?.info().id() == "host");
        Ok(())
    })
}

fn a_bad_default_in_the_environment_is_an_error() -> Result<()> {
    let variables = [("AMBIDEX_DEVICE", "abacus".as_ref())];
    in_child("selectors::a_bad_default_in_the_environment_is_an_error", &variables, || {
        ensure_refused(Device::open_default(), &[&"abacus", &"host"])
    })
}
