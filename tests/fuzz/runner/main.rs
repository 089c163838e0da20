//! The differential fuzzer. `build.rs` writes random programs; this runs each on every device and as plain Rust, and
//! compares the two bit for bit. Where plain Rust panics, the device must fault at the same line.
//!
//! `AMBIDEX_FUZZ_SEED=N AMBIDEX_FUZZ_COUNT=1 cargo test -p ambidex-fuzz` repeats one program. A seed gives one program
//! with debug assertions, and another without, which overflows freely.

mod compare;
#[allow(dead_code, unused_imports, reason = "a small batch does not use everything")]
mod library;
mod panics;
#[allow(unused_macros, unused_imports, reason = "a small batch does not use everything")]
mod program;
mod regressions;
mod sample;
#[allow(dead_code, reason = "a small batch does not use everything")]
mod subgroup;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "random code is odd on purpose")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/programs/index.rs"));
}

use ambidex::{Device, DeviceInfo};
use ambidex_test_support::harness::{Skip, devices_under_test, skip_if_it_lacks, watchdog};
use anyhow::Result;
use compare::Counts;
use libtest_mimic::{Arguments, Completion, Trial};
use parking_lot::Mutex;
use program::Program;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(300);
const MODE: &str = if cfg!(debug_assertions) { "with debug assertions" } else { "without debug assertions" };

struct Target {
    info: DeviceInfo,
    /// A fault poisons a `Device`, so each worker thread takes one for itself.
    idle: Mutex<Vec<Device>>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    programs: usize,
    matched: Counts,
    mismatches: usize,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::from_args();
    panics::install_hook();
    let (devices, mut trials) = devices_under_test()?;
    let target = |info| Arc::new(Target { info, idle: Mutex::default(), tally: Mutex::default() });
    let targets: Vec<_> = devices.into_iter().map(target).collect();
    for target in &targets {
        let named = regressions::ALL.iter().map(|&(name, program)| (format!("regressions::{name}"), 0, program));
        let random = generated::ALL.iter().map(|&(seed, program)| (format!("seed_{seed}"), seed, program));
        trials.extend(named.chain(random).map(|(name, seed, program)| trial(target.clone(), &name, seed, program)));
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    for Target { info, tally, .. } in targets.iter().map(Arc::as_ref).filter(|_| !arguments.list) {
        let Tally { programs, matched: Counts { inputs, faults }, mismatches } = *tally.lock();
        let (id, name) = (info.id(), info.name());
        println!(
            "{id} ({name}), {MODE}: {programs} programs, {inputs} inputs, \
             {faults} faults matched, {mismatches} mismatches"
        );
    }
    Ok(conclusion.exit_code())
}

fn trial(target: Arc<Target>, name: &str, seed: u64, program: &'static dyn Program) -> Trial {
    let name = format!("{}::{name}", target.info.id());
    Trial::ignorable_test(name.clone(), move || {
        let description = format!("{name} on {}, {MODE}, from {}", target.info.name(), program.path());
        let _watchdog = watchdog(description.clone(), TIME_LIMIT);
        // Counted ahead, in case the runtime itself panics.
        target.tally.lock().mismatches += 1;
        let mut counts = Counts::default();
        let result = target.check(program, seed, &mut counts);
        let mut tally = target.tally.lock();
        let result = result.map_err(|error| skip_if_it_lacks(&target.info, error).downcast());
        tally.programs += usize::from(!matches!(result, Err(Ok(_))));
        tally.matched.inputs += counts.inputs;
        tally.matched.faults += counts.faults;
        tally.mismatches -= usize::from(!matches!(result, Err(Err(_))));
        match result {
            Ok(()) => Ok(Completion::Completed),
            Err(Ok(Skip(reason))) => Ok(Completion::ignored_with(reason)),
            Err(Err(error)) => Err(format!("MISMATCH in {description}: {error:#}").into()),
        }
    })
}

impl Target {
    fn check(&self, program: &dyn Program, seed: u64, counts: &mut Counts) -> Result<()> {
        let idle = self.idle.lock().pop();
        let device = idle.map_or_else(|| Device::open(self.info.id()), Ok)?;
        compare::compare(program, seed, &device.stream()?, counts)?;
        // After a mismatch it may be poisoned, and is dropped instead.
        self.idle.lock().push(device);
        Ok(())
    }
}
