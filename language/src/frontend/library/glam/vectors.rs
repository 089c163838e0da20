//! The methods of vectors and masks.

use super::super::components::{Assemble as _, Components as _, zip};
use super::types::{Mask, Of, Tuple, Vector};
use crate::base::Describe;
use crate::frontend::api::{Float, Integers, Scalar};
use ambidex_macros::{device, stand_ins};
use glam::*;
use std::ops::Neg;

/// From the left.
#[device]
fn fold<T: Copy, const N: usize>(parts: [T; N], combine: impl Fn(T, T) -> T) -> T {
    let two = combine(parts[0], parts[1]);
    let three = if N > 2 { combine(two, parts[2]) } else { two };
    if N > 3 { combine(three, parts[3]) } else { three }
}

/// In pairs, where there are four.
#[device]
fn tournament<T: Copy, const N: usize>(parts: [T; N], choose: impl Fn(T, T) -> T) -> T {
    if N > 3 { choose(choose(parts[0], parts[1]), choose(parts[2], parts[3])) } else { fold(parts, choose) }
}

#[device]
pub fn dot<T: Scalar, const N: usize>(left: [T; N], right: [T; N]) -> T {
    fold(zip(left, right, |a, b| a * b), |a, b| a + b)
}

#[device]
pub fn cross<T: Scalar>([a, b, c]: [T; 3], [x, y, z]: [T; 3]) -> [T; 3] {
    [b * z - y * c, c * x - z * a, a * y - x * b]
}

#[device]
pub fn scaled<T: Scalar, const N: usize>(parts: [T; N], factor: T) -> [T; N] {
    parts.map(|part| part * factor)
}

#[device]
pub fn normalized<T: Float, const N: usize>(parts: [T; N]) -> [T; N] {
    scaled(parts, T::ONE / dot(parts, parts).sqrt())
}

#[device]
fn with<T: Copy, const N: usize>(mut parts: [T; N], at: usize, value: T) -> [T; N] {
    parts[at] = value;
    parts
}

macro_rules! vector_methods {
    ($($comparison:ident $operator:tt),*) => {
        #[stand_ins]
        pub trait VectorMethods<T: Scalar, const N: usize>: Vector<T, N> {
            fn splat(value: T) -> Self { [value; N].assembled() }
            fn from_array(parts: [T; N]) -> Self { parts.assembled() }
            fn to_array(&self) -> [T; N] { (*self).components() }
            fn from_slice(parts: &[T]) -> Self { std::array::from_fn(|at| parts[at]).assembled() }
            fn map(self, function: impl FnMut(T) -> T) -> Self { self.components().map(function).assembled() }
            fn with_x(self, x: T) -> Self { with(self.components(), 0, x).assembled() }
            fn with_y(self, y: T) -> Self { with(self.components(), 1, y).assembled() }
            fn select(mask: Self::Mask, then: Self, otherwise: Self) -> Self {
                let both = zip(then.components(), otherwise.components(), |a, b| (a, b));
                zip(mask.components(), both, |holds, (a, b)| if holds { a } else { b }).assembled()
            }
            fn dot(self, other: Self) -> T { dot(self.components(), other.components()) }
            fn length_squared(self) -> T { self.dot(self) }
            fn min(self, other: Self) -> Self { zip(self.components(), other.components(), |a, b| if a < b { a } else { b }).assembled() }
            fn max(self, other: Self) -> Self { zip(self.components(), other.components(), |a, b| if a > b { a } else { b }).assembled() }
            fn clamp(self, min: Self, max: Self) -> Self { self.max(min).min(max) }
            fn min_element(self) -> T { tournament(self.components(), |a, b| if a < b { a } else { b }) }
            fn max_element(self) -> T { tournament(self.components(), |a, b| if a > b { a } else { b }) }
            fn element_sum(self) -> T { fold(self.components(), |a, b| a + b) }
            fn element_product(self) -> T { fold(self.components(), |a, b| a * b) }
            $(fn $comparison(self, other: Self) -> Self::Mask {
                zip(self.components(), other.components(), |a, b| a $operator b).assembled()
            })*
        }
    };
}
vector_methods!(cmpeq ==, cmpne !=, cmplt <, cmple <=, cmpgt >, cmpge >=);

impl<V: Vector<T, N>, T: Scalar, const N: usize> VectorMethods<T, N> for V {}

/// The numbers of the vectors that have a sign.
#[device]
pub trait Signed: Scalar + Neg<Output = Self> {
    fn magnitude(self) -> Self;
    fn sign(self) -> Self;
    fn euclidean_remainder(self, divisor: Self) -> Self;
}

macro_rules! signed {
    ($($number:ty)*) => {$(
        #[device]
        impl Signed for $number {
            fn magnitude(self) -> Self { self.abs() }
            fn sign(self) -> Self { self.signum() }
            fn euclidean_remainder(self, divisor: Self) -> Self { self.rem_euclid(divisor) }
        }
    )*};
}
signed!(i32 f32 f64);

