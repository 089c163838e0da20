//! The values at which operations go wrong.

use ambidex::prelude::*;
use fastrand::Rng;

pub trait Operand: Scalar {
    /// The most telling come first, as an operation on three values takes only those.
    fn edges() -> Vec<Self>;
    fn random(rng: &mut Rng) -> Self;
}

/// Shift distances and exponents, around each width.
pub const AMOUNTS: [u32; 19] = [0, 1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 256, u32::MAX];

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Operand for $integer {
            fn edges() -> Vec<Self> {
                let (min, max, bits) = (Self::MIN as i128, Self::MAX as i128, Self::BITS as i128);
                let (root, half) = (max.isqrt(), 1 << (bits / 2));
                let mut edges = vec![0, 1, -1, 2, min, max, min + 1, max - 1, -2, 3, -7, 10, bits - 1, bits];
                edges.extend([max / 2, max / 2 + 1, max / 2 + 2, root, root + 1, -root - 1, half - 1, half, -half]);
                edges.extend([127, 128, 255, 256, 2049, 65_519, 65_520, 1 << 31, 0x0123_4567_89ab_cdef]);
                // Ties for `f32` and `f64`, and a value that rounds wrongly to `f32` by way of `f64`.
                edges.extend([(1 << 24) + 1, (1 << 24) + 3, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1]);
                let mut distinct = Vec::new();
                for edge in edges {
                    if !distinct.contains(&(edge as Self)) {
                        distinct.push(edge as Self);
                    }
                }
                distinct
            }

            fn random(rng: &mut Rng) -> Self {
                rng.u64(..) as Self >> rng.u32(..Self::BITS)
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! floats {
    ($($float:ty: $bits:ty),*) => {$(
        impl Operand for $float {
            fn edges() -> Vec<Self> {
                let least = Self::from_bits(1);
                let mut sizes = vec![Self::ZERO, Self::ONE, Self::INFINITY, Self::NAN, Self::MAX, least];
                let ordinary = [0.1, 1.5, 2.5, 3.0, 7.5, 300.0, 1e20, 65_519.0, std::f64::consts::PI];
                sizes.extend(ordinary.map(f64::cast::<Self>));
                // Where rounding turns, where each integer type ends, and where narrower floats do.
                let powers = [-150, -25, -1, 0, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 128];
                let turning = powers.map(|power| 2_f64.powi(power).cast::<Self>());
                for size in turning.into_iter().chain([Self::MIN_POSITIVE]) {
                    if size.is_finite() && size > least {
                        sizes.extend([size.to_bits() - 1, size.to_bits(), size.to_bits() + 1].map(Self::from_bits));
                    }
                }
                sizes.into_iter().flat_map(|size| [size, -size]).collect()
            }

            fn random(rng: &mut Rng) -> Self {
                match rng.u8(..3) {
                    0 => Self::from_bits(rng.u64(..) as $bits),
                    1 => (rng.f64() * 2.0 - 1.0).cast(),
                    _ => ((rng.f64() - 0.5) * 2_f64.powi(rng.i32(-8..12))).cast(),
                }
            }
        }
    )*};
}
floats!(f16: u16, bf16: u16, f32: u32, f64: u64);
