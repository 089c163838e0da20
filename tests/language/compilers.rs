//! Programs that a vendor's compiler gets wrong unless the generated C steers it clear.

use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![a_byte_wraps_before_it_is_compared, a_chosen_reference_sees_writes_to_its_target];

fn a_byte_wraps_before_it_is_compared(device: &Device) -> Result<()> {
    #[kernel]
    fn at_least(thread: Thread, out: &mut [bool], bytes: &[i8], others: &[i8]) {
        let i = thread.index();
        out[i] = bytes[i].wrapping_sub(-6) >= others[i];
    }
    let bytes: Vec<i8> = (i8::MIN..=i8::MAX).collect();
    let (stream, mut out) = (device.stream()?, device.zeros(bytes.len())?);
    stream.launch(bytes.len(), at_least(&mut out, &stream.upload(&bytes)?, &stream.upload(&[5; 256])?))?;
    let expected: Vec<_> = bytes.iter().map(|byte| byte.wrapping_add(6) >= 5).collect();
    ensure!(stream.download(&out)? == expected);
    Ok(())
}

fn a_chosen_reference_sees_writes_to_its_target(device: &Device) -> Result<()> {
    #[kernel]
    fn follow(thread: Thread, pairs: &mut [[u64; 2]], sums: &mut [u64], rounds: u64) {
        let (pair, sum) = (&mut pairs[thread.index()], &mut sums[thread.index()]);
        for _ in 0..=rounds {
            let chosen = if thread.index() == 1 { &mut pair[1] } else { &mut pair[0] };
            *sum += *chosen;
            pair[1] += 10;
        }
    }
    let (stream, mut sums) = (device.stream()?, device.zeros(2)?);
    stream.launch(2, follow(&mut stream.upload(&[[1, 2]; 2])?, &mut sums, 2))?;
    ensure!(stream.download(&sums)? == [3, 2 + 12 + 22]);
    Ok(())
}
