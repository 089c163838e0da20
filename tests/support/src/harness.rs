//! Turns cases into tests: one for each device, named after it.

use ambidex::{Device, DeviceInfo};
use anyhow::{Context, Result};
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use parking_lot::Mutex;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

const BACKENDS: [&str; 3] = ["cuda", "opencl", "host"];
/// Mesa takes two minutes of CPU to compile the largest kernels.
const TIME_LIMIT: Duration = Duration::from_secs(480);

/// Lists a module's cases as `CASES`. Each is a `fn(&Device) -> Result<()>` and gets a freshly opened device.
/// Those after `no_device:` are a `fn() -> Result<()>` and run once.
#[macro_export]
macro_rules! cases {
    ($($on_device:ident),* $(,)? $(; no_device: $($alone:ident),* $(,)?)?) => {
        pub const CASES: &[$crate::harness::Case] = {
            use $crate::harness::{Body, Case};
            &[
                $(Case { path: concat!(module_path!(), "::", stringify!($on_device)), body: Body::OnDevice($on_device) },)*
                $($(Case { path: concat!(module_path!(), "::", stringify!($alone)), body: Body::Alone($alone) },)*)?
            ]
        };
    };
}

pub struct Case {
    pub path: &'static str,
    pub body: Body,
}

pub type DeviceBody = fn(&Device) -> Result<()>;

#[derive(Clone, Copy)]
pub enum Body {
    OnDevice(DeviceBody),
    Alone(fn() -> Result<()>),
}

impl Case {
    fn name(&self) -> &'static str {
        self.path.split_once("::").map_or(self.path, |(_crate, name)| name)
    }
}

/// The name and body of each case that takes a device.
pub fn on_device(cases: &[Case]) -> impl Iterator<Item = (&'static str, DeviceBody)> {
    cases.iter().filter_map(|case| match case.body {
        Body::OnDevice(body) => Some((case.name(), body)),
        Body::Alone(_) => None,
    })
}

/// The error by which a case says that it cannot run here, and why. It shows as ignored.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Skip(pub String);

