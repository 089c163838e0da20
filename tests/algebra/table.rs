//! Runs a list of expressions in a kernel, and compares each with the same one in plain Rust.

use crate::support::{ensure_none, output, skip_without_f64};
use ambidex::{Complex, prelude::*};
use anyhow::Result;
use glam::*;

const INPUTS: usize = 64;

/// The numbers of a result, and then zeros.
pub type Flat<T> = [T; 16];
/// The numbers that three operands are made of.
pub type Input<T> = [Flat<T>; 3];

#[device]
pub trait Flatten {
    fn flatten<T: Scalar>(self) -> Flat<T>;
}

#[device]
impl<P: Scalar, const N: usize> Flatten for [P; N] {
    fn flatten<T: Scalar>(self) -> Flat<T> {
        std::array::from_fn(|at| if at < N { self[at].cast() } else { T::ZERO })
    }
}

macro_rules! flatten {
    ($($($type:ty),* => |$it:ident| $numbers:expr;)*) => {$($(
        #[device]
        impl Flatten for $type {
            fn flatten<T: Scalar>(self) -> Flat<T> {
                let $it = self;
                $numbers.flatten()
            }
        }
    )*)*};
}
flatten! {
    f32, f64, i32, u32 => |it| [it];
    bool => |it| u32::from(it);
    Complex<f32>, Complex<f64>, Complex<i32> => |it| [it.re, it.im];
    Vec2, DVec2, IVec2, UVec2 => |it| [it.x, it.y];
    Vec3, Vec3A, DVec3, IVec3, UVec3 => |it| [it.x, it.y, it.z];
    Vec4, DVec4, IVec4, UVec4, Quat, DQuat => |it| [it.x, it.y, it.z, it.w];
    BVec2, BVec3, BVec3A, BVec4, BVec4A => |it| it.bitmask();
    Mat2, DMat2 => |it| [it.x_axis.x, it.x_axis.y, it.y_axis.x, it.y_axis.y];
    Mat3, DMat3 => |it| std::array::from_fn::<_, 9, _>(|at| it.to_cols_array_2d()[at / 3][at % 3]);
    Mat4, DMat4 => |it| std::array::from_fn::<_, 16, _>(|at| it.to_cols_array_2d()[at / 4][at % 4]);
}

/// What an expression must agree with.
#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    /// The crate, bit for bit.
    Exact,
    /// The host backend bit for bit, and the crate closely, as that uses SIMD.
    Portable,
    /// The crate closely, as each driver has its own sine and exponential.
    Close,
}

/// Declares the case `$name`. `$operands` binds names from the `Input`, and each list of expressions has its agreement.
macro_rules! table {
    ($name:ident: $part:ty, |$input:ident| { $(let $names:pat = $operands:expr;)* } $($agreement:ident [$($expression:expr,)*])*) => {
        fn $name(device: &Device) -> anyhow::Result<()> {
            use $crate::table::{Agreement, Flat, Flatten, Input};

            #[device]
            fn apply($input: &Input<$part>, out: &mut [Flat<$part>]) {
                $(let $names = $operands;)*
                let mut at = 0;
                $($(
                    out[at] = Flatten::flatten($expression);
                    at += 1;
                )*)*
                assert_eq!(at, out.len());
            }

            #[kernel]
            fn $name(thread: Thread, inputs: &[Input<$part>], out: &mut [Flat<$part>], len: usize) {
                let input = inputs[thread.index()];
                apply(&input, &mut out[thread.index() * len..][..len]);
            }

            let expressions = [$($((stringify!($expression), Agreement::$agreement),)*)*];
            $crate::table::check(device, &expressions, apply, |stream, inputs, out| {
                stream.launch(inputs.len(), $name(inputs, out, expressions.len()))
            })
        }
    };
}

/// Small enough for no product to overflow, and never zero. Some are equal, and the first operand's are the greater if
/// there is no sign.
fn inputs<T: Scalar>() -> Vec<Input<T>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let (has_fractions, has_sign) = (0.5.cast::<T>() != T::ZERO, (-1.0).cast::<T>() != T::ZERO);
    let mut number = |operand: usize| {
        let size = match (has_fractions, rng.u8(..4)) {
            (_, 0) => 2.0,
            (true, _) => 0.1 + rng.f64() * 3.0,
            (false, _) => 1.0 + rng.f64() * 20.0,
        };
        let size = if !has_sign && operand == 0 { size + 30.0 } else { size };
        if has_sign && rng.bool() { -size } else { size }.cast()
    };
    (0..INPUTS).map(|_| std::array::from_fn(|operand| std::array::from_fn(|_| number(operand)))).collect()
}

pub fn check<T: Scalar>(
    device: &Device,
    expressions: &[(&str, Agreement)],
    in_rust: fn(&Input<T>, &mut [Flat<T>]),
    launch: impl Fn(&Stream, &Slice<Input<T>>, &mut Slice<Flat<T>>) -> ambidex::Result<()>,
) -> Result<()> {
    if size_of::<T>() == 8 {
        skip_without_f64(device)?;
    }
    let (inputs, len) = (inputs::<T>(), expressions.len());
    let mut expected = vec![[T::ZERO; 16]; INPUTS * len];
    inputs.iter().zip(expected.chunks_mut(len)).for_each(|(input, out)| in_rust(input, out));
    let run = |device| output(device, INPUTS * len, |stream, out| launch(stream, &stream.upload(&inputs)?, out));
    let host = Device::open("host")?;
    let (actual, on_host) = (run(device)?, run(&host)?);

    let wide = |flat: Flat<T>| flat.map(T::cast::<f64>);
    let agrees = |at: usize| {
        let (actual, expected, on_host) = (wide(actual[at]), wide(expected[at]), wide(on_host[at]));
        let slack = expected.iter().fold(1.0, |most, number| number.abs().max(most)) * 1e-4;
        let all = |other: Flat<f64>, holds: &dyn Fn(f64, f64) -> bool| {
            actual
                .into_iter()
                .zip(other)
                .all(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) || holds(a, b))
        };
        let is_close = all(expected, &|a, b| (a - b).abs() <= slack);
        match expressions[at % len].1 {
            Agreement::Exact => all(expected, &|_, _| false),
            Agreement::Portable => is_close && all(on_host, &|_, _| false),
            Agreement::Close => is_close,
        }
    };
    let problem = |(first, (text, _)): (usize, &(&str, _))| {
        let at = (first..actual.len()).step_by(len).find(|&at| !agrees(at))?;
        Some(format!("`{text}` is {:?}, not {:?}", wide(actual[at]), wide(expected[at])))
    };
    ensure_none(&expressions.iter().enumerate().filter_map(problem).collect::<Vec<_>>())
}
