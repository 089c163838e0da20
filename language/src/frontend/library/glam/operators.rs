//! The operators of glam's types, their indexing, their sums and their conversions to and from arrays.

use super::super::components::{Assembled, Components, EachOperators, assigning, operator};
use super::matrices::MatrixOperators;
use super::quaternions::{QuaternionMethods, QuaternionOperators};
use super::types::{Vector, for_vectors};
use crate::base::{Cause, Site};
use crate::frontend::api::Scalar;
use crate::frontend::methods::Total;
use crate::frontend::twin::{
    Arithmetic, At, Description, DeviceIndex, DeviceIndexMut, IndexOf, Outcome, Path, builtins, scheduler,
};
use ambidex_macros::stand_ins;
use glam::*;
use std::ops::{self, Index, IndexMut};

/// An operator that goes number by number, wherever glam has it for a right side that has that many.
macro_rules! each {
    ($type:ty: $part:ty, $len:expr, $($trait:ident)*) => { pastey::paste! {$(
        operator!([R: Components<$part, { $len }>] [<Device $trait>]<R> for $type, (Self, R) -> $type
            = <$type as EachOperators<$part, { $len }>>::[<$trait:lower _from_a_device_impl>], where Self: ops::$trait<R, Output = $type>);
        operator!([R: Components<$part, { $len }>] [<Device $trait>]<R> for &$type, (Self, R) -> $type
            = <$type as EachOperators<$part, { $len }>>::[<$trait:lower _from_a_device_impl>], where Self: ops::$trait<R, Output = $type>);
        assigning!([R] $trait<R> for $type);
    )*}};
}

/// The same for one pair of types.
macro_rules! pair {
    ($left:ty, $right:ty => $type:ty: $part:ty, $len:expr, $($trait:ident)*) => { pastey::paste! {$(
        operator!([] [<Device $trait>]<$right> for $left, (Self, $right) -> $type
            = <$type as EachOperators<$part, { $len }>>::[<$trait:lower _from_a_device_impl>]);
    )*}};
}

macro_rules! unary {
    ($type:ty: $part:ty, $len:expr, $($trait:ident)*) => { pastey::paste! {$(
        operator!([] [<Device $trait>] for $type, (Self) -> $type = <$type as EachOperators<$part, { $len }>>::[<$trait:lower _from_a_device_impl>]);
    )*}};
}

macro_rules! shifts {
    ($type:ty: $part:ty, $len:expr, $($trait:ident)*) => { pastey::paste! {$(
        operator!([U: Scalar] [<Device $trait>]<U> for $type, (Self, U) -> Self
            = <$type as EachOperators<$part, $len>>::[<$trait:lower _from_a_device_impl>]::<U, U>,
            where Self: ops::$trait<U, Output = Self>, $part: ops::$trait<U, Output = $part> + crate::__private::[<Device $trait>]<U>);
        assigning!([R] $trait<R> for $type);
    )*}};
}

trait Indexed<T: Scalar, const N: usize>: Vector<T, N> {
    builtins! { ComponentMethod of Self, slot;
        fn component(&self, index: usize) -> &T {
            // SAFETY: a vector starts with its numbers, side by side, and the index is checked.
            unsafe { &*numbers::<T, N>(std::ptr::from_ref(self).cast_mut().cast(), index, slot.site()) }
        }
        fn component_mut(&mut self, index: usize) -> &mut T {
            // SAFETY: likewise.
            unsafe { &mut *numbers::<T, N>(std::ptr::from_mut(self).cast(), index, slot.site()) }
        }
    }
}

#[inline(always)]
fn numbers<T, const N: usize>(first: *mut T, index: usize, site: Site) -> *mut T {
    if index >= N {
        scheduler::raise_with(site, &Cause::Index, index, N);
    }
    first.wrapping_add(index)
}

#[stand_ins]
trait Indexing<T: Scalar, const N: usize>: Indexed<T, N> {
    fn index(&self, index: usize) -> &T {
        self.component(index)
    }

    fn index_mut(&mut self, index: usize) -> &mut T {
        self.component_mut(index)
    }
}

impl<V: Vector<T, N>, T: Scalar, const N: usize> Indexed<T, N> for V {}
impl<V: Vector<T, N>, T: Scalar, const N: usize> Indexing<T, N> for V {}

