//! Memory that a group shares.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::output;
use ambidex::prelude::*;
use anyhow::Result;

cases![
    it_is_zero_in_every_group_and_launch,
    two_tiles_can_be_swapped,
    helpers_take_it_and_ask_for_their_own,
    a_tile_is_transposed,
];

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Cell {
    flag: bool,
    count: u64,
}

fn it_is_zero_in_every_group_and_launch(device: &Device) -> Result<()> {
    /// The lengths are no multiple of the group's size, or of a word.
    #[kernel(group = 16)]
    fn inspect_then_soil(thread: Thread, out: &mut [u64]) {
        let (mut bytes, mut cells) = (thread.shared::<u8, 37>(), thread.shared::<Cell, 5>());
        let mut seen = 1;
        for &byte in bytes.iter() {
            seen += u64::from(byte);
        }
        for cell in cells.iter() {
            seen += cell.count + u64::from(cell.flag);
        }
        thread.barrier();
        if thread.local_index() == 0 {
            bytes.fill(1);
            cells.fill(Cell { flag: true, count: 100 });
        }
        thread.barrier();
        out[thread.index()] = seen * (u64::from(bytes[thread.local_index() + 21]) + cells[4].count);
    }
    for _ in 0..2 {
        ensure_all(&output(device, 512, |stream, out| stream.launch(512, inspect_then_soil(out)))?, 101)?;
    }
    Ok(())
}

fn two_tiles_can_be_swapped(device: &Device) -> Result<()> {
    #[device]
    fn step(from: &[u32], to: &mut [u32], me: usize, distance: usize) {
        to[me] = from[me] + if me >= distance { from[me - distance] } else { 0 };
    }
    #[kernel(group = 64)]
    fn scan_twice(thread: Thread, out: &mut [u32]) {
        let (me, mut front, mut back) = (thread.local_index(), thread.shared::<u32, 64>(), thread.shared::<u32, 64>());
        front[me] = 1;
        for round in 0..6 {
            thread.barrier();
            step(&front, &mut back, me, 1 << round);
            std::mem::swap(&mut front, &mut back);
        }
        let (mut from, mut to) = (&mut front[..], &mut back[..]);
        for round in 0..7 {
            thread.barrier();
            step(from, to, me, 1 << round);
            (from, to) = (to, from);
        }
        out[thread.index()] = from[me];
    }
    let expected: Vec<_> = (0..128).map(|at| at % 64 + 1).map(|count| count * (count + 1) / 2).collect();
    ensure_same(&output(device, 128, |stream, out| stream.launch(128, scan_twice(out)))?, &expected)
}

fn helpers_take_it_and_ask_for_their_own(device: &Device) -> Result<()> {
    #[device]
    fn reduce<T: Scalar, const N: usize>(thread: Thread, tile: &mut Shared<T, N>) -> T {
        let (me, mut stride) = (thread.local_index(), tile.len() / 2);
        while stride > 0 {
            thread.barrier();
            if me < stride {
                tile[me] = tile[me] + tile[me + stride];
            }
            stride /= 2;
        }
        thread.barrier();
        tile[0]
    }
    /// Adds to the tile, so a second call that got the first one's memory would show.
    #[device]
    fn filled<T: Scalar>(thread: Thread, value: T) -> Shared<T, 32> {
        let mut tile = thread.shared::<T, 32>();
        tile[thread.local_index()] += value;
        tile
    }
    #[kernel(group = 32)]
    fn totals(thread: Thread, out: &mut [[u32; 3]]) {
        let (mut ones, mut indices) = (filled(thread, 1), filled(thread, thread.index() as u32));
        let bytes = reduce(thread, &mut filled(thread, 3_u8));
        out[thread.index()] = [reduce(thread, &mut ones), reduce(thread, &mut indices), bytes.into()];
    }
    let expected: Vec<_> = (0..96).map(|at| [32, 496 + at / 32 * 1024, 96]).collect();
    ensure_same(&output(device, 96, |stream, out| stream.launch(96, totals(out)))?, &expected)
}

fn a_tile_is_transposed(device: &Device) -> Result<()> {
    #[kernel(group = [8, 8])]
    fn transpose(thread: Thread, from: &[u16], to: &mut [u16]) {
        // SAFETY: the group writes every element that it reads, before the barrier.
        let mut tile = unsafe { thread.shared_uninit::<[u16; 9], 8>() };
        let (x, y) = (thread.local_x(), thread.local_y());
        tile[y][x] = from[thread.index()];
        thread.barrier();
        to[(thread.group_x() * 8 + y) * thread.grid_size_y() + thread.group_y() * 8 + x] = tile[x][y];
    }
    let matrix: Vec<_> = (0..24 * 16).collect();
    let transposed =
        output(device, matrix.len(), |stream, out| stream.launch([24, 16], transpose(&stream.upload(&matrix)?, out)))?;
    ensure_same(&transposed, &matrix.iter().map(|at| at % 16 * 24 + at / 16).collect::<Vec<_>>())
}
