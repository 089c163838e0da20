use ambidex::prelude::*;

fn double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn call(out: &mut [u32]) {
    out[0] = double(out[0]);
}

fn main() {}
