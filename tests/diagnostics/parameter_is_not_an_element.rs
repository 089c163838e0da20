use ambidex::prelude::*;

#[kernel]
fn tuples(out: &mut [(u32, u32)]) {
    out[0].0 = 1;
}

fn main() {}
