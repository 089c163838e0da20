//! `device_fn!`, and the maps and reductions that take it.

use crate::support::checks::{ensure_refused, ensure_same, expect_fault};
use crate::support::marked_line;
use crate::support::ops::*;
use ambidex::ops::Map;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    maps_of_any_inputs,
    updates,
    captures,
    in_generic_code,
    in_a_kernel_of_ones_own,
    a_panic_names_its_line,
    fused_reductions,
    fused_sums_do_not_wrap,
    operators_and_predicates,
];

const TILE: usize = 8192;

fn maps_of_any_inputs(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    for len in [0, 1, 1027] {
        let (a, b, c) = (fractions::<f32>(len, 1), fractions::<f32>(len, 2), random::<u8>(len));
        let (mut framed, our_b, our_c) = (Framed::new(stream, &a, 1, 9.0)?, stream.upload(&b)?, stream.upload(&c)?);
        let (our_a, mut y, offset) = (framed.view()?, Framed::new(stream, &vec![0.0_f32; len], 3, 7.0)?, 0.25);
        let each = |f: &dyn Fn(usize) -> f32| (0..len).map(f).collect::<Vec<_>>();

        ops::map(stream, (&our_a, &our_b), &mut y.view()?, device_fn!(|(a, b): (f32, f32)| a * b + offset))?;
        ensure_same(&y.download(stream)?, &each(&|i| a[i] * b[i] + offset))?;
        let mixed = device_fn!(|a: f32, c: u8, b: f32| if c > 99 { a } else { b });
        ops::map(stream, (&our_a, &our_c, &our_b), &mut y.view()?, mixed)?;
        ensure_same(&y.download(stream)?, &each(&|i| if c[i] > 99 { a[i] } else { b[i] }))?;
        let four = device_fn!(|x: (u8, f32, f32, f32)| f32::from(x.0) * x.1 - x.2 / x.3);
        ops::map(stream, (&our_c, &our_a, &our_a, &our_b), &mut y.view()?, four)?;
        ensure_same(&y.download(stream)?, &each(&|i| f32::from(c[i]) * a[i] - a[i] / b[i]))?;
        ops::map(stream, 5..5 + len, &mut y.view()?, device_fn!(|i: usize| i as f32))?;
        ensure_same(&y.download(stream)?, &each(&|i| (5 + i) as f32))?;
    }
    Ok(())
}

