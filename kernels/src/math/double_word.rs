//! Numbers of twice the precision, as the unevaluated sum of two floats.

use super::real::Real;
use crate::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct DoubleWord<T> {
    pub high: T,
    pub low: T,
}

#[device]
impl<T: Real> DoubleWord<T> {
    #[inline(always)]
    pub fn of(high: T) -> Self {
        Self { high, low: T::ZERO }
    }

    /// The exact sum, by 2Sum.
    #[inline(always)]
    pub fn exact_sum(a: T, b: T) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// The same by Fast2Sum, which needs `larger` to be zero or no smaller in magnitude.
    #[inline(always)]
    pub fn ordered_sum(larger: T, smaller: T) -> Self {
        let high = larger + smaller;
        Self { high, low: smaller - (high - larger) }
    }

    #[inline(always)]
    pub fn exact_product(a: T, b: T) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let sum = Self::exact_sum(self.high, other.high);
        Self::ordered_sum(sum.high, sum.low + (self.low + other.low))
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let Self { high, low } = Self::exact_product(self.high, other.high);
        Self { high, low: self.high.mul_add(other.low, self.low.mul_add(other.high, low)) }
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        let high = self.high / other.high;
        let remainder = (-high).mul_add(other.low, (-high).mul_add(other.high, self.high) + self.low);
        Self { high, low: remainder / other.high }
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }

    #[inline(always)]
    pub fn rounded(self) -> T {
        self.high + self.low
    }
}
