#![allow(clippy::op_ref, reason = "the operators of references are tested too")]

use ambidex::{Complex, prelude::*};

cases![of_f32, of_f64, of_i32];

macro_rules! complex {
    ($name:ident: $part:ty, |$a:ident, $b:ident, $s:ident| $($more:tt)*) => {
        table! { $name: $part, |input| {
                let [$a, $b] = [0, 1].map(|at| Complex::new(input[at][0], input[at][1]));
                let $s = input[2][0];
            }
            Exact [
                $a + $b, $a - $b, $a * $b, $a / $b, &$a * &$b, $a - &$b, &$a / $b, $a + $s, $a - $s, $a * $s, &$a / $s,
                { let mut x = $a; x += $b; x }, { let mut x = $a; x -= &$b; x }, { let mut x = $a; x *= $b; x },
                { let mut x = $a; x /= $b; x }, { let mut x = $a; x *= $s; x }, { let mut x = $a; x += $s; x },
                $a == $b, $a == Complex { re: $a.re, im: $a.im }, Complex::<$part>::i(), Complex::<$part>::I,
                $a.norm_sqr(), $a.scale($s), $a.unscale($s), [$a, $b].iter().sum::<Complex<$part>>(),
            ]
            $($more)*
        }
    };
}

macro_rules! float {
    ($name:ident: $part:ty) => {
        complex! { $name: $part, |a, b, s|
            Exact [
                -a, s + a, s - a, s * a, s / a, a.conj(), a.inv(), a.l1_norm(), a.is_nan(), a.is_finite(),
                (a / 0.0).is_finite(), (a * 0.0 / 0.0).is_nan(),
            ]
            Close [
                a.norm(), a.arg(), a.to_polar().0, a.to_polar().1, Complex::cis(s), Complex::from_polar(s, b.re),
                a.exp(), a.ln(), Complex::new(s / 0.0, 0.0).exp(), Complex::new(s / 0.0, b.re / 0.0).exp(),
            ]
        }
    };
}

float!(of_f32: f32);
float!(of_f64: f64);
complex!(of_i32: i32, |a, b, s|);
