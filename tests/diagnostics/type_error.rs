use ambidex::prelude::*;

#[kernel]
fn mismatch(thread: Thread, out: &mut [u32], scale: f32) {
    out[thread.index()] = scale * 2.0;
}

fn main() {}
