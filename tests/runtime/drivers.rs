//! A driver that is missing, broken or not compiled in is an error with a reason, never a panic or a stall.

use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::child::in_child;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::path::Path;
use std::time::{Duration, Instant};

cases![; no_device: a_loader_with_no_driver, a_loader_whose_driver_is_gone, the_loaders_list_of_drivers_stays_whole];

fn a_loader_with_no_driver() -> Result<()> {
    without_drivers("drivers::a_loader_with_no_driver", tempfile::tempdir()?.path())
}

fn a_loader_whose_driver_is_gone() -> Result<()> {
    let vendors = tempfile::tempdir()?;
    std::fs::write(vendors.path().join("gone.icd"), "libuninstalled-opencl.so.1\n")?;
    without_drivers("drivers::a_loader_whose_driver_is_gone", vendors.path())
}

fn the_loaders_list_of_drivers_stays_whole() -> Result<()> {
    const LIST: &str = "libuninstalled-a.so:libuninstalled-b.so:libuninstalled-c.so";
    in_child("drivers::the_loaders_list_of_drivers_stays_whole", &[("OCL_ICD_FILENAMES", LIST.as_ref())], || {
        drop(ambidex::diagnose());
        ensure!(std::env::var("OCL_ICD_FILENAMES")? == LIST);
        Ok(())
    })
}

/// Where there is a CUDA driver this hides its devices; elsewhere it is the missing driver that is tested.
fn without_drivers(case: &str, vendors: &Path) -> Result<()> {
    let variables = [
        ("OCL_ICD_VENDORS", vendors.as_os_str()),
        ("OCL_ICD_FILENAMES", "".as_ref()),
        ("CUDA_VISIBLE_DEVICES", "".as_ref()),
    ];
    in_child(case, &variables, || {
        let start = Instant::now();
        let devices = ambidex::devices();
        ensure!(devices.len() == 1 && devices[0].id() == "host", "{devices:?}");

        let both = Device::open("cuda,opencl").err().map(|error| error.to_string().to_lowercase()).unwrap_or_default();
        for (backend, built) in [("cuda", cfg!(feature = "cuda")), ("opencl", cfg!(feature = "opencl"))] {
            let reasons: &[&str] = if built { &["driver", "no_device"] } else { &["feature"] };
            let explains =
                |part: &str| part.contains(&format!("{backend}: ")) && reasons.iter().any(|why| part.contains(why));
            ensure!(both.split("; ").any(explains), "no reason is given for {backend}: {both}");
        }
        if cfg!(any(feature = "cuda", feature = "opencl")) {
            ensure_refused(Device::open_default(), &[&"host"])?;
        }
        // Not a measure of speed: `ocl`, left to itself, sleeps ten seconds here.
        ensure!(start.elapsed() < Duration::from_secs(5), "the answers took {:?}", start.elapsed());

        let fallback = Device::open("cuda,opencl,host")?;
        ensure_all(&fallback.stream()?.download(&fallback.zeros::<u8>(4)?)?, 0)
    })
}
