use ambidex::prelude::*;

#[derive(Element)]
#[repr(C)]
struct Point {
    x: f32,
}

fn main() {}
