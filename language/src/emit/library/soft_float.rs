//! `f32` arithmetic in integers, rounded as IEEE 754 has it, subnormals included.
//!
//! The hardware only gives first guesses, and the results for zeros, infinities and NaN, which every device has right.

use super::Emitter;
use crate::base::ScalarKind::{F32, U32, U64};
use crate::ir::IntegerIntrinsic::LeadingZeros;
use indoc::formatdoc;

impl Emitter<'_> {
    pub(super) fn is_subnormal(&mut self) -> String {
        let body = format!("return ({}(a) << 1) - 1 < 0xffffffu;", self.to_bits(F32));
        self.define("boolean", "is_subnormal", F32, "f32 a", &body)
    }

    /// Whether it is finite and not zero.
    fn is_ordinary(&mut self) -> String {
        let body = format!("return ({}(a) & 0x7fffffffu) - 1 < 0x7f7fffffu;", self.to_bits(F32));
        self.define("boolean", "is_ordinary", F32, "f32 a", &body)
    }

    /// Makes an ordinary number 1 or -1, which is all of it that matters beside a zero, an infinity or a NaN.
    fn unit(&mut self) -> String {
        let (is_ordinary, bits, float) = (self.is_ordinary(), self.to_bits(F32), self.from_bits(F32));
        let body = format!("return {is_ordinary}(a) ? {float}(({bits}(a) & 0x80000000u) | 0x3f800000u) : a;");
        self.define("f32", "unit", F32, "f32 a", &body)
    }

    /// Two functions, for the significand with its leading one at bit 23, and for the biased exponent that goes with it.
    fn parts(&mut self) -> [String; 2] {
        let (bits, zeros) = (self.to_bits(F32), self.integer_intrinsic(LeadingZeros, U32));
        let fields = format!("u32 biased = {bits}(a) >> 23 & 255, fraction = {bits}(a) & 0x7fffffu;");
        let significand =
            format!("{fields}\nreturn (biased ? fraction : fraction << ({zeros}(fraction) - 8)) | 0x800000u;");
        let exponent = format!("{fields}\nreturn biased ? (i32)biased : 9 - (i32){zeros}(fraction);");
        [
            self.define("u32", "significand", F32, "f32 a", &significand),
            self.define("i32", "exponent", F32, "f32 a", &exponent),
        ]
    }

    /// Rounds a significand whose leading one is at bit 30, and whose lowest bit is set if any below it was.
    fn rounded(&mut self) -> String {
        let body = formatdoc!(
            "
            u32 shift = exponent > 0 ? 7 : exponent > -24 ? 8 - exponent : 31;
            u32 kept = (digits + (1u << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
            u32 size = exponent > 254 ? 0x7f800000u : exponent > 0 ? ((u32)(exponent - 1) << 23) + kept : exponent > -24 ? kept : 0;
            return {}((sign & 0x80000000u) | size);",
            self.from_bits(F32)
        );
        self.define("f32", "rounded", F32, "u32 sign, i32 exponent, u32 digits", &body)
    }

    /// The remainder of a guess fits 32 bits if the device's division is within 30 ulp. OpenCL promises 3.
    pub(super) fn soft_quotient(&mut self) -> String {
        let ([significand, exponent], rounded, bits) = (self.parts(), self.rounded(), self.to_bits(F32));
        let (is_ordinary, unit) = (self.is_ordinary(), self.unit());
        let body = formatdoc!(
            "
            u32 x = {significand}(a), y = {significand}(b), is_less = x < y;
            x <<= is_less;
            f32 inverse = 1.0f / (f32)y;
            u32 q = (u32)((f32)x * inverse * 0x1p24f);
            q += (u32)((f32)(i32)((x << 24) - q * y) * inverse + 128.0f) - 128;
            i32 rest = (i32)((x << 24) - q * y);
            q += (u32)(rest >= (i32)y) - (u32)(rest < 0);
            f32 quotient = {rounded}({bits}(a) ^ {bits}(b), {exponent}(a) - {exponent}(b) + 127 - (i32)is_less, q << 6 | (q * y != x << 24));
            return {is_ordinary}(a) && {is_ordinary}(b) ? quotient : {unit}(a) / {unit}(b);"
        );
        self.define("f32", "soft_div", F32, "f32 a, f32 b", &body)
    }

    /// Likewise, if the device's root is within 15 ulp. OpenCL promises 4.
    pub(super) fn soft_root(&mut self) -> String {
        let ([significand, exponent], rounded, bits) = (self.parts(), self.rounded(), self.to_bits(F32));
        let (unit, sqrt) = (self.unit(), self.c_math("sqrt", F32));
        let body = formatdoc!(
            "
            i32 doubled = {exponent}(a) + 127;
            u32 x = {significand}(a) << (doubled & 1);
            u32 q = (u32){sqrt}((f32)x * 0x1p25f);
            q += (u32)((f32)(i32)((x << 25) - q * q) / (f32)(2 * q) + 128.0f) - 128;
            i32 rest = (i32)((x << 25) - q * q);
            q += (u32)(rest > (i32)(2 * q)) - (u32)(rest < 0);
            f32 root = {rounded}(0, doubled >> 1, q << 6 | (q * q != x << 25));
            return {bits}(a) - 1 < 0x7f7fffffu ? root : {sqrt}({unit}(a));"
        );
        self.define("f32", "soft_sqrt", F32, "f32 a", &body)
    }

    /// `a * b + c`, which also serves for a sum and a product. Both terms have their units at bit 60.
    pub(super) fn soft_mul_add(&mut self) -> String {
        let ([significand, exponent], rounded, unit) = (self.parts(), self.rounded(), self.unit());
        let (bits, float, zeros) = (self.to_bits(F32), self.from_bits(F32), self.integer_intrinsic(LeadingZeros, U64));
        let body = "shift = shift < 63 ? shift : 63;\nreturn (i64)(term >> shift | (term >> shift << shift != term));";
        let (aligned, fma) = (self.define("i64", "aligned", U64, "u64 term, i32 shift", body), self.c_math("fma", F32));
        let body = formatdoc!(
            "
            u32 x = {bits}(a) << 1, y = {bits}(b) << 1, z = {bits}(c) << 1, sign = ({bits}(a) ^ {bits}(b)) & 0x80000000u;
            if (x >= 0xff000000u || y >= 0xff000000u || z >= 0xff000000u) return {fma}({unit}(a), {unit}(b), {unit}(c));
            if (!x || !y) return {float}(z ? {bits}(c) : sign & {bits}(c));
            i32 of_product = {exponent}(a) + {exponent}(b) - 127, of_addend = z ? {exponent}(c) : of_product;
            i32 larger = of_product > of_addend ? of_product : of_addend;
            i64 product = {aligned}((u64){significand}(a) * {significand}(b) << 14, larger - of_product);
            i64 addend = z ? {aligned}((u64){significand}(c) << 37, larger - of_addend) : 0;
            i64 sum = (sign ? -product : product) + ({bits}(c) >> 31 ? -addend : addend);
            if (!sum) return 0.0f;
            u64 size = (u64)(sum < 0 ? -sum : sum);
            i32 zeros = (i32){zeros}(size);
            size <<= zeros - 1;
            return {rounded}((u32)((u64)sum >> 32), larger + 3 - zeros, (u32)(size >> 32) | ((u32)size != 0));"
        );
        self.define_as(self.c.cold_function, "f32", "soft_mul_add", F32, "f32 a, f32 b, f32 c", &body)
    }

    pub(super) fn soft_remainder(&mut self) -> String {
        let ([significand, exponent], rounded, bits) = (self.parts(), self.rounded(), self.to_bits(F32));
        let (is_ordinary, float, zeros) =
            (self.is_ordinary(), self.from_bits(F32), self.integer_intrinsic(LeadingZeros, U32));
        let body = formatdoc!(
            "
            u32 x = {bits}(a) << 1, y = {bits}(b) << 1;
            if (x < y && y <= 0xff000000u) return a;
            if (!{is_ordinary}(a) || !{is_ordinary}(b)) return {float}(0x7fc00000u);
            u32 divisor = {significand}(b), rest = {significand}(a) % divisor;
            for (i32 gap = {exponent}(a) - {exponent}(b); gap > 0; gap -= 8) rest = (rest << (gap < 8 ? gap : 8)) % divisor;
            if (!rest) return {float}({bits}(a) & 0x80000000u);
            i32 zeros = (i32){zeros}(rest);
            return {rounded}({bits}(a), {exponent}(b) + 8 - zeros, rest << (zeros - 1));"
        );
        self.define_as(self.c.cold_function, "f32", "soft_rem", F32, "f32 a, f32 b", &body)
    }
}
