//! Values that a kernel is compiled with, and that Rust would read afresh.

use crate::support::checks::{ensure_refused, ensure_same, expect_fault};
use crate::support::output;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

cases![
    derived_and_written_defaults_work,
    a_default_that_has_changed_is_refused,
    a_default_that_counts_its_calls_is_refused,
    a_static_mut_that_has_changed_is_refused,
    a_default_that_panics_faults_only_where_it_is_reached,
];

fn derived_and_written_defaults_work(device: &Device) -> Result<()> {
    #[derive(Clone, Copy, Default, Element)]
    #[repr(u8)]
    enum Mode {
        _Off,
        #[default]
        On,
    }
    #[derive(Clone, Copy, Default, Element)]
    #[repr(C)]
    struct Derived(Mode, [Primes; 2]);
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Primes(u32);
    impl Default for Primes {
        /// It needs more stack than a kernel's thread has.
        fn default() -> Self {
            let mut sieve = [true; 400_000];
            (2..10).for_each(|factor| (factor * factor..100).step_by(factor).for_each(|at| sieve[at] = false));
            Self(std::hint::black_box(&sieve)[2..100].iter().filter(|&&is_prime| is_prime).count() as u32)
        }
    }
    #[kernel]
    fn defaults(out: &mut [u32]) {
        let derived: Derived = Default::default();
        (out[0], out[1], out[2]) = (derived.0 as u32, derived.1[1].0, Primes::default().0 + u32::default());
    }
    (0..2)
        .try_for_each(|_| ensure_same(&output(device, 3, |stream, out| stream.launch(1, defaults(out)))?, &[1, 25, 25]))
}

fn a_default_that_has_changed_is_refused(device: &Device) -> Result<()> {
    thread_local!(static STEPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Config(u32);
    impl Default for Config {
        fn default() -> Self {
            Self(STEPS.get())
        }
    }
    #[kernel]
    fn configured(out: &mut [u32]) {
        out[0] = Config::default().0 + 1;
    }
    let (stream, mut out) = (device.stream()?, device.zeros(1)?);
    STEPS.set(4);
    let graph = stream.capture(|stream| stream.launch(1, configured(&mut out)))?;
    let outer = stream.capture(|stream| stream.replay(&graph))?;
    stream.replay(&outer)?;
    STEPS.set(5);
    ensure_same(&stream.download(&out)?, &[5])?;
    ensure_refused(stream.launch(1, configured(&mut out)), &[&file!(), &"default", &"changed"])?;
    [graph, outer].iter().try_for_each(|graph| ensure_refused(stream.replay(graph), &[&"configured", &"changed"]))
}

fn a_default_that_counts_its_calls_is_refused(device: &Device) -> Result<()> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Id(u32);
    impl Default for Id {
        fn default() -> Self {
            Self(NEXT.fetch_add(1, SeqCst))
        }
    }
    #[kernel]
    fn numbered(out: &mut [u32]) {
        out[0] = Id::default().0;
    }
    ensure_refused(device.stream()?.launch(1, numbered(&mut device.zeros(1)?)), &[&"default", &"changed"])
}

fn a_static_mut_that_has_changed_is_refused(device: &Device) -> Result<()> {
    static mut SCALES: [u32; 2] = [0; 2];
    /// The case may be running on another device too.
    static IN_USE: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    #[kernel]
    fn scaled(out: &mut [u32]) {
        // SAFETY: nothing writes it while the kernel runs.
        out[0] = unsafe { SCALES[1] };
    }
    let _turn = IN_USE.lock();
    // SAFETY: no kernel is running when it is called.
    let set = |scale| unsafe { SCALES = [0, scale] };
    set(3);
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, scaled(out)))?, &[3])?;
    set(4);
    ensure_refused(device.stream()?.launch(1, scaled(&mut device.zeros(1)?)), &[&file!(), &"static mut", &"changed"])
}

fn a_default_that_panics_faults_only_where_it_is_reached(device: &Device) -> Result<()> {
    #[derive(Clone, Copy, Element)]
    #[repr(C)]
    struct Never(u32);
    #[device]
    impl Default for Never {
        fn default() -> Self {
            // Unlike `panic!`, it prints nothing.
            std::panic::resume_unwind(Box::new(()))
        }
    }
    #[kernel]
    fn choose(out: &mut [u32], is_taken: bool) {
        out[0] = if is_taken { Never::default().0 } else { 7 };
    }
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, choose(out, false)))?, &[7])?;
    let stream = device.stream()?;
    stream.launch(1, choose(&mut device.zeros(1)?, true))?;
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.message().contains("panicked") && fault.file() == file!(), "{fault}");
    Ok(())
}
