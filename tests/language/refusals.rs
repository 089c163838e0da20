//! What shows only once helpers and generics are put together is an error from `prepare` and from a launch.

use crate::support::{checks::ensure_refused, marked_line};
use ambidex::{Error, Kernel, prelude::*};
use anyhow::{Result, ensure};
use std::ops::Deref;

cases![
    functions_in_a_cycle,
    a_guard_after_alternatives_that_overlap,
    a_closure_that_outlives_what_it_saw,
    a_barrier_in_a_closure_that_is_lent_an_element,
    a_zip_whose_last_step_would_show,
    a_reference_into_two_kinds_of_memory,
    shared_memory_in_a_loop,
    a_field_through_deref,
    a_method_through_deref,
    a_huge_variable,
    an_unmarked_function_over_a_glob_import,
    an_unmarked_function_inside_the_caller;
    no_device: over_a_million_statements
];

/// The error must name the kernel, the marked line, and `words`, and be the same without a device.
fn ensure_untranslatable(device: &Device, kernel: Kernel, mark: &str, words: &str) -> Result<()> {
    let place = format!("{}:{}", file!(), marked_line(include_str!("refusals.rs"), mark)?);
    let prepared = device.prepare(kernel);
    ensure_refused(prepared.clone(), &[&kernel.name(), &place, &words])?;
    let translated = kernel.source(Dialect::OpenCl);
    ensure!(matches!(&prepared, Err(Error::Translate(error)) if translated.as_ref() == Err(error)), "{prepared:?}");
    Ok(())
}

fn functions_in_a_cycle(device: &Device) -> Result<()> {
    #[device]
    fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1)
    }
    #[device]
    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1) // <- cycle
    }
    #[kernel]
    fn parity(out: &mut [bool], n: u32) {
        out[0] = is_even(n);
    }
    ensure_untranslatable(device, parity::kernel(), "cycle", "recurse")?;
    let stream = device.stream()?;
    ensure_refused(stream.launch(1, parity(&mut device.zeros(1)?, 4)), &[&"is_even", &"is_odd"])?;
    Ok(stream.synchronize()?)
}

fn a_closure_that_outlives_what_it_saw(device: &Device) -> Result<()> {
    #[kernel]
    fn stale(x: &[u32], out: &mut [u32]) {
        let mut chosen = &x[0];
        let read = || *chosen;
        chosen = &x[1];
        out[0] = read() + *chosen; // <- stale
    }
    ensure_untranslatable(device, stale::kernel(), "stale", "`move`")
}

fn a_barrier_in_a_closure_that_is_lent_an_element(device: &Device) -> Result<()> {
    #[kernel]
    fn lend(thread: Thread, out: &mut [u32]) {
        let wait = |cell: &mut u32| {
            thread.barrier();
            *cell += 1;
        };
        wait(&mut out[thread.index()]); // <- lent
    }
    ensure_untranslatable(device, lend::kernel(), "lent", "`for` loop")
}

fn a_zip_whose_last_step_would_show(device: &Device) -> Result<()> {
    #[kernel]
    fn borrowed(x: &[u32], out: &mut [usize]) {
        let mut rest = x.iter();
        for _ in rest.by_ref().zip(0..2) {} // <- borrowed
        out[0] = rest.len();
    }
    #[kernel]
    fn counting(x: &[u32], out: &mut [usize]) {
        let counted = x.iter().map(|_| out[0] += 1);
        for _ in counted.zip(0..2) {} // <- counting
    }
    #[kernel]
    fn backwards(x: &[u32], out: &mut [usize]) {
        let mut rest = x.iter();
        rest.by_ref().take(0).take(1).next_back(); // <- backwards
        out[0] = rest.len();
    }
    ensure_untranslatable(device, borrowed::kernel(), "borrowed", "make that one the second")?;
    ensure_untranslatable(device, counting::kernel(), "counting", "make that one the second")?;
    ensure_untranslatable(device, backwards::kernel(), "backwards", "from the back")
}

