use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Meters(u32);

impl Meters {
    fn doubled(self) -> u32 {
        self.0 * 2
    }
}

#[kernel]
fn call(out: &mut [u32], length: Meters) {
    out[0] = length.doubled();
}

#[kernel]
fn call_twice(out: &mut [u32], length: Meters) {
    out[0] = length.doubled() + length.doubled();
}

fn main() {}
