use ambidex::prelude::*;

#[kernel]
fn collected(out: &mut [u32]) {
    out[0] = (0..4).collect::<Vec<u32>>()[1];
}

#[kernel]
fn flattened(out: &mut [u32]) {
    out[0] = (0..4).flat_map(|row| 0..row).sum();
}

fn main() {}
