//! Each kind of bug is reported, with both lines and both threads.

use super::{Padded, checked, last_group_sums};
use crate::support::checks::{ensure_refused, ensure_same, expect_fault};
use crate::support::child::{in_child, in_child_on, is_child};
use crate::support::marked_line;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases!(a_device_that_cannot_check_says_so; no_device: in_buffers, in_shared_memory, in_helpers_and_structs, with_a_fence_missing, uninitialized, unchecked_index, copy_not_awaited, product_not_awaited, products_of_unlike_matrices, bad_setting);

const SOURCE: &str = include_str!("planted.rs");

/// The launch must fault at the line marked `here`, with these facts in its message.
fn finds(stream: &Stream, source: &str, here: &str, facts: &[&dyn ToString]) -> Result<()> {
    ensure_refused(stream.synchronize(), facts)?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.line() == marked_line(source, here)?, "not at `{here}`: {fault}");
    Ok(stream.device().clear_fault()?)
}

fn line(name: &str) -> Result<String> {
    Ok(format!("planted.rs:{}", marked_line(SOURCE, name)?))
}

#[kernel]
fn halve(thread: Thread, out: &mut [u32]) {
    out[thread.index() / 2] = 1; // <- halved
}

#[kernel]
fn shift(thread: Thread, values: &mut [u32], from: usize, to: usize) {
    let value = values[thread.index() + from]; // <- shift read
    values[thread.index() + to] = value; // <- shift written
}

#[kernel(group = [4, 2])]
fn across_groups(thread: Thread, values: &mut [u32]) {
    values[thread.index()] = 1; // <- own written
    thread.barrier();
    if thread.x() == 4 {
        let left = values[thread.index() - 1]; // <- left read
        values[thread.index()] = left;
    }
}

fn in_buffers() -> Result<()> {
    checked("planted::in_buffers", |stream| {
        let mut values = stream.device().zeros(17)?;
        stream.launch(16, halve(&mut values))?;
        finds(
            stream,
            SOURCE,
            "halved",
            &[&"race", &"`out[0]`", &"thread 1 writes", &"thread 0 wrote", &line("halved")?],
        )?;
        stream.launch(16, shift(&mut values, 0, 1))?;
        finds(stream, SOURCE, "shift read", &[&"thread 1 reads", &"thread 0 wrote", &line("shift written")?])?;
        stream.launch(16, shift(&mut values, 1, 0))?;
        finds(stream, SOURCE, "shift written", &[&"thread 1 writes", &"thread 0 read", &line("shift read")?])?;
        stream.launch([8, 2], across_groups(&mut values))?;
        let threads = ["thread 4 (group 1) reads", "thread 3 (group 0) wrote"];
        finds(stream, SOURCE, "left read", &[&"`values[3]`", &threads[0], &threads[1], &line("own written")?])?;

        stream.launch(16, shift(&mut values, 1, 1))?;
        Ok(stream.synchronize()?)
    })
}

/// Reverses twice. `MISSING` is the barrier that is left out, and a subgroup operation is no stand-in for it.
#[kernel(group = 32)]
fn reverse_twice<const MISSING: usize>(thread: Thread, out: &mut [u32]) {
    let mut tile = thread.shared::<u32, 32>(); // <- tile
    let own = thread.local_index();
    tile[own] = own as u32; // <- first write
    if MISSING != 1 {
        thread.barrier();
    }
    let mirrored = thread.subgroup_shuffle(tile[31 - own], own); // <- first read
    if MISSING != 2 {
        thread.barrier();
    }
    tile[own] = mirrored; // <- second write
    thread.barrier();
    out[thread.index()] = tile[31 - own];
}

fn in_shared_memory() -> Result<()> {
    checked("planted::in_shared_memory", |stream| {
        let (mut out, tile) = (stream.device().zeros(64)?, format!("from line {}", marked_line(SOURCE, "tile")?));
        stream.launch(64, reverse_twice::<1>(&mut out))?;
        finds(
            stream,
            SOURCE,
            "first write",
            &[&"element 16", &tile, &"thread 16", &"thread 15", &line("first read")?],
        )?;
        stream.launch(64, reverse_twice::<2>(&mut out))?;
        finds(stream, SOURCE, "second write", &[&"no barrier", &"thread 0", &"thread 31", &line("first read")?])?;

        stream.launch(64, reverse_twice::<0>(&mut out))?;
        ensure_same(&stream.download(&out)?, &(0..64).map(|at| at % 32).collect::<Vec<_>>())
    })
}

