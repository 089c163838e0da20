//! A launch, Foo/Bar and the triad through `cudarc` and `ocl`, as the users of each write them.

#[cfg(feature = "cuda")]
mod with_cudarc;
#[cfg(feature = "opencl")]
mod with_ocl;

use crate::language::random_floats;
use crate::language::triad::{LEN, SCALE, is_triad, triad};
use crate::runtime::launches::{our_foo_bars, our_launches};
use crate::timing::{Times, Turn};
use crate::{Bench, Study};
use anyhow::{Result, bail, ensure};

pub const STUDIES: &[Study] = &[("other_crates", time)];

/// Each method waits for its work.
trait OtherCrate {
    /// Launches the Foo/Bar kernel, and gives the byte that it wrote.
    fn launches(&mut self, count: usize) -> Result<u8>;
    /// Uploads a 1, launches that kernel, and gives what it then downloads.
    fn foo_bar(&mut self) -> Result<u8>;
    fn triads(&mut self, count: usize) -> Result<()>;
    fn triad_output(&mut self) -> Result<Vec<f32>>;
}

fn open(bench: &Bench, triad_inputs: [&[f32]; 2]) -> Result<(&'static str, Box<dyn OtherCrate>)> {
    let info = bench.device.info();
    match (info.id().split_once(':'), triad_inputs) {
        #[cfg(feature = "cuda")]
        (Some(("cuda", ordinal)), inputs) => {
            Ok(("cudarc", Box::new(with_cudarc::Program::new(ordinal.parse()?, inputs)?)))
        }
        #[cfg(feature = "opencl")]
        (Some(("opencl", _)), inputs) => Ok(("ocl", Box::new(with_ocl::Program::new(info, inputs)?))),
        (Some(_) | None, _) => bail!("no other crate runs on {info}"),
    }
}

fn time(bench: &Bench) -> Result<()> {
    let (len, stream) = (bench.scaled(LEN), bench.device.stream()?);
    let data = random_floats(2 * len);
    let (b, c) = data.split_at(len);
    let (name, mut other) = open(bench, [b, c])?;
    let report = |figure: &str, Times { ours, baseline }| {
        println!("# {figure}: {:.2} times the speed of {name} ({ours:.1} / {baseline:.1})", baseline / ours);
    };
    let three = |byte: Result<u8>| byte.and_then(|byte| if byte == 3 { Ok(()) } else { bail!("it read {byte}") });

    let count = bench.scaled(10_000);
    let theirs = |turn: &mut Turn| turn.time(count, || three(other.launches(count)));
    report("launch", bench.alternate(our_launches(bench, count)?, theirs)?);

    let count = bench.scaled(2_000);
    let theirs = |turn: &mut Turn| turn.time(count, || (0..count).try_for_each(|_| three(other.foo_bar())));
    report("foo_bar", bench.alternate(our_foo_bars(bench, count)?, theirs)?);

    let (count, mut a, our_b, our_c) = (20, bench.device.zeros(len)?, stream.upload(b)?, stream.upload(c)?);
    let ours = |turn: &mut Turn| {
        turn.time(count, || {
            (0..count).try_for_each(|_| stream.launch(len, triad(&mut a, &our_b, &our_c, SCALE)))?;
            Ok(stream.synchronize()?)
        })
    };
    report("triad", bench.alternate(ours, |turn| turn.time(count, || other.triads(count)))?);
    // Their compilers fuse the product by default.
    let (a, theirs) = (stream.download(&a)?, other.triad_output()?);
    ensure!(
        is_triad(&a, b, c) && a.iter().zip(theirs).all(|(a, theirs)| (a - theirs).abs() < 1e-6),
        "a triad is wrong"
    );
    Ok(())
}
