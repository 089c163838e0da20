//! Finding the driver and NVRTC, and what `diagnose` says of them. A child runs on a mock driver, and reports.

use crate::support::checks::ensure_refused;
use crate::support::child::{is_child, printed};
use crate::support::{harness::Skip, kernels::add, machine::Machine};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::{fs, process::Command};

cases![;
    no_device:
    the_diagnosis_matches_the_build_and_the_listing,
    versioned_libraries_load_and_a_missing_nvrtc_is_explained,
    each_variable_leads_to_nvrtc,
    a_wrong_override_is_an_error,
    an_nvrtc_that_does_not_suit_is_noticed, the_nvrtc_that_suits_is_chosen_among_pythons_too, a_card_without_a_compiler_is_passed_over, a_gpu_that_opencl_does_not_list_is_noticed,
    a_cached_kernel_does_not_load_nvrtc,
    an_unusable_cache_is_noticed,
    twin_cards_are_told_apart,
];

const REPORTER: &str = "libraries::the_diagnosis_matches_the_build_and_the_listing";

/// In a child, this also reports what becomes of a kernel on CUDA.
fn the_diagnosis_matches_the_build_and_the_listing() -> Result<()> {
    if is_child() {
        let outcome = Device::open("cuda")?.prepare(add::kernel());
        println!("prepare: {}", outcome.map_or_else(|error| error.to_string(), |()| "done".into()));
        println!("NVRTC in memory: {}", fs::read_to_string("/proc/self/maps")?.contains("libnvrtc"));
        println!("{}", ambidex::diagnose());
    }
    let backends = ambidex::diagnose().backends;
    let built: Vec<_> = backends.iter().map(|backend| (backend.name, backend.compiled_in)).collect();
    ensure!(built == [("cuda", cfg!(feature = "cuda")), ("opencl", cfg!(feature = "opencl")), ("host", true)]);
    ensure!(backends.iter().flat_map(|backend| &backend.devices).eq(&ambidex::devices()), "{backends:?}");
    for backend in backends {
        ensure!(!backend.devices.is_empty() || !backend.problems.is_empty(), "no reason is given: {backend}");
        ensure!(backend.compiled_in || backend.problems.concat().contains("feature"), "{backend}");
        ensure!(backend.libraries.iter().flat_map(|library| &library.path).all(|path| path.is_file()), "{backend}");
    }
    Ok(())
}

/// Each group of facts must be on one line of what the child prints.
fn ensure_reports(child: &mut Command, lines: &[&[&str]]) -> Result<()> {
    let output = child.output()?;
    let report = printed(&output)? + &String::from_utf8_lossy(&output.stderr);
    for facts in lines {
        ensure!(report.lines().any(|line| facts.iter().all(|fact| line.contains(fact))), "no {facts:?} in:\n{report}");
    }
    Ok(())
}

fn versioned_libraries_load_and_a_missing_nvrtc_is_explained() -> Result<()> {
    let machine = Machine::new()?;
    let nvrtc = machine.install_nvrtc("lib")?;
    let loaded = [&["prepare: done"][..], &["loaded", "lib/libcuda.so.1"], &["loaded", &nvrtc.to_string_lossy()]];
    ensure_reports(&mut machine.child(REPORTER)?, &loaded)?;

    fs::remove_file(machine.path("lib").join(nvrtc.file_name().unwrap_or_default()))?;
    let without = printed(&machine.child(REPORTER)?.output()?)?;
    ensure!(!without.contains("prepare: done"), Skip("the system has an NVRTC, which cannot be hidden".into()));
    let folder = machine.path("lib").display().to_string();
    let facts = |start| [start, "libnvrtc.so", &folder, "CUDA_HOME", "pip install --upgrade 'nvidia-cuda-nvrtc=="];
    ensure_reports(&mut machine.child(REPORTER)?, &[&facts("prepare: "), &facts("problem")])
}

fn each_variable_leads_to_nvrtc() -> Result<()> {
    let machine = Machine::new()?;
    let nvrtc = machine.install_nvrtc("toolkit/lib64")?;
    let found = [&["prepare: done"][..], &["loaded", &nvrtc.to_string_lossy()]];
    for variable in ["CUDA_PATH", "CUDA_HOME"] {
        ensure_reports(machine.child(REPORTER)?.env(variable, machine.path("toolkit")), &found)?;
    }
    // The override wins over a library that the system's loader would take first.
    fs::copy(machine.path("lib/libcuda.so.1"), machine.path("lib/libnvrtc.so"))?;
    for place in [&machine.path("toolkit/lib64"), &nvrtc] {
        ensure_reports(machine.child(REPORTER)?.env("AMBIDEX_NVRTC", place), &found)?;
    }
    Ok(())
}

fn a_wrong_override_is_an_error() -> Result<()> {
    let machine = Machine::new()?;
    machine.install_nvrtc("lib")?;
    for (place, reason) in [("nowhere", "not there"), ("cuda.rs", "ELF"), ("lib/libcuda.so.1", "lacks nvrtc")] {
        let lines = [&["prepare: ", place, reason][..], &["problem", place, reason]];
        ensure_reports(machine.child(REPORTER)?.env("AMBIDEX_NVRTC", machine.path(place)), &lines)?;
    }
    Ok(())
}

