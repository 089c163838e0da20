//! Twins of the arithmetic operators. Numbers get theirs here; `#[device] impl Add` writes one for another type.

use super::{Evidence, Fact, Outcome, Path, Watch, described, ran};
use crate::base::syntax::Binary;
use crate::base::{Cause, Site, for_scalars};
use crate::frontend::twin::scheduler;
use std::marker::PhantomData;
use std::ops;

/// A number or a `bool`, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "this operator of `{Self}` is not available in kernels",
    label = "add `#[device]` to the operator's `impl` block"
)]
pub trait Primitive: Copy {
    type Value: Copy;

    fn primitive(self) -> Self::Value;
}

/// The operators that can fault, with Rust's rule for when they do.
pub trait Arithmetic: Primitive<Value = Self> {
    fn twin_add(self, other: Self, site: Site) -> Self;
    fn twin_sub(self, other: Self, site: Site) -> Self;
    fn twin_mul(self, other: Self, site: Site) -> Self;
    fn twin_div(self, other: Self, site: Site) -> Self;
    fn twin_rem(self, other: Self, site: Site) -> Self;
    fn twin_neg(self, site: Site) -> Self;
}

pub trait Shift: Primitive<Value = Self> {
    fn twin_shl(self, by: impl Shift, site: Site) -> Self;
    fn twin_shr(self, by: impl Shift, site: Site) -> Self;
    fn shift_amount(self) -> u64;
}

/// The wrapped result, unless overflow is a fault at this site.
#[inline(always)]
pub(crate) fn settle<T>((wrapped, overflowed): (T, bool), site: Site, cause: Cause) -> T {
    scheduler::require(!(site.function.checks_overflow && overflowed), site, cause);
    wrapped
}

/// A division's result. Unlike the others, its overflow is always a fault.
#[inline(always)]
pub(crate) fn divided<T>(result: Option<T>, by_zero: bool, site: Site, operator: Binary) -> T {
    result.unwrap_or_else(|| {
        let zero = if operator == Binary::Div { Cause::DivisionByZero } else { Cause::RemainderByZero };
        scheduler::raise(site, if by_zero { zero } else { Cause::Overflow(operator) }, &[])
    })
}

macro_rules! primitives {
    ($($primitive:ty)*) => {$(
        impl Primitive for $primitive {
            type Value = Self;

            #[inline(always)]
            fn primitive(self) -> Self {
                self
            }
        }
    )*};
}
for_scalars!(all, primitives);

impl<T: Primitive<Value = T>> Primitive for &T {
    type Value = T;

    #[inline(always)]
    fn primitive(self) -> T {
        *self
    }
}

/// Methods that each take `self`, further parameters and the site, and are one expression.
macro_rules! inline {
    ($this:ident, $site:ident; $($name:ident($($parameter:ident: $type:ty)?) = $body:expr;)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name($this, $($parameter: $type,)? $site: Site) -> Self {
            $body
        }
    )*};
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Arithmetic for $integer {
            inline! { self, site;
                twin_add(other: Self) = settle(self.overflowing_add(other), site, Cause::Overflow(Binary::Add));
                twin_sub(other: Self) = settle(self.overflowing_sub(other), site, Cause::Overflow(Binary::Sub));
                twin_mul(other: Self) = settle(self.overflowing_mul(other), site, Cause::Overflow(Binary::Mul));
                twin_div(other: Self) = divided(self.checked_div(other), other == 0, site, Binary::Div);
                twin_rem(other: Self) = divided(self.checked_rem(other), other == 0, site, Binary::Rem);
                twin_neg() = settle(self.overflowing_neg(), site, Cause::NegationOverflow);
            }
        }

        impl Shift for $integer {
            inline! { self, site;
                twin_shl(by: impl Shift) = self.wrapping_shl(amount(by, Self::BITS, site, Binary::Shl));
                twin_shr(by: impl Shift) = self.wrapping_shr(amount(by, Self::BITS, site, Binary::Shr));
            }

            #[inline(always)]
            fn shift_amount(self) -> u64 {
                self as u64
            }
        }
    )*};
}
for_scalars!(integers, integers);

#[inline(always)]
fn amount(by: impl Shift, bits: u32, site: Site, operator: Binary) -> u32 {
    let by = by.shift_amount();
    settle((by as u32, by >= u64::from(bits)), site, Cause::Overflow(operator))
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Arithmetic for $float {
            inline! { self, _site;
                twin_add(other: Self) = self + other;
                twin_sub(other: Self) = self - other;
                twin_mul(other: Self) = self * other;
                twin_div(other: Self) = self / other;
                twin_rem(other: Self) = self % other;
                twin_neg() = -self;
            }
        }
    )*};
}
for_scalars!(floats, floats);

