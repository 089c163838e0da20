use ambidex::prelude::*;

#[kernel]
fn write(input: &[u32]) {
    input[0] = 1;
}

fn main() {}
