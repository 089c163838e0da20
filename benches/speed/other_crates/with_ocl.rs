//! Through `ocl`'s `ProQue`, with its defaults. So its copies block, and are of plain memory.

use super::{OtherCrate, SCALE};
use ambidex::DeviceInfo;
use anyhow::{Context, Result};
use ocl::{Buffer, Device, Kernel, Platform, ProQue};

const SOURCE: &str = "
    typedef struct { uchar bar; } Foo;
    __kernel void simulation(__global uchar *f) { ((__global Foo *)f)[0].bar = 3; barrier(CLK_GLOBAL_MEM_FENCE); }
    __kernel void triad(__global float *a, __global const float *b, __global const float *c, float s) {
        size_t i = get_global_id(0);
        a[i] = b[i] + s * c[i];
    }";

pub struct Program {
    queue: ProQue,
    simulation: Kernel,
    triad: Kernel,
    byte: Buffer<u8>,
    a: Buffer<f32>,
}

impl Program {
    pub fn new(info: &DeviceInfo, [b, c]: [&[f32]; 2]) -> Result<Self> {
        let on = |platform| Device::list_all(platform).into_iter().flatten().map(move |device| (platform, device));
        let is_ours =
            |(_, device): &(Platform, Device)| device.name().is_ok_and(|name| name.trim() == info.name().trim());
        let (platform, device) =
            Platform::list().into_iter().flat_map(on).find(is_ours).context("ocl lacks the device")?;
        let queue = ProQue::builder().platform(platform).device(device).src(SOURCE).dims(b.len()).build()?;
        let (byte, a) = (queue.buffer_builder().len(1).build()?, queue.create_buffer()?);
        let [b, c] = [b, c].map(|input| queue.buffer_builder().copy_host_slice(input).build());
        Ok(Self {
            simulation: queue.kernel_builder("simulation").global_work_size(1).arg(&byte).build()?,
            triad: queue.kernel_builder("triad").arg(&a).arg(&b?).arg(&c?).arg(SCALE).build()?,
            queue,
            byte,
            a,
        })
    }
}

impl OtherCrate for Program {
    fn launches(&mut self, count: usize) -> Result<u8> {
        // SAFETY: the kernel writes the buffer's first byte.
        (0..count).try_for_each(|_| unsafe { self.simulation.enq() })?;
        let mut byte = [0];
        self.byte.read(&mut byte[..]).enq()?;
        Ok(byte[0])
    }

    fn foo_bar(&mut self) -> Result<u8> {
        self.byte.write(&[1][..]).enq()?;
        self.launches(1)
    }

    fn triads(&mut self, count: usize) -> Result<()> {
        // SAFETY: the kernel keeps its buffers, and has a thread for each of their elements.
        (0..count).try_for_each(|_| unsafe { self.triad.enq() })?;
        Ok(self.queue.finish()?)
    }

    fn triad_output(&mut self) -> Result<Vec<f32>> {
        let mut a = vec![0.0; self.a.len()];
        self.a.read(&mut a).enq()?;
        Ok(a)
    }
}
