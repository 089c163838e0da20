//! Convolutions beside cuDNN, or beside the time that it takes to move their bytes.

mod agreement;
mod bandwidth;
mod baselines;
mod data;
mod description;
mod ours;

pub use baselines::Baselines;
pub use description::{Conv, Layout, Number, Tensor};

use crate::timing::{self, Times};
use crate::vendor::Vendor;
use crate::{Bench, report_failure};
use anyhow::{Context, Result};
use data::Data;
use std::cell::LazyCell;
use {Layout::*, Number::*};

pub const FIGURES: &[crate::Figure] = &[
    ("conv_int8", |bench| beside_bandwidth(bench, &pointwise(bench, I8, Nhwc))),
    ("conv_uint8", |bench| beside_bandwidth(bench, &pointwise(bench, U8, Nhwc))),
    ("conv_int8x4", |bench| beside_bandwidth(bench, &pointwise(bench, I8, Packed4))),
    ("conv_uint8x4", |bench| beside_bandwidth(bench, &pointwise(bench, U8, Packed4))),
    ("conv_int8x32", |bench| beside_bandwidth(bench, &pointwise(bench, I8, Packed32))),
    ("conv_f16", |bench| beside_cudnn(bench, &pointwise(bench, F16, Nhwc), F16)),
    ("conv_f32", |bench| beside_cudnn(bench, &pointwise(bench, F32, Nchw), F32)),
    ("conv_f64", |bench| beside_cudnn(bench, &pointwise(bench, F64, Nchw), F64)),
    ("conv_int32", |bench| beside_cudnn(bench, &pointwise(bench, I32, Nchw), F32)),
    ("conv_3x3_f16", |bench| beside_cudnn(bench, &three_by_three(bench, F16), F16)),
    ("conv_3x3_int8", |bench| beside_cudnn(bench, &three_by_three(bench, I8), F16)),
];

pub const STUDIES: &[crate::Study] = &[("cudnn_agreement", agreement::study)];

/// Only a GPU has a baseline, and a CPU would take many minutes at the full size.
fn is_full(bench: &Bench) -> bool {
    !bench.quick && bench.device.info().kind().is_gpu()
}

fn rounds(bench: &Bench) -> usize {
    if is_full(bench) { 7 } else { 1 }
}

/// The 1x1 layers of 256 channels at 56^2.
fn pointwise(bench: &Bench, number: Number, layout: Layout) -> Vec<Conv> {
    let layer = |input, k| Conv::new(number, layout, input, [k, 1, 1]).scaled_to_fit();
    if !is_full(bench) {
        return vec![layer([2, 32, 4, 6], 32)];
    }
    [64, 128].into_iter().flat_map(|k| [16, 32, 64].map(|n| layer([n, 256, 56, 56], k))).collect()
}

fn three_by_three(bench: &Bench, number: Number) -> Vec<Conv> {
    let shapes: &[_] = if is_full(bench) { &[[32, 64, 56, 56], [32, 256, 14, 14]] } else { &[[2, 32, 4, 6]] };
    let layer = |&input: &[usize; 4]| Conv { padding: [1, 1], ..Conv::new(number, Nhwc, input, [input[1], 3, 3]) };
    shapes.iter().map(layer).map(Conv::scaled_to_fit).collect()
}

/// Each side replays a graph that convolves so many copies.
pub fn in_graphs(bench: &Bench, conv: &Conv, copies: usize) -> Result<Times> {
    let (data, vendor) = (Data::new(&[*conv]), Vendor::on(bench.device.info())?);
    let ours = ours::time_in_a_graph(&bench.device, conv, &data, copies, rounds(bench))?;
    let mut theirs = vendor.convolution(conv, data.input(conv), data.filter(conv), copies)?;
    let baseline = timing::alone(rounds(bench), |turn| theirs.turn(turn))?;
    data.check(conv, &theirs.output()?).context("cuDNN's results are wrong")?;
    Ok(Times { ours, baseline })
}

fn beside_bandwidth(bench: &Bench, convs: &[Conv]) -> Result<Times> {
    let data = Data::new(convs);
    let ours = time_ours(bench, convs, &data)?;
    let bandwidth = bench.conv_baselines.bandwidth(bench).map_err(|error| without_baseline(bench, error, ours))?;
    // The figure does not rest on cuDNN, so it stands whatever happens here.
    show_cudnn(bench, convs, &data, ours);
    let bytes: usize =
        convs.iter().flat_map(|conv| [conv.input(), conv.filter(), conv.output()]).map(|tensor| tensor.bytes()).sum();
    Ok(Times { ours, baseline: bytes as f64 / bandwidth })
}

fn show_cudnn(bench: &Bench, convs: &[Conv], data: &Data, ours: f64) {
    let mut times = Vec::new();
    for conv in convs {
        match bench.conv_baselines.cudnn(bench, conv, || data) {
            Ok(time) => times.push(time),
            Err(error) => _ = report_failure(&format!("cuDNN, {}", conv.label()), &error),
        }
    }
    if times.is_empty() {
        return;
    }
    let (Conv { number, layout, .. }, sum) = (convs[0], times.iter().sum::<f64>());
    let (ran, all) = (times.len(), convs.len());
    println!(
        "# {number:?} in {layout:?}: cuDNN's best {sum:.1} us over {ran} of {all} shapes, ours {ours:.1} us over all"
    );
}

/// cuDNN runs the same shapes in `their_number`.
fn beside_cudnn(bench: &Bench, convs: &[Conv], their_number: Number) -> Result<Times> {
    let data = Data::new(convs);
    let ours = time_ours(bench, convs, &data)?;
    let theirs: Vec<_> = convs.iter().map(|&conv| Conv { number: their_number, ..conv }.scaled_to_fit()).collect();
    let other_data = LazyCell::new(|| Data::new(&theirs));
    let their_data = || if data.number == their_number { &data } else { &*other_data };
    let baseline: Result<f64> = theirs.iter().map(|conv| bench.conv_baselines.cudnn(bench, conv, their_data)).sum();
    Ok(Times { ours, baseline: baseline.map_err(|error| without_baseline(bench, error, ours))? })
}

fn time_ours(bench: &Bench, convs: &[Conv], data: &Data) -> Result<f64> {
    let times = convs.iter().map(|conv| {
        let time = ours::time(&bench.device, conv, data, rounds(bench)).with_context(|| conv.label())?;
        if is_full(bench) {
            println!("# ours, {}: {time:.1} us", conv.label());
        }
        Ok(time)
    });
    times.sum()
}

/// Keeps what is known of our side.
fn without_baseline(bench: &Bench, error: anyhow::Error, ours: f64) -> anyhow::Error {
    let time = if is_full(bench) { format!(", and take {ours:.1} us") } else { String::new() };
    error.context(format!("our results are right{time}, but there is no baseline"))
}
