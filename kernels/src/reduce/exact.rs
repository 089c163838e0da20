//! Sums of integers in a carry-save accumulator, which nothing overflows. Only the whole is checked against its type.

use super::operator::{Convert, Operator, Reduction};
use super::summand::Summand;
use super::terms::Terms;
use super::tree;
use crate::inputs::Zip;
use crate::map::Map;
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

/// Those of a number that takes so many bytes, and is signed if `T` is.
#[device]
fn digits_of_bits<T: Scalar, const N: usize>(bits: i64, bytes: usize) -> Digits<N> {
    let [low, high] = if bytes <= 4 { [bits, 0] } else { halves::<T>(bits) };
    lowest([low, high, 0, 0, 0])
}

#[device]
fn lowest<const N: usize>(digits: [i64; 5]) -> Digits<N> {
    Digits(std::array::from_fn(|at| digits[at]))
}

#[device]
pub fn digits_of_number<T: Scalar, const N: usize>(x: T) -> Digits<N> {
    digits_of_bits::<T, N>(x.cast(), size_of::<T>())
}

#[device]
pub fn digits_of_product<T: Scalar, const N: usize>(x: T, y: T) -> Digits<N> {
    let (x, y) = (x.cast::<i64>(), y.cast::<i64>());
    if const { size_of::<T>() <= 4 } {
        return digits_of_bits::<T, N>(x.wrapping_mul(y), 2 * size_of::<T>());
    }
    // Long multiplication.
    let ([a, b], [c, d]) = (halves::<T>(x), halves::<T>(y));
    let (ac, ad) = (halves::<u64>(a.wrapping_mul(c)), halves::<T>(a.wrapping_mul(d)));
    let (bc, bd) = (halves::<T>(b.wrapping_mul(c)), halves::<T>(b.wrapping_mul(d)));
    lowest([
        ac[0],
        ac[1].wrapping_add(ad[0]).wrapping_add(bc[0]),
        ad[1].wrapping_add(bc[1]).wrapping_add(bd[0]),
        bd[1],
        0,
    ])
}

struct Spread;

#[device]
impl<T: Summand, const N: usize> Convert<T, Digits<N>> for Spread {
    fn convert(x: T) -> Digits<N> {
        T::digits::<N>(x)
    }
}

/// Passes each digit's excess to the next, which makes room for another level of the reduction.
struct Carry;

#[device]
impl<const N: usize> Convert<Digits<N>, Digits<N>> for Carry {
    fn convert(mut x: Digits<N>) -> Digits<N> {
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
    fn convert(x: Digits<N>) -> U {
        let Some(value) = narrowed::<U, N>(x) else {
            panic!(
                "the sum overflows its type, which holds {} to {}: use a wider type, as `sum_as` does, or \
                 `WrappingSum` where the call takes an operator",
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
    ($term:ty, $function:ident::<$($generic:ty),*> $arguments:tt) => {
        if const { <$term>::BYTES <= 2 } {
            $function::<$($generic,)* 1> $arguments
        } else if const { <$term>::BYTES == 4 } {
            $function::<$($generic,)* 2> $arguments
        } else if const { <$term>::BYTES == 8 } {
            $function::<$($generic,)* 3> $arguments
        } else {
            $function::<$($generic,)* 5> $arguments
        }
    };
}

/// The device checks each sum.
pub fn enqueue<T: Summand, U: Scalar>(reduction: impl Reduction<T, U>) -> Result<()> {
    with_digits!(T, enqueue_in_digits::<T, U>(reduction))
}

/// The host checks the sum, so that an overflow leaves the device as it was.
pub fn fetch<Z: Zip, T: Summand, U: Scalar>(terms: Terms<Z, impl Map<Z::Item, T>>) -> Result<U> {
    with_digits!(T, fetch_in_digits::<Z, T, U>(terms))
}

fn enqueue_in_digits<T: Summand, U: Scalar, const N: usize>(reduction: impl Reduction<T, U>) -> Result<()> {
    reduction.run::<Digits<N>, _, Spread, Carry, Narrow>(AddDigits)
}

fn fetch_in_digits<Z: Zip, T: Summand, U: Scalar, const N: usize>(terms: Terms<Z, impl Map<Z::Item, T>>) -> Result<U> {
    let (Terms { name, stream, .. }, none) = (&terms, &mut terms.stream.device().zeros(0)?);
    let total = tree::levels::<Z, T, Digits<N>, U, Spread, Carry, Narrow>(&terms, none, AddDigits)?;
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
