//! Programs that a vendor's compiler gets wrong unless the generated C steers it clear.

use crate::support::checks::{ensure_refused, ensure_same, expect_fault};
use crate::support::{
    disguise::{described_as, lacking},
    output, skip_unless,
};
use ambidex::backend::KernelForm;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    extreme_constants_are_like_variables,
    tiny_multiples_leave_no_remainder,
    a_constant_zero_keeps_infinities_and_signs,
    a_choice_of_negative_zero_leaves_the_other_zero,
    a_choice_of_buffers_reads_what_was_just_written,
    a_chosen_reference_sees_writes_to_its_target,
    a_byte_wraps_before_it_is_compared,
    the_greater_of_two_bytes_is_compared,
    a_copy_reads_the_stores_before_it,
    a_loop_keeps_the_order_of_its_floats,
    a_choice_between_a_byte_and_a_constant,
    a_choice_between_a_converted_number_and_a_constant,
    hundreds_of_early_exits,
    short_loops_with_breaks_within_each_other,
    branches_nest_as_deep_as_the_driver_takes
];

fn a_loop_keeps_the_order_of_its_floats(device: &Device) -> Result<()> {
    #[device]
    fn accumulate(x: &[f32]) -> [f32; 4] {
        let [mut sum, mut product, mut time, mut positive] = [0.0, 1.0, 0.0, 0.0];
        for &value in x {
            sum += value;
        }
        for &value in x {
            product *= 1.0 + value;
        }
        for _ in 0..x.len() {
            time += 0.1;
        }
        for &value in x {
            if value > 0.0 {
                positive += value;
            }
        }
        [sum, product, time, positive]
    }
    #[kernel]
    fn apply(x: &[f32], out: &mut [[f32; 4]]) {
        out[0] = accumulate(x);
    }
    let x: Vec<_> = (3..1000).map(|at| if at % 3 == 0 { -1.7 } else { 1.0 } / at as f32).collect();
    ensure_same(&output(device, 1, |stream, out| stream.launch(1, apply(&stream.upload(&x)?, out)))?, &[accumulate(&x)])
}

fn a_choice_between_a_byte_and_a_constant(device: &Device) -> Result<()> {
    #[device]
    fn limit(a: i8) -> [i8; 4] {
        [a.min(1), if a == 1 { 3 } else { a }, i32::from(a).clamp(-5, 5) as i8, a.saturating_add(100)]
    }
    #[kernel]
    fn apply(thread: Thread, x: &[i8], out: &mut [[i8; 4]]) {
        out[thread.index()] = limit(x[thread.index()]);
    }
    let x = Vec::from_iter(i8::MIN..=i8::MAX);
    let out = output(device, x.len(), |stream, out| stream.launch(x.len(), apply(&stream.upload(&x)?, out)))?;
    ensure_same(&out, &x.into_iter().map(limit).collect::<Vec<_>>())
}

fn a_choice_between_a_converted_number_and_a_constant(device: &Device) -> Result<()> {
    #[device]
    fn or_one<T: Scalar, U: Scalar>(x: &[T], at: usize) -> U {
        if at < x.len() { x[at].cast() } else { U::ONE }
    }
    #[kernel]
    fn padded<T: Scalar>(thread: Thread, x: &[T], out: &mut [f32]) {
        let (at, mut widened) = (thread.index(), 0.5);
        if at < x.len() {
            widened = x[at].cast::<i32>() as f32;
        }
        out[at] = or_one::<T, f32>(x, at) + or_one::<T, i32>(x, at) as f32 + widened;
    }
    fn check<T: Scalar>(device: &Device) -> Result<()> {
        let x = [3, 100].map(|value: u8| value.cast::<T>());
        let out = output(device, 4, |stream, out| stream.launch(4, padded(&stream.upload(&x)?, out)))?;
        ensure_same(&out, &[9.0, 300.0, 2.5, 2.5])
    }
    [check::<u8>, check::<i8>, check::<u16>, check::<i16>, check::<f16>].iter().try_for_each(|check| check(device))
}