fn an_nvrtc_that_does_not_suit_is_noticed() -> Result<()> {
    let machine = Machine::new()?;
    machine.install_nvrtc("lib")?;
    for (card, dotted, cure) in [
        ("30", "capability 3.0", "use OpenCL"),
        ("35", "capability 3.5", "nvrtc-cu11"),
        ("990", "capability 99.0", "--upgrade"),
    ] {
        let lines = [&["prepare: ", dotted, cure][..], &["problem", "cuda:1", dotted, cure]];
        ensure_reports(machine.child(REPORTER)?.env("AMBIDEX_TEST_MOCK_CARD", card), &lines)?;
    }
    ensure_reports(
        machine.child(REPORTER)?.env("AMBIDEX_TEST_MOCK_CUDA", "10020"),
        &[&["problem", "too new", "CUDA 10"]],
    )
}

fn the_nvrtc_that_suits_is_chosen_among_pythons_too() -> Result<()> {
    let machine = Machine::new()?;
    // Neither is a library. One is too new for the driver, and the other is tried first and does not load.
    for name in ["lib/libnvrtc.so.100", "lib/libnvrtc.so.13.99"] {
        fs::write(machine.path(name), "")?;
    }
    machine.install_nvrtc("env/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib")?;
    let places = [("VIRTUAL_ENV", "env"), ("PATH", "env/bin"), ("PYTHONPATH", "env/lib/python3.12/site-packages")];
    for (variable, place) in places {
        // No NVRTC lists this card, but each has an earlier one of its generation.
        let mut child = machine.child(REPORTER)?;
        ensure_reports(
            child.env(variable, machine.path(place)).env("AMBIDEX_TEST_MOCK_CARD", "91"),
            &[&["prepare: done"]],
        )?;
    }
    Ok(())
}

fn a_card_without_a_compiler_is_passed_over() -> Result<()> {
    if is_child() {
        println!("the default is {}", Device::open_default()?.info().id());
        return Ok(());
    }
    let machine = Machine::new()?;
    machine.install_nvrtc("lib")?;
    let mut child = machine.child("libraries::a_card_without_a_compiler_is_passed_over")?;
    ensure_reports(child.env("AMBIDEX_LOG", "placement"), &[&["the default is cuda:0"]])?;
    let has_opencl = ambidex::devices().iter().any(|info| info.id() == "opencl:0");
    let default = if has_opencl { "the default is opencl:0" } else { "the default is cuda:0" };
    ensure_reports(child.env("AMBIDEX_TEST_MOCK_CARD", "30"), &[&[default], &["cuda:0", "pass over", "capability 3.0"]])
}

fn a_gpu_that_opencl_does_not_list_is_noticed() -> Result<()> {
    ensure!(cfg!(feature = "opencl"), Skip("this needs both APIs".into()));
    let machine = Machine::new()?;
    fs::write(machine.path("gone.icd"), "libuninstalled-opencl.so.1\n")?;
    let lines = [&["problem", "cuda:0", "nvidia.icd"][..], &["problem", "gone.icd", "libuninstalled-opencl.so.1"]];
    ensure_reports(machine.child(REPORTER)?.env("OCL_ICD_VENDORS", machine.path("")), &lines)
}

fn a_cached_kernel_does_not_load_nvrtc() -> Result<()> {
    let machine = Machine::new()?;
    machine.install_nvrtc("lib")?;
    for loaded in ["NVRTC in memory: true", "NVRTC in memory: false"] {
        let mut child = machine.child(REPORTER)?;
        ensure_reports(child.env("AMBIDEX_CACHE", machine.path("cache")), &[&["prepare: done"], &[loaded]])?;
    }
    Ok(())
}

fn an_unusable_cache_is_noticed() -> Result<()> {
    let machine = Machine::new()?;
    let lines = [&["cache: ", "cuda.rs"][..], &["problem", "no kernel can be kept"]];
    ensure_reports(machine.child(REPORTER)?.env("AMBIDEX_CACHE", machine.path("cuda.rs")), &lines)
}

fn twin_cards_are_told_apart() -> Result<()> {
    if !is_child() {
        let machine = Machine::new()?;
        let mut child = machine.child("libraries::twin_cards_are_told_apart")?;
        return ensure_reports(child.env("AMBIDEX_LOG", "placement"), &[&["cuda:0", "4096"], &["cuda:1", "8192"]]);
    }
    let listed = ambidex::devices();
    let cards = [
        ("cuda:0", "gpu:0", "0000:3b:00.0", Some("00112233-4455-6677-8899-aabbccddeeff"), 4096),
        ("cuda:1", "gpu:1", "0000:3c:00.0", None, 8192),
    ];
    for (number, (id, alias, address, uuid, bytes)) in cards.into_iter().enumerate() {
        let device = Device::open(id)?;
        let info = device.info();
        ensure!(*info == listed[number] && info == Device::open(alias)?.info(), "{listed:?}");
        ensure!((info.id(), info.name(), info.pci_address(), info.uuid()) == (id, "Twin Card", Some(address), uuid));
        ensure!(
            (info.clock_mhz(), info.compute_units(), info.compute_capability()) == (Some(1980), Some(132), Some(90))
        );
        ensure!(
            (info.total_memory(), info.free_memory(), device.free_memory()) == (8 << 30, Some(7 << 30), Some(7 << 30))
        );
        device.stream()?.fill(&mut device.zeros::<u8>(bytes)?, 1)?;
    }
    ensure_refused(Device::open("cuda:2"), &[&"cuda:0 (Twin Card)", &"cuda:1 (Twin Card)"])
}
