use ambidex::prelude::*;

struct Point {
    x: u32,
}

#[kernel]
fn build(out: &mut [u32]) {
    let point = Point { x: 1 };
    out[0] = point.x;
}

fn main() {}
