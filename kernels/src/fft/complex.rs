//! The kernels' complex numbers, and how they lie in slices of floats.
//!
//! Kernels take floats, as `num_complex`'s type is aligned only as its parts are, and would be moved in two halves. Its
//! product rounds twice where this one is fused.

use super::precision::Precision;
use crate::prelude::*;
use std::ops::{Add, Sub};

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Complex<T> {
    pub re: T,
    pub im: T,
}

#[device]
impl<T: Precision> Add for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

#[device]
impl<T: Precision> Sub for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<T: Precision> Complex<T> {
    pub const ZERO: Self = Self { re: T::ZERO, im: T::ZERO };
}

#[device]
impl<T: Precision> Complex<T> {
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { re: self.re.mul_add(other.re, -(self.im * other.im)), im: self.re.mul_add(other.im, self.im * other.re) }
    }

    #[inline(always)]
    pub fn times_minus_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    /// A forward transform between two of these is an inverse one. Unlike a conjugate, it makes no negative zeros.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { re: self.im, im: self.re }
    }
}

/// Whether its pairs of floats can each be moved at once.
pub fn is_aligned<T: Precision>(floats: &Slice<T>) -> bool {
    floats.offset().is_multiple_of(2)
}

/// # Safety
///
/// The slice has complex number `at`, and [`is_aligned`].
#[device]
#[inline(always)]
pub unsafe fn read<T: Precision>(floats: &[T], at: u32) -> Complex<T> {
    // SAFETY: by this function's contract.
    let [re, im] = unsafe { floats.load_wide_unchecked::<2>((at as usize) << 1) };
    Complex { re, im }
}

/// # Safety
///
/// As for [`read`].
#[device]
#[inline(always)]
pub unsafe fn write<T: Precision>(floats: &mut [T], at: u32, value: Complex<T>) {
    // SAFETY: by this function's contract.
    unsafe { floats.store_wide_unchecked((at as usize) << 1, [value.re, value.im]) };
}

/// `start + index * step`. Plans keep every position that is used below 2^32, so a debug build need not check each.
#[device]
#[inline(always)]
pub fn nth(start: u32, index: u32, step: u32) -> u32 {
    start.wrapping_add(index.wrapping_mul(step))
}
