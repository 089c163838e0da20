//! A program that is written with `ocl` takes Ambidex into its context, and each runs a kernel on the other's buffer.

use ambidex::interop::{Lent, RawBuffer, RawDevice};
use ambidex::prelude::*;
use anyhow::{Result, bail, ensure};
use ocl::core::{ArgVal, CommandQueue, Event as ClEvent, Mem};
use std::io::{self, Write};

const LEN: usize = 1 << 20;
const TRIPLE: &str = "__kernel void triple(__global uint* x) { x[get_global_id(0)] *= 3; }";

#[kernel]
fn count(thread: Thread, x: &mut [u32]) {
    x[thread.index()] += thread.index() as u32;
}

fn main() -> Result<()> {
    let RawDevice::OpenCl { device: id, .. } = Device::open("opencl")?.raw()? else { bail!("it is not OpenCL's") };
    // SAFETY: an OpenCL device lives as long as the process.
    let their_device = ocl::Device::from(unsafe { ocl::core::DeviceId::from_raw(id) });
    let ocl::enums::DeviceInfoResult::Platform(platform) = their_device.info(ocl::enums::DeviceInfo::Platform)? else {
        bail!("the device has no platform")
    };
    let theirs = ocl::ProQue::builder().platform(platform.into()).device(their_device).src(TRIPLE).dims(LEN).build()?;
    let their_buffer = theirs.buffer_builder::<u32>().fill_val(1).build()?;
    let triple = theirs.kernel_builder("triple").arg(&their_buffer).build()?;
    // SAFETY: each thread updates one element.
    unsafe { triple.enq() }?;

    // SAFETY: `theirs` keeps the context.
    let device =
        unsafe { Device::adopt(RawDevice::OpenCl { device: id, context: theirs.context().as_core().as_ptr() }) }?;
    writeln!(io::stdout(), "{}", device.info())?;
    let (writer, lender, reader) = (device.stream()?, device.stream()?, device.stream()?);
    // SAFETY: the queue and the buffer outlive what adopts them, and `ocl` leaves the buffer alone meanwhile.
    unsafe {
        let stream = device.adopt_stream(theirs.queue().as_core().as_ptr())?;
        let mut adopted = stream.adopt_buffer(RawBuffer { memory: their_buffer.as_core().as_ptr(), offset: 0 }, LEN)?;
        writer.launch(LEN, count(&mut adopted))?;
    }
    let mut seen = vec![0; LEN];
    their_buffer.read(&mut seen).enq()?;
    ensure!(seen.into_iter().eq(3..3 + LEN as u32), "`ocl` does not see our kernel's work");

    let mut ours = device.zeros::<u32>(LEN)?;
    writer.launch(LEN, count(&mut ours))?;
    // SAFETY: the handles are lent, a whole buffer has no offset, and each thread updates one element.
    lender.lend([Lent::write(&mut ours)], |queue, [x]| unsafe {
        let (queue, x) = (CommandQueue::from_raw_copied_ptr(queue), Mem::from_raw_copied_ptr(x.memory));
        ocl::core::set_kernel_arg(&triple, 0, ArgVal::mem(&x))?;
        ocl::core::enqueue_kernel(&queue, &triple, 1, None, &[LEN, 1, 1], None, None::<ClEvent>, None::<&mut ClEvent>)
    })??;
    ensure!(reader.download(&ours)?.into_iter().eq((0..3 * LEN as u32).step_by(3)), "we do not see `ocl`'s work");
    writeln!(io::stdout(), "both buffers are right")?;
    Ok(())
}
