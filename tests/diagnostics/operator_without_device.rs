use ambidex::prelude::*;

#[derive(Clone, Copy, PartialEq, Element)]
#[repr(C)]
struct Meters(u32);

impl std::ops::Add for Meters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[kernel]
fn add(out: &mut [Meters]) {
    out[0] = out[1] + out[2];
}

#[kernel]
fn compare(out: &mut [bool], a: Meters, b: Meters) {
    out[0] = a == b;
}

fn main() {}