/// Runs one case at a time, for those that measure the process's heap or need a core free beside a slow kernel.
pub fn run(modules: &[&'static [Case]]) -> Result<ExitCode> {
    run_with(Arguments { test_threads: Some(1), ..Arguments::from_args() }, modules)
}

pub fn run_side_by_side(modules: &[&'static [Case]]) -> Result<ExitCode> {
    run_with(Arguments::from_args(), modules)
}

fn run_with(arguments: Arguments, modules: &[&'static [Case]]) -> Result<ExitCode> {
    std::sync::LazyLock::force(&super::child::ENVIRONMENT);

    let (devices, mut trials) = devices_under_test()?;
    for case in modules.iter().copied().flatten() {
        if let Body::Alone(body) = case.body {
            trials.push(trial(case.name().to_owned(), body));
        }
    }
    for info in devices {
        if !arguments.list {
            println!("{}: {}", info.id(), info.name());
        }
        for (name, body) in modules.iter().copied().flat_map(on_device) {
            let id = info.id().to_owned();
            trials.push(trial(format!("{id}::{name}"), move || run_on(&open_fresh(&id)?, body)));
        }
    }
    let conclusion = libtest_mimic::run(&arguments, trials);
    KEPT_OPEN.lock().take();
    Ok(conclusion.exit_code())
}

/// Those that `AMBIDEX_TEST_DEVICES` lists, or else all, with the tests that stand for the absent ones.
pub fn devices_under_test() -> Result<(Vec<DeviceInfo>, Vec<Trial>)> {
    Ok(match std::env::var("AMBIDEX_TEST_DEVICES") {
        _ if super::child::is_child() => (Vec::from_iter(super::child::device()), Vec::new()),
        // Not a failing test, which a filter could hide.
        Ok(list) if !list.trim().is_empty() => (listed_devices(&list)?, Vec::new()),
        _ => all_devices(),
    })
}

/// Every device present, and an ignored test for each backend that has none.
fn all_devices() -> (Vec<DeviceInfo>, Vec<Trial>) {
    let devices = ambidex::devices();
    let absent = BACKENDS.into_iter().filter(|backend| !devices.iter().any(|info| info.id().starts_with(backend)));
    let absences = absent.map(|backend| {
        trial(format!("{backend}::is_present"), move || match Device::open(backend) {
            Ok(device) => anyhow::bail!("{} opens but is not listed", device.info()),
            Err(error) => Err(Skip(error.to_string()).into()),
        })
    });
    let absences = absences.collect();
    (devices, absences)
}

/// A backend stands for all of its devices; any other selector, for the one that it opens.
fn listed_devices(list: &str) -> Result<Vec<DeviceInfo>> {
    let mut ids = Vec::new();
    for selector in list.split(',').map(|selector| selector.trim().to_lowercase()) {
        let device = open_fresh(&selector).with_context(|| format!("AMBIDEX_TEST_DEVICES lists `{selector}`"))?;
        ids.extend([device.info().id().to_owned(), selector]);
    }
    let listed = |info: &DeviceInfo| ids.iter().any(|id| id == info.id() || info.id().starts_with(&format!("{id}:")));
    Ok(ambidex::devices().into_iter().filter(listed).collect())
}

/// Keeps the driver from tearing down and rebuilding its own state between every two cases.
static KEPT_OPEN: Mutex<Option<Box<dyn ambidex::backend::Backend>>> = Mutex::new(None);

fn open_fresh(selector: &str) -> Result<Device> {
    let device = Device::open(selector)?;
    let mut kept = KEPT_OPEN.lock();
    if kept.as_ref().is_none_or(|backend| backend.info() != device.info()) {
        *kept = Some(ambidex::backend::open(device.info().id())?);
    }
    Ok(device)
}

fn run_on(device: &Device, body: DeviceBody) -> Result<()> {
    body(device).map_err(|error| skip_if_it_lacks(device.info(), error))
}

/// Makes a refusal a skip if it names something that the device really lacks. Any other stays a failure.
pub fn skip_if_it_lacks(info: &DeviceInfo, error: anyhow::Error) -> anyhow::Error {
    let has = info.capabilities();
    let needs =
        [(has.f64, "computes with f64"), (has.atomics_64, "64-bit atomics"), (has.device_fence, "`device_fence`")];
    match error.downcast_ref() {
        Some(ambidex::Error::Unsupported(reason)) if needs.iter().any(|(has, need)| !has && reason.contains(need)) => {
            Skip(reason.clone()).into()
        }
        _ => error,
    }
}

fn trial(name: String, body: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::ignorable_test(name.clone(), move || {
        let _watchdog = watchdog(name, TIME_LIMIT);
        match body().map_err(anyhow::Error::downcast) {
            Ok(()) => Ok(Completion::Completed),
            Err(Ok(Skip(reason))) => Ok(Completion::ignored_with(reason)),
            Err(Err(error)) => Err(Failed::from(format!("{error:?}"))),
        }
    })
}

/// A count, as several watchdogs must each see it change.
static PROGRESS: AtomicUsize = AtomicUsize::new(0);

/// Gives a long case its time limit anew.
pub fn note_progress() {
    PROGRESS.fetch_add(1, Ordering::Relaxed);
}

/// Ends the process unless the result is dropped in time, so that a hang is a failure with a name.
pub fn watchdog(name: String, limit: Duration) -> mpsc::Sender<()> {
    let (finished, wait) = mpsc::channel();
    std::thread::spawn(move || {
        let mut seen = PROGRESS.load(Ordering::Relaxed);
        while wait.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
            if std::mem::replace(&mut seen, PROGRESS.load(Ordering::Relaxed)) == seen {
                eprintln!("\n{name} FAILED: still running after {limit:?}");
                std::process::abort();
            }
        }
    });
    finished
}