fn updates(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (mut y, x, scale) = (Framed::new(stream, &[-1, 2, -3], 1, -9)?, stream.upload(&[10_u8, 20, 30])?, 2);
    ops::update(stream, &mut y.view()?, device_fn!(|y: i32| y.max(0)))?;
    ops::update_with(stream, &mut y.view()?, &x, device_fn!(|y: i32, x: u8| y + scale * i32::from(x)))?;
    ops::update_with(stream, &mut y.view()?, (&x, &x), device_fn!(|y: i32, (a, b): (u8, u8)| y - i32::from(a / b)))?;
    ensure_same(&y.download(stream)?, &[19, 41, 59])
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Line {
    slope: i64,
    is_mirrored: bool,
}

#[device]
impl Line {
    fn at(self, x: i64) -> i64 {
        self.slope * if self.is_mirrored { -x } else { x }
    }
}

/// It is no element, so only its fields can be captured.
struct Model {
    name: String,
    line: Line,
    table: [u8; 3],
}

impl Model {
    fn run(&self, stream: &Stream, y: &mut Slice<i64>) -> ambidex::Result<()> {
        ops::map(stream, 0..3, y, device_fn!(|i: usize| self.line.at(i64::from(self.table[i]))))
    }
}

const STEP: i64 = 100;

fn captures(device: &Device) -> Result<()> {
    let (stream, mut y) = (&device.stream()?, device.zeros::<i64>(3)?);
    let model = Model { name: "model".into(), line: Line { slope: 3, is_mirrored: true }, table: [4, 5, 6] };
    model.run(stream, &mut y)?;
    ensure_same(&stream.download(&y)?, &[-12, -15, -18]).context(model.name.clone())?;

    // Each value is the one that the variable had when the closure was made, and a name may be bound again inside.
    let (mut shift, small, y_of) = (1_i64, 2_u8, model.line);
    let function = device_fn!(|y: i64| -> i64 {
        let before = shift;
        let shift = STEP * i64::from(small);
        if y == -15 {
            return y_of.at(before);
        }
        (0..2).map(|small| small + shift).sum::<i64>() + model.line.slope
    });
    shift += 1;
    ops::update(stream, &mut y, function)?;
    ensure_same(&stream.download(&y)?, &[404, -3, 404]).context(shift)?;
    ensure_same(&[function.apply(-15), function.apply(0)], &[-3, 404])?;

    for value in 0..3 {
        ops::update(stream, &mut y, device_fn!(|_: i64| value))?;
        ensure_same(&stream.download(&y)?, &[value; 3])?;
    }
    Ok(())
}

fn axpy<T: Scalar, const TIMES: usize>(stream: &Stream, a: T, x: &Slice<T>, y: &mut Slice<T>) -> ambidex::Result<()> {
    ops::update_with(stream, y, x, device_fn!(|y: T, x: T| y + a * x * TIMES.cast::<T>() + T::ONE))
}

fn in_generic_code(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (mut floats, mut bytes) = (stream.upload(&[0.5_f32])?, stream.upload(&[1_u8])?);
    axpy::<_, 2>(stream, 0.25, &stream.upload(&[3.0])?, &mut floats)?;
    axpy::<_, 2>(stream, 2, &stream.upload(&[3])?, &mut bytes)?;
    axpy::<_, 5>(stream, 2, &stream.upload(&[3])?, &mut bytes)?;
    ensure_same(&[(stream.download(&floats)?, stream.download(&bytes)?)], &[(vec![3.0], vec![45])])
}

#[kernel]
fn compose<F: Map<u32, u32>, G: Map<u32, u32>>(thread: Thread, y: &mut [u32], first: F, second: G) {
    y[thread.index()] = second.apply(first.apply(thread.index() as u32));
}

/// Closures of one function, with the same captures and types, differ only in their code.
fn in_a_kernel_of_ones_own(device: &Device) -> Result<()> {
    let (stream, mut y, n) = (&device.stream()?, device.zeros(3)?, 3);
    let (add, multiply) = (device_fn!(|x: u32| x + n), device_fn!(|x: u32| x * n));
    stream.launch(3, compose(&mut y, add, multiply))?;
    ensure_same(&stream.download(&y)?, &[9, 12, 15])?;
    stream.launch(3, compose(&mut y, multiply, add))?;
    ensure_same(&stream.download(&y)?, &[3, 6, 9])?;
    ops::update(stream, &mut y, device_fn!(|x: u32| add.apply(multiply.apply(x))))?;
    ensure_same(&stream.download(&y)?, &[12, 21, 30])
}

fn a_panic_names_its_line(device: &Device) -> Result<()> {
    let (stream, mut y, table) = (&device.stream()?, device.zeros::<u8>(4)?, [1_u8; 3]);
    ops::map(stream, 0..4, &mut y, device_fn!(|i: usize| table[i]))?; // <- lookup
    let fault = expect_fault(stream.synchronize())?;
    ensure!(fault.line() == marked_line(include_str!("closures.rs"), "lookup")?, "{fault}");
    ensure!(fault.message().contains("the len is 3 but the index is 3"), "{fault}");
    Ok(device.clear_fault()?)
}

fn fused_reductions(device: &Device) -> Result<()> {
    in_every_guise(device, |stream| {
        for len in [0, 1, TILE, 2 * TILE + 3] {
            let (mut a, b) = (Framed::new(stream, &fractions::<f32>(len, 1), len % 2, 9.0)?, fractions::<f32>(len, 2));
            let (a, b, mut products) = (a.view()?, stream.upload(&b)?, stream.device().zeros(len)?);
            let product = device_fn!(|a: f32, b: f32| a * b);
            ops::map(stream, (&a, &b), &mut products, product)?;
            let sums = [ops::map_sum(stream, (&a, &b), product)?, ops::sum(stream, &products)?].map(f32::to_bits);
            ensure_same(&sums[..1], &sums[1..]).context(len)?;
            let scrambled = device_fn!(|i: usize| (i as u32).wrapping_mul(0x9e37_79b9));
            let greatest = (7..7 + len).map(|i| scrambled.apply(i)).max().unwrap_or(0);
            ensure_same(&[ops::map_reduce(stream, 7..7 + len, scrambled, ops::Max)?], &[greatest]).context(len)?;
        }
        Ok(())
    })
}

fn fused_sums_do_not_wrap(device: &Device) -> Result<()> {
    let (stream, mut result) = (&device.stream()?, device.zeros(1)?);
    let index = device_fn!(|i: usize| i as u16);
    ensure_same(&[ops::map_sum(stream, 0..362, index)?], &[65_341])?;
    ensure_refused(ops::map_sum(stream, 0..363, index), &[&"map_sum", &65_703, &"u16"])?;
    ensure_refused(ops::map_reduce(stream, 0..363, index, ops::Sum), &[&"map_reduce", &65_703])?;
    ensure_faults(stream, ops::map_sum_into(stream, 0..363, &mut result, index), &[&"overflows", &u16::MAX])
}

fn operators_and_predicates(device: &Device) -> Result<()> {
    let stream = &device.stream()?;
    let (x, mut y, blank) = (stream.upload(&[5, 0, 2, 0, 9])?, device.zeros::<u32>(5)?, 0);
    let latest = ops::operator(blank, device_fn!(|a: u32, b: u32| if b == blank { a } else { b }));
    ops::inclusive_scan(stream, &x, &mut y, latest)?;
    ensure_same(&stream.download(&y)?, &[5, 5, 2, 2, 9])?;
    ensure_same(&[ops::reduce(stream, &x.slice(..4)?, latest)?], &[2])?;
    let kept = ops::compact(stream, &x, &mut y, device_fn!(|x: u32| x != blank))?;
    ensure_same(&stream.download(&y)?[..kept], &[5, 2, 9])
}
