//! What would panic is a fault, with the panic's file, line and words.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::{ensure_none, guarded::fault_within, marked_line, output, panics};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    every_kind_has_its_line_and_message,
    overflow_and_debug_assertions_follow_the_build,
    a_thread_stops_where_it_faults,
    a_fault_ends_a_loop_that_depends_on_it,
    one_of_many_faults_is_reported_whole;
    no_device: the_messages_are_rusts
];

const SOURCE: &str = include_str!("faults.rs");
const LEN: usize = 4;

#[derive(Clone, Copy, Debug, Element)]
#[repr(u8)]
enum Mode {
    Idle,
    Busy = 9,
}

#[device]
fn deep(cells: &[u32], index: usize) -> u32 {
    cells[index] // <- 6
}

/// `seven` and `zero` are arguments so that rustc lets the mistakes through.
#[device]
fn fail(kind: usize, cells: &mut [u32], seven: usize, zero: i32) {
    let (mut local, missing) = ([[1_u32; 3]; 2], 1_u32.checked_div(zero as u32));
    let (least, mode) = (i32::MIN + zero, if zero == 0 { Mode::Busy } else { Mode::Idle });
    match kind {
        0 => cells[0] = cells[seven],        // <- 0
        1 => cells[seven - 3] = 1,           // <- 1
        2 => cells[usize::MAX - seven] += 1, // <- 2
        3 => cells[(seven - 6) << 32] = 1,   // <- 3
        4 => local[0][seven - 4] = 1,        // <- 4
        5 => cells[1..3][seven - 5] = 1,     // <- 5
        6 => cells[0] = deep(&local[1], seven),
        7 => cells[seven..].fill(1),                                                // <- 7
        8 => cells[..seven].fill(1),                                                // <- 8
        9 => cells[seven - 4..2].fill(1),                                           // <- 9
        10 => cells[..=seven - 3].fill(1),                                          // <- 10
        11 => cells.swap(0, seven),                                                 // <- 11
        12 => cells[0] = (1 / zero) as u32,                                         // <- 12
        13 => cells[0] %= zero as u32,                                              // <- 13
        14 => cells[0] = (least / (zero - 1)) as u32,                               // <- 14
        15 => cells[0] = (least % (zero - 1)) as u32,                               // <- 15
        16 => cells[0] = zero.ilog2(),                                              // <- 16
        17 => cells[0] = missing.unwrap(),                                          // <- 17
        18 => cells[0] = missing.expect("no {quotient}"),                           // <- 18
        19 => assert!(seven < 7 && zero == 0),                                      // <- 19
        20 => assert!(seven < 7, "{seven} is {:x} short of {:.2}", 255, 7.125_f32), // <- 20
        21 => assert_eq!(seven, 8),                                                 // <- 21
        22 => assert_ne!(zero, 0, "at {}", seven),                                  // <- 22
        23 => panic!(),                                                             // <- 23
        24 => panic!("{least} {} {:?} {}% \"{{}}\"", u64::MAX, 1.0_f32, zero == 0), // <- 24
        25 => unreachable!(),                                                       // <- 25
        26 => unreachable!("not {seven}"),                                          // <- 26
        27 => todo!(),                                                              // <- 27
        28 => unimplemented!("{}", -0.5_f32),                                       // <- 28
        29 => _ = cells[seven],                                                     // <- 29
        30 => cells.copy_from_slice(&local[0]),                                     // <- 30
        31 => cells.split_at_mut(seven).0.fill(1),                                  // <- 31
        32 => cells[0] = 1.clamp(seven as u32, 2),                                  // <- 32
        33 => cells[0] = if zero == 0 { Err(mode) } else { Ok(1) }.unwrap(),        // <- 33
        34 => panic!("{mode:?} {local:?}"),                                         // <- 34
        _ => {
            for _ in (0..seven).step_by(zero as usize) {} // <- 35
        }
    }
    cells[0] += local[0][0];
}

#[kernel]
fn failing(cells: &mut [u32], kind: usize, seven: usize, zero: i32) {
    fail(kind, cells, seven, zero);
}

const RUSTS_MESSAGES: [&str; 30] = [
    "index out of bounds: the len is 4 but the index is 7",
    "index out of bounds: the len is 4 but the index is 4",
    "index out of bounds: the len is 4 but the index is 18446744073709551608",
    "index out of bounds: the len is 4 but the index is 4294967296",
    "index out of bounds: the len is 3 but the index is 3",
    "index out of bounds: the len is 2 but the index is 2",
    "index out of bounds: the len is 3 but the index is 7",
    "range start index 7 out of range for slice of length 4",
    "range end index 7 out of range for slice of length 4",
    "slice index starts at 3 but ends at 2",
    "range end index 4 out of range for slice of length 4",
    "index out of bounds: the len is 4 but the index is 7",
    "attempt to divide by zero",
    "attempt to calculate the remainder with a divisor of zero",
    "attempt to divide with overflow",
    "attempt to calculate the remainder with overflow",
    "argument of integer logarithm must be positive",
    "called `Option::unwrap()` on a `None` value",
    "no {quotient}",
    "assertion failed: seven < 7 && zero == 0",
    "7 is ff short of 7.12",
    "assertion `left == right` failed\n  left: 7\n right: 8",
    "assertion `left != right` failed: at 7\n  left: 0\n right: 0",
    "explicit panic",
    "-2147483648 18446744073709551615 1.0 true% \"{}\"",
    "internal error: entered unreachable code",
    "internal error: entered unreachable code: not 7",
    "not yet implemented",
    "not implemented: -0.5",
    "index out of bounds: the len is 4 but the index is 7",
];

