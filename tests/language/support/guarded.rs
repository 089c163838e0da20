//! Runs a kernel that should fault, and checks that it kept to its argument.

use super::checks::{ensure_all, expect_fault};
use ambidex::{Fault, prelude::*};
use anyhow::Result;

const MARGIN: usize = 1024;
const UNTOUCHED: u32 = 0xdead_beef;

/// Gives `launch` `len` zeros in the middle of a larger buffer. Returns the fault, now cleared, and those elements.
pub fn fault_within(
    device: &Device,
    len: usize,
    launch: impl FnOnce(&Stream, &mut Slice<u32>) -> ambidex::Result<()>,
) -> Result<(Fault, Vec<u32>)> {
    let (stream, inside) = (device.stream()?, MARGIN..MARGIN + len);
    let mut contents = vec![UNTOUCHED; len + 2 * MARGIN];
    contents[inside.clone()].fill(0);
    let mut buffer = stream.upload(&contents)?;

    launch(&stream, &mut buffer.slice_mut(inside.clone())?)?;
    let fault = expect_fault(stream.synchronize())?;
    device.clear_fault()?;

    let contents = stream.download(&buffer)?;
    ensure_all(&contents[..inside.start], UNTOUCHED)?;
    ensure_all(&contents[inside.end..], UNTOUCHED)?;
    Ok((fault, contents[inside].to_vec()))
}
