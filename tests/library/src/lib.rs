//! Kernel code that the language tests use from another crate.
//!
//! It allows no lint, so building it and running clippy on it also show that what the macros write trips none.

#![forbid(unsafe_code)]
#![deny(missing_docs, clippy::pedantic)]
#![deny(missing_debug_implementations, rust_2018_idioms, unreachable_pub, unused_qualifications)]

use ambidex::prelude::*;
use std::ops::{Add, AddAssign, Mul};

/// A point of the plane.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub struct Point<T> {
    /// Across.
    pub x: T,
    /// Up.
    pub y: T,
}

#[device]
impl<T: Scalar> Point<T> {
    /// The point at `x` and `y`.
    pub fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }
}

#[device]
impl<T: Scalar> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

#[device]
impl<T: Scalar> AddAssign for Point<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device]
impl<T: Scalar> Mul<T> for Point<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// Which side of zero a number is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
#[repr(i8)]
pub enum Sign {
    /// Below.
    Negative = -1,
    /// Neither.
    Zero,
    /// Above.
    Positive,
}

/// The sign of `number`.
#[device]
#[must_use]
pub fn sign(number: i32) -> Sign {
    match number {
        ..0 => Sign::Negative,
        0 => Sign::Zero,
        _ => Sign::Positive,
    }
}

/// Random numbers, from a field, a constant and a helper that other crates cannot name.
#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
pub struct Random(u32);

const MULTIPLIER: u32 = 747_796_405;

#[device]
fn scramble(state: u32) -> u32 {
    state.wrapping_mul(MULTIPLIER).rotate_left(13) ^ 0x9e37_79b9
}

#[device]
impl Random {
    /// The sequence that `seed` starts.
    #[must_use]
    pub fn new(seed: i32) -> Self {
        Self(seed.cast_unsigned())
    }

    /// The next number.
    pub fn draw(&mut self) -> u32 {
        self.0 = scramble(self.0);
        self.0
    }
}

/// A way to make one number of many.
#[device]
pub trait Combine {
    /// What no numbers make.
    const EMPTY: i32;

    /// What two numbers make.
    fn pair(left: i32, right: i32) -> i32;

    /// What all of `numbers` make.
    #[must_use]
    fn all(numbers: &[i32]) -> i32 {
        let mut total = Self::EMPTY;
        for &number in numbers {
            total = Self::pair(total, number);
        }
        total
    }
}

/// Combines by adding.
#[derive(Debug)]
pub struct Sum;

#[device]
impl Combine for Sum {
    const EMPTY: i32 = 0;

    fn pair(left: i32, right: i32) -> i32 {
        left + right
    }
}

/// The line on which [`element`] faults.
pub const ELEMENT_LINE: u32 = line!() + 6;

/// `numbers[index]`.
#[device]
#[must_use]
pub fn element(numbers: &[i32], index: usize) -> i32 {
    numbers[index]
}

/// Combines each row of `WIDTH` numbers.
#[kernel]
pub fn combine_rows<C: Combine, const WIDTH: usize>(thread: Thread, numbers: &[i32], totals: &mut [i32]) {
    let start = thread.index() * WIDTH;
    totals[thread.index()] = C::all(&numbers[start..start + WIDTH]);
}

/// Adds the squared lengths of `points`, each rounded down, to `total[0]`.
#[kernel(group = 64)]
pub fn add_squares<T: Float>(thread: Thread, points: &[Point<T>], total: &[Atomic<u32>]) {
    let mut sums = thread.shared::<u32, 2>();
    let square = if let Some(&point) = points.get(thread.index()) { point.dot(point).cast() } else { 0 };
    let sum = thread.subgroup_sum(square);
    if thread.lane() == 0 {
        sums[thread.subgroup_index()] = sum;
    }
    thread.barrier();
    if thread.local_index() == 0 {
        #[unroll]
        for subgroup in 0..2 {
            assert!(sums[subgroup] < u32::MAX, "subgroup {subgroup} has a point that is too far out");
            total[0].fetch_add(sums[subgroup]);
        }
    }
}

/// Multiplies each of `numbers` by `factor`.
#[kernel(fast_math)]
pub fn scale<T: Scalar>(thread: Thread, numbers: &mut [T], factor: T) {
    numbers[thread.index()] *= factor;
}
