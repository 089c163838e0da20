//! Runs a table of operations in one kernel, and compares it with the same function called from plain Rust.

use super::edges::{AMOUNTS, Operand};
use super::outcome::{Outcome, Record};
use crate::support::{ensure_none, output, panics};
use ambidex::prelude::*;
use anyhow::Result;
use fastrand::Rng;

const RANDOM_INPUTS: usize = 200;
const EDGES_IN_A_TRIPLE: usize = 14;
/// For each operation and message. Each takes a launch of its own.
const PANICS_SAMPLED: usize = 4;

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
pub struct Input<T> {
    pub operation: usize,
    pub a: T,
    pub b: T,
    pub c: T,
    pub n: u32,
}

type Launcher<T> = fn(&Stream, &Slice<Input<T>>, &mut Slice<Outcome>) -> ambidex::Result<()>;

pub struct Table<T: Element> {
    pub operations: &'static [&'static str],
    pub in_rust: fn(Input<T>) -> Outcome,
    pub launch: Launcher<T>,
}

/// Declares the case `$name`. Its operations use `a`, `b` and `c` of the type, and `n`, a `u32`.
macro_rules! table {
    ($name:ident: $type:ty, |$a:ident, $b:ident, $c:ident, $n:ident| $($operation:expr,)*) => {
        fn $name(device: &Device) -> anyhow::Result<()> {
            use $crate::outcome::{Outcome, Record};
            use $crate::table::{Input, Table};

            #[device]
            fn apply(input: Input<$type>) -> Outcome {
                let Input { operation: mut left, a: $a, b: $b, c: $c, n: $n } = input;
                $(
                    if left == 0 {
                        return Record::record($operation);
                    }
                    left -= 1;
                )*
                unreachable!("{left} operations are missing")
            }

            // One group size, since PoCL compiles again for each.
            #[kernel(group = 64)]
            fn $name(thread: Thread, inputs: &[Input<$type>], out: &mut [Outcome]) {
                if let Some(&input) = inputs.get(thread.index()) {
                    out[thread.index()] = apply(input);
                }
            }

            let table = Table {
                operations: &[$(stringify!($operation)),*],
                in_rust: apply,
                launch: |stream, inputs, out| stream.launch(Grid::cover(inputs.len()), $name(inputs, out)),
            };
            table.check(device)
        }
    };
}

impl<T: Operand + Record> Table<T> {
    pub fn check(&self, device: &Device) -> Result<()> {
        let mut problems = Vec::new();
        for (operation, text) in self.operations.iter().enumerate() {
            let (mut returning, mut panicking) = (Vec::new(), Vec::new());
            for input in inputs(operation, text).into_iter().filter(|input| !reads_a_nans_sign(text, input)) {
                match panics::catch(|| ordered_zeros(text, input).unwrap_or_else(|| (self.in_rust)(input))) {
                    Ok(outcome) => returning.push((input, outcome)),
                    Err(message) => panicking.push((input, message)),
                }
            }
            let found = [self.compare(device, &returning)?, self.sample_faults(device, panicking)?];
            problems.extend(found.into_iter().flatten().map(|problem| format!("`{text}`: {problem}")));
        }
        ensure_none(&problems)
    }

    fn run(&self, device: &Device, inputs: &[Input<T>]) -> Result<Result<Vec<Outcome>, ambidex::Fault>> {
        let outcomes = output(device, inputs.len(), |stream, out| (self.launch)(stream, &stream.upload(inputs)?, out));
        match outcomes.map_err(anyhow::Error::downcast) {
            Ok(outcomes) => Ok(Ok(outcomes)),
            Err(Ok(ambidex::Error::Fault(fault))) => Ok(device.clear_fault().map(|()| Err(fault))?),
            Err(error) => Err(error?.into()),
        }
    }

    fn compare(&self, device: &Device, expected: &[(Input<T>, Outcome)]) -> Result<Option<String>> {
        let inputs: Vec<_> = expected.iter().map(|&(input, _)| input).collect();
        let actual = match self.run(device, &inputs)? {
            Ok(actual) => actual,
            Err(fault) => return Ok(Some(format!("faults where Rust does not panic: {}", fault.message()))),
        };
        let mut wrong = expected.iter().zip(actual).filter(|((_, expected), actual)| actual != expected);
        Ok(wrong.next().map(|((input, expected), actual)| {
            format!("{actual}, not {expected}, for {input:?}, and {} more", wrong.count())
        }))
    }

    fn sample_faults(&self, device: &Device, mut panicking: Vec<(Input<T>, String)>) -> Result<Option<String>> {
        panicking.sort_by(|(_, left), (_, right)| gist(left).cmp(gist(right)));
        for alike in panicking.chunk_by(|(_, left), (_, right)| gist(left) == gist(right)) {
            for (input, message) in alike.iter().step_by(alike.len().div_ceil(PANICS_SAMPLED)) {
                match self.run(device, &[*input])? {
                    Err(fault) if gist(fault.message()) == gist(message) => {}
                    Err(fault) => return Ok(Some(format!("`{}`, not `{message}`, for {input:?}", fault.message()))),
                    Ok(out) => return Ok(Some(format!("{}, not the fault `{message}`, for {input:?}", out[0]))),
                }
            }
        }
        Ok(None)
    }
}

/// Rust words the panic of `clamp` differently for each type, and that of `pow` differently in each release.
fn gist(message: &str) -> &str {
    match message {
        "attempt to exponentiate with overflow" => "attempt to multiply with overflow",
        _ if ["min > max", "min <= max", "`clamp`"].iter().any(|words| message.contains(words)) => "clamp",
        _ => message,
    }
}

/// Every combination of edges for the operands that `text` names, and then some random ones.
fn inputs<T: Operand>(operation: usize, text: &str) -> Vec<Input<T>> {
    let names = |operand| text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == operand);
    let mut edges = T::edges();
    if names("c") {
        edges.truncate(EDGES_IN_A_TRIPLE);
    }
    let values = |operand| if names(operand) { &edges[..] } else { &edges[..1] };
    let amounts = if names("n") { &AMOUNTS[..] } else { &AMOUNTS[..1] };

    let mut inputs = Vec::new();
    for &a in &edges {
        for &b in values("b") {
            for &c in values("c") {
                inputs.extend(amounts.iter().map(|&n| Input { operation, a, b, c, n }));
            }
        }
    }
    let rng = &mut Rng::with_seed(operation as u64);
    for _ in 0..RANDOM_INPUTS {
        inputs.push(Input { operation, a: T::random(rng), b: T::random(rng), c: T::random(rng), n: rng.u32(..70) });
    }
    inputs
}

/// Rust may return either zero, where kernels take `-0.0` to be the lesser.
fn ordered_zeros<T: Operand + Record>(text: &str, Input { a, b, .. }: Input<T>) -> Option<Outcome> {
    let wants_negative = match text {
        "a.min(b)" if a == b => true,
        "a.max(b)" if a == b => false,
        _ => return None,
    };
    Some(if a.cast::<f64>().is_sign_negative() == wants_negative { a } else { b }.record())
}

/// No sign is promised for a NaN.
fn reads_a_nans_sign<T: Operand>(text: &str, input: &Input<T>) -> bool {
    let is_nan = |value: T| value.cast::<f64>().is_nan();
    (text.contains("is_sign_") && is_nan(input.a)) || (text.contains("copysign") && is_nan(input.b))
}
