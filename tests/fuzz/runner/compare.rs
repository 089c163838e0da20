//! Holds one program on one device against its reference.

use crate::panics::{self, Panic};
use crate::program::{Outcome, Program};
use ambidex::{Error, Stream};
use anyhow::{Context, Result, bail};

/// Each has another `common` argument.
const LAUNCHES: u64 = 4;
/// For each launch: the inputs that are tried, and how many of those that panic then get a launch of their own.
const PLAIN_INPUTS: u64 = 48;
const GROUP_INPUTS: u64 = 4;
const PANICS: usize = 3;

#[derive(Default)]
pub struct Counts {
    pub inputs: usize,
    pub faults: usize,
}

pub fn compare(program: &dyn Program, seed: u64, stream: &Stream, counts: &mut Counts) -> Result<()> {
    let tried = if program.threads() == 1 { PLAIN_INPUTS } else { GROUP_INPUTS };
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..LAUNCHES {
        let common = random.u64(..);
        let (mut inputs, mut expected) = (Vec::new(), Outcome::default());
        let mut panics: Vec<(u64, Panic)> = Vec::new();
        for input in (0..tried).map(|_| u64::from(random.u32(..))) {
            match panics::catch(|| program.reference(common, input)) {
                Ok(outcome) => {
                    inputs.push(input);
                    expected.fields.extend(outcome.fields);
                    expected.traces.extend(outcome.traces);
                    expected.counters.extend(outcome.counters);
                }
                Err(panic) if panics.len() < PANICS && panics.iter().all(|(_, seen)| *seen != panic) => {
                    panics.push((input, panic))
                }
                Err(_) => {}
            }
        }
        if !inputs.is_empty() {
            let found = program.launch(stream, common, &inputs).context("the reference does not panic")?;
            same_outcome(&expected, &found)?;
            counts.inputs += inputs.len();
        }
        for (input, panic) in panics {
            match program.launch(stream, common, &[input]) {
                Err(Error::Fault(fault)) if panic.matches(&fault, program.path()) => stream.device().clear_fault()?,
                Err(error) => return Err(error).context(format!("expected {panic:?}")),
                Ok(_) => bail!("expected {panic:?}, but there was no fault"),
            }
            counts.inputs += 1;
            counts.faults += 1;
        }
    }
    Ok(())
}

fn same_outcome(expected: &Outcome, found: &Outcome) -> Result<()> {
    let fields = expected.fields.len() / expected.traces.len();
    for (thread, (wanted, trace)) in expected.traces.iter().zip(&found.traces).enumerate() {
        let own = thread * fields..(thread + 1) * fields;
        same_words("note", &wanted.slots, &trace.slots)
            .and_then(|()| same_words("count of notes", &[wanted.count as u64], &[trace.count as u64]))
            .and_then(|()| same_words("field", &expected.fields[own.clone()], &found.fields[own]))
            .with_context(|| format!("thread {thread} differs"))?;
    }
    same_words("counter", &expected.counters, &found.counters)
}

fn same_words(what: &str, expected: &[u64], found: &[u64]) -> Result<()> {
    match expected.iter().zip(found).position(|(expected, found)| expected != found) {
        Some(at) => bail!("{what} {at} is {:#x}, and should be {:#x}", found[at], expected[at]),
        None => Ok(()),
    }
}
