//! Keeps the inexact functions within their bounds where the device would flush an operand or the result.
//!
//! Each moves its problem into the normal range, and leaves the rest to the device's own function.

use super::Emitter;
use super::emulation::NORMAL;
use crate::base::ScalarKind::F32;
use crate::base::syntax::Binary;
use crate::ir::FloatIntrinsic::{self, *};
use indoc::formatdoc;
use std::f64::consts::{LN_2, LOG10_2};

/// Below this, a function that passes through the origin with a slope of one is its argument.
const SMALL: &str = "0x1p-60f";

impl Emitter<'_> {
    fn exact_operator(&mut self, operator: Binary) -> String {
        self.emulated_operator(operator, F32).expect("subnormals are emulated")
    }

    /// The parameters and the body, or `None` for a function that flushing does not change.
    pub(super) fn subnormal_math(&mut self, intrinsic: FloatIntrinsic) -> Option<(&'static str, String)> {
        let (bits, is_subnormal, abs) = (self.to_bits(F32), self.is_subnormal(), self.c_math("fabs", F32));
        // A subnormal's size, in units of 2^-149.
        let units = format!("(f32)({bits}(a) & 0x7fffffu)");
        let own = self.device_function(intrinsic, F32);
        let body = match intrinsic {
            Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh | ExpM1 | Ln1p => {
                format!("return {abs}(a) < {SMALL} ? a : {own}(a);")
            }
            Ln | Log2 | Log10 => {
                let of_two = if intrinsic == Log2 {
                    1.0
                } else if intrinsic == Ln {
                    LN_2
                } else {
                    LOG10_2
                };
                formatdoc!(
                    "
                    boolean is_small = {bits}(a) - 1 < 0x7fffffu;
                    return {own}(is_small ? {units} : {}(a)) - (is_small ? {:?}f : 0.0f);",
                    self.lifted(),
                    (149.0 * of_two) as f32
                )
            }
            Cbrt => formatdoc!(
                "
                boolean is_small = {is_subnormal}(a);
                return {own}(is_small ? 2 * {units} : a) * (!is_small ? 1.0f : {bits}(a) >> 31 ? -0x1p-50f : 0x1p-50f);"
            ),
            Exp | Exp2 => {
                let (least, step) = if intrinsic == Exp { (-87, (-64_f64).exp()) } else { (-125, (-64_f64).exp2()) };
                let mul = self.exact_operator(Binary::Mul);
                format!(
                    "f32 r = {own}(a < {least} ? a + 64 : a);\nreturn a < {least} ? {mul}(r, {:?}f) : r;",
                    step as f32
                )
            }
            Hypot | Atan2 | Powf => return Some(("f32 a, f32 b", self.subnormal_math_of_two(intrinsic, &own))),
            Cos | Acos | Cosh | Acosh | IsFinite | IsInfinite | IsSignNegative | Min | Max | Powi => return None,
            Abs | Copysign | Floor | Ceil | Trunc | Round | RoundTiesEven | MulAdd | Sqrt => {
                unreachable!("`emulation` has the exact functions")
            }
        };
        Some(("f32 a", body))
    }

    fn subnormal_math_of_two(&mut self, intrinsic: FloatIntrinsic, own: &str) -> String {
        let (mul, lifted, abs) = (self.exact_operator(Binary::Mul), self.lifted(), self.c_math("fabs", F32));
        // PoCL scales huge operands by a subnormal.
        let scaled = formatdoc!(
            "
            boolean is_small = {abs}(a) < {SMALL} && {abs}(b) < {SMALL}, is_huge = {abs}(a) > 0x1p100f || {abs}(b) > 0x1p100f;
            f32 scale = is_small ? 0x1p100f : 0x1p-30f, inverse = is_small ? 0x1p-100f : 0x1p30f;
            if (is_small || is_huge) {{ a = {mul}(a, scale); b = {mul}(b, scale); }}"
        );
        match intrinsic {
            Hypot => format!("{scaled}\nf32 r = {own}(a, b);\nreturn is_small || is_huge ? {mul}(r, inverse) : r;"),
            Atan2 => formatdoc!(
                "
                {scaled}
                return {abs}(a) < b * 0x1p-30f ? {}(a, b) : {own}({lifted}(a), {lifted}(b));",
                self.exact_operator(Binary::Div)
            ),
            // A result that is too small is the square of one that is not.
            _ => formatdoc!(
                "
                b = {lifted}(b);
                if ({}(a)) return {mul}({own}({mul}(a, 0x1p32f), b), {}(-32 * b));
                f32 r = {own}(a, b);
                if (!({abs}(r) < {NORMAL}) || {abs}(b) < 0.5f) return r;
                f32 root = {own}({abs}(a), b / 2);
                return {mul}(root, {}(root, r));",
                self.is_subnormal(),
                self.c_math("exp2", F32),
                self.float_intrinsic(Copysign, F32)
            ),
        }
    }
}
