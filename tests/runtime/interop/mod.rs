//! Buffers and streams that are lent to other code, and adopted from it.

mod driver;

use crate::raw::needs_compiler;
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::executor::block_on;
use crate::support::kernels::add;
use crate::support::slow::{SlowStream, slow_streams};
use ambidex::interop::{Lent, RawBuffer, RawDevice};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use driver::Foreign;
use std::panic::{AssertUnwindSafe, catch_unwind};

cases![
    lent_work_is_ordered_as_a_launch_is,
    lent_work_after_a_long_transfer_is_waited_for,
    a_borrower_that_panics_is_still_accounted_for,
    a_wait_inside_covers_the_borrowers_work,
    a_graph_that_conflicts_with_it_is_refused,
    an_adopted_buffer_follows_and_precedes_its_owners_work,
    an_adopted_streams_waits_cover_its_owners_work,
    two_parts_of_one_buffer_can_be_adopted,
    a_context_can_be_adopted,
    bad_handles_are_refused;
    no_device: the_host_has_none,
];

fn raw(device: &Device) -> Result<RawDevice> {
    needs_compiler(device)?;
    Ok(device.raw()?)
}

fn foreign_copy(stream: &Stream, from: &Slice<u32>, to: &mut Slice<u32>) -> Result<()> {
    let (device, bytes) = (stream.device().raw()?, 4 * from.len().min(to.len()));
    // SAFETY: the handles are lent, and both buffers have that many bytes.
    let copy = |stream, [from, to]: [_; 2]| unsafe { driver::copy(device, stream, from, to, bytes) };
    Ok(stream.lend([Lent::read(from), Lent::write(to)], copy)?)
}

fn lent_work_is_ordered_as_a_launch_is(device: &Device) -> Result<()> {
    raw(device)?;
    let [writer, lender, reader] = slow_streams(device)?;
    drop(lender.upload(&[9_u32; 6])?);
    let (mut to, mut from) = (device.zeros::<u32>(6)?, device.zeros::<u32>(4)?);
    writer.write_slowly(&mut from, 3)?;
    foreign_copy(&lender, &from.slice(1..)?, &mut to.slice_mut(2..)?)?;
    ensure_same(&reader.download(&to)?, &[0, 0, 3, 3, 3, 0])?;
    writer.fill(&mut from, 4)?;
    lender.stall()?;
    foreign_copy(&lender, &from, &mut to)?;
    writer.fill(&mut from, 5)?;
    ensure_same(&reader.download(&to)?, &[4, 4, 4, 4, 3, 0])
}

/// On OpenCL, such a transfer's own event stands in for the next marker.
fn lent_work_after_a_long_transfer_is_waited_for(device: &Device) -> Result<()> {
    const LEN: usize = 4 << 20;
    raw(device)?;
    let (lender, reader, mut pinned) = (device.stream()?, device.stream()?, device.pinned::<u32>(LEN)?);
    let (mut from, mut to) = (device.zeros::<u32>(LEN)?, lender.upload(&vec![0; LEN])?);
    for value in 1..4 {
        pinned.write()?.fill(value);
        lender.copy(&pinned, &mut from)?;
        foreign_copy(&lender, &from, &mut to)?;
        ensure_all(&reader.download(&to.slice(LEN - 4..)?)?, value)?;
    }
    Ok(())
}

fn a_borrower_that_panics_is_still_accounted_for(device: &Device) -> Result<()> {
    let (raw, [lender, reader]) = (raw(device)?, slow_streams(device)?);
    let (from, mut to) = (reader.upload(&[3_u32; 4])?, reader.upload(&[1_u32; 4])?);
    lender.stall()?;
    let borrower = |stream, [from, to]: [_; 2]| {
        // SAFETY: the handles are lent, and both buffers have that many bytes.
        unsafe { driver::copy(raw, stream, from, to, 16) };
        std::panic::resume_unwind(Box::new(()))
    };
    let lend = || lender.lend::<2, ()>([Lent::read(&from), Lent::write(&mut to)], borrower);
    ensure!(catch_unwind(AssertUnwindSafe(lend)).is_err());
    ensure_all(&reader.download(&to)?, 3)
}

