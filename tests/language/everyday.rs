//! The small methods of the standard library, as plain Rust runs them.

use ambidex::prelude::*;
use std::cmp::Ordering;

cases_like_rust![of_options, options_in_place, of_results, orders, searches, conversions, bytes, in_memory];

#[device]
#[allow(
    clippy::unnecessary_lazy_evaluations,
    clippy::clone_on_copy,
    clippy::obfuscated_if_else,
    clippy::eq_op,
    reason = "that form is under test"
)]
fn of_options(n: i32) -> [i32; 16] {
    let (even, small) = ((n % 2 == 0).then_some(n), (n < 5).then(|| n * 2));
    [
        even.map(|x| x + 1).unwrap_or_default(),
        even.map_or_else(|| -n, |x| x * 3),
        even.and_then(|x| 12_i32.checked_div(x)).unwrap_or_else(|| n + 40),
        even.filter(|x| *x > 2).unwrap_or(-1),
        even.or_else(|| small).unwrap_or(-1),
        even.xor(small).unwrap_or(-1),
        even.and(small).unwrap_or(-1),
        even.zip(small).map_or(-1, |(a, b)| a + b),
        even.is_some_and(|x| x > 3).into(),
        even.is_none_or(|x| x > 3).into(),
        even.ok_or(n as u8).map_or_else(|error| error.into(), |x| -x),
        (n > 0).then_some(even).flatten().unwrap_or(-1),
        [n, 4].get(n as usize).cloned().unwrap_or(-1),
        even.as_ref().map_or(0, |x| *x + 7),
        small.clone().unwrap_or(0),
        (n > 200).then(|| 1 / (n - n)).unwrap_or(5),
    ]
}

#[device]
fn options_in_place(n: i32) -> [i32; 4] {
    let mut held = (n > 2).then_some(n);
    if let Some(value) = held.as_mut() {
        *value += 10;
    }
    let (taken, before) = (held.take(), held.replace(n * 2));
    [taken.unwrap_or(-1), before.unwrap_or(-2), held.replace(0).unwrap_or(-3), held.unwrap_or(-4)]
}

#[device]
#[allow(clippy::unnecessary_result_map_or_else, reason = "that form is under test")]
fn of_results(n: i32) -> [i32; 7] {
    let result: Result<i32, u8> = if n % 3 == 0 { Err(n as u8) } else { Ok(n) };
    [
        result.map(|x| x * 2).unwrap_or_else(|error| error.into()),
        result.map_err(|error| i32::from(error) + 1).err().unwrap_or(-1),
        result.and_then(|x| if x > 4 { Ok(x as i64) } else { Err(9) }).map_or(-1, |x| x as i32),
        result.is_ok_and(|x| x > 1).into(),
        result.unwrap_or_default(),
        result.map_or_else(|error| error as i32 * 2, |x| x),
        u8::try_from(n & 15).expect("it fits").into(),
    ]
}

#[device]
fn orders(n: i32) -> [i32; 10] {
    let x = [0.0, -0.0, f32::NAN, -f32::NAN, 1.5, -1.5, f32::INFINITY, 1e-42][n as usize & 7];
    let by_arms = match n.cmp(&3) {
        Ordering::Less => 10,
        Ordering::Equal => 20,
        Ordering::Greater => 30,
    };
    [
        by_arms,
        x.total_cmp(&0.0) as i32,
        f16::from_f32(-1.5).total_cmp(&f16::from_f32(x.max(-9.0))) as i32,
        x.partial_cmp(&1.5).map_or(5, |order| order as i32),
        (n & 1).cmp(&1).then(n.cmp(&4)).reverse() as i32,
        (n & 1).cmp(&0).then_with(|| 4.cmp(&n)).is_ge().into(),
        (n / 4, n % 4).cmp(&(1, 1)) as i32,
        ((n / 4, x) < (1, 1.0)).into(),
        ((x, n) >= (0.0, 1)).into(),
        (n.cmp(&0) == Ordering::Equal).into(),
    ]
}

#[device]
fn searches(n: i32) -> [i32; 6] {
    let (sorted, len) = ([-2, 1, 1, 1, 1, 4, 4, 7, 12, 12, 31], n as usize % 12);
    let code = |found: Result<usize, usize>| found.map_or_else(|at| -1 - at as i32, |at| at as i32);
    [
        code(sorted.binary_search(&n)),
        code(sorted[..len].binary_search(&1)),
        code([5, 0, n, 3, 1].binary_search(&3)),
        code(sorted.binary_search_by(|cell| (cell * 2).cmp(&n))),
        sorted[..len].partition_point(|&cell| cell < n) as i32,
        sorted.contains(&n).into(),
    ]
}

#[device]
fn conversions(n: i32) -> [i32; 9] {
    let wide: Result<i8, _> = (i64::from(n) * 20).try_into();
    [
        usize::try_from(n).map_or(-1, |at| at as i32),
        u8::try_from(n * 40).map_or(-1, i32::from),
        wide.map_or(-1000, i32::from),
        i32::try_from(n as u32).unwrap_or(-5),
        i64::try_from(n as u64).is_ok().into(),
        5_usize.saturating_add_signed(n as isize) as i32,
        250_u8.saturating_add_signed(n as i8).into(),
        3_u32.checked_add_signed(n).map_or(-1, u32::cast_signed),
        3_u16.wrapping_add_signed(n as i16).into(),
    ]
}

#[device]
fn bytes(n: i32) -> [i32; 6] {
    let (little, big) = ((n * 0x01_02_03).to_le_bytes(), (n as f32).to_be_bytes());
    [
        i32::from_be_bytes(little),
        u32::from_le_bytes(big) as i32,
        i16::from_ne_bytes([little[2], little[0]]).into(),
        f32::from_be_bytes(big) as i32,
        (i64::from(n) << 40).to_be_bytes()[2].into(),
        i8::from_le_bytes([little[0]]).into(),
    ]
}

#[device]
#[allow(clippy::clone_on_copy, reason = "that form is under test")]
fn in_memory(n: i32) -> [i32; 6] {
    let mut cells = [n, 2, 3, 4, 5].map(|cell| cell * cell);
    let replaced = std::mem::replace(&mut cells[1], n);
    let taken = std::mem::take(&mut cells[0]);
    cells[..n as usize % 6].reverse();
    let copy = cells.clone();
    [replaced, taken, copy[0], copy[1], copy[3], i32::clone(&copy[4])]
}