fn a_copy_reads_the_stores_before_it(device: &Device) -> Result<()> {
    #[kernel]
    fn regroup(x: &[u32], out: &mut [[[u32; 4]; 3]]) {
        let (mut rows, mut row) = ([[0; 4]; 3], [0; 4]);
        let x: [u32; 12] = x.load_wide(0);
        for at in 0..3 {
            for column in 0..4 {
                row[column] = x[4 * at + column];
            }
            rows[at] = row;
        }
        out[0] = rows;
    }
    for device in [device, &lacking(device, |has| has.struct_copies = false)?] {
        let out =
            output(device, 1, |stream, out| stream.launch(1, regroup(&stream.upload(&Vec::from_iter(1..=12))?, out)))?;
        ensure_same(&out, &[[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]])?;
    }
    Ok(())
}

fn short_loops_with_breaks_within_each_other(device: &Device) -> Result<()> {
    #[device]
    fn stirred(seed: u32) -> u32 {
        let mut cells = [seed; 28];
        for a in 0..28 {
            if cells[a] % 31 == 7 {
                break;
            }
            for b in 0..28 {
                if cells[b] % 29 == 5 {
                    break;
                }
                for c in 0..28 {
                    if cells[c] % 23 == 3 {
                        break;
                    }
                    cells[c] = cells[c].wrapping_mul(3).wrapping_add((cells[a] ^ cells[b]) | 1);
                }
            }
        }
        cells.iter().fold(0, |all, cell| all ^ cell)
    }
    #[kernel]
    fn apply(thread: Thread, out: &mut [u32]) {
        out[thread.index()] = stirred(thread.index() as u32);
    }
    ensure_same(
        &output(device, 32, |stream, out| stream.launch(32, apply(out)))?,
        &Vec::from_iter((0..32).map(stirred)),
    )
}

fn hundreds_of_early_exits(device: &Device) -> Result<()> {
    seq_macro::seq!(AT in 0..120 {
        #[device]
        fn position(values: &[u32], wanted: u32) -> u32 {
            #(if values[AT] == wanted { return AT; })*
            999
        }
    });
    #[kernel]
    fn find(thread: Thread, values: &[u32], out: &mut [u32]) {
        out[thread.index()] = position(values, thread.index() as u32);
    }
    let values: Vec<u32> = (5..125).rev().collect();
    let expected: Vec<_> = (0..128).map(|wanted| position(&values, wanted)).collect();
    for device in [device, &with_branch_depth(device, 80)?] {
        let find_among =
            |len| output(device, 128, |stream, out| stream.launch(128, find(&stream.upload(&values[..len])?, out)));
        ensure_same(&find_among(120)?, &expected)?;
        let fault = expect_fault(find_among(100).map_err(|error| error.downcast().expect("it is the library's")))?;
        ensure!(fault.index_and_length() == Some((100, 100)), "{fault}");
    }
    Ok(())
}

fn with_branch_depth(device: &Device, depth: usize) -> Result<Device> {
    let mut limits = device.info().limits().clone();
    // Only OpenCL C can jump as the relays do.
    if device.info().form() == KernelForm::OpenClC {
        limits.branch_depth = depth;
    }
    described_as(device.info().clone().with_limits(limits))
}

fn branches_nest_as_deep_as_the_driver_takes(device: &Device) -> Result<()> {
    #[kernel]
    fn nested(x: &mut [u32]) {
        if x[0] > 0 && x[1] > 0 && x[2] > 0 {
            x[3] = 1;
        }
    }
    skip_unless(device.info().form() == KernelForm::OpenClC, "only an OpenCL driver has this limit")?;
    ensure_refused(with_branch_depth(device, 9)?.prepare(nested::kernel()), &[&"nested", &"nest", &9])
}

