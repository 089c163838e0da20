//! A group operation that only some threads reach is a fault. Nothing hangs, and nothing outside the buffer is written.
//!
//! In each kernel, the threads that should never get to the write are those for which it would be out of bounds.

use crate::support::checks::ensure_all;
use crate::support::{guarded::fault_within, marked_line, output};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

const GROUP: usize = 64;

/// Under the checker, the host votes as a GPU does.
fn runs_twins(device: &Device) -> bool {
    device.info().form() == ambidex::backend::KernelForm::Native
        && std::env::var_os("AMBIDEX_CHECK").is_none_or(|value| value != "1")
}

/// Declares a case for each body, in which `$inside` says whether the thread has an element. It must be a fault when
/// that holds for only some threads of the second group, and no fault when it holds for all.
macro_rules! divergent {
    (|$thread:ident, $inside:ident, $out:ident| $($name:ident $body:block)*) => {
        cases![$($name),*, part_of_a_subgroup, the_line_is_that_of_the_branch_or_the_barrier];

        $(fn $name(device: &Device) -> Result<()> {
            #[kernel(group = GROUP)]
            fn $name($thread: Thread, $out: &mut [u32]) {
                let $inside = $thread.index() < $out.len();
                $body
            }
            check(device, |stream, out| stream.launch(2 * GROUP, $name(out)))
        })*
    };
}

fn check(device: &Device, launch: fn(&Stream, &mut Slice<u32>) -> ambidex::Result<()>) -> Result<()> {
    // The group parts within a subgroup, between two, and at its last thread.
    for inside in [4, 32, 63] {
        let (fault, _) = fault_within(device, GROUP + inside, launch)?;
        ensure!(fault.message().contains("only some threads") && fault.file() == file!(), "{inside} inside: {fault}");
    }
    ensure_all(&output(device, 2 * GROUP, launch)?, 7)
}

#[device]
fn wait(thread: Thread) -> bool {
    thread.barrier();
    true
}

#[device]
fn wait_if_some(thread: Thread, value: Option<&mut u32>) -> Option<&mut u32> {
    let value = value?;
    thread.barrier();
    Some(value)
}

divergent! { |thread, inside, out|
in_a_branch {
    if inside {
        thread.barrier();
        if inside {
            out[thread.index()] = 7;
        }
    }
}
one_in_each_branch {
    if inside {
        thread.barrier();
        out[thread.index()] = 7;
    } else {
        thread.barrier();
    }
}
one_helper_from_each_branch {
    if inside {
        wait(thread);
        out[thread.index()] = 7;
    } else {
        wait(thread);
    }
}
after_a_return {
    if !inside {
        return;
    }
    thread.barrier();
    out[thread.index()] = 7;
}
in_a_match {
    match out.get_mut(thread.index()) {
        Some(cell) if inside => *cell = 7 * u32::from(wait(thread)),
        _ => {}
    }
}
behind_a_short_circuit {
    if inside && wait(thread) {
        out[thread.index()] = 7;
    }
}
after_a_question_mark {
    if let Some(cell) = wait_if_some(thread, out.get_mut(thread.index())) {
        *cell = 7 * u32::from(inside);
    }
}
in_loops_of_different_lengths {
    for turn in 0..2 + u32::from(inside) {
        thread.barrier();
        if turn == 2 {
            out[thread.index()] = 7;
        }
    }
}
after_a_break {
    for turn in 0..3 {
        thread.barrier();
        if turn == 1 && !inside {
            break;
        }
        if turn == 2 {
            out[thread.index()] = 7;
        }
    }
}
after_a_continue {
    for turn in 0..3 {
        if turn == 2 && !inside {
            continue;
        }
        thread.barrier();
        if turn == 2 {
            out[thread.index()] = 7;
        }
    }
}
in_different_turns_of_a_loop {
    for turn in 0..2 {
        if turn == u32::from(inside) {
            thread.barrier();
        }
    }
    if inside {
        out[thread.index()] = 7;
    }
}
on_a_variable_that_a_branch_set {
    let mut wanted = false;
    if inside {
        wanted = true;
    }
    if wanted {
        thread.barrier();
        out[thread.index()] = 7;
    }
}
on_an_array_that_a_reference_wrote {
    let mut flags = [true; 2];
    let flag = &mut flags[usize::from(inside)];
    *flag = false;
    if flags[0] {
        thread.barrier();
        out[thread.index()] = 7;
    }
}
}

fn part_of_a_subgroup(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn exchange(thread: Thread, out: &mut [u32], shuffles: bool) {
        if thread.index() < out.len() {
            out[thread.index()] =
                if shuffles { thread.subgroup_shuffle(7, 0) } else { thread.subgroup_ballot(thread.lane() < 3) };
        }
    }
    for shuffles in [false, true] {
        let launch = |stream: &Stream, out: &mut Slice<u32>| stream.launch(2 * GROUP, exchange(out, shuffles));
        for inside in [4, 33, 63] {
            let (fault, _) = fault_within(device, GROUP + inside, launch)?;
            ensure!(fault.message().contains("only some threads"), "{inside} inside: {fault}");
        }
        ensure_all(&output(device, GROUP + 32, launch)?, 7)?;
    }
    Ok(())
}

fn the_line_is_that_of_the_branch_or_the_barrier(device: &Device) -> Result<()> {
    #[kernel(group = GROUP)]
    fn part(thread: Thread, out: &mut [u32]) {
        thread.barrier();
        if thread.index() < out.len() {
            thread.barrier(); // <- barrier
        }
    }
    let (fault, _) = fault_within(device, 4, |stream, out| stream.launch(GROUP, part(out)))?;
    let barrier = marked_line(include_str!("divergence.rs"), "barrier")?;
    ensure!(fault.line() == if runs_twins(device) { barrier } else { barrier - 1 }, "{fault}");
    Ok(())
}
