use ambidex::{Element, kernel};

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Atomic<T>([T; 64]);

#[kernel]
fn overrun(cells: &[Atomic<u32>], out: &mut [u32]) {
    out[0] = cells[0].0[63];
}

fn main() {}
