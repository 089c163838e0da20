//! Relaxed atomics, fences, and the report of a fault.

use super::{Emitter, types};
use crate::base::Features;
use crate::base::ScalarKind::{self, F32, F64, U32};
use crate::base::syntax::Binary;
use crate::ir::AtomicOp::{self, *};
use crate::ir::{FloatIntrinsic, Space};
use indoc::formatdoc;

impl Emitter<'_> {
    pub(in crate::emit) fn atomic_function(&mut self, op: AtomicOp, kind: ScalarKind, space: Space) -> String {
        let ([t, u, _], q, name): (_, _, &str) = (types(kind), (self.c.qualifier)(space), op.into());
        let (is_float, is_cuda, has_ptx) = (kind.is_float(), self.is_cuda(), self.has_ptx());
        let opencl = if kind.size() == 8 { "atom" } else { "atomic" };
        let cuda = |function: &str| format!("return ({t})atomic{function}(({u}*)p, ({u})value);");
        let body = match op {
            Load if is_float => {
                let load = self.atomic_function(Load, kind.unsigned(), space);
                format!("return {}({load}(({q}{u}*)p));", self.from_bits(kind))
            }
            Load if has_ptx => format!("return *(volatile {q}{t}*)p;"),
            Load => format!("return {}(p, 0);", self.atomic_function(FetchAdd, kind, space)),
            Store if has_ptx => format!("*(volatile {q}{t}*)p = value; return value;"),
            Store => format!("return {}(p, value);", self.atomic_function(Swap, kind, space)),
            Swap if is_float => {
                let (from_bits, swap) = (self.from_bits(kind), self.atomic_function(Swap, kind.unsigned(), space));
                format!("return {from_bits}({swap}(({q}{u}*)p, {}(value)));", self.to_bits(kind))
            }
            Swap if is_cuda => cuda("Exch"),
            Swap => format!("return {opencl}_xchg(p, value);"),
            CompareExchange if is_cuda => format!("return ({t})atomicCAS(({u}*)p, ({u})value, ({u})next);"),
            CompareExchange => format!("return {opencl}_cmpxchg(p, value, next);"),
            FetchAdd
                if self.emulates_subnormals(kind) || (kind == F64 && !self.target.has(Features::F64_ATOMIC_ADD)) =>
            {
                self.float_update_in_a_loop(op, kind, space)
            }
            // The instruction flushes subnormals, which can only change the sum when the addend is this small.
            FetchAdd if kind == F32 && has_ptx && space == Space::Global => {
                let (abs, parameters) =
                    (self.float_intrinsic(FloatIntrinsic::Abs, kind), format!("{q}f32* p, f32 value"));
                let exact = self.float_update_in_a_loop(op, kind, space);
                let exact = self.define(t, "fetch_add_in_a_loop", kind, &parameters, &exact);
                let native = self.define(t, "fetch_add_natively", kind, &parameters, &self.native_float_add(kind));
                format!("return {abs}(value) < 1e-30f ? {exact}(p, value) : {native}(p, value);")
            }
            FetchAdd if is_float && (is_cuda || (has_ptx && space == Space::Global)) => self.native_float_add(kind),
            FetchAdd if is_float => self.float_update_in_a_loop(op, kind, space),
            FetchMin | FetchMax if is_float => self.float_update_in_a_loop(op, kind, space),
            FetchMin if is_cuda => "return atomicMin(p, value);".to_owned(),
            FetchMax if is_cuda => "return atomicMax(p, value);".to_owned(),
            FetchAdd if is_cuda => cuda("Add"),
            FetchAnd if is_cuda => cuda("And"),
            FetchOr if is_cuda => cuda("Or"),
            FetchXor if is_cuda => cuda("Xor"),
            FetchAdd | FetchMin | FetchMax | FetchAnd | FetchOr | FetchXor => {
                format!("return {}(p, value);", name.replace("fetch", opencl))
            }
        };
        let values = match op {
            Load => String::new(),
            CompareExchange => format!(", {t} value, {t} next"),
            _ => format!(", {t} value"),
        };
        let name = if space == Space::Shared { &format!("shared_{name}") } else { name };
        self.define(t, name, kind, &format!("{q}{t}* p{values}"), &body)
    }

    fn native_float_add(&self, kind: ScalarKind) -> String {
        let (t, register) = (kind.name(), if kind == F32 { "f" } else { "d" });
        if self.is_cuda() {
            return "return atomicAdd(p, value);".to_owned();
        }
        formatdoc!(
            r#"
            {t} before;
            asm volatile("atom.global.add.{t} %0, [%1], %2;" : "={register}"(before) : "l"(p), "{register}"(value) : "memory");
            return before;"#
        )
    }

    fn float_update_in_a_loop(&mut self, op: AtomicOp, kind: ScalarKind, space: Space) -> String {
        let ([_, u, _], q) = (types(kind), (self.c.qualifier)(space));
        let [load, exchange] = [Load, CompareExchange].map(|op| self.atomic_function(op, kind.unsigned(), space));
        let (to_bits, from_bits) = (self.to_bits(kind), self.from_bits(kind));
        let before = format!("{from_bits}(expected)");
        let next = match op {
            FetchMin => format!("{}({before}, value)", self.float_intrinsic(FloatIntrinsic::Min, kind)),
            FetchMax => format!("{}({before}, value)", self.float_intrinsic(FloatIntrinsic::Max, kind)),
            _ => self.float_operation(&before, Binary::Add, "value", kind),
        };
        formatdoc!(
            "
            {u} seen = {load}(({q}{u}*)p), expected;
            do {{
                expected = seen;
                {u} next = {to_bits}({next});
                if (next != expected) seen = {exchange}(({q}{u}*)p, expected, next);
            }} while (seen != expected);
            return {from_bits}(seen);"
        )
    }

    /// A statement. OpenCL's `mem_fence` only reaches the group, and a wider fence came with OpenCL C 2.0.
    pub(in crate::emit) fn fence(&mut self, reaches_the_host: bool) -> String {
        const NARROW: &str = "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
        let statement = match (self.is_cuda(), self.has_ptx(), reaches_the_host) {
            (true, _, false) => "__threadfence();",
            (true, _, true) => "__threadfence_system();",
            (false, true, false) => r#"asm volatile("membar.gl;" ::: "memory");"#,
            (false, true, true) => r#"asm volatile("membar.sys;" ::: "memory");"#,
            (false, false, _) if self.program.needs.features.contains(Features::DEVICE_FENCE) => {
                let body = formatdoc!(
                    "
                    #if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst)
                    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
                    #else
                    {NARROW}
                    #endif"
                );
                &(self.define("void", "fence", U32, "void", &body) + "();")
            }
            (false, false, _) => NARROW,
        };
        statement.to_owned()
    }

    /// The record's words are laid out as `abi::FaultRecord`.
    pub(in crate::emit) fn report_function(&mut self) -> String {
        let (q, fence) = ((self.c.qualifier)(Space::Global), self.fence(true));
        let [load, exchange] = [Load, CompareExchange].map(|op| self.atomic_function(op, U32, Space::Global));
        // CUDA's record is in host memory, apart from the claim. The host must see that a kernel was cut short even if the
        // thread that has the claim is in another kernel, and has yet to finish the record.
        let mark = if self.is_cuda() { "*(volatile u32*)record = 1;\n" } else { "" };
        let names: Vec<_> =
            ["thread".to_owned()].into_iter().chain((0..self.fault_values).map(|at| format!("value{at}"))).collect();
        let stores: Vec<_> = names.iter().enumerate().map(|(at, name)| format!("values[{at}] = {name};")).collect();
        let (stores, values) = (stores.join(" "), names.join(", u64 "));
        let body = formatdoc!(
            "
            {mark}if ({load}(claim) != 0 || {exchange}(claim, 0, 1) != 0) return;
            volatile {q}u32* words = record;
            volatile {q}u64* values = (volatile {q}u64*)(record + 4);
            words[2] = kernel_id; words[3] = site;
            {stores}
            {fence}
            words[1] = 1;"
        );
        let parameters = format!("{q}u32* claim, {q}u32* record, u32 kernel_id, u32 site, u64 {values}");
        self.define("void", "report", U32, &parameters, &body)
    }
}
