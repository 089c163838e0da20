//! Copies between two devices.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::slow::slow_streams;
use crate::support::spy::Rig;
use crate::support::{random_bytes, scaled};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    every_size_goes_there_and_back,
    it_is_ordered_on_both_devices,
    it_is_direct_only_where_the_driver_can,
    lengths_must_be_equal,
    a_capture_on_either_device_refuses_it,
];

/// Runs `body` with each device that is present, this one's twin among them.
fn with_each_other(mut body: impl FnMut(&Device) -> Result<()>) -> Result<()> {
    ambidex::devices()
        .iter()
        .try_for_each(|info| body(&Device::open(info.id())?).with_context(|| format!("with {info}")))
}

fn every_size_goes_there_and_back(device: &Device) -> Result<()> {
    with_each_other(|other| {
        let (ours, theirs) = (device.stream()?, other.stream()?);
        for len in [0, 1, 1000, scaled(9 << 20) + 5] {
            let values = random_bytes(len, len as u64);
            let (first, mut second, mut third) =
                (ours.upload(&values)?, other.zeros::<u8>(len + 3)?, device.zeros(len)?);
            let (mut our_pinned, mut their_pinned, mut last) =
                (device.pinned(len)?, other.pinned(len)?, device.zeros(len)?);
            ours.copy(&first, &mut second.slice_mut(3..)?)?;
            ours.copy(&second.slice(3..)?, &mut third)?;
            theirs.copy(&third, &mut their_pinned)?;
            ours.copy(&their_pinned, &mut our_pinned)?;
            ours.copy(&our_pinned, &mut second.slice_mut(..len)?)?;
            ours.copy(&second.slice(..len)?, &mut last)?;
            ensure_same(&ours.download(&last)?, &values)?;
        }
        Ok(())
    })
}

fn it_is_ordered_on_both_devices(device: &Device) -> Result<()> {
    with_each_other(|other| {
        let ([writer, copier], [reader, checker]) = (slow_streams(device)?, slow_streams(other)?);
        for stream in [&copier, &checker] {
            let (mut from, mut to, mut seen) =
                (device.zeros::<u32>(64)?, reader.upload(&[1_u32; 64])?, other.zeros(64)?);
            reader.stall_for(3 * crate::support::slow::STALL)?;
            reader.copy(&to, &mut seen)?;
            writer.write_slowly(&mut from, 3)?;
            stream.copy(&from, &mut to)?;
            writer.fill(&mut from, 4)?;
            ensure_all(&checker.download(&to)?, 3)?;
            ensure_all(&checker.download(&seen)?, 1)?;
            // The pool now has dirty memory to give.
            drop(from);
            stream.copy(&device.zeros::<u32>(64)?, &mut to)?;
            ensure_all(&checker.download(&to)?, 0)?;
        }
        Ok(())
    })
}

fn it_is_direct_only_where_the_driver_can(device: &Device) -> Result<()> {
    let (from, is_opencl) = (device.stream()?.upload(&[5_u8; 100])?, device.info().id().starts_with("opencl"));
    // A wrapper does not pass on what its backend can reach.
    for (other, is_direct) in [(Device::open(device.info().id())?, !is_opencl), (Rig::new(device)?.open()?.0, false)] {
        let (stream, mut to) = (other.stream()?, other.zeros::<u8>(100)?);
        stream.copy(&from, &mut to)?;
        let stats = other.stats();
        ensure!(
            [stats.bytes_copied_on_device, stats.bytes_uploaded] == if is_direct { [100, 0] } else { [0, 100] },
            "{stats:?}"
        );
        ensure_all(&stream.download(&to)?, 5)?;
    }
    Ok(())
}

fn lengths_must_be_equal(device: &Device) -> Result<()> {
    let (stream, other) = (device.stream()?, Device::open("host")?);
    let mut to = stream.upload(&[1_u8; 5])?;
    ensure_refused(stream.copy(&other.zeros::<u8>(7)?, &mut to), &[&7, &5])?;
    ensure_all(&stream.download(&to)?, 1)
}

fn a_capture_on_either_device_refuses_it(device: &Device) -> Result<()> {
    let twin = Device::open(device.info().id())?;
    let (ours, theirs) = (device.stream()?, twin.stream()?);
    let (from, mut to) = (ours.upload(&[3_u8; 5])?, theirs.upload(&[1_u8; 5])?);
    for (captured, copier) in [(&ours, &ours), (&ours, &theirs), (&theirs, &ours), (&theirs, &theirs)] {
        ensure_refused(captured.capture(|_| copier.copy(&from, &mut to)), &[&"between devices", &"`capture`"])?;
    }
    ensure_all(&theirs.download(&to)?, 1)
}
