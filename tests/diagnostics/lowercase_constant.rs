use ambidex::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn compare(out: &mut [u32]) {
    out[0] = match out[1] {
        limit => 1,
        _ => 0,
    };
}

fn main() {}
