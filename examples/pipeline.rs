//! Upload, compute and download, overlapped on three streams through two small buffers.
//!
//! There is no event and no wait in the loop: `&` and `&mut` tell the runtime what must follow what.
//!
//! The one argument is how many steps the kernel takes for each element. By default the copies take nearly all the time.

use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::time::Instant;

const CHUNK: usize = 4 << 20;
const CHUNKS: usize = 16;
/// The input repeats after this many elements, so that checking it is cheap. A prime keeps the chunks distinct.
const PERIOD: usize = 65_521;
const SCALE: f32 = 0.999;

#[kernel]
fn scale_and_shift(thread: Thread, x: &mut [f32], scale: f32, shift: f32, steps: u32) {
    let mut value = x[thread.index()];
    for _ in 0..steps {
        value = value * scale + shift;
    }
    x[thread.index()] = value;
}

fn main() -> Result<()> {
    let steps: u32 = std::env::args().nth(1).map_or(Ok(1), |steps| steps.parse())?;
    let device = Device::open_default()?;
    writeln!(io::stdout(), "{}: {}", device.info().id(), device.info().name())?;

    let mut input = device.pinned::<f32>(CHUNK * CHUNKS)?;
    let mut output = device.pinned::<f32>(CHUNK * CHUNKS)?;
    let mut buffers = [device.zeros::<f32>(CHUNK)?, device.zeros::<f32>(CHUNK)?];
    for (i, x) in input.write()?.iter_mut().enumerate() {
        *x = (i % PERIOD) as f32;
    }

    let streams = [device.stream()?, device.stream()?, device.stream()?];
    let (serial, overlapped) = ([&streams[0]; 3], streams.each_ref());
    for (name, shift, [upload, compute, download]) in
        [("warm-up", 1.0, overlapped), ("one stream", 2.0, serial), ("three streams", 3.0, overlapped)]
    {
        let start = Instant::now();
        for chunk in 0..CHUNKS {
            let range = chunk * CHUNK..(chunk + 1) * CHUNK;
            let buffer = &mut buffers[chunk % 2];
            upload.copy(&input.slice(range.clone())?, buffer)?;
            compute.launch(CHUNK, scale_and_shift(buffer, SCALE, shift, steps))?;
            download.copy(buffer, &mut output.slice_mut(range)?)?;
        }
        let results = output.read()?;
        let (time, bytes) = (start.elapsed(), size_of_val(&*results));

        let expected: Vec<_> = (0..PERIOD).map(|i| (0..steps).fold(i as f32, |x, _| x * SCALE + shift)).collect();
        ensure!(results.chunks(PERIOD).all(|part| expected.starts_with(part)), "{name}: wrong results");
        writeln!(io::stdout(), "{name}: {time:.1?}, {:.1} GB/s each way", bytes as f64 / time.as_secs_f64() / 1e9)?;
    }
    Ok(())
}
