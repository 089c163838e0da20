//! Work that really takes a while on every device. A missing wait shows only behind it.

use super::harness::Skip;
use ambidex::prelude::*;
use anyhow::{Result, bail};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::time::{Duration, Instant};

/// Long beside the few calls that a case makes while it lasts.
pub const STALL: Duration = Duration::from_millis(15);

/// Each step needs the one before and the result is stored, so no compiler can shorten it.
#[kernel]
fn churn_then_write(thread: Thread, state: &mut [u32], steps: u32, out: &mut [u32], value: u32) {
    let mut x = state[thread.index()];
    for step in 0..steps {
        x = (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(step);
    }
    state[thread.index()] = x;
    let mut i = 0;
    while i < out.len() {
        out[i] = value;
        i += 1;
    }
}

/// A stream that can be held up. It does so on memory of its own, which orders it with no other stream.
pub struct SlowStream {
    stream: Stream,
    state: RefCell<Buffer<u32>>,
    steps_per_second: f64,
}

pub fn slow_streams<const N: usize>(device: &Device) -> Result<[SlowStream; N]> {
    let streams = (0..N).map(|_| SlowStream::new(device.stream()?)).collect::<Result<Vec<_>>>()?;
    Ok(streams.try_into().unwrap_or_else(|_| unreachable!("there are {N}")))
}

impl SlowStream {
    pub fn new(stream: Stream) -> Result<Self> {
        static SPEEDS: Mutex<BTreeMap<String, f64>> = Mutex::new(BTreeMap::new());
        let state = RefCell::new(stream.device().zeros(2)?);
        let mut slow = Self { stream, state, steps_per_second: 0.0 };
        // Some drivers compile at the first launch, which must not use up a case's stall.
        slow.time(1)?;

        let id = slow.device().info().id().to_owned();
        let mut speeds = SPEEDS.lock();
        slow.steps_per_second = match speeds.get(&id) {
            Some(&speed) => speed,
            None => slow.calibrate()?,
        };
        speeds.insert(id, slow.steps_per_second);
        Ok(slow)
    }

    /// Holds back the stream's later work.
    pub fn stall(&self) -> Result<()> {
        self.stall_for(STALL)
    }

    pub fn stall_for(&self, duration: Duration) -> Result<()> {
        self.churn(self.steps(duration))
    }

    /// One kernel that takes a while and only then writes.
    pub fn write_slowly(&self, out: &mut Slice<u32>, value: u32) -> Result<()> {
        Ok(self.launch(1, churn_then_write(&mut self.state.borrow_mut(), self.steps(STALL), out, value))?)
    }

    fn steps(&self, duration: Duration) -> u32 {
        (self.steps_per_second * duration.as_secs_f64()) as u32
    }

    fn churn(&self, steps: u32) -> Result<()> {
        let mut state = self.state.borrow_mut();
        let (mut state, mut unused) = state.split_at_mut(1)?;
        Ok(self.launch(1, churn_then_write(&mut state, steps, &mut unused, 0))?)
    }

    fn time(&self, steps: u32) -> Result<Duration> {
        let start = Instant::now();
        self.churn(steps)?;
        self.synchronize()?;
        Ok(start.elapsed())
    }

    /// Goes by the fastest of several runs, less the launch, so that noise makes stalls longer and never shorter.
    fn calibrate(&self) -> Result<f64> {
        let fastest = |steps| (0..3).try_fold(Duration::MAX, |best, _| self.time(steps).map(|time| time.min(best)));
        let overhead = fastest(1)?;
        for steps in (10..32).map(|power| 1 << power) {
            let time = fastest(steps)?.saturating_sub(overhead);
            if time >= STALL / 2 {
                return Ok(f64::from(steps) / time.as_secs_f64());
            }
        }
        bail!("the slow kernel is not slow")
    }
}

impl Deref for SlowStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.stream
    }
}

/// Shows that something does not wait for a stall, without asserting on speed. `attempt` stalls for the time given
/// and says whether the stall was still running afterwards. Once is proof; a busy machine just gets a longer stall.
pub fn ensure_overtakes(what: &str, mut attempt: impl FnMut(Duration) -> Result<bool>) -> Result<()> {
    for factor in [1, 2, 8, 32, 128] {
        if attempt(STALL * factor)? {
            return Ok(());
        }
    }
    let complaint = format!("{what} waited for the stall every time");
    // Sanitizers and simulators may run one thing at a time.
    if super::is_light() { Err(Skip(complaint).into()) } else { bail!(complaint) }
}
