//! Large local arrays, of which a CPU's driver keeps a whole group's on one stack.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::{disguise, output, skip_unless};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    a_kernel_that_cannot_tell_gets_a_group_that_fits,
    a_group_runs_or_is_refused_with_the_numbers,
    the_stack_of_the_thread_that_waits_is_spared,
    many_small_arrays_count_together,
    large_values_are_copied_whole,
    the_hosts_stacks_go_with_the_device,
];

const THREADS: usize = 512;

#[device]
fn lookup<const N: usize>(thread: Thread, len: usize) -> u32 {
    let mut cells = [0_u32; N];
    for (at, cell) in cells[..len].iter_mut().enumerate() {
        *cell = (at + thread.index()) as u32;
    }
    cells[thread.index() % len]
}

fn expected(len: usize, times: u32) -> Vec<u32> {
    (0..THREADS).map(|index| (index % len + index) as u32 * times).collect()
}

fn a_kernel_that_cannot_tell_gets_a_group_that_fits(device: &Device) -> Result<()> {
    #[kernel]
    fn plain(thread: Thread, out: &mut [u32], len: usize) {
        out[thread.index()] = lookup::<{ 32 << 10 }>(thread, len);
    }
    for grid in [Grid::from(THREADS), Grid::groups(2, THREADS / 2)] {
        ensure_same(&output(device, THREADS, |stream, out| stream.launch(grid, plain(out, 99)))?, &expected(99, 1))?;
    }
    Ok(())
}

fn a_group_runs_or_is_refused_with_the_numbers(device: &Device) -> Result<()> {
    #[kernel(group = 256)]
    fn together<const N: usize>(thread: Thread, out: &mut [u32], len: usize) {
        let mut cells = [0_u32; N];
        cells[len] = lookup::<16>(thread, len);
        thread.barrier();
        out[thread.index()] = cells[len] + cells[thread.index() % len];
    }
    let small = output(device, THREADS, |stream, out| stream.launch(THREADS, together::<1024>(out, 9)))?;
    ensure_same(&small, &expected(9, 1))?;
    let (stream, mut out, limit) = (device.stream()?, device.zeros(THREADS)?, device.info().limits().private_bytes);
    match stream.launch(THREADS, together::<{ 16 << 10 }>(&mut out, 9)) {
        refusal if limit < 256 * (64 << 10) => ensure_refused(refusal, &[&"together", &256, &limit]),
        launched => ensure_same(&launched.and_then(|()| stream.download(&out))?, &expected(9, 1)),
    }
}

fn the_stack_of_the_thread_that_waits_is_spared(device: &Device) -> Result<()> {
    #[kernel]
    fn large(thread: Thread, out: &mut [u32], len: usize) {
        out[thread.index()] = lookup::<{ 16 << 10 }>(thread, len);
    }
    let (stream, mut out) = (device.stream()?, device.zeros(THREADS)?);
    for waits_by_event in [false, true] {
        for _ in 0..8 {
            stream.launch(THREADS, large(&mut out, 99))?;
        }
        let wait = || if waits_by_event { stream.record()?.synchronize() } else { stream.synchronize() };
        let waiter = std::thread::Builder::new().stack_size(192 << 10);
        std::thread::scope(|scope| anyhow::Ok(waiter.spawn_scoped(scope, wait)?.join().expect("it does not panic")?))?;
    }
    ensure_same(&stream.download(&out)?, &expected(99, 1))
}

fn many_small_arrays_count_together(device: &Device) -> Result<()> {
    #[kernel]
    fn thrice(thread: Thread, out: &mut [u32], len: usize) {
        let at = thread.group_index() * thread.group_size() + thread.local_index();
        out[at] = lookup::<256>(thread, len) + lookup::<256>(thread, len) + lookup::<256>(thread, len);
    }
    let mut limits = device.info().limits().clone();
    limits.private_bytes = 64 * 2048;
    let small = disguise::described_as(device.info().clone().with_limits(limits))?;
    let (stream, mut out) = (small.stream()?, small.zeros(THREADS)?);
    ensure_refused(stream.launch(Grid::groups(8, 64), thrice(&mut out, 7)), &[&64, &131_072])?;
    stream.launch(Grid::groups(16, 32), thrice(&mut out, 7))?;
    ensure_same(&stream.download(&out)?, &expected(7, 3))
}

fn large_values_are_copied_whole(device: &Device) -> Result<()> {
    #[device]
    fn shuffle(rows: &[[u16; 600]], pick: usize) -> [u16; 600] {
        let mut kept = (Some([[0; 600]; 2]), rows[pick]);
        // The index is in the array that is overwritten.
        kept.1 = rows[usize::from(kept.1[0]) % 3];
        let other = if pick == 1 { kept.0 } else { None }.unwrap_or([rows[2], kept.1]);
        other[pick / 2]
    }
    #[kernel]
    fn copy(thread: Thread, rows: &[[u16; 600]], out: &mut [[u16; 600]]) {
        out[thread.index()] = shuffle(rows, thread.index());
    }
    let rows = [1, 2, 3].map(|row| std::array::from_fn(|at| row * (at as u16 + 1)));
    let results = output(device, 3, |stream, out| stream.launch(3, copy(&stream.upload(&rows)?, out)))?;
    ensure_same(&results, &[0, 1, 2].map(|pick| shuffle(&rows, pick)))
}

fn the_hosts_stacks_go_with_the_device(device: &Device) -> Result<()> {
    #[kernel(group = 1024)]
    fn hoard(thread: Thread, out: &mut [u32], at: usize) {
        let mut cells = [1_u32; 32 << 10];
        cells[at] = 2;
        thread.barrier();
        out[thread.index()] = cells[at + 1];
    }
    let resident_pages = || -> Result<usize> {
        Ok(std::fs::read_to_string("/proc/self/statm")?.split(' ').nth(1).unwrap_or_default().parse()?)
    };
    let is_checked = std::env::var_os("AMBIDEX_CHECK").is_some() || std::env::var_os("AMBIDEX_TEST_LIGHT").is_some();
    skip_unless(
        device.info().id() == "host" && cfg!(target_os = "linux") && !is_checked,
        "it measures twins on Linux",
    )?;
    let case = "private_memory::the_hosts_stacks_go_with_the_device";
    let measure = || {
        let before = resident_pages()?;
        output(&Device::open("host")?, 1024, |stream, out| stream.launch(1024, hoard(out, 5)))?;
        let kept = resident_pages()?.saturating_sub(before);
        ensure!(kept < 8192, "{kept} pages are still resident");
        Ok(())
    };
    crate::support::child::in_child_on(device, case, &[], measure).map(drop)
}
