//! The functions under test, and where they are hard.

use ambidex::math;
use ambidex::prelude::*;
use fastrand::Rng;

pub struct Function {
    pub name: &'static str,
    /// In units in the last place.
    pub bound: f64,
    pub reference: fn(f64, f64) -> f64,
}

/// A row gives the bound, the call, and the reference: on the host, and then in a kernel.
macro_rules! functions {
    (|$a:ident, $b:ident| $($bound:literal, $name:ident $arguments:tt, $on_host:expr, $in_a_kernel:expr;)*) => {
        pub const COUNT: usize = [$($bound),*].len();

        #[allow(unused_variables)]
        pub const FUNCTIONS: [Function; COUNT] =
            [$(Function { name: stringify!($name), bound: $bound, reference: |$a, $b| $on_host }),*];

        #[device]
        pub fn evaluate<T: Float>([$a, $b]: [T; 2]) -> [T; COUNT] {
            [$(math::$name $arguments),*]
        }

        #[device]
        pub fn references([$a, $b]: [f64; 2]) -> [f64; COUNT] {
            [$($in_a_kernel),*]
        }
    };
}

// A device has no `erf` of its own, so there ours in `f64` is the reference for ours in `f32`.
functions! { |a, b|
    2.0, exp(a), a.exp(), a.exp();
    2.0, exp2(a), a.exp2(), a.exp2();
    2.0, exp_m1(a), a.exp_m1(), a.exp_m1();
    2.0, ln(a), a.ln(), a.ln();
    2.0, log2(a), a.log2(), a.log2();
    2.0, ln_1p(a), a.ln_1p(), a.ln_1p();
    4.0, powf(a, b), a.powf(b), a.powf(b);
    2.0, sin(a), a.sin(), a.sin();
    2.0, cos(a), a.cos(), a.cos();
    2.0, tan(a), a.tan(), a.tan();
    2.0, asin(a), a.asin(), a.asin();
    2.0, acos(a), a.acos(), a.acos();
    2.0, atan(a), a.atan(), a.atan();
    2.0, atan2(a, b), a.atan2(b), a.atan2(b);
    2.0, tanh(a), a.tanh(), a.tanh();
    2.0, erf(a), libm::erf(a), math::erf(a);
    4.0, erfc(a), libm::erfc(a), math::erfc(a);
}

#[device]
pub fn least_normal<T: Float>() -> T {
    (T::from_f32(4.0) - (T::EPSILON + T::EPSILON)) / T::MAX
}

/// Each pair of special values, and then random pairs.
pub fn inputs<T: Float>(len: usize) -> Vec<[T; 2]> {
    let ordinary = [0.0, 0.5, 1.0, 2.0, 3.0, 0.1, 1e30, f64::INFINITY, f64::NAN, std::f64::consts::FRAC_PI_2];
    let extreme = [
        T::MAX,
        least_normal::<T>(),
        least_normal::<T>() * T::EPSILON,
        T::ONE + T::EPSILON,
        T::ONE / T::EPSILON + T::ONE,
    ];
    let edges: Vec<_> = ordinary.map(f64::cast::<T>).into_iter().chain(extreme).flat_map(|x| [x, -x]).collect();
    let (pairs, rng) = (edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])), &mut Rng::with_seed(1));
    pairs.chain((0..len).map(|_| random_pair(rng))).collect()
}

fn random_pair<T: Float>(rng: &mut Rng) -> [T; 2] {
    let a = random::<T>(rng);
    // A power of any size that the type holds.
    let exponent = (2.1 * rng.f64() - 1.1) * T::MAX.cast::<f64>().ln() / a.cast::<f64>().abs().ln();
    [a, [random(rng), exponent.cast(), exponent.round().cast()][rng.usize(..3)]]
}

fn random<T: Float>(rng: &mut Rng) -> T {
    let (sign, fraction) = (if rng.bool() { 1.0 } else { -1.0 }, rng.f64());
    match rng.u8(..5) {
        0 => bytemuck::pod_read_unaligned(&rng.u64(..).to_le_bytes()[..size_of::<T>()]),
        1 => (sign * fraction).cast(),
        2 => (sign * (1.0 + (fraction - 0.5) * 2_f64.powi(-rng.i32(0..24)))).cast(),
        3 => (sign * (rng.u64(..) >> rng.u32(24..64)) as f64 * std::f64::consts::FRAC_PI_2).cast(),
        _ => (sign * fraction * 2_f64.powi(rng.i32(-8..11))).cast(),
    }
}
