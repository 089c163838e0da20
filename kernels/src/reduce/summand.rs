//! What sums add up: numbers, and products of two.

use super::exact::{Digits, digits_of_number, digits_of_product};
use super::operator::Convert;
use crate::inputs::{Zip, Zipped};
use crate::prelude::*;

#[device]
pub trait Summand: Element {
    /// What its exact value takes, if that is an integer.
    const BYTES: usize;

    /// Integers wrap, and a product of floats is rounded.
    fn value_as<S: Scalar>(summand: Self) -> S;

    fn digits<const N: usize>(summand: Self) -> Digits<N>;
}

#[device]
impl<T: Scalar> Summand for T {
    const BYTES: usize = size_of::<T>();

    fn value_as<S: Scalar>(summand: T) -> S {
        summand.cast()
    }

    fn digits<const N: usize>(summand: T) -> Digits<N> {
        digits_of_number(summand)
    }
}

/// As a [`Zip`], it pairs the elements of two slices.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Factors<T>(pub T, pub T);

#[device]
impl<T: Scalar> Summand for Factors<T> {
    const BYTES: usize = 2 * size_of::<T>();

    fn value_as<S: Scalar>(summand: Self) -> S {
        summand.0.cast::<S>().wrapping_mul(summand.1.cast())
    }

    fn digits<const N: usize>(summand: Self) -> Digits<N> {
        digits_of_product(summand.0, summand.1)
    }
}

#[device]
impl<T: Scalar> Zip for Factors<T> {
    type A = T;
    type B = T;
    type C = u8;
    type D = u8;
    type Item = Self;

    const COLUMNS: usize = 2;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> Self {
        Factors(inputs.a[at], inputs.b[at])
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [Self; N] {
        let (a, b) = (inputs.a.load_wide::<N>(start), inputs.b.load_wide::<N>(start));
        std::array::from_fn(|at| Factors(a[at], b[at]))
    }
}

pub struct Cast;

#[device]
impl<T: Summand, S: Scalar> Convert<T, S> for Cast {
    fn convert(x: T) -> S {
        T::value_as::<S>(x)
    }
}
