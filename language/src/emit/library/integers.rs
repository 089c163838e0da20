//! The integers' intrinsics.

use super::{Emitter, types};
use crate::base::ScalarKind;
use crate::base::syntax::Binary;
use crate::emit::types::scalar;
use crate::ir::IntegerIntrinsic::{self, *};
use crate::ir::Intrinsic;
use indoc::formatdoc;

impl Emitter<'_> {
    /// `+`, `-` or `*`.
    pub(in crate::emit) fn wrapping(&mut self, operator: Binary, kind: ScalarKind) -> String {
        let ([t, _, w], bits, symbol) = (types(kind), kind.bits(), operator.symbol());
        // NVIDIA's assembler can forget to wrap 16-bit arithmetic: it negates -32768 to 32768. Bytes use that arithmetic
        // too. This hides from the compiler that 16 bits would be enough.
        let body = match self.has_ptx() && bits < 32 {
            true => format!(
                r#"u32 r = (u32)a {symbol} (u32)b; asm("bfe.s32 %0, %0, 0, {bits};" : "+r"(r)); return ({t})r;"#
            ),
            false => format!("return ({t})(({w})a {symbol} ({w})b);"),
        };
        self.define(t, &format!("wrapping_{}", <&str>::from(operator)), kind, &format!("{t} a, {t} b"), &body)
    }

    pub(super) fn integer_intrinsic(&mut self, intrinsic: IntegerIntrinsic, kind: ScalarKind) -> String {
        let (t, result) = (scalar(kind), scalar(Intrinsic::from(intrinsic).result(kind)));
        let parameters = match intrinsic {
            Isqrt | CountOnes | LeadingZeros | SwapBytes | ReverseBits => format!("{t} a"),
            Pow | PowOverflows | RotateLeft => format!("{t} a, u32 n"),
            _ => format!("{t} a, {t} b"),
        };
        let body = self.integer_body(intrinsic, kind);
        self.define(result, intrinsic.into(), kind, &parameters, &body)
    }

    fn integer_body(&mut self, intrinsic: IntegerIntrinsic, kind: ScalarKind) -> String {
        let ([t, u, w], bits, is_signed, is_cuda) = (types(kind), kind.bits(), kind.is_signed(), self.is_cuda());
        let [min, max] = <[_; 2]>::from(kind.range()).map(|limit| self.constant(kind, limit as u64 & kind.mask()));
        let mut saturating = |test, operator, limit: String| {
            let (overflows, wrapping) = (self.integer_intrinsic(test, kind), self.wrapping(operator, kind));
            format!("return {overflows}(a, b) ? ({limit}) : {wrapping}(a, b);")
        };
        match intrinsic {
            SaturatingAdd => saturating(AddOverflows, Binary::Add, format!("b > 0 ? {max} : {min}")),
            SaturatingSub => saturating(SubOverflows, Binary::Sub, format!("b > 0 ? {min} : {max}")),
            SaturatingMul => saturating(MulOverflows, Binary::Mul, format!("(a > 0) == (b > 0) ? {max} : {min}")),
            AddOverflows if is_signed => {
                format!("{t} r = {}(a, b); return ((a ^ r) & (b ^ r)) < 0;", self.wrapping(Binary::Add, kind))
            }
            AddOverflows => format!("return ({t})(a + b) < a;"),
            SubOverflows if is_signed => {
                format!("return ((a ^ b) & (a ^ {}(a, b))) < 0;", self.wrapping(Binary::Sub, kind))
            }
            SubOverflows => "return a < b;".to_owned(),
            MulOverflows if bits == 64 && is_signed => {
                let high = if is_cuda { "__mul64hi" } else { "mul_hi" };
                format!("return {high}(a, b) != ({}(a, b) >> 63);", self.wrapping(Binary::Mul, kind))
            }
            MulOverflows if bits == 64 => {
                format!("return {}(a, b) != 0;", if is_cuda { "__umul64hi" } else { "mul_hi" })
            }
            MulOverflows if is_signed => {
                format!("return (i64)a * (i64)b != (i64){}(a, b);", self.wrapping(Binary::Mul, kind))
            }
            MulOverflows => format!("return (u64)a * (u64)b > {max};"),
            Pow => formatdoc!(
                "
                {t} power = 1;
                for (; n; n >>= 1, a = {mul}(a, a))
                    if (n & 1) power = {mul}(power, a);
                return power;",
                mul = self.wrapping(Binary::Mul, kind)
            ),
            PowOverflows => formatdoc!(
                "
                {t} power = 1;
                for (; n; n >>= 1, a = {mul}(a, a)) {{
                    if ((n & 1) && {overflows}(power, a)) return 1;
                    if (n > 1 && {overflows}(a, a)) return 1;
                    if (n & 1) power = {mul}(power, a);
                }}
                return 0;",
                mul = self.wrapping(Binary::Mul, kind),
                overflows = self.integer_intrinsic(MulOverflows, kind)
            ),
            // For sm_90, NVIDIA's assembler can join a 16-bit `max` with a comparison, whose answer is then wrong.
            Min | Max if self.has_ptx() && bits < 32 => {
                let instruction = if intrinsic == Min { "min" } else { "max" };
                format!(
                    r#"i32 r; asm("{instruction}.s32 %0, %1, %2;" : "=r"(r) : "r"((i32)a), "r"((i32)b)); return ({t})r;"#
                )
            }
            Min => "return a < b ? a : b;".to_owned(),
            Max => "return a > b ? a : b;".to_owned(),
            Isqrt => formatdoc!(
                "
                {w} root = 0;
                for ({w} bit = ({w})1 << ({bits} / 2 - 1); bit; bit >>= 1)
                    if ((root | bit) * (root | bit) <= a) root |= bit;
                return ({t})root;"
            ),
            CountOnes if is_cuda && bits == 64 => "return __popcll((u64)a);".to_owned(),
            CountOnes if is_cuda => format!("return __popc(({u})a);"),
            CountOnes => format!("return (u32)popcount(({w})({u})a);"),
            LeadingZeros if is_cuda && bits == 64 => "return __clzll((i64)a);".to_owned(),
            LeadingZeros if is_cuda => format!("return __clz((i32)({u})a) - (32 - {bits});"),
            LeadingZeros => format!("return (u32)clz(({w})({u})a) - ((u32)sizeof({w}) * 8 - {bits});"),
            RotateLeft => format!("return ({t})(({w})({u})a << (n % {bits}) | ({w})({u})a >> ((0u - n) % {bits}));"),
            SwapBytes => formatdoc!(
                "
                {w} swapped = 0;
                for (u32 bit = 0; bit < {bits}; bit += 8) swapped = swapped << 8 | (({w})a >> bit & 0xff);
                return ({t})swapped;"
            ),
            ReverseBits if is_cuda && bits == 64 => format!("return ({t})__brevll((u64)a);"),
            ReverseBits if is_cuda => format!("return ({t})(__brev((u32)a) >> (32 - {bits}));"),
            ReverseBits => formatdoc!(
                "
                {w} bits = ({w}){}(a);
                bits = (bits & ~({w})0 / 17) << 4 | (bits >> 4 & ~({w})0 / 17);
                bits = (bits & ~({w})0 / 5) << 2 | (bits >> 2 & ~({w})0 / 5);
                return ({t})((bits & ~({w})0 / 3) << 1 | (bits >> 1 & ~({w})0 / 3));",
                self.integer_intrinsic(SwapBytes, kind)
            ),
        }
    }
}
