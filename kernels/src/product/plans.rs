//! The tiles that there are, and when each suits a device and a size.

use super::cores::{Cores, Plain, TensorCores};
use super::fetch::{Side, stage_len};
use super::tiles::multiply_tiles;
use super::tiling::{PLAIN, TENSOR, Tiling, tiling};
use super::{MatrixLayout, Numbers, Product, Size};
use crate::prelude::*;
use crate::reduce::is_float;

pub trait Plan<X: Numbers>: Tiling<X> {
    const SHARED_BYTES: usize;

    /// The constants are the lengths of each layout's pieces.
    fn launch<const LEFT: usize, const RIGHT: usize, const RUN: usize>(
        stream: &Stream,
        product: Product<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
    ) -> Result<()>;

    /// Whether the device has room for it, and the product has tiles enough to keep most of the device busy.
    fn suits(stream: &Stream, size: Size) -> bool {
        let info = stream.device().info();
        let [rows, columns, batches] = [size.rows, size.columns, size.batches].map(|side| side as usize);
        let (down, across) = (rows.div_ceil(Self::ROWS), columns.div_ceil(Self::COLUMNS));
        let is_mostly_full = down * Self::ROWS * across * Self::COLUMNS / 4 * 3 <= rows * columns;
        let is_enough = 3 * down * across * batches >= 2 * info.compute_units().unwrap_or(1) as usize;
        // Each emulated multiply-add has a call beside it, and a large tile has thousands.
        let has = info.capabilities();
        let is_emulated = const { is_float::<X::Sum>() && size_of::<X::Sum>() == 4 }
            && !(has.keeps_subnormals() || stream.device().fast_math());
        Self::SHARED_BYTES <= info.limits().shared_bytes && is_mostly_full && is_enough && !is_emulated
    }
}

macro_rules! plans {
    ($($name:ident: $cores:ty, $worker:expr, $padding:literal {
        workers: [$down:literal, $across:literal], sums: [$m:literal, $n:literal],
        depth: $depth:literal, stages: $stages:literal, parts: $parts:literal, meeting: $meeting:literal
    })*) => {$(
        tiling!($name: $cores, $worker, $padding, [$down, $across], [$m, $n], $depth, $stages and $stages, $parts, $meeting);

        impl<X: Numbers> Plan<X> for $name where $cores: Cores<X> {
            const SHARED_BYTES: usize = Self::LEFT_LEN * size_of::<X::A>() + Self::RIGHT_LEN * size_of::<X::B>();

            fn launch<const LEFT: usize, const RIGHT: usize, const RUN: usize>(
                stream: &Stream,
                product: Product<X, impl MatrixLayout, impl MatrixLayout, impl MatrixLayout>,
            ) -> Result<()> {
                let is_whole = product.has_whole_runs(RUN);
                let Product { size, left: (a, left), right: (b, right), output: (c, output), biases, epilogue, largest } = product;
                let none = &mut *stream.device().zeros(0)?;
                let [rows, columns, group] = [<Self as Tiling<X>>::ROWS, <Self as Tiling<X>>::COLUMNS, <Self as Tiling<X>>::GROUP];
                let tiles = (size.rows as usize).div_ceil(rows) * (size.columns as usize).div_ceil(columns);
                let kernel =
                    multiply_tiles::<X, Self, _, _, _, LEFT, RIGHT, RUN, $m, $n, { $name::LEFT_LEN }, { $name::RIGHT_LEN }>;
                let (left, right, output, largest) = (Side(left), Side(right), Side(output), largest.unwrap_or(none));
                let launch = kernel(size, a, left, b, right, c, output, is_whole, biases, epilogue, largest);
                stream.launch([tiles * group, size.batches as usize], launch)
            }
        }
    )*};
}

// The small ones fit the shared memory of every device that has their cores.
plans! {
    PlainLarge: Plain, PLAIN, 4 { workers: [8, 16], sums: [16, 1], depth: 16, stages: 3, parts: 4, meeting: 0 }
    PlainTall: Plain, PLAIN, 4 { workers: [16, 8], sums: [8, 1], depth: 16, stages: 3, parts: 2, meeting: 0 }
    PlainFlat: Plain, PLAIN, 4 { workers: [8, 16], sums: [8, 1], depth: 16, stages: 3, parts: 2, meeting: 0 }
    PlainSmall: Plain, PLAIN, 4 { workers: [16, 8], sums: [4, 1], depth: 8, stages: 2, parts: 1, meeting: 0 }
    HalfLarge: TensorCores, TENSOR, 0 { workers: [4, 2], sums: [4, 4], depth: 64, stages: 4, parts: 4, meeting: 2 }
    HalfSquare: TensorCores, TENSOR, 0 { workers: [2, 2], sums: [4, 4], depth: 64, stages: 3, parts: 4, meeting: 0 }
    HalfSmall: TensorCores, TENSOR, 0 { workers: [4, 1], sums: [2, 4], depth: 32, stages: 3, parts: 1, meeting: 0 }
    ByteLarge: TensorCores, TENSOR, 0 { workers: [4, 2], sums: [4, 4], depth: 128, stages: 4, parts: 4, meeting: 2 }
    ByteSquare: TensorCores, TENSOR, 0 { workers: [2, 2], sums: [4, 4], depth: 128, stages: 3, parts: 4, meeting: 0 }
    ByteSmall: TensorCores, TENSOR, 0 { workers: [4, 1], sums: [2, 4], depth: 64, stages: 3, parts: 1, meeting: 0 }
    DoubleSquare: TensorCores, TENSOR, 0 { workers: [2, 2], sums: [2, 4], depth: 16, stages: 3, parts: 2, meeting: 0 }
    DoubleSmall: TensorCores, TENSOR, 0 { workers: [2, 2], sums: [2, 2], depth: 16, stages: 3, parts: 1, meeting: 0 }
}

/// No manual says in which order tensor cores sum `f64`, so they take it only where tests show the order of the depth.
pub fn has_tensor_cores<X: Numbers>(stream: &Stream) -> bool {
    let capabilities = stream.device().info().capabilities();
    capabilities.tensor_cores && (size_of::<X::A>() < 8 || capabilities.compute_capability == Some(90))
}

/// The plans for tensor cores with one size of element.
pub trait TensorPlans<X: Numbers> {
    type Large: Plan<X>;
    type Square: Plan<X>;
    type Small: Plan<X>;
}

pub struct ForHalves;
pub struct ForBytes;
pub struct ForDoubles;

impl<X: Numbers> TensorPlans<X> for ForHalves
where
    TensorCores: Cores<X>,
{
    type Large = HalfLarge;
    type Square = HalfSquare;
    type Small = HalfSmall;
}

impl<X: Numbers> TensorPlans<X> for ForBytes
where
    TensorCores: Cores<X>,
{
    type Large = ByteLarge;
    type Square = ByteSquare;
    type Small = ByteSmall;
}

impl<X: Numbers> TensorPlans<X> for ForDoubles
where
    TensorCores: Cores<X>,
{
    type Large = DoubleSquare;
    type Square = DoubleSquare;
    type Small = DoubleSmall;
}
