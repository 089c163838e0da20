//! Runs a program, on a device or as plain Rust, and reduces what it did to words.
//!
//! An input is a seed, from which come the buffers of one thread, or of one group. The `common` seed gives the argument
//! that a launch passes by value. What is generic here is compiled once per program, so it is kept small.

use crate::library::{Bits, Trace};
use crate::sample::{Fields, Sample, Sampler};
use ambidex::{Element, Launch, Slice, Stream};

/// The atomics that a group has in a buffer, and again in shared memory.
pub const COUNTERS: usize = 7;

pub trait Program: Sync {
    fn path(&self) -> &'static str;
    /// For one input.
    fn threads(&self) -> usize;
    fn reference(&self, common: u64, input: u64) -> Outcome;
    /// One launch for all the inputs.
    fn launch(&self, stream: &Stream, common: u64, inputs: &[u64]) -> ambidex::Result<Outcome>;
}

/// What the buffers hold afterwards, input after input.
#[derive(Default)]
pub struct Outcome {
    pub fields: Vec<u64>,
    pub traces: Vec<Trace>,
    pub counters: Vec<u64>,
}

type Bind<S, C> = for<'a> fn(&'a Slice<S>, &'a mut Slice<S>, &'a mut Slice<Trace>, &'a mut Slice<C>, S) -> Launch<'a>;
type Reference<S, C> = fn(&[S], &mut [S], &mut [Trace], &mut [C], S);

/// A program over states `S` and atomic counters `C`.
pub struct Typed<S: Element, C: Element> {
    pub path: &'static str,
    pub threads: usize,
    pub bind: Bind<S, C>,
    pub reference: Reference<S, C>,
}

/// Declares `PROGRAM`, from the kernel `run` and the function `body` that each of its threads calls.
macro_rules! plain_program {
    ($state:ty) => {
        pub const PROGRAM: &dyn $crate::program::Program = &$crate::program::Typed::<$state, u32> {
            path: file!(),
            threads: 1,
            bind: |inputs, states, traces, _, common| run(inputs, states, traces, common),
            reference: |inputs, states, traces, _, common| body(&inputs[0], &mut states[0], &mut traces[0], common),
        };
    };
}

/// Declares `PROGRAM`, from the kernel `run` and the function `simulate` that does what one of its groups does.
macro_rules! group_program {
    ($state:ty, $counter:ty, $threads:expr) => {
        pub const PROGRAM: &dyn $crate::program::Program = &$crate::program::Typed::<$state, $counter> {
            path: file!(),
            threads: $threads,
            bind: run,
            reference: simulate,
        };
    };
}
pub(crate) use {group_program, plain_program};

impl<S: Element + Fields, C: Element + Sample + Bits> Program for Typed<S, C> {
    fn path(&self) -> &'static str {
        self.path
    }

    fn threads(&self) -> usize {
        self.threads
    }

    fn reference(&self, common: u64, input: u64) -> Outcome {
        let (inputs, mut states) = (samples(&[input], 0, self.threads), samples(&[input], 1, self.threads));
        let (mut traces, mut counters) = (vec![Trace::default(); self.threads], samples(&[input], 2, COUNTERS));
        (self.reference)(&inputs, &mut states, &mut traces, &mut counters, S::sample(&mut Sampler::new(common)));
        outcome(&states, traces, &counters)
    }

    fn launch(&self, stream: &Stream, common: u64, inputs: &[u64]) -> ambidex::Result<Outcome> {
        let threads = inputs.len() * self.threads;
        let mut states = stream.upload(&samples(inputs, 1, self.threads))?;
        let (mut traces, mut counters) =
            (stream.device().zeros(threads)?, stream.upload(&samples(inputs, 2, COUNTERS))?);
        let (inputs, common) =
            (stream.upload(&samples(inputs, 0, self.threads))?, S::sample(&mut Sampler::new(common)));
        stream.launch(threads, (self.bind)(&inputs, &mut states, &mut traces, &mut counters, common))?;
        Ok(outcome(&stream.download(&states)?, stream.download(&traces)?, &stream.download(&counters)?))
    }
}

fn samples<T: Sample>(inputs: &[u64], buffer: u64, each: usize) -> Vec<T> {
    let mut values = Vec::new();
    for input in inputs {
        let mut sampler = Sampler::new(input * 3 + buffer);
        for _ in 0..each {
            values.push(T::sample(&mut sampler));
        }
    }
    values
}

fn outcome<S: Fields, C: Bits>(states: &[S], traces: Vec<Trace>, counters: &[C]) -> Outcome {
    let mut fields = Vec::new();
    for state in states {
        state.push_fields(&mut fields);
    }
    Outcome { fields, traces, counters: counters.iter().map(|counter| counter.bits()).collect() }
}
