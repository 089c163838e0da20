//! The group's matrix product, by Hopper's `wgmma`.
//!
//! Each four subgroups, a *warpgroup*, multiply 64 rows by all the columns, 32 bytes deep, in the background. The sums'
//! registers must be left alone meanwhile, so a wait goes before any other statement that names them.
//!
//! Each instruction has a line of PTX to itself, which NVIDIA's OpenCL backend relies on.

use super::Emitter;
use super::native::{Replacement, ptx_type};
use crate::analysis::is_lent;
use crate::base::{BANK_ROW_BYTES, Features, SWIZZLE_PERIOD_BYTES, ScalarKind, Target};
use crate::ir::{self, Expr, GroupTile, Instruction, Loop, Program, Quantity, Space, Stmt};

const WARPGROUP_THREADS: usize = 128;
const WARPGROUP_ROWS: usize = 64;
const MOST_COLUMNS: usize = 256;
const STEP_BYTES: usize = 32;
/// What 64 rows or columns take, transposed or not.
const BLOCK_BYTES: usize = WARPGROUP_ROWS * BANK_ROW_BYTES;
/// A descriptor's low word, less its address: the distance between blocks.
const DESCRIPTOR_LOW: usize = (BLOCK_BYTES / 16) << 16;
/// The distance between each eight rows, and the swizzle of 128 bytes.
const DESCRIPTOR_HIGH: u64 = (SWIZZLE_PERIOD_BYTES as u64 / 16) << 32 | 1 << 62;

/// The sums of the products that become `wgmma`.
#[derive(Default)]
pub(super) struct Accumulators {
    all: Vec<Expr>,
    /// Whether a statement around this point has waited for all that it names.
    is_covered: bool,
    /// Whether a loop around this point began with the whole group, and cannot fault.
    has_all_threads: bool,
}

fn kind_of(tile: &GroupTile) -> ScalarKind {
    tile.start.pointer.deref().kind()
}

fn blocks(sums: &Expr) -> [usize; 2] {
    [sums.clone(), sums.element(Expr::usize(0))].map(|array| array.len().as_integer().unwrap_or(0) as usize)
}

/// The sums, if the statement is a product that the instruction can make.
fn sums_of<'a>(program: &Program, statement: &'a Stmt) -> Option<&'a Expr> {
    let Stmt::Native(native) = statement else { return None };
    let Instruction::GroupMatmul { sums, left, right } = &native.instruction else { return None };
    fits(program, sums, [left, right]).then_some(sums)
}

fn fits(program: &Program, sums: &Expr, tiles: [&GroupTile; 2]) -> bool {
    let is_loadable = |tile: &GroupTile| {
        let is_shared = program.spaces.resolve(tile.start.pointer.deref().space()) == Space::Shared;
        let is_turned_right = tile.is_transposed.constant.is_some_and(|is_so| is_so == 0 || kind_of(tile).size() == 2);
        is_shared && is_turned_right && tile.start.alignment >= SWIZZLE_PERIOD_BYTES
    };
    let ([left, right], [down, across]) = (tiles.map(kind_of), blocks(sums));
    program.needs.declared_group.is_some_and(|size| size.iter().product::<usize>().is_multiple_of(WARPGROUP_THREADS))
        && (left.size() == 1 || left.size() == 2 && left == right)
        && down > 0
        && (1..=MOST_COLUMNS / 16).contains(&across)
        && tiles.into_iter().all(is_loadable)
}

impl Accumulators {
    pub(super) fn of(program: &Program, target: &Target) -> Self {
        let mut all = Vec::new();
        if program.has_group_matmul && target.has(Features::WGMMA) {
            ir::visit(&program.body, &mut |statement| all.extend(sums_of(program, statement).cloned()));
        }
        Self { all, ..Self::default() }
    }
}

