//! Parameters that are more than a value or a slice.

use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::output;
use ambidex::prelude::*;
use anyhow::Result;

cases![
    nested_and_generic,
    tuples,
    references,
    a_field_goes_in_a_tuple_and_a_guard_borrows,
    a_reference_takes_one_element,
    fields_order_the_launch,
    a_field_or_a_capture_is_read_afresh_after_a_barrier
];

#[derive(Arguments)]
struct Rows<'a, T: Scalar> {
    starts: &'a [u32],
    values: &'a [T],
}

#[derive(Arguments)]
struct Job<'a, T: Scalar> {
    scale: T,
    rows: Rows<'a, T>,
    flag: u8,
    sums: &'a mut [T],
    done: &'a Atomic<u32>,
}

#[device]
impl<T: Scalar> Rows<'_, T> {
    fn row(&self, at: usize) -> &[T] {
        &self.values[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

fn a_field_goes_in_a_tuple_and_a_guard_borrows(device: &Device) -> Result<()> {
    #[device]
    fn element((values, at): (&[u32], usize)) -> u32 {
        values[at]
    }

    #[kernel]
    fn pick(rows: Rows<'_, u32>, out: &mut [u32]) {
        out[0] = match element((rows.values, 1)) {
            found @ (0 | 8)
                if {
                    out[1] = 1;
                    Rows { starts: rows.starts, values: &*out }.row(0)[0] == 1
                } =>
            {
                found
            }
            _ => 0,
        };
    }

    let stream = device.stream()?;
    let (starts, values, mut out) = (stream.upload(&[1, 2])?, stream.upload(&[7, 8])?, device.zeros(2)?);
    stream.launch(1, pick(RowsArgs { starts: &starts, values: &values }, &mut out))?;
    ensure_same(&stream.download(&out)?, &[8, 1])
}

fn nested_and_generic(device: &Device) -> Result<()> {
    #[kernel]
    fn sum_rows<T: Scalar>(thread: Thread, job: Job<T>) {
        let sum = job.rows.row(thread.index()).iter().fold(T::ZERO, |sum, &value| sum + value);
        job.sums[thread.index()] = sum * job.scale + job.flag.cast();
        job.done.fetch_add(1);
    }
    let stream = device.stream()?;
    let (starts, values) = (stream.upload(&[0, 2, 2, 5])?, stream.upload(&[1_i64, 2, 3, 4, 5])?);
    let (mut sums, mut done) = (device.zeros(3)?, device.zeros(1)?);
    let rows = RowsArgs { starts: &starts, values: &values };
    stream.launch(3, sum_rows(JobArgs { scale: 10, rows, flag: 7, sums: &mut sums, done: &mut done }))?;
    ensure_same(&stream.download(&sums)?, &[37, 7, 127])?;
    ensure_all(&stream.download(&done)?, 3)
}

fn tuples(device: &Device) -> Result<()> {
    #[kernel]
    fn mix(thread: Thread, size: (u8, u64), (from, (to, add)): (&[u64], (&mut [u64], u16))) {
        to[thread.index()] = from[thread.index()] * u64::from(size.0) + size.1 + u64::from(add);
    }
    let out =
        output(device, 2, |stream, out| stream.launch(2, mix((3, 1 << 40), (&stream.upload(&[1, 2])?, (out, 5)))));
    ensure_same(&out?, &[(1 << 40) + 8, (1 << 40) + 11])
}

#[kernel]
fn divide(above: &f32, below: &f32, quotient: &mut f32) {
    *quotient = above / below;
}

fn references(device: &Device) -> Result<()> {
    let out = output(device, 3, |stream, out| {
        let terms = stream.upload(&[4.0, 9.0, 10.0])?;
        stream.launch(1, divide(&terms.slice(2..)?, &terms.slice(..1)?, &mut out.slice_mut(1..2)?))
    });
    ensure_same(&out?, &[0.0, 2.5, 0.0])
}

fn a_reference_takes_one_element(device: &Device) -> Result<()> {
    let (stream, one, mut out) = (device.stream()?, device.zeros(1)?, device.zeros(1)?);
    for len in [0, 2] {
        ensure_refused(stream.launch(1, divide(&one, &device.zeros(len)?, &mut out)), &[&"below", &len])?;
    }
    ensure_all(&stream.download(&out)?, 0.0)
}

#[derive(Arguments)]
struct Step<'a> {
    from: &'a [u32],
    to: &'a mut [u32],
}

fn fields_order_the_launch(device: &Device) -> Result<()> {
    #[kernel]
    fn increment(thread: Thread, step: Step) {
        step.to[thread.index()] = step.from[thread.index()] + 1;
    }
    let (streams, len) = ([device.stream()?, device.stream()?], 1 << 14);
    let (mut even, mut odd) = (device.zeros(len)?, device.zeros(len)?);
    for _ in 0..10 {
        streams[0].launch(len, increment(StepArgs { from: &even, to: &mut odd }))?;
        streams[1].launch(len, increment(StepArgs { from: &odd, to: &mut even }))?;
    }
    let copy = streams[0].duplicate(&even)?;
    streams[1].fill(&mut even, 0)?;
    ensure_all(&streams[1].download(&copy)?, 20)
}

#[device]
impl Step<'_> {
    fn pass_round(&mut self, thread: Thread) -> u32 {
        let own = thread.local_index();
        self.to[own] = self.from[own];
        thread.barrier();
        self.to[own ^ 1] += 100;
        thread.barrier();
        self.to[own]
    }
}

/// Rust would take a `&mut` to be the only way to its elements, and keep one in a register.
fn a_field_or_a_capture_is_read_afresh_after_a_barrier(device: &Device) -> Result<()> {
    #[kernel(group = 2)]
    fn pass(thread: Thread, mut step: Step, seen: &mut [[u32; 2]]) {
        let (own, first) = (thread.local_index(), step.pass_round(thread));
        let cells = &mut *step.to;
        let mut again = move || {
            cells[own] = 7;
            thread.barrier();
            cells[own ^ 1] += first;
            thread.barrier();
            cells[own]
        };
        seen[own] = [first, again()];
    }
    let seen = output(device, 2, |stream, seen| {
        stream.launch(2, pass(StepArgs { from: &stream.upload(&[1, 2])?, to: &mut device.zeros(2)? }, seen))
    });
    ensure_same(&seen?, &[[101, 109], [102, 108]])
}
