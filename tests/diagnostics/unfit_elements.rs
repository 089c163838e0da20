use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Clone, Copy, Element)]
#[repr(u8)]
enum WithFields {
    Nothing,
    Number(u32),
}

#[derive(Clone, Copy, Element)]
#[repr(u8)]
enum WithoutZero {
    One = 1,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
union Either {
    integer: u32,
    float: f32,
}

fn main() {}
