use ambidex::prelude::*;

#[device]
fn scaling(factor: f32) -> impl Fn(f32) -> f32 {
    move |x| x * factor
}

fn main() {}
