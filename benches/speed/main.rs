//! Times each figure beside its baseline, which is mostly the raw driver, on the same device.
//!
//! Usage: `cargo bench --bench speed --features cuda,opencl -- [--quick] [GROUP | FIGURE]...`
//!
//! It runs on `AMBIDEX_DEVICE`, or else on the best device of each GPU API that has one. A row is the figure,
//! backend, device name, our microseconds and the baseline's, separated by tabs; other lines start with `#`.
//! `--quick`, which a debug build implies, shrinks the work to a check of the benchmark itself and prints no rows.
//! The studies `growth`, `cudnn_agreement` and `other_crates` run only when they are named. NVIDIA's kernels need the
//! library from `scripts/build-baselines`.

mod applications;
mod conv;
mod diagnostics;
mod fft;
mod host;
mod language;
mod library;
mod natural;
mod ops;
mod other_crates;
mod portable;
mod raw;
mod runtime;
mod timing;
mod vendor;

use ambidex::prelude::*;
use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use timing::{Times, Turn};

type Figure = (&'static str, fn(&Bench) -> Result<Times>);

const GROUPS: &[(&str, &[Figure])] = &[
    ("runtime", runtime::FIGURES),
    ("language", language::FIGURES),
    ("natural", natural::FIGURES),
    ("diagnostics", diagnostics::FIGURES),
    ("ops", ops::FIGURES),
    ("conv", conv::FIGURES),
    ("shapes", ops::shapes::FIGURES),
    ("library", library::FIGURES),
    ("fft", fft::FIGURES),
    ("applications", applications::FIGURES),
    ("portable", portable::FIGURES),
    ("cpu", ops::clblast::FIGURES),
];

const ON_THE_HOST: &[(&str, &[host::Figure])] = &[("host", host::FIGURES)];

/// Prints its own comment lines and no row. It runs only when it or its group is named.
type Study = (&'static str, fn(&Bench) -> Result<()>);

const STUDIES: &[(&str, &[Study])] = &[
    ("growth", ops::growth::STUDIES),
    ("growth", library::STUDIES),
    ("cudnn_agreement", conv::STUDIES),
    ("other_crates", other_crates::STUDIES),
];

/// An element made of this byte is NaN or huge in every type wider than a byte, and so no right result.
const POISON: u8 = 0x7f;

/// Why a figure has no baseline here. It is not a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Skipped(String);

impl Skipped {
    fn because(error: anyhow::Error) -> anyhow::Error {
        Self(format!("{error:#}")).into()
    }
}

/// One device, opened through Ambidex and through its raw driver.
struct Bench<'a> {
    device: Device,
    raw: &'a dyn raw::Driver,
    quick: bool,
    conv_baselines: conv::Baselines,
    /// What has been timed of the group `shapes`.
    shapes: RefCell<HashMap<String, Times>>,
}

impl Bench<'_> {
    /// A size or a count: `full`, unless the run is quick.
    fn scaled(&self, full: usize) -> usize {
        if self.quick { full.div_ceil(64) } else { full }
    }

    fn alternate(
        &self,
        ours: impl FnMut(&mut Turn) -> Result<()>,
        baseline: impl FnMut(&mut Turn) -> Result<()>,
    ) -> Result<Times> {
        timing::alternate(if self.quick { 1 } else { 15 }, ours, baseline)
    }

    /// Keeps a panic or a kernel's fault from the figures that follow.
    fn contain<T>(&self, figure: fn(&Bench) -> Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| figure(self))).unwrap_or_else(|_| Err(anyhow!("it panicked")));
        outcome.inspect_err(|_| _ = self.device.clear_fault())
    }
}

