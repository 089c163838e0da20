//! Every atomic operation on every type, in a buffer and in shared memory.

use crate::support::checks::ensure_same;
use crate::support::{output, skip_unless, skip_without_f64};
use ambidex::{AtomicInteger, prelude::*};
use anyhow::Result;

cases![float_extremes, of_u32, of_i32, of_u64, of_i64, of_usize, of_isize, of_f32, of_f64, in_a_generic_kernel];

const GROUP: usize = 64;
const THREADS: usize = GROUP * 4;
/// Cells that all threads contend for. After them, each thread has one of its own.
const COMMON: usize = 8;

/// Runs `contend` and `alone`, which must be in scope, on a buffer and on shared memory, and holds the results against
/// `contend_in_rust` and `alone_in_rust`.
macro_rules! check {
    ($device:ident, $type:ty, $start:expr, $operands:expr) => {{
        #[kernel(group = GROUP)]
        fn update(
            thread: Thread,
            start: [$type; COMMON],
            operands: &[$type],
            global: &[Atomic<$type>],
            left_in_shared: &mut [[$type; COMMON]],
            returned: &mut [[Returned; 2]],
        ) {
            let (at, me) = (thread.index(), thread.local_index());
            let shared = thread.shared::<Atomic<$type>, { COMMON + GROUP }>();
            if me < COMMON {
                shared[me].store(start[me]);
            }
            thread.barrier();
            let (a, b) = (operands[at], operands[(at + 1) % THREADS]);
            contend(global, a);
            contend(&shared, a);
            returned[at] = [alone(&global[COMMON + at], a, b), alone(&shared[COMMON + me], a, b)];
            thread.barrier();
            if me < COMMON {
                left_in_shared[thread.group_index()][me] = shared[me].load();
            }
        }

        skip_unless(size_of::<$type>() == 4 || $device.info().capabilities().atomics_64, "no 64-bit atomics")?;
        let (start, operands, stream): ([$type; COMMON], Vec<$type>, _) = ($start, $operands, $device.stream()?);
        let mut global = stream.upload(&[&start[..], &[<$type>::ZERO; THREADS]].concat())?;
        let (mut shared, mut returned) = ($device.zeros(THREADS / GROUP)?, $device.zeros(THREADS)?);
        stream.launch(THREADS, update(start, &stream.upload(&operands)?, &mut global, &mut shared, &mut returned))?;

        let after = |operands: &[$type]| operands.iter().copied().fold(start, contend_in_rust);
        ensure_same(&stream.download(&global)?[..COMMON], &after(&operands))?;
        ensure_same(&stream.download(&shared)?, &operands.chunks(GROUP).map(after).collect::<Vec<_>>())?;
        let alone = (0..THREADS).map(|at| [alone_in_rust(operands[at], operands[(at + 1) % THREADS]); 2]);
        ensure_same(&stream.download(&returned)?, &alone.collect::<Vec<_>>())
    }};
}

macro_rules! integers {
    ($($name:ident: $type:ty),*) => {$(
        fn $name(device: &Device) -> Result<()> {
            type Returned = [$type; 13];

            #[device]
            fn contend(cells: &[Atomic<$type>], operand: $type) {
                let bit = 1 << (operand as u32 % (<$type>::BITS * 4)).min(<$type>::BITS - 1);
                cells[0].fetch_add(operand);
                cells[1].fetch_sub(operand);
                cells[2].fetch_min(operand);
                cells[3].fetch_max(operand);
                cells[4].fetch_and(!bit);
                cells[5].fetch_or(bit);
                cells[6].fetch_xor(operand);
                let mut seen = cells[7].load();
                while let Err(actual) = cells[7].compare_exchange(seen, seen.wrapping_mul(operand | 1)) {
                    seen = actual;
                }
            }

            fn contend_in_rust(cells: [$type; COMMON], operand: $type) -> [$type; COMMON] {
                let bit = 1 << (operand as u32 % (<$type>::BITS * 4)).min(<$type>::BITS - 1);
                [
                    cells[0].wrapping_add(operand),
                    cells[1].wrapping_sub(operand),
                    cells[2].min(operand),
                    cells[3].max(operand),
                    cells[4] & !bit,
                    cells[5] | bit,
                    cells[6] ^ operand,
                    cells[7].wrapping_mul(operand | 1),
                ]
            }

            /// Each operation returns what the one before it left.
            #[device]
            fn alone(cell: &Atomic<$type>, a: $type, b: $type) -> Returned {
                cell.store(a);
                [
                    cell.fetch_add(b),
                    cell.fetch_sub(a),
                    cell.fetch_min(a),
                    cell.swap(b),
                    cell.fetch_max(a),
                    cell.swap(a),
                    cell.fetch_and(b),
                    cell.fetch_or(a),
                    cell.fetch_xor(b),
                    cell.compare_exchange(a ^ b, a).unwrap_or(0),
                    if let Err(actual) = cell.compare_exchange(!a, b) { actual } else { 0 },
                    cell.swap(b),
                    cell.load(),
                ]
            }

            fn alone_in_rust(a: $type, b: $type) -> Returned {
                [a, a.wrapping_add(b), b, a.min(b), b, a.max(b), a, a & b, a, a ^ b, a, a, b]
            }

            let mut rng = fastrand::Rng::with_seed(1);
            let operands = (0..THREADS).map(|_| rng.u64(..) as $type).collect();
            check!(device, $type, [5, 5, <$type>::MAX, <$type>::MIN, !0, 0, 5, 1], operands)
        }
    )*};
}
integers!(of_u32: u32, of_i32: i32, of_u64: u64, of_i64: i64, of_usize: usize, of_isize: isize);

