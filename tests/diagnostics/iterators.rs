use ambidex::prelude::*;

#[kernel]
fn summed(out: &mut [u32]) {
    out[0] = out.iter().sum();
}

#[kernel]
fn stored(out: &mut [u32]) {
    let range = 0..4;
    for at in range {
        out[at] = 1;
    }
}

#[kernel]
fn endless(out: &mut [u32]) {
    for at in 0.. {
        out[at] = 1;
    }
}

#[kernel]
fn chunked(out: &mut [u32]) {
    for pair in out.chunks_mut(2) {
        pair[0] = 1;
    }
}

fn main() {}
