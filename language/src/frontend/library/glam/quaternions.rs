//! The methods of quaternions.

use super::super::components::{Assemble as _, Components as _, zip};
use super::types::{Of, Quaternion, Vector};
use super::vectors::{cross, dot, normalized, scaled};
use crate::frontend::api::{Float, Scalar as _};
use ambidex_macros::{device, stand_ins};
use std::ops::Neg;

#[device]
fn rotated<T: Float>([x, y, z, w]: [T; 4], vector: [T; 3]) -> [T; 3] {
    let (axis, two) = ([x, y, z], T::ONE + T::ONE);
    let in_plane = zip(scaled(vector, w * w - dot(axis, axis)), scaled(axis, dot(vector, axis) * two), |a, b| a + b);
    zip(in_plane, scaled(cross(axis, vector), w * two), |a, b| a + b)
}

#[device]
fn about<T: Float>(axis: usize, angle: T) -> [T; 4] {
    let (sin, cos) = (angle * 0.5_f32.cast::<T>()).sin_cos();
    std::array::from_fn(|at| {
        if at == axis {
            sin
        } else if at == 3 {
            cos
        } else {
            T::ZERO
        }
    })
}

#[stand_ins]
pub trait QuaternionMethods<T: Float + Of<3> + Neg<Output = T>>: Quaternion<T> {
    fn from_xyzw(x: T, y: T, z: T, w: T) -> Self {
        [x, y, z, w].assembled()
    }

    fn from_array(parts: [T; 4]) -> Self {
        parts.assembled()
    }

    fn to_array(&self) -> [T; 4] {
        (*self).components()
    }

    fn from_axis_angle(axis: <T as Of<3>>::Vector, angle: T) -> Self {
        let (sin, cos) = (angle * 0.5_f32.cast::<T>()).sin_cos();
        let [x, y, z] = scaled(axis.components(), sin);
        [x, y, z, cos].assembled()
    }

    fn from_rotation_x(angle: T) -> Self {
        about(0, angle).assembled()
    }

    fn from_rotation_y(angle: T) -> Self {
        about(1, angle).assembled()
    }

    fn from_rotation_z(angle: T) -> Self {
        about(2, angle).assembled()
    }

    fn xyz(self) -> <T as Of<3>>::Vector {
        let [x, y, z, _] = self.components();
        [x, y, z].assembled()
    }

    fn conjugate(self) -> Self {
        let [x, y, z, w] = self.components();
        [-x, -y, -z, w].assembled()
    }

    fn inverse(self) -> Self {
        self.conjugate()
    }

    fn dot(self, other: Self) -> T {
        dot(self.components(), other.components())
    }

    fn length_squared(self) -> T {
        self.dot(self)
    }

    fn length(self) -> T {
        self.dot(self).sqrt()
    }

    fn normalize(self) -> Self {
        normalized(self.components()).assembled()
    }

    fn lerp(self, end: Self, share: T) -> Self {
        let near_end = scaled(end.components(), if self.dot(end) >= T::ZERO { T::ONE } else { -T::ONE });
        normalized(zip(self.components(), near_end, |a, b| a * (T::ONE - share) + b * share)).assembled()
    }

    fn mul_vec3(self, vector: <T as Of<3>>::Vector) -> <T as Of<3>>::Vector {
        rotated(self.components(), vector.components()).assembled()
    }

    fn mul_quat(self, other: Self) -> Self {
        let ([a, b, c, d], [x, y, z, w]) = (self.components(), other.components());
        [
            d * x + a * w + b * z - c * y,
            d * y - a * z + b * w + c * x,
            d * z + a * y - b * x + c * w,
            d * w - a * x - b * y - c * z,
        ]
        .assembled()
    }
}

impl<Q: Quaternion<T>, T: Float + Of<3>> QuaternionMethods<T> for Q {}

#[stand_ins]
pub trait QuaternionOperators<T: Float>: Quaternion<T> {
    fn times_vector<V: Vector<T, 3>>(quaternion: Self, vector: V) -> V {
        rotated(quaternion.components(), vector.components()).assembled()
    }
}

impl<Q: Quaternion<T>, T: Float> QuaternionOperators<T> for Q {}
