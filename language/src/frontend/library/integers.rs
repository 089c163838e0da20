//! Rust's integer methods that C lacks. Floats share `clamp`.

use crate::frontend::api::Scalar;
use ambidex_macros::device;
use std::ops::{BitAnd, BitXor, Shr};

#[device]
pub fn clamp<T: Scalar>(x: T, min: T, max: T) -> T {
    let raised = if x < min { min } else { x };
    if raised > max { max } else { raised }
}

#[device]
pub fn wrapping_abs<T: Scalar>(x: T) -> T {
    if x < T::ZERO { T::ZERO.wrapping_sub(x) } else { x }
}

#[device]
pub fn saturating_abs<T: Scalar>(x: T) -> T {
    let wrapped = wrapping_abs(x);
    if x == T::MIN { T::MAX } else { wrapped }
}

#[device]
pub fn signum<T: Scalar>(x: T) -> T {
    x.min(T::ONE).max(T::ZERO.wrapping_sub(T::ONE))
}

/// Its bits are those of the unsigned result.
#[device]
pub fn abs_diff<T: Scalar>(x: T, y: T) -> T {
    if x < y { y.wrapping_sub(x) } else { x.wrapping_sub(y) }
}

#[device]
pub fn midpoint<T: Scalar + BitAnd<Output = T> + BitXor<Output = T> + Shr<u32, Output = T>>(x: T, y: T) -> T {
    (x & y).wrapping_add((x ^ y) >> 1_u32)
}

#[device]
pub fn div_euclid<T: Scalar>(x: T, divisor: T) -> T {
    let quotient = x / divisor;
    let moved = quotient.wrapping_sub(signum(divisor));
    if x.wrapping_sub(quotient.wrapping_mul(divisor)) < T::ZERO { moved } else { quotient }
}

#[device]
pub fn rem_euclid<T: Scalar>(x: T, divisor: T) -> T {
    let (remainder, size) = (x % divisor, wrapping_abs(divisor));
    if remainder < T::ZERO { remainder.wrapping_add(size) } else { remainder }
}

#[device]
pub fn div_ceil<T: Scalar>(x: T, divisor: T) -> T {
    let quotient = x / divisor;
    if quotient.wrapping_mul(divisor) == x { quotient } else { quotient.wrapping_add(T::ONE) }
}

/// `max` shows range analysis that the remainder cannot fault.
#[device]
pub fn is_multiple_of<T: Scalar>(x: T, divisor: T) -> bool {
    let remainder = x % divisor.max(T::ONE);
    if divisor == T::ZERO { x == T::ZERO } else { remainder == T::ZERO }
}
