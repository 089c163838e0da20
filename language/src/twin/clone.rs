//! `fill` and `cloned`, which call `Clone` where a device copies.
//!
//! Rust asks that a `Copy` type's `clone` be a copy, but does not hold an impl to that, and nothing tells a derived one
//! from one that is written by hand. So it is tried on samples, and the kernel is refused if one comes back changed.

use super::{Callee, Evidence, Fact, Watch};
use crate::shape::{Describe, Shape};
use std::any::TypeId;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Each small number in every field at once, then the extremes, then noise.
const SMALL_NUMBERS: u64 = 1024;
const SAMPLES: u64 = 4096;
/// A large element gets fewer.
const MOST_BYTES: usize = 1 << 20;

/// The bits for each scalar of one sample.
pub struct Sampler {
    number: u64,
    drawn: u64,
}

impl Sampler {
    pub fn bits(&mut self) -> u64 {
        self.drawn += 1;
        match self.number {
            small @ ..SMALL_NUMBERS => small,
            number if number < SMALL_NUMBERS + 64 => u64::MAX >> (number - SMALL_NUMBERS),
            number => {
                let mixed = (number << 32 | self.drawn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
            }
        }
    }
}

/// Whether a derived element's `Clone` leaves each sample as it is.
pub fn clone_is_a_copy<T: crate::Element>() -> bool {
    let copies = |number| {
        let mut sampler = Sampler { number, drawn: 0 };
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

pub struct CloneOf<T>(PhantomData<T>);

// SAFETY: it is a built-in method with no result, unless it is refused.
unsafe impl<T: Describe> Evidence for CloneOf<T> {
    const FACT: Fact = Fact::Deferred(|| match T::clone_is_a_copy() {
        true => Fact::Builtin(&Shape::Unit),
        false => Fact::Refused("this calls a hand-written `Clone`, which kernels cannot run: assign or use `copied`"),
    });
}

impl<T> Callee for CloneOf<T> {
    fn identity() -> Option<TypeId> {
        None
    }
}

impl<T> Watch<CloneOf<T>> {
    #[inline(always)]
    pub fn cloned<'a, I: Iterator<Item = &'a T>>(self, items: I) -> std::iter::Cloned<I>
    where
        T: Clone + 'a,
    {
        items.cloned()
    }
}
