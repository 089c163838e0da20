//! Closures, the algorithms, math functions and random numbers, beside CUB, cuRAND and cuSPARSE.

mod algorithms;
mod black_scholes;
mod closures;
mod normal;
mod segments;

use crate::ops::{compare, growth::grow, shapes::mean};
use algorithms::{Histogram, RunLengths, TopK};
use closures::SumOfSquares;
use normal::FillNormal;
use segments::{Segments, Spmv};

pub const FIGURES: &[crate::Figure] = &[
    ("map_three", closures::map_three),
    ("map_sum", compare::<SumOfSquares>),
    ("histogram_op", compare::<Histogram>),
    ("reduce_segments", compare::<Segments>),
    ("run_lengths", compare::<RunLengths>),
    ("top_k", compare::<TopK>),
    ("fill_normal", compare::<FillNormal>),
    ("black_scholes", black_scholes::time),
    ("spmv", |bench| Ok(mean(vec![compare::<Spmv<false>>(bench)?, compare::<Spmv<true>>(bench)?]))),
];

pub const STUDIES: &[crate::Study] = &[
    ("growth_map_sum", |bench| grow::<SumOfSquares>(bench, "map_sum")),
    ("growth_histogram", |bench| grow::<Histogram>(bench, "histogram")),
    ("growth_one_bin", |bench| grow::<Histogram<true>>(bench, "histogram of equal keys")),
    ("growth_segments", |bench| grow::<Segments>(bench, "reduce_segments")),
    ("growth_one_segment", |bench| grow::<Segments<true>>(bench, "reduce_segments of one segment")),
    ("growth_run_lengths", |bench| grow::<RunLengths>(bench, "run_lengths")),
    ("growth_one_run", |bench| grow::<RunLengths<true>>(bench, "run_lengths of equal keys")),
    ("growth_top_k", |bench| grow::<TopK>(bench, "top_k")),
    ("growth_all_ties", |bench| grow::<TopK<true>>(bench, "top_k of equal keys")),
    ("growth_fill_normal", |bench| grow::<FillNormal>(bench, "fill_normal")),
    ("growth_spmv", |bench| grow::<Spmv<true>>(bench, "spmv of a graph")),
];

const LEN: usize = 1 << 26;
