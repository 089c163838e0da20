use ambidex::prelude::*;

#[device]
#[allow(non_snake_case)]
fn Double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn call(out: &mut [u32]) {
    out[0] = Double(out[0]);
}

fn main() {}
