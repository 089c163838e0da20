//! A device that flushes subnormals or divides roughly gives Rust's bits all the same, unless it is told not to.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::child::{in_child, in_child_on};
use crate::support::disguise::emulating;
use crate::support::{output, scaled, skip_unless};
use ambidex::backend::KernelForm;
use ambidex::prelude::*;
use anyhow::{Result, bail, ensure};
use fastrand::Rng;

cases![
    as_the_device_is,
    of_subnormals,
    of_division,
    of_both,
    of_sums_among_threads,
    of_choices_beside_a_constant,
    of_huge_operands,
    in_a_short_kernel_on_a_large_grid,
    fast_math_turns_it_off,
    the_variables_force_it_and_turn_it_off;
    no_device: a_variable_that_means_nothing_is_an_error,
];

const OPERATIONS: [&str; 12] =
    ["+", "-", "*", "/", "%", "mul_add", "sqrt", "comparisons", "max", "-abs", "floor", "powi"];

#[device]
fn operations([a, b, c]: [f32; 3]) -> [f32; 12] {
    let order = u8::from(a < b) | u8::from(a == b) << 1 | u8::from(a >= c) << 2 | u8::from(c != 0.0) << 3;
    // The sum hides which zero `max` gives, which Rust leaves open.
    [
        a + b,
        a - b,
        a * b,
        a / b,
        a % b,
        a.mul_add(b, c),
        a.sqrt(),
        f32::from(order),
        a.max(b) + 0.0,
        -a.abs(),
        a.floor(),
        a.powi(-1),
    ]
}

/// Operands whose sums, products and quotients are often near the ends of the range, exact, or ties.
fn operands(random: &mut Rng) -> [f32; 3] {
    let mut number = |exponent: i32| {
        let fraction = match random.u8(..4) {
            0 => random.u32(..) << random.u32(9..32) >> 9,
            1 => random.u32(..) >> random.u32(9..32),
            2 => 0x7f_ffff >> random.u32(..24) << random.u32(..2) & 0x7f_ffff,
            _ => random.u32(..) >> 9,
        };
        let exponent = if random.bool() { exponent + random.i32(-26..4) } else { exponent };
        f32::from_bits(u32::from(random.bool()) << 31 | (exponent.clamp(0, 255) as u32) << 23 | fraction)
    };
    let [any, pattern] = [number(127).to_bits() % 256, number(127).to_bits() % 7].map(|bits| bits as i32);
    let [a, b] = [[any, 128 - any], [any, any + 126], [0, any], [any, 0], [1, 1], [any, any], [127, any]]
        [pattern as usize]
        .map(&mut number);
    [a, b, [number(0), number(any), -(a * b)][any as usize % 3]]
}

fn like_rust(device: &Device) -> Result<()> {
    #[kernel]
    fn apply(thread: Thread, inputs: &[[f32; 3]], out: &mut [[f32; 12]]) {
        out[thread.index()] = operations(inputs[thread.index()]);
    }
    let mut random = Rng::with_seed(1);
    let len = scaled(if cfg!(debug_assertions) { 200_000 } else { 8_000_000 });
    let inputs: Vec<_> = (0..len).map(|_| operands(&mut random)).collect();
    let results = output(device, len, |stream, out| stream.launch(len, apply(&stream.upload(&inputs)?, out)))?;
    for (input, actual) in inputs.into_iter().zip(results) {
        for ((name, actual), expected) in OPERATIONS.into_iter().zip(actual).zip(operations(input)) {
            if actual.to_bits() != expected.to_bits() && !(actual.is_nan() && expected.is_nan()) {
                bail!("`{name}` of {input:?} is {actual:?}, not {expected:?}");
            }
        }
    }
    Ok(())
}

fn forced(device: &Device, subnormals: bool, division: bool) -> Result<Device> {
    skip_unless(device.info().form() != KernelForm::Native, "the host has no emulation")?;
    emulating(device, subnormals, division)
}

fn as_the_device_is(device: &Device) -> Result<()> {
    like_rust(device)
}

fn of_subnormals(device: &Device) -> Result<()> {
    like_rust(&forced(device, true, false)?)
}

fn of_division(device: &Device) -> Result<()> {
    like_rust(&forced(device, false, true)?)
}

fn of_both(device: &Device) -> Result<()> {
    like_rust(&forced(device, true, true)?)
}

fn of_sums_among_threads(device: &Device) -> Result<()> {
    #[kernel(group = 32)]
    fn add_up(thread: Thread, totals: &[Atomic<f32>]) {
        let (own, shared) = (f32::from_bits(thread.index() as u32), thread.shared::<Atomic<f32>, 1>());
        totals[0].fetch_add(own);
        shared[0].fetch_sub(-own);
        thread.barrier();
        totals[1].store(shared[0].load());
        totals[2].store(thread.subgroup_sum(own));
        totals[3].store(thread.subgroup_max(own));
    }
    let totals = output(&forced(device, true, false)?, 4, |stream, totals| stream.launch(32, add_up(totals)))?;
    ensure_same(&totals.into_iter().map(f32::to_bits).collect::<Vec<_>>(), &[496, 496, 496, 31])
}

#[device]
fn choose<const FORM: u32>(a: f32) -> f32 {
    match FORM {
        0 => a.clamp(0.0, 1.0),
        1 => a.max(-1.0),
        2 => a.abs().min(1.0),
        3 if a < 1.0 => a,
        _ => 1.0,
    }
}

