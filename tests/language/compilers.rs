//! Programs that a vendor's compiler gets wrong unless the generated C steers it clear.

use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    a_constant_nan_rounds_to_nan,
    a_choice_of_buffers_reads_what_was_just_written,
    a_chosen_reference_sees_writes_to_its_target,
    a_byte_wraps_before_it_is_compared
];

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

fn a_choice_of_buffers_reads_what_was_just_written(device: &Device) -> Result<()> {
    #[kernel]
    fn choose(thread: Thread, inputs: &[[i8; 2]], states: &mut [[i8; 2]]) {
        let (input, state) = (&inputs[thread.index()], &mut states[thread.index()]);
        state[0] = state[0].wrapping_add(1);
        state[1] = if input[1] == 1 { state[0] } else { input[0] };
    }
    let stream = device.stream()?;
    let mut states = stream.upload(&[[5, 0]; 2])?;
    stream.launch(2, choose(&stream.upload(&[[9, 0], [9, 1]])?, &mut states))?;
    ensure!(stream.download(&states)? == [[6, 9], [6, 6]]);
    Ok(())
}

fn a_constant_nan_rounds_to_nan(device: &Device) -> Result<()> {
    #[kernel]
    fn rounded<T: Float>(out: &mut [[T; 5]]) {
        let nan = T::NAN;
        out[0] = [nan.floor(), nan.ceil(), nan.trunc(), nan.round(), nan.round_ties_even()];
    }
    fn check<T: Float>(stream: &Stream) -> Result<()> {
        let mut out = stream.device().zeros::<[T; 5]>(1)?;
        stream.launch(1, rounded(&mut out))?;
        let out = stream.download(&out)?[0];
        ensure!(out.iter().all(|value| value.is_nan()), "{out:?}");
        Ok(())
    }
    let stream = device.stream()?;
    check::<f32>(&stream).and(check::<f64>(&stream))
}
