//! The tiles that are swept, and when each suits a device and a product.

use super::cores::{Cores, TensorCores};
use super::fetch::{Side, stage_len};
use super::sweeps::{KEPT_DEPTH, sweep_tiles};
use super::tiling::{TENSOR, Tiling, tiling};
use super::{MatrixLayout, Numbers, Product, Size};
use crate::prelude::*;

/// What NVIDIA's drivers add to a group's shared memory.
const DRIVERS_BYTES: usize = 1024;

pub trait Sweep<X: Numbers>: Tiling<X> {
    const SHARED_BYTES: usize;
    /// How many groups the registers of a compute unit hold.
    const PER_UNIT: usize;

    /// Only for a product that it [`suits`](Self::suits).
    fn launch<const LEFT: usize, const RIGHT: usize, const RUN: usize>(
        stream: &Stream,
        product: Product<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
    ) -> Result<()>;

    /// How many groups the device runs at once.
    fn room(stream: &Stream) -> usize {
        let info = stream.device().info();
        info.compute_units().unwrap_or(1) as usize
            * Self::PER_UNIT.min(info.limits().shared_bytes / (Self::SHARED_BYTES + DRIVERS_BYTES))
    }

    fn suits<L, R>(stream: &Stream, product: &Product<X, L, R, impl MatrixLayout>, run: usize) -> bool {
        let Size { batches, rows, columns, depth } = product.size;
        let sweeps = (columns as usize).div_ceil(Self::COLUMNS) * batches as usize;
        rows > 0
            && (1..=KEPT_DEPTH).contains(&(depth as usize))
            && (1..=Self::room(stream)).contains(&sweeps)
            && product.has_whole_runs(run)
    }
}

macro_rules! sweeps {
    ($($name:ident {
        workers: [$down:literal, $across:literal], sums: [$m:literal, $n:literal],
        depth: $depth:literal, stages: $stages:literal, per_unit: $per_unit:literal
    })*) => {$(
        tiling!($name: TensorCores, TENSOR, 0, [$down, $across], [$m, $n], $depth, $stages and KEPT_DEPTH / $depth, 1, 0);

        impl<X: Numbers> Sweep<X> for $name where TensorCores: Cores<X> {
            const SHARED_BYTES: usize = (Self::LEFT_LEN + Self::RIGHT_LEN) * size_of::<X::A>();
            const PER_UNIT: usize = $per_unit;

            fn launch<const LEFT: usize, const RIGHT: usize, const RUN: usize>(
                stream: &Stream,
                product: Product<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
            ) -> Result<()> {
                let Product { size, left: (a, left), right: (b, right), output: (c, output), biases, epilogue, .. } = product;
                let [rows, columns, group] = [<Self as Tiling<X>>::ROWS, <Self as Tiling<X>>::COLUMNS, <Self as Tiling<X>>::GROUP];
                let (across, batches) = ((size.columns as usize).div_ceil(columns), size.batches as usize);
                let down = (size.rows as usize).div_ceil(rows).min(<Self as Sweep<X>>::room(stream) / (across * batches));
                let kernel =
                    sweep_tiles::<X, Self, _, _, _, LEFT, RIGHT, RUN, $m, $n, { $name::LEFT_LEN }, { $name::RIGHT_LEN }>;
                let launch = kernel(size, a, Side(left), b, Side(right), c, Side(output), biases, epilogue);
                stream.launch([across * group, down, batches], launch)
            }
        }
    )*};
}

sweeps! {
    HalfSweep { workers: [4, 1], sums: [2, 4], depth: 64, stages: 2, per_unit: 3 }
    ByteSweep { workers: [4, 1], sums: [2, 4], depth: 128, stages: 3, per_unit: 3 }
    WordSweep { workers: [4, 1], sums: [2, 4], depth: 128, stages: 2, per_unit: 4 }
    WideWordSweep { workers: [2, 2], sums: [2, 4], depth: 128, stages: 2, per_unit: 4 }
}