#[device]
fn value_of(item: &Padded) -> u32 {
    item.value // <- field read
}

#[kernel]
fn replace_and_read(thread: Thread, items: &mut [Padded], out: &mut [u32]) {
    if thread.index() == 2 {
        for item in items.iter_mut() {
            *item = Padded { tag: 1, value: 2 }; // <- struct written
        }
    }
    if thread.index() == 5 {
        out[0] = value_of(&items[3]);
    }
}

fn in_helpers_and_structs() -> Result<()> {
    checked("planted::in_helpers_and_structs", |stream| {
        stream.launch(8, replace_and_read(&mut stream.device().zeros(4)?, &mut stream.device().zeros(1)?))?;
        finds(stream, SOURCE, "field read", &[&"`items[3]`", &"thread 5", &"thread 2", &line("struct written")?])
    })
}

fn with_a_fence_missing() -> Result<()> {
    checked("planted::with_a_fence_missing", |stream| {
        let (source, mut parts) = (include_str!("mod.rs"), stream.device().zeros(97)?);
        let written = format!("mod.rs:{}", marked_line(source, "part written")?);
        stream.launch(96, last_group_sums::<false, true>(&mut parts, &mut stream.device().zeros(1)?))?;
        finds(stream, source, "part read", &[&"thread 71 (group 2)", &"thread 0 (group 0)", &written])?;
        stream.launch(96, last_group_sums::<true, false>(&mut parts, &mut stream.device().zeros(1)?))?;
        finds(stream, source, "part read", &[&"thread 71 (group 2)", &"thread 0 (group 0)", &written])
    })
}

/// Only the first group fills all of the tile, so the second must not be let off by what that one left.
#[kernel(group = 8)]
fn fill_some(thread: Thread, out: &mut [u32]) {
    // SAFETY: it is not, which is the test. The checker's memory is always initialized.
    let mut tile = unsafe { thread.shared_uninit::<u32, 8>() };
    if thread.group_index() == 0 || thread.local_index() != 6 {
        tile[thread.local_index()] = 1;
    }
    thread.barrier();
    out[thread.index()] = tile[7 - thread.local_index()]; // <- unwritten read
}

#[kernel(group = 8)]
fn count_from_nothing(thread: Thread) {
    // SAFETY: as above.
    let counts = unsafe { thread.shared_uninit::<Atomic<u32>, 1>() };
    if thread.local_index() == 0 {
        counts[0].store(0);
    }
    counts[0].fetch_add(1); // <- early count
}

fn uninitialized() -> Result<()> {
    checked("planted::uninitialized", |stream| {
        stream.launch(16, fill_some(&mut stream.device().zeros(16)?))?;
        finds(stream, SOURCE, "unwritten read", &[&"uninitialized", &"thread 9 (group 1)", &"element 6"])?;
        stream.launch(8, count_from_nothing())?;
        finds(stream, SOURCE, "early count", &[&"uninitialized", &"thread 1 (group 0)"])
    })
}

#[kernel]
fn overrun(thread: Thread, out: &mut [u32]) {
    // SAFETY: it is not, which is the test. The checker stops the thread first.
    unsafe { *out[..2].get_unchecked_mut(thread.index()) = 1 }; // <- overrun
}

fn unchecked_index() -> Result<()> {
    checked("planted::unchecked_index", |stream| {
        stream.launch(3, overrun(&mut stream.device().zeros(8)?))?;
        finds(stream, SOURCE, "overrun", &[&"the len is 2 but the index is 2"])
    })
}

