//! The operators for numbers.

use crate::prelude::*;
use crate::reduce::operator::{Operator, Reduce, ReduceInto, Scan, is_float};
use crate::sums;

/// Addition. With it, [`reduce`](crate::reduce) is [`sum`](crate::sum), and the scans are the running sums.
///
/// Integers never wrap, in any profile. Its own `combine` panics if they overflow.
#[derive(Clone, Copy, Debug, Element)]
pub struct Sum;

#[device]
impl<T: Scalar> Operator<T> for Sum {
    const COMMUTES: bool = true;
    const REDUCE: Option<Reduce<T>> = Some(sums::sum);
    const REDUCE_INTO: Option<ReduceInto<T>> = Some(sums::sum_into);
    const SCAN: Option<Scan<T>> = Some(sums::running_sum);

    fn identity(self) -> T {
        T::ZERO
    }

    fn combine(self, earlier: T, later: T) -> T {
        let sum = earlier.wrapping_add(later);
        assert!(!has_wrapped(earlier, later, sum), "{earlier} + {later} overflows: use `sum_as`, or `WrappingSum`");
        sum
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
    const REDUCE_INTO: Option<ReduceInto<T>> = Some(sums::wrapping_sum_into);
    const SCAN: Option<Scan<T>> = Some(sums::wrapping_running_sum);

    fn identity(self) -> T {
        T::ZERO
    }

    fn combine(self, earlier: T, later: T) -> T {
        earlier.wrapping_add(later)
    }
}

/// The lesser, as for [`min`](crate::min). The identity is an integer's `MAX`, and for floats a NaN.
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

/// The greater, as for [`max`](crate::max). The identity is an integer's `MIN`, and for floats a NaN.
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
