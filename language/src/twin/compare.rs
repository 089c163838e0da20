//! Twins of the comparison operators.
//!
//! Nothing tells a derived `PartialEq` from a written one. So a struct needs `#[device] impl PartialEq`, and an enum's
//! comparisons are tried on every pair of its variants before they are translated as its discriminant's.

use super::describe::for_tuples;
use super::{Evidence, Fact, Outcome, Slot, described, ran};
use crate::shape::{Describe, Shape, Value};
use std::marker::PhantomData;

const NOT_DERIVED: &str = "an enum is compared by a hand-written `impl`, which kernels cannot run: use `match`";

/// A type whose `==` compares part by part.
#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `==`",
    label = "compare its parts one by one; a struct on its own can also have a `#[device] impl PartialEq`"
)]
pub trait Structural {
    fn equality_is_derived() -> bool {
        true
    }
}

/// A type whose `<` is an integer's or a float's.
#[diagnostic::on_unimplemented(
    message = "kernels cannot order values of `{Self}`",
    label = "compare numbers or fieldless enums"
)]
pub trait Ordered {
    fn order_is_derived() -> bool {
        true
    }
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        impl Structural for $scalar {}
        impl Ordered for $scalar {}
    )*};
}
scalars!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize half::f16 f32 f64);

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty: $($part:ident)*;)*) => {$(
        impl<$($part: Structural,)* $($generics)*> Structural for $container {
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

impl<T: Ordered> Ordered for &T {
    fn order_is_derived() -> bool {
        T::order_is_derived()
    }
}

/// Whether `compare` gives for every pair of variants what `expect` gives for their discriminants.
pub fn agrees<T: Describe>(variants: &[T], compare: fn(&T, &T) -> bool, expect: fn(&i128, &i128) -> bool) -> bool {
    let discriminant = |variant: &T| match (T::SHAPE, variant.value()) {
        (Shape::Scalar(kind), Value::Bits(bits)) => kind.integer(bits),
        _ => unreachable!("an enum is described as its integer"),
    };
    let numbered: Vec<_> = variants.iter().map(|variant| (variant, discriminant(variant))).collect();
    numbered.iter().all(|(a, m)| numbered.iter().all(|(b, n)| compare(a, b) == expect(m, n)))
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `==`",
    label = "compare its parts one by one; a struct on its own can also have a `#[device] impl PartialEq`"
)]
pub trait DevicePartialEq<R = Self>: PartialEq<R> + Sized {
    fn twin_body<const RUN: bool>(arguments: Option<(&Self, &R)>) -> Outcome<bool>;

    fn twin_fact() -> Fact {
        Fact::Callee(|| described(Self::twin_body::<false>(None)))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Structural + PartialEq> DevicePartialEq for T {
    #[inline(always)]
    fn twin_body<const RUN: bool>(arguments: Option<(&T, &T)>) -> Outcome<bool> {
        match arguments {
            Some((left, right)) => Ok(left == right),
            None => Err(None),
        }
    }

    fn twin_fact() -> Fact {
        if T::equality_is_derived() { Fact::Callee(|| None) } else { Fact::Refused(NOT_DERIVED) }
    }
}

pub struct EqualityOf<L, R>(PhantomData<(L, R)>);

impl<L: DevicePartialEq<R>, R> Evidence for EqualityOf<L, R> {
    fn fact() -> Fact {
        L::twin_fact()
    }
}

impl<L, R> Slot<EqualityOf<L, R>> {
    #[inline(always)]
    pub fn twin_eq(self, left: L, right: R) -> bool
    where
        L: DevicePartialEq<R>,
    {
        ran(L::twin_body::<true>(Some((&left, &right))))
    }
}

pub struct OrderOf<T>(PhantomData<T>);

impl<T: Ordered> Evidence for OrderOf<T> {
    fn fact() -> Fact {
        if T::order_is_derived() { Fact::Callee(|| None) } else { Fact::Refused(NOT_DERIVED) }
    }
}

impl<T> Slot<OrderOf<T>> {
    #[inline(always)]
    pub fn ordered(self, value: T) -> T {
        value
    }
}
