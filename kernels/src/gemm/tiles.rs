//! The tiles that there are, and which of them each kind of GEMM chooses among.

use super::cores::{Core, PlainCore, TensorCore};
use super::cost::TileCost;
use super::launch::{Menu, menu};
use super::main_loop::{persistent, pipelined, sweep};
use super::scheduler::Schedule;
use super::split_k::Scratch;
use super::tile::{Tile, stage_len};
use super::{Gemm, GemmTypes, MatrixLayout, Operand, Output, TensorTypes};
use crate::prelude::*;

/// `blocks` counts a worker's blocks of sums along M and N. `per_unit` is how many groups the registers of a compute unit
/// hold, and `rate` how many multiply-adds those make in a cycle.
macro_rules! tiles {
    ($types:ident on $core:ident by $main_loop:ident: $($name:ident {
        workers: [$down:literal, $across:literal], blocks: [$m:literal, $n:literal], k: $k:literal,
        stages: $stages:literal, parts: $parts:literal, barrier: $barrier:literal, per_unit: $per_unit:literal, rate: $rate:literal
    })*) => {$(
        pub struct $name;

        impl $name {
            const SIZE: [usize; 3] = [$down * $m * $core::BLOCK[0], $across * $n * $core::BLOCK[1], $k];
            const A_LEN: usize = $stages * stage_len(Self::SIZE[0], $k, $core::PADDING);
            const B_LEN: usize = tiles!(@b_stages $main_loop $stages $k) * stage_len(Self::SIZE[1], $k, $core::PADDING);
        }

        #[device]
        impl<X: $types> Tile<X> for $name {
            type Core = $core;

            const M: usize = Self::SIZE[0];
            const N: usize = Self::SIZE[1];
            const K: usize = $k;
            const WORKERS: [usize; 2] = [$down, $across];
            const GROUP: usize = $down * $across * <$core as Core<X>>::THREADS_PER_WORKER;
            const STAGES: usize = $stages;
            const PARTS: usize = $parts;
            const BARRIER_PART: usize = $barrier;
            const COST: TileCost = TileCost {
                name: stringify!($name),
                size: Self::SIZE,
                group: <Self as Tile<X>>::GROUP,
                stages: $stages,
                is_persistent: tiles!(@is_persistent $main_loop),
                is_on_tensor_cores: <$core as Core<X>>::THREADS_PER_WORKER > 1,
                shared_bytes: (Self::A_LEN + Self::B_LEN) * size_of::<X::A>(),
                per_unit: $per_unit,
                rate: $rate,
            };

            fn run<A: MatrixLayout, B: MatrixLayout, C: MatrixLayout>(
                thread: Thread,
                schedule: Schedule,
                a: Operand<'_, X::A, A>,
                b: Operand<'_, X::B, B>,
                c: Output<'_, X, C>,
                scratch: Scratch<'_, X::Sum>,
            ) {
                // SAFETY: a stage is read only once its copies have arrived, and they fill all of it but the padding.
                let (mut a_stages, mut b_stages) = unsafe {
                    (thread.shared_uninit::<X::A, { $name::A_LEN }>(), thread.shared_uninit::<X::B, { $name::B_LEN }>())
                };
                $main_loop::run::<X, Self, A, B, C, $m, $n>(thread, schedule, (a, &mut a_stages[..]), (b, &mut b_stages[..]), c, scratch);
            }
        }
    )*};
    (@b_stages sweep $stages:literal $k:literal) => { sweep::KEPT_K / $k };
    (@b_stages $main_loop:ident $stages:literal $k:literal) => { $stages };
    (@is_persistent persistent) => { true };
    (@is_persistent $main_loop:ident) => { false };
}

