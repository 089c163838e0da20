//! The integers' operations, bit for bit.

#![allow(clippy::unnecessary_cast, clippy::useless_conversion, reason = "each type is also converted to itself")]

use ambidex::prelude::*;

cases![of_u8, of_u16, of_u32, of_u64, of_usize, of_i8, of_i16, of_i32, of_i64, of_isize, to_f64];

macro_rules! integer {
    ($name:ident: $type:ty, |$a:ident, $b:ident| $($more:expr,)*) => {
        table! { $name: $type, |$a, $b, c, n|
            $a + $b, $a - $b, $a * $b, $a / $b, $a % $b, $a & $b, $a | $b, $a ^ $b, !$a,
            $a << $b, $a >> $b, $a << n, $a >> n, n << $a, n >> $a,
            $a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b,
            { let mut x = $a; x += $b; x }, { let mut x = $a; x -= $b; x }, { let mut x = $a; x *= $b; x },
            { let mut x = $a; x /= $b; x }, { let mut x = $a; x %= $b; x }, { let mut x = $a; x &= $b; x },
            { let mut x = $a; x |= $b; x }, { let mut x = $a; x ^= $b; x }, { let mut x = $a; x <<= n; x },
            { let mut x = $a; x >>= n; x },
            // C would carry these out in `int`, and never drop the high bits.
            $a.wrapping_mul($b) >> 1, !$a > $b, ($a << 3) / 3,

            $a as u8, $a as u16, $a as u32, $a as u64, $a as usize, $a as i8, $a as i16, $a as i32, $a as i64,
            $a as isize, $a as f32,
            // What a compiler is tempted to cancel.
            $a as f32 as $type, $a as f32 as i64, $a as f32 as u64, $a as f32 as i32,
            ($a < $b) as $type, <$type>::from($a < $b),
            $a.cast::<u8>(), $a.cast::<i64>(), $a.cast::<f16>(), $a.cast::<f32>(),

            $a.min($b), $a.max($b), $a.clamp($b, c), std::cmp::min($a, $b), std::cmp::max($a, $b),
            ($b..c).contains(&$a), ($b..=c).contains(&$a),
            $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_div($b), $a.wrapping_rem($b),
            $a.wrapping_neg(), $a.wrapping_shl(n), $a.wrapping_shr(n), $a.wrapping_pow(n),
            $a.checked_add($b), $a.checked_sub($b), $a.checked_mul($b), $a.checked_div($b), $a.checked_rem($b),
            $a.checked_neg(), $a.checked_shl(n), $a.checked_shr(n), $a.checked_pow(n),
            $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_pow(n),
            $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b),
            $a.pow(n), $a.div_euclid($b), $a.rem_euclid($b), $a.abs_diff($b), $a.ilog2(),
            $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(),
            $a.trailing_ones(), $a.rotate_left(n), $a.rotate_right(n), $a.swap_bytes(), $a.reverse_bits(),
            $($more,)*
        }
    };
}

macro_rules! unsigned {
    ($name:ident: $type:ty => $($wider:ty),*) => {
        integer! { $name: $type, |a, b|
            a.div_ceil(b), a.next_multiple_of(b), a.is_multiple_of(b), a.is_power_of_two(), a.next_power_of_two(),
            a.isqrt(), a.midpoint(b),
            $(<$wider>::from(a), { let wide: $wider = a.into(); wide },)*
        }
    };
}

macro_rules! signed {
    ($name:ident: $type:ty => $($wider:ty),*) => {
        integer! { $name: $type, |a, b|
            -a, a.abs(), a.wrapping_abs(), a.checked_abs(), a.saturating_abs(), a.saturating_neg(), a.unsigned_abs(),
            a.cast_unsigned(), a.signum(), a.is_positive(), a.is_negative(),
            $(<$wider>::from(a), { let wide: $wider = a.into(); wide },)*
        }
    };
}

unsigned!(of_u8: u8 => u16, u32, u64, usize, i16, i32, i64, isize, f16, f32);
unsigned!(of_u16: u16 => u32, u64, usize, i32, i64, f32);
unsigned!(of_u32: u32 => u64, i64);
unsigned!(of_u64: u64 => u64);
unsigned!(of_usize: usize => usize);
signed!(of_i8: i8 => i16, i32, i64, isize, f16, f32);
signed!(of_i16: i16 => i32, i64, isize, f32);
signed!(of_i32: i32 => i64);
signed!(of_i64: i64 => i64);
signed!(of_isize: isize => isize);

// Apart, so that a device without `f64` runs all the rest.
table! { to_f64: u64, |a, _b, _c, _n|
    a as f64, a as usize as f64, a as i64 as f64, a as isize as f64, a as f64 as u64, a as i64 as f64 as i64,
    a as u8 as f64, a as u16 as f64, a as u32 as f64, a as i8 as f64, a as i16 as f64, a as i32 as f64,
    a.cast::<f64>(), (a as i64).cast::<f64>(), (a as u32).cast::<f64>(), (a as i8).cast::<f64>(),
    f64::from(a as u8), f64::from(a as u16), f64::from(a as u32), f64::from(a as i8), f64::from(a as i16), f64::from(a as i32),
    { let wide: f64 = (a as u32).into(); wide }, { let wide: f64 = (a as i16).into(); wide },
}