fn a_reference_into_two_kinds_of_memory(device: &Device) -> Result<()> {
    #[kernel]
    fn either(out: &mut [u32], in_buffer: bool) {
        let mut local = 0;
        let mut target = &mut local;
        if in_buffer {
            target = &mut out[0]; // <- two kinds
        }
        *target = 1;
    }
    ensure_untranslatable(device, either::kernel(), "two kinds", "reference")
}

fn a_guard_after_alternatives_that_overlap(device: &Device) -> Result<()> {
    #[kernel]
    fn either(out: &mut [u32]) {
        out[0] = match (out[1], out[2]) {
            (side, _) | (_, side) if side > 1 => side, // <- guard
            _ => 0,
        };
    }
    ensure_untranslatable(device, either::kernel(), "guard", "an arm for each")
}

fn shared_memory_in_a_loop(device: &Device) -> Result<()> {
    #[device]
    fn scratch(thread: Thread) -> u32 {
        thread.shared::<u32, 4>()[0] // <- shared
    }
    #[kernel(group = 4)]
    fn repeat(thread: Thread, out: &mut [u32]) {
        for cell in out {
            *cell = scratch(thread);
        }
    }
    ensure_untranslatable(device, repeat::kernel(), "shared", "loop")
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Inner {
    value: u32,
}

#[device]
impl Inner {
    fn doubled(&self) -> u32 {
        self.value * 2
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Outer(Inner, Inner);

impl Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.1
    }
}

fn a_field_through_deref(device: &Device) -> Result<()> {
    #[kernel]
    fn field(out: &mut [u32], outer: Outer) {
        out[0] = outer.value; // <- field
    }
    ensure_untranslatable(device, field::kernel(), "field", "Deref")
}

fn a_method_through_deref(device: &Device) -> Result<()> {
    #[kernel]
    fn method(out: &mut [u32], outer: Outer) {
        out[0] = outer.doubled(); // <- method
    }
    ensure_untranslatable(device, method::kernel(), "method", "Deref")
}

fn a_huge_variable(device: &Device) -> Result<()> {
    #[kernel]
    fn hoard<const N: usize>(out: &mut [u32], at: usize) {
        let mut cells = [0_u32; N]; // <- huge
        cells[at] = 1;
        out[0] = cells[0];
    }
    ensure_untranslatable(device, hoard::kernel::<{ 128 * 1024 + 1 }>(), "huge", "524288")
}

mod marked {
    #[ambidex::prelude::device]
    pub fn scaled<const BY: u32>(value: u32) -> u32 {
        value * BY
    }
}

fn an_unmarked_function_over_a_glob_import(device: &Device) -> Result<()> {
    use marked::*;
    fn scaled<const BY: u32>(value: u32) -> u32 {
        value << BY
    }
    #[kernel]
    fn hidden(out: &mut [u32]) {
        out[0] = marked::scaled::<2>(1);
        out[1] = scaled::<2>(1); // <- over a glob
    }
    ensure_untranslatable(device, hidden::kernel(), "over a glob", "without `#[device]`")
}

fn an_unmarked_function_inside_the_caller(device: &Device) -> Result<()> {
    #[device]
    fn step(value: u32) -> u32 {
        value + 1
    }
    #[kernel]
    fn hidden(out: &mut [u32]) {
        out[0] = step(0);
        {
            fn step(value: u32) -> u32 {
                value + 2
            }
            out[1] = step(0); // <- nested
        }
    }
    ensure_untranslatable(device, hidden::kernel(), "nested", "without `#[device]`")
}

fn over_a_million_statements() -> Result<()> {
    macro_rules! sixteen_times {
        ($($name:ident($x:ident) $step:expr;)*) => {$(
            #[device]
            fn $name($x: &mut u32) {
                $step; $step; $step; $step; $step; $step; $step; $step;
                $step; $step; $step; $step; $step; $step; $step; $step;
            }
        )*};
    }
    sixteen_times! {
        twig(x) *x = 1;
        branch(x) twig(x);
        limb(x) branch(x);
        tree(x) limb(x);
        forest(x) tree(x);
    }
    #[kernel]
    fn grow(out: &mut [u32]) {
        forest(&mut out[0]);
    }
    ensure_refused(grow::kernel().source(Dialect::Cuda).map_err(Error::from), &[&"grow", &file!(), &"statements"])
}