fn main() -> Result<()> {
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    if flags == [diagnostics::CHILD_FLAG] {
        return diagnostics::prepare_once();
    }
    let quick = cfg!(debug_assertions) || flags.iter().any(|flag| flag == "--quick");
    for filter in &filters {
        let is_known = !select(GROUPS, |name| name == filter).is_empty()
            || !select(STUDIES, |name| name == filter).is_empty()
            || !select(ON_THE_HOST, |name| name == filter).is_empty();
        ensure!(is_known, "there is no group or figure named `{filter}`");
    }
    let is_named = |name: &str| filters.iter().any(|filter| filter == name);
    let (figures, studies) = (select(GROUPS, |name| filters.is_empty() || is_named(name)), select(STUDIES, is_named));

    let selectors = match std::env::var("AMBIDEX_DEVICE") {
        Ok(selector) => vec![selector],
        Err(_) => ["cuda", "opencl"].into_iter().filter(|api| is_present(api)).map(String::from).collect(),
    };
    if selectors.is_empty() {
        println!(
            "# no GPU figure was timed: the baselines need `--features cuda` or `--features opencl`, and a device"
        );
    }
    let mut failures = 0;
    for (name, figure) in select(ON_THE_HOST, |name| filters.is_empty() || is_named(name)) {
        let host = Device::open("host")?;
        failures += report(name, &host, figure(&host, quick), quick);
    }
    let needs_a_driver = !(figures.is_empty() && studies.is_empty());
    for selector in selectors.into_iter().filter(|_| needs_a_driver) {
        failures +=
            run_on(&selector, &figures, &studies, quick).unwrap_or_else(|error| report_failure(&selector, &error));
    }
    ensure!(failures == 0, "{failures} failed");
    Ok(())
}

fn is_present(api: &str) -> bool {
    ambidex::backend::open(api).inspect_err(|error| println!("# left out: {error}")).is_ok()
}

/// The entries whose own name or group's name is wanted.
fn select<F: Copy>(groups: &[(&str, &[(&'static str, F)])], wanted: impl Fn(&str) -> bool) -> Vec<(&'static str, F)> {
    let all = groups.iter().flat_map(|&(group, entries)| entries.iter().map(move |&entry| (group, entry)));
    all.filter(|(group, (name, _))| wanted(group) || wanted(name)).map(|(_, entry)| entry).collect()
}

/// Returns how many figures failed. One failure does not cost the others their rows.
fn run_on(selector: &str, figures: &[Figure], studies: &[Study], quick: bool) -> Result<usize> {
    let device = Device::open(selector)?;
    let raw = raw::open(device.info()).context("opening the raw driver")?;
    let bench =
        Bench { device, raw: &*raw, quick, conv_baselines: conv::Baselines::default(), shapes: RefCell::default() };
    println!("# {}: {}", bench.device.info().id(), bench.device.info().name());
    let figures = figures.iter().map(|&(name, figure)| report(name, &bench.device, bench.contain(figure), quick));
    let studies =
        studies.iter().map(|&(name, study)| bench.contain(study).map_or_else(|e| report_failure(name, &e), |()| 0));
    Ok(figures.chain(studies).sum())
}

/// Returns 1 for a failure.
fn report(name: &str, device: &Device, outcome: Result<Times>, quick: bool) -> usize {
    let (id, device_name) = (device.info().id(), device.info().name());
    match outcome {
        Ok(_) if quick => println!("# {name}: results are right"),
        Ok(Times { ours, baseline }) => {
            println!("{name}\t{}\t{device_name}\t{ours:.3}\t{baseline:.3}", id.split(':').next().unwrap_or(id));
            println!("# {name}: {:.2} times the baseline's speed", baseline / ours);
        }
        Err(error) => return report_failure(name, &error),
    }
    0
}

/// Returns 1, unless the figure was only skipped.
fn report_failure(what: &str, error: &anyhow::Error) -> usize {
    let (verdict, failures) = if error.is::<Skipped>() { ("skipped", 0) } else { ("FAILED", 1) };
    println!("# {what} {verdict}: {}", format!("{error:#}").replace('\n', "\n# "));
    failures
}

/// The same on every run. Zeros would hide unwritten outputs, and can move faster than real data.
fn random_words(len: usize) -> Vec<u32> {
    let mut words = vec![0; len];
    fastrand::Rng::with_seed(1).fill(bytemuck::cast_slice_mut(&mut words));
    words
}

/// The same on every run, and made on every core: the largest inputs are gigabytes.
fn random<T: Scalar + Send>(len: usize, seed: u64, draw: impl Fn(&mut fastrand::Rng) -> T + Sync) -> Vec<T> {
    let mut values = bytemuck::zeroed_vec(len);
    values.par_chunks_mut(1 << 18).enumerate().for_each(|(index, chunk)| {
        let mut generator = fastrand::Rng::with_seed(seed << 32 | index as u64).fork();
        chunk.fill_with(|| draw(&mut generator));
    });
    values
}
