//! `println!` and `print!`. A driver writes straight to the process's output, so a child process runs the kernel.

use crate::support::checks::ensure_same;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::process::{Command, ExitCode};

cases![the_text_is_out_by_the_next_wait, also_where_subnormals_are_emulated];

/// Set in the child, to the device that it prints on.
pub const CHILD_DEVICE: &str = "AMBIDEX_TEST_PRINT_ON";

const TINY: f32 = 1e-40;
const HUGE: f64 = 1.0e300 / 3.0;

#[derive(Clone, Copy, Debug, Element)]
#[repr(u8)]
enum Phase {
    Start,
    Finish = 7,
}

#[device]
#[derive(Debug)]
struct Pair {
    byte: i8,
    floats: [f32; 2],
}

#[device]
#[derive(Debug)]
enum Step {
    #[expect(dead_code, reason = "it is the variant that must not be printed")]
    Stay,
    Move {
        by: i8,
    },
}

#[kernel]
fn report(thread: Thread, least: i64, byte: i8, float: f32, phase: Phase, tiny: f32) {
    if thread.index() != 2 {
        return;
    }
    println!("{tiny}");
    println!("thread {} of {}", thread.index(), thread.grid_size());
    println!("{least} {} {byte} {byte:x} {:x}", u64::MAX, u64::MAX - 1);
    println!("{float} {float:.3} {} {:.1}", f16::from_f32(float), -float * 1000.0);
    println!("{} {:?} {phase:?} {:?} {:?}", byte < 0, byte > 0, Phase::Start, [byte; 2]);
    let (yes, no) = (byte < 0, byte > 0);
    println!("{yes} {no} {no} {yes} {yes} {yes} {no} {byte} {no} {yes}");
    let pair = Pair { byte, floats: [float, 0.5] };
    println!("{pair:?} {:?} {:?} {:?}", (byte, yes), yes.then_some(byte), no.then_some(byte));
    println!("{:?} {:?} {:?}", Step::Move { by: byte }, &pair.floats[1..], byte..3);
    println!("[{byte:5}] [{byte:<5}] [{byte:05}] [{float:8.3}] [{yes:>6}] [{0:+}] [{name}]", 7, name = byte);
    print!("100%d \"quoted\" \\ ");
    println!("{{braces}} ??/ é");
}

#[kernel]
fn report_double(_thread: Thread, double: f64) {
    println!("{double}");
}

pub fn child(selector: &str) -> Result<ExitCode> {
    let stream = Device::open(selector)?.stream()?;
    // A kernel must not need this lock.
    let _held = std::io::stdout().lock();
    stream.launch(4, report(i64::MIN, -2, 1.25, Phase::Finish, TINY))?;
    stream.synchronize()?;
    println!("waited");
    if stream.device().info().capabilities().f64 {
        stream.launch(1, report_double(HUGE))?;
        stream.synchronize()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn the_text_is_out_by_the_next_wait(device: &Device) -> Result<()> {
    check(device, &mut Command::new(std::env::current_exe()?))
}

fn also_where_subnormals_are_emulated(device: &Device) -> Result<()> {
    check(device, Command::new(std::env::current_exe()?).env("AMBIDEX_EMULATE", "subnormals"))
}

fn check(device: &Device, child: &mut Command) -> Result<()> {
    let child = child.env(CHILD_DEVICE, device.info().id()).output()?;
    ensure!(child.status.success(), "{}: {}", child.status, String::from_utf8_lossy(&child.stderr));
    let expected = [
        "thread 2 of 4",
        "-9223372036854775808 18446744073709551615 -2 fe fffffffffffffffe",
        "1.25 1.250 1.25 -1250.0",
        "true false 7 0 [-2, -2]",
        "true false false true true true false -2 false true",
        "Pair { byte: -2, floats: [1.25, 0.5] } (-2, true) Some(-2) None",
        "Move { by: -2 } [0.5] -2..3",
        "[   -2] [-2   ] [-0002] [   1.250] [  true] [+7] [-2]",
        "100%d \"quoted\" \\ {braces} ??/ é",
        "waited",
    ];
    let text = String::from_utf8(child.stdout)?;
    let mut lines = text.lines();
    ensure!(lines.next().and_then(|tiny| tiny.parse().ok()) == Some(TINY), "{text}");
    if device.info().capabilities().f64 {
        ensure!(lines.next_back().and_then(|huge| huge.parse().ok()) == Some(HUGE), "{text}");
    }
    ensure_same(&lines.collect::<Vec<_>>(), &expected)
}
