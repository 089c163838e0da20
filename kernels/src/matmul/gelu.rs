//! GELU, `x * P(X < x)` for a normal `X`, in exact operations alone, so that every device gives the same bits.
//!
//! For `a = |x|`, the tail `P(X > a)` is `exp(-a^2 / 2) * t * tail(2 * t - 1)`, where `t = 1 / (1 + a / 4)`. The polynomials
//! are Chebyshev fits, highest power first: `tail` up to `far`, where the result underflows, and `power` to `2^r` within a half.

#![allow(clippy::approx_constant, reason = "one fitted coefficient is near ln 2")]

use crate::gemm::Sum;
use crate::prelude::*;

#[device]
pub trait Gelu: Sum {
    fn gelu(self) -> Self;
}

/// It is refused before the launch.
#[device]
impl Gelu for i32 {
    fn gelu(self) -> Self {
        self
    }
}

#[device]
fn polynomial<T: Float, const N: usize>(coefficients: [T; N], x: T) -> T {
    let mut sum = coefficients[0];
    #[unroll]
    for at in 1..N {
        sum = sum.mul_add(x, coefficients[at]);
    }
    sum
}

macro_rules! gelu {
    ($float:ident, $bits:ty, far: $far:literal, tail: $tail:expr, power: $power:expr) => {
        #[device]
        impl Gelu for $float {
            fn gelu(self) -> Self {
                let a = self.abs().min($far);
                let (t, exponent) = (1.0 / a.mul_add(0.25, 1.0), a * a * const { -0.5 * std::$float::consts::LOG2_E });
                // A whole power of two could underflow by itself, so it comes in two halves.
                let half = (exponent.round_ties_even() * 0.5).floor();
                let [first, second] = [half, exponent.round_ties_even() - half].map(|power| {
                    $float::from_bits(
                        ((power as i32 + ($float::MAX_EXP - 1)) as $bits) << ($float::MANTISSA_DIGITS - 1),
                    )
                });
                let fraction = polynomial($power, exponent - exponent.round_ties_even());
                let loss = a * t * polynomial($tail, t.mul_add(2.0, -1.0)) * fraction * first * second;
                if self < 0.0 { -loss } else { self - loss }
            }
        }
    };
}

gelu!(f32, u32, far: 15.0,
    tail: [0.00010873251, -0.0004010782, -0.0009206617, 0.0018960832, 0.0151101295, 0.046627656, 0.09678353, 0.1519743, 0.18882129],
    power: [0.00015461445, 0.0013400428, 0.009618057, 0.05550327, 0.2402265, 0.6931472, 1.0]);
gelu!(f64, u64, far: 40.0,
    tail: [-5.343260003204202e-10, 2.9069864714888956e-09, -1.837974751003569e-09, -1.875955384544849e-08, 3.585198883079548e-08, 6.622093583417735e-08, -2.526648381161897e-07, -1.568428946878676e-07, 1.4785383019422715e-06, 1.7911734005859228e-07, -8.785655706940933e-06, -4.770958479727822e-07, 5.777362375506377e-05, 3.333608972239273e-05, -0.00040770460030137236, -0.0008699230935233563, 0.001885047240686353, 0.01509914372284165, 0.046630464489946725, 0.09678435018555112, 0.15197416049297272, 0.18882128260393788],
    power: [2.5733568308756892e-11, 4.456675341049206e-10, 7.054894386348348e-09, 1.0178051192960649e-07, 1.3215486815999978e-06, 1.5252733856293466e-05, 0.00015403530393362755, 0.0013333558146390353, 0.009618129107628484, 0.0555041086648217, 0.24022650695910072, 0.6931471805599453, 1.0]);