// A device with room for none of a kind takes plain cores, and then no tile at all.
tiles! { GemmTypes on PlainCore by pipelined:
    Plain128x128 { workers: [8, 16], blocks: [16, 1], k: 16, stages: 3, parts: 4, barrier: 0, per_unit: 2, rate: 112 }
    Plain128x64 { workers: [16, 8], blocks: [8, 1], k: 16, stages: 3, parts: 2, barrier: 0, per_unit: 3, rate: 102 }
    Plain64x128 { workers: [8, 16], blocks: [8, 1], k: 16, stages: 3, parts: 2, barrier: 0, per_unit: 3, rate: 102 }
    Plain64x64 { workers: [16, 8], blocks: [4, 1], k: 8, stages: 2, parts: 1, barrier: 0, per_unit: 6, rate: 75 }
    Plain128x16 { workers: [32, 2], blocks: [4, 1], k: 32, stages: 3, parts: 2, barrier: 0, per_unit: 4, rate: 70 }
}

tiles! { TensorTypes on TensorCore by pipelined:
    Half256x128 { workers: [4, 2], blocks: [4, 4], k: 64, stages: 4, parts: 4, barrier: 2, per_unit: 1, rate: 900 }
    Half128x128 { workers: [2, 2], blocks: [4, 4], k: 64, stages: 3, parts: 4, barrier: 0, per_unit: 2, rate: 850 }
    Half128x64 { workers: [4, 1], blocks: [2, 4], k: 32, stages: 3, parts: 1, barrier: 0, per_unit: 4, rate: 600 }
    Byte256x128 { workers: [4, 2], blocks: [4, 4], k: 128, stages: 4, parts: 4, barrier: 2, per_unit: 1, rate: 1800 }
    Byte128x128 { workers: [2, 2], blocks: [4, 4], k: 128, stages: 3, parts: 4, barrier: 0, per_unit: 2, rate: 1700 }
    Byte128x64 { workers: [4, 1], blocks: [2, 4], k: 64, stages: 3, parts: 1, barrier: 0, per_unit: 4, rate: 1200 }
    Double64x128 { workers: [2, 2], blocks: [2, 4], k: 16, stages: 3, parts: 2, barrier: 0, per_unit: 2, rate: 100 }
    Double64x64 { workers: [2, 2], blocks: [2, 2], k: 16, stages: 3, parts: 1, barrier: 0, per_unit: 4, rate: 85 }
}

tiles! { TensorTypes on TensorCore by persistent:
    HalfGroup128x256 { workers: [8, 1], blocks: [1, 16], k: 64, stages: 4, parts: 1, barrier: 0, per_unit: 1, rate: 1800 }
    HalfGroup256x128 { workers: [16, 1], blocks: [1, 8], k: 64, stages: 4, parts: 1, barrier: 0, per_unit: 1, rate: 1700 }
    HalfGroup128x192 { workers: [8, 1], blocks: [1, 12], k: 64, stages: 5, parts: 1, barrier: 0, per_unit: 1, rate: 1700 }
    HalfGroup128x128 { workers: [8, 1], blocks: [1, 8], k: 64, stages: 6, parts: 1, barrier: 0, per_unit: 1, rate: 1550 }
    HalfGroup128x64 { workers: [8, 1], blocks: [1, 4], k: 64, stages: 4, parts: 1, barrier: 0, per_unit: 2, rate: 1100 }
    HalfGroup64x64 { workers: [4, 1], blocks: [1, 4], k: 64, stages: 6, parts: 1, barrier: 0, per_unit: 2, rate: 1000 }
    ByteGroup128x256 { workers: [8, 1], blocks: [1, 16], k: 128, stages: 4, parts: 1, barrier: 0, per_unit: 1, rate: 3600 }
    ByteGroup128x128 { workers: [8, 1], blocks: [1, 8], k: 128, stages: 6, parts: 1, barrier: 0, per_unit: 1, rate: 3100 }
    ByteGroup128x64 { workers: [8, 1], blocks: [1, 4], k: 128, stages: 4, parts: 1, barrier: 0, per_unit: 2, rate: 2200 }
    ByteGroup64x64 { workers: [4, 1], blocks: [1, 4], k: 128, stages: 6, parts: 1, barrier: 0, per_unit: 2, rate: 2000 }
}

