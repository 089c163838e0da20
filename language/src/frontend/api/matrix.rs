//! Products that GPUs have instructions for.

use super::thread::only_in_a_kernel;
use super::{Scalar, Thread};
use crate::base::{BANK_ROW_BYTES, Scope, Site, swizzled_piece};
use crate::frontend::twin::{AsView, BuiltinSlot, Point, SliceView, builtins, scheduler};
use half::{bf16, f16};

/// A number that matrix instructions multiply: `f16`, `bf16`, `f64`, `i8` or `u8`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "matrix instructions cannot multiply `{Self}`",
    label = "use `f16`, `bf16`, `f64`, `i8` or `u8`"
)]
pub trait MatrixElement: Scalar + sealed::Sealed {
    /// What its products are summed in: `f32`, `f64` or `i32`.
    type Sum: Scalar;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! matrix_elements {
    ($($element:ty: $sum:ty),*) => {$(
        impl sealed::Sealed for $element {}

        impl MatrixElement for $element {
            type Sum = $sum;
        }
    )*};
}
matrix_elements!(f16: f32, bf16: f32, f64: f64, i8: i32, u8: i32);

/// The product of two `f16` or `bf16` needs no more bits than `f32` has.
#[inline(always)]
pub(super) fn add_product<A: MatrixElement, B: MatrixElement>(sum: A::Sum, left: A, right: B) -> A::Sum {
    if size_of::<A>() == 8 {
        return left.cast::<f64>().mul_add(right.cast(), sum.cast()).cast();
    }
    sum.wrapping_add(left.cast::<A::Sum>().wrapping_mul(right.cast()))
}

/// The row and the column, in a block of 16 by 16, of a lane's sum.
#[inline(always)]
pub(super) fn position(lane: usize, sum: usize) -> [usize; 2] {
    [lane / 4 + 8 * (sum / 2 % 2), 2 * (lane % 4) + sum % 2 + 8 * (sum / 4 % 2)]
}

impl Thread {
    /// `sum` plus the dot product of four bytes with four others, each `i8` or `u8`. It wraps.
    pub fn dot4<A, B>(self, left: [A; 4], right: [B; 4], sum: i32) -> i32
    where
        A: MatrixElement<Sum = i32>,
        B: MatrixElement<Sum = i32>,
    {
        left.into_iter().zip(right).fold(sum, |sum, (left, right)| add_product(sum, left, right))
    }

    /// Adds to `sums` the product of a matrix of `16 * M` rows and `depth` columns with one of `depth` rows and
    /// `16 * N` columns. Integers wrap, and the bits of floats may differ between devices.
    ///
    /// Each matrix is a slice and the distances between its rows and between its columns. The lanes of a subgroup must
    /// all give the same ones, or else the sums are unspecified. They share the result: `sums[i][j][s]` is the entry of
    /// block `[i, j]` at [`subgroup_matmul_position(s)`](Self::subgroup_matmul_position). The whole group must make the
    /// call.
    ///
    /// NVIDIA GPUs from compute capability 8.0 on use their tensor cores if it can be seen in the kernel's code that:
    ///
    /// - Both matrices are in shared memory, and start at a multiple of 16 bytes.
    /// - Of each one's distances, one is 1 and the other a multiple of 16 bytes. For bytes, the 1 is along the depth.
    /// - The depth is a constant multiple of 32 bytes.
    ///
    /// For `f64`, the first two give way to one: the distances are constants.
    #[allow(unused_variables)]
    pub fn subgroup_matmul<A, B, const M: usize, const N: usize>(
        self,
        sums: &mut [[[A::Sum; 8]; N]; M],
        depth: usize,
        left: &[A],
        left_strides: [usize; 2],
        right: &[B],
        right_strides: [usize; 2],
    ) where
        A: MatrixElement,
        B: MatrixElement<Sum = A::Sum>,
    {
        only_in_a_kernel()
    }

    /// As [`subgroup_matmul`](Self::subgroup_matmul), where each matrix has a start in its slice, and each entry is at
    /// the [`swizzle`](Self::swizzle) of its place. The slices must reach to the end of the 128 bytes with the last.
    #[allow(unused_variables, clippy::too_many_arguments)]
    pub fn subgroup_matmul_swizzled<A, B, const M: usize, const N: usize>(
        self,
        sums: &mut [[[A::Sum; 8]; N]; M],
        depth: usize,
        left: &[A],
        left_start: usize,
        left_strides: [usize; 2],
        right: &[B],
        right_start: usize,
        right_strides: [usize; 2],
    ) where
        A: MatrixElement,
        B: MatrixElement<Sum = A::Sum>,
    {
        only_in_a_kernel()
    }