fn a_wait_inside_covers_the_borrowers_work(device: &Device) -> Result<()> {
    const LEN: usize = 32 << 20;
    let (raw, lender, reader) = (raw(device)?, device.stream()?, device.stream()?);
    let (foreign, mut from) = (Foreign::new(raw, LEN), device.zeros::<u8>(LEN)?);
    for value in 1..4 {
        lender.fill(&mut from, value)?;
        lender.synchronize()?;
        // SAFETY: the handles are live, both buffers have that many bytes, and the download waits for all uses.
        let last = lender.lend([Lent::read(&from)], |stream, [from]| unsafe {
            driver::copy(raw, stream, from, foreign.buffer, LEN);
            lender.synchronize()?;
            reader.download(&reader.adopt_buffer::<u8>(foreign.buffer, LEN)?.slice(LEN - 4..)?)
        })??;
        ensure_all(&last, value)?;
    }
    Ok(())
}

fn a_graph_that_conflicts_with_it_is_refused(device: &Device) -> Result<()> {
    raw(device)?;
    let (stream, mut from, mut to) = (device.stream()?, device.zeros::<u32>(4)?, device.zeros::<u32>(4)?);
    let graph = stream.capture(|stream| stream.copy(&from, &mut to))?;
    stream.lend([Lent::read(&from)], |_, _| stream.replay(&graph))??;
    ensure_refused(stream.lend([Lent::write(&mut from)], |_, _| stream.replay(&graph))?, &[&"lent", &"to write"])?;
    ensure_refused(stream.lend([Lent::read(&to)], |_, _| stream.replay(&graph))?, &[&"lent", &"to read"])?;
    stream.fill(&mut from, 3)?;
    stream.replay(&graph)?;
    ensure_all(&stream.download(&to)?, 3)
}

fn an_adopted_buffer_follows_and_precedes_its_owners_work(device: &Device) -> Result<()> {
    let raw = raw(device)?;
    let (foreign, [other]) = (Foreign::new(raw, 64), slow_streams(device)?);
    let (threes, mut seen) = (other.upload(&[3_u32; 4])?, device.zeros::<u32>(4)?);
    let part = RawBuffer { offset: 12, ..foreign.buffer };
    // SAFETY: the handles outlive all else, the memory has room, and it is left alone while it is adopted.
    unsafe {
        let theirs = SlowStream::new(device.adopt_stream(foreign.stream)?)?;
        theirs.stall()?;
        theirs.lend([Lent::read(&threes)], |stream, [from]| driver::copy(raw, stream, from, part, 16))?;
        let (before, mut adopted) = (device.stats(), theirs.adopt_buffer::<u32>(part, 4)?);
        ensure_all(&other.download(&adopted)?, 3)?;
        let graph = other.capture(|stream| stream.launch(4, add(&mut adopted, 1)))?;
        drop(adopted);
        other.stall()?;
        other.replay(&graph)?;
        drop(graph);
        ensure!(device.stats().memory_reserved == before.memory_reserved);
        theirs.lend([Lent::write(&mut seen)], |stream, [to]| driver::copy(raw, stream, part, to, 16))?;
    }
    drop(foreign);
    ensure_all(&other.download(&seen)?, 4)
}

fn an_adopted_streams_waits_cover_its_owners_work(device: &Device) -> Result<()> {
    const HALF: usize = 32 << 20;
    let raw = raw(device)?;
    let (foreign, folder) = (Foreign::new(raw, 2 * HALF), tempfile::tempdir()?);
    let [front, back] = [0, HALF].map(|offset| RawBuffer { offset, ..foreign.buffer });
    // A trace must not move the work to another stream.
    let _trace = device.trace_to(folder.path().join("trace.json"))?;
    let waits: [fn(&Stream) -> ambidex::Result<()>; 3] =
        [Stream::synchronize, |stream| stream.record()?.synchronize(), |stream| block_on(stream.synchronize_async())];
    for (value, wait) in (1..).zip(waits) {
        // SAFETY: the handles outlive all else, the memory has room, and it is left alone while it is adopted.
        unsafe {
            let (theirs, ours) = (device.adopt_stream(foreign.stream)?, device.stream()?);
            theirs.fill(&mut theirs.adopt_buffer::<u8>(front, HALF)?, value)?;
            theirs.synchronize()?;
            driver::copy(raw, foreign.stream, front, back, HALF);
            wait(&theirs)?;
            ensure_all(&ours.download(&ours.adopt_buffer::<u8>(back, HALF)?.slice(HALF - 4..)?)?, value)?;
        }
    }
    Ok(())
}

