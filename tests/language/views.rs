//! `ArrayView` and `ArrayViewMut`.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::{guarded::fault_within, marked_line, output};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    a_stencil_on_a_large_grid,
    permuted_and_windowed,
    five_axes,
    each_axis_is_checked,
    get_stops_at_the_window,
    bad_shapes_are_refused
];

#[kernel]
fn copy(thread: Thread, from: ArrayView<u32, 2>, mut to: ArrayViewMut<u32, 2>) {
    to[[thread.y(), thread.x()]] = from[[thread.y(), thread.x()]]; // <- copy
}

fn counting(device: &Device, len: u32) -> ambidex::Result<Buffer<u32>> {
    device.stream()?.upload(&(1..=len).collect::<Vec<_>>())
}

fn permuted_and_windowed(device: &Device) -> Result<()> {
    let from = counting(device, 12)?;
    let out = output(device, 12, |stream, out| {
        let from = from.array([3, 4])?.permute([1, 0])?.window([1..4, 1..3])?;
        stream.launch([2, 3], copy(from, out.array_mut([4, 3])?.window([1..4, 0..2])?))
    });
    ensure_same(&out?, &[0, 0, 0, 6, 10, 0, 7, 11, 0, 8, 12, 0])
}

/// There a GPU checks several threads' indices at once, and must count only those that each thread reaches.
fn a_stencil_on_a_large_grid(device: &Device) -> Result<()> {
    #[kernel]
    fn differences(thread: Thread, from: ArrayView<u32, 2>, mut to: ArrayViewMut<u32, 2>, last: usize) {
        let [y, x] = [thread.y(), thread.x()];
        if y == 0 {
            return;
        }
        to[[y, x]] = if x == 0 || x == last { 7 } else { from[[y, x + 1]] - from[[y - 1, x - 1]] };
    }
    let [height, width] = [70, 2048];
    let from = counting(device, (height * width) as u32)?;
    let run = |stream: &Stream, out: &mut Slice<u32>, last| {
        stream.launch([width, height], differences(from.array([height, width])?, out.array_mut([height, width])?, last))
    };
    let expected = |at: usize| match [at / width, at % width] {
        [0, _] => 0,
        [_, 0 | 2047] => 7,
        _ => width as u32 + 2,
    };
    let out = output(device, height * width, |stream, out| run(stream, out, width - 1))?;
    ensure_same(&out, &(0..height * width).map(expected).collect::<Vec<_>>())?;
    let (fault, _) = fault_within(device, height * width, |stream, out| run(stream, out, width))?;
    ensure!(fault.message().contains("axis 1 is 2048 but the index is 2048"), "{fault}");
    Ok(())
}

fn five_axes(device: &Device) -> Result<()> {
    #[kernel]
    fn pick(from: ArrayView<u32, 5>, out: &mut [usize]) {
        out[..5].copy_from_slice(&from.shape());
        out[5] = from[[5, 1, 3, 2, 0]] as usize;
    }
    let from = counting(device, 720)?;
    let out = output(device, 6, |stream, out| {
        stream.launch(1, pick(from.array([2, 3, 4, 5, 6])?.permute([4, 0, 3, 1, 2])?, out))
    });
    ensure_same(&out?, &[6, 2, 5, 3, 4, 1 + 360 + 2 * 120 + 3 * 6 + 5])
}

fn each_axis_is_checked(device: &Device) -> Result<()> {
    let from = counting(device, 16)?;
    for (grid, axis) in [([3, 1], "axis 1 is 2"), ([1, 4], "axis 0 is 3")] {
        let (fault, cells) = fault_within(device, 12, |stream, out| {
            stream.launch(grid, copy(from.array([4, 4])?, out.array_mut([4, 3])?.window([0..3, 0..2])?))
        })?;
        let line = marked_line(include_str!("views.rs"), "copy")?;
        ensure!(fault.message().contains(axis) && (fault.file(), fault.line()) == (file!(), line), "{fault}");
        ensure_all(&[cells[2], cells[5], cells[8], cells[9], cells[10], cells[11]], 0)?;
    }
    Ok(())
}

fn get_stops_at_the_window(device: &Device) -> Result<()> {
    #[kernel]
    fn padded(thread: Thread, from: ArrayView<u32, 2>, mut to: ArrayViewMut<u32, 2>) {
        if let Some(cell) = to.get_mut([thread.y(), thread.x()]) {
            *cell = from.get([thread.y(), thread.x().wrapping_sub(1)]).copied().unwrap_or(99);
        }
    }
    let from = counting(device, 9)?;
    for (columns, expected) in [(1..2, [99, 2, 99, 99, 99, 99]), (3..3, [99; 6])] {
        let out = output(device, 6, |stream, out| {
            stream.launch([4, 4], padded(from.array([3, 3])?.window([0..1, columns])?, out.array_mut([2, 3])?))
        });
        ensure_same(&out?, &expected)?;
    }
    Ok(())
}

fn bad_shapes_are_refused(device: &Device) -> Result<()> {
    let buffer = device.zeros::<u32>(12)?;
    ensure_refused(buffer.array([5, 2]), &[&12, &"[5, 2]"])?;
    ensure_refused(buffer.array([(1 << 63) + 6, 2]), &[&12])?;
    ensure_refused(buffer.array([3, 4])?.permute([1, 1]), &[&"[1, 1]"])?;
    ensure_refused(buffer.array([3, 4])?.window([0..3, 2..5]), &[&"2..5", &"axis 1", &4])
}
