//! The matrix product of a whole group, which Hopper's tensor cores make in the background.

use super::matrix::{add_product, position};
use super::thread::only_in_a_kernel;
use super::{MatrixElement, Thread};
use crate::base::{BANK_ROW_BYTES, SUBGROUP_SIZE, Scope, Site};
use crate::frontend::twin::{AsView, SliceView, builtins, scheduler};

impl Thread {
    /// Waits for the group as [`barrier`](Self::barrier) does, and starts to add the product of two tiles to `sums`.
    /// Integers wrap, and the bits of floats may differ between devices.
    ///
    /// The tiles are `K` deep, where `K` elements take 128 bytes. The left has `16 * M` rows for each subgroup, and the right
    /// `16 * N` columns. Each is stored in blocks of `K` of those by `K` along the depth. Entry `k` of row or column `at` is at the
    /// [`swizzle`](Self::swizzle), with a stride of `K`, of `at * K + k`, or if that side is `transposed`, of
    /// `(at / K * K + k) * K + at % K`. A transposed tile must have whole blocks. `transposed` is of the left and of the
    /// right. All threads must give the same tiles, or else the sums are unspecified.
    ///
    /// In a group of `W` subgroups, subgroup `w`'s `sums[i][j][s]` is the entry at
    /// [`subgroup_matmul_position(s)`](Self::subgroup_matmul_position) of the block of 16 by 16 at `[i * W + w, j]`.
    ///
    /// To use `sums` in any other way waits for the products. To write to a tile is a race until every thread has waited for
    /// the product in [`await_matmuls`](Self::await_matmuls), and a barrier has followed.
    ///
    /// A device that [has the instruction] uses `wgmma` if it can be seen in the kernel's code that:
    ///
    /// - The kernel declares a group that is a multiple of 128, and `N` is at most 16.
    /// - Both tiles are in shared memory, at a multiple of 1,024 bytes into arrays whose sizes are multiples of that.
    /// - Both hold `f16`, or both `bf16`, or else they hold bytes and are not transposed. `transposed` is a constant.
    ///
    /// [has the instruction]: https://docs.rs/ambidex/latest/ambidex/struct.Device.html#method.has_group_matmul
    #[allow(unused_variables)]
    pub fn group_matmul<A, B, const M: usize, const N: usize>(
        self,
        sums: &mut [[[A::Sum; 8]; N]; M],
        left: &[A],
        right: &[B],
        transposed: [bool; 2],
    ) where
        A: MatrixElement,
        B: MatrixElement<Sum = A::Sum>,
    {
        only_in_a_kernel()
    }

    /// Waits for all of this thread's calls of [`group_matmul`](Self::group_matmul) but the latest `pending`. The whole
    /// group must make the call.
    #[allow(unused_variables)]
    pub fn await_matmuls(self, pending: usize) {
        only_in_a_kernel()
    }

    builtins! { GroupMatmulMethod of Self, slot;
        pub fn group_matmul[A: MatrixElement, B: MatrixElement<Sum = A::Sum>, const M: usize, const N: usize](
            self,
            sums: &mut [[[A::Sum; 8]; N]; M],
            left: &(impl AsView<Item = A> + ?Sized),
            right: &(impl AsView<Item = B> + ?Sized),
            transposed: [bool; 2]
        ) -> () {
            let subgroups = self.group_size() / SUBGROUP_SIZE;
            let left = self.tile(left.as_twin_view(), 16 * M * subgroups, transposed[0], slot.site());
            let right = self.tile(right.as_twin_view(), 16 * N, transposed[1], slot.site());
            scheduler::barrier(slot.point(), Scope::Group);
            for (at, sum) in sums.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
                let [row, column] = position(self.lane(), at);
                let (row, column) = ((at / 8 / N * subgroups + self.subgroup_index()) * 16 + row, at / 8 % N * 16 + column);
                *sum = (0..BANK_ROW_BYTES / size_of::<A>()).fold(*sum, |sum, k| add_product(sum, left(row, k), right(column, k)));
            }
        }
        pub fn await_matmuls(self, _pending: usize) -> () { scheduler::barrier(slot.point(), Scope::Group) }
    }

    /// Faults unless the view has a tile with this many rows or columns, and gives a way to read it.
    fn tile<T: MatrixElement>(
        self,
        view: &SliceView<T>,
        extent: usize,
        is_transposed: bool,
        site: Site,
    ) -> impl Fn(usize, usize) -> T {
        let depth = BANK_ROW_BYTES / size_of::<T>();
        let first = view.run(0, depth * if is_transposed { extent.next_multiple_of(depth) } else { extent }, site);
        move |at, k| {
            let index = if is_transposed { (at / depth * depth + k) * depth + at % depth } else { at * depth + k };
            // SAFETY: the caller asks only for entries of the tile, and a swizzle keeps each within its row.
            unsafe { *first.add(self.swizzle::<T>(index, depth)) }
        }
    }
}
