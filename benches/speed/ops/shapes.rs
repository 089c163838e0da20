//! Many shapes of each operation: the geometric mean of their times, and the worst.

use super::cub::{IntegerSum, Scan, Sort};
use super::product::{Factor, Product, Shape};
use super::sides::{Calls, IN_A_GRAPH};
use super::{Problem, compare, compare_on, is_full};
use crate::conv::{self, Conv, Layout, Number};
use crate::timing::Times;
use crate::{Bench, Skipped};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::any::type_name;

pub const FIGURES: &[crate::Figure] = &[
    ("gemm_mean_f16", |bench| products::<f16>(bench).map(mean)),
    ("gemm_worst_f16", |bench| products::<f16>(bench).map(worst)),
    ("gemm_mean_f32", |bench| products::<f32>(bench).map(mean)),
    ("gemm_worst_f32", |bench| products::<f32>(bench).map(worst)),
    ("conv_mean_f16", |bench| convolutions(bench, Number::F16, Layout::Nhwc).map(mean)),
    ("conv_worst_f16", |bench| convolutions(bench, Number::F16, Layout::Nhwc).map(worst)),
    ("conv_mean_f32", |bench| convolutions(bench, Number::F32, Layout::Nchw).map(mean)),
    ("conv_worst_f32", |bench| convolutions(bench, Number::F32, Layout::Nchw).map(worst)),
    ("matmul_bf16", compare::<Product<bf16>>),
    ("short_scans", |bench| Ok(mean([short::<IntegerSum>(bench, "sum")?, short::<Scan>(bench, "scan")?].concat()))),
    ("short_sorts", |bench| Ok(mean([short::<Sort>(bench, "keys")?, short::<Sort<true>>(bench, "pairs")?].concat()))),
    ("sort_pairs_u32", compare::<Sort<true>>),
];

/// A turn has about this many multiply-adds, in at most `MOST_REPLAYS`.
const TURN_WORK: usize = 1 << 37;
const MOST_REPLAYS: usize = 16;

pub fn mean(all: Vec<Times>) -> Times {
    let of = |side: fn(&Times) -> f64| (all.iter().map(|times| side(times).ln()).sum::<f64>() / all.len() as f64).exp();
    Times { ours: of(|times| times.ours), baseline: of(|times| times.baseline) }
}

fn worst(all: Vec<Times>) -> Times {
    all.into_iter().max_by(|a, b| (a.ours / a.baseline).total_cmp(&(b.ours / b.baseline))).expect("there are shapes")
}

/// Times a shape once on a device, however many figures have it.
fn once(bench: &Bench, label: String, time: impl FnOnce() -> Result<Times>) -> Result<Times> {
    ensure!(is_full(bench), Skipped("the shapes are for a full run on a GPU".into()));
    if let Some(&known) = bench.shapes.borrow().get(&label) {
        return Ok(known);
    }
    let times @ Times { ours, baseline } = time().with_context(|| label.clone())?;
    println!("# {label}: {ours:.1} us beside {baseline:.1}, {:.2} times the speed", baseline / ours);
    bench.shapes.borrow_mut().insert(label, times);
    Ok(times)
}

/// The rows of the table that start with this word.
fn rows<const N: usize>(kind: &str) -> impl Iterator<Item = [usize; N]> {
    include_str!("shapes.txt").lines().filter_map(move |line| line.strip_prefix(kind)).map(|numbers| {
        let mut numbers = numbers.split_whitespace().map(str::parse);
        std::array::from_fn(|_| numbers.next().and_then(Result::ok).expect("the table is well formed"))
    })
}

fn products<T: Factor>(bench: &Bench) -> Result<Vec<Times>> {
    let time = |row @ [m, n, k, a, b]: [usize; 5]| {
        let shape = Shape { sides: [m, n, k].map(|side| side as i32), transposed: [a == 1, b == 1] };
        let calls = Calls::Replays((TURN_WORK / (IN_A_GRAPH * m * n * k)).clamp(1, MOST_REPLAYS));
        let number = type_name::<T>().rsplit("::").next().unwrap_or_default();
        once(bench, format!("gemm {number} {row:?}"), || compare_on(bench, &Product::<T>::of(shape), calls))
    };
    rows("gemm").map(time).collect()
}

fn convolutions(bench: &Bench, number: Number, layout: Layout) -> Result<Vec<Times>> {
    let time = |row @ [n, c, h, w, k, r, s, padding, stride, groups]: [usize; 10]| {
        let plain = Conv::new(number, layout, [n, c, h, w], [k, r, s]);
        let conv = Conv { padding: [padding; 2], stride: [stride; 2], groups, ..plain };
        once(bench, format!("conv {number:?} {row:?}"), || conv::in_graphs(bench, &conv, IN_A_GRAPH))
    };
    rows("conv").map(time).collect()
}

fn short<P: Problem>(bench: &Bench, name: &str) -> Result<Vec<Times>> {
    let time = |len| once(bench, format!("{name} [{len}]"), || compare_on(bench, &P::new(len), Calls::Plain(100)));
    [500, 5_000, 50_000, 500_000].into_iter().map(time).collect()
}
