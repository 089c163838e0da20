//! Refuses arguments before anything is enqueued.

use crate::prelude::*;
use crate::reduce::is_float;
use std::any::type_name;
use std::cmp::Ordering;

pub fn length(operation: &str, name: &str, actual: usize, expected: usize) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    Err(Error::InvalidInput(format!("{operation}: `{name}` has {actual} elements, but must have {expected}")))
}

pub fn at_most(operation: &str, name: impl std::fmt::Display, actual: usize, limit: usize) -> Result<()> {
    if actual <= limit {
        return Ok(());
    }
    Err(Error::InvalidInput(format!("{operation}: {name} is {actual}, but can be at most {limit}")))
}

pub fn not_empty(operation: &str, name: &str, len: usize) -> Result<()> {
    if len > 0 {
        return Ok(());
    }
    Err(Error::InvalidInput(format!("{operation}: `{name}` has 0 elements, but must have at least 1")))
}

/// How many of the elements of `x` each of those of `y` stands for.
pub fn divides(operation: &str, x: usize, y: usize) -> Result<usize> {
    if x.is_multiple_of(y) {
        return Ok(x / y.max(1));
    }
    Err(Error::InvalidInput(format!("{operation}: `x` has {x} elements, but must have a multiple of the {y} of `y`")))
}

/// Refuses a type for indices or counts that is too narrow for the greatest that there could be.
pub fn holds<I: Integer>(operation: &str, name: &str, greatest: usize) -> Result<()> {
    if greatest <= I::MAX.cast() {
        return Ok(());
    }
    let (ty, most) = (type_name::<I>(), I::MAX);
    Err(Error::InvalidInput(format!("{operation}: `{name}` must hold up to {greatest}, but {ty} holds at most {most}")))
}

/// Refuses a type for sums that would change some element of `_x`'s type.
pub fn widens<T: Scalar, U: Scalar>(operation: &str, _x: &Slice<T>) -> Result<()> {
    let (is_signed, has_sign) = (T::MIN < T::ZERO, U::MIN < U::ZERO);
    let holds = match size_of::<U>().cmp(&size_of::<T>()) {
        Ordering::Less => false,
        Ordering::Equal => {
            type_name::<U>() == type_name::<T>() || !is_float::<U>() && !is_float::<T>() && has_sign == is_signed
        }
        Ordering::Greater => is_float::<U>() || !is_float::<T>() && (has_sign || !is_signed),
    };
    if holds {
        return Ok(());
    }
    let (from, to) = (type_name::<T>(), type_name::<U>());
    Err(Error::InvalidInput(format!("{operation}: the sums are {to}, but must be of a type that holds every {from}")))
}

/// Converts a factor to the type of the sums. It may be rounded as any float is, but not changed by more.
pub fn factor<S: Scalar>(operation: &str, name: &str, value: f64) -> Result<S> {
    let held = value.cast::<S>().cast::<f64>();
    let rule = if !is_float::<S>() {
        (held != value).then(|| "for integers must be an i32".to_owned())
    } else {
        // Only an `f32` can differ from the value.
        let is_lost = held != value && !value.is_nan() && !(held as f32).is_normal();
        is_lost.then(|| format!("for sums in f32 must be 0, or from {:e} to {:e} in size", f32::MIN_POSITIVE, f32::MAX))
    };
    match rule {
        Some(rule) => Err(Error::InvalidInput(format!("{operation}: {name} is {value:?}, but {rule}"))),
        None => Ok(value.cast()),
    }
}