const OWN_MESSAGES: [&str; 6] = [
    "source slice length (3) does not match destination slice length (4)",
    "range end index 7 out of range for slice of length 4",
    "the bounds of `clamp` are out of order, or one is NaN",
    "called `Result::unwrap()` on an `Err` value",
    "9 [[1, 1, 1], [1, 1, 1]]",
    "the step of `step_by` is zero",
];

fn the_messages_are_rusts() -> Result<()> {
    let panics: Vec<_> =
        (0..RUSTS_MESSAGES.len()).map(|kind| panics::catch(|| fail(kind, &mut [0; LEN], 7, 0))).collect();
    ensure_same(&panics, &RUSTS_MESSAGES.map(|message| Err(message.to_owned())))
}

fn every_kind_has_its_line_and_message(device: &Device) -> Result<()> {
    let mut problems = Vec::new();
    for (kind, message) in RUSTS_MESSAGES.into_iter().chain(OWN_MESSAGES).enumerate() {
        let expected = ("failing", file!(), marked_line(SOURCE, &kind.to_string())?, message);
        match fault_within(device, LEN, |stream, cells| stream.launch(1, failing(cells, kind, 7, 0))) {
            Ok((fault, _)) if (fault.kernel(), fault.file(), fault.line(), fault.message()) == expected => {}
            Ok((fault, _)) => problems.push(format!("{kind}: {fault}, not {expected:?}")),
            Err(error) => problems.push(format!("{kind}: {error}")),
        }
    }
    ensure_none(&problems)
}

fn overflow_and_debug_assertions_follow_the_build(device: &Device) -> Result<()> {
    #[kernel]
    fn check(out: &mut [u32], kind: u32, byte: u8) {
        match kind {
            0 => out[0] = (byte + 57).into(), // <- overflow
            1 => debug_assert!(byte < 100),   // <- debug_assert
            2 => debug_assert_eq!(byte, 100), // <- debug_assert_eq
            _ => debug_assert_ne!(byte, 200), // <- debug_assert_ne
        }
        out[0] += 1;
    }
    for (kind, mark) in (0..).zip(["overflow", "debug_assert", "debug_assert_eq", "debug_assert_ne"]) {
        let launch = |stream: &Stream, out: &mut Slice<u32>| stream.launch(1, check(out, kind, 200));
        if cfg!(debug_assertions) {
            let (fault, _) = fault_within(device, 1, launch)?;
            ensure!(fault.line() == marked_line(SOURCE, mark)?, "{mark}: {fault}");
        } else {
            ensure_same(&output(device, 1, launch)?, &[if kind == 0 { 2 } else { 1 }])?;
        }
    }
    Ok(())
}

fn a_thread_stops_where_it_faults(device: &Device) -> Result<()> {
    #[kernel]
    fn go_on(out: &mut [u32], index: usize) {
        out[0] = deep(out, index) + 1;
        out[1] = 1;
    }
    let (_, written) = fault_within(device, 2, |stream, out| stream.launch(1, go_on(out, 2)))?;
    ensure_same(&written, &[0, 0])
}

fn a_fault_ends_a_loop_that_depends_on_it(device: &Device) -> Result<()> {
    #[kernel]
    fn search(cells: &mut [u32]) {
        let mut at = 0;
        while cells[at] != 5 {
            at += 1;
        }
        cells[0] = at as u32;
    }
    let (fault, _) = fault_within(device, 100, |stream, cells| stream.launch(1, search(cells)))?;
    ensure!(fault.index_and_length() == Some((100, 100)), "{fault}");
    Ok(())
}

fn one_of_many_faults_is_reported_whole(device: &Device) -> Result<()> {
    #[kernel]
    fn all_fail(thread: Thread) {
        let me = thread.index();
        assert!(me.is_multiple_of(2), "odd {me} {me} {me} {me}"); // <- odd
        panic!("even {me} {me} {me} {me}"); // <- even
    }
    let stream = device.stream()?;
    for _ in 0..20 {
        stream.launch(4096, all_fail())?;
        let fault = expect_fault(stream.synchronize())?;
        device.clear_fault()?;
        let me: usize = fault.message().rsplit(' ').next().unwrap_or_default().parse()?;
        let parity = ["even", "odd"][me % 2];
        ensure!(fault.message() == format!("{parity} {me} {me} {me} {me}"), "{fault}");
        ensure!(fault.line() == marked_line(SOURCE, parity)?, "{fault}");
    }
    Ok(())
}
