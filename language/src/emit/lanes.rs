//! Runs several threads of a short kernel in each hardware thread.
//!
//! The body is printed twice. The first copy is for a grid of under 2^31 threads, away from its right edge, that fits in
//! every slice which `thread.index()` indexes. It is unrolled, counts in 32 bits and leaves out those checks, so its
//! threads' loads overlap. The second copy takes everything else.

use super::Emitter;
use crate::ir::{self, Quantity, Stmt};
use crate::program::GroupUse;
use std::collections::BTreeSet;

const THREADS_PER_LANE: usize = 4;
/// Past this many statements a thread has work enough of its own.
const LONGEST_SHORT_KERNEL: usize = 64;

impl Emitter<'_> {
    pub(super) fn threads_per_lane(&self) -> usize {
        let mut length = 0;
        ir::visit(&self.program.body, &mut |statement| length += usize::from(!matches!(statement, Stmt::Line(_))));
        let is_short = length <= LONGEST_SHORT_KERNEL && !self.has(|statement| matches!(statement, Stmt::Loop(_)));
        let gains = self.target.ptx.is_some() && self.program.needs.group_use == GroupUse::Unobserved;
        if is_short && gains { THREADS_PER_LANE } else { 1 }
    }

    pub(super) fn several_threads(&mut self) {
        let mut indexed = BTreeSet::new();
        ir::visit(&self.program.body, &mut |statement| {
            if let Stmt::Check(check) = statement {
                indexed.extend(check.index_within);
            }
        });
        let grid = self.position(Quantity::GridSize, None);
        let within: String = indexed.into_iter().map(|len| format!(" && {grid} <= {}", self.variables[len])).collect();
        self.speculating = self.can_speculate();
        let clampable = if self.speculating { self.clampable() } else { String::new() };
        self.body.unmarked("u32 done = 0;");
        self.body.open(&format!("if ({grid} < 0x80000000u{within}{clampable}) "));
        let size = self.place_lane("u32");
        let [y, z] = [1, 2].map(|axis| self.position(Quantity::Global, Some(axis)));
        let [width, height, depth] = [0, 1, 2].map(|axis| self.position(Quantity::GridSize, Some(axis)));
        let last_x = format!("first_x + {} * (u32){size}", THREADS_PER_LANE - 1);
        self.body.open(&format!("if ({last_x} < (u32){width} && {y} < (u32){height} && {z} < (u32){depth}) "));
        self.body.unmarked("bool passed = true;");
        self.turns(&size, true);
        self.body.unmarked("if (passed) return;");
        self.speculating = false;
        self.body.close("");
        self.body.close("");

        self.body.open("");
        self.place_lane("u64");
        self.turns(&size, false);
        self.body.close("");
    }

    /// Defines where the lane's first thread is, computed in `ty`. Returns the distance to its next.
    fn place_lane(&mut self, ty: &str) -> String {
        let [group, size, local] =
            [Quantity::Group, Quantity::GroupSize, Quantity::Local].map(|quantity| self.position(quantity, Some(0)));
        self.body.unmarked(&format!("const {ty} first_x = ({ty})({group} * {size} * {THREADS_PER_LANE} + {local});"));
        for axis in [1, 2] {
            self.define_position(Some(axis), ty);
        }
        size
    }

    fn define_position(&mut self, axis: Option<usize>, ty: &str) {
        let (name, value) = (self.position(Quantity::Global, axis), self.position_value(Quantity::Global, axis));
        self.body.unmarked(&format!("const u64 {name} = ({ty})({value});"));
    }

    fn turns(&mut self, size: &str, fast: bool) {
        let (copy, ty, unroll, first) = if fast { ("a", "u32", "", "0") } else { ("b", "u64", " 1", "done") };
        (self.index_is_checked, self.copy) = (fast, copy);
        self.body.unmarked(&format!("#pragma unroll{unroll}"));
        self.body.unmarked(&format!("for (u32 turn = {first}; turn < {THREADS_PER_LANE}; turn++) {{"));
        self.body.depth += 1;
        let x = self.position(Quantity::Global, Some(0));
        self.body.unmarked(&format!("const u64 {x} = first_x + turn * ({ty}){size};"));
        self.define_position(None, ty);
        if !fast {
            self.leave_if_outside();
        }
        self.statements(&self.program.body, None);
        if self.speculating {
            self.body.unmarked("done += passed;");
        }
        self.body.close("");
    }
}