fn two_parts_of_one_buffer_can_be_adopted(device: &Device) -> Result<()> {
    let (foreign, stream) = (Foreign::new(raw(device)?, 64), device.stream()?);
    // SAFETY: the memory has room, the parts do not overlap, and the download waits for all their uses.
    let adopt = |offset| unsafe { stream.adopt_buffer::<[u8; 4]>(RawBuffer { offset, ..foreign.buffer }, 6) };
    let (mut from, mut to) = (adopt(2)?, adopt(33)?);
    stream.fill(&mut from, [1, 2, 3, 4])?;
    stream.fill(&mut to, [5, 6, 5, 6])?;
    stream.copy_2d(&from, 2, &mut to, 3, [1, 2])?;
    ensure_same(&stream.download(&to)?, &[[1, 2, 3, 4], [5, 6, 5, 6], [5, 6, 5, 6]].repeat(2))
}

fn a_context_can_be_adopted(device: &Device) -> Result<()> {
    let raw = raw(device)?;
    let foreign = Foreign::new(raw, 16);
    // SAFETY: the context is open, the memory has room, and the download waits for all its uses.
    unsafe {
        let twin = Device::adopt(raw)?;
        ensure!(twin.raw()? == raw && twin.info().id() == device.info().id());
        let stream = twin.stream()?;
        let mut adopted = stream.adopt_buffer::<u32>(foreign.buffer, 4)?;
        stream.fill(&mut adopted, 1)?;
        stream.launch(4, add(&mut adopted, 2))?;
        ensure_all(&stream.download(&adopted)?, 3)
    }
}

fn bad_handles_are_refused(device: &Device) -> Result<()> {
    let (raw, stream, twin) = (raw(device)?, device.stream()?, Device::open(device.info().id())?);
    let (foreign, null) = (Foreign::new(raw, 16), std::ptr::null_mut());
    ensure_refused(stream.lend([Lent::read(&twin.zeros::<u8>(1)?)], |_, _| ()), &[&"lent buffer 0"])?;
    ensure_refused(stream.capture(|stream| stream.lend([], |_, _| ())), &[&"`capture`"])?;
    ensure!(stream.lend([Lent::read(&device.zeros::<u8>(0)?)], |_, [empty]| empty.memory.is_null())?);
    // SAFETY: the handles are live or null, and nothing is adopted.
    unsafe {
        ensure_refused(stream.adopt_buffer::<u32>(RawBuffer { memory: null, offset: 0 }, 1), &[&"null"])?;
        ensure_refused(stream.adopt_buffer::<u32>(RawBuffer { offset: 2, ..foreign.buffer }, 1), &[&"alignment", &4])?;
        #[cfg(feature = "opencl")]
        if let RawDevice::OpenCl { context, .. } = raw {
            let adopt = |memory| stream.adopt_buffer::<u32>(RawBuffer { memory, offset: 0 }, 1);
            driver::with_unfit_buffers(context, |unfit| {
                unfit.iter().try_for_each(|(memory, reason)| ensure_refused(adopt(*memory), &[reason]))
            })?;
        }
        if let RawDevice::OpenCl { device, .. } = raw {
            ensure_refused(stream.adopt_buffer::<u32>(foreign.buffer, 5), &[&16, &20])?;
            ensure_refused(twin.stream()?.adopt_buffer::<u32>(foreign.buffer, 1), &[&"another context"])?;
            ensure_refused(twin.adopt_stream(foreign.stream), &[&"another context"])?;
            ensure_refused(twin.adopt_stream(null), &[&"null"])?;
            ensure_refused(Device::adopt(RawDevice::OpenCl { device, context: null }), &[&"null"])
        } else {
            ensure_refused(Device::adopt(RawDevice::Cuda { device: 0, context: null }), &[&"primary"])
        }
    }
}

fn the_host_has_none() -> Result<()> {
    let host = Device::open("host")?;
    ensure_refused(host.raw(), &[&"host", &"handles"])?;
    ensure_refused(host.stream()?.lend([], |_, _| ()), &[&"host"])
}