macro_rules! floats {
    ($($name:ident: $type:ty),*) => {$(
        fn $name(device: &Device) -> Result<()> {
            type Returned = [$type; 7];

            /// NVIDIA's own float add flushes these to zero.
            const DENORMAL: $type = <$type>::from_bits(1);

            /// The operands are small whole numbers, so that no sum rounds and the order cannot matter.
            #[device]
            fn contend(cells: &[Atomic<$type>], operand: $type) {
                cells[0].fetch_add(operand);
                cells[1].fetch_sub(operand * 0.25);
                cells[2].fetch_add(operand * DENORMAL);
                cells[3].fetch_sub(DENORMAL);
                cells[4].fetch_add(0.0);
                cells[5].fetch_add(operand);
            }

            fn contend_in_rust(mut cells: [$type; COMMON], operand: $type) -> [$type; COMMON] {
                let addends = [operand, operand * -0.25, operand * DENORMAL, -DENORMAL, 0.0, operand];
                cells.iter_mut().zip(addends).for_each(|(cell, addend)| *cell += addend);
                cells
            }

            #[device]
            fn alone(cell: &Atomic<$type>, a: $type, b: $type) -> Returned {
                cell.store(a / 3.0);
                let (third, sum, difference) = (cell.fetch_add(b), cell.fetch_sub(a), cell.swap(<$type>::NAN));
                // A loop that compared floats rather than their bits would never end on this.
                let was_nan = cell.fetch_add(1.0).is_nan() && cell.swap(DENORMAL).is_nan();
                [third, sum, difference, was_nan.into(), cell.fetch_add(DENORMAL), cell.swap(b), cell.load()]
            }

            fn alone_in_rust(a: $type, b: $type) -> Returned {
                [a / 3.0, a / 3.0 + b, a / 3.0 + b - a, 1.0, DENORMAL, DENORMAL * 2.0, b]
            }

            if size_of::<$type>() == 8 {
                skip_without_f64(device)?;
            }
            let operands = (0..THREADS).map(|at| (at * 7 % 23) as $type - 9.0).collect();
            let start = [0.5, 0.0, 0.0, <$type>::MIN_POSITIVE, DENORMAL, <$type>::INFINITY, 0.0, 0.0];
            check!(device, $type, start, operands)
        }
    )*};
}
floats!(of_f32: f32, of_f64: f64);

fn in_a_generic_kernel(device: &Device) -> Result<()> {
    #[kernel]
    fn tally<T: AtomicInteger>(thread: Thread, cells: &[Atomic<T>]) {
        cells[0].fetch_add(T::ONE);
        cells[1].fetch_max(thread.index().cast());
    }
    ensure_same(&output(device, 2, |stream, cells| stream.launch(1001, tally::<i32>(cells)))?, &[1001, 1000])
}

fn float_extremes(device: &Device) -> Result<()> {
    #[kernel]
    fn bound(thread: Thread, values: &[f32], bounds: &[Atomic<f32>]) {
        bounds[0].fetch_min(values[thread.index()]);
        bounds[1].fetch_max(values[thread.index()]);
    }
    let stream = device.stream()?;
    for (values, expected) in
        [([3.0, f32::NAN, -7.5, -2.0], [-7.5_f32, 3.0]), ([0.0, -0.0, f32::NAN, 0.0], [-0.0, 0.0])]
    {
        let mut bounds = stream.upload(&[f32::NAN; 2])?;
        stream.launch(400, bound(&stream.upload(&values.repeat(100))?, &mut bounds))?;
        let bits: Vec<_> = stream.download(&bounds)?.into_iter().map(f32::to_bits).collect();
        ensure_same(&bits, &expected.map(f32::to_bits))?;
    }
    Ok(())
}
