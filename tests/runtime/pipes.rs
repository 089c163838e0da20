//! A pipe where a file should be never makes a call wait, and a pipe whose reader has gone never makes one panic.

use crate::raw::{answering, needs_compiler};
use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::child::{self, in_child, in_child_on, is_child, printed};
use crate::support::kernels::add;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::{fs, path::Path, process::Command};

cases![
    a_trace_is_refused,
    a_header_is_refused,
    the_dump_and_the_cache_pass_over_one;
    no_device: a_trace_in_the_variable_is_refused,
    the_log_outlives_its_reader,
];

const IRREGULAR: &str = "not a regular file";

fn make_pipe(path: &Path) -> Result<()> {
    ensure!(Command::new("mkfifo").arg(path).status()?.success());
    Ok(())
}

fn run_a_kernel(device: &Device) -> Result<()> {
    let (stream, mut buffer) = (device.stream()?, device.zeros::<u32>(4)?);
    stream.launch(4, add(&mut buffer, 7))?;
    ensure_all(&stream.download(&buffer)?, 7)
}

fn a_trace_is_refused(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [pipe, link] = ["pipe", "link"].map(|name| folder.path().join(name));
    make_pipe(&pipe)?;
    std::os::unix::fs::symlink(&pipe, &link)?;
    ensure_refused(device.trace_to(&pipe), &[&pipe.display(), &IRREGULAR])?;
    let _reader = fs::File::options().read(true).write(true).open(&pipe)?;
    ensure_refused(device.trace_to(&link), &[&link.display(), &IRREGULAR])?;
    Ok(device.trace_to("/dev/null")?.finish()?)
}

fn a_trace_in_the_variable_is_refused() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let pipe = folder.path().join("pipe");
    make_pipe(&pipe)?;
    in_child("pipes::a_trace_in_the_variable_is_refused", &[("AMBIDEX_TRACE", pipe.as_ref())], || {
        ensure_refused(Device::open("host"), &[&"trace", &IRREGULAR])
    })
}

fn a_header_is_refused(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let folder = tempfile::tempdir()?;
    let pipe = folder.path().join("pipe.h");
    make_pipe(&pipe)?;
    for include in ["#include \"pipe.h\"", "#include <pipe.h>", "#define NAME \"pipe.h\"\n#include NAME"] {
        ensure_refused(device.compile(&answering(include, "1").include(folder.path())), &[&"pipe.h", &IRREGULAR])?;
    }
    let flag = format!("-include \"{}\"", pipe.display());
    ensure_refused(device.compile(&answering("", "1").option(flag)), &[&"pipe.h", &IRREGULAR])
}

fn the_dump_and_the_cache_pass_over_one(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let run = |path: &Path| {
        let variables = ["AMBIDEX_DUMP", "AMBIDEX_CACHE"].map(|name| (name, path.as_os_str()));
        in_child_on(device, "pipes::the_dump_and_the_cache_pass_over_one", &variables, || run_a_kernel(device))
    };
    let files = folder.path().join("files");
    run(&files)?;
    if is_child() {
        return Ok(());
    }
    let written = fs::read_dir(&files)?.collect::<Result<Vec<_>, _>>()?;
    ensure!(written.len() >= 2, "{written:?}");
    for file in &written {
        fs::remove_file(file.path())?;
        make_pipe(&file.path())?;
    }
    run(&files)?;
    let pipe = folder.path().join("pipe");
    make_pipe(&pipe)?;
    run(&pipe).map(drop)
}

fn the_log_outlives_its_reader() -> Result<()> {
    if is_child() {
        return run_a_kernel(&Device::open("host")?);
    }
    let (_, writer) = std::io::pipe()?;
    let mut command = child::command("pipes::the_log_outlives_its_reader")?;
    printed(&command.env("AMBIDEX_LOG", "placement").stderr(writer).output()?).map(drop)
}
