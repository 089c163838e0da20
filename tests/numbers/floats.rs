//! The floats' exact operations, bit for bit.

#![allow(clippy::unnecessary_cast, reason = "each type is also converted to itself")]

use crate::support::{checks::ensure_same, output};
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    of_f16,
    of_bf16,
    of_f32,
    of_f64,
    f16_to_f64,
    f32_to_f64,
    every_f16_widens_exactly_and_every_tie_rounds_to_even,
    fast_math_is_close_and_checked
];

macro_rules! float {
    ($name:ident: $type:ty, |$a:ident| $($more:expr,)*) => {
        table! { $name: $type, |$a, b, c, n|
            $a + b, $a - b, $a * b, $a / b, $a % b, -$a,
            $a == b, $a != b, $a < b, $a <= b, $a > b, $a >= b,
            { let mut x = $a; x += b; x }, { let mut x = $a; x -= b; x }, { let mut x = $a; x *= b; x },
            { let mut x = $a; x /= b; x }, { let mut x = $a; x %= b; x },
            // What a compiler is tempted to fuse, reorder or simplify.
            $a * b + c, c - $a * b, $a + b + c, $a / b / c, $a + <$type>::ZERO, $a * <$type>::ZERO, $a + b - b,
            $a / 3_u8.cast::<$type>(), <$type>::ONE / $a.sqrt(),

            $a.cast::<u8>(), $a.cast::<u16>(), $a.cast::<u32>(), $a.cast::<u64>(), $a.cast::<usize>(),
            $a.cast::<i8>(), $a.cast::<i16>(), $a.cast::<i32>(), $a.cast::<i64>(), $a.cast::<isize>(),
            $a.cast::<f16>(), $a.cast::<bf16>(), $a.cast::<f32>(), $a.to_f32(),
            <$type>::from_f32($a.to_f32() * 1.3), $a.to_bits(), <$type>::from_bits($a.to_bits().rotate_left(n)),

            $a.min(b), $a.max(b), $a.clamp(b, c), (b..c).contains(&$a),
            $a.wrapping_add(b), $a.wrapping_sub(b), $a.wrapping_mul(b),
            $a.sqrt(), $a.mul_add(b, c), $a.mul_add(b, -($a * b)), $a.recip(), $a.abs(), $a.signum(), $a.copysign(b),
            $a.floor(), $a.ceil(), $a.trunc(), $a.round(), $a.round_ties_even(), $a.fract(),
            $a.rem_euclid(b), $a.div_euclid(b), $a.to_degrees(), $a.to_radians(), $a.powi(0), $a.powi(2), $a.powi(-1),
            $a.is_nan(), $a.is_finite(), $a.is_infinite(), $a.is_sign_positive(), $a.is_sign_negative(),
            $($more,)*
        }
    };
}

macro_rules! primitive {
    ($name:ident: $type:ty) => {
        float! { $name: $type, |a|
            a as u8, a as u16, a as u32, a as u64, a as usize, a as i8, a as i16, a as i32, a as i64, a as isize,
            a as f32, a as i32 as $type, a as i64 as $type, <$type>::from(a > 1.0),
        }
    };
}

float!(of_f16: f16, |a| f32::from(a),);
float!(of_bf16: bf16, |a| f32::from(a),);
primitive!(of_f32: f32);
primitive!(of_f64: f64);

// Apart, so that a device without `f64` runs all the rest.
table! { f16_to_f64: f16, |a, _b, _c, _n| a.to_f64(), a.cast::<f64>(), f64::from(a), }
table! { f32_to_f64: f32, |a, _b, _c, _n| a as f64, a.cast::<f64>(), f64::from(a), a as f64 as f32, }

fn every_f16_widens_exactly_and_every_tie_rounds_to_even(device: &Device) -> Result<()> {
    #[device]
    fn convert(bits: u16) -> [u32; 4] {
        let wide = f16::from_bits(bits).to_f32();
        let next = f16::from_bits(bits.wrapping_add(1)).to_f32();
        let tie = ((wide + next) / 2.0).to_bits();
        if wide.is_nan() {
            return [0; 4];
        }
        let mut results = [wide.to_bits(), 0, 0, 0];
        if next.is_finite() {
            for offset in 0..3 {
                results[offset as usize + 1] = f16::from_f32(f32::from_bits(tie + offset - 1)).to_bits().into();
            }
        }
        results
    }
    #[kernel]
    fn convert_all(thread: Thread, out: &mut [[u32; 4]]) {
        out[thread.index()] = convert(thread.index() as u16);
    }
    let expected: Vec<_> = (0..=u16::MAX).map(convert).collect();
    ensure_same(&output(device, expected.len(), |stream, out| stream.launch(out.len(), convert_all(out)))?, &expected)
}

fn fast_math_is_close_and_checked(device: &Device) -> Result<()> {
    #[device]
    fn formula(index: usize) -> (f32, i32) {
        let x = 0.5 + index as f32 / 64.0;
        let float = x.sqrt() * x + x.exp() / x + x.sin() + x.cos() + x.ln() + x.powf(1.5);
        (float, (16_777_217 + index as i32) / -3 % 1000)
    }
    #[kernel(fast_math)]
    fn rough(thread: Thread, floats: &mut [f32], integers: &mut [i32]) {
        (floats[thread.index()], integers[thread.index()]) = formula(thread.index());
    }
    let (stream, mut floats, mut integers) = (device.stream()?, device.zeros(128)?, device.zeros(128)?);
    stream.launch(128, rough(&mut floats, &mut integers))?;
    for (index, actual) in stream.download(&floats)?.into_iter().zip(stream.download(&integers)?).enumerate() {
        let expected = formula(index);
        ensure!((actual.0 / expected.0 - 1.0).abs() < 1e-3 && actual.1 == expected.1, "{actual:?} for {expected:?}");
    }
    stream.launch(129, rough(&mut floats, &mut integers))?;
    let fault = crate::support::checks::expect_fault(stream.synchronize())?;
    ensure!(fault.index_and_length() == Some((128, 128)), "{fault}");
    Ok(device.clear_fault()?)
}
