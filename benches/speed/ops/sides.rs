//! A turn of either side. Both do the same: one untimed operation, the reset of the outputs, and the timed operations.
//!
//! The untimed one brings the GPU back from the other side's context, which on OpenCL is not ours.

use super::Problem;
use crate::POISON;
use crate::timing::Turn;
use crate::vendor::Vendor;
use ambidex::prelude::*;
use anyhow::Result;

/// What a turn is made of.
#[derive(Clone, Copy)]
pub enum Calls {
    Plain(usize),
    /// Replays of a graph of [`IN_A_GRAPH`] calls, which are not in place.
    Replays(usize),
}

pub const IN_A_GRAPH: usize = 10;

impl Calls {
    fn operations(self) -> usize {
        match self {
            Self::Plain(calls) => calls,
            Self::Replays(replays) => replays * IN_A_GRAPH,
        }
    }
}

/// An operation in place uses up its data, so each one in a turn gets its own.
fn output_count<P: Problem>(operations: usize) -> usize {
    if P::IN_PLACE { operations } else { 1 }
}

pub fn ours<P: Problem>(problem: &P, device: &Device, calls: Calls) -> Result<impl FnMut(&mut Turn) -> Result<()>> {
    let operations = calls.operations();
    let (stream, count) = (device.stream()?, output_count::<P>(operations));
    let inputs: Vec<_> = problem.inputs().iter().map(|input| stream.upload(input)).collect::<Result<_, _>>()?;
    let mut outputs: Vec<Buffer<P::Output>> =
        (0..count).map(|_| device.zeros(problem.output_len())).collect::<Result<_, _>>()?;
    let poison: P::Output = bytemuck::pod_read_unaligned(&[POISON; 8][..size_of::<P::Output>()]);
    let record = |stream: &Stream| (0..IN_A_GRAPH).try_for_each(|_| problem.ours(stream, &inputs, &mut outputs[0]));
    let graph = matches!(calls, Calls::Replays(_)).then(|| stream.capture(record)).transpose()?;
    Ok(move |turn: &mut Turn| {
        problem.ours(&stream, &inputs, &mut outputs[0])?;
        for output in &mut outputs {
            if P::IN_PLACE {
                stream.copy(&inputs[0].cast::<P::Output>()?, output)?;
            } else if turn.checked {
                stream.fill(output, poison)?;
            }
        }
        stream.synchronize()?;
        turn.time(operations, || {
            match &graph {
                Some(graph) => (0..operations / IN_A_GRAPH).try_for_each(|_| stream.replay(graph))?,
                None => {
                    (0..operations).try_for_each(|index| problem.ours(&stream, &inputs, &mut outputs[index % count]))?
                }
            }
            Ok(stream.synchronize()?)
        })?;
        if turn.checked { problem.check(&stream.download(&outputs[count - 1])?) } else { Ok(()) }
    })
}

pub fn theirs<P: Problem>(problem: &P, vendor: &Vendor, calls: Calls) -> Result<impl FnMut(&mut Turn) -> Result<()>> {
    let operations = calls.operations();
    let (mut run, count) = (problem.baseline(vendor)?, output_count::<P>(operations));
    let inputs: Vec<_> = problem.inputs().iter().map(|input| vendor.buffer_from(input)).collect::<Result<_>>()?;
    let output_bytes = problem.output_len() * size_of::<P::Output>();
    let mut outputs: Vec<_> = (0..count).map(|_| vendor.buffer(output_bytes)).collect::<Result<_>>()?;
    // Whatever the vendor loads at a first call stays out of the capture.
    run(&inputs, &mut outputs[0])?;
    let record = || (0..IN_A_GRAPH).try_for_each(|_| run(&inputs, &mut outputs[0]));
    // SAFETY: the closure below owns the graph and the buffers.
    let graph = matches!(calls, Calls::Replays(_)).then(|| unsafe { vendor.capture(record) }).transpose()?;
    Ok(move |turn: &mut Turn| {
        run(&inputs, &mut outputs[0])?;
        for output in &mut outputs {
            if P::IN_PLACE {
                output.copy_from(&inputs[0])?;
            } else if turn.checked {
                output.fill(POISON)?;
            }
        }
        vendor.synchronize()?;
        turn.time(operations, || {
            match &graph {
                Some(graph) => (0..operations / IN_A_GRAPH).try_for_each(|_| graph.replay())?,
                None => (0..operations).try_for_each(|index| run(&inputs, &mut outputs[index % count]))?,
            }
            vendor.synchronize()
        })?;
        if turn.checked { problem.check(&outputs[count - 1].to_vec()?) } else { Ok(()) }
    })
}
