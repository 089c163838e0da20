use ambidex::prelude::*;

#[kernel]
fn alternatives(out: &mut [u32]) {
    if let (0, other) | (other, 0) = (out[0], out[1]) {
        out[2] = other;
    }
}

#[kernel]
fn rest(out: &mut [u32]) {
    let [_, rest @ ..] = [1, 2, 3];
    out[0] = rest[0];
}

fn main() {}
