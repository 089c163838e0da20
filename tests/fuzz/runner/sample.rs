//! Random inputs that favour the edges of each type.

use crate::library::{Colour, Pair, Reach, Slope, quiet};
use ambidex::half::f16;
use fastrand::Rng;

pub struct Sampler {
    random: Rng,
    /// Some inputs are all small numbers, or nearly every one would overflow somewhere.
    small_percent: u8,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self { small_percent: [100, 70, 30, 10][random.usize(..4)], random }
    }

    fn is_small(&mut self) -> bool {
        self.random.u8(..100) < self.small_percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn integer(&mut self, bits: u32, signed: bool) -> u64 {
        if self.is_small() {
            return self.random.i64(if signed { -4 } else { 0 }..12) as u64;
        }
        let (any, shift) = (self.random.u64(..), self.random.u32(..bits));
        let edge: u64 = self.pick(&[0, 1 << (bits - 1), 1 << shift]);
        let near_edge = edge.wrapping_add_signed(self.random.i64(-1..=1));
        self.pick(&[near_edge, near_edge, any, any >> (63 - shift)])
    }

    fn float(&mut self, any_bits: f64, limits: [f64; 3]) -> f64 {
        if self.is_small() {
            return f64::from(self.random.i8(-12..24)) / self.pick(&[1.0, 2.0, 10.0]);
        }
        let special = self.pick(&[0.0, 0.499_999_97, f64::INFINITY, f64::NAN, limits[0], limits[1], limits[2]]);
        // Where casts to integers saturate, and where floats stop holding every integer.
        let power =
            2_f64.powi(self.pick(&[7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 63, 64])) - self.pick(&[0.0, 0.5, 1.0]);
        let ordinary = self.random.f64() * 300.0;
        self.pick(&[special, power, ordinary, any_bits]) * self.pick(&[1.0, -1.0])
    }
}

pub trait Sample: Copy {
    fn sample(sampler: &mut Sampler) -> Self;
}

/// A struct, whose fields are compared one by one.
pub trait Fields: Sample {
    fn push_fields(&self, words: &mut Vec<u64>);
}

macro_rules! sampled {
    ($name:ident: $($field:tt)*) => {
        impl $crate::sample::Sample for $name {
            fn sample(sampler: &mut $crate::sample::Sampler) -> Self {
                Self { $($field: $crate::sample::Sample::sample(sampler)),* }
            }
        }

        impl $crate::sample::Fields for $name {
            fn push_fields(&self, words: &mut Vec<u64>) {
                $(words.push($crate::library::Bits::bits(self.$field));)*
            }
        }
    };
}
pub(crate) use sampled;

macro_rules! samples {
    ($($type:ty),* => |$sampler:ident| $value:expr) => {$(
        impl Sample for $type {
            fn sample($sampler: &mut Sampler) -> Self {
                $value
            }
        }
    )*};
}
samples!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |from| from.integer(Self::BITS, Self::MIN != 0) as _);
samples!(bool => |from| from.random.bool());
samples!(Colour => |from| from.pick(&[Self::Red, Self::Green, Self::Blue]));
samples!(Slope => |from| from.pick(&[Self::Down, Self::Flat, Self::Up]));
samples!(Reach => |from| from.pick(&[Self::Near, Self::Far]));
samples!(f16, f32, f64 => |from| {
    let any = Self::from_bits(from.random.u64(..) as _);
    let limits = [Self::MAX, Self::MIN_POSITIVE, Self::from_bits(1)].map(f64::from);
    quiet(ambidex::Scalar::cast(from.float(ambidex::Scalar::cast(any), limits)))
});

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(sampler: &mut Sampler) -> Self {
        let mut elements = [T::sample(sampler); N];
        for element in &mut elements[1..] {
            *element = T::sample(sampler);
        }
        elements
    }
}

impl<T: Sample> Sample for Pair<T> {
    fn sample(sampler: &mut Sampler) -> Self {
        Self { x: T::sample(sampler), y: T::sample(sampler) }
    }
}
