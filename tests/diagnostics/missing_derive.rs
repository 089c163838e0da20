use ambidex::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
struct Point {
    x: f32,
}

#[kernel]
fn reset(points: &mut [Point]) {
    points[0].x = 0.0;
}

fn main() {}
