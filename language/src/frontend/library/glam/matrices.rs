//! The methods of square matrices, each an array of its columns.

use super::super::components::{Assemble as _, Components, zip};
use super::types::{Matrix, Of, Quaternion};
use super::vectors::{cross, dot, scaled};
use crate::frontend::api::Float;
use ambidex_macros::{device, stand_ins};
use std::array;
use std::ops::Neg;

#[device]
fn transposed<T: Float, const N: usize>(columns: [[T; N]; N]) -> [[T; N]; N] {
    array::from_fn(|row| columns.map(|column| column[row]))
}

#[device]
fn product<T: Float, const N: usize>(columns: [[T; N]; N], vector: [T; N]) -> [T; N] {
    transposed(columns).map(|row| dot(row, vector))
}

#[device]
fn diagonal<T: Float, const N: usize>(parts: [T; N]) -> [[T; N]; N] {
    array::from_fn(|column| array::from_fn(|row| if row == column { parts[row] } else { T::ZERO }))
}

#[device]
fn rotation<T: Float>([x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let ([xx, xy, xz], [_, yy, yz], zz) =
        (scaled([x + x, y + y, z + z], x), scaled([x + x, y + y, z + z], y), z * (z + z));
    let [wx, wy, wz] = scaled([x + x, y + y, z + z], w);
    [
        [T::ONE - (yy + zz), xy + wz, xz - wy],
        [xy - wz, T::ONE - (xx + zz), yz + wx],
        [xz + wy, yz - wx, T::ONE - (xx + yy)],
    ]
}

#[stand_ins]
pub trait MatrixMethods<T: Float + Of<N>, const N: usize>: Matrix<T, N> {
    fn from_cols_array_2d(columns: &[[T; N]; N]) -> Self {
        (*columns).assembled()
    }

    fn to_cols_array_2d(&self) -> [[T; N]; N] {
        (*self).components()
    }

    fn from_diagonal(parts: <T as Of<N>>::Vector) -> Self {
        diagonal(parts.components()).assembled()
    }

    fn col(&self, index: usize) -> <T as Of<N>>::Vector {
        (*self).components()[index].assembled()
    }

    fn row(&self, index: usize) -> <T as Of<N>>::Vector {
        (*self).components().map(|column| column[index]).assembled()
    }

    fn transpose(&self) -> Self {
        transposed((*self).components()).assembled()
    }
}

impl<M: Matrix<T, N>, T: Float + Of<N>, const N: usize> MatrixMethods<T, N> for M {}

/// The two kinds of `*` that do not go number by number.
#[stand_ins]
pub trait MatrixOperators<T: Float + Of<N>, const N: usize>: Matrix<T, N> {
    fn times_vector<V: super::types::Vector<T, N>>(matrix: Self, vector: V) -> V {
        product(matrix.components(), vector.components()).assembled()
    }

    fn times_matrix(left: Self, right: Self) -> Self {
        right.components().map(|column| product(left.components(), column)).assembled()
    }
}

impl<M: Matrix<T, N>, T: Float + Of<N>, const N: usize> MatrixOperators<T, N> for M {}

#[stand_ins]
pub trait Matrix2Methods<T: Float + Of<2> + Neg<Output = T>>: Matrix<T, 2> {
    fn from_cols(x_axis: <T as Of<2>>::Vector, y_axis: <T as Of<2>>::Vector) -> Self {
        [x_axis.components(), y_axis.components()].assembled()
    }

    fn from_angle(angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        [[cos, sin], [-sin, cos]].assembled()
    }

    fn mul_vec2(&self, vector: <T as Of<2>>::Vector) -> <T as Of<2>>::Vector {
        product((*self).components(), vector.components()).assembled()
    }

    fn determinant(&self) -> T {
        let [[a, b], [c, d]] = (*self).components();
        a * d - b * c
    }

    fn inverse(&self) -> Self {
        let ([[a, b], [c, d]], factor) = ((*self).components(), T::ONE / self.determinant());
        [[d * factor, b * -factor], [c * -factor, a * factor]].assembled()
    }
}

impl<M: Matrix<T, 2>, T: Float + Of<2>> Matrix2Methods<T> for M {}

#[stand_ins]
pub trait Matrix3Methods<T: Float + Of<3>>: Matrix<T, 3> {
    fn from_cols(x_axis: <T as Of<3>>::Vector, y_axis: <T as Of<3>>::Vector, z_axis: <T as Of<3>>::Vector) -> Self {
        [x_axis.components(), y_axis.components(), z_axis.components()].assembled()
    }

    fn from_quat<Q: Quaternion<T>>(quaternion: Q) -> Self {
        rotation(quaternion.components()).assembled()
    }

    fn mul_vec3(&self, vector: <T as Of<3>>::Vector) -> <T as Of<3>>::Vector {
        product((*self).components(), vector.components()).assembled()
    }

    fn determinant(&self) -> T {
        let [x, y, z] = (*self).components();
        dot(x, cross(y, z))
    }

    fn inverse(&self) -> Self {
        let ([x, y, z], factor) = ((*self).components(), T::ONE / self.determinant());
        transposed([cross(y, z), cross(z, x), cross(x, y)].map(|row| scaled(row, factor))).assembled()
    }
}

impl<M: Matrix<T, 3>, T: Float + Of<3>> Matrix3Methods<T> for M {}

/// The determinant that is left without this column and this row, along its first column.
#[device]
fn minor<T: Float>(columns: [[T; 4]; 4], column: usize, row: usize) -> T {
    let but = |left_out: usize, at: usize| if at < left_out { at } else { at + 1 };
    let [[a, b, c], [d, e, f], [g, h, i]]: [[T; 3]; 3] =
        array::from_fn(|across| array::from_fn(|down| columns[but(column, across)][but(row, down)]));
    a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
}

#[device]
fn transformed<T: Float>([x, y, z, _]: [[T; 4]; 4], vector: [T; 3]) -> [T; 4] {
    array::from_fn(|row| dot([x[row], y[row], z[row]], vector))
}

#[stand_ins]
pub trait Matrix4Methods<T: Float + Of<3> + Of<4> + Neg<Output = T>>: Matrix<T, 4> {
    fn from_cols(
        x_axis: <T as Of<4>>::Vector,
        y_axis: <T as Of<4>>::Vector,
        z_axis: <T as Of<4>>::Vector,
        w_axis: <T as Of<4>>::Vector,
    ) -> Self {
        [x_axis.components(), y_axis.components(), z_axis.components(), w_axis.components()].assembled()
    }

    fn from_translation(by: <T as Of<3>>::Vector) -> Self {
        let ([x, y, z], [first, second, third, _]) = (by.components(), diagonal([T::ONE; 4]));
        [first, second, third, [x, y, z, T::ONE]].assembled()
    }

    fn from_scale(by: <T as Of<3>>::Vector) -> Self {
        let [x, y, z] = by.components();
        diagonal([x, y, z, T::ONE]).assembled()
    }

    fn from_quat<Q: Quaternion<T>>(quaternion: Q) -> Self {
        let [x, y, z] = rotation(quaternion.components()).map(|[x, y, z]| [x, y, z, T::ZERO]);
        [x, y, z, [T::ZERO, T::ZERO, T::ZERO, T::ONE]].assembled()
    }

    fn mul_vec4(&self, vector: <T as Of<4>>::Vector) -> <T as Of<4>>::Vector {
        product((*self).components(), vector.components()).assembled()
    }

    fn transform_vector3(&self, vector: <T as Of<3>>::Vector) -> <T as Of<3>>::Vector {
        let [x, y, z, _] = transformed((*self).components(), vector.components());
        [x, y, z].assembled()
    }

    fn transform_point3(&self, point: <T as Of<3>>::Vector) -> <T as Of<3>>::Vector {
        let columns = (*self).components();
        let [x, y, z, _] = zip(transformed(columns, point.components()), columns[3], |a, b| a + b);
        [x, y, z].assembled()
    }

    fn project_point3(&self, point: <T as Of<3>>::Vector) -> <T as Of<3>>::Vector {
        let columns = (*self).components();
        let [x, y, z, w] = zip(transformed(columns, point.components()), columns[3], |a, b| a + b);
        [x / w, y / w, z / w].assembled()
    }

    fn determinant(&self) -> T {
        let columns = (*self).components();
        let [a, b, c, d] = array::from_fn(|row| columns[0][row] * minor(columns, 0, row));
        a - b + c - d
    }

    fn inverse(&self) -> Self {
        let (columns, factor) = ((*self).components(), T::ONE / self.determinant());
        let cofactor = |column: usize, row: usize| {
            let minor = minor(columns, column, row);
            if (column + row) % 2 == 0 { minor } else { -minor }
        };
        array::from_fn(|row| array::from_fn(|column| cofactor(column, row) * factor)).assembled()
    }
}

impl<M: Matrix<T, 4>, T: Float + Of<3> + Of<4>> Matrix4Methods<T> for M {}
