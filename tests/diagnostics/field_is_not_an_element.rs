use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Label {
    size: u32,
    letter: char,
}

#[kernel]
fn grow(labels: &mut [Label]) {
    labels[0].size += 1;
}

fn main() {}
