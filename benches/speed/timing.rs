//! Times Ambidex and a baseline in turns, so that drift in clocks or load falls on both alike.

use anyhow::{Context, Result};
use std::time::Instant;

/// Medians, in microseconds for one operation.
#[derive(Clone, Copy)]
pub struct Times {
    pub ours: f64,
    pub baseline: f64,
}

/// One side's turn. Only what it passes to [`Turn::time`] counts.
pub struct Turn {
    /// Set on the last turn, which spoils its outputs first and checks them after. Doing so on every turn would take
    /// longer than the work, and would time cold caches.
    pub checked: bool,
    microseconds: Option<f64>,
}

impl Turn {
    /// Times `work`, which does `operations` operations and waits for them.
    pub fn time(&mut self, operations: usize, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        work()?;
        self.microseconds = Some(start.elapsed().as_secs_f64() * 1e6 / operations as f64);
        Ok(())
    }

    /// For work that another process timed.
    pub fn took(&mut self, microseconds: f64) {
        self.microseconds = Some(microseconds);
    }
}

pub fn alternate(
    rounds: usize,
    mut ours: impl FnMut(&mut Turn) -> Result<()>,
    mut baseline: impl FnMut(&mut Turn) -> Result<()>,
) -> Result<Times> {
    let warm_up = rounds.div_ceil(8);
    let (mut our_times, mut baseline_times) = (Vec::new(), Vec::new());
    for remaining in (0..warm_up + rounds).rev() {
        our_times.push(take_turn(&mut ours, remaining == 0).context("Ambidex")?);
        baseline_times.push(take_turn(&mut baseline, remaining == 0).context("baseline")?);
    }
    Ok(Times { ours: median(&mut our_times[warm_up..]), baseline: median(&mut baseline_times[warm_up..]) })
}

/// The median time of a side that has no other to take turns with.
pub fn alone(rounds: usize, mut side: impl FnMut(&mut Turn) -> Result<()>) -> Result<f64> {
    let warm_up = rounds.div_ceil(8);
    let turns = (0..warm_up + rounds).rev().map(|remaining| take_turn(&mut side, remaining == 0));
    Ok(median(&mut turns.collect::<Result<Vec<_>>>()?[warm_up..]))
}

fn take_turn(side: &mut impl FnMut(&mut Turn) -> Result<()>, checked: bool) -> Result<f64> {
    let mut turn = Turn { checked, microseconds: None };
    side(&mut turn)?;
    turn.microseconds.context("nothing was timed")
}

fn median(times: &mut [f64]) -> f64 {
    *times.select_nth_unstable_by(times.len() / 2, f64::total_cmp).1
}
