//! The least and the greatest element, and where they are.

use crate::check;
use crate::inputs::{One, Source, Zip, Zipped};
use crate::operators::{Max, Min};
use crate::prelude::*;
use crate::reduce::operator::{Convert, Operator, Reduction, Same};
use crate::reduce::terms::Terms;
use crate::reduce::tree::waited;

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

#[device]
impl<T: Scalar> Zip for Placed<T> {
    type A = T;
    type B = u8;
    type C = u8;
    type D = u8;
    type Item = Self;

    const COLUMNS: usize = 1;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> Self {
        Placed { index: inputs.span[0].wrapping_add(at), value: inputs.a[at] }
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [Self; N] {
        let values = inputs.a.load_wide::<N>(start);
        std::array::from_fn(|at| Placed { index: inputs.span[0].wrapping_add(start + at), value: values[at] })
    }
}

struct IndexAlone;

#[device]
impl<T: Scalar> Convert<Placed<T>, usize> for IndexAlone {
    fn convert(x: Placed<T>) -> usize {
        x.index
    }
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $name:ident, $into:ident -> $result:ty: $op:expr, $zip:ty, $out:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: Scalar>(stream: &Stream, x: &Slice<T>) -> Result<Option<$result>> {
            (!x.is_empty()).then(|| waited(stream, |result| $into(stream, x, result))).transpose()
        }

        #[doc = concat!("As [`", stringify!($name), "`], into the one element of `result`, and without waiting.")]
        /// An empty `x` is an error.
        pub fn $into<T: Scalar>(stream: &Stream, x: &Slice<T>, result: &mut Slice<$result>) -> Result<()> {
            check::not_empty(stringify!($name), "x", x.len())?;
            let terms = Terms::items(stringify!($name), stream, Source::<$zip>::of(stream, x)?);
            terms.reduced_into(result).run::<<$zip as Zip>::Item, _, Same, Same, $out>($op)
        }
    )*};
}

extremes! {
    /// The least element, if there are any. It is a NaN only if they all are, and `-0.0` is less than `0.0`.
    min, min_into -> T: Min, One<T>, Same;
    /// The greatest element, if there are any. It is a NaN only if they all are, and `-0.0` is less than `0.0`.
    max, max_into -> T: Max, One<T>, Same;
    /// The first index whose element equals [`min`], if there are any. It is 0 if they are all NaN.
    arg_min, arg_min_into -> usize: FirstExtreme::<false>, Placed<T>, IndexAlone;
    /// The first index whose element equals [`max`], if there are any. It is 0 if they are all NaN.
    arg_max, arg_max_into -> usize: FirstExtreme::<true>, Placed<T>, IndexAlone;
}
