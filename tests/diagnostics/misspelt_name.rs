use ambidex::prelude::*;

#[kernel]
fn misspelt(out: &mut [u32]) {
    let total = out[0] + 1;
    out[1] = totl;
}

fn main() {}
