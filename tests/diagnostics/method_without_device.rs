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

// Slices, iterators and vectors have methods of these names.
impl Meters {
    fn new(value: u32) -> Self {
        Self(value)
    }

    fn len(&self) -> u32 {
        self.0
    }
}

#[kernel]
fn construct(out: &mut [Meters]) {
    out[0] = Meters::new(1);
}

#[kernel]
fn measure(out: &mut [u32], length: Meters) {
    out[0] = length.len();
}

fn main() {}