#[stand_ins]
pub trait SignedMethods<T: Signed, const N: usize>: Vector<T, N> {
    fn abs(self) -> Self {
        self.map(|part| part.magnitude())
    }

    fn signum(self) -> Self {
        self.map(|part| part.sign())
    }

    fn rem_euclid(self, divisor: Self) -> Self {
        zip(self.components(), divisor.components(), |a, b| a.euclidean_remainder(b)).assembled()
    }

    fn distance_squared(self, other: Self) -> T {
        let difference = zip(self.components(), other.components(), |a, b| a - b);
        dot(difference, difference)
    }
}

impl<V: Vector<T, N>, T: Signed, const N: usize> SignedMethods<T, N> for V {}

#[stand_ins]
pub trait IntegerMethods<T: Scalar<Family = Integers>, const N: usize>: Vector<T, N> {
    fn wrapping_add(self, other: Self) -> Self {
        zip(self.components(), other.components(), |a, b| a.wrapping_add(b)).assembled()
    }

    fn wrapping_sub(self, other: Self) -> Self {
        zip(self.components(), other.components(), |a, b| a.wrapping_sub(b)).assembled()
    }

    fn wrapping_mul(self, other: Self) -> Self {
        zip(self.components(), other.components(), |a, b| a.wrapping_mul(b)).assembled()
    }
}

impl<V: Vector<T, N>, T: Scalar<Family = Integers>, const N: usize> IntegerMethods<T, N> for V {}

macro_rules! float_methods {
    ($($each:ident)*) => {
        #[stand_ins]
        pub trait FloatMethods<T: Float + Signed, const N: usize>: Vector<T, N> {
            $(fn $each(self) -> Self { self.map(|part| part.$each()) })*
            fn fract_gl(self) -> Self { self.map(|part| part - part.floor()) }
            fn powf(self, exponent: T) -> Self { self.map(|part| part.powf(exponent)) }
            fn copysign(self, sign: Self) -> Self { zip(self.components(), sign.components(), |a, b| a.copysign(b)).assembled() }
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                let pairs = zip(self.components(), factor.components(), |a, b| (a, b));
                zip(pairs, addend.components(), |(a, b), c| a.mul_add(b, c)).assembled()
            }
            fn is_finite(self) -> bool { fold(self.components().map(|part| part.is_finite()), |a, b| a & b) }
            fn is_nan(self) -> bool { fold(self.components().map(|part| part.is_nan()), |a, b| a | b) }
            fn length(self) -> T { self.dot(self).sqrt() }
            fn length_recip(self) -> T { T::ONE / self.length() }
            fn distance(self, other: Self) -> T { self.distance_squared(other).sqrt() }
            fn normalize(self) -> Self { normalized(self.components()).assembled() }
            fn try_normalize(self) -> Option<Self> {
                let factor = self.length_recip();
                (factor.is_finite() && factor > T::ZERO).then_some(self.map(|part| part * factor))
            }
            fn normalize_or(self, fallback: Self) -> Self { self.try_normalize().unwrap_or(fallback) }
            fn normalize_or_zero(self) -> Self { self.normalize_or([T::ZERO; N].assembled()) }
            fn project_onto(self, other: Self) -> Self { scaled(other.components(), self.dot(other) / other.dot(other)).assembled() }
            fn reject_from(self, other: Self) -> Self {
                zip(self.components(), self.project_onto(other).components(), |a, b| a - b).assembled()
            }
            fn lerp(self, other: Self, share: T) -> Self {
                zip(self.components(), other.components(), |a, b| a * (T::ONE - share) + b * share).assembled()
            }
            fn midpoint(self, other: Self) -> Self {
                zip(self.components(), other.components(), |a, b| (a + b) * 0.5_f32.cast::<T>()).assembled()
            }
            fn abs_diff_eq(self, other: Self, most: T) -> bool {
                fold(zip(self.components(), other.components(), |a, b| (a - b).abs() <= most), |a, b| a & b)
            }
            fn clamp_length_max(self, most: T) -> Self {
                let squared = self.dot(self);
                if squared > most * most { self.map(|part| most * (part / squared.sqrt())) } else { self }
            }
            fn reflect(self, normal: Self) -> Self {
                let twice = (T::ONE + T::ONE) * self.dot(normal);
                zip(self.components(), normal.components(), |a, b| a - twice * b).assembled()
            }
            fn refract(self, normal: Self, ratio: T) -> Self {
                let cosine = normal.dot(self);
                let squared = T::ONE - ratio * ratio * (T::ONE - cosine * cosine);
                let (passes, along) = (squared >= T::ZERO, ratio * cosine + squared.sqrt());
                zip(self.components(), normal.components(), |a, b| if passes { ratio * a - along * b } else { T::ZERO }).assembled()
            }
        }
    };
}
float_methods!(floor ceil round trunc fract recip sqrt exp exp2 ln log2 sin cos);

impl<V: Vector<T, N>, T: Float + Signed, const N: usize> FloatMethods<T, N> for V {}

