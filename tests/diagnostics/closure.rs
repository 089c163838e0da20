use ambidex::prelude::*;

#[kernel]
fn named(out: &mut [u32]) {
    let double = |x: u32| x * 2;
    out[0] = double(out[0]);
}

#[kernel]
fn argument(out: &mut [u32]) {
    out[0] = out[1].checked_add(1).map_or(0, |x| x * 2);
}

fn main() {}
