//! A fault names its thread and the calls that led to it, and shows its values as Rust does.

use crate::support::{guarded::fault_within, marked_line, panics};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![the_thread_and_the_calls, the_values_of_an_assertion];

#[device]
fn inner(cells: &[u32], at: usize) -> u32 {
    cells[at] // <- inner
}

#[device]
fn outer(cells: &[u32], at: usize) -> u32 {
    let first = inner(cells, 0);
    first + inner(cells, at) // <- outer
}

fn the_thread_and_the_calls(device: &Device) -> Result<()> {
    #[kernel]
    fn read(thread: Thread, cells: &mut [u32]) {
        let at = if (thread.x(), thread.y()) == (5, 2) { 9 } else { outer(cells, 1) as usize };
        assert_eq!(outer(cells, at), 0); // <- kernel
    }
    let (fault, _) = fault_within(device, 4, |stream, cells| stream.launch([7, 3], read(cells)))?;
    let [inner, outer, kernel] =
        ["inner", "outer", "kernel"].map(|mark| marked_line(include_str!("whereabouts.rs"), mark));
    let callers: Vec<_> = fault.callers().iter().map(|&(_, _, line)| line).collect();
    ensure!((fault.thread(), fault.line(), callers) == (Some(19), inner?, vec![outer?, kernel?]), "{fault}");
    Ok(())
}

#[device]
#[derive(Debug, PartialEq)]
struct Reading {
    place: (u8, i64),
    levels: [f32; 2],
    note: Option<u32>,
}

#[device]
fn compare(cells: &[u32]) {
    let reading = |note| Reading { place: (cells[0] as u8, -5), levels: [0.1, 2.0], note };
    assert_eq!(reading(Some(cells[1] + 3)), reading(None), "of {:?}", &cells[1..]);
}

fn the_values_of_an_assertion(device: &Device) -> Result<()> {
    #[kernel]
    fn check(cells: &mut [u32]) {
        compare(cells);
    }
    let (fault, _) = fault_within(device, 3, |stream, cells| stream.launch(1, check(cells)))?;
    ensure!(panics::catch(|| compare(&[0; 3])) == Err(fault.message().to_owned()), "{fault}");
    Ok(())
}
