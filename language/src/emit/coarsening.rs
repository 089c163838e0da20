//! Thread coarsening: each hardware thread runs several threads of a short kernel.
//!
//! The body is printed twice. The first copy is for threads that are all inside a grid of under 2^31, and pass
//! the checks that can be made for all of them at once. It is unrolled, counts in 32 bits and leaves those checks out,
//! so that its threads' loads overlap: none can move above a branch that guards it. The second takes all others.
//!
//! A grid too small to fill a GPU only waits longer for that, and goes to the entry point that `small` prints.

use super::Emitter;
use crate::analysis::{AffineCheck, affine_checks, strides_along_x};
use crate::base::Features;
use crate::ir::{self, GroupUse, Quantity, Stmt};
use std::collections::{BTreeMap, BTreeSet};

const COARSENING: usize = 4;
/// Past this many statements a thread has work enough of its own.
const LONGEST_SHORT_KERNEL: usize = 64;
/// With so many, a compute unit holds five groups of the default size.
const REGISTERS_WITH_VIEWS: u32 = 48;

impl Emitter<'_> {
    pub(super) fn coarsening(&self) -> usize {
        let mut length = 0;
        ir::visit(&self.program.body, &mut |statement| length += usize::from(!matches!(statement, Stmt::Line(_))));
        let is_short = length <= LONGEST_SHORT_KERNEL + self.program.library_statements
            && !self.has(|statement| matches!(statement, Stmt::Loop(_)));
        let gains =
            self.target.has(Features::THREAD_COARSENING) && self.program.needs.group_use == GroupUse::Unobserved;
        if is_short && gains { COARSENING } else { 1 }
    }

    /// NVIDIA's OpenCL would keep every turn's offsets into a view at once, and leave too few threads to hide their loads.
    pub(super) fn most_registers(&self, coarsening: usize) -> Option<u32> {
        (coarsening > 1 && !strides_along_x(self.program).is_empty()).then_some(REGISTERS_WITH_VIEWS)
    }

    pub(super) fn several_threads(&mut self) {
        let (grid, size) = (self.position(Quantity::GridSize, None), self.position(Quantity::GroupSize, Some(0)));
        self.body.open(&format!("if ({grid} < 0x80000000u) "));
        self.place_first("u32");
        self.place_thread("0", "u32");
        self.body.unmarked(&format!("const u32 reach = {} * (u32){size};", COARSENING - 1));
        let (mut conditions, checks) = (self.inside_the_grid(" + reach"), affine_checks(self.program));
        self.made_already.extend(checks.iter().map(|check| check.site));
        let (unguarded, guarded): (Vec<_>, Vec<_>) = checks.into_iter().partition(|check| check.guards.is_empty());
        conditions.extend(unguarded.iter().map(|check| self.holds_for_all(check)));
        conditions.extend((!guarded.is_empty()).then(|| self.hold_where_reached(&guarded)));
        // A view's rows are nearly always dense, and a compiler that is shown so spares each access its multiplications.
        let strides = strides_along_x(self.program);
        let dense: BTreeSet<_> = strides.iter().map(|stride| format!("{} == 1 && ", self.operand(stride))).collect();
        self.body.open(&format!("if ({}{}) ", String::from_iter(dense), conditions.join(" & ")));
        self.begin_speculation();
        self.turns(true);
        let label = self.end_speculation();
        self.body.close("");
        self.body.close(label);

        self.made_already.clear();
        self.body.open("");
        self.place_first("u64");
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

    fn holds_for_all(&mut self, AffineCheck { index, len, step, is_narrow, .. }: &AffineCheck) -> String {
        let (index, len) = (self.operand(index), self.operand(len));
        let short_enough = if *is_narrow { format!(" & ({len} < 0x80000000u)") } else { String::new() };
        format!("({len} > {step} * reach) & ({index} < {len} - {step} * reach){short_enough}")
    }

    /// Where such a check fails, as at a stencil's edge, the thread may well go round it. So each is then asked by itself.
    fn hold_where_reached(&mut self, checks: &[AffineCheck]) -> String {
        let for_all: Vec<_> = checks.iter().map(|check| self.holds_for_all(check)).collect();
        self.body.unmarked(&format!("boolean is_safe = {};", for_all.join(" & ")));
        self.body.open("if (!is_safe) ");
        self.body.unmarked("is_safe = 1;");
        self.begin_turns(false, "u32");
        let mut by_guards = BTreeMap::<_, BTreeSet<_>>::new();
        for AffineCheck { index, len, guards, .. } in checks {
            let guards: Vec<_> = guards.iter().map(|guard| self.operand(guard)).collect();
            let holds = format!("({} < {})", self.operand(index), self.operand(len));
            by_guards.entry(guards.join(" && ")).or_default().insert(holds);
        }
        for (guards, all) in by_guards {
            self.body.unmarked(&format!("if ({guards}) is_safe &= {};", Vec::from_iter(all).join(" & ")));
        }
        self.body.close("");
        self.body.close("");
        "is_safe".to_owned()
    }

    /// Defines where the first of the threads is, computed in `ty`.
    fn place_first(&mut self, ty: &str) {
        let [group, size, local] =
            [Quantity::Group, Quantity::GroupSize, Quantity::Local].map(|quantity| self.position(quantity, Some(0)));
        self.body.unmarked(&format!("const {ty} first_x = ({ty})({group} * {size} * {COARSENING} + {local});"));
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

    fn begin_turns(&mut self, is_unrolled: bool, ty: &str) {
        self.body.unmarked(if is_unrolled { "#pragma unroll" } else { "#pragma unroll 1" });
        self.body.unmarked(&format!("for (u32 turn = 0; turn < {COARSENING}; turn++) {{"));
        self.body.depth += 1;
        self.place_thread("turn", ty);
    }

    fn turns(&mut self, is_fast: bool) {
        self.begin_turns(is_fast, if is_fast { "u32" } else { "u64" });
        if !is_fast {
            self.leave_if_outside();
        }
        self.is_in_turns = true;
        self.statements(&self.program.body, None);
        self.is_in_turns = false;
        self.body.close("");
    }
}
