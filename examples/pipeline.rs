//! Upload, compute and download, overlapped on three streams through two small buffers.
//!
//! There is no event and no wait in the loop: `&` and `&mut` tell the runtime what must follow what.

use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::time::Instant;

const CHUNK: usize = 4 << 20;
const CHUNKS: usize = 16;

#[kernel]
fn scale_and_shift(thread: Thread, x: &mut [f32], scale: f32, shift: f32) {
    let i = thread.index();
    x[i] = x[i] * scale + shift;
}

fn main() -> Result<()> {
    let device = Device::open_default()?;
    println!("{}: {}", device.info().id(), device.info().name());

    let mut input = device.pinned::<f32>(CHUNK * CHUNKS)?;
    let mut output = device.pinned::<f32>(CHUNK * CHUNKS)?;
    let mut buffers = [device.zeros::<f32>(CHUNK)?, device.zeros::<f32>(CHUNK)?];
    for (i, x) in input.write()?.iter_mut().enumerate() {
        *x = i as f32;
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
            compute.launch(CHUNK, scale_and_shift(buffer, 0.1, shift))?;
            download.copy(buffer, &mut output.slice_mut(range)?)?;
        }
        let results = output.read()?;
        let (time, bytes) = (start.elapsed(), size_of_val(&*results));

        ensure!(results.iter().enumerate().all(|(i, &y)| y == i as f32 * 0.1 + shift), "{name}: wrong results");
        println!("{name}: {time:.1?}, {:.1} GB/s each way", bytes as f64 / time.as_secs_f64() / 1e9);
    }
    Ok(())
}
