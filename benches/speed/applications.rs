//! What an application's own loop costs.

use crate::raw::{self, Lane::Main};
use crate::{Bench, timing::Times};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

pub const FIGURES: &[crate::Figure] = &[("graph_replay", graph_replay)];

const LAUNCHES: u32 = 100;
const THREADS: usize = 256;

#[kernel]
fn advance(thread: Thread, x: &mut [u32], by: u32) {
    x[thread.index()] = x[thread.index()].wrapping_add(by);
}

const ADVANCE: raw::Source = raw::Source {
    entry: c"advance",
    cuda: r#"extern "C" __global__ void advance(unsigned *x, unsigned by) { x[blockIdx.x * blockDim.x + threadIdx.x] += by; }"#,
    opencl: "__kernel void advance(__global uint *x, uint by) { x[get_global_id(0)] += by; }",
};

fn graph_replay(bench: &Bench) -> Result<Times> {
    let (replays, start) = (bench.scaled(100), crate::random_words(THREADS));
    let check = |end: Vec<u32>| {
        let total = (replays as u32 + 1) * (0..LAUNCHES).sum::<u32>();
        ensure!(start.iter().map(|value| value.wrapping_add(total)).eq(end), "launches are missing");
        Ok(())
    };
    let stream = bench.device.stream()?;
    let kernel = bench.raw.kernel(&ADVANCE)?;
    // A buffer's address alone moves the time by up to a tenth. Each is kept, so that every turn has another.
    let (mut kept_ours, mut kept_theirs) = (Vec::new(), Vec::new());
    bench.alternate(
        |turn| {
            let mut ours = stream.upload(&start)?;
            let graph = stream
                .capture(|stream| (0..LAUNCHES).try_for_each(|by| stream.launch(THREADS, advance(&mut ours, by))))?;
            // A graph's first launch sends it to the device.
            stream.replay(&graph)?;
            stream.synchronize()?;
            turn.time(replays, || {
                (0..replays).try_for_each(|_| stream.replay(&graph))?;
                Ok(stream.synchronize()?)
            })?;
            check(stream.download(&ours)?)?;
            kept_ours.push((ours, graph));
            Ok(())
        },
        |turn| {
            let theirs = bench.raw.buffer_from(&start)?;
            // SAFETY: each thread updates one word of the buffer, which outlives the wait below.
            let launch = |by: u32| unsafe {
                bench.raw.launch(Main, kernel, [1; 3], [THREADS, 1, 1], &[theirs.argument(), bytemuck::bytes_of(&by)])
            };
            let launches = || (0..LAUNCHES).try_for_each(launch);
            let replay = bench.raw.repeater(&launches)?;
            replay()?;
            bench.raw.synchronize(Main)?;
            turn.time(replays, || {
                (0..replays).try_for_each(|_| replay())?;
                bench.raw.synchronize(Main)
            })?;
            check(theirs.to_vec()?)?;
            drop(replay);
            kept_theirs.push(theirs);
            Ok(())
        },
    )
}
