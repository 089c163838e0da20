//! Ordinary code that other GPU libraries are reported to refuse or to get wrong.

use crate::support::checks::{ensure_all, ensure_same, expect_fault};
use crate::support::{guarded::fault_within, marked_line, output, skip_without_f64};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    every_field_of_a_thousand_structs_is_updated,
    toggling_a_bool_leaves_its_neighbours,
    shadowing_in_a_loop_ends_with_the_loop,
    a_mut_parameter_is_a_copy,
    a_return_from_a_loop_leaves_only_the_helper,
    a_labelled_break_leaves_both_loops,
    an_inclusive_range_reaches_the_largest_byte,
    bytes_stay_unsigned_and_narrow,
    division_rounds_towards_zero,
    casts_from_floats_saturate,
    shifts_wrap_by_the_width_and_keep_the_sign,
    special_constants_keep_their_bits,
    words_of_c_can_be_names,
    a_write_past_the_end_is_a_fault,
    a_barrier_for_four_threads_is_a_fault,
    a_helper_sees_a_neighbours_write,
];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Body {
    position: [f32; 3],
    id: u32,
}

fn every_field_of_a_thousand_structs_is_updated(device: &Device) -> Result<()> {
    #[device]
    fn update(body: &mut Body) {
        for axis in 0..3 {
            body.position[axis] = body.position[axis] * 1.1 + axis as f32;
        }
        body.id += 7;
    }
    #[kernel]
    fn update_all(thread: Thread, bodies: &mut [Body]) {
        update(&mut bodies[thread.index()]);
    }
    let mut bodies: Vec<_> = (0..1000).map(|id| Body { position: [id as f32, -0.3, 1e9 / id as f32], id }).collect();
    let stream = device.stream()?;
    let mut buffer = stream.upload(&bodies)?;
    stream.launch(1000, update_all(&mut buffer))?;
    bodies.iter_mut().for_each(update);
    ensure_same(&stream.download(&buffer)?, &bodies)
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Switch {
    before: u8,
    on: bool,
    after: u32,
}

fn toggling_a_bool_leaves_its_neighbours(device: &Device) -> Result<()> {
    #[kernel]
    fn toggle(thread: Thread, switches: &mut [Switch]) {
        switches[thread.index()].on = !switches[thread.index()].on;
    }
    let switches = |states: [bool; 3]| states.map(|on| Switch { before: 0xab, on, after: u32::MAX });
    let stream = device.stream()?;
    let mut buffer = stream.upload(&switches([true, false, true]))?;
    stream.launch(3, toggle(&mut buffer))?;
    ensure_same(&stream.download(&buffer)?, &switches([false, true, false]))
}

fn shadowing_in_a_loop_ends_with_the_loop(device: &Device) -> Result<()> {
    #[kernel]
    fn shadow(out: &mut [i32]) {
        let x = 5;
        let x = x + 1;
        for turn in 0..3 {
            let x = x * 10 + turn;
            out[1] = x;
        }
        out[0] = x;
    }
    ensure_same(&output(device, 2, |stream, out| stream.launch(1, shadow(out)))?, &[6, 62])
}

fn a_mut_parameter_is_a_copy(device: &Device) -> Result<()> {
    #[device]
    fn increment(mut x: u32) -> u32 {
        x += 1;
        x
    }
    #[kernel]
    fn call(out: &mut [u32], x: u32) {
        out[0] = increment(x);
        out[1] = x;
    }
    ensure_same(&output(device, 2, |stream, out| stream.launch(1, call(out, 7)))?, &[8, 7])
}

fn a_return_from_a_loop_leaves_only_the_helper(device: &Device) -> Result<()> {
    #[device]
    fn root(square: u32) -> u32 {
        for candidate in 0..100 {
            if candidate * candidate >= square {
                return candidate;
            }
        }
        0
    }
    #[kernel]
    fn call(out: &mut [u32], square: u32) {
        out[0] = root(square);
        out[1] = 99;
    }
    ensure_same(&output(device, 2, |stream, out| stream.launch(1, call(out, 49)))?, &[7, 99])
}

fn a_labelled_break_leaves_both_loops(device: &Device) -> Result<()> {
    #[kernel]
    fn count(out: &mut [u32]) {
        'outer: for row in 0..10 {
            for column in 0..10 {
                if row == 2 && column == 3 {
                    break 'outer;
                }
                out[0] += 1;
            }
        }
    }
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, count(out)))?, &[23])
}

