//! A choice between a number and one that has some of its bits, which LLVM gets wrong with AVX-512 unless it is steered clear.

use crate::support::checks::ensure_same;
use crate::support::output;
use ambidex::prelude::*;
use anyhow::{Context, Result};

cases![of_u32, of_i32, of_u64, signs_of_floats, a_negative_base_keeps_its_sign];

const LEN: usize = 1024;

/// Each way to join `x` and `y` has kernels of its own, so that they are simple enough to be vectorized: across threads, and along a loop.
macro_rules! check_joins {
    ($device:expr, $ty:ty, |$x:ident, $y:ident| $($joined:expr),*) => {{
        let (device, mut rng): (&Device, _) = ($device, fastrand::Rng::with_seed(1));
        // As a float, none of the products below is a NaN, whose sign may differ.
        let is_a_number = |x: &$ty| [3, 5].iter().all(|&by| !f32::from_bits(x.wrapping_mul(by) as _).is_nan());
        let mut random = std::iter::repeat_with(|| rng.u64(..) as $ty).filter(is_a_number);
        let [x, y] = [(); 2].map(|()| Vec::from_iter(random.by_ref().take(LEN)));
        $({
            #[device]
            fn choose<const KEEPS_X: bool>(x: $ty, y: $ty) -> $ty {
                let ($x, $y) = (x.wrapping_mul(3), y.wrapping_mul(5));
                if $x > $y { $joined } else if KEEPS_X { $x } else { $y }
            }
            #[kernel]
            fn choices(thread: Thread, x: &[$ty], y: &[$ty], out: &mut [$ty]) {
                let at = thread.index();
                out[at] = choose::<false>(x[at], y[at]);
                if at == 0 {
                    let (with_y, with_x) = out[LEN..].split_at_mut(LEN);
                    let len = x.len().min(y.len()).min(with_y.len()).min(with_x.len());
                    for at in 0..len {
                        with_y[at] = choose::<false>(x[at], y[at]);
                    }
                    for at in 0..len {
                        with_x[at] = choose::<true>(x[at], y[at]);
                    }
                }
            }
            let all = |choose: fn($ty, $ty) -> $ty| x.iter().zip(&y).map(move |(&x, &y)| choose(x, y));
            let expected = Vec::from_iter([choose::<false>, choose::<false>, choose::<true>].into_iter().flat_map(all));
            let out = output(device, 3 * LEN, |stream, out| {
                stream.launch(LEN, choices(&stream.upload(&x)?, &stream.upload(&y)?, out))
            })?;
            ensure_same(&out, &expected).context(stringify!($joined))?;
        })*
        Ok(())
    }};
}

fn of_u32(device: &Device) -> Result<()> {
    check_joins!(
        device,
        u32,
        |x, y| (x & 0x7fff_ffff) | (y & 0x8000_0000),
        (x & 15) ^ (y & !15),
        x ^ ((x ^ y) & 0xff10),
        x % 32 + y / 32 * 32,
        (x - x / 8 * 8) + (y - y % 8),
        (x << 28 >> 28) | (y >> 4 << 4),
        if x as u8 >= 128 { y | 128 } else { (y | 128) ^ 128 },
        if ((x as i32) < 0) == ((y as i32) < 0) { y } else { y ^ 1 << 31 },
        if ((x as i32) < 0) == ((y as i32) < 0) { y } else { y.wrapping_add(1 << 31) }
    )
}

fn of_i32(device: &Device) -> Result<()> {
    check_joins!(device, i32, |x, y| (x & 15) | (y >> 4 << 4))
}

fn of_u64(device: &Device) -> Result<()> {
    check_joins!(device, u64, |x, y| (x & !(1 << 63)) | (y & 1 << 63), x % 16 + y / 16 * 16)
}

fn signs_of_floats(device: &Device) -> Result<()> {
    #[device]
    fn float(bits: u32) -> f32 {
        f32::from_bits(bits)
    }
    check_joins!(
        device,
        u32,
        |x, y| float(x).copysign(float(y)).to_bits(),
        if float(x).is_sign_negative() { -float(y).abs() } else { float(y).abs() }.to_bits(),
        if float(x).is_sign_negative() == float(y).is_sign_negative() { float(y) } else { -float(y) }.to_bits()
    )
}

fn a_negative_base_keeps_its_sign(device: &Device) -> Result<()> {
    #[kernel]
    fn powers(thread: Thread, exponents: &[f32], base: f32, out: &mut [f32]) {
        out[thread.index()] = ambidex::math::powf(base, exponents[thread.index()]);
    }
    let out =
        output(device, 4, |stream, out| stream.launch(4, powers(&stream.upload(&[1.0, 2.0, 3.0, -1.0])?, -2.0, out)))?;
    ensure_same(&out, &[-2.0, 4.0, -8.0, -0.5])
}
