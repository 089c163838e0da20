use ambidex::prelude::*;

mod blur {}

#[device]
fn blur(x: u32) -> u32 {
    x / 2
}

fn main() {}
