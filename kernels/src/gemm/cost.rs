//! The cost model, which chooses a tile and a split of K. Times are in cycles, and the constants are an H100's.
//!
//! A plan takes as long as the slowest of three things: the work of the busiest compute unit, the waits of a group that has
//! too few others to hide them, and reading the operands once.

use super::tiles::Singles;
use super::{GemmTypes, Menu, Size, Types};
use crate::prelude::*;
use crate::reduce::is_float;

/// Bytes a cycle, for each compute unit.
const FROM_MEMORY: f32 = 16.0;
const FROM_CACHE: f32 = 40.0;
const TO_CACHE: f32 = 24.0;
/// From the start of a copy to its arrival, under load.
pub const LATENCY: f32 = 1000.0;
/// From a group's start to its first product.
pub const FILL: f32 = 1800.0;
pub const LAUNCH: f32 = 3500.0;
/// Outside a CUDA graph, the host takes longer to enqueue a launch than the device to start it.
const ENQUEUE: f32 = 7000.0;
/// The threads that a compute unit needs to come near its rate.
const BUSY_THREADS: f32 = 200.0;
/// What NVIDIA's drivers add to a group's shared memory.
const DRIVERS_BYTES: usize = 1024;

/// Each part of a split K is whole k-tiles of any tile, and no shorter than this.
const SHORTEST_SPLIT: usize = 128;
const MOST_SPLITS: usize = 256;
/// Where `f32` is emulated, each multiply-add has a call beside it, so a thread must have few.
const MOST_EMULATED_SUMS: usize = 32;

pub struct TileCost {
    pub name: &'static str,
    /// M, N and K.
    pub size: [usize; 3],
    pub group: usize,
    pub stages: usize,
    pub is_persistent: bool,
    pub is_on_tensor_cores: bool,
    pub shared_bytes: usize,
    pub per_unit: usize,
    pub rate: usize,
}

/// A device, and the sizes of the elements that it is to multiply.
#[derive(Clone, Copy)]
pub struct Machine {
    pub units: usize,
    shared_bytes: usize,
    /// What a split's second launch costs.
    launch: f32,
    emulates: bool,
    operand_bytes: usize,
    sum_bytes: usize,
}

impl Machine {
    /// What the order of `f32` and `f64` sums is chosen for, on every device. A change here changes their bits.
    pub const REFERENCE: Self =
        Self { units: 132, shared_bytes: 227 << 10, launch: LAUNCH, emulates: false, operand_bytes: 4, sum_bytes: 4 };

    pub fn of<X: GemmTypes>(device: &Device) -> Self {
        let (info, [operand_bytes, sum_bytes]) = (device.info(), [size_of::<X::A>(), size_of::<X::Sum>()]);
        let is_f32 = is_float::<X::Sum>() && sum_bytes == 4;
        let emulates = is_f32 && !info.capabilities().keeps_subnormals() && !device.fast_math();
        let (units, shared_bytes) = (info.compute_units().unwrap_or(1) as usize, info.limits().shared_bytes);
        Self {
            units,
            shared_bytes,
            launch: ENQUEUE,
            emulates: emulates && operand_bytes == 4,
            operand_bytes,
            sum_bytes,
        }
    }

    /// The time to read each operand once.
    pub fn reading(self, Size { batches, m, n, k }: Size) -> f32 {
        batches as f32 / self.units as f32 * (m as f32 + n as f32) * k as f32 * self.operand_bytes as f32 / FROM_MEMORY
    }
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub tile: usize,
    pub split_len: u32,
    pub cycles: f32,
}

impl TileCost {
    /// How many groups a compute unit holds.
    fn resident(&self, machine: Machine) -> usize {
        self.per_unit.min((machine.shared_bytes + DRIVERS_BYTES) / (self.shared_bytes + DRIVERS_BYTES))
    }

    /// How many groups the device runs at once.
    pub fn at_once(&self, machine: Machine) -> usize {
        machine.units * self.resident(machine)
    }

    fn tile_count(&self, size: Size) -> usize {
        (size.m as usize).div_ceil(self.size[0]) * (size.n as usize).div_ceil(self.size[1]) * size.batches as usize
    }

