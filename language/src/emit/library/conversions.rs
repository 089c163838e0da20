//! Casts and bit casts that C's would get wrong. A narrow float is its bits, so no device needs arithmetic for it.

use super::{Emitter, types};
use crate::base::{Class, ScalarKind};
use indoc::formatdoc;

impl Emitter<'_> {
    #[allow(clippy::wrong_self_convention, reason = "it is the C function's name")]
    pub(in crate::emit) fn to_bits(&mut self, kind: ScalarKind) -> String {
        let [t, u, _] = types(kind);
        let convert = match (kind.class(), self.is_cuda(), kind.bits()) {
            (Class::Bool | Class::Unsigned | Class::Signed | Class::NarrowFloat, ..) => &format!("({u})"),
            (Class::Float, true, 32) => "__float_as_uint",
            (Class::Float, true, _) => "(u64)__double_as_longlong",
            (Class::Float, false, 32) => "as_uint",
            (Class::Float, false, _) => "as_ulong",
        };
        self.define(u, "to_bits", kind, &format!("{t} a"), &format!("return {convert}(a);"))
    }

    #[allow(clippy::wrong_self_convention, reason = "it is the C function's name")]
    pub(in crate::emit) fn from_bits(&mut self, kind: ScalarKind) -> String {
        let [t, u, _] = types(kind);
        let value = match (kind.class(), self.is_cuda(), kind.bits()) {
            (Class::Bool | Class::Unsigned | Class::Signed | Class::NarrowFloat, ..) => &format!("({t})bits"),
            (Class::Float, true, 32) => "__uint_as_float(bits)",
            (Class::Float, true, _) => "__longlong_as_double((i64)bits)",
            (Class::Float, false, 32) => "as_float(bits)",
            (Class::Float, false, _) => "as_double(bits)",
        };
        self.define(t, "from_bits", kind, &format!("{u} bits"), &format!("return {value};"))
    }

    /// `None` where C's cast does what Rust's does.
    pub(in crate::emit) fn conversion(&mut self, from: ScalarKind, to: ScalarKind) -> Option<String> {
        use ScalarKind::*;
        let (f, t) = (from.name(), to.name());
        let body = match (from, to) {
            (F16, _) => self.widening_of_f16(),
            (_, F16) => self.narrowing_to_f16(),
            (BF16, _) => format!("return {}((u32)a << 16);", self.from_bits(F32)),
            (_, BF16) => formatdoc!("
                u32 bits = {}(a);
                return (bf16)(((bits & 0x7fffffffu) > 0x7f800000u ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1)) >> 16);",
                self.to_bits(F32)
            ),
            // C leaves a float that is out of range undefined, where Rust saturates and makes a NaN zero.
            (F32 | F64, U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64) => {
                let [min, max] = <[_; 2]>::from(to.range()).map(|limit| self.constant(to, limit as u64 & to.mask()));
                format!("return a != a ? ({t})0 : a <= ({f}){min} ? {min} : a >= ({f}){max} ? {max} : ({t})a;")
            }
            (F32, F64) | (F64, F32) if self.emulates_subnormals(F32) => self.emulated_cast(to),
            (F32 | F64, Bool | F32 | F64) | (Bool | U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64, _) => return None,
        };
        Some(self.define(t, &format!("{f}_to"), to, &format!("{f} a"), &body))
    }

    fn widening_of_f16(&mut self) -> String {
        if self.is_cuda() {
            return r#"f32 r; asm("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(r) : "h"(a)); return r;"#
                .to_owned();
        }
        if self.has_ptx() {
            return "return vload_half(0, (const half*)&a);".to_owned();
        }
        // In integers, so that no variable's address is taken.
        let (to_bits, from_bits) = (self.to_bits(ScalarKind::F32), self.from_bits(ScalarKind::F32));
        formatdoc!("
            u32 size = a & 0x7fffu;
            u32 bits = size < 0x400 ? {to_bits}((f32)size * 0x1p-24f) : (size << 13) + (size < 0x7c00 ? 0x38000000u : 0x70000000u);
            return {from_bits}((a & 0x8000u) << 16 | bits);")
    }

    fn narrowing_to_f16(&mut self) -> String {
        if self.is_cuda() {
            return r#"f16 r; asm("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b16 %0, h; }" : "=h"(r) : "f"(a)); return r;"#.to_owned();
        }
        if self.has_ptx() {
            return "f16 r; vstore_half_rte(a, 0, (half*)&r); return r;".to_owned();
        }
        // Adding a half rounds a subnormal at the right place.
        let (to_bits, from_bits) = (self.to_bits(ScalarKind::F32), self.from_bits(ScalarKind::F32));
        formatdoc!("
            u32 size = {to_bits}(a) & 0x7fffffffu;
            u32 subnormal = {to_bits}({from_bits}(size) + 0.5f) - 0x3f000000u;
            u32 normal = (size - 0x38000000u + 0xfff + (size >> 13 & 1)) >> 13;
            u32 bits = size > 0x7f800000u ? 0x7e00u : size >= 0x47800000u ? 0x7c00u : size >= 0x38800000u ? normal : subnormal;
            return (f16)(({to_bits}(a) >> 16 & 0x8000u) | bits);")
    }
}
