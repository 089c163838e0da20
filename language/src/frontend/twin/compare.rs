//! Twins of the comparison operators.
//!
//! Nothing tells a derived `PartialEq` from a written one. So a struct needs `#[device] impl PartialEq`, and an enum's
//! comparisons are tried on every pair of its variants before they are translated as its discriminant's.

use super::describe::for_tuples;
use super::{Evidence, Fact, Outcome, Path, Watch, described, ran};
use crate::base::{Describe, Shape, Value, for_scalars};
use std::marker::PhantomData;

const NOT_DERIVED: &str = "an enum is compared by a hand-written `impl`, which kernels cannot run: use `match`";

/// A type whose `==` compares part by part.
///
/// # Safety
///
/// It does, unless the method says otherwise.
#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `==`",
    label = "compare its parts one by one; a struct on its own can also have a `#[device] impl PartialEq`"
)]
pub unsafe trait Structural {
    fn equality_is_derived() -> bool {
        true
    }
}

/// A type whose `<` is an integer's or a float's.
///
/// # Safety
///
/// It is, unless the method says otherwise.
#[diagnostic::on_unimplemented(
    message = "kernels cannot order values of `{Self}`",
    label = "compare numbers or fieldless enums"
)]
pub unsafe trait Ordered {
    fn order_is_derived() -> bool {
        true
    }
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        // SAFETY: it is a scalar.
        unsafe impl Structural for $scalar {}
        // SAFETY: it is a scalar.
        unsafe impl Ordered for $scalar {}
    )*};
}
for_scalars!(all, scalars);

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty: $($part:ident)*;)*) => {$(
        // SAFETY: the standard library compares its parts.
        unsafe impl<$($part: Structural,)* $($generics)*> Structural for $container {
            fn equality_is_derived() -> bool {
                $($part::equality_is_derived())&&*
            }
        }
    )*};
}
containers! {
    [] &T: T;
    [const N: usize] [T; N]: T;
    [] Option<T>: T;
    [] Result<T, E>: T E;
}

macro_rules! tuple {
    ($($name:ident $index:tt)*) => { containers!([] ($($name,)*): $($name)*;); };
}
for_tuples!(tuple);

// SAFETY: the standard library compares its target.
unsafe impl<T: Ordered> Ordered for &T {
    fn order_is_derived() -> bool {
        T::order_is_derived()
    }
}

/// Whether `compare` gives for every pair of variants what `expect` gives for their discriminants.
pub fn agrees<T: Describe>(variants: &[T], compare: fn(&T, &T) -> bool, expect: fn(&i128, &i128) -> bool) -> bool {
    let discriminant = |variant: &T| match (T::SHAPE, variant.described_value()) {
        (Shape::Scalar(kind), Value::Bits(bits)) => kind.integer(bits),
        _ => unreachable!("an enum is described as its integer"),
    };
    let numbered: Vec<_> = variants.iter().map(|variant| (variant, discriminant(variant))).collect();
    numbered.iter().all(|(a, m)| numbered.iter().all(|(b, n)| compare(a, b) == expect(m, n)))
}

/// # Safety
///
/// It is written by `#[device]`, from the `PartialEq` impl.
#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `==`",
    label = "compare its parts one by one; a struct on its own can also have a `#[device] impl PartialEq`"
)]
pub unsafe trait DevicePartialEq<R = Self>: PartialEq<R> + Sized {
    // SAFETY: a twin that is given no arguments only describes itself.
    const TWIN: Fact = Fact::Callee(|| described(unsafe { Self::twin_body(Path::START, None) }));

    /// # Safety
    ///
    /// As for `DeviceFrom`.
    unsafe fn twin_body(path: Path, arguments: Option<(&Self, &R)>) -> Outcome<bool>;
}

fn built_in_if(is_derived: bool) -> Fact {
    if is_derived { Fact::Callee(|| None) } else { Fact::Refused(NOT_DERIVED) }
}

// SAFETY: the translator compares part by part.
#[diagnostic::do_not_recommend]
unsafe impl<T: Structural + PartialEq> DevicePartialEq for T {
    const TWIN: Fact = Fact::Deferred(|| built_in_if(T::equality_is_derived()));

    #[inline(always)]
    unsafe fn twin_body(_: Path, arguments: Option<(&T, &T)>) -> Outcome<bool> {
        match arguments {
            Some((left, right)) => Ok(left == right),
            None => Err(None),
        }
    }
}

pub struct EqualityOf<L, R>(PhantomData<(L, R)>);

// SAFETY: the trait vouches for it.
unsafe impl<L: DevicePartialEq<R>, R> Evidence for EqualityOf<L, R> {
    const FACT: Fact = L::TWIN;
}

impl<L, R> Watch<EqualityOf<L, R>> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn twin_eq(self, left: L, right: R) -> bool
    where
        L: DevicePartialEq<R>,
    {
        // SAFETY: it asks nothing.
        ran(unsafe { L::twin_body(Path::START, Some((&left, &right))) })
    }
}

pub struct OrderOf<L, R>(PhantomData<(L, R)>);

/// An order between two types is always written by hand.
#[diagnostic::on_unimplemented(
    message = "kernels cannot order a `{Self}` and a `{R}`",
    label = "compare two numbers, or two values of one fieldless enum"
)]
pub trait SameType<R> {}

#[diagnostic::do_not_recommend]
impl<T> SameType<T> for T {}

// SAFETY: `Ordered` vouches for it.
unsafe impl<L: Ordered + SameType<R>, R> Evidence for OrderOf<L, R> {
    const FACT: Fact = Fact::Deferred(|| built_in_if(L::order_is_derived()));
}

impl<L, R> Watch<OrderOf<L, R>> {
    pub fn orders(self, _: L, _: R) {}
}
