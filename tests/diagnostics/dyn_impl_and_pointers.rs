use ambidex::prelude::*;

#[device]
fn dynamic(_value: &dyn Send) -> u32 {
    1
}

#[device]
fn opaque(_value: impl Copy) -> u32 {
    1
}

#[device]
fn pointer(value: *const u32) -> bool {
    value.is_null()
}

#[device]
fn function(apply: fn(u32) -> u32) -> u32 {
    apply(1)
}

fn main() {}
