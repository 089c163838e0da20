//! The least and the greatest element, and where they are.

use crate::operators::{Max, Min};
use crate::prelude::*;
use crate::reduce::operator::{Convert, Operator, Same};
use crate::reduce::tree::{self, waited};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Placed<T> {
    index: usize,
    value: T,
}

/// Keeps the first of the least or the greatest.
#[derive(Clone, Copy, Element)]
struct FirstExtreme<const IS_MAX: bool>;

#[device]
impl<T: Scalar, const IS_MAX: bool> Operator<Placed<T>> for FirstExtreme<IS_MAX> {
    const COMMUTES: bool = true;
    const IS_EXACT: bool = true;

    fn identity(self) -> Placed<T> {
        Placed { index: usize::MAX, value: if IS_MAX { Max.identity() } else { Min.identity() } }
    }

    #[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
    fn combine(self, earlier: Placed<T>, later: Placed<T>) -> Placed<T> {
        let (low, high) = if earlier.index < later.index { (earlier, later) } else { (later, earlier) };
        let beats = if IS_MAX { high.value > low.value } else { high.value < low.value };
        if beats || (low.value != low.value && high.value == high.value) { high } else { low }
    }
}

struct WithIndex;

#[device]
impl<T: Scalar> Convert<T, Placed<T>> for WithIndex {
    fn convert(value: T, _: T, index: usize) -> Placed<T> {
        Placed { index, value }
    }
}

struct IndexAlone;

#[device]
impl<T: Scalar> Convert<Placed<T>, usize> for IndexAlone {
    fn convert(x: Placed<T>, _: Placed<T>, _: usize) -> usize {
        x.index
    }
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident, $into:ident -> $result:ty: $op:expr, $sum:ty, $in:ty, $out:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Scalar>(stream: &Stream, x: &Slice<T>) -> Result<Option<$result>> {
            (!x.is_empty()).then(|| waited(stream, |result| $into(stream, x, result))).transpose()
        }

        #[doc = concat!("As [`", stringify!($name), "`], into the one element of `result`, and without waiting.")]
        /// An empty `x` is an error.
        pub fn $into<T: Scalar>(stream: &Stream, x: &Slice<T>, result: &mut Slice<$result>) -> Result<()> {
            if x.is_empty() {
                let name = stringify!($name);
                return Err(Error::InvalidInput(format!("{name}: `x` has 0 elements, but must have at least 1")));
            }
            tree::run::<T, $sum, $result, _, $in, $out>(stringify!($name), stream, [x, x], result, $op)
        }
    )*};
}

extremes! {
    /// The least element, if there are any. It is a NaN only if they all are, and `-0.0` is less than `0.0`.
    min, min_into -> T: Min, T, Same, Same;
    /// The greatest element, if there are any. It is a NaN only if they all are, and `-0.0` is less than `0.0`.
    max, max_into -> T: Max, T, Same, Same;
    /// The first index whose element equals [`min`], if there are any. It is 0 if they are all NaN.
    arg_min, arg_min_into -> usize: FirstExtreme::<false>, Placed<T>, WithIndex, IndexAlone;
    /// The first index whose element equals [`max`], if there are any. It is 0 if they are all NaN.
    arg_max, arg_max_into -> usize: FirstExtreme::<true>, Placed<T>, WithIndex, IndexAlone;
}