fn an_inclusive_range_reaches_the_largest_byte(device: &Device) -> Result<()> {
    #[kernel]
    fn count(out: &mut [u32]) {
        for _ in 0..=255_u8 {
            out[0] += 1;
        }
        for byte in 0..=255_u8 {
            if byte % 2 == 1 {
                continue;
            }
            out[1] += 1;
        }
    }
    ensure_same(&output(device, 2, |stream, out| stream.launch(1, count(out)))?, &[256, 128])
}

fn bytes_stay_unsigned_and_narrow(device: &Device) -> Result<()> {
    #[kernel]
    fn widen(out: &mut [i32], [high, higher]: [u8; 2]) {
        out[0] = high as i32;
        out[1] = (higher.wrapping_add(100) / 2) as i32;
        out[2] = 130_u8 as i32;
        out[3] = (200_u8.wrapping_add(100) / 2) as i32;
    }
    ensure_same(&output(device, 4, |stream, out| stream.launch(1, widen(out, [130, 200])))?, &[130, 22, 130, 22])
}

fn division_rounds_towards_zero(device: &Device) -> Result<()> {
    #[kernel]
    fn divide(integers: &[i32], floats: &[f32], out: &mut [f32]) {
        out[0] = (integers[0] % integers[1]) as f32;
        out[1] = (integers[2] / integers[3]) as f32;
        out[2] = floats[0] % floats[1];
    }
    let results = output(device, 3, |stream, out| {
        stream.launch(1, divide(&stream.upload(&[-1, 3, -7, 2])?, &stream.upload(&[-7.5, 2.0])?, out))
    })?;
    ensure_same(&results, &[-1.0, -3.0, -1.5])
}

fn casts_from_floats_saturate(device: &Device) -> Result<()> {
    #[kernel]
    fn cast(out: &mut [[i32; 4]], x: [f32; 4]) {
        out[0] = [x[0] as i32, x[1] as i32, x[2] as u8 as i32, x[3] as u8 as i32];
        let (huge, nan, negative, large) = (1e20_f32, f32::NAN, -1.0_f32, 300.0_f32);
        out[1] = [huge as i32, nan as i32, negative as u8 as i32, large as u8 as i32];
    }
    let results = output(device, 2, |stream, out| stream.launch(1, cast(out, [1e20, f32::NAN, -1.0, 300.0])))?;
    ensure_all(&results, [i32::MAX, 0, 0, 255])
}

fn shifts_wrap_by_the_width_and_keep_the_sign(device: &Device) -> Result<()> {
    #[kernel]
    fn shift(out: &mut [[i32; 3]], by: [u32; 3]) {
        out[0] = [1_u32.wrapping_shl(by[0]) as i32, 1_u8.wrapping_shl(by[1]) as i32, -8 >> by[2]];
        out[1] = [1_u32.wrapping_shl(33) as i32, 1_u8.wrapping_shl(9) as i32, -8 >> 1];
    }
    ensure_all(&output(device, 2, |stream, out| stream.launch(1, shift(out, [33, 9, 1])))?, [2, 2, -4])
}

