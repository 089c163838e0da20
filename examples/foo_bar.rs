//! Upload 1, launch a kernel that writes 3, download. With raw streams this reads 1 now and then; here it never does.
//!
//! Usage: `foo_bar [ROUNDS]`

use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::time::Instant;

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

/// Holds up its stream: each step needs the one before, and the result is stored.
#[kernel]
fn dawdle(thread: Thread, state: &mut [u32], steps: u32) {
    let mut x = state[thread.index()];
    for step in 0..steps {
        x = (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(step);
    }
    state[thread.index()] = x;
}

fn main() -> Result<()> {
    let rounds: u32 = std::env::args().nth(1).map_or(Ok(100_000), |rounds| rounds.parse())?;
    let device = Device::open_default()?;
    writeln!(io::stdout(), "{}: {}", device.info().id(), device.info().name())?;

    let (stream, second) = (device.stream()?, device.stream()?);
    let mut pinned = device.pinned::<Foo>(1)?;
    let mut buffer = device.zeros::<Foo>(1)?;
    let mut state = device.zeros::<u32>(1)?;
    device.prepare(simulation::kernel())?;
    device.prepare(dawdle::kernel())?;

    let mut all_stale = 0;
    for (name, launcher, busy, rounds) in [
        ("one stream", &stream, false, rounds),
        ("launch on a second stream", &second, false, rounds),
        ("second stream kept busy", &second, true, rounds.div_ceil(500)),
    ] {
        let start = Instant::now();
        let mut stale = 0;
        for _ in 0..rounds {
            pinned.write()?[0].bar = 1;
            stream.copy(&pinned, &mut buffer)?;
            if busy {
                launcher.launch(1, dawdle(&mut state, 200_000))?;
            }
            launcher.launch(1, simulation(&mut buffer))?;
            stream.copy(&buffer, &mut pinned)?;
            stream.synchronize()?;
            stale += u32::from(pinned.read()?[0].bar != 3);
        }
        writeln!(
            io::stdout(),
            "{name}: {stale} of {rounds} reads stale, {:.1?} a round",
            start.elapsed() / rounds.max(1)
        )?;
        all_stale += stale;
    }
    ensure!(all_stale == 0, "{all_stale} reads were stale");
    Ok(())
}
