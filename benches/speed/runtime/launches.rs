//! Figures that are all overhead: the kernel writes one byte.

use crate::Bench;
use crate::raw::{self, Lane::Main};
use crate::timing::{Times, Turn};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Foo {
    bar: u8,
}

#[kernel]
fn simulation(thread: Thread, f: &mut [Foo]) {
    f[0].bar = 3;
    thread.barrier();
}

const SIMULATION: raw::Source = raw::Source {
    entry: c"simulation",
    cuda: r#"
        struct Foo { unsigned char bar; };
        extern "C" __global__ void simulation(Foo *f) { f[0].bar = 3; __syncthreads(); }"#,
    opencl: "
        typedef struct { uchar bar; } Foo;
        __kernel void simulation(__global Foo *f) { f[0].bar = 3; barrier(CLK_GLOBAL_MEM_FENCE); }",
};

fn launch_raw(bench: &Bench, kernel: raw::Kernel, buffer: &raw::Buffer) -> Result<()> {
    // SAFETY: the kernel takes one buffer and writes its first byte.
    unsafe { bench.raw.launch(Main, kernel, [1; 3], [1; 3], &[buffer.argument()]) }
}

fn ensure_three_then_zeros(bytes: impl IntoIterator<Item = u8>) -> Result<()> {
    let mut bytes = bytes.into_iter();
    ensure!(bytes.next() == Some(3), "the kernel's write is missing");
    ensure!(bytes.all(|byte| byte == 0), "the buffer was not zeroed");
    Ok(())
}

pub fn our_launches(bench: &Bench, count: usize) -> Result<impl FnMut(&mut Turn) -> Result<()>> {
    let stream = bench.device.stream()?;
    Ok(move |turn: &mut Turn| {
        let mut buffer = stream.upload(&[Foo { bar: 1 }])?;
        stream.synchronize()?;
        turn.time(count, || {
            for _ in 0..count {
                stream.launch(1, simulation(&mut buffer))?;
            }
            Ok(stream.synchronize()?)
        })?;
        ensure_three_then_zeros(stream.download(&buffer)?.iter().map(|f| f.bar))
    })
}

pub fn launch(bench: &Bench) -> Result<Times> {
    let count = bench.scaled(10_000);
    let kernel = bench.raw.kernel(&SIMULATION)?;
    bench.alternate(our_launches(bench, count)?, |turn| {
        let buffer = bench.raw.buffer_from(&[1_u8])?;
        turn.time(count, || {
            for _ in 0..count {
                launch_raw(bench, kernel, &buffer)?;
            }
            bench.raw.synchronize(Main)
        })?;
        ensure_three_then_zeros(buffer.to_vec()?)
    })
}

pub fn our_foo_bars(bench: &Bench, count: usize) -> Result<impl FnMut(&mut Turn) -> Result<()>> {
    let stream = bench.device.stream()?;
    let (mut pinned, mut buffer) = (bench.device.pinned::<Foo>(1)?, bench.device.zeros::<Foo>(1)?);
    Ok(move |turn: &mut Turn| {
        turn.time(count, || {
            for _ in 0..count {
                pinned.write()?[0].bar = 1;
                stream.copy(&pinned, &mut buffer)?;
                stream.launch(1, simulation(&mut buffer))?;
                stream.copy(&buffer, &mut pinned)?;
                stream.synchronize()?;
                ensure!(pinned.read()?[0].bar == 3, "a stale read");
            }
            Ok(())
        })
    })
}

pub fn foo_bar(bench: &Bench) -> Result<Times> {
    let count = bench.scaled(2_000);
    let kernel = bench.raw.kernel(&SIMULATION)?;
    let (mut raw_pinned, raw_buffer) = (bench.raw.pinned::<u8>(1)?, bench.raw.zeros::<u8>(1)?);
    bench.alternate(our_foo_bars(bench, count)?, |turn| {
        turn.time(count, || {
            for _ in 0..count {
                raw_pinned[0] = 1;
                // SAFETY: the host leaves the pinned byte alone until the wait below.
                unsafe {
                    raw_pinned.start_upload(Main, &raw_buffer)?;
                    launch_raw(bench, kernel, &raw_buffer)?;
                    raw_pinned.start_download(Main, &raw_buffer)?;
                }
                bench.raw.synchronize(Main)?;
                ensure!(raw_pinned[0] == 3, "a stale read");
            }
            Ok(())
        })
    })
}

pub fn alloc_launch_drop(bench: &Bench) -> Result<Times> {
    const BYTES: usize = 1 << 20;
    let count = bench.scaled(500);
    let stream = bench.device.stream()?;
    let kernel = bench.raw.kernel(&SIMULATION)?;
    bench.alternate(
        |turn| {
            // Dirty memory for the allocator to hand out again.
            drop(stream.upload(&vec![Foo { bar: 1 }; BYTES])?);
            stream.synchronize()?;
            let mut last = None;
            turn.time(count, || {
                for _ in 0..count {
                    last = None;
                    stream.launch(1, simulation(last.insert(bench.device.zeros::<Foo>(BYTES)?)))?;
                }
                Ok(stream.synchronize()?)
            })?;
            last.iter().try_for_each(|last| ensure_three_then_zeros(stream.download(last)?.iter().map(|f| f.bar)))
        },
        |turn| {
            drop(bench.raw.buffer_from(&vec![1_u8; BYTES])?);
            let mut last = None;
            turn.time(count, || {
                for _ in 0..count {
                    last = None;
                    launch_raw(bench, kernel, last.insert(bench.raw.zeros::<u8>(BYTES)?))?;
                }
                bench.raw.synchronize(Main)
            })?;
            last.iter().try_for_each(|last| ensure_three_then_zeros(last.to_vec()?))
        },
    )
}