fn wait(pending: usize, registers: &str) -> String {
    format!(r#"asm volatile("wgmma.wait_group.sync.aligned {pending};\n" : {registers} :: "memory");"#)
}

impl Emitter<'_> {
    pub(super) fn has_wgmma(&self) -> bool {
        !self.accumulators.all.is_empty()
    }

    /// The operands for one block of rows.
    fn registers(&mut self, sums: &Expr, down: usize) -> String {
        let is_float = sums.element(Expr::usize(0)).element(Expr::usize(0)).element(Expr::usize(0)).kind().is_float();
        let each = (0..2 * blocks(sums)[1])
            .map(|across| self.sum_operands(sums, if is_float { "f" } else { "r" }, down, across));
        each.collect::<Vec<_>>().join(", ")
    }

    fn waits_for(&mut self, sums: &Expr) -> Vec<String> {
        (0..blocks(sums)[0]).map(|down| wait(0, &self.registers(sums, down))).collect()
    }

    /// Only a whole variable that is never lent out has all its uses in sight.
    fn can_stay_in_flight(&self, sums: &Expr) -> bool {
        matches!(sums.node, ir::Node::Variable(variable) if !is_lent(self.program, variable))
    }

    pub(super) fn group_matmul(&mut self, sums: &Expr, tiles: [&GroupTile; 2]) -> Option<Replacement> {
        let threads: usize = self.program.needs.declared_group?.iter().product();
        if !fits(self.program, sums, tiles) {
            return None;
        }
        let ([down, across], kinds) = (blocks(sums), tiles.map(kind_of));
        let is_transposed = tiles.map(|tile| tile.is_transposed.constant == Some(1));
        let own = format!(" + warpgroup * {BLOCK_BYTES}");
        let mut lines = Vec::new();
        for (side, own) in [&*own, ""].into_iter().enumerate() {
            let address = self.shared_address(&tiles[side].start);
            lines.push(format!("const u32 tile{side} = {DESCRIPTOR_LOW:#x}u | ({address}{own}) % 0x40000 / 16;"));
        }
        let ([left, right], [a, b]) = (kinds.map(ptx_type), is_transposed.map(u8::from));
        let (form, options) = match kinds[0].is_float() {
            true => (format!("k16.f32.{left}.{right}"), format!("1, 1, 1, {a}, {b}")),
            false => (format!("k32.s32.{left}.{right}"), "1".to_owned()),
        };
        let (columns, count) = (16 * across, 8 * across);
        let list = (0..count).map(|at| format!("%{at}")).collect::<Vec<_>>().join(", ");
        let code = format!(
            "wgmma.mma_async.sync.aligned.m64n{columns}{form} {{{list}}}, %{count}, %{}, {options};",
            count + 1
        );
        lines.push(r#"asm volatile("wgmma.fence.sync.aligned;\n" ::: "memory");"#.to_owned());
        for (step, block) in (0..BANK_ROW_BYTES / STEP_BYTES).flat_map(|step| (0..down).map(move |block| (step, block)))
        {
            let [a, b] = is_transposed.map(|is_so| step * if is_so { 16 * BANK_ROW_BYTES } else { STEP_BYTES });
            let (a, registers) = (a + block * threads / WARPGROUP_THREADS * BLOCK_BYTES, self.registers(sums, block));
            let [a, b] = [(0, a), (1, b)].map(|(side, bytes)| {
                format!("{DESCRIPTOR_HIGH:#x}u{} | (tile{side} + {})", self.c.long_suffix, bytes / 16)
            });
            lines.push(format!(r#"asm volatile("{code}\n" : {registers} : "l"({a}), "l"({b}));"#));
        }
        lines.push(r#"asm volatile("wgmma.commit_group.sync.aligned;\n" ::: "memory");"#.to_owned());
        if !self.can_stay_in_flight(sums) {
            lines.extend(self.waits_for(sums));
        }
        Some(Replacement { condition: None, lines })
    }

    /// To wait for more is always right, and the hardware counts only so far.
    pub(super) fn await_matmuls(&self, pending: Option<usize>) -> Option<Replacement> {
        self.has_wgmma().then(|| wait(pending.unwrap_or(0).min(7), "").into())
    }

    /// For the kernel's start. The shuffle shows the compiler that a subgroup agrees, so that it makes the descriptors in uniform
    /// registers. Other instructions are slow while the tensor cores run.
    pub(super) fn find_warpgroup(&mut self) {
        if self.has_wgmma() {
            let local = self.position(Quantity::Local, None);
            self.body.unmarked(&format!("u32 warpgroup = (u32){local} / {WARPGROUP_THREADS};"));
            self.body.unmarked(r#"asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warpgroup));"#);
        }
    }

    /// For the kernel's end.
    pub(super) fn finish_matmuls(&mut self) {
        if self.has_wgmma() {
            self.body.unmarked(&wait(0, ""));
        }
    }

    /// A barrier at which a group ends if it has lost threads to a fault, since a warpgroup must not go on without them.
    fn count_threads(&mut self) -> String {
        let (count, size) = (self.count_function(), self.position(Quantity::GroupSize, None));
        format!("if ({count}(1) != {size}) {{ {} return; }}", wait(0, ""))
    }

    /// It shows the tensor cores what the thread has written.
    pub(super) fn barrier_before_wgmma(&mut self) -> String {
        let barrier = if self.accumulators.has_all_threads { self.barrier() + "();" } else { self.count_threads() };
        format!(r#"asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); {barrier}"#)
    }

    /// Whether the statement is a barrier with nothing to order: since the last, the threads have only started copies. So a
    /// kernel can do that between a barrier of its own and a product, and not wait twice.
    pub(super) fn repeats_a_barrier(&self, before: &[Stmt], statement: &Stmt) -> bool {
        let is_barrier = |statement: &Stmt| matches!(statement, Stmt::Barrier);
        self.accumulators.has_all_threads
            && is_barrier(statement)
            && before.iter().rfind(|earlier| self.needs_ordering(earlier)).is_some_and(is_barrier)
    }

    fn needs_ordering(&self, statement: &Stmt) -> bool {
        let is_in_memory =
            |expr: &Expr| expr.node == ir::Node::Deref && self.program.spaces.resolve(expr.space()) != Space::Private;
        let is_local = match statement {
            Stmt::Line(_) | Stmt::Let(..) | Stmt::Assign(..) | Stmt::Break(_) => true,
            Stmt::If(_) | Stmt::Block(..) | Stmt::Loop(_) | Stmt::Segment(_) => {
                !statement.bodies().into_iter().flatten().any(|inner| self.needs_ordering(inner))
            }
            // What it writes is not there until it has been awaited.
            Stmt::Native(native) => {
                matches!(&native.instruction, Instruction::CopyAsync { from, .. } if from.is_read_only)
            }
            _ => false,
        };
        !is_local || statement.expressions().into_iter().any(|expr| expr.any(&is_in_memory))
    }

    /// Prints a loop. If it has barriers and cannot fault, the threads are counted once before it, and not at each of those.
    pub(super) fn after_counting_threads(&mut self, inner: &Loop, print: impl FnOnce(&mut Self)) {
        let counts = self.has_wgmma()
            && !self.accumulators.has_all_threads
            && ir::any(&inner.body, &|statement| matches!(statement, Stmt::Barrier))
            && !ir::any(&inner.body, &Stmt::can_fault);
        if !counts {
            return print(self);
        }
        let count = self.count_threads();
        self.body.unmarked(&count);
        self.accumulators.has_all_threads = true;
        print(self);
        self.accumulators.has_all_threads = false;
    }

    /// Prints statements, after a wait if they name any sums or can fault. Those with a product in them wait further in.
    ///
    /// A lane that faults cannot wait by itself: the instruction needs its whole subgroup, which may be at a barrier.
    pub(super) fn after_their_sums(&mut self, statements: &[Stmt], print: impl FnOnce(&mut Self)) {
        if !self.has_wgmma() || self.accumulators.is_covered {
            return print(self);
        }
        let multiplies = ir::any(statements, &|statement| sums_of(self.program, statement).is_some());
        if !multiplies && ir::any(statements, &Stmt::can_fault) {
            self.body.unmarked(&wait(0, ""));
        }
        for sums in self.accumulators.all.clone() {
            let is_sums = |expr: &Expr| expr.node == sums.node;
            let names = |statement: &Stmt| statement.expressions().into_iter().any(|expr| expr.any(&is_sums));
            let is_named = if multiplies { statements.iter().any(names) } else { ir::any(statements, &names) };
            if is_named && self.can_stay_in_flight(&sums) {
                self.waits_for(&sums).iter().for_each(|line| self.body.unmarked(line));
            }
        }
        self.accumulators.is_covered = !multiplies;
        print(self);
        self.accumulators.is_covered = false;
    }
}
