use ambidex::prelude::*;

#[kernel]
fn string(out: &mut [u32]) {
    out[0] = "text".len() as u32;
}

#[kernel]
fn letter(out: &mut [u32]) {
    out[0] = 'a' as u32;
}

fn main() {}
