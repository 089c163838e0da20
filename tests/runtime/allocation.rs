//! New memory is zero, and memory that cannot be had is an error.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::child::in_child_on;
use crate::support::harness::Skip;
use crate::support::kernels::{add, blend};
use crate::support::slow::slow_streams;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    reused_buffers_are_zero,
    reused_pinned_memory_is_zero,
    a_partial_first_write_leaves_the_rest_zero,
    length_zero_works_everywhere,
    too_much_is_refused_by_size,
    what_the_system_refuses_is_an_error,
    another_devices_memory_is_refused,
];

fn reused_buffers_are_zero(device: &Device) -> Result<()> {
    let [first, second] = slow_streams(device)?;
    for (len, reader) in [(1, &first), (1000, &first), (1000, &second), (100_003, &second)] {
        let mut dirty = device.zeros::<u32>(len)?;
        first.write_slowly(&mut dirty, 99)?;
        drop(dirty);
        let clean = device.zeros::<u32>(len)?;
        ensure!(clean.len() == len);
        ensure_all(&reader.download(&clean)?, 0)?;
    }
    Ok(())
}

fn reused_pinned_memory_is_zero(device: &Device) -> Result<()> {
    let [stream] = slow_streams(device)?;
    for len in [1, 1000, 100_003] {
        let (mut buffer, mut dirty) = (device.zeros::<u32>(len)?, device.pinned::<u32>(len)?);
        dirty.write()?.fill(98);
        stream.write_slowly(&mut buffer, 99)?;
        stream.copy(&buffer, &mut dirty)?;
        drop(dirty);
        let during = device.pinned::<u32>(len)?;
        stream.synchronize()?;
        let after = device.pinned::<u32>(len)?;
        ensure!(during.len() == len);
        stream.copy(&after, &mut buffer)?;
        ensure_all(&stream.download(&buffer)?, 0)?;
        ensure_all(&during.read()?, 0)?;
    }
    Ok(())
}

/// The runtime may skip zeroing what is about to be overwritten, but only that.
fn a_partial_first_write_leaves_the_rest_zero(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    type Write = fn(&Stream, &mut Slice<u32>) -> ambidex::Result<()>;
    let writes: [Write; 4] = [
        |stream, x| stream.fill(&mut x.slice_mut(1..3)?, 7),
        |stream, x| stream.copy([7, 7].as_slice(), &mut x.slice_mut(1..3)?),
        |stream, x| stream.copy(&stream.upload(&[7, 7])?, &mut x.slice_mut(1..3)?),
        |stream, x| stream.launch(2, add(&mut x.slice_mut(1..)?, 7)),
    ];
    for write in writes {
        drop(stream.upload(&[99_u32; 5])?);
        stream.synchronize()?;
        let mut buffer = device.zeros::<u32>(5)?;
        write(&stream, &mut buffer)?;
        ensure_same(&stream.download(&buffer)?, &[0, 7, 7, 0, 0])?;
    }
    Ok(())
}

#[kernel]
fn store_length(thread: Thread, of: &[u32], out: &mut [usize]) {
    out[thread.index()] = of.len();
}

fn length_zero_works_everywhere(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let (mut buffer, mut pinned) = (device.zeros::<u32>(0)?, device.pinned::<u32>(0)?);
    let mut full = stream.upload(&[1_u32, 2, 3])?;
    ensure!(buffer.is_empty() && pinned.is_empty() && pinned.write()?.is_empty() && buffer.slice(..)?.is_empty());

    stream.copy(&pinned, &mut buffer)?;
    stream.copy(&buffer, &mut pinned)?;
    stream.copy(&stream.upload::<u32>(&[])?, &mut full.slice_mut(3..)?)?;
    stream.copy([].as_slice(), &mut buffer)?;
    stream.fill(&mut buffer, 9)?;
    stream.fill(&mut full.slice_mut(1..1)?, 9)?;
    stream.launch(0, blend(&buffer, &mut full))?;
    stream.launch([3, 0], add(&mut full, 9))?;
    stream.launch(Grid::groups(0, 4), add(&mut full, 9))?;
    ensure!(stream.download(&buffer)?.is_empty() && pinned.read()?.is_empty());
    ensure_same(&stream.download(&full)?, &[1, 2, 3])?;

    let mut length = stream.upload(&[9_usize])?;
    stream.launch(1, store_length(&buffer, &mut length))?;
    ensure_same(&stream.download(&length)?, &[0])
}

