//! `clone`, `fill` and `cloned`, which call `Clone` where a device copies.
//!
//! Rust asks that a `Copy` type's `clone` be a copy, but does not hold an impl to that, and nothing tells a derived one
//! from one that is written by hand. So it is tried on samples, and the kernel is refused if one comes back changed.

use super::{Condition, identity_of};
use crate::base::{Describe, Element, Sampler};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

const SAMPLES: u64 = 4096;
/// A large element gets fewer.
const MOST_BYTES: usize = 1 << 20;

/// Whether a derived element's `Clone` leaves each sample as it is.
pub fn clone_is_a_copy<T: Element>() -> bool {
    let copies = |number| {
        let mut sampler = Sampler::new(number);
        let (value, mut other) = (T::element_sample(&mut sampler), T::element_sample(&mut sampler));
        other.clone_from(&value);
        let expected = value.described_value();
        #[allow(clippy::clone_on_copy, reason = "it is `clone` that is tried")]
        let clone = value.clone();
        clone.described_value() == expected && other.described_value() == expected
    };
    let step = (SAMPLES as usize * size_of::<T>()).div_ceil(MOST_BYTES).max(1);
    catch_unwind(AssertUnwindSafe(|| (0..SAMPLES).step_by(step).all(copies))).unwrap_or(false)
}

/// Whether `x.clone()` reaches `Clone`'s method, given what `T::clone` names, and not an inherent one.
pub fn is_clones_own<T: Clone>(named: impl Sized) -> bool {
    identity_of(named) == identity_of(T::clone)
}

pub struct CloneOf<T>(PhantomData<T>);

impl<T: Describe> Condition for CloneOf<T> {
    fn refusal() -> Option<&'static str> {
        (!T::clone_is_a_copy()).then_some(
            "this calls a hand-written `clone`, which kernels cannot run: assign, use `copied`, or derive `Clone` below `#[device]`",
        )
    }
}
