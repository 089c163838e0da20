use ambidex::prelude::*;

#[kernel]
fn pair(numbers: &[u32], out: &mut [u32]) {
    if let [first, second] = numbers {
        out[0] = first + second;
    }
}

fn main() {}
