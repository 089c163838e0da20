//! The operators for numbers, and the one that a closure makes.

use crate::inputs::Zip;
use crate::map::Map;
use crate::prelude::*;
use crate::reduce::operator::{Operator, Reduction, ScanCall, is_float};
use crate::reduce::terms::Terms;
use crate::sums;

/// Addition. With it, [`reduce`](crate::ops::reduce) is [`sum`](crate::ops::sum), and the scans are the running sums.
///
/// Integers never wrap, in any profile. Its own `combine` panics if they overflow.
#[derive(Clone, Copy, Debug, Element)]
pub struct Sum;

#[device]
impl<T: Scalar> Operator<T> for Sum {
    const COMMUTES: bool = true;

    fn identity(self) -> T {
        T::ZERO
    }

    fn combine(self, earlier: T, later: T) -> T {
        let sum = earlier.wrapping_add(later);
        assert!(!has_wrapped(earlier, later, sum), "{earlier} + {later} overflows: use `sum_as`, or `WrappingSum`");
        sum
    }

    #[host_only]
    fn enqueue_reduction(self, reduction: impl Reduction<T, T>) -> Result<()> {
        sums::checked_sum(reduction)
    }

    #[host_only]
    fn fetch_reduction<Z: Zip>(self, terms: Terms<Z, impl Map<Z::Item, T>>) -> Result<T> {
        sums::fetch_sum(terms)
    }

    #[host_only]
    fn enqueue_scan(self, call: ScanCall<T, T>) -> Result<()> {
        sums::running_sum(call)
    }
}

/// Whether the wrapping sum of two numbers is not the true one.
#[device]
pub(crate) fn has_wrapped<T: Scalar>(earlier: T, later: T, sum: T) -> bool {
    !const { is_float::<T>() } && (sum < earlier) != (later < T::ZERO)
}

/// Addition in which integers wrap. For floats it is [`Sum`].
#[derive(Clone, Copy, Debug, Element)]
pub struct WrappingSum;

#[device]
impl<T: Scalar> Operator<T> for WrappingSum {
    const COMMUTES: bool = true;
    const IS_EXACT: bool = !is_float::<T>();

    fn identity(self) -> T {
        T::ZERO
    }

    fn combine(self, earlier: T, later: T) -> T {
        earlier.wrapping_add(later)
    }

    #[host_only]
    fn enqueue_reduction(self, reduction: impl Reduction<T, T>) -> Result<()> {
        sums::wrapping_sum(reduction)
    }

    #[host_only]
    fn enqueue_scan(self, call: ScanCall<T, T>) -> Result<()> {
        sums::wrapping_running_sum(call)
    }
}

/// The lesser, as for [`min`](crate::ops::min). The identity is an integer's `MAX`, and for floats a NaN.
#[derive(Clone, Copy, Debug, Element)]
pub struct Min;

#[device]
impl<T: Scalar> Operator<T> for Min {
    const COMMUTES: bool = true;
    const IS_EXACT: bool = !is_float::<T>();

    fn identity(self) -> T {
        if const { is_float::<T>() } { f32::NAN.cast() } else { T::MAX }
    }

    fn combine(self, earlier: T, later: T) -> T {
        earlier.min(later)
    }
}

/// The greater, as for [`max`](crate::ops::max). The identity is an integer's `MIN`, and for floats a NaN.
#[derive(Clone, Copy, Debug, Element)]
pub struct Max;

#[device]
impl<T: Scalar> Operator<T> for Max {
    const COMMUTES: bool = true;
    const IS_EXACT: bool = !is_float::<T>();

    fn identity(self) -> T {
        if const { is_float::<T>() } { f32::NAN.cast() } else { T::MIN }
    }

    fn combine(self, earlier: T, later: T) -> T {
        earlier.max(later)
    }
}

/// Makes an operator of a `device_fn!` that combines an earlier value with a later one.
///
/// It must be associative, and the identity must leave the other operand as it is on either side.
pub fn operator<T: Element>(identity: T, combine: impl Map<(T, T), T>) -> impl Operator<T> {
    FromFunction { identity, combine }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct FromFunction<T, F> {
    identity: T,
    combine: F,
}

#[device]
impl<T: Element, F: Map<(T, T), T>> Operator<T> for FromFunction<T, F> {
    fn identity(self) -> T {
        self.identity
    }

    fn combine(self, earlier: T, later: T) -> T {
        self.combine.apply((earlier, later))
    }
}
