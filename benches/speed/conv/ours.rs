//! Our side of a convolution, through the public API on plain launches.

use super::{Conv, Data, Layout, Number};
use crate::{POISON, timing};
use ambidex::ops::{Conv2d, ConvInput};
use ambidex::{Graph, prelude::*};
use anyhow::{Result, bail};
use bytemuck::cast_slice;
use std::{rc::Rc, time::Instant};

/// A turn goes round the copies for about this long, beside which the wait is nothing.
const TURN_SECONDS: f64 = 3e-3;

/// Takes the input, the filter and the output as bytes, so that nothing else here is compiled for each type.
type Launch = fn(&Conv2d, &Stream, &Slice<u8>, &Slice<u8>, &mut Slice<u8>) -> ambidex::Result<()>;

fn launch<X: ConvInput<F, Y>, F: Scalar, Y: Scalar>(
    conv: &Conv2d,
    stream: &Stream,
    x: &Slice<u8>,
    filter: &Slice<u8>,
    y: &mut Slice<u8>,
) -> ambidex::Result<()> {
    conv.run::<X, F, Y>(stream, &*x.cast()?, &*filter.cast()?, &mut *y.cast_mut()?)
}

fn launch_for(conv: &Conv) -> Result<Launch> {
    Ok(match (conv.number, conv.output().number) {
        (Number::F16, Number::F16) => launch::<f16, f16, f16>,
        (Number::F32, Number::F32) => launch::<f32, f32, f32>,
        (Number::F64, Number::F64) => launch::<f64, f64, f64>,
        (Number::I32, Number::I32) => launch::<i32, i32, i32>,
        (Number::I8, Number::I8) => launch::<i8, i8, i8>,
        (Number::U8, Number::I8) => launch::<u8, i8, i8>,
        (Number::I8, Number::F32) => launch::<i8, i8, f32>,
        (Number::U8, Number::F32) => launch::<u8, i8, f32>,
        (input, output) => bail!("the benchmark has no convolution from {input:?} to {output:?}"),
    })
}

fn our_layout(layout: Layout) -> ops::Layout {
    match layout {
        Layout::Nchw => ops::Layout::Nchw,
        Layout::Nhwc => ops::Layout::Nhwc,
        Layout::Packed4 => ops::Layout::Packed4,
        Layout::Packed32 => ops::Layout::Packed32,
    }
}

/// A convolution with several copies of its input and its output.
struct Rotation {
    conv: Conv2d,
    launch: Launch,
    stream: Rc<Stream>,
    inputs: Vec<Buffer<u8>>,
    filter: Buffer<u8>,
    outputs: Vec<Buffer<u8>>,
    /// Of a lap, if that is not plain calls.
    graph: Option<Graph>,
}

impl Rotation {
    fn new(device: &Device, conv: &Conv, data: &Data, copies: usize) -> Result<Self> {
        let stream = Rc::new(device.stream()?);
        let mut inputs = vec![stream.upload(data.input(conv))?];
        for _ in 1..copies {
            let mut copy = device.zeros::<u8>(inputs[0].len())?;
            stream.copy(&inputs[0], &mut copy)?;
            inputs.push(copy);
        }
        let outputs = (0..copies).map(|_| device.zeros(conv.output().bytes())).collect::<Result<_, _>>()?;
        let filter = stream.upload(data.filter(conv))?;
        let plain = Conv2d::new(conv.input, conv.filter).padding(conv.padding).stride(conv.stride);
        let plain = plain.dilation(conv.dilation).groups(conv.groups).layout(our_layout(conv.layout)).scale(conv.scale);
        let described = if conv.flipped { plain.flip_filter() } else { plain };
        Ok(Self { conv: described, launch: launch_for(conv)?, stream, inputs, filter, outputs, graph: None })
    }

    fn lap(&mut self, stream: &Stream) -> ambidex::Result<()> {
        if let Some(graph) = &self.graph {
            return stream.replay(graph);
        }
        self.inputs
            .iter()
            .zip(&mut self.outputs)
            .try_for_each(|(x, y)| (self.launch)(&self.conv, stream, x, &self.filter, y))
    }

    /// Convolves each copy `laps` times, and waits.
    fn go_round(&mut self, laps: usize) -> Result<()> {
        let stream = self.stream.clone();
        (0..laps).try_for_each(|_| self.lap(&stream))?;
        Ok(self.stream.synchronize()?)
    }

    /// The bytes that one more lap leaves in the last copy's output, as [`Conv::output`] describes them.
    fn output(&mut self, conv: &Conv) -> Result<Vec<u8>> {
        let (last, tensor) = (self.outputs.len() - 1, conv.output());
        self.stream.fill(&mut self.outputs[last], POISON)?;
        self.go_round(1)?;
        if tensor.layout == conv.layout {
            return Ok(self.stream.download(&self.outputs[last])?);
        }
        // Our `f32` output is packed, where cuDNN's cannot be.
        let packed = self.outputs[last].cast::<f32>()?;
        let mut planar = self.stream.device().zeros::<f32>(packed.len())?;
        let [from, to] = [conv.layout, tensor.layout].map(our_layout);
        ops::convert_layout(&self.stream, tensor.shape, &packed, from, &mut planar, to)?;
        Ok(cast_slice(&self.stream.download(&planar)?).to_vec())
    }
}

/// The median microseconds of one convolution, whose results are checked.
pub fn time(device: &Device, conv: &Conv, data: &Data, rounds: usize) -> Result<f64> {
    time_laps(Rotation::new(device, conv, data, conv.copies())?, conv, data, rounds)
}

pub fn time_in_a_graph(device: &Device, conv: &Conv, data: &Data, copies: usize, rounds: usize) -> Result<f64> {
    let mut rotation = Rotation::new(device, conv, data, copies)?;
    rotation.graph = Some(rotation.stream.clone().capture(|stream| rotation.lap(stream))?);
    time_laps(rotation, conv, data, rounds)
}

fn time_laps(mut rotation: Rotation, conv: &Conv, data: &Data, rounds: usize) -> Result<f64> {
    // This compiles the kernel, and touches memory that is allocated lazily.
    rotation.go_round(1)?;
    let start = Instant::now();
    rotation.go_round(1)?;
    let laps = (TURN_SECONDS / start.elapsed().as_secs_f64()).ceil() as usize;
    let time = timing::alone(rounds, |turn| turn.time(laps * rotation.inputs.len(), || rotation.go_round(laps)))?;
    data.check(conv, &rotation.output(conv)?)?;
    Ok(time)
}

/// The whole output, as [`Conv::output`] describes it.
pub fn output(device: &Device, conv: &Conv, data: &Data) -> Result<Vec<u8>> {
    Rotation::new(device, conv, data, 1)?.output(conv)
}
