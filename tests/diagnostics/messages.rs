use ambidex::prelude::*;

#[kernel]
fn width(out: &mut [u32]) {
    println!("{:>8}", out[0]);
}

#[kernel]
fn five_values(out: &mut [u32]) {
    panic!("{} {} {} {} {}", out[0], out[1], out[2], out[3], out[4]);
}

fn main() {}
