//! Enums with data, in buffers and as parameters.

use crate::support::{checks::ensure_same, output};
use ambidex::prelude::*;
use anyhow::Result;

cases![are_read_and_written_in_place, zeros_are_the_first_variant, are_shuffled_whole];

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, u32)]
enum Shape {
    Point,
    Circle(f32),
    Box { sides: [u8; 3], weight: u64 },
}

const SHAPES: [Shape; 4] =
    [Shape::Circle(1.5), Shape::Point, Shape::Box { sides: [1, 2, 3], weight: 1 << 40 }, Shape::Circle(-2.0)];

#[device]
fn grow(shape: &mut Shape, spare: Shape) {
    match shape {
        Shape::Point => *shape = spare,
        Shape::Circle(radius) if *radius < 0.0 => *shape = Shape::Point,
        Shape::Circle(radius) => *radius *= 2.0,
        Shape::Box { sides, weight } => {
            sides.reverse();
            *weight += u64::from(spare == SHAPES[2]);
        }
    }
}

fn are_read_and_written_in_place(device: &Device) -> Result<()> {
    #[kernel]
    fn grow_each(thread: Thread, shapes: &mut [Shape], spare: Shape) {
        grow(&mut shapes[thread.index()], spare);
    }
    let stream = device.stream()?;
    let (mut shapes, mut expected) = (stream.upload(&SHAPES)?, SHAPES);
    for spare in SHAPES {
        stream.launch(SHAPES.len(), grow_each(&mut shapes, spare))?;
        expected.iter_mut().for_each(|shape| grow(shape, spare));
        ensure_same(&stream.download(&shapes)?, &expected)?;
    }
    Ok(())
}

fn zeros_are_the_first_variant(device: &Device) -> Result<()> {
    ensure_same(&output(device, 2, |_, _| Ok(()))?, &[Shape::Point; 2])
}

fn are_shuffled_whole(device: &Device) -> Result<()> {
    #[kernel(group = 32)]
    fn turn(thread: Thread, out: &mut [Shape]) {
        out[thread.index()] = thread.subgroup_shuffle_xor(SHAPES[thread.lane() % 4], 3);
    }
    let expected: Vec<_> = (0..32).map(|lane| SHAPES[(lane ^ 3) % 4]).collect();
    ensure_same(&output(device, 32, |stream, out| stream.launch(32, turn(out)))?, &expected)
}
