//! Multiplies two small matrices on the device that you name, and shows where each step ran.
//!
//! Usage: `matmul [DEVICE]`, such as `cuda:0`, `opencl:cpu`, `/gpu:0` or `host`

use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

const A: [[f32; 3]; 2] = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
const B: [[f32; 2]; 3] = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next();
    ensure!(arguments.next().is_none(), "usage: matmul [DEVICE]");
    show_placement();
    let device = match name {
        Some(name) => Device::open(&name).with_context(|| format!("cannot use the device `{name}`"))?,
        None => Device::open_default()?,
    };

    let stream = device.stream()?;
    let a = stream.upload(A.as_flattened())?;
    let b = stream.upload(B.as_flattened())?;
    let mut c = device.zeros::<f32>(2 * 2)?;
    ops::Matmul::new(2, 3, 2).run(&stream, &a, &b, &mut c)?;
    let mut product = [[0.0; 2]; 2];
    stream.copy(&c, product.as_flattened_mut())?;
    writeln!(io::stdout(), "{A:?} x {B:?} = {product:?}")?;

    let expected = A.map(|row| [0, 1].map(|column| (0..3).map(|k| row[k] * B[k][column]).sum::<f32>()));
    ensure!(product == expected, "the product should be {expected:?}");
    Ok(())
}

/// Prints each placement event. With no code at all, `AMBIDEX_LOG=placement` does the same.
fn show_placement() {
    let step_and_device = fmt::format::debug_fn(|line, field, value| match field.name() {
        "message" => write!(line, "{:48}", format!("{value:?}")),
        "device" => write!(line, " {value:?}"),
        _ => Ok(()),
    });
    let lines = fmt().without_time().with_level(false).with_target(false).fmt_fields(step_and_device);
    let placement = Targets::new().with_target("ambidex::placement", Level::DEBUG);
    // Its complaint about a closed pipe would panic if standard error were the same pipe.
    lines.log_internal_errors(false).with_max_level(Level::DEBUG).finish().with(placement).init();
}