fn a_byte_wraps_before_it_is_compared(device: &Device) -> Result<()> {
    #[kernel]
    fn at_least(thread: Thread, out: &mut [bool], bytes: &[i8], others: &[i8]) {
        let i = thread.index();
        out[i] = bytes[i].wrapping_sub(-6) >= others[i];
    }
    let bytes: Vec<i8> = (i8::MIN..=i8::MAX).collect();
    let (stream, mut out) = (device.stream()?, device.zeros(bytes.len())?);
    stream.launch(bytes.len(), at_least(&mut out, &stream.upload(&bytes)?, &stream.upload(&[5; 256])?))?;
    let expected: Vec<_> = bytes.iter().map(|byte| byte.wrapping_add(6) >= 5).collect();
    ensure!(stream.download(&out)? == expected);
    Ok(())
}

fn the_greater_of_two_bytes_is_compared(device: &Device) -> Result<()> {
    #[kernel]
    fn logarithm(x: &[u8], out: &mut [u32]) {
        // Only the assembler finds that this is a constant.
        let zero = 0.5_f32 as u8;
        out[0] = x.iter().filter_map(|byte| byte.checked_rem(zero)).count() as u32;
        out[1] = zero.max(1).ilog2();
        out[2] = zero.max(1).ilog2() + u32::from(zero.min(x[0]));
    }
    ensure_same(&output(device, 3, |stream, out| stream.launch(1, logarithm(&stream.upload(&[7, 8])?, out)))?, &[0; 3])
}

fn a_chosen_reference_sees_writes_to_its_target(device: &Device) -> Result<()> {
    #[kernel]
    fn follow(thread: Thread, pairs: &mut [[u64; 2]], sums: &mut [u64], rounds: u64) {
        let (pair, sum) = (&mut pairs[thread.index()], &mut sums[thread.index()]);
        for _ in 0..=rounds {
            let chosen = if thread.index() == 1 { &mut pair[1] } else { &mut pair[0] };
            *sum += *chosen;
            pair[1] += 10;
        }
    }
    let (stream, mut sums) = (device.stream()?, device.zeros(2)?);
    stream.launch(2, follow(&mut stream.upload(&[[1, 2]; 2])?, &mut sums, 2))?;
    ensure!(stream.download(&sums)? == [3, 2 + 12 + 22]);
    Ok(())
}

fn a_choice_of_buffers_reads_what_was_just_written(device: &Device) -> Result<()> {
    #[kernel]
    fn choose(thread: Thread, inputs: &[[i8; 2]], states: &mut [[i8; 2]]) {
        let (input, state) = (&inputs[thread.index()], &mut states[thread.index()]);
        state[0] = state[0].wrapping_add(1);
        state[1] = if input[1] == 1 { state[0] } else { input[0] };
    }
    let stream = device.stream()?;
    let mut states = stream.upload(&[[5, 0]; 2])?;
    stream.launch(2, choose(&stream.upload(&[[9, 0], [9, 1]])?, &mut states))?;
    ensure!(stream.download(&states)? == [[6, 9], [6, 6]]);
    Ok(())
}

fn extreme_constants_are_like_variables(device: &Device) -> Result<()> {
    const EXTREMES: [f32; 6] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e19, -3e9];
    #[device]
    fn functions<T: Float>(x: f32) -> [T; 12] {
        let (x, three) = (x.cast::<T>(), 3.cast::<T>());
        [
            x.floor(),
            x.ceil(),
            x.trunc(),
            x.round(),
            x.round_ties_even(),
            x % three,
            x.exp(),
            x.exp2(),
            x.ln(),
            x.sin(),
            x.tanh(),
            three.powf(x),
        ]
    }
    #[kernel]
    fn of_constants<T: Float>(out: &mut [[T; 12]]) {
        #[unroll]
        for at in 0..EXTREMES.len() {
            out[at] = functions(EXTREMES[at]);
        }
    }
    #[kernel]
    fn of_variables<T: Float>(thread: Thread, x: &[f32], out: &mut [[T; 12]]) {
        out[thread.index()] = functions(x[thread.index()]);
    }
    fn check<T: Float>(device: &Device) -> Result<()> {
        let folded = output(device, EXTREMES.len(), |stream, out| stream.launch(1, of_constants::<T>(out)))?;
        let computed = output(device, EXTREMES.len(), |stream, out| {
            stream.launch(EXTREMES.len(), of_variables::<T>(&stream.upload(&EXTREMES)?, out))
        })?;
        for ((x, folded), computed) in EXTREMES.into_iter().zip(folded).zip(computed) {
            let is_near = |(a, b): (&T, &T)| a == b || a.is_nan() && b.is_nan() || (*a - *b).abs() < 1e-4.cast();
            ensure!(folded.iter().zip(&computed).all(is_near), "of {x}: {folded:?}, and not {computed:?}");
            ensure!(folded[..5].iter().all(|whole| is_near((whole, &x.cast()))), "{x} rounds to {folded:?}");
        }
        Ok(())
    }
    check::<f32>(device).and_then(|()| check::<f64>(device))
}

