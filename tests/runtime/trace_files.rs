//! A trace's file is whole, whoever writes it and however the program ends.

use crate::support::checks::ensure_refused;
use crate::support::child::{in_child, in_child_on, is_child};
use crate::support::harness::Skip;
use crate::support::kernels::add;
use crate::support::spy::Rig;
use crate::support::timeline::{read, rows};
use ambidex::prelude::*;
use anyhow::{Result, bail, ensure};
use std::sync::OnceLock;
use tempfile::NamedTempFile;

cases![
    the_variable_traces_every_device_even_one_in_a_static,
    devices_that_share_a_file_share_its_clock,
    threads_lose_nothing,
    names_stay_text,
    an_unwritable_path_is_an_error;
    no_device: an_unwritable_path_in_the_variable_is_an_error,
    another_process_is_refused_and_spoils_nothing,
];

fn the_variable_traces_every_device_even_one_in_a_static(device: &Device) -> Result<()> {
    static NEVER_DROPPED: OnceLock<Device> = OnceLock::new();
    let case = "trace_files::the_variable_traces_every_device_even_one_in_a_static";
    let file = NamedTempFile::new()?;
    std::fs::write(&file, "an earlier run's trace ".repeat(1000))?;
    in_child_on(device, case, &[("AMBIDEX_TRACE", file.path().as_ref())], || {
        // Nothing waits for this but the device's drop.
        let dropped = Device::open(device.info().id())?;
        dropped.stream()?.fill(&mut dropped.zeros::<u8>(4)?, 1)?;
        drop(dropped);

        let device = NEVER_DROPPED.get_or_init(|| device.clone());
        let (first, second) = (device.stream()?, device.stream()?);
        let (mut buffer, mut pinned) = (first.upload(&[1_u32; 4])?, device.pinned::<u32>(4)?);
        first.launch(4, add(&mut buffer, 1))?;
        second.copy(&buffer, &mut pinned)?;
        ensure!(pinned.read()?[0] == 2);
        Ok(())
    })?;
    if !is_child() {
        let bars = read(file.path())?;
        ensure!(rows(&bars) == [&["download"][..], &["fill"], &["upload", "add"]], "{bars:#?}");
    }
    Ok(())
}

fn devices_that_share_a_file_share_its_clock(device: &Device) -> Result<()> {
    let (folder, host) = (tempfile::tempdir()?, Device::open("host")?);
    let path = folder.path().join("run.json");
    std::fs::create_dir(folder.path().join("detour"))?;
    let traces = [device.trace_to(&path)?, host.trace_to(folder.path().join("detour/../run.json"))?];
    for device in [device, &host, device] {
        let stream = device.stream()?;
        stream.fill(&mut device.zeros::<u8>(4)?, 1)?;
        stream.synchronize()?;
        // Far more than the error in setting a clock, which is the time that a thread takes to wake.
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    traces.into_iter().try_for_each(ambidex::Trace::finish)?;
    let bars = read(&path)?;
    let [first, second, third] = &bars[..] else { bail!("{bars:#?}") };
    ensure!(first.opening == third.opening && first.opening != second.opening, "{bars:#?}");
    ensure!(first.end < second.start && second.end < third.start, "{bars:#?}");
    Ok(())
}

fn threads_lose_nothing(device: &Device) -> Result<()> {
    let file = NamedTempFile::new()?;
    let trace = device.trace_to(&file)?;
    let work = |stream: &Stream| -> Result<()> {
        let mut buffer = device.zeros::<u32>(4)?;
        for _ in 0..20 {
            (0..10).try_for_each(|value| stream.fill(&mut buffer, value))?;
            stream.synchronize()?;
        }
        Ok(())
    };
    let streams = [device.stream()?, device.stream()?, device.stream()?];
    std::thread::scope(|scope| {
        let threads = streams.each_ref().map(|stream| scope.spawn(move || work(stream)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    ensure!(rows(&read(file.path())?) == [["fill"; 200]; 3], "work that was waited for is missing");
    Ok(trace.finish()?)
}

fn names_stay_text(device: &Device) -> Result<()> {
    let name = "\"}]},\\u0041\n\0\t</script> größe 图 \u{2028}";
    let (card, file) = (Rig::new(device)?.open_as("card:0", name)?, NamedTempFile::new()?);
    let trace = card.trace_to(&file)?;
    card.stream()?.fill(&mut card.zeros::<u8>(4)?, 1)?;
    trace.finish()?;
    let bars = read(file.path())?;
    ensure!(matches!(&bars[..], [bar] if bar.device == format!("card:0 ({name})")), "{bars:#?}");
    Ok(())
}

fn an_unwritable_path_is_an_error(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for path in [folder.path().join("missing/run.json"), folder.path().into()] {
        ensure_refused(device.trace_to(&path), &[&"trace", &path.display(), &"os error"])?;
    }
    Ok(device.trace_to(folder.path().join("run.json"))?.finish()?)
}

fn an_unwritable_path_in_the_variable_is_an_error() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("missing/run.json");
    let variables = [("AMBIDEX_TRACE", path.as_ref())];
    in_child("trace_files::an_unwritable_path_in_the_variable_is_an_error", &variables, || {
        ensure_refused(Device::open("host"), &[&"trace", &"missing/run.json", &"os error"])
    })
}

fn another_process_is_refused_and_spoils_nothing() -> Result<()> {
    ensure!(cfg!(unix), Skip("only Unix locks the file".into()));
    let case = "trace_files::another_process_is_refused_and_spoils_nothing";
    let refused = || ensure_refused(Device::open("host"), &[&"another process"]);
    if is_child() {
        return refused();
    }
    let (device, file) = (Device::open("host")?, NamedTempFile::new()?);
    let trace = device.trace_to(&file)?;
    device.stream()?.fill(&mut device.zeros::<u8>(4)?, 1)?;
    in_child(case, &[("AMBIDEX_TRACE", file.path().as_ref())], refused)?;
    trace.finish()?;
    ensure!(rows(&read(file.path())?) == [["fill"]]);
    Ok(())
}
