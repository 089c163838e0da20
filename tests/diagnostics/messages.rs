use ambidex::prelude::*;

#[kernel]
fn centred(out: &mut [u32]) {
    println!("{:^8}", out[0]);
}

#[kernel]
fn too_many_values(x: u32) {
    panic!("{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}{x}");
}

fn main() {}