fn tiny_multiples_leave_no_remainder(device: &Device) -> Result<()> {
    #[kernel]
    fn remainders<T: Scalar>(thread: Thread, pairs: &[[T; 2]], out: &mut [T]) {
        let [a, b] = pairs[thread.index()];
        out[thread.index()] = a % b;
    }
    fn check<T: Scalar>(device: &Device, least_normal: T) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(1);
        let pairs = [1.0, -1.0, 2.0, -2.0].repeat(256).into_iter().map(|times: f64| {
            let divisor = least_normal * (2.0 * random.f64() + 0.01).cast();
            [divisor * times.cast(), divisor]
        });
        let pairs: Vec<_> = pairs.collect();
        let found = output(device, 1024, |stream, out| stream.launch(1024, remainders(&stream.upload(&pairs)?, out)))?;
        let bits = |rest: T| rest.cast::<f64>().to_bits();
        ensure_same(&Vec::from_iter(found.into_iter().map(bits)), &[0.0_f64, -0.0].map(f64::to_bits).repeat(512))
    }
    check(device, f32::MIN_POSITIVE)?;
    if device.info().capabilities().f64 { check(device, f64::MIN_POSITIVE) } else { Ok(()) }
}

fn a_constant_zero_keeps_infinities_and_signs(device: &Device) -> Result<()> {
    #[device]
    fn with_zero(x: f32) -> [u32; 7] {
        let zeros = [0.0; 8];
        [x * 0.0, x * -0.0, x / 0.0, 0.0 / x, x + 0.0, 0.0 - x, x.mul_add(1.0, zeros[5])]
            .map(|result| if result.is_nan() { u32::MAX } else { result.to_bits() })
    }
    #[kernel]
    fn apply(thread: Thread, x: &[f32], out: &mut [[u32; 7]]) {
        out[thread.index()] = with_zero(x[thread.index()]);
    }
    let x = [0.0, -0.0, 1.0, -2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let out = output(device, x.len(), |stream, out| stream.launch(x.len(), apply(&stream.upload(&x)?, out)))?;
    ensure_same(&out, &x.map(with_zero))
}

fn a_choice_of_negative_zero_leaves_the_other_zero(device: &Device) -> Result<()> {
    #[device]
    fn limited(x: f32, form: usize) -> u32 {
        let (zero, mut least) = (0.0_f32, -0.0);
        if x < least {
            least = x;
        }
        let forms = [
            if x < 0.0 { -0.0 } else { x },
            if x > -0.0 { -0.0 } else { x },
            if zero <= x { x } else { -zero },
            x.clamp(-0.0, 1.0),
            x.clamp(-1.0, -zero),
            least,
        ];
        forms[form].to_bits()
    }
    #[kernel]
    fn apply<const FORM: usize>(thread: Thread, x: &[f32], out: &mut [u32]) {
        out[thread.index()] = limited(x[thread.index()], FORM);
    }
    let x = [0.0, -0.0, 0.5, -0.5];
    seq_macro::seq!(FORM in 0..6 {
        let out = output(device, x.len(), |stream, out| stream.launch(x.len(), apply::<FORM>(&stream.upload(&x)?, out)))?;
        ensure_same(&out, &x.map(|x| limited(x, FORM)))?;
    });
    Ok(())
}
