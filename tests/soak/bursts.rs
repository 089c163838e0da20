//! Many buffers come and go together, again and again.

use crate::support::heap;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![only_the_first_burst_grows_the_books];

const BUFFERS: usize = 4000;
const BURSTS: usize = 10;

fn only_the_first_burst_grows_the_books(device: &Device) -> Result<()> {
    let heap_after_a_burst = || -> Result<usize> {
        drop((0..BUFFERS).map(|_| device.zeros::<u8>(1)).collect::<Result<Vec<_>, _>>()?);
        Ok(heap::live_bytes())
    };
    let first = heap_after_a_burst()?;
    for _ in 1..BURSTS {
        let grown = heap_after_a_burst()?.saturating_sub(first);
        ensure!(grown < BUFFERS, "the heap has grown by {grown} bytes since the first burst");
    }
    Ok(())
}
