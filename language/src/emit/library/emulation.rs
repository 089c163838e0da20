//! Rust's exact `f32` operations, on a device that flushes subnormals or does not round division correctly.
//!
//! Each takes the hardware's result if flushing cannot have changed it, and otherwise that of `soft_float`. None counts on
//! being flushed, as OpenCL lets a driver flush some operands and results and keep others.

use super::Emitter;
use crate::base::Features;
use crate::base::ScalarKind::{self, F32, F64};
use crate::base::syntax::Binary::{self, *};
use crate::ir::FloatIntrinsic::{self, *};
use indoc::formatdoc;

/// The least normal number.
pub(super) const NORMAL: &str = "0x1p-126f";
/// A sum this large is not changed by a subnormal term.
const ABSORBING: &str = "0x1p-100f";

const ONE: &str = "f32 a";
const TWO: &str = "f32 a, f32 b";

impl Emitter<'_> {
    fn emulates(&self, feature: Features, kind: ScalarKind) -> bool {
        kind == F32 && !self.program.needs.fast_math && !self.target.has(feature)
    }

    pub(in crate::emit) fn emulates_subnormals(&self, kind: ScalarKind) -> bool {
        self.emulates(Features::SUBNORMALS, kind)
    }

    /// The text of an operation on two floats, each of which is a name or a call.
    pub(super) fn float_operation(&mut self, left: &str, operator: Binary, right: &str, kind: ScalarKind) -> String {
        match self.emulated_operator(operator, kind) {
            Some(function) => format!("{function}({left}, {right})"),
            None => format!("{left} {} {}", operator.symbol(), self.comparand(operator, right, kind)),
        }
    }

    /// `None` where C's operator will do.
    pub(in crate::emit) fn emulated_operator(&mut self, operator: Binary, kind: ScalarKind) -> Option<String> {
        if operator == Div && self.emulates(Features::EXACT_DIVISION, kind) {
            return Some(self.soft_quotient());
        }
        if !self.emulates_subnormals(kind) {
            return None;
        }
        let (name, abs): (&str, _) = (operator.into(), self.c_math("fabs", F32));
        let slow = match operator {
            Add => format!("{}(a, 1.0f, b)", self.soft_mul_add()),
            Sub => format!("{}(b, -1.0f, a)", self.soft_mul_add()),
            Mul => format!("{}(a, b, {}(0x80000000u))", self.soft_mul_add(), self.from_bits(F32)),
            Div => {
                let (is_subnormal, body) = (self.is_subnormal(), format!("return {}(a, b);", self.soft_quotient()));
                let slow = self.define_as(self.c.cold_function, "f32", "cold_div", F32, TWO, &body);
                let body =
                    format!("f32 r = a / b;\nreturn {abs}(r) >= {NORMAL} && !{is_subnormal}(b) ? r : {slow}(a, b);");
                return Some(self.define("f32", name, F32, TWO, &body));
            }
            Rem => return Some(self.soft_remainder()),
            Eq | Ne | Lt | Le | Gt | Ge => return Some(self.emulated_comparison(operator)),
            BitAnd | BitOr | BitXor | Shl | Shr => unreachable!("floats have no such operator"),
        };
        let body = format!("f32 r = a {} b;\nreturn {} ? r : {slow};", operator.symbol(), self.is_sure(operator));
        Some(self.define("f32", name, F32, TWO, &body))
    }

    /// While the kernel speculates: the hardware's sum or product, with a note if it may be wrong.
    pub(in crate::emit) fn guessed_operator(&mut self, operator: Binary, kind: ScalarKind) -> Option<String> {
        (self.is_speculating && kind == F32 && matches!(operator, Add | Sub | Mul)).then(|| {
            let body =
                format!("f32 r = a {} b;\n*in_doubt |= !{};\nreturn r;", operator.symbol(), self.is_sure(operator));
            self.define(
                "f32",
                &format!("guess_{}", <&str>::from(operator)),
                F32,
                "f32 a, f32 b, boolean* in_doubt",
                &body,
            )
        })
    }

    /// Whether flushing cannot have changed `r`. A NaN fails too, as it must: infinity times a flushed number is one.
    fn is_sure(&self, operator: Binary) -> String {
        format!("({}(r) >= {})", self.c_math("fabs", F32), if operator == Mul { NORMAL } else { ABSORBING })
    }

    /// All in integers. A compiler turns a choice by a comparison of floats into a `min` or `max`, which flushes.
    fn emulated_comparison(&mut self, operator: Binary) -> String {
        let (bits, symbol) = (self.to_bits(F32), operator.symbol());
        let body = formatdoc!(
            "
            u32 x = {bits}(a), y = {bits}(b);
            i32 left = (i32)(x >> 31 ? 0x80000000u - x : x), right = (i32)(y >> 31 ? 0x80000000u - y : y);
            return x << 1 > 0xff000000u || y << 1 > 0xff000000u ? {} : left {symbol} right;",
            u8::from(operator == Ne)
        );
        self.define("boolean", operator.into(), F32, TWO, &body)
    }

    /// A GPU may flush even as it changes a sign.
    pub(in crate::emit) fn emulated_negation(&mut self) -> String {
        let body = format!("return {}({}(a) ^ 0x80000000u);", self.from_bits(F32), self.to_bits(F32));
        self.define("f32", "neg", F32, ONE, &body)
    }

    /// Gives a subnormal a normal size, for a function that sees only its sign and that it is not zero.
    pub(super) fn lifted(&mut self) -> String {
        let (is_subnormal, bits, float) = (self.is_subnormal(), self.to_bits(F32), self.from_bits(F32));
        self.define(
            "f32",
            "lifted",
            F32,
            ONE,
            &format!("return {is_subnormal}(a) ? {float}({bits}(a) | 0x800000u) : a;"),
        )
    }

    /// `None` where the device's own function will do.
    pub(super) fn emulated_intrinsic(&mut self, intrinsic: FloatIntrinsic, kind: ScalarKind) -> Option<String> {
        if intrinsic == Sqrt && self.emulates(Features::EXACT_DIVISION, kind) {
            return Some(self.soft_root());
        }
        if !self.emulates_subnormals(kind) {
            return None;
        }
        let (bits, float, is_subnormal) = (self.to_bits(F32), self.from_bits(F32), self.is_subnormal());
        let (parameters, body) = match intrinsic {
            Abs => (ONE, format!("return {float}({bits}(a) & 0x7fffffffu);")),
            Copysign => (TWO, format!("return {float}(({bits}(a) & 0x7fffffffu) | ({bits}(b) & 0x80000000u));")),
            Floor | Ceil | Trunc | Round | RoundTiesEven => {
                (ONE, format!("return {}({}(a));", self.device_function(intrinsic, F32), self.lifted()))
            }
            // A subnormal's bits count units of 2^-149.
            Sqrt => {
                let (sqrt, lifted) = (self.device_function(Sqrt, F32), self.lifted());
                let root =
                    format!("{sqrt}(is_small ? (f32)(2 * {bits}(a)) : {lifted}(a)) * (is_small ? 0x1p-75f : 1.0f)");
                (ONE, format!("boolean is_small = {bits}(a) - 1 < 0x7fffffu;\nreturn {root};"))
            }
            // Even beside a large product, a subnormal addend can break a tie.
            MulAdd => {
                let (fma, abs, slow) =
                    (self.device_function(MulAdd, F32), self.c_math("fabs", F32), self.soft_mul_add());
                let body = formatdoc!(
                    "
                    f32 r = {fma}(a, b, c);
                    return ({abs}(r) >= {NORMAL}) & !({is_subnormal}(a) | {is_subnormal}(b) | {is_subnormal}(c)) ? r : {slow}(a, b, c);"
                );
                ("f32 a, f32 b, f32 c", body)
            }
            _ => self.subnormal_math(intrinsic)?,
        };
        Some(self.define("f32", &format!("emulated_{}", <&str>::from(intrinsic)), F32, parameters, &body))
    }

    /// Widens an argument of `printf`, which would flush it. A kernel that prints need not have `f64` declared.
    pub(in crate::emit) fn emulated_promotion(&mut self, kind: ScalarKind) -> Option<String> {
        (self.emulates_subnormals(kind) && self.target.has(Features::F64)).then(|| {
            let body = self.emulated_cast(F64);
            self.define("double", "promoted", F32, ONE, &body)
        })
    }

    /// The body of a cast between `f32` and `f64`.
    pub(super) fn emulated_cast(&mut self, to: ScalarKind) -> String {
        let (bits, float) = (self.to_bits(F32), self.from_bits(F32));
        if to == F64 {
            let size = format!("(double)({bits}(a) & 0x7fffffu) * ({bits}(a) >> 31 ? -0x1p-149 : 0x1p-149)");
            return format!("return {}(a) ? {size} : (double)a;", self.is_subnormal());
        }
        let sign = format!("(u32)({}(a) >> 63) << 31", self.to_bits(F64));
        format!("return fabs(a) < 0x1p-126 ? {float}({sign} | (u32)rint(fabs(a) * 0x1p149)) : (f32)a;")
    }
}
