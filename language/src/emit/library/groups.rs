//! Barriers, votes and subgroup operations. A group in lockstep exchanges through `lanes`, in shared memory.

use super::{Emitter, types};
use crate::base::ScalarKind::{self, F32, I32, U8, U32};
use crate::base::syntax::Binary;
use crate::base::{Class, Features, SUBGROUP_SIZE};
use crate::emit::Leaving;
use crate::ir::SubgroupOp::{self, *};
use crate::ir::{FloatIntrinsic, IntegerIntrinsic, Reduction, Space};
use indoc::formatdoc;

impl Emitter<'_> {
    pub(in crate::emit) fn barrier(&mut self) -> String {
        let body =
            if self.is_cuda() { "__syncthreads();" } else { "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);" };
        self.define("void", "barrier", U32, "void", body)
    }

    /// A call that reads one of PTX's registers for positions, afresh.
    pub(in crate::emit) fn special_register(&mut self, register: &str, axis: &str) -> String {
        let body = format!(r#"u32 r; asm volatile("mov.u32 %0, %%{register}.{axis};" : "=r"(r)); return r;"#);
        self.define("u32", &format!("{register}_{axis}"), U32, "void", &body) + "()"
    }

    /// A vote in lockstep. It gives 2 if a thread has faulted, 1 if the threads differ, and 0 if they agree. With
    /// `one_is_enough`, it gives 1 if any has chosen true.
    ///
    /// Three rows of ballots take turns, so that one barrier is enough: the row before this one has been read by all, and
    /// is not written again until after the next barrier.
    pub(in crate::emit) fn tally_function(&mut self) -> String {
        let q = (self.c.qualifier)(Space::Shared);
        let body = formatdoc!(
            "
            {q}u32* row = ballots + 3 * *votes;
            {q}u32* spent = ballots + 3 * ((*votes + 2) % 3);
            *votes = (*votes + 1) % 3;
            row[faulted ? 2 : choice] = 1;
            {}();
            if (local_index == 0) spent[0] = spent[1] = spent[2] = 0;
            return row[2] ? 2 : (row[0] | one_is_enough) & row[1];",
            self.barrier()
        );
        let parameters =
            format!("{q}u32* ballots, u32* votes, u64 local_index, boolean choice, boolean faulted, u32 one_is_enough");
        self.define("u32", "tally", U32, &parameters, &body)
    }

    /// A vote by the hardware.
    pub(in crate::emit) fn agree_function(&mut self) -> String {
        let body = format!("u32 count = {}(choice);\nreturn count == 0 || count == group_size;", self.count_function());
        self.define("boolean", "agree", U32, "boolean choice, u32 group_size", &body)
    }

    /// A barrier that counts the threads that choose true.
    pub(in crate::emit) fn count_function(&mut self) -> String {
        let count = match self.is_cuda() {
            true => "u32 count = __syncthreads_count(choice);".to_owned(),
            false => formatdoc!(
                r#"
                u32 count;
                asm volatile("{{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }}" : "=r"(count) : "r"((u32)choice) : "memory");"#
            ),
        };
        self.define("u32", "count", U32, "boolean choice", &(count + "\nreturn count;"))
    }

    pub(in crate::emit) fn subgroup_function(&mut self, op: SubgroupOp, kind: ScalarKind) -> String {
        let [t, ..] = types(kind);
        let (result, name, lane) = match op {
            Shuffle => (t, "shuffle", "u32 lane, "),
            Ballot => ("u32", "ballot", ""),
            Match => ("u32", "match", ""),
            Reduce(reduction) => (t, reduction.into(), ""),
            InclusiveSum => (t, "inclusive_sum", ""),
        };
        let (body, lanes) = match self.leaving {
            Leaving::AtOnce => (self.native_subgroup(op, kind), String::new()),
            Leaving::WithTheGroup => {
                (self.emulated_subgroup(op, kind), format!(", {}u64* lanes", (self.c.qualifier)(Space::Shared)))
            }
        };
        let parameters = format!("{t} value, {lane}u32 local_index{lanes}");
        self.define(result, &format!("subgroup_{name}"), kind, &parameters, &body)
    }

    /// Combines two values.
    fn reduction(&mut self, reduction: Reduction, kind: ScalarKind) -> String {
        use {Class::*, Reduction::*};
        let (t, name): (_, &str) = (kind.name(), reduction.into());
        let body = match (kind.class(), reduction) {
            (Bool | Unsigned | Signed, Sum) => return self.wrapping(Binary::Add, kind),
            (Bool | Unsigned | Signed, Min) => return self.integer_intrinsic(IntegerIntrinsic::Min, kind),
            (Bool | Unsigned | Signed, Max) => return self.integer_intrinsic(IntegerIntrinsic::Max, kind),
            (Float, Min) => return self.float_intrinsic(FloatIntrinsic::Min, kind),
            (Float, Max) => return self.float_intrinsic(FloatIntrinsic::Max, kind),
            (Float, Sum) => format!("return {};", self.float_operation("a", Binary::Add, "b", kind)),
            (NarrowFloat, _) => {
                let [narrow, widen] =
                    [(F32, kind), (kind, F32)].map(|(from, to)| self.conversion(from, to).unwrap_or_default());
                format!("return {narrow}({}({widen}(a), {widen}(b)));", self.reduction(reduction, F32))
            }
        };
        self.define(t, name, kind, &format!("{t} a, {t} b"), &body)
    }

    fn native_subgroup(&mut self, op: SubgroupOp, kind: ScalarKind) -> String {
        let ([t, u, _], is_cuda) = (types(kind), self.is_cuda());
        match op {
            Shuffle if kind == U32 && is_cuda => "return __shfl_sync(~0u, value, lane & 31);".to_owned(),
            Shuffle if kind == U32 => {
                r#"asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane & 31)); return value;"#
                    .to_owned()
            }
            Shuffle => {
                let (shuffle, to_bits, from_bits) =
                    (self.subgroup_function(Shuffle, U32), self.to_bits(kind), self.from_bits(kind));
                if kind.size() < 8 {
                    return format!("return {from_bits}(({u}){shuffle}({to_bits}(value), lane, local_index));");
                }
                formatdoc!(
                    "
                    u64 low = {shuffle}((u32){to_bits}(value), lane, local_index);
                    u64 high = {shuffle}((u32)({to_bits}(value) >> 32), lane, local_index);
                    return {from_bits}(high << 32 | low);"
                )
            }
            Ballot if is_cuda => "return __ballot_sync(~0u, value);".to_owned(),
            Ballot => formatdoc!(
                r#"
                u32 ballot;
                asm volatile("{{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }}" : "=r"(ballot) : "r"((u32)value));
                return ballot;"#
            ),
            // The hardware's own match takes a turn for each value that it meets, so a ballot for each bit is quicker. Each
            // bit is made a sign, because NVIDIA's assembler can run out of predicates when it sees several bits tested.
            Match => formatdoc!(
                r#"
                u32 same = ~0u;
                #pragma unroll
                for (u32 shift = 24; shift < 32; shift++) {{
                    u32 votes, own;
                    asm volatile("{{ .reg .pred p; shl.b32 %1, %2, %3; setp.lt.s32 p, %1, 0; shr.s32 %1, %1, 31; vote.sync.ballot.b32 %0, p, -1; }}"
                        : "=r"(votes), "=r"(own) : "r"((u32)value), "r"(shift));
                    same &= ~(votes ^ own);
                }}
                return same;"#
            ),
            Reduce(reduction)
                if self.target.has(Features::SUBGROUP_REDUCTION) && kind.is_integer() && kind.bits() == 32 =>
            {
                let form = if reduction == Reduction::Sum {
                    "add.s32".to_owned()
                } else {
                    format!("{}.{}", <&str>::from(reduction), t.replace('i', "s"))
                };
                format!(r#"asm volatile("redux.sync.{form} %0, %0, -1;" : "+r"(value)); return value;"#)
            }
            // As integers in the floats' order, with a NaN where it is passed over.
            Reduce(reduction @ (Reduction::Min | Reduction::Max))
                if self.target.has(Features::SUBGROUP_REDUCTION) && kind == F32 =>
            {
                let (reduce, to_bits, from_bits) =
                    (self.subgroup_function(op, I32), self.to_bits(kind), self.from_bits(kind));
                let nan = if reduction == Reduction::Min { "0x7fffffffu" } else { "0xffffffffu" };
                formatdoc!(
                    "
                    i32 bits = (i32)(value == value ? {to_bits}(value) : {nan});
                    i32 key = {reduce}(bits ^ (bits >> 31 & 0x7fffffff), local_index);
                    return {from_bits}((u32)(key ^ (key >> 31 & 0x7fffffff)));"
                )
            }
            Reduce(reduction) if kind == F32 => formatdoc!(
                r#"
                #pragma unroll
                for (u32 distance = 16; distance; distance /= 2) {{
                    f32 other;
                    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(distance));
                    value = {}(value, other);
                }}
                return value;"#,
                self.reduction(reduction, kind)
            ),
            Reduce(reduction) => formatdoc!(
                "
                #pragma unroll
                for (u32 distance = 16; distance; distance /= 2)
                    value = {}(value, {}(value, local_index ^ distance, local_index));
                return value;",
                self.reduction(reduction, kind),
                self.subgroup_function(Shuffle, kind)
            ),
            InclusiveSum => formatdoc!(
                "
                #pragma unroll
                for (u32 distance = 1; distance < 32; distance *= 2) {{
                    {t} below = {}(value, local_index - distance, local_index);
                    if ((local_index & 31) >= distance) value = {}(below, value);
                }}
                return value;",
                self.subgroup_function(Shuffle, kind),
                self.reduction(Reduction::Sum, kind)
            ),
        }
    }

    /// Reductions and scans are trees of calls, so that no thread needs an array.
    fn emulated_subgroup(&mut self, op: SubgroupOp, kind: ScalarKind) -> String {
        let ([t, u, _], all) = (types(kind), format!("volatile {}u64* all", (self.c.qualifier)(Space::Shared)));
        let published = format!("{}(value, local_index, lanes)", self.publish(if op == Ballot { U8 } else { kind }));
        let each_lane = |bit: &str| {
            formatdoc!(
                "
            {all} = {published};
            u32 bits = 0;
            for (u32 lane = 0; lane < 32; lane++) bits |= (u32){bit} << lane;
            return bits;"
            )
        };
        match op {
            Shuffle => format!("return {}(({u}){published}[lane & 31]);", self.from_bits(kind)),
            Ballot => each_lane("all[lane]"),
            Match => each_lane("(all[lane] == value)"),
            Reduce(reduction) => {
                let name = |distance| format!("{}{distance}", <&str>::from(reduction));
                let (from_bits, combine) = (self.from_bits(kind), self.reduction(reduction, kind));
                let mut inner =
                    self.define(t, &name(SUBGROUP_SIZE), kind, &all, &format!("return {from_bits}(({u})all[0]);"));
                for distance in [16, 8, 4, 2, 1] {
                    let body = format!("return {combine}({inner}(all), {inner}(all + {distance}));");
                    inner = self.define(t, &name(distance), kind, &all, &body);
                }
                format!("return {inner}({published});")
            }
            InclusiveSum => {
                let (from_bits, add, parameters) =
                    (self.from_bits(kind), self.reduction(Reduction::Sum, kind), format!("{all}, u32 lane"));
                let mut inner =
                    self.define(t, "scan0", kind, &parameters, &format!("return {from_bits}(({u})all[lane]);"));
                for distance in [1, 2, 4, 8, 16] {
                    let body = format!(
                        "{t} own = {inner}(all, lane);\nreturn lane < {distance} ? own : {add}({inner}(all, lane - {distance}), own);"
                    );
                    inner = self.define(t, &format!("scan{distance}"), kind, &parameters, &body);
                }
                format!("return {inner}({published}, local_index & 31);")
            }
        }
    }

    /// Shows a value to the group, and points to those of the thread's subgroup. Unless they are volatile, PoCL 7 reads
    /// them again after later barriers.
    fn publish(&mut self, kind: ScalarKind) -> String {
        let ([t, ..], q, barrier) = (types(kind), (self.c.qualifier)(Space::Shared), self.barrier());
        let body = formatdoc!(
            "
            {barrier}();
            lanes[local_index] = {}(value);
            {barrier}();
            return lanes + (local_index & ~31u);",
            self.to_bits(kind)
        );
        self.define(
            &format!("volatile {q}u64*"),
            "publish",
            kind,
            &format!("{t} value, u32 local_index, {q}u64* lanes"),
            &body,
        )
    }
}
