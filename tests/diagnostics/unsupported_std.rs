use ambidex::prelude::*;

#[kernel]
fn method(out: &mut [u32]) {
    out[0] = out[1].ilog10();
}

#[kernel]
fn function(out: &mut [u32]) {
    out[0] = std::hint::black_box(1);
}

fn main() {}
