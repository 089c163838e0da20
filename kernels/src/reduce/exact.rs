//! Sums of integers in a carry-save accumulator, which nothing overflows. Only the whole is checked against its type.

use super::operator::{Convert, Operator};
use super::tree;
use crate::check;
use crate::prelude::*;
use std::any::type_name;

const LOW_HALF: i64 = u32::MAX as i64;

/// A number in base 2^32, lowest digit first. Each digit has room for about 2^30 additions, so they need no carries.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Digits<const N: usize>(pub [i64; N]);

#[derive(Clone, Copy, Element)]
pub struct AddDigits;

#[device]
impl<const N: usize> Operator<Digits<N>> for AddDigits {
    const COMMUTES: bool = true;
    const IS_EXACT: bool = true;

    fn identity(self) -> Digits<N> {
        Digits([0; N])
    }

    fn combine(self, mut earlier: Digits<N>, later: Digits<N>) -> Digits<N> {
        #[unroll]
        for at in 0..N {
            earlier.0[at] = earlier.0[at].wrapping_add(later.0[at]);
        }
        earlier
    }
}

/// The two digits of 64 bits that are signed if `T` is.
#[device]
fn halves<T: Scalar>(bits: i64) -> [i64; 2] {
    [bits & LOW_HALF, if T::MIN < T::ZERO { bits >> 32 } else { bits >> 32 & LOW_HALF }]
}

/// Makes digits of an element, or of the product of two.
pub struct Term<const IS_PRODUCT: bool>;

#[device]
impl<T: Scalar, const N: usize, const IS_PRODUCT: bool> Convert<T, Digits<N>> for Term<IS_PRODUCT> {
    const PAIRED: bool = IS_PRODUCT;

    #[allow(clippy::manual_memcpy, reason = "an unrolled loop keeps the arrays in registers")]
    fn convert(x: T, y: T, _: usize) -> Digits<N> {
        let (x, y) = (x.cast::<i64>(), y.cast::<i64>());
        let term = if IS_PRODUCT { x.wrapping_mul(y) } else { x };
        let all = if const { term_bytes::<T>(IS_PRODUCT) <= 4 } {
            [term, 0, 0, 0, 0]
        } else if const { term_bytes::<T>(IS_PRODUCT) == 8 } {
            let [low, high] = halves::<T>(term);
            [low, high, 0, 0, 0]
        } else {
            // Long multiplication.
            let ([a, b], [c, d]) = (halves::<T>(x), halves::<T>(y));
            let (ac, ad) = (halves::<u64>(a.wrapping_mul(c)), halves::<T>(a.wrapping_mul(d)));
            let (bc, bd) = (halves::<T>(b.wrapping_mul(c)), halves::<T>(b.wrapping_mul(d)));
            [
                ac[0],
                ac[1].wrapping_add(ad[0]).wrapping_add(bc[0]),
                ad[1].wrapping_add(bc[1]).wrapping_add(bd[0]),
                bd[1],
                0,
            ]
        };
        let mut digits = [0; N];
        #[unroll]
        for at in 0..N {
            digits[at] = all[at];
        }
        Digits(digits)
    }
}

const fn term_bytes<T>(is_product: bool) -> usize {
    if is_product { 2 * size_of::<T>() } else { size_of::<T>() }
}

/// Passes each digit's excess to the next, which makes room for another level of the reduction.
struct Carry;

#[device]
impl<const N: usize> Convert<Digits<N>, Digits<N>> for Carry {
    fn convert(mut x: Digits<N>, _: Digits<N>, _: usize) -> Digits<N> {
        #[unroll]
        for at in 1..N {
            x.0[at] = x.0[at].wrapping_add(x.0[at - 1] >> 32);
            x.0[at - 1] &= LOW_HALF;
        }
        x
    }
}

