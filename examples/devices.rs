//! Prints every device, which of them is the default, and what each backend loaded or lacks. `--json` is for programs.

use ambidex::{BackendDiagnosis, Device, DeviceInfo, Diagnosis};
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

fn main() -> Result<()> {
    let as_json = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [flag] if flag == "--json" => true,
        _ => bail!("usage: devices [--json]"),
    };
    match report(&mut io::stdout(), as_json) {
        // A reader such as `head` has had all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

fn report(out: &mut impl Write, as_json: bool) -> io::Result<()> {
    let diagnosis = ambidex::diagnose();
    let default = Device::open_default().map(|device| device.info().clone());
    if as_json {
        writeln!(out, "{:#}", everything(&diagnosis, default.as_ref().ok()))?;
        return Ok(());
    }
    for device in diagnosis.backends.iter().flat_map(|backend| &backend.devices) {
        writeln!(out, "{device}")?;
        for (label, value) in facts(device) {
            writeln!(out, "  {label:20}{}", plain(label, &value))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{diagnosis}")?;
    writeln!(out, "default: {}", default.map_or_else(|error| error.to_string(), |device| device.to_string()))?;
    Ok(())
}

/// What the API does not tell is null.
fn facts(device: &DeviceInfo) -> Vec<(&'static str, Value)> {
    let (limits, can) = (device.limits(), device.capabilities());
    let compute_capability = device.compute_capability().map(|number| format!("{}.{}", number / 10, number % 10));
    vec![
        ("kind", json!(format!("{:?}", device.kind()))),
        ("vendor", json!(device.vendor())),
        ("driver", json!(device.driver())),
        ("compute_capability", json!(compute_capability)),
        ("compute_units", json!(device.compute_units())),
        ("clock_mhz", json!(device.clock_mhz())),
        ("pci_address", json!(device.pci_address())),
        ("uuid", json!(device.uuid())),
        ("total_bytes", json!(device.total_memory())),
        ("free_bytes", json!(device.free_memory())),
        ("buffer_bytes", json!(limits.buffer_bytes)),
        ("pinned_bytes", json!(limits.pinned_bytes)),
        ("shared_bytes", json!(limits.shared_bytes)),
        ("argument_bytes", json!(limits.argument_bytes)),
        ("group_threads", json!(limits.group_threads)),
        ("group_size", json!(limits.group_size)),
        ("f64", json!(can.f64)),
        ("atomics_64", json!(can.atomics_64)),
        ("exact_f32", json!(can.exact_f32)),
        ("subnormals", json!(can.subnormals)),
        ("exact_division", json!(can.exact_division)),
        ("device_fence", json!(can.device_fence)),
        ("forward_progress", json!(can.forward_progress)),
    ]
}

fn plain(label: &str, value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => "-".into(),
        (Value::String(text), _) => text.clone(),
        (Value::Bool(yes), _) => if *yes { "yes" } else { "no" }.into(),
        (Value::Array(axes), _) => axes.iter().map(Value::to_string).collect::<Vec<_>>().join(" x "),
        (_, Some(bytes)) if label.ends_with("_bytes") => size(bytes),
        _ => value.to_string(),
    }
}

/// Only gibibytes are rounded: a program may have to fit a smaller limit to the byte.
fn size(bytes: f64) -> String {
    const KIB: f64 = 1024.0;
    match [bytes / KIB, bytes / KIB.powi(2), bytes / KIB.powi(3)] {
        [.., gib] if gib >= 1.0 => format!("{gib:.1} GiB"),
        [_, mib, _] if mib >= 1.0 && mib.fract() == 0.0 => format!("{mib} MiB"),
        [kib, ..] if kib >= 1.0 && kib.fract() == 0.0 => format!("{kib} KiB"),
        _ => format!("{bytes} B"),
    }
}

fn everything(diagnosis: &Diagnosis, default: Option<&DeviceInfo>) -> Value {
    json!({
        "default": default.map(DeviceInfo::id),
        "backends": Value::from_iter(diagnosis.backends.iter().map(backend)),
        "cache": { "folder": diagnosis.cache_folder.as_deref().map(Path::to_string_lossy), "problem": diagnosis.cache_problem },
    })
}

fn backend(backend: &BackendDiagnosis) -> Value {
    let libraries = backend.libraries.iter().map(|library| {
        let path = library.path.as_deref().map(Path::to_string_lossy);
        json!({ "name": library.name, "version": library.version, "path": path })
    });
    let devices = backend.devices.iter().map(|device| {
        Value::from_iter([("id", json!(device.id())), ("name", json!(device.name()))].into_iter().chain(facts(device)))
    });
    json!({
        "name": backend.name,
        "compiled_in": backend.compiled_in,
        "libraries": Value::from_iter(libraries),
        "devices": Value::from_iter(devices),
        "problems": backend.problems,
    })
}