#[stand_ins]
pub trait MaskMethods<const N: usize>: Mask<N> {
    fn splat(value: bool) -> Self {
        [value; N].assembled()
    }

    fn any(self) -> bool {
        fold(self.components(), |a, b| a | b)
    }

    fn all(self) -> bool {
        fold(self.components(), |a, b| a & b)
    }

    fn test(self, index: usize) -> bool {
        self.components()[index]
    }

    fn bitmask(self) -> u32 {
        fold(zip(self.components(), std::array::from_fn(|at| at), |holds, at| u32::from(holds) << at), |a, b| a | b)
    }
}

impl<V: Mask<N>, const N: usize> MaskMethods<N> for V {}

/// With an impl for every `Tuple`, rustc would name that bound where a user's own `new` lacks `#[device]`.
macro_rules! constructors {
    ($($new:ident: $($type:ident $part:ident)*;)*) => {$($(impl $new<$part> for $type {})*)*};
}
constructors! {
    NewOf2: Vec2 f32 DVec2 f64 IVec2 i32 UVec2 u32 BVec2 bool;
    NewOf3: Vec3 f32 Vec3A f32 DVec3 f64 IVec3 i32 UVec3 u32 BVec3 bool BVec3A bool;
    NewOf4: Vec4 f32 DVec4 f64 IVec4 i32 UVec4 u32 BVec4 bool BVec4A bool;
}

/// The methods that name a length.
macro_rules! of_length {
    ($len:literal: $new:ident($($part:ident)*), $methods:ident [$($bounds:tt)*] [$($cast:ident $target:ident $number:ident),*] { $($more:tt)* }) => {
        #[stand_ins]
        pub trait $new<T: Describe>: Tuple<T, $len> {
            fn new($($part: T),*) -> Self { [$($part),*].assembled() }
        }

        #[stand_ins]
        pub trait $methods<T: $($bounds)*>: Vector<T, $len> {
            $(fn $cast(self) -> $target { self.components().map(|part| part.cast::<$number>()).assembled() })*
            $($more)*
        }

        impl<V: Vector<T, $len>, T: $($bounds)*> $methods<T> for V {}
    };
}

of_length!(2: NewOf2(x y), MethodsOf2 [Of<3>] [as_vec2 Vec2 f32, as_dvec2 DVec2 f64, as_ivec2 IVec2 i32, as_uvec2 UVec2 u32] {
    fn extend(self, z: T) -> <T as Of<3>>::Vector {
        let [x, y] = self.components();
        [x, y, z].assembled()
    }
});

of_length!(3: NewOf3(x y z), MethodsOf3 [Of<2> + Of<4>] [as_vec3 Vec3 f32, as_dvec3 DVec3 f64, as_ivec3 IVec3 i32, as_uvec3 UVec3 u32] {
    fn with_z(self, z: T) -> Self { with(self.components(), 2, z).assembled() }
    fn cross(self, other: Self) -> Self { cross(self.components(), other.components()).assembled() }
    fn extend(self, w: T) -> <T as Of<4>>::Vector {
        let [x, y, z] = self.components();
        [x, y, z, w].assembled()
    }
    fn truncate(self) -> <T as Of<2>>::Vector {
        let [x, y, _] = self.components();
        [x, y].assembled()
    }
});

of_length!(4: NewOf4(x y z w), MethodsOf4 [Of<3>] [as_vec4 Vec4 f32, as_dvec4 DVec4 f64, as_ivec4 IVec4 i32, as_uvec4 UVec4 u32] {
    fn with_z(self, z: T) -> Self { with(self.components(), 2, z).assembled() }
    fn with_w(self, w: T) -> Self { with(self.components(), 3, w).assembled() }
    fn truncate(self) -> <T as Of<3>>::Vector {
        let [x, y, z, _] = self.components();
        [x, y, z].assembled()
    }
});

#[stand_ins]
pub trait SignedMethodsOf2<T: Signed + Neg<Output = T>>: Vector<T, 2> {
    fn perp(self) -> Self {
        let [x, y] = self.components();
        [-y, x].assembled()
    }

    fn perp_dot(self, other: Self) -> T {
        let ([a, b], [x, y]) = (self.components(), other.components());
        a * y - b * x
    }

    fn rotate(self, other: Self) -> Self {
        let ([a, b], [x, y]) = (self.components(), other.components());
        [a * x - b * y, b * x + a * y].assembled()
    }
}

impl<V: Vector<T, 2>, T: Signed> SignedMethodsOf2<T> for V {}

#[stand_ins]
pub trait FloatMethodsOf2<T: Float>: Vector<T, 2> {
    fn from_angle(angle: T) -> Self {
        [angle.cos(), angle.sin()].assembled()
    }

    fn to_angle(self) -> T {
        let [x, y] = self.components();
        y.atan2(x)
    }
}

impl<V: Vector<T, 2>, T: Float> FloatMethodsOf2<T> for V {}
