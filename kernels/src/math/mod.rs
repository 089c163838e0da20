//! Math functions that give the same bits on every backend, and in plain host code.
//!
//! They are made of exact operations in a fixed order, where the methods, such as `x.sin()`, are each device's own. Each is
//! within 2 units in the last place of the true value, or 4 for [`powf`] and [`erfc`], and follows Rust at zeros, infinities
//! and NaN. `f32` needs no `f64`. `f16` and `bf16` compute in `f32` and round the result.

mod argument_reduction;
#[rustfmt::skip]
mod constants;
mod double_word;
mod error_function;
mod exponential;
mod inverse_trigonometry;
mod logarithm;
mod power;
mod real;
mod trigonometry;

pub(crate) use double_word::DoubleWord;
pub(crate) use logarithm::ln_of_positive;
pub(crate) use real::Real;
pub(crate) use trigonometry::turned;

use crate::prelude::*;

macro_rules! functions {
    ($($(#[$doc:meta])* $module:ident::$name:ident($($parameter:ident),*);)*) => {$(
        $(#[$doc])*
        #[device]
        #[inline(always)]
        pub fn $name<T: Float>($($parameter: T),*) -> T {
            if const { size_of::<T>() == 8 } {
                $module::$name::<f64>($($parameter.cast()),*).cast()
            } else {
                $module::$name::<f32>($($parameter.cast()),*).cast()
            }
        }
    )*};
}

functions! {
    /// `e` to the power `x`.
    exponential::exp(x);
    /// 2 to the power `x`.
    exponential::exp2(x);
    /// `exp(x) - 1`, with all its digits near zero.
    exponential::exp_m1(x);
    /// The hyperbolic tangent.
    exponential::tanh(x);
    /// The natural logarithm.
    logarithm::ln(x);
    /// The logarithm to base 2.
    logarithm::log2(x);
    /// `ln(1 + x)`, with all its digits near zero.
    logarithm::ln_1p(x);
    /// `x` to the power `y`.
    power::powf(x, y);
    /// The tangent of an angle in radians.
    trigonometry::tan(x);
    /// The arcsine, from `-π/2` to `π/2`.
    inverse_trigonometry::asin(x);
    /// The arccosine, from 0 to `π`.
    inverse_trigonometry::acos(x);
    /// The angle of the point `(x, y)`, from `-π` to `π`.
    inverse_trigonometry::atan2(y, x);
    /// The error function.
    error_function::erf(x);
    /// `1 - erf(x)`, with all its digits where that is small.
    error_function::erfc(x);
}

/// The sine and the cosine of an angle in radians.
#[device]
#[inline(always)]
pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    if const { size_of::<T>() == 8 } {
        let (sine, cosine) = trigonometry::sin_cos::<f64>(x.cast());
        (sine.cast(), cosine.cast())
    } else {
        let (sine, cosine) = trigonometry::sin_cos::<f32>(x.cast());
        (sine.cast(), cosine.cast())
    }
}

/// The sine of an angle in radians.
#[device]
#[inline(always)]
pub fn sin<T: Float>(x: T) -> T {
    sin_cos(x).0
}

/// The cosine of an angle in radians.
#[device]
#[inline(always)]
pub fn cos<T: Float>(x: T) -> T {
    sin_cos(x).1
}

/// The arctangent, from `-π/2` to `π/2`.
#[device]
#[inline(always)]
pub fn atan<T: Float>(x: T) -> T {
    atan2(x, T::ONE)
}
