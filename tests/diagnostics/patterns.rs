use ambidex::prelude::*;

#[kernel]
fn rest(out: &mut [u32]) {
    let [_, rest @ ..] = [1, 2, 3];
    out[0] = rest[0];
}

fn main() {}
