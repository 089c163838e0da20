use ambidex::prelude::*;

#[kernel]
fn returning(x: u32) -> u32 {
    x
}

#[kernel]
fn reference(total: &mut u32) {
    *total += 1;
}

#[kernel(groups = 64)]
fn misspelt() {}

#[kernel(group = [2, 2, 2, 2])]
fn four_axes() {}

#[device]
struct Marked;

fn main() {}
