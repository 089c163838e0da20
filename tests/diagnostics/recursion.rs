use ambidex::prelude::*;

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[kernel]
fn call(out: &mut [u32]) {
    out[0] = factorial(5);
}

fn main() {}
