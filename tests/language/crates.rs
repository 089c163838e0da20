//! Helpers, traits, structs and kernels from another crate.

use crate::support::checks::{ensure_same, expect_fault};
use crate::support::output;
use ambidex::prelude::*;
use ambidex_test_library::{self as library, Combine, Point, Random, Sign, Sum, combine_rows};
use anyhow::{Result, ensure};

cases![
    its_helpers_and_types,
    its_kernel_with_a_trait_impl_from_here,
    its_group_kernel,
    its_generic_kernel,
    a_fault_names_its_file,
];

struct Largest;

#[device]
impl Combine for Largest {
    const EMPTY: i32 = i32::MIN;

    fn pair(left: i32, right: i32) -> i32 {
        left.max(right)
    }
}

fn its_helpers_and_types(device: &Device) -> Result<()> {
    #[device]
    fn wander(n: i32) -> Point<i32> {
        let (mut random, mut point) = (Random::new(n), Point { x: n, y: Sum::all(&[n, 4]) });
        point += Point::new((random.draw() % 100) as i32, (random.draw() % 100) as i32) * Largest::all(&[n, 2]);
        if library::sign(n) == Sign::Negative { point + point } else { point * point.dot(Point::new(1, 0)) }
    }
    #[kernel]
    fn wander_all(thread: Thread, out: &mut [Point<i32>]) {
        out[thread.index()] = wander(thread.index() as i32 - 4);
    }
    let points = output(device, 16, |stream, out| stream.launch(16, wander_all(out)))?;
    ensure_same(&points, &(-4..12).map(wander).collect::<Vec<_>>())
}

fn its_kernel_with_a_trait_impl_from_here(device: &Device) -> Result<()> {
    let rows = device.stream()?.upload(&[1, 9, 2, -5, -3, -4])?;
    let sums = output(device, 3, |stream, out| stream.launch(3, combine_rows::<Sum, 2>(&rows, out)))?;
    ensure_same(&sums, &[10, -3, -7])?;
    let largest = output(device, 2, |stream, out| stream.launch(2, combine_rows::<Largest, 3>(&rows, out)))?;
    ensure_same(&largest, &[9, -3])
}

fn its_group_kernel(device: &Device) -> Result<()> {
    let points = device.stream()?.upload(&[Point::new(3.0_f32, 4.0); 100])?;
    let total = output(device, 1, |stream, out| stream.launch(Grid::cover(100), library::add_squares(&points, out)))?;
    ensure_same(&total, &[2500])
}

fn its_generic_kernel(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    let mut numbers = stream.upload(&[1_i16, -2, 3])?;
    stream.launch(3, library::scale(&mut numbers, 100))?;
    ensure_same(&stream.download(&numbers)?, &[100, -200, 300])
}

fn a_fault_names_its_file(device: &Device) -> Result<()> {
    #[kernel]
    fn look_up(out: &mut [i32], index: usize) {
        out[0] = library::element(&[1, 2, 3], index);
    }
    let stream = device.stream()?;
    stream.launch(1, look_up(&mut device.zeros(1)?, 3))?;
    let fault = expect_fault(stream.synchronize())?;
    let expected = ("look_up", "tests/library/src/lib.rs", library::ELEMENT_LINE);
    ensure!((fault.kernel(), fault.file(), fault.line()) == expected, "{fault}");
    Ok(device.clear_fault()?)
}
