//! Slices of locals, constants, buffers and shared memory.

use crate::support::{checks::ensure_same, output};
use ambidex::prelude::*;
use anyhow::Result;

cases![of_every_kind_of_memory, a_slice_parameter_can_be_narrowed, an_empty_literal_stands_in_for_any_slice];

const PRIMES: [i32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

#[device]
fn digest(mut cells: &[i32]) -> i32 {
    let mut total = 0_i32;
    while let Some(&first) = cells.first() {
        total = total.wrapping_mul(31).wrapping_add(first);
        cells = &cells[1..];
    }
    total
}

#[device]
fn read(cells: &[i32], at: usize) -> i32 {
    let (left, right) = cells.split_at(at);
    digest(&[
        digest(&cells[at..]),
        digest(&cells[..at]),
        digest(&cells[at / 2..at]),
        digest(&cells[..=at / 2]),
        digest(&cells[..][1..=6][at / 2..]),
        digest(left) ^ digest(right),
        left.len() as i32,
        right.is_empty().into(),
        *left.last().unwrap_or(&-1),
        cells.get(at).copied().unwrap_or(-2),
        cells.get(usize::MAX - at).is_some().into(),
        // SAFETY: the index is less than the length.
        unsafe { *cells.get_unchecked(at % cells.len()) },
    ])
}

#[device]
fn middle(cells: &mut [i32]) -> &mut [i32] {
    let end = cells.len() - 1;
    &mut cells[1..end]
}

#[device]
fn write(cells: &mut [i32], at: usize) -> i32 {
    cells.copy_from_slice(&PRIMES);
    cells.swap(0, at % 8);
    cells[cells.len() - 1] += 100;
    let (left, right) = cells.split_at_mut(at / 2);
    left.copy_from_slice(&right[..left.len()]);
    right[3..].fill(at as i32);
    if let Some(cell) = cells.get_mut(at) {
        *cell *= -1;
    }
    middle(middle(cells))[at % 4] += 1000;
    // SAFETY: there are eight cells.
    unsafe { *cells.get_unchecked_mut(1) += 5 };
    read(cells, at)
}

fn of_every_kind_of_memory(device: &Device) -> Result<()> {
    #[kernel(group = 9)]
    fn slice(thread: Thread, fixed: &[i32], rows: &mut [i32], passed: [i32; 8], out: &mut [[i32; 6]]) {
        let (at, mut shared) = (thread.index(), thread.shared::<[i32; 8], 9>());
        out[at] = [
            read(fixed, at),
            read(&PRIMES, at),
            read(&passed, at),
            write(&mut [0; 8], at),
            write(&mut rows[at * 8..][..8], at),
            write(&mut shared[at], at),
        ];
    }
    let results = output(device, 9, |stream, out| {
        stream.launch(9, slice(&stream.upload(&PRIMES)?, &mut device.zeros(72)?, PRIMES, out))
    })?;
    let expected = (0..9).map(|at| (read(&PRIMES, at), write(&mut [0; 8], at))).map(|(r, w)| [r, r, r, w, w, w]);
    ensure_same(&results, &expected.collect::<Vec<_>>())
}

fn a_slice_parameter_can_be_narrowed(device: &Device) -> Result<()> {
    #[kernel]
    fn choose<'a>(thread: Thread, mut first: &'a [i32], second: &'a [i32], mut out: &mut [i32]) {
        if thread.index() == 1 {
            first = second;
        }
        out = &mut out[thread.index() * 2..];
        out[0] = digest(first);
        out[1] = out.len() as i32;
    }
    let results = output(device, 4, |stream, out| {
        let primes = stream.upload(&PRIMES)?;
        stream.launch(2, choose(&primes.slice(..3)?, &primes.slice(3..)?, out))
    })?;
    ensure_same(&results, &[digest(&PRIMES[..3]), 4, digest(&PRIMES[3..]), 2])
}

#[device]
fn number_from(first: i32, cells: &mut [i32]) -> i32 {
    for (at, cell) in cells.iter_mut().enumerate() {
        *cell = first + at as i32;
    }
    digest(cells)
}

#[device]
fn or_nothing(cells: &[i32], is_wanted: bool) -> &[i32] {
    let nothing: &[i32] = &[];
    if is_wanted { cells } else { nothing }
}

#[device]
fn with_empty_literals(cells: &[i32], n: usize) -> [i32; 6] {
    let (mut own, is_odd) = ([0; 3], n % 2 == 1);
    let no_cells: &mut [i32; 0] = &mut [];
    let nothing: &mut [i32] = &mut [];
    [
        digest(or_nothing(cells, is_odd)),
        digest(or_nothing(&PRIMES, is_odd)),
        number_from(4, if is_odd { &mut own[..] } else { nothing }),
        number_from(4, &mut []) + number_from(4, no_cells),
        digest(&or_nothing(cells, is_odd)[..n % 2]),
        or_nothing(cells, is_odd).get(1).copied().unwrap_or(-1),
    ]
}

#[kernel]
fn empty_literals(thread: Thread, out: &mut [[i32; 6]], cells: &[i32]) {
    out[thread.index()] = with_empty_literals(cells, thread.index());
}

fn an_empty_literal_stands_in_for_any_slice(device: &Device) -> Result<()> {
    let (stream, mut out) = (device.stream()?, device.zeros(2)?);
    stream.launch(2, empty_literals(&mut out, &stream.upload(&PRIMES)?))?;
    ensure_same(&stream.download(&out)?, &[0, 1].map(|n| with_empty_literals(&PRIMES, n)))
}