tiles! { TensorTypes on TensorCore by sweep:
    HalfSweep { workers: [4, 1], blocks: [2, 4], k: 64, stages: 2, parts: 1, barrier: 0, per_unit: 3, rate: 600 }
    ByteSweep { workers: [4, 1], blocks: [2, 4], k: 128, stages: 3, parts: 1, barrier: 0, per_unit: 3, rate: 1200 }
    WordSweep { workers: [4, 1], blocks: [2, 4], k: 128, stages: 2, parts: 1, barrier: 0, per_unit: 4, rate: 1200 }
    WideWordSweep { workers: [2, 2], blocks: [2, 4], k: 128, stages: 2, parts: 1, barrier: 0, per_unit: 4, rate: 1200 }
}

// Each tile on a menu adds to the build of every program that uses it.
menu!(Singles for GemmTypes: Plain128x128 Plain128x64 Plain64x64 Plain128x16);
menu!(PlainTall for GemmTypes: Plain128x64 Plain64x64);
menu!(PlainFlat for GemmTypes: Plain64x128 Plain64x64);
menu!(PlainWide for GemmTypes: Plain128x128 Plain64x128 Plain64x64);
menu!(Halves for TensorTypes: Half256x128 Half128x128 Half128x64);
menu!(Bytes for TensorTypes: Byte256x128 Byte128x128 Byte128x64);
menu!(Doubles for TensorTypes: Double64x128 Double64x64);
menu!(SmallHalves for TensorTypes: Half128x128 Half128x64);
menu!(SmallBytes for TensorTypes: Byte128x128 Byte128x64);
menu!(SmallestBytes for TensorTypes: Byte128x64);
menu!(SmallDoubles for TensorTypes: Double64x64);
menu!(TallGroupHalves for TensorTypes: HalfGroup128x256 HalfGroup256x128 HalfGroup128x128 HalfGroup128x64 HalfGroup64x64);
menu!(GroupHalves for TensorTypes: HalfGroup128x256 HalfGroup128x192 HalfGroup128x128 HalfGroup128x64 HalfGroup64x64);
menu!(GroupBytes for TensorTypes: ByteGroup128x256 ByteGroup128x128 ByteGroup128x64 ByteGroup64x64);

/// The menus for tensor cores with one size of element.
pub trait TensorMenus {
    const HAS_WGMMA: bool = true;

    type Wgmma<X: TensorTypes>: Menu<X>;
    /// For outputs with far more rows than columns.
    type TallWgmma<X: TensorTypes>: Menu<X>;
    type Mma<X: TensorTypes>: Menu<X>;
    /// For operands whose addresses take more registers.
    type SmallMma<X: TensorTypes>: Menu<X>;
}

pub struct ForHalves;
pub struct ForBytes;
pub struct ForDoubles;

impl TensorMenus for ForHalves {
    type Wgmma<X: TensorTypes> = GroupHalves;
    type TallWgmma<X: TensorTypes> = TallGroupHalves;
    type Mma<X: TensorTypes> = Halves;
    type SmallMma<X: TensorTypes> = SmallHalves;
}

impl TensorMenus for ForBytes {
    type Wgmma<X: TensorTypes> = GroupBytes;
    type TallWgmma<X: TensorTypes> = GroupBytes;
    type Mma<X: TensorTypes> = Bytes;
    type SmallMma<X: TensorTypes> = SmallBytes;
}

impl TensorMenus for ForDoubles {
    const HAS_WGMMA: bool = false;

    type Wgmma<X: TensorTypes> = Doubles;
    type TallWgmma<X: TensorTypes> = Doubles;
    type Mma<X: TensorTypes> = Doubles;
    type SmallMma<X: TensorTypes> = SmallDoubles;
}
