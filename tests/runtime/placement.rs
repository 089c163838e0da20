//! The log and the counters say where work ran.

use crate::support::child::{in_child_on, is_child};
use crate::support::kernels::add;
use crate::support::slow::slow_streams;
use crate::support::spy::Rig;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::sync::Arc;

cases![
    every_operation_is_an_event_with_its_device_and_stream,
    two_cards_with_one_name_are_told_apart,
    the_variable_prints_the_log_and_leaves_the_subscriber_free,
    an_unknown_value_is_reported_once,
    without_the_variable_nothing_is_printed,
    stats_count_work,
    stats_follow_memory,
];

/// Runs `body`, and gives the placement events as a subscriber formats them.
fn logged(body: impl FnOnce() -> Result<()>) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    let logger = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(Arc::new(file.reopen()?));
    tracing::subscriber::with_default(logger.finish(), body)?;
    let log = std::fs::read_to_string(file.path())?;
    Ok(log.lines().filter(|line| line.contains("ambidex::placement")).flat_map(|line| [line, "\n"]).collect())
}

/// One of each operation, on a new device's streams 0 and 1.
fn operate(device: &Device) -> Result<()> {
    let (first, second) = (device.stream()?, device.stream()?);
    let mut pinned = device.pinned::<u32>(1000)?;
    let (mut a, mut b, mut c) = (device.zeros::<u32>(1000)?, device.zeros::<u32>(1000)?, device.zeros::<u32>(3)?);
    first.copy(&pinned, &mut a)?;
    first.launch(1000, add(&mut a, 1))?;
    first.launch(3, add(&mut c, 1))?;
    second.copy(&a, &mut b)?;
    second.fill(&mut b.slice_mut(..7)?, 5)?;
    second.copy(&b, &mut pinned)?;
    first.wait(&second.record()?)?;
    ensure!(pinned.read()?[6..8] == [5, 1]);
    Ok(())
}

