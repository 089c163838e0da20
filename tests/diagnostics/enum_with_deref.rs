use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(u8)]
enum Coin {
    Penny,
}

impl std::ops::Deref for Coin {
    type Target = u8;

    fn deref(&self) -> &u8 {
        &1
    }
}

fn main() {}
