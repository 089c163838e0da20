//! Twins of the comparison operators.
//!
//! Nothing tells a derived `PartialEq` from a written one. So a struct needs `#[device]` above its derive or on its impl,
//! and a fieldless enum's comparisons are tried on every pair of its variants before they are translated as its tag's.

use super::describe::for_tuples;
use super::{Condition, Evidence, Fact, Outcome, Path, Watch, described, ran};
use crate::base::{Describe, Shape, Site, Value, for_scalars};
use std::cmp::Ordering;
use std::marker::PhantomData;

const NOT_DERIVED: &str = "an enum is compared by a hand-written `impl`, which kernels cannot run: use `match`";

/// A type whose `==` compares part by part.
///
/// # Safety
///
/// It does, unless the method says otherwise.
#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `==`",
    label = "put `#[device]` above its `#[derive(PartialEq)]`; on its own it can also have a `#[device] impl PartialEq`"
)]
pub unsafe trait Structural {
    fn equality_is_derived() -> bool {
        true
    }
}

/// A type whose `<` is an integer's or a float's, or a tuple's of those.
///
/// # Safety
///
/// It is, unless the method says otherwise.
#[diagnostic::on_unimplemented(
    message = "kernels cannot order values of `{Self}`",
    label = "compare numbers, fieldless `Element` enums or tuples, or write a `#[device] impl PartialOrd`"
)]
pub unsafe trait Ordered {
    /// An enum's `cmp` may be written by hand, and cannot be tried.
    const HAS_AN_ENUM: bool = false;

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
        // SAFETY: it is a scalar.
        unsafe impl DevicePartialOrd for $scalar {}
    )*};
}
for_scalars!(all, scalars);
scalars!(Ordering std::convert::Infallible);
scalars!(());

// SAFETY: all are equal.
unsafe impl Structural for std::num::TryFromIntError {}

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
    [] &[T]: T;
    [const N: usize] [T; N]: T;
    [] Option<T>: T;
    [] std::ops::Range<T>: T;
    [] Result<T, E>: T E;
}

macro_rules! tuple {
    ($($name:ident $index:tt)*) => {
        containers!([] ($($name,)*): $($name)*;);

        // SAFETY: the standard library compares its parts in turn.
        unsafe impl<$($name: Ordered),*> Ordered for ($($name,)*) {
            const HAS_AN_ENUM: bool = $($name::HAS_AN_ENUM)||*;

            fn order_is_derived() -> bool {
                !Self::HAS_AN_ENUM
            }
        }

        // SAFETY: `Ordered` vouches for it.
        unsafe impl<$($name: Ordered + PartialOrd),*> DevicePartialOrd for ($($name,)*) {
            const TWIN: Fact = built_in_order::<Self>();
        }
    };
}
for_tuples!(tuple);

// SAFETY: it has nothing to compare.
unsafe impl<T: ?Sized> Structural for PhantomData<T> {}

// SAFETY: the standard library compares its target.
unsafe impl<T: Ordered> Ordered for &T {
    const HAS_AN_ENUM: bool = T::HAS_AN_ENUM;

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
    label = "put `#[device]` above its `#[derive(PartialEq)]`; on its own it can also have a `#[device] impl PartialEq`"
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
    pub fn twin_eq(self, left: L, right: R, site: Site) -> bool
    where
        L: DevicePartialEq<R>,
    {
        // SAFETY: it asks nothing.
        ran(unsafe { L::twin_body(site.path(), Some((&left, &right))) })
    }
}

/// # Safety
///
/// It is written by `#[device]`, from the `PartialOrd` impl, or the type is [`Ordered`].
#[diagnostic::on_unimplemented(
    message = "kernels cannot order a `{Self}` and a `{R}`",
    label = "compare numbers, fieldless `Element` enums or tuples, or write a `#[device] impl PartialOrd`"
)]
pub unsafe trait DevicePartialOrd<R = Self>: PartialOrd<R> + Sized {
    // SAFETY: a twin that is given no arguments only describes itself.
    const TWIN: Fact = Fact::Callee(|| described(unsafe { Self::twin_body(Path::START, None) }));

    /// An impl for a type that is [`Ordered`] has none.
    ///
    /// # Safety
    ///
    /// As for `DeviceFrom`.
    #[inline(always)]
    unsafe fn twin_body(_: Path, _: Option<(&Self, &R)>) -> Outcome<Option<Ordering>> {
        Err(None)
    }

    /// What `partial_cmp` gives, unless Rust's own operators will do.
    #[inline(always)]
    fn twin_order(&self, right: &R, site: Site) -> Option<Option<Ordering>> {
        // SAFETY: it asks nothing.
        unsafe { Self::twin_body(site.path(), Some((self, right))) }.ok()
    }
}

pub const fn built_in_order<T: Ordered>() -> Fact {
    Fact::Deferred(|| built_in_if(T::order_is_derived()))
}

// SAFETY: the standard library compares their targets, and the translator follows references.
unsafe impl<L: DevicePartialOrd<R>, R> DevicePartialOrd<&R> for &L {
    const TWIN: Fact = L::TWIN;

    #[inline(always)]
    fn twin_order(&self, right: &&R, site: Site) -> Option<Option<Ordering>> {
        L::twin_order(self, right, site)
    }
}

pub struct OrderOf<L, R>(PhantomData<(L, R)>);

// SAFETY: the trait vouches for it.
unsafe impl<L: DevicePartialOrd<R>, R> Evidence for OrderOf<L, R> {
    const FACT: Fact = L::TWIN;
}

macro_rules! orders {
    ($($name:ident $operator:tt $test:ident),*) => {
        impl<L, R> Watch<OrderOf<L, R>> {$(
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn $name(self, left: L, right: R, site: Site) -> bool
            where
                L: DevicePartialOrd<R>,
            {
                match left.twin_order(&right, site) {
                    Some(order) => order.is_some_and(Ordering::$test),
                    None => left $operator right,
                }
            }
        )*}
    };
}
orders!(twin_lt < is_lt, twin_le <= is_le, twin_gt > is_gt, twin_ge >= is_ge);

/// For a method that compares with `==`.
pub struct EqualityIsDerived<T>(PhantomData<T>);

impl<T: Structural> Condition for EqualityIsDerived<T> {
    fn refusal() -> Option<&'static str> {
        (!T::equality_is_derived()).then_some(NOT_DERIVED)
    }
}

/// For a method that compares with `Ord::cmp`.
pub struct OfNumbers<T>(PhantomData<T>);

impl<T: Ordered> Condition for OfNumbers<T> {
    fn refusal() -> Option<&'static str> {
        T::HAS_AN_ENUM.then_some("this method of kernels compares only numbers: cast the enum to its integer")
    }
}

/// A copy of what need not be `Copy`: the operand of a comparison, a constant, or a launch's argument.
///
/// # Safety
///
/// The original is not used while the copy is. No type that a kernel holds has a destructor.
#[inline(always)]
pub unsafe fn peek<T>(operand: &T) -> T {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::read(operand) }
}

pub trait SameType<R> {}

#[diagnostic::do_not_recommend]
impl<T> SameType<T> for T {}
