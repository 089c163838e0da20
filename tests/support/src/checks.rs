//! Assertions that say what differed, and that fail with an error so that a case can be run to see it fail.

use anyhow::{Result, bail, ensure};
use std::fmt::Debug;
use std::panic::Location;

/// The wrong data, as opposed to a call that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}: {1}")]
pub struct Mismatch(&'static Location<'static>, String);

#[track_caller]
pub fn ensure_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    let difference = match actual.iter().zip(expected).position(|(actual, expected)| actual != expected) {
        Some(at) => format!("element {at} of {} is {:?}, not {:?}", actual.len(), actual[at], expected[at]),
        None => format!("there are {} elements, not {}", actual.len(), expected.len()),
    };
    Err(Mismatch(Location::caller(), difference).into())
}

#[track_caller]
pub fn ensure_all<T: PartialEq + Debug + Clone>(actual: &[T], expected: T) -> Result<()> {
    ensure!(!actual.is_empty(), "{}: there is nothing to check", Location::caller());
    ensure_same(actual, &vec![expected; actual.len()])
}

/// The call must have failed, with a message that has each fact in it, and not as part of a longer word or number.
#[track_caller]
pub fn ensure_refused<T>(result: ambidex::Result<T>, facts: &[&dyn ToString]) -> Result<()> {
    let caller = Location::caller();
    let Err(error) = result else { bail!("{caller}: the call succeeded") };
    let message = error.to_string();
    for fact in facts.iter().map(|fact| fact.to_string()) {
        let stands_alone = |(at, _)| {
            !message[..at].ends_with(char::is_alphanumeric)
                && !message[at + fact.len()..].starts_with(char::is_alphanumeric)
        };
        ensure!(message.match_indices(&fact).any(stands_alone), "{caller}: `{fact}` is missing from: {message}");
    }
    Ok(())
}

#[track_caller]
pub fn expect_fault<T>(result: ambidex::Result<T>) -> Result<ambidex::Fault> {
    match result {
        Err(ambidex::Error::Fault(fault)) => Ok(fault),
        Err(other) => bail!("{}: expected a fault, got: {other}", Location::caller()),
        Ok(_) => bail!("{}: expected a fault, but the call succeeded", Location::caller()),
    }
}
