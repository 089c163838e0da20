//! Other crates' types that are a few numbers side by side, whose methods are written here over arrays.

use crate::base::Describe;
use crate::frontend::api::Scalar;
use crate::frontend::twin::{BuiltinSlot, builtins};
use ambidex_macros::{device, stand_ins};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

/// A value as its numbers, in the order of its fields. A single number stands for as many as are wanted.
pub trait Components<T, const N: usize>: Describe + Copy {
    fn split(self) -> [T; N];

    builtins!(ComponentMethod of Self, slot; fn components(self) -> [T; N] { self.split() });
}

impl<T: Scalar, const N: usize> Components<T, N> for T {
    #[inline(always)]
    fn split(self) -> [T; N] {
        [self; N]
    }
}

/// A value that can be made of its numbers.
pub trait Assembled<T, const N: usize>: Components<T, N> {
    fn assemble(components: [T; N]) -> Self;
}

pub trait Assemble<T, const N: usize>: Sized {
    fn assembled_in_a_device_impl<V: Assembled<T, N>>(self, _: BuiltinSlot<Self, V>) -> V;
}

impl<T, const N: usize> Assemble<T, N> for [T; N] {
    builtins!(ComponentMethod of Self, slot; fn assembled[V: Assembled<T, N>](self) -> V { V::assemble(self) });
}

#[device]
pub fn zip<T: Copy, R: Copy, U, const N: usize>(left: [T; N], right: [R; N], combine: impl Fn(T, R) -> U) -> [U; N] {
    std::array::from_fn(|at| combine(left[at], right[at]))
}

macro_rules! each {
    ($($name:ident $operator:tt $bound:ident,)*) => {
        /// The operators that go number by number.
        #[stand_ins]
        pub trait EachOperators<T: Describe + Copy, const N: usize>: Assembled<T, N> {
            $(fn $name<L: Components<T, N>, R: Components<T, N>>(left: L, right: R) -> Self where T: $bound<Output = T> {
                zip(left.components(), right.components(), |a, b| a $operator b).assembled()
            })*

            fn neg<V: Components<T, N>>(operand: V) -> Self where T: Neg<Output = T> {
                operand.components().map(|part| -part).assembled()
            }

            fn not<V: Components<T, N>>(operand: V) -> Self where T: Not<Output = T> {
                operand.components().map(|part| !part).assembled()
            }

            fn shl<U: Describe + Copy, R: Components<U, N>>(left: Self, right: R) -> Self where T: Shl<U, Output = T> {
                zip(left.components(), right.components(), |a, b| a << b).assembled()
            }

            fn shr<U: Describe + Copy, R: Components<U, N>>(left: Self, right: R) -> Self where T: Shr<U, Output = T> {
                zip(left.components(), right.components(), |a, b| a >> b).assembled()
            }

            }
    };
}
each!(add + Add, sub - Sub, mul * Mul, div / Div, rem % Rem, bitand & BitAnd, bitor | BitOr, bitxor ^ BitXor,);

impl<V: Assembled<T, N>, T: Describe + Copy, const N: usize> EachOperators<T, N> for V {}

/// Writes the impl of an operator's twin, whose body is that of a method here.
macro_rules! operator {
    ([$($generics:tt)*] $trait:ident $(<$right:ty>)? for $left:ty, ($($parameter:ty),*) -> $result:ty = $body:expr $(, where $($bounds:tt)*)?) => {
        // SAFETY: the tests hold the body against the real operator.
        unsafe impl<$($generics)*> $crate::__private::$trait $(<$right>)? for $left $(where $($bounds)*)? {
            #[inline(always)]
            unsafe fn twin_body(path: $crate::__private::Path, arguments: Option<($($parameter,)*)>) -> $crate::__private::Outcome<$result> {
                // SAFETY: it asks nothing.
                unsafe { $body(path, arguments) }
            }
        }
    };
}
pub(super) use operator;

macro_rules! assignments {
    ($($name:ident $operator:tt $bound:ident,)*) => {
        /// `a += b` as `a = a + b`.
        #[stand_ins]
        pub trait Assignments: Describe + Copy {
            $(fn $name<R>(place: &mut Self, right: R) where Self: $bound<R, Output = Self> {
                *place = *place $operator right;
            })*
        }
    };
}
assignments! {
    add + Add, sub - Sub, mul * Mul, div / Div, rem % Rem, bitand & BitAnd, bitor | BitOr, bitxor ^ BitXor, shl << Shl, shr >> Shr,
}

impl<V: Describe + Copy> Assignments for V {}

/// The impl of an operator's assigning form, wherever the plain one has a twin.
macro_rules! assigning {
    ([$($generics:tt)*] $trait:ident<$right:ty> for $left:ty) => { pastey::paste! {
        operator!([$($generics)*] [<Device $trait Assign>]<$right> for $left, (&mut Self, $right) -> ()
            = <Self as $crate::frontend::library::components::Assignments>::[<$trait:lower _from_a_device_impl>],
            where Self: std::ops::[<$trait Assign>]<$right> + std::ops::$trait<$right, Output = Self> + $crate::__private::[<Device $trait>]<$right>,
                $right: $crate::base::Describe);
    }};
}
pub(super) use assigning;
