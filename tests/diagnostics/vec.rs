use ambidex::prelude::*;

#[kernel]
fn literal(out: &mut [u32]) {
    let numbers = vec![1, 2];
    out[0] = numbers[1];
}

#[kernel]
fn constructor(out: &mut [u32]) {
    let mut numbers = Vec::new();
    numbers.push(out[0]);
}

#[kernel]
fn parameter(out: &mut [u32], numbers: Vec<u32>) {
    out[0] = numbers[0];
}

#[kernel]
fn boxed(out: &mut [u32]) {
    out[0] = *Box::new(1);
}

fn main() {}
