use ambidex::prelude::*;

#[device]
fn twice<F: Fn(f32) -> f32>(function: F, x: f32) -> f32 {
    function(function(x))
}

fn main() {}
