#![allow(clippy::op_ref, reason = "the operators of references are tested too")]

use ambidex::prelude::*;
use glam::*;

cases![vec2, vec3, vec3a, vec4, dvec2, dvec3, dvec4, ivec2, ivec3, ivec4, uvec2, uvec3, uvec4];

/// `$usual` is how the type agrees with glam where the order of operations matters.
macro_rules! vector {
    ($name:ident: $type:ident $part:ty, $usual:ident, |$a:ident, $b:ident, $c:ident, $s:ident| $($more:tt)*) => {
        table! { $name: $part, |input| {
                let [$a, $b, $c] = [0, 1, 2].map(|at| $type::from_slice(&input[at]));
                let $s = input[2][15];
                let (less, equal) = ($b.cmplt($c), $b.cmpeq($c));
            }
            Exact [
                $a + $b, $a - $b, $a * $b, $a / $b, &$a + &$b, $a * &$b, $a + $s, $a - $s, $a * $s, $a / $s, $s + $a,
                $s * $a, $s / $a, { let mut x = $a; x += $b; x -= $s; x *= $c; x /= $s; x }, $a == $b, $a != $a.with_x($a.x),
                $type::splat($s), $type::from_array($a.to_array()), $type::from($a.to_array()), $type::ONE, $type::Y,
                $a[1], { let mut x = $a; x[0] = $s; x.y += $s; x }, $a.map(|part| part * $s), $a.with_x($s), $a.with_y($s),
                $type::select(less, $a, $b), $a.min($b), $a.max($b), $a.clamp($b.min($c), $b.max($c)), $a.min_element(),
                $a.max_element(), less, equal, $b.cmpne($c), $b.cmple($c), $b.cmpgt($c), $b.cmpge($c), less.any(), less.all(),
                less.test(1), less | equal, less & !equal, less ^ equal, less == equal, [$a, $b, $c].iter().sum::<$type>(),
            ]
            // With SIMD, glam's remainder has the sign of the divisor.
            $usual [($a * $a) % ($b * $b), ($a * $a) % ($s * $s), $a.dot($b), $a.length_squared(), $a.element_sum(), $a.element_product(),]
            $($more)*
        }
    };
}

macro_rules! float {
    ($name:ident: $type:ident $part:ty, $usual:ident, |$a:ident, $b:ident, $s:ident| $($more:tt)*) => {
        vector! { $name: $type $part, $usual, |$a, $b, c, $s|
            Exact [
                -$a, $s - $a, $a.abs(), $a.signum(), $a.floor(), $a.fract(), $a.fract_gl(), $a.recip(),
                $a.abs().sqrt(), $a.copysign($b), $a.mul_add($b, c), $a.is_finite(), ($a / 0.0).is_finite(), $a.is_nan(),
                $a.with_y(<$part>::NAN).is_nan(), $a.abs_diff_eq($b, 3.0), ($a * 0.0).normalize_or($b),
                ($a * 0.0).normalize_or_zero(), ($a * 0.0).try_normalize().is_none(),
            ]
            $usual [
                $a.ceil(), $a.trunc(), $a.round(), $a.rem_euclid($b), $a.distance_squared($b), $a.length(), $a.length_recip(), $a.distance($b),
                $a.normalize(), $a.normalize_or_zero(), $a.try_normalize().unwrap(), $a.project_onto($b), $a.reject_from($b),
                $a.lerp($b, $s), $a.midpoint($b), $a.clamp_length_max($s.abs()), $a.reflect($b.normalize()),
                $a.normalize().refract($b.normalize(), $s.abs()),
            ]
            Close [$a.exp(), $a.exp2(), $a.abs().ln(), $a.abs().log2(), $a.sin(), $a.cos(), $a.abs().powf($s),]
            $($more)*
        }
    };
}

macro_rules! integer {
    ($name:ident: $type:ident $part:ty, |$a:ident, $b:ident, $s:ident| $($more:expr,)*) => {
        vector! { $name: $type $part, Exact, |$a, $b, c, $s|
            Exact [
                $a & $b, $a | $s, $a ^ $b, !$a, $a << 3, $a >> 1_u8, { let mut x = $a; x <<= 2; x }, $a.wrapping_add(!$b),
                $b.wrapping_sub($a), (!$a).wrapping_mul(c), $($more,)*
            ]
        }
    };
}

float! { vec2: Vec2 f32, Exact, |a, b, s|
    Exact [Vec2::new(s, a.x), a.extend(s), a.perp(), a.perp_dot(b), a.rotate(b), a.as_ivec2(), a.as_uvec2(), BVec2::new(s < 0.0, true),]
    Close [Vec2::from_angle(s), a.to_angle(),]
}
float! { vec3: Vec3 f32, Exact, |a, b, s|
    Exact [a % b, Vec3::new(s, a.x, b.z), a.cross(b), a.with_z(s), a.extend(s), a.truncate(), a.as_ivec3(), a.as_uvec3(), BVec3::splat(s < 0.0),]
}
float! { vec3a: Vec3A f32, Portable, |a, b, s| Exact [Vec3A::new(s, a.x, b.z), a.cross(b), a.extend(s), a.truncate(),] }
float! { vec4: Vec4 f32, Portable, |a, b, s|
    Exact [Vec4::new(s, a.x, b.z, a.w), a.with_z(s), a.with_w(s), a.truncate(), a.as_ivec4(), a.as_uvec4(),]
}
float! { dvec2: DVec2 f64, Exact, |a, b, s| Exact [a.as_vec2().as_dvec2(), a.rotate(b), a.extend(s),] }
float! { dvec3: DVec3 f64, Exact, |a, b, s| Exact [a.as_vec3().as_dvec3(), a.cross(b), a.extend(s),] }
float! { dvec4: DVec4 f64, Exact, |a, b, s| Exact [a.as_vec4().as_dvec4(), b.with_w(s).truncate(),] }
integer! { ivec2: IVec2 i32, |a, b, s| -a, a.abs(), a.signum(), a.rem_euclid(b), a.distance_squared(b), a.perp(), a.rotate(b), a.as_vec2(), }
integer! { ivec3: IVec3 i32, |a, b, s| -a, a.cross(b), a.extend(s), a.as_vec3(), a.as_uvec3(), }
integer! { ivec4: IVec4 i32, |a, b, s| -a, a.truncate(), a.as_vec4(), }
integer! { uvec2: UVec2 u32, |a, b, s| a.extend(s), a.as_ivec2(), }
integer! { uvec3: UVec3 u32, |a, b, s| a.truncate(), a.as_vec3(), }
integer! { uvec4: UVec4 u32, |a, b, s| a.with_w(s), a.as_ivec4(), }
