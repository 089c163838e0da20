use ambidex::prelude::*;

fn double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn unmarked_inside(out: &mut [u32]) {
    out[0] = out.iter().map(|&x| double(x)).sum();
}

#[kernel]
fn unmarked_in_its_place(out: &mut [u32]) {
    out[0] = out.iter().copied().map(double).sum();
}

#[kernel]
fn in_an_option(out: &mut [u32]) {
    let chosen = Some(|x: u32| x + 1);
    out[0] = chosen.unwrap()(1);
}

fn main() {}
