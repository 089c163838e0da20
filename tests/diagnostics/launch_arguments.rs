use ambidex::prelude::*;

#[kernel]
fn fill(out: &mut [u32], value: u32) {
    out[0] = value;
}

fn launch(stream: &Stream, integers: &Buffer<u32>, floats: &mut Buffer<f32>) -> ambidex::Result<()> {
    stream.launch(1, fill(integers, 1))?;
    stream.launch(1, fill(floats, 1))
}

fn main() {}
