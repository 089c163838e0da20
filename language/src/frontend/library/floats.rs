//! Rust's float methods that C lacks.

use crate::frontend::api::Float;
use ambidex_macros::device;

#[device]
pub fn signum<T: Float>(x: T) -> T {
    if x.is_nan() { x } else { T::ONE.copysign(x) }
}

#[device]
pub fn fract<T: Float>(x: T) -> T {
    x - x.trunc()
}

#[device]
pub fn recip<T: Float>(x: T) -> T {
    T::ONE / x
}

#[device]
pub fn log<T: Float>(x: T, base: T) -> T {
    x.ln() / base.ln()
}

#[device]
pub fn rem_euclid<T: Float>(x: T, divisor: T) -> T {
    let remainder = x % divisor;
    if remainder < T::ZERO { remainder + divisor.abs() } else { remainder }
}

#[device]
pub fn div_euclid<T: Float>(x: T, divisor: T) -> T {
    let quotient = (x / divisor).trunc();
    let moved = if divisor > T::ZERO { quotient - T::ONE } else { quotient + T::ONE };
    if x % divisor < T::ZERO { moved } else { quotient }
}