#[kernel(group = 1)]
fn read_the_second_batch(thread: Thread, source: &[u32], out: &mut [u32], pending: usize) {
    let mut tile = thread.shared::<u32, 8>();
    thread.copy_async::<u32, 4>(&mut tile, 0, source, 0, true);
    thread.await_copies(2);
    thread.copy_async::<u32, 4>(&mut tile, 4, source, 4, true); // <- copied
    thread.await_copies(pending);
    thread.barrier();
    out[0] = tile[3];
    out[1] = tile[4]; // <- copy read
}

fn copy_not_awaited() -> Result<()> {
    checked("planted::copy_not_awaited", |stream| {
        let (source, mut out) = (stream.upload(&[0, 1, 2, 3, 4, 5, 6, 7])?, stream.device().zeros(2)?);
        stream.launch(1, read_the_second_batch(&source, &mut out, 1))?;
        finds(stream, SOURCE, "copy read", &[&"element 4", &"not waited for", &line("copied")?])?;
        stream.launch(1, read_the_second_batch(&source, &mut out, 0))?;
        ensure_same(&stream.download(&out)?, &[3, 4])
    })
}

#[kernel(group = 32)]
fn overwrite_a_tile(thread: Thread, out: &mut [i32], pending: usize) {
    let (mut tile, mut sums) = (thread.shared::<i8, 2048>(), [[[0; 8]]]);
    thread.group_matmul(&mut sums, &tile, &tile, [false; 2]); // <- multiplied
    thread.await_matmuls(pending);
    thread.barrier();
    tile[thread.lane()] = 1; // <- tile written
    out[thread.lane()] = sums[0][0][0];
}

fn product_not_awaited() -> Result<()> {
    checked("planted::product_not_awaited", |stream| {
        let mut out = stream.upload(&[7; 32])?;
        stream.launch(32, overwrite_a_tile(&mut out, 1))?;
        finds(stream, SOURCE, "tile written", &[&"not waited for", &line("multiplied")?])?;
        stream.launch(32, overwrite_a_tile(&mut out, 0))?;
        ensure_same(&stream.download(&out)?, &[0; 32])
    })
}

#[kernel(group = 64)]
fn choose_tiles(thread: Thread, out: &mut [i32], per_tile: [usize; 2]) {
    let (tiles, mut sums) = (thread.shared::<i8, 8192>(), [[[0; 8]]]);
    let chosen = &tiles[thread.local_index() / per_tile[0] % 2 * 4096..];
    thread.subgroup_matmul(&mut sums, 32, &tiles, [32, 1], chosen, [1, 32]); // <- by a subgroup
    let chosen = &tiles[thread.local_index() / per_tile[1] % 2 * 4096..];
    thread.group_matmul(&mut sums, chosen, &tiles, [false; 2]); // <- by the group
    out[thread.index()] = sums[0][0][0];
}

fn products_of_unlike_matrices() -> Result<()> {
    checked("planted::products_of_unlike_matrices", |stream| {
        let mut out = stream.upload(&[7; 64])?;
        stream.launch(64, choose_tiles(&mut out, [48, 64]))?;
        finds(stream, SOURCE, "by a subgroup", &[&"thread 32 ", &"thread 48 ", &"different matrices"])?;
        stream.launch(64, choose_tiles(&mut out, [32, 32]))?;
        finds(stream, SOURCE, "by the group", &[&"thread 0 ", &"thread 32 ", &"different matrices"])?;
        stream.launch(64, choose_tiles(&mut out, [32, 64]))?;
        ensure_same(&stream.download(&out)?, &[0; 64])
    })
}

fn bad_setting() -> Result<()> {
    in_child("checker::planted::bad_setting", &[("AMBIDEX_CHECK", "races".as_ref())], || {
        ensure_refused(Device::open("host")?.prepare(halve::kernel()), &[&"AMBIDEX_CHECK", &"races"])
    })
}

fn a_device_that_cannot_check_says_so(device: &Device) -> Result<()> {
    let (case, asked) = ("checker::planted::a_device_that_cannot_check_says_so", [("AMBIDEX_CHECK", "1".as_ref())]);
    let printed = in_child_on(device, case, &asked, || Ok(device.prepare(halve::kernel())?))?;
    ensure!(is_child() || printed.contains("AMBIDEX_DEVICE=host") == (device.info().id() != "host"), "{printed}");
    Ok(())
}