/// The number, if a `U` holds it.
#[device]
pub fn narrowed<U: Scalar, const N: usize>(x: Digits<N>) -> Option<U> {
    // The lowest 64 bits, and whether those above are all zeros or all ones.
    let (mut low, mut is_zeros, mut is_ones, mut carry) = (0_i64, true, true, 0_i64);
    #[unroll]
    for at in 0..N + 2 {
        carry = carry.wrapping_add(if at < N { x.0[at % N] } else { 0 });
        let digit = carry & LOW_HALF;
        if at < 2 {
            low |= digit << (at % 2 * 32);
        } else {
            (is_zeros, is_ones) = (is_zeros && digit == 0, is_ones && digit == LOW_HALF);
        }
        carry >>= 32;
    }
    let value = low.cast::<U>();
    if value.cast::<i64>() == low && if value < U::ZERO { is_ones } else { is_zeros } { Some(value) } else { None }
}

struct Narrow;

#[device]
impl<U: Scalar, const N: usize> Convert<Digits<N>, U> for Narrow {
    fn convert(x: Digits<N>, _: Digits<N>, _: usize) -> U {
        let Some(value) = narrowed::<U, N>(x) else {
            panic!(
                "the sum overflows its type, which holds {} to {}: add the terms in a wider type with `sum_as`, or \
                 wrap with `WrappingSum`",
                U::MIN,
                U::MAX
            );
        };
        value
    }
}

/// Calls a function with the digits of a term, and one for the carries. Terms of 16 bits need none: no memory holds
/// the 2^47 that would fill a digit.
macro_rules! with_digits {
    ($function:ident::<$t:ty, $u:ty, $is_product:ident> $($call:tt)*) => {
        if const { term_bytes::<$t>($is_product) <= 2 } {
            $function::<$t, $u, $is_product, 1> $($call)*
        } else if const { term_bytes::<$t>($is_product) == 4 } {
            $function::<$t, $u, $is_product, 2> $($call)*
        } else if const { term_bytes::<$t>($is_product) == 8 } {
            $function::<$t, $u, $is_product, 3> $($call)*
        } else {
            $function::<$t, $u, $is_product, 5> $($call)*
        }
    };
}

/// The device checks the sum.
pub fn sum_into<T: Scalar, U: Scalar, const IS_PRODUCT: bool>(
    name: &str,
    stream: &Stream,
    inputs: [&Slice<T>; 2],
    result: &mut Slice<U>,
) -> Result<()> {
    check::length(name, "result", result.len(), 1)?;
    with_digits!(enqueue::<T, U, IS_PRODUCT>(stream, inputs, result).map(drop))
}

/// The host checks the sum, so that an overflow leaves the device as it was.
pub fn sum<T: Scalar, U: Scalar, const IS_PRODUCT: bool>(
    name: &str,
    stream: &Stream,
    inputs: [&Slice<T>; 2],
) -> Result<U> {
    with_digits!(fetch::<T, U, IS_PRODUCT>(name, stream, inputs))
}

fn enqueue<T: Scalar, U: Scalar, const IS_PRODUCT: bool, const N: usize>(
    stream: &Stream,
    inputs: [&Slice<T>; 2],
    result: &mut Slice<U>,
) -> Result<Buffer<Digits<N>>> {
    tree::levels::<T, Digits<N>, U, _, Term<IS_PRODUCT>, Carry, Narrow>(stream, inputs, result, AddDigits)
}

fn fetch<T: Scalar, U: Scalar, const IS_PRODUCT: bool, const N: usize>(
    name: &str,
    stream: &Stream,
    inputs: [&Slice<T>; 2],
) -> Result<U> {
    let total = enqueue::<T, U, IS_PRODUCT, N>(stream, inputs, &mut stream.device().zeros(0)?)?;
    let total = stream.download(&total)?[0];
    narrowed(total).ok_or_else(|| {
        let value =
            total.0.iter().try_rfold(0_i128, |high, &digit| high.checked_mul(1 << 32)?.checked_add(digit.into()));
        let value = value.map_or("a number of over 38 digits".into(), |value| value.to_string());
        Error::Overflow(format!(
            "{name}: the sum is {value}, which overflows {}, as that holds {} to {}: add the terms in a wider type \
             with `sum_as`, or wrap with `WrappingSum`",
            type_name::<U>(),
            U::MIN,
            U::MAX
        ))
    })
}