/// A twin trait, the evidence that its slot leaves, and the slot's method that calls it.
macro_rules! operator {
    ($trait:ident $(<$right:ident>)?, $method:ident($left:ty) -> $output:ty) => { pastey::paste! {
        /// # Safety
        ///
        /// It is written by `#[device]`, from the operator's impl.
        #[diagnostic::on_unimplemented(
            message = "this operator of `{Self}` is not available in kernels",
            label = "add `#[device]` to the operator's `impl` block"
        )]
        pub unsafe trait [<Device $trait>] $(<$right = Self>)?: ops::$trait $(<$right>)? + Sized {
            /// # Safety
            ///
            /// As for `DeviceFrom`.
            unsafe fn twin_body(_: Path, _: Option<($left, $($right,)?)>) -> Outcome<$output> {
                Err(None)
            }

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn twin_run(left: $left, $([<$right:lower>]: $right,)? site: Site) -> $output {
                // SAFETY: it asks nothing.
                ran(unsafe { Self::twin_body(site.path(), Some((left, $([<$right:lower>],)?))) })
            }
        }

        pub struct [<$trait Of>]<L, $($right)?>(PhantomData<(L, $($right)?)>);

        // SAFETY: the trait vouches for it, and a twin that is given no arguments only describes itself.
        unsafe impl<L: [<Device $trait>] $(<$right>)?, $($right)?> Evidence for [<$trait Of>]<L, $($right)?> {
            // SAFETY: as above.
            const FACT: Fact = Fact::Callee(|| described(unsafe { L::twin_body(Path::START, None) }));
        }
    }};
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident [$($bounds:tt)*] |$left:ident, $right:ident, $site:tt| $body:expr;)*) => { pastey::paste! {$(
        operator!($trait<R>, $method(Self) -> Self::Output);
        operator!([<$trait Assign>]<R>, [<$method _assign>](&mut Self) -> ());

        // SAFETY: the translator has this operator built in.
        #[diagnostic::do_not_recommend]
        unsafe impl<L, R, V> [<Device $trait>]<R> for L
        where
            L: Primitive<Value = V> + ops::$trait<R, Output = V>,
            $($bounds)*
        {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn twin_run(left: L, right: R, $site: Site) -> V {
                let ($left, $right) = (left.primitive(), right.primitive());
                $body
            }
        }

        // SAFETY: the translator has this operator built in.
        #[diagnostic::do_not_recommend]
        unsafe impl<V, R> [<Device $trait Assign>]<R> for V
        where
            V: Primitive<Value = V> + ops::[<$trait Assign>]<R>,
            $($bounds)*
        {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn twin_run(place: &mut V, right: R, $site: Site) {
                let ($left, $right) = (*place, right.primitive());
                *place = $body;
            }
        }

        impl<L, R> Watch<[<$trait Of>]<L, R>> {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn [<twin_ $method>](self, left: L, right: R, site: Site) -> L::Output where L: [<Device $trait>]<R> {
                L::twin_run(left, right, site)
            }
        }

        impl<L, R> Watch<[<$trait AssignOf>]<L, R>> {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn [<twin_ $method _assign>](self, left: &mut L, right: R, site: Site) where L: [<Device $trait Assign>]<R> {
                L::twin_run(left, right, site)
            }
        }
    )*}};
}

binary_operators! {
    Add add [V: Arithmetic, R: Primitive<Value = V>] |a, b, site| a.twin_add(b, site);
    Sub sub [V: Arithmetic, R: Primitive<Value = V>] |a, b, site| a.twin_sub(b, site);
    Mul mul [V: Arithmetic, R: Primitive<Value = V>] |a, b, site| a.twin_mul(b, site);
    Div div [V: Arithmetic, R: Primitive<Value = V>] |a, b, site| a.twin_div(b, site);
    Rem rem [V: Arithmetic, R: Primitive<Value = V>] |a, b, site| a.twin_rem(b, site);
    BitAnd bitand [V: Copy + ops::BitAnd<V, Output = V>, R: Primitive<Value = V>] |a, b, _| <V as ops::BitAnd>::bitand(a, b);
    BitOr bitor [V: Copy + ops::BitOr<V, Output = V>, R: Primitive<Value = V>] |a, b, _| <V as ops::BitOr>::bitor(a, b);
    BitXor bitxor [V: Copy + ops::BitXor<V, Output = V>, R: Primitive<Value = V>] |a, b, _| <V as ops::BitXor>::bitxor(a, b);
    Shl shl [V: Shift, R: Primitive<Value: Shift>] |a, b, site| a.twin_shl(b, site);
    Shr shr [V: Shift, R: Primitive<Value: Shift>] |a, b, site| a.twin_shr(b, site);
}

macro_rules! unary_operators {
    ($($trait:ident $method:ident [$($bounds:tt)*] |$operand:ident, $site:tt| $body:expr;)*) => { pastey::paste! {$(
        operator!($trait, $method(Self) -> Self::Output);

        // SAFETY: the translator has this operator built in.
        #[diagnostic::do_not_recommend]
        unsafe impl<L: Primitive<Value = V> + ops::$trait<Output = V>, V: $($bounds)*> [<Device $trait>] for L {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn twin_run($operand: L, $site: Site) -> V {
                $body
            }
        }

        impl<L> Watch<[<$trait Of>]<L>> {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn [<twin_ $method>](self, operand: L, site: Site) -> L::Output where L: [<Device $trait>] {
                L::twin_run(operand, site)
            }
        }
    )*}};
}

unary_operators! {
    Neg neg [Arithmetic] |a, site| a.primitive().twin_neg(site);
    Not not [Copy] |a, _| !a;
}
