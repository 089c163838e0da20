//! `println!` and `print!`. A driver writes straight to the process's output, so a child process runs the kernel.

use crate::support::checks::ensure_same;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::process::{Command, ExitCode};

cases![the_text_is_out_by_the_next_wait];

/// Set in the child, to the device that it prints on.
pub const CHILD_DEVICE: &str = "AMBIDEX_TEST_PRINT_ON";

#[derive(Clone, Copy, Debug, Element)]
#[repr(u8)]
enum Phase {
    Start,
    Finish = 7,
}

#[kernel]
fn report(thread: Thread, least: i64, byte: i8, float: f32, phase: Phase) {
    if thread.index() != 2 {
        return;
    }
    println!("thread {} of {}", thread.index(), thread.grid_size());
    println!("{least} {} {byte} {byte:x} {:x}", u64::MAX, u64::MAX - 1);
    println!("{float} {float:.3} {} {:.1}", f16::from_f32(float), -float * 1000.0);
    println!("{} {:?} {phase:?} {:?} {:?}", byte < 0, byte > 0, Phase::Start, [byte; 2]);
    let (yes, no) = (byte < 0, byte > 0);
    println!("{yes} {no} {no} {yes} {yes} {yes} {no} {byte} {no} {yes}");
    print!("100%d \"quoted\" \\ ");
    println!("{{braces}} ??/ é");
}

pub fn child(selector: &str) -> Result<ExitCode> {
    let stream = Device::open(selector)?.stream()?;
    // A kernel must not need this lock.
    let _held = std::io::stdout().lock();
    stream.launch(4, report(i64::MIN, -2, 1.25, Phase::Finish))?;
    stream.synchronize()?;
    println!("waited");
    Ok(ExitCode::SUCCESS)
}

fn the_text_is_out_by_the_next_wait(device: &Device) -> Result<()> {
    let child = Command::new(std::env::current_exe()?).env(CHILD_DEVICE, device.info().id()).output()?;
    ensure!(child.status.success(), "{}: {}", child.status, String::from_utf8_lossy(&child.stderr));
    let expected = [
        "thread 2 of 4",
        "-9223372036854775808 18446744073709551615 -2 fe fffffffffffffffe",
        "1.25 1.250 1.25 -1250.0",
        "true false 7 0 _",
        "true false false true true true false -2 false true",
        "100%d \"quoted\" \\ {braces} ??/ é",
        "waited",
    ];
    ensure_same(&String::from_utf8(child.stdout)?.lines().collect::<Vec<_>>(), &expected)
}