    fn cycles(&self, machine: Machine, size: Size, split_len: usize) -> f32 {
        let (splits, resident) = ((size.k as usize).div_ceil(split_len).max(1), self.resident(machine));
        let pieces = (self.tile_count(size) * splits).div_ceil(machine.units);
        let k_tiles = split_len.min(size.k as usize).div_ceil(self.size[2]) as f32;
        let ([m, n], [tile_m, tile_n, tile_k]) = ([size.m, size.n].map(|it| it as f32), self.size.map(|it| it as f32));
        let [rows, columns, bytes] = [tile_m.min(m), tile_n.min(n), machine.operand_bytes as f32];

        let multiplying = tile_m * tile_n * tile_k / self.rate as f32;
        let busy = multiplying.max((rows + columns) * tile_k * bytes / FROM_CACHE);
        let ahead = self.stages - 1 - usize::from(self.is_persistent);
        let alone = busy.max(multiplying * BUSY_THREADS / self.group as f32).max(LATENCY / ahead as f32);
        let storing = rows * columns * machine.sum_bytes as f32 / TO_CACHE;
        let rounds = pieces.div_ceil(resident) as f32;
        let working = pieces as f32 * (k_tiles * busy + storing / resident as f32);
        let waiting = rounds * (k_tiles * alone + storing) + FILL * if self.is_persistent { 1.0 } else { rounds };

        let share = size.batches as f32 / machine.units as f32;
        let adding_up =
            machine.launch + splits as f32 * (share * m * n * machine.sum_bytes as f32 / FROM_MEMORY + LATENCY / 40.0);
        // The three never overlap perfectly, which also breaks ties.
        working.max(waiting).max(machine.reading(size))
            + 0.1 * (working + waiting)
            + if splits > 1 { adding_up } else { 0.0 }
    }

    /// No split, and those that fill the device's units by half, once, twice, and so on.
    fn split_lens(&self, machine: Machine, size: Size) -> [usize; 6] {
        let (k, tiles) = (size.k as usize, self.tile_count(size).max(1));
        [0, 1, 2, 4, 6, 8].map(|halves| {
            let splits = (halves * machine.units / 2 / tiles).clamp(1, MOST_SPLITS);
            k.div_ceil(splits).max(SHORTEST_SPLIT).next_multiple_of(SHORTEST_SPLIT / machine.operand_bytes.min(4))
        })
    }
}

/// `None` if the device has room for none of the tiles.
pub fn cheapest(tiles: &[TileCost], machine: Machine, size: Size, split_len: Option<u32>) -> Option<Plan> {
    let mut best: Option<Plan> = None;
    for (tile, cost) in tiles.iter().enumerate() {
        if cost.resident(machine) == 0
            || machine.emulates && cost.size[0] * cost.size[1] > MOST_EMULATED_SUMS * cost.group
        {
            continue;
        }
        let lens = split_len.map_or_else(|| cost.split_lens(machine, size), |len| [len.max(1) as usize; 6]);
        for &len in lens.chunk_by(|a, b| a == b).map(|same| &same[0]) {
            let cycles = cost.cycles(machine, size, len);
            if best.is_none_or(|best| cycles < best.cycles) {
                best = Some(Plan { tile, split_len: len as u32, cycles });
            }
        }
    }
    best
}

/// The plan for `f32` on the reference machine, which is the same for a product and its transpose.
pub fn reference_plan(size: Size) -> Plan {
    type OfSingles = Types<f32, f32, f32, f32, f32, crate::matmul::Scaled<f32>>;
    let upright = if size.m < size.n { size.transposed() } else { size };
    cheapest(<Singles as Menu<OfSingles>>::TILES, Machine::REFERENCE, upright, None)
        .expect("it has room for every tile")
}

/// Whether the order of the sums is promised, for operands of this type.
pub const fn is_ordered<A: Scalar>() -> bool {
    is_float::<A>() && size_of::<A>() >= 4
}

pub fn log_plan(kernel: &str, Size { batches, m, n, k }: Size, splits: u32) {
    tracing::debug!(target: "ambidex::gemm", kernel, batches, m, n, k, splits);
}