fn every_operation_is_an_event_with_its_device_and_stream(device: &Device) -> Result<()> {
    let log = logged(|| operate(&Device::open(device.info().id())?))?;
    let named = format!("device={:?}", device.info().to_string());
    ensure!(log.lines().all(|line| line.contains(&named)), "an event lacks {named}:\n{log}");
    let compile = (device.info().id() != "host").then_some(r#"operation="compile" kernel="add""#);
    let expected = [
        r#"operation="open""#,
        r#"operation="allocate" bytes=12"#,
        r#"stream=0 operation="upload" bytes=4000"#,
        r#"stream=0 operation="launch" kernel="add""#,
        "on 1000x1x1 threads",
        r#"stream=0 operation="zero" bytes=12"#,
        r#"stream=1 operation="wait""#,
        r#"stream=1 operation="copy" bytes=4000"#,
        r#"stream=1 operation="fill" bytes=28"#,
        r#"stream=1 operation="download" bytes=4000"#,
        r#"stream=0 operation="wait""#,
        r#"stream=1 operation="block""#,
    ];
    for fields in expected.into_iter().chain(compile) {
        ensure!(log.contains(fields), "no event has {fields}:\n{log}");
    }
    Ok(())
}

fn two_cards_with_one_name_are_told_apart(device: &Device) -> Result<()> {
    let rig = Rig::new(device)?;
    let log = logged(|| {
        for (id, len) in [("card:0", 11), ("card:1", 22)] {
            let card = rig.open_as(id, "Twin")?;
            card.stream()?.fill(&mut card.zeros::<u8>(len)?, 1)?;
        }
        Ok(())
    })?;
    for fill in [r#"fill 11 bytes device="card:0 (Twin)""#, r#"fill 22 bytes device="card:1 (Twin)""#] {
        ensure!(log.contains(fill), "{log}");
    }
    Ok(())
}

fn the_variable_prints_the_log_and_leaves_the_subscriber_free(device: &Device) -> Result<()> {
    let case = "placement::the_variable_prints_the_log_and_leaves_the_subscriber_free";
    let printed = in_child_on(device, case, &[("AMBIDEX_LOG", "placement".as_ref())], || {
        operate(device)?;
        Rig::new(device)?.open_as("card:0", "two\nlines")?;
        Ok(tracing::subscriber::set_global_default(tracing::subscriber::NoSubscriber::new())?)
    })?;
    let info = device.info();
    let lines = [
        format!("ambidex: {info}: open a"),
        format!("ambidex: {info}: allocate 4000 bytes of pinned memory\n"),
        format!("ambidex: {info} stream 0: launch `add` on 1000x1x1 threads\n"),
        format!("ambidex: {info} stream 1: wait for stream 0, which uses the same memory\n"),
        r"ambidex: card:0 (two\nlines): open a".into(),
    ];
    ensure!(is_child() || lines.iter().all(|line| printed.contains(line)), "{printed}");
    Ok(())
}

fn an_unknown_value_is_reported_once(device: &Device) -> Result<()> {
    let variables = [("AMBIDEX_LOG", "placemnet".as_ref())];
    let printed = in_child_on(device, "placement::an_unknown_value_is_reported_once", &variables, || {
        operate(&Device::open(device.info().id())?)
    })?;
    let ours: Vec<_> = printed.lines().filter(|line| line.starts_with("ambidex:")).collect();
    ensure!(
        is_child() || ours == ["ambidex: AMBIDEX_LOG=placemnet is unknown; the one value is `placement`"],
        "{ours:?}"
    );
    Ok(())
}

fn without_the_variable_nothing_is_printed(device: &Device) -> Result<()> {
    let variables = [("AMBIDEX_LOG", "".as_ref()), ("AMBIDEX_TRACE", "".as_ref())];
    let printed =
        in_child_on(device, "placement::without_the_variable_nothing_is_printed", &variables, || operate(device))?;
    ensure!(!printed.contains("ambidex:"), "{printed}");
    Ok(())
}

fn stats_count_work(device: &Device) -> Result<()> {
    ensure!(device.stats() == ambidex::Stats::default(), "a new device has {:?}", device.stats());
    operate(device)?;
    let stats = device.clone().stats();
    let bytes = [stats.bytes_uploaded, stats.bytes_copied_on_device, stats.bytes_downloaded];
    ensure!(stats.launches == 2 && bytes == [4000; 3], "{stats:?}");

    let [writer, reader] = slow_streams(device)?;
    let (mut buffer, before) = (device.zeros::<u32>(5)?, device.stats());
    writer.write_slowly(&mut buffer, 1)?;
    reader.download(&buffer)?;
    reader.launch(0, add(&mut buffer, 1))?;
    ensure!(reader.copy(&[1, 2][..], &mut buffer).is_err());
    let mut expected = before;
    expected.launches += 1;
    expected.inserted_waits += 1;
    expected.bytes_downloaded += 20;
    expected.memory_reserved = device.stats().memory_reserved;
    ensure!(device.stats() == expected, "{before:?} became {:?}", device.stats());
    Ok(())
}

fn stats_follow_memory(device: &Device) -> Result<()> {
    let in_use = || (device.stats().memory_in_use, device.stats().pinned_in_use);
    let (small, large, pinned) = (device.zeros::<u8>(3)?, device.zeros::<u64>(1001)?, device.pinned::<u16>(50)?);
    ensure!(in_use() == (8011, 100), "{:?}", device.stats());
    let reserved = device.stats().memory_reserved;
    drop(large);
    ensure!(in_use() == (3, 100), "{:?}", device.stats());
    drop((small, pinned));
    ensure!(in_use() == (0, 0), "{:?}", device.stats());
    ensure!(reserved >= 8011 && device.stats().memory_reserved == reserved, "the pool is not counted");
    Ok(())
}