fn too_much_is_refused_by_size(device: &Device) -> Result<()> {
    let twice = 2 * device.info().limits().memory_bytes;
    ensure_refused(device.zeros::<u8>(twice), &[&twice])?;
    ensure_refused(device.pinned::<u8>(1 << 60), &[&(1_u64 << 60)])?;
    for count in [usize::MAX / 4, usize::MAX] {
        ensure_refused(device.zeros::<u64>(count), &[&count])?;
        ensure_refused(device.pinned::<u64>(count), &[&count])?;
    }
    // These bytes fit in a `usize`, but not once they are rounded up.
    ensure_refused(device.zeros::<u8>(usize::MAX), &[&usize::MAX])?;
    ensure_refused(device.pinned::<u8>(usize::MAX), &[&usize::MAX])?;
    ensure_all(&device.stream()?.download(&device.zeros::<u8>(1024)?)?, 0)
}

fn what_the_system_refuses_is_an_error(device: &Device) -> Result<()> {
    const MIB: usize = 1 << 20;
    let on_the_cpu = device.info().kind() == ambidex::DeviceKind::Cpu || crate::support::is_oclgrind(device);
    ensure!(
        cfg!(target_os = "linux") && on_the_cpu,
        Skip("it limits the address space of a CPU device on Linux".into())
    );
    let limited = || {
        let stream = device.stream()?;
        let small = || ensure_all(&stream.download(&device.zeros::<u8>(1024)?)?, 0);
        small()?;
        let status = std::fs::read_to_string("/proc/self/status")?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"));
        let limit = kib.context("no VmSize")?.trim().parse::<usize>()? * 1024 + 48 * MIB;
        let arguments = [format!("--pid={}", std::process::id()), format!("--as={limit}")];
        ensure!(std::process::Command::new("prlimit").args(arguments).status()?.success());

        let used = device.zeros::<u8>(100 * MIB).and_then(|mut buffer| stream.fill(&mut buffer.slice_mut(..16)?, 1));
        for outcome in [used.and_then(|()| stream.synchronize()), device.pinned::<u8>(100 * MIB).map(drop)] {
            ensure!(matches!(outcome, Err(ambidex::Error::OutOfMemory(_))), "{outcome:?}");
            ensure_refused(outcome, &[&(100 * MIB), &"the system refused"])?;
        }
        small()
    };
    in_child_on(device, "allocation::what_the_system_refuses_is_an_error", &[], limited).map(drop)
}

fn another_devices_memory_is_refused(device: &Device) -> Result<()> {
    for other in [Device::open("host")?, Device::open(device.info().id())?] {
        let (stream, other_stream) = (device.stream()?, other.stream()?);
        let (mut ours, mut theirs) = (stream.upload(&[1_u32; 4])?, other_stream.upload(&[2_u32; 4])?);
        let mut their_pinned = other.pinned::<u32>(4)?;
        let both: [&dyn ToString; 2] = [&device.info().id(), &other.info().id()];

        ensure_refused(stream.launch(4, blend(&theirs, &mut ours)), &both)?;
        ensure_refused(stream.launch(4, blend(&ours, &mut theirs)), &both)?;
        ensure_refused(stream.copy(&theirs, &mut their_pinned), &both)?;
        ensure_refused(stream.copy(&[9; 4], &mut theirs), &both)?;
        ensure_refused(stream.fill(&mut theirs, 9), &both)?;
        ensure_refused(stream.download(&theirs), &both)?;

        ensure_all(&stream.download(&ours)?, 1)?;
        ensure_all(&other_stream.download(&theirs)?, 2)?;
        ensure_all(&their_pinned.read()?, 0)?;
    }
    Ok(())
}