macro_rules! vector {
    ($type:ident $part:ident $len:tt $mask:ident) => {
        each!($type: $part, $len, Add Sub Mul Div Rem);
        pair!($part, $type => $type: $part, $len, Add Sub Mul Div Rem);
        pair!($part, &$type => $type: $part, $len, Add Sub Mul Div Rem);
        vector!(@$part $type $len);
        operator!([] DeviceFrom<[$part; $len]> for $type, ([$part; $len]) -> Self
            = <$type as super::vectors::VectorMethods<$part, $len>>::from_array_from_a_device_impl);

        // SAFETY: the tests hold it against glam's.
        unsafe impl DeviceIndex<usize> for $type {
            const TWIN_MUT: Option<fn() -> Description> = crate::__private::Impls::<Self, usize>::INDEX_MUT;

            #[inline(always)]
            unsafe fn twin_body(path: Path, arguments: Option<(&Self, usize)>) -> Outcome<&$part> {
                // SAFETY: it asks nothing.
                unsafe { Self::index_from_a_device_impl(path, arguments) }
            }
        }

        // SAFETY: likewise.
        unsafe impl DeviceIndexMut<usize> for $type {
            #[inline(always)]
            unsafe fn twin_body(path: Path, arguments: Option<(&mut Self, usize)>) -> Outcome<&mut $part> {
                // SAFETY: it asks nothing.
                unsafe { Self::index_mut_from_a_device_impl(path, arguments) }
            }
        }

        impl Index<At<usize, IndexOf<Self, usize>>> for $type {
            type Output = $part;

            #[inline(always)]
            fn index(&self, at: At<usize, IndexOf<Self, usize>>) -> &$part {
                self.twin_index(at)
            }
        }

        impl IndexMut<At<usize, IndexOf<Self, usize>>> for $type {
            #[inline(always)]
            fn index_mut(&mut self, at: At<usize, IndexOf<Self, usize>>) -> &mut $part {
                self.twin_index_mut(at)
            }
        }

        impl<Item: Components<$part, $len>> Total<Item> for $type {
            #[inline]
            fn twin_sum(items: impl Iterator<Item = Item>, site: Site) -> Self {
                let add = |total: [$part; $len], item: [$part; $len]| std::array::from_fn(|at| total[at].twin_add(item[at], site));
                Self::assemble(items.map(Item::split).fold([Scalar::ZERO; $len], add))
            }
        }
    };
    (@i32 $type:ident $len:tt) => {
        unary!($type: i32, $len, Neg);
        vector!(@bits i32 $type $len);
    };
    (@u32 $type:ident $len:tt) => { vector!(@bits u32 $type $len); };
    (@bits $part:ident $type:ident $len:tt) => {
        each!($type: $part, $len, BitAnd BitOr BitXor);
        unary!($type: $part, $len, Not);
        shifts!($type: $part, $len, Shl Shr);
    };
    (@$float:ident $type:ident $len:tt) => { unary!($type: $float, $len, Neg); };
}
for_vectors!(vector);

macro_rules! masks {
    ($($type:ident $len:literal),*) => {$(
        each!($type: bool, $len, BitAnd BitOr BitXor);
        unary!($type: bool, $len, Not);
    )*};
}
masks!(BVec2 2, BVec3 3, BVec4 4, BVec3A 3, BVec4A 4);

/// What matrices and quaternions both have.
macro_rules! linear {
    ($type:ty: $part:ty, $len:expr) => {
        each!($type: $part, $len, Add Sub);
        pair!($type, $part => $type: $part, $len, Mul Div);
        unary!($type: $part, $len, Neg);
        assigning!([R] Mul<R> for $type);
        assigning!([R] Div<R> for $type);
    };
}

macro_rules! matrices {
    ($($type:ident $column:ident $part:ident $len:literal,)*) => {$(
        linear!($type: $part, $len * $len);
        pair!($part, $type => $type: $part, $len * $len, Mul);
        operator!([] DeviceMul<$type> for $type, (Self, Self) -> Self = <Self as MatrixOperators<$part, $len>>::times_matrix_from_a_device_impl);
        operator!([] DeviceMul<$column> for $type, (Self, $column) -> $column
            = <Self as MatrixOperators<$part, $len>>::times_vector_from_a_device_impl);
    )*};
}
matrices!(Mat2 Vec2 f32 2, Mat3 Vec3 f32 3, Mat4 Vec4 f32 4, DMat2 DVec2 f64 2, DMat3 DVec3 f64 3, DMat4 DVec4 f64 4,);

macro_rules! quaternions {
    ($($type:ident $part:ident [$($vector:ident)*],)*) => {$(
        linear!($type: $part, 4);
        operator!([] DeviceMul<$type> for $type, (Self, Self) -> Self = <Self as QuaternionMethods<$part>>::mul_quat_from_a_device_impl);
        $(operator!([] DeviceMul<$vector> for $type, (Self, $vector) -> $vector
            = <Self as QuaternionOperators<$part>>::times_vector_from_a_device_impl);)*
    )*};
}
quaternions!(Quat f32 [Vec3 Vec3A], DQuat f64 [DVec3],);
