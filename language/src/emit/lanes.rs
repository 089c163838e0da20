//! Runs several threads of a short kernel in each hardware thread, or *lane*.
//!
//! The body is printed twice. The first copy is for a lane whose threads are all inside a grid of under 2^31, and pass
//! the checks that can be made for all of them at once. It is unrolled, counts in 32 bits and leaves those checks out,
//! so that its threads' loads overlap: none can move above a branch that guards it. The second takes every other lane.
//!
//! A grid too small to fill a GPU only waits longer for that, and goes to the entry point that `small` prints.

use super::Emitter;
use crate::analysis::{AffineCheck, affine_checks};
use crate::ir::{self, Quantity, Stmt};
use crate::program::GroupUse;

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
        let (grid, size) = (self.position(Quantity::GridSize, None), self.position(Quantity::GroupSize, Some(0)));
        self.body.open(&format!("if ({grid} < 0x80000000u) "));
        self.place_lane("u32");
        self.place_thread("0", "u32");
        self.body.unmarked(&format!("const u32 reach = {} * (u32){size};", THREADS_PER_LANE - 1));
        let mut conditions = self.inside_the_grid(" + reach");
        for check in affine_checks(self.program) {
            self.made_already.insert(check.site);
            conditions.push(self.holds_for_the_lane(&check));
        }
        self.body.open(&format!("if ({}) ", conditions.join(" & ")));
        self.turns(true);
        self.body.unmarked("return;");
        self.body.close("");
        self.body.close("");

        self.made_already.clear();
        self.body.open("");
        self.place_lane("u64");
        self.turns(false);
        self.body.close("");
    }

    /// A condition for each axis, in 32 bits. `reach` is the text that follows x.
    pub(super) fn inside_the_grid(&mut self, reach: &str) -> Vec<String> {
        Vec::from([(0, reach), (1, ""), (2, "")].map(|(axis, reach)| {
            let [at, end] = [Quantity::Global, Quantity::GridSize].map(|quantity| self.position(quantity, Some(axis)));
            format!("((u32){at}{reach} < (u32){end})")
        }))
    }

    fn holds_for_the_lane(&mut self, AffineCheck { index, len, step, is_narrow, .. }: &AffineCheck) -> String {
        let (index, len) = (self.operand(index), self.operand(len));
        let short_enough = if *is_narrow { format!(" & ({len} < 0x80000000u)") } else { String::new() };
        format!("({len} > {step} * reach) & ({index} < {len} - {step} * reach){short_enough}")
    }

    /// Defines where the lane's first thread is, computed in `ty`.
    fn place_lane(&mut self, ty: &str) {
        let [group, size, local] =
            [Quantity::Group, Quantity::GroupSize, Quantity::Local].map(|quantity| self.position(quantity, Some(0)));
        self.body.unmarked(&format!("const {ty} first_x = ({ty})({group} * {size} * {THREADS_PER_LANE} + {local});"));
        for axis in [1, 2] {
            self.define_position(Some(axis), ty);
        }
    }

    fn place_thread(&mut self, turn: &str, ty: &str) {
        let [x, size] = [Quantity::Global, Quantity::GroupSize].map(|quantity| self.position(quantity, Some(0)));
        self.body.unmarked(&format!("const u64 {x} = first_x + {turn} * ({ty}){size};"));
        self.define_position(None, ty);
    }

    fn define_position(&mut self, axis: Option<usize>, ty: &str) {
        let (name, value) = (self.position(Quantity::Global, axis), self.position_value(Quantity::Global, axis));
        self.body.unmarked(&format!("const u64 {name} = ({ty})({value});"));
    }

    fn turns(&mut self, is_fast: bool) {
        let (ty, pragma) = if is_fast { ("u32", "#pragma unroll") } else { ("u64", "#pragma unroll 1") };
        self.body.unmarked(pragma);
        self.body.unmarked(&format!("for (u32 turn = 0; turn < {THREADS_PER_LANE}; turn++) {{"));
        self.body.depth += 1;
        self.place_thread("turn", ty);
        if !is_fast {
            self.leave_if_outside();
        }
        self.statements(&self.program.body, None);
        self.body.close("");
    }
}