/// Each has a kernel of its own, in which a compiler sees that it is a minimum or a maximum.
fn of_choices_beside_a_constant(device: &Device) -> Result<()> {
    #[kernel]
    fn apply<const FORM: u32>(thread: Thread, x: &[f32], out: &mut [f32]) {
        out[thread.index()] = choose::<FORM>(x[thread.index()]);
    }
    fn check<const FORM: u32>(device: &Device) -> Result<()> {
        let x = [1e-40, -1e-40, 1e-45, 0.5, -3.0, 7.0, f32::INFINITY].repeat(37);
        let out =
            output(device, x.len(), |stream, out| stream.launch(x.len(), apply::<FORM>(&stream.upload(&x)?, out)))?;
        ensure_same(&out, &x.into_iter().map(choose::<FORM>).collect::<Vec<_>>())
    }
    let device = forced(device, true, false)?;
    [check::<0>, check::<1>, check::<2>, check::<3>].into_iter().try_for_each(|check| check(&device))
}

fn of_huge_operands(device: &Device) -> Result<()> {
    #[kernel]
    fn polar(thread: Thread, points: &[[f32; 2]], out: &mut [[f32; 2]]) {
        let [x, y] = points[thread.index()];
        out[thread.index()] = [x.hypot(y), y.atan2(x)];
    }
    let points = [[1.7014118e38, 1.7014118e38], [-6.128933e37, -1.5074691e38], [-2e38, 1e-44], [3e38, 1e20]];
    let device = forced(device, true, false)?;
    let out = output(&device, 4, |stream, out| stream.launch(4, polar(&stream.upload(&points)?, out)))?;
    for ([x, y], [radius, angle]) in points.into_iter().zip(out) {
        let errors = [radius.to_bits().abs_diff(x.hypot(y).to_bits()), angle.to_bits().abs_diff(y.atan2(x).to_bits())];
        ensure!(errors[0] <= 4 && errors[1] <= 6, "({x:?}, {y:?}) is {radius:?} at {angle:?}");
    }
    Ok(())
}

/// An NVIDIA GPU speculates here. A flushed product would write to the wrong place, or fault.
fn in_a_short_kernel_on_a_large_grid(device: &Device) -> Result<()> {
    #[kernel]
    fn sort_out(thread: Thread, x: &[f32], out: &mut [[f32; 2]]) {
        let (at, half) = (thread.index(), x[thread.index()] * 0.5);
        assert!(half.to_bits() != 0 || x[at].to_bits() < 2);
        out[at][usize::from(half.to_bits() == 0)] = half + 1.0 - x[at];
    }
    let x: Vec<_> = (0..100_000_u32).map(|at| f32::from_bits(if at % 97 == 0 { at } else { at << 14 })).collect();
    let expected = x.iter().map(|&x| if x == 0.0 { [0.0, 1.0] } else { [x * 0.5 + 1.0 - x, 0.0] });
    let device = forced(device, true, false)?;
    let out = output(&device, x.len(), |stream, out| stream.launch(x.len(), sort_out(&stream.upload(&x)?, out)))?;
    ensure_same(&out, &expected.collect::<Vec<_>>())
}

/// Whether a ready kernel keeps a subnormal sum.
fn keeps_subnormals(device: &Device) -> Result<bool> {
    let stream = &device.stream()?;
    ensure_same(&[ops::sum(stream, &stream.upload(&[1.5_f32, 2.0])?)?], &[3.5])?;
    Ok(ops::sum(stream, &stream.upload(&[f32::from_bits(1); 3])?)?.to_bits() == 3)
}

/// Drivers may keep subnormals though they are asked to flush them, but these do as they are asked.
fn is_known_to_flush(device: &Device) -> bool {
    device.info().compute_capability().is_some() || device.info().driver().contains("PoCL")
}

fn fast_math_turns_it_off(device: &Device) -> Result<()> {
    let flushing = forced(device, true, true)?;
    ensure!(keeps_subnormals(&flushing)? && !flushing.fast_math());
    flushing.set_fast_math(true);
    ensure!(
        !(keeps_subnormals(&flushing)? && is_known_to_flush(device)),
        "it is still emulated, or the flag does nothing"
    );
    flushing.set_fast_math(false);
    ensure!(keeps_subnormals(&flushing)?);
    Ok(())
}

fn the_variables_force_it_and_turn_it_off(device: &Device) -> Result<()> {
    forced(device, true, true)?;
    let variables = [("AMBIDEX_EMULATE", "Subnormals, division".as_ref()), ("AMBIDEX_FAST_MATH", "1".as_ref())];
    let check = || {
        ensure_same(&device.info().capabilities().emulated(), &["subnormal f32", "f32 division and square roots"])?;
        ensure!(device.fast_math() && !(keeps_subnormals(device)? && is_known_to_flush(device)));
        Ok(())
    };
    in_child_on(device, "emulation::the_variables_force_it_and_turn_it_off", &variables, check).map(drop)
}

fn a_variable_that_means_nothing_is_an_error() -> Result<()> {
    ["AMBIDEX_EMULATE", "AMBIDEX_FAST_MATH"].into_iter().try_for_each(|name| {
        in_child("emulation::a_variable_that_means_nothing_is_an_error", &[(name, "yes".as_ref())], || {
            ensure_refused(Device::open("host"), &[&"AMBIDEX", &"yes"])
        })
    })
}