    /// Where to keep element `index` of a tile whose rows are `stride` apart, so that eight rows can be read at once.
    ///
    /// It reorders the pieces of 16 bytes (for `f64`, of 32) within each 128. Padding each row by a piece does as much
    /// for reading, but slows [`copy_async`](Self::copy_async) down.
    pub fn swizzle<T: MatrixElement>(self, index: usize, stride: usize) -> usize {
        let (piece, bank_row) = (swizzled_piece(size_of::<T>()), BANK_ROW_BYTES / size_of::<T>());
        index ^ (index / bank_row / (stride / bank_row).max(1) % (bank_row / piece) * piece)
    }

    /// Its slot tells the translator `T`, where another's tells the result's type.
    #[doc(hidden)]
    #[inline]
    pub fn swizzle_in_a_device_impl<T: MatrixElement>(
        self,
        index: usize,
        stride: usize,
        _: BuiltinSlot<Self, T>,
    ) -> usize {
        self.swizzle::<T>(index, stride)
    }

    /// The row and the column, in its block of 16 by 16, of this lane's sum number `sum % 8`. An even one and the next
    /// are side by side in a row.
    pub fn subgroup_matmul_position(self, sum: usize) -> [usize; 2] {
        position(self.lane(), sum)
    }

    builtins! { MatrixMethod of Self, slot;
        pub fn dot4[A: MatrixElement<Sum = i32>, B: MatrixElement<Sum = i32>](
            self, left: [A; 4], right: [B; 4], sum: i32
        ) -> i32 {
            self.dot4(left, right, sum)
        }
        pub fn subgroup_matmul_position(self, sum: usize) -> [usize; 2] { self.subgroup_matmul_position(sum) }
        pub fn subgroup_matmul[A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const M: usize, const N: usize](
            self,
            sums: &mut [[[A::Sum; 8]; N]; M],
            depth: usize,
            left: &(impl AsView<Item = A> + ?Sized),
            left_strides: [usize; 2],
            right: &(impl AsView<Item = B> + ?Sized),
            right_strides: [usize; 2]
        ) -> () {
            let left = self.matrix(left.as_twin_view(), None, [16 * M, depth], left_strides, slot.site());
            let right = self.matrix(right.as_twin_view(), None, [depth, 16 * N], right_strides, slot.site());
            self.multiply(sums, depth, left, right, slot.point());
        }
        pub fn subgroup_matmul_swizzled[A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const M: usize, const N: usize](
            self,
            sums: &mut [[[A::Sum; 8]; N]; M],
            depth: usize,
            left: &(impl AsView<Item = A> + ?Sized),
            left_start: usize,
            left_strides: [usize; 2],
            right: &(impl AsView<Item = B> + ?Sized),
            right_start: usize,
            right_strides: [usize; 2]
        ) -> () {
            let left = self.matrix(left.as_twin_view(), Some(left_start), [16 * M, depth], left_strides, slot.site());
            let right = self.matrix(right.as_twin_view(), Some(right_start), [depth, 16 * N], right_strides, slot.site());
            self.multiply(sums, depth, left, right, slot.point());
        }
    }

    /// Faults unless the matrix is in the view, and gives a way to read it. Only a swizzled one has a start.
    fn matrix<T: MatrixElement>(
        self,
        view: &SliceView<T>,
        start: Option<usize>,
        size: [usize; 2],
        strides: [usize; 2],
        site: Site,
    ) -> impl Fn(usize, usize) -> T {
        let [down, across] = [0, 1].map(|axis| size[axis].saturating_sub(1).saturating_mul(strides[axis]));
        let last = down.saturating_add(across);
        let last = start.map_or(last, |start| last.saturating_add(start) | (BANK_ROW_BYTES / size_of::<T>() - 1));
        let first = view.element(last, site).wrapping_sub(last);
        move |row, column| {
            let at = row * strides[0] + column * strides[1];
            // SAFETY: the caller asks only for entries within `size`.
            unsafe { *first.add(start.map_or(at, |start| self.swizzle::<T>(start + at, strides[0].max(strides[1])))) }
        }
    }

    fn multiply<A: MatrixElement, B: MatrixElement, const M: usize, const N: usize>(
        self,
        sums: &mut [[[A::Sum; 8]; N]; M],
        depth: usize,
        left: impl Fn(usize, usize) -> A,
        right: impl Fn(usize, usize) -> B,
        point: Point,
    ) {
        scheduler::barrier(point, Scope::Subgroup);
        let lane = self.lane();
        for (at, sum) in sums.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
            let [row, column] = position(lane, at);
            let (row, column) = (at / 8 / N * 16 + row, at / 8 % N * 16 + column);
            *sum = (0..depth).fold(*sum, |sum, k| add_product(sum, left(row, k), right(k, column)));
        }
    }
}
