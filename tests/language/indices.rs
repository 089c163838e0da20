//! Short kernels, whose indices a GPU checks together: a thread's on a small grid, and a whole lane's on a large one.
//!
//! Each must fill exactly its elements of a buffer that just fits, and fault on one that is an element shorter.

use crate::support::checks::ensure_same;
use crate::support::{guarded::fault_within, output};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

/// No multiple of a group or a lane, and exactly a multiple: with a thread in each lane, and then with several.
const ROWS: [[usize; 2]; 4] = [[4099, 1], [1 << 16, 1], [70_001, 1], [1 << 17, 1]];
const PLANES: [[usize; 2]; 4] = [[1031, 5], [1024, 3], [16_391, 5], [32_768, 3]];
/// A grid of each of those two kinds, and a length with room for it.
const GRIDS_AND_LENGTHS: [(usize, usize); 2] = [(4096, 5000), (70_000, 80_000)];

/// Each row gives grids, a guard and an index, in terms of a thread's `x` and `index` and the grid's `width`. Only some
/// ask for `y`, as a kernel that does not is compiled for rows.
macro_rules! indexed {
    (
        |$x:ident, $index:ident, $width:ident|
        $($name:ident $(with $y:ident)?: $grids:expr, $guard:expr => $place:expr;)*
    ) => {
        cases![
            $($name),*,
            an_index_below_zero,
            an_index_that_wraps_in_32_bits,
            an_index_from_a_changed_parameter,
            several_indices_in_one_thread,
        ];

        $(fn $name(device: &Device) -> Result<()> {
            #[kernel]
            #[allow(unused_variables)]
            fn $name(thread: Thread, out: &mut [u32], $width: usize) {
                let ($x, $index) = (thread.x(), thread.index());
                $(let $y = thread.y();)?
                if $guard {
                    out[$place] = $index as u32 + 1;
                }
            }
            #[allow(unused_variables)]
            let place = |$index: usize, $width: usize| {
                let $x = $index % $width;
                $(let $y = $index / $width;)?
                if $guard { Some($place) } else { None }
            };
            $grids.into_iter().try_for_each(|grid| {
                check(device, grid, place, |stream, out| stream.launch(grid, $name(out, grid[0])))
                    .with_context(|| format!("on a grid of {grid:?}"))
            })
        })*
    };
}

indexed! { |x, index, width|
    plain: ROWS, true => index;
    shifted: ROWS, true => index + 3;
    strided: ROWS, true => 3 * index + 1;
    reversed: ROWS, true => width - 1 - index;
    guarded_at_both_ends: ROWS, index > 0 && index < width - 2 => index - 1;
    guarded_to_every_third: ROWS, index.is_multiple_of(3) => index * 2;
    through_u32: ROWS, true => (index as u32 * 2 + 5) as usize;
    through_i32: ROWS, index >= 7 => (index as i32 - 7) as usize;
    plain_on_a_plane: PLANES, true => index;
    by_x_on_a_plane: PLANES, true => 2 * index - x;
    by_y_on_a_row with y: ROWS, true => x + 2 * y;
    in_padded_rows with y: PLANES, true => y * (width + 9) + x;
    inside_a_border with y: PLANES, x > 0 && y > 0 => (y - 1) * width + x - 1;
    transposed with y: PLANES, true => x * 5 + y;
}

fn check(
    device: &Device,
    [width, height]: [usize; 2],
    place: fn(usize, usize) -> Option<usize>,
    launch: impl Fn(&Stream, &mut Slice<u32>) -> ambidex::Result<()>,
) -> Result<()> {
    let writes: Vec<_> = (0..width * height).filter_map(|index| Some((place(index, width)?, index))).collect();
    let (last, _) = *writes.iter().max().context("no thread writes")?;
    let mut expected = vec![0; last + 1];
    writes.into_iter().for_each(|(place, index)| expected[place] = index as u32 + 1);
    ensure_same(&output(device, last + 1, &launch)?, &expected)?;

    let (fault, _) = fault_within(device, last, launch)?;
    ensure!(fault.index_and_length() == Some((last, last)), "{fault}");
    Ok(())
}

fn an_index_below_zero(device: &Device) -> Result<()> {
    #[kernel]
    fn behind(thread: Thread, out: &mut [u32]) {
        out[(thread.index() as i32 - 1) as usize] = 1;
    }
    for (grid, len) in GRIDS_AND_LENGTHS {
        let (fault, _) = fault_within(device, len, |stream, out| stream.launch(grid, behind(out)))?;
        ensure!(fault.index_and_length() == Some((usize::MAX, len)), "{fault}");
    }
    Ok(())
}

fn an_index_that_wraps_in_32_bits(device: &Device) -> Result<()> {
    #[kernel]
    fn wrap(thread: Thread, out: &mut [u32], offset: u32) {
        out[(thread.index() as u32).wrapping_add(offset) as usize] = 1;
    }
    for (grid, len) in GRIDS_AND_LENGTHS {
        let (fault, _) = fault_within(device, len, |stream, out| stream.launch(grid, wrap(out, u32::MAX)))?;
        ensure!(fault.index_and_length() == Some((u32::MAX as usize, len)), "{fault}");
    }
    Ok(())
}

fn an_index_from_a_changed_parameter(device: &Device) -> Result<()> {
    #[kernel]
    fn shift(thread: Thread, out: &mut [u32], mut offset: usize) {
        offset += 5;
        out[thread.index() + offset] = 1;
    }
    for (grid, _) in GRIDS_AND_LENGTHS {
        let len = grid + 4;
        let (fault, _) = fault_within(device, len, |stream, out| stream.launch(grid, shift(out, 0)))?;
        ensure!(fault.index_and_length() == Some((len, len)), "{fault}");
    }
    Ok(())
}

fn several_indices_in_one_thread(device: &Device) -> Result<()> {
    #[kernel]
    fn add_rises(thread: Thread, x: &[u32], out: &mut [u32]) {
        let i = thread.index();
        out[i] += x[i];
        if i > 0 {
            out[i] -= x[i - 1];
        }
    }
    for (grid, _) in GRIDS_AND_LENGTHS {
        let x = device.stream()?.upload(&Vec::from_iter((1..=grid as u32).map(|i| 3 * i)))?;
        let launch = |x_len| {
            let x = &x;
            move |stream: &Stream, out: &mut Slice<u32>| stream.launch(grid, add_rises(&x.slice(..x_len)?, out))
        };
        ensure_same(&output(device, grid, launch(grid))?, &vec![3; grid])?;
        for (x_len, out_len) in [(grid - 1, grid), (grid, grid - 1)] {
            let (fault, _) = fault_within(device, out_len, launch(x_len))?;
            ensure!(fault.index_and_length() == Some((grid - 1, grid - 1)), "{fault}");
        }
    }
    Ok(())
}
