//! Every kind of element means the same to the host and to a kernel, in a buffer and as an argument.

use crate::support::{checks::ensure_same, output, skip_without_f64};
use ambidex::prelude::*;
use anyhow::Result;

cases![every_kind_of_field, aligned_structs_in_a_view, scalar_arguments_of_every_size, enums_keep_their_numbers];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(i16)]
enum Level {
    Low = -300,
    Off = 0,
    On,
    High = i16::MAX,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Pair<A, B>(A, B);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Row<T, const N: usize> {
    cells: [T; N],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, align(16))]
struct Wide {
    lanes: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Everything {
    flag: bool,
    double: f64,
    half: f16,
    wide: Wide,
    level: Level,
    rows: [Row<Pair<u8, i64>, 2>; 3],
    sizes: Pair<usize, Pair<i8, isize>>,
    last: [u8; 3],
}

fn everything(seed: u8) -> Everything {
    Everything {
        flag: seed.is_multiple_of(2),
        double: f64::from(seed) / 3.0,
        half: seed.into(),
        wide: Wide { lanes: [1.0, seed.into(), -2.5] },
        level: [Level::Low, Level::Off, Level::On, Level::High][usize::from(seed % 4)],
        rows: [1, 2, 3].map(|row| Row { cells: [Pair(seed, row << 40), Pair(row as u8, -i64::from(seed))] }),
        sizes: Pair(usize::from(seed) << 33, Pair(-1, isize::MIN + isize::from(seed))),
        last: [seed, 0, 255],
    }
}

fn every_kind_of_field(device: &Device) -> Result<()> {
    #[device]
    fn mix(item: &mut Everything, other: Everything, row: usize) {
        item.flag ^= other.flag;
        item.double += other.double;
        item.half *= other.half;
        item.wide.lanes[row] -= other.wide.lanes[1];
        item.level = if item.level == Level::Low { other.level } else { Level::Low };
        item.rows[row].cells[1] = other.rows[2 - row].cells[0];
        item.sizes = Pair(item.sizes.0 + other.sizes.0, Pair(item.sizes.1.0 - 1, other.sizes.1.1));
        item.last[row] ^= other.last[0];
    }
    #[kernel]
    fn mix_all(thread: Thread, items: &mut [Everything], other: Everything) {
        mix(&mut items[thread.index()], other, thread.index() % 3);
    }
    skip_without_f64(device)?;
    let mut items: Vec<_> = (0..100).map(everything).collect();
    let stream = device.stream()?;
    let mut buffer = stream.upload(&items)?;
    stream.launch(items.len(), mix_all(&mut buffer, everything(42)))?;
    items.iter_mut().enumerate().for_each(|(at, item)| mix(item, everything(42), at % 3));
    ensure_same(&stream.download(&buffer)?, &items)
}

fn aligned_structs_in_a_view(device: &Device) -> Result<()> {
    #[kernel(group = 8)]
    fn reverse(thread: Thread, from: &[Wide], to: &mut [Wide]) {
        let mut tile = thread.shared::<Wide, 8>();
        tile[thread.index()] = from[thread.index()];
        thread.barrier();
        to[thread.index()] = tile[7 - thread.index()];
    }
    let mut items: Vec<_> = (0..9_u8).map(|seed| everything(seed).wide).collect();
    let reversed =
        output(device, 8, |stream, out| stream.launch(8, reverse(&stream.upload(&items)?.slice(1..)?, out)))?;
    items.reverse();
    ensure_same(&reversed, &items[..8])
}

fn scalar_arguments_of_every_size(device: &Device) -> Result<()> {
    #[kernel]
    fn store(a: i8, b: u64, c: bool, out: &mut [i64], d: f16, e: Level, Pair(f, g): Pair<[u8; 3], isize>) {
        out.copy_from_slice(&[a.into(), b as i64, c.into(), d.cast(), e as i64, f[2].into(), g as i64]);
    }
    let stored = output(device, 7, |stream, out| {
        stream.launch(1, store(-5, 1 << 40, true, out, f16::from_f32(-9.0), Level::Low, Pair([1, 2, 200], -1 << 35)))
    })?;
    ensure_same(&stored, &[-5, 1 << 40, 1, -9, -300, 200, -1 << 35])
}

fn enums_keep_their_numbers(device: &Device) -> Result<()> {
    #[device]
    fn describe(level: Level) -> Pair<Level, [i64; 3]> {
        let next = match level {
            Level::Low => Level::Off,
            Level::Off => Level::On,
            Level::On | Level::High => Level::High,
        };
        Pair(next, [level as i64, level as u8 as i64, level as u32 as i64])
    }
    #[kernel]
    fn describe_all(thread: Thread, levels: &[Level], out: &mut [Pair<Level, [i64; 3]>]) {
        out[thread.index()] = describe(levels[thread.index()]);
    }
    let levels = [Level::Low, Level::Off, Level::On, Level::High];
    let described = output(device, 4, |stream, out| stream.launch(4, describe_all(&stream.upload(&levels)?, out)))?;
    ensure_same(&described, &levels.map(describe))
}
