use ambidex::prelude::*;

#[kernel]
fn high_half(out: &mut [u64]) {
    out[0] = ((out[1] as u128 * 3) >> 64) as u64;
}

fn main() {}
