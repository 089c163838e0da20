use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
struct Point {
    x: f32,
    y: f32,
}

#[kernel]
fn mirror(points: &mut [Point]) {
    points[0].x = points[0].y;
}

#[derive(Clone, Copy, Element)]
enum Mode {
    Off,
    On,
}

fn main() {}
