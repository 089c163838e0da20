//! What each of glam's types is made of.

use super::super::components::{Assembled, Components};
use crate::base::{Describe, Element, Field, Sampler, Shape, Struct, Value};
use crate::frontend::api::Scalar;
use crate::frontend::twin::Structural;
use glam::*;

/// A vector of numbers.
pub trait Vector<T: Scalar, const N: usize>: Assembled<T, N> {
    type Mask: Mask<N>;
}

/// A vector of `bool`.
pub trait Mask<const N: usize>: Assembled<bool, N> {}

/// Either.
pub trait Tuple<T, const N: usize>: Assembled<T, N> {}

/// Names the vector of `N` of these numbers.
pub trait Of<const N: usize>: Scalar {
    type Vector: Vector<Self, N>;
}

/// A square matrix, as its columns.
pub trait Matrix<T: Of<N>, const N: usize>: Assembled<[T; N], N> {}

pub trait Quaternion<T: Scalar>: Assembled<T, 4> {}

/// `$split` gives the values of its fields, which are of one type.
macro_rules! describe {
    ($type:ident: $part:ty, $is_element:literal [$($field:ident $at:literal)*], |$it:ident| $split:expr) => {
        // SAFETY: the fields are those that it has or dereferences to, and an element has them side by side.
        unsafe impl Describe for $type {
            const SHAPE: &'static Shape = &Shape::Struct(&Struct {
                name: stringify!($type),
                id: typeid::of::<Self>,
                module: "glam",
                is_element: $is_element,
                size: size_of::<Self>(),
                align: align_of::<Self>(),
                fields: &[$(Field { name: stringify!($field), offset: $at * size_of::<$part>(), shape: <$part>::SHAPE, visible_in: None }),*],
                derefs: [None; 2],
            });
            const HAS_INVALID_BITS: bool = <$part>::HAS_INVALID_BITS;

            fn described_value(&self) -> Value {
                let $it = *self;
                $split.described_value()
            }
        }

        // SAFETY: glam compares the fields.
        unsafe impl Structural for $type {}
    };
}

macro_rules! element {
    ($type:ident: $array:ty) => {
        // SAFETY: zero is a value of each field, and the shape gives the layout.
        unsafe impl Element for $type {
            #[inline]
            fn pack(&self, bytes: &mut [u8]) {
                let components: $array = self.split();
                components.pack(bytes);
            }

            fn element_sample(sampler: &mut Sampler) -> Self {
                Self::assemble(<$array>::element_sample(sampler))
            }
        }
    };
}

macro_rules! components {
    ($type:ident: [$part:ty; $len:expr], $split:expr, $assemble:expr) => {
        impl Components<$part, { $len }> for $type {
            #[inline(always)]
            fn split(self) -> [$part; $len] {
                $split(self)
            }
        }

        impl Components<$part, { $len }> for &$type {
            #[inline(always)]
            fn split(self) -> [$part; $len] {
                $split(*self)
            }
        }

        impl Assembled<$part, { $len }> for $type {
            #[inline(always)]
            fn assemble(components: [$part; $len]) -> Self {
                $assemble(components)
            }
        }
    };
}

macro_rules! tuple {
    ($type:ident: $part:ty, 2, $is_element:literal) => { tuple!(@ $type: $part, 2, $is_element [x 0 y 1]); };
    ($type:ident: $part:ty, 3, $is_element:literal) => { tuple!(@ $type: $part, 3, $is_element [x 0 y 1 z 2]); };
    ($type:ident: $part:ty, 4, $is_element:literal) => { tuple!(@ $type: $part, 4, $is_element [x 0 y 1 z 2 w 3]); };
    (@ $type:ident: $part:ty, $len:literal, $is_element:literal $fields:tt) => {
        describe!($type: $part, $is_element $fields, |it| <[$part; $len]>::from(it));
        components!($type: [$part; $len], <[$part; $len]>::from, $type::from_array);
    };
}

/// Calls `$each!` with each vector of numbers, its number, its length and its mask.
macro_rules! for_vectors {
    ($each:ident) => {
        $each!(Vec2 f32 2 BVec2); $each!(Vec3 f32 3 BVec3); $each!(Vec3A f32 3 BVec3A); $each!(Vec4 f32 4 BVec4A);
        $each!(DVec2 f64 2 BVec2); $each!(DVec3 f64 3 BVec3); $each!(DVec4 f64 4 BVec4);
        $each!(IVec2 i32 2 BVec2); $each!(IVec3 i32 3 BVec3); $each!(IVec4 i32 4 BVec4);
        $each!(UVec2 u32 2 BVec2); $each!(UVec3 u32 3 BVec3); $each!(UVec4 u32 4 BVec4);
    };
}
pub(super) use for_vectors;

macro_rules! vector {
    ($type:ident $part:ident $len:tt $mask:ident) => {
        tuple!($type: $part, $len, true);
        element!($type: [$part; $len]);

        impl Tuple<$part, $len> for $type {}

        impl Vector<$part, $len> for $type {
            type Mask = $mask;
        }
    };
}
for_vectors!(vector);

macro_rules! masks {
    ($($type:ident $len:tt $is_element:literal,)*) => {$(
        tuple!($type: bool, $len, $is_element);

        impl Tuple<bool, $len> for $type {}
        impl Mask<$len> for $type {}
    )*};
}
// The last two are SIMD registers on the host, and so cannot be in a buffer.
masks!(BVec2 2 true, BVec3 3 true, BVec4 4 true, BVec3A 3 false, BVec4A 4 false,);
element!(BVec2: [bool; 2]);
element!(BVec3: [bool; 3]);
element!(BVec4: [bool; 4]);

macro_rules! families {
    ($($part:ty: $two:ty, $three:ty, $four:ty;)*) => {$(
        impl Of<2> for $part { type Vector = $two; }
        impl Of<3> for $part { type Vector = $three; }
        impl Of<4> for $part { type Vector = $four; }
    )*};
}
families!(f32: Vec2, Vec3, Vec4; f64: DVec2, DVec3, DVec4; i32: IVec2, IVec3, IVec4; u32: UVec2, UVec3, UVec4;);

macro_rules! matrices {
    ($($part:ty, $len:literal, $column:ty, $type:ident [$($field:ident $at:literal)*];)*) => {$(
        describe!($type: $column, true [$($field $at)*], |it| [$(it.$field),*]);
        components!($type: [[$part; $len]; $len], |it: $type| it.to_cols_array_2d(), |it| $type::from_cols_array_2d(&it));
        components!($type: [$part; $len * $len], |it: $type| it.to_cols_array(), |it| $type::from_cols_array(&it));
        element!($type: [$part; $len * $len]);

        impl Matrix<$part, $len> for $type {}
    )*};
}
matrices! {
    f32, 2, Vec2, Mat2 [x_axis 0 y_axis 1];
    f32, 3, Vec3, Mat3 [x_axis 0 y_axis 1 z_axis 2];
    f32, 4, Vec4, Mat4 [x_axis 0 y_axis 1 z_axis 2 w_axis 3];
    f64, 2, DVec2, DMat2 [x_axis 0 y_axis 1];
    f64, 3, DVec3, DMat3 [x_axis 0 y_axis 1 z_axis 2];
    f64, 4, DVec4, DMat4 [x_axis 0 y_axis 1 z_axis 2 w_axis 3];
}

macro_rules! quaternions {
    ($($type:ident $part:ty,)*) => {$(
        tuple!($type: $part, 4, true);
        element!($type: [$part; 4]);

        impl Quaternion<$part> for $type {}
    )*};
}
quaternions!(Quat f32, DQuat f64,);
