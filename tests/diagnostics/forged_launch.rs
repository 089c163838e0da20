use ambidex::{Kernel, prelude::*};

#[kernel]
fn first(out: &mut [u32]) {
    out[0] = 1;
}

fn more_arguments(out: &mut Slice<u32>, other: &Slice<u32>, written: &mut Slice<u32>) {
    let mut launch = first(out);
    launch.read("other", other);
    launch.write("written", written);
    launch.value(&1_u8);
}

fn another_definition(definition: &'static ambidex::__private::Definition) -> Kernel {
    Kernel::new(definition)
}

#[derive(Clone, Copy)]
struct Liar;

impl ambidex::__private::Describe for Liar {
    const SHAPE: &'static ambidex::__private::Shape = <&u32 as ambidex::__private::Describe>::SHAPE;

    fn described_value(&self) -> ambidex::__private::Value {
        ambidex::__private::Value::Zero
    }
}

fn main() {}