fn special_constants_keep_their_bits(device: &Device) -> Result<()> {
    #[device]
    fn constants<T: Float>() -> [T; 7] {
        [T::NAN, T::INFINITY, T::NEG_INFINITY, -T::ZERO, T::MAX, T::MIN, T::EPSILON]
    }
    #[kernel]
    fn store<T: Float>(out: &mut [T]) {
        out.copy_from_slice(&constants());
    }
    #[kernel]
    fn store_literals(out: &mut [f32]) {
        out.copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, f32::MAX, 1e-45, 0.1]);
    }
    fn check<T: Float>(actual: &[T], expected: [T; 7]) -> Result<()> {
        let bits = |values: &[T]| values[1..].iter().map(|value| value.cast::<f64>().to_bits()).collect::<Vec<_>>();
        ensure!(actual[0].is_nan(), "{} is not NaN", actual[0]);
        ensure_same(&bits(actual), &bits(&expected))
    }
    let literals = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, f32::MAX, 1e-45, 0.1];
    check(&output(device, 7, |stream, out| stream.launch(1, store_literals(out)))?, literals)?;
    check(&output(device, 7, |stream, out| stream.launch(1, store::<f16>(out)))?, constants())?;
    skip_without_f64(device)?;
    check(&output(device, 7, |stream, out| stream.launch(1, store::<f64>(out)))?, constants())
}

#[allow(non_snake_case, reason = "`threadIdx` is CUDA's spelling")]
mod words {
    use ambidex::prelude::*;

    macro_rules! named {
        ($($word:ident)*) => {
            #[derive(Clone, Copy, Element)]
            #[repr(C)]
            pub struct Fields { $($word: u32),* }

            mod functions {
                $(#[ambidex::device] pub fn $word($word: u32) -> u32 { $word + 1 })*
            }

            #[kernel]
            pub fn kernel(global: &mut [u32], local: u32) {
                let mut count = local;
                {
                    $(let $word = functions::$word(count); count = $word;)*
                    let fields = Fields { $($word),* };
                    $(count += fields.$word;)*
                }
                global[0] = count;
            }
        };
    }
    named!(kernel global local half float4 int class threadIdx);
}

fn words_of_c_can_be_names(device: &Device) -> Result<()> {
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, words::kernel(out, 0)))?, &[8 + 36])
}

fn a_write_past_the_end_is_a_fault(device: &Device) -> Result<()> {
    #[kernel]
    fn fill(thread: Thread, out: &mut [u32]) {
        out[thread.index()] = 7; // <- write
    }
    let stream = device.stream()?;
    let (mut first, next) = (device.zeros(256)?, stream.upload(&[1_u32; 256])?);
    stream.launch(257, fill(&mut first))?;
    let fault = expect_fault(stream.synchronize())?;
    let line = marked_line(include_str!("pitfalls.rs"), "write")?;
    ensure!((fault.line(), fault.index_and_length()) == (line, Some((256, 256))), "{fault}");

    device.clear_fault()?;
    ensure_all(&stream.download(&next)?, 1)?;
    fault_within(device, 256, |stream, out| stream.launch(257, fill(out)))?;
    stream.launch(256, fill(&mut first))?;
    ensure_all(&stream.download(&first)?, 7)
}

fn a_barrier_for_four_threads_is_a_fault(device: &Device) -> Result<()> {
    #[kernel(group = 64)]
    fn diverge(thread: Thread, out: &mut [u32]) {
        if thread.index() < out.len() {
            thread.barrier();
            out[thread.index()] = 7;
        }
    }
    let (fault, _) = fault_within(device, 4, |stream, out| stream.launch(64, diverge(out)))?;
    ensure!(fault.message().contains("barrier"), "{fault}");
    Ok(())
}

fn a_helper_sees_a_neighbours_write(device: &Device) -> Result<()> {
    #[device]
    fn pass_on(thread: Thread, cells: &mut [u32]) -> u32 {
        let me = thread.index();
        cells[me] = 1;
        thread.barrier();
        cells[me ^ 1] = 100 + me as u32;
        thread.barrier();
        cells[me]
    }
    #[kernel(group = 64)]
    fn call(thread: Thread, cells: &mut [u32], out: &mut [u32]) {
        out[thread.index()] = pass_on(thread, cells);
    }
    let seen = output(device, 128, |stream, out| stream.launch(128, call(&mut device.zeros(128)?, out)))?;
    ensure_same(&seen, &(0..128).map(|me| 100 + (me ^ 1)).collect::<Vec<_>>())
}
