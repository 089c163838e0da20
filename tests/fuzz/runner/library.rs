//! What every program may use. It is compiled once, which keeps programs small.

pub(crate) use crate::program::{COUNTERS, group_program, plain_program};
pub(crate) use crate::sample::sampled;
pub(crate) use crate::subgroup;
pub use ambidex::prelude::*;
use std::ops::{Add, Index, IndexMut, Mul, Neg, SubAssign};

/// The values that a thread has noted, in order. Past the last slot they are mixed into the earlier ones.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Trace {
    pub count: usize,
    pub slots: [u64; 32],
}

/// Makes a value, and the moment at which it was computed, part of the result.
#[device]
pub fn note<T: Bits>(value: T, trace: &mut Trace) -> T {
    let slot = &mut trace.slots[trace.count % 32];
    *slot = mix(*slot, value.bits());
    trace.count = trace.count.wrapping_add(1);
    value
}

#[device]
pub fn mix(earlier: u64, next: u64) -> u64 {
    earlier.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(next) ^ (earlier >> 29)
}

/// The same NaN in place of any.
#[device]
pub fn quiet<T: Float>(value: T) -> T {
    if value.is_nan() { T::NAN } else { value }
}

#[device]
pub fn exchange<T: Copy>(value: T, place: &mut T) -> T {
    let old = *place;
    *place = value;
    old
}

#[device]
pub fn cyclic<T>(index: usize, items: &mut [T]) -> &mut T {
    &mut items[index % items.len()]
}

#[device]
pub trait Bits: Copy {
    /// All of a scalar, or a hash of the parts of anything else.
    fn bits(self) -> u64;
}

macro_rules! bits {
    ($($type:ty),* => |$this:ident| $bits:expr) => {$(
        #[device]
        impl Bits for $type {
            fn bits($this) -> u64 {
                $bits
            }
        }
    )*};
}
bits!(u8, u16, u32, usize, i8, i16, i32, i64, isize, bool, Colour, Slope, Reach => |self| self as u64);
bits!(u64 => |self| self);
bits!(f16, f32 => |self| u64::from(quiet(self).to_bits()));
bits!(f64 => |self| quiet(self).to_bits());

#[device]
impl<T: Bits, const N: usize> Bits for [T; N] {
    fn bits(self) -> u64 {
        let mut hash = 0;
        for element in self {
            hash = mix(hash, element.bits());
        }
        hash
    }
}

#[device]
impl<A: Bits, B: Bits> Bits for (A, B) {
    fn bits(self) -> u64 {
        mix(self.0.bits(), self.1.bits())
    }
}

#[device]
impl<T: Bits> Bits for Option<T> {
    fn bits(self) -> u64 {
        let Some(value) = self else { return 0 };
        mix(1, value.bits())
    }
}

#[device]
impl<T: Bits, E: Bits> Bits for Result<T, E> {
    fn bits(self) -> u64 {
        match self {
            Ok(value) => mix(1, value.bits()),
            Err(error) => mix(2, error.bits()),
        }
    }
}

#[derive(Clone, Copy, Element, PartialEq, PartialOrd)]
#[repr(u8)]
pub enum Colour {
    Red,
    Green,
    Blue = 200,
}

#[derive(Clone, Copy, Element, PartialEq, PartialOrd)]
#[repr(i16)]
pub enum Slope {
    Up = 300,
    Down = -1,
    Flat,
}

#[derive(Clone, Copy, Element, PartialEq, PartialOrd)]
#[repr(u64)]
pub enum Reach {
    Near,
    Far = 0x8000_0001_0000_0000,
}

/// Its operators treat their two sides differently, so that swapping them shows. None of them can panic.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Pair<T> {
    pub x: T,
    pub y: T,
}

#[device]
impl<T: Bits + Element> Bits for Pair<T> {
    fn bits(self) -> u64 {
        (self.x, self.y).bits()
    }
}

#[device]
impl<T: Scalar> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x.wrapping_add(other.y), y: self.y.wrapping_sub(other.x) }
    }
}

#[device]
impl<T: Scalar> Mul<T> for Pair<T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self { x: self.x.wrapping_mul(factor), ..self }
    }
}

#[device]
impl<T: Scalar> Neg for Pair<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { x: self.y, y: self.x }
    }
}

#[device]
impl<T: Scalar> SubAssign for Pair<T> {
    fn sub_assign(&mut self, other: Self) {
        self.x = self.x.wrapping_sub(other.x);
        self.y = other.y.wrapping_sub(self.x);
    }
}

#[device]
impl<T: Scalar> PartialEq for Pair<T> {
    fn eq(&self, other: &Self) -> bool {
        self.x <= other.y
    }
}

#[device]
impl<T: Scalar> From<T> for Pair<T> {
    fn from(x: T) -> Self {
        Self { x, y: T::ONE }
    }
}

/// A trait with an associated type, a constant and a provided method.
#[device]
pub trait Fold {
    type Item: Scalar;
    const WEIGHT: u8;

    fn ends(&self) -> (Self::Item, Self::Item);

    fn folded(&self) -> Self::Item {
        let (first, last) = self.ends();
        first.wrapping_mul(Self::WEIGHT.cast()).wrapping_add(last)
    }
}

#[device]
impl<T: Scalar> Fold for Pair<T> {
    type Item = T;
    const WEIGHT: u8 = 3;

    fn ends(&self) -> (T, T) {
        (self.x, self.y)
    }
}

#[device]
pub fn twice<A, R>((first, second): (A, A), mut function: impl FnMut(A) -> R) -> R {
    function(first);
    function(second)
}

#[device]
#[derive(Clone, Copy)]
pub enum Choice<T> {
    Neither,
    One(T),
    Tagged { tag: u8, value: T },
}

#[device]
impl<T: Copy> Choice<T> {
    pub fn turned(mut self) -> Self {
        match &mut self {
            &mut Self::One(value) => self = Self::Tagged { tag: 5, value },
            Self::Tagged { tag, .. } => *tag /= 16,
            Self::Neither => {}
        }
        self
    }
}

/// A slice whose indices start anywhere and go round.
#[device]
pub struct Ring<'a, T> {
    pub start: usize,
    pub items: &'a mut [T],
}

#[device]
impl<T> Ring<'_, T> {
    pub fn turn(&mut self) {
        self.start = self.start.wrapping_add(1);
    }
}

#[device]
impl<T> Index<usize> for Ring<'_, T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.items[self.start.wrapping_add(at) % self.items.len()]
    }
}

#[device]
impl<T> IndexMut<usize> for Ring<'_, T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        cyclic(self.start.wrapping_add(at), self.items)
    }
}
