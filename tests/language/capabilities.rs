//! A device that lacks something refuses the kernels that need it, before launch, and runs the others.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::disguise::{described_as, lacking};
use crate::support::output;

use ambidex::prelude::{Atomic, Device, Float, Scalar, Thread, f16, kernel};
use anyhow::Result;

cases![without_f64, without_64_bit_atomics, without_a_device_fence, with_little_shared_memory];

#[kernel]
fn third<T: Float>(out: &mut [T]) {
    out[0] = T::ONE / 3.cast();
}

fn without_f64(device: &Device) -> Result<()> {
    #[kernel]
    fn only_inside(out: &mut [u32]) {
        out[0] = (f64::from(out[0]) * 1.5) as u32;
    }
    let device = &lacking(device, |has| has.f64 = false)?;
    ensure_refused(device.prepare(only_inside::kernel()), &[&"only_inside", &"f64", &device.info().id()])?;
    ensure_refused(device.stream()?.launch(1, third::<f64>(&mut device.zeros(1)?)), &[&"third", &"f64"])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, third::<f32>(out)))?, &[1.0 / 3.0])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, third::<f16>(out)))?, &[f16::from_f32(1.0 / 3.0)])
}

fn without_64_bit_atomics(device: &Device) -> Result<()> {
    #[kernel]
    fn count(counter: &[Atomic<u64>]) {
        counter[0].fetch_add(1);
    }
    let device = lacking(device, |has| has.atomics_64 = false)?;
    ensure_refused(device.prepare(count::kernel()), &[&"count", &"64-bit atomics"])
}

fn without_a_device_fence(device: &Device) -> Result<()> {
    #[kernel]
    fn announce(thread: Thread, flag: &[Atomic<u32>]) {
        thread.fence();
        flag[0].store(1);
    }
    #[kernel(group = 1)]
    fn within_a_group(thread: Thread, out: &mut [u32]) {
        let flag = thread.shared::<Atomic<u32>, 1>();
        flag[0].store(1);
        thread.fence();
        out[0] = flag[0].load();
    }
    let device = &lacking(device, |has| has.device_fence = false)?;
    ensure_refused(device.prepare(announce::kernel()), &[&"announce", &"device_fence"])?;
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, within_a_group(out)))?, &[1])
}

fn with_little_shared_memory(device: &Device) -> Result<()> {
    #[kernel(group = 1)]
    fn greedy(thread: Thread, out: &mut [u32]) {
        out[0] = thread.shared::<u32, 1024>()[out.len()];
    }
    let mut limits = device.info().limits().clone();
    limits.shared_bytes = 4000;
    let device = described_as(device.info().clone().with_limits(limits))?;
    ensure_refused(device.prepare(greedy::kernel()), &[&"greedy", &"shared", &4000])
}
