use ambidex::prelude::*;

#[kernel]
fn count(counts: &[Atomic<u8>]) {
    counts[0].fetch_add(1);
}

fn main() {}
