use ambidex::prelude::*;

macro_rules! double {
    ($x:expr) => {
        $x * 2
    };
}

#[kernel]
fn own(out: &mut [u32]) {
    out[0] = double!(out[0]);
}

#[kernel]
fn conditional(out: &mut [u32]) {
    #[cfg(debug_assertions)]
    let extra = 1;
    out[0] = 1;
}

fn main() {}
