//! The subgroup's matrix product, on tensor cores.
//!
//! `ldmatrix` loads four tiles of 8 rows by 16 bytes, and each lane says where one row is. `mma` multiplies 16 rows by 8
//! columns, 32 bytes deep.

use super::Emitter;
use super::native::{Replacement, ptx_type};
use crate::base::{BANK_ROW_BYTES, Features, ScalarKind};
use crate::ir::{self, Expr, Instruction, Loop, Matrix, Quantity, Space, Stmt};

const STEP_BYTES: usize = 32;

/// A matrix as `ldmatrix` sees it. Distances are in bytes.
#[derive(Clone, Copy)]
struct TileLayout {
    kind: ScalarKind,
    /// Whether the rows in memory run along M or N, and not along K.
    is_transposed: bool,
    row: usize,
    /// If it is swizzled, how often the order of the pieces changes.
    period: Option<usize>,
}

impl TileLayout {
    /// From one half of a step along K to the other, and from 8 along M or N to the next 8.
    fn halves(&self) -> (usize, usize) {
        if self.is_transposed { (8 * self.row, 16) } else { (16, 8 * self.row) }
    }
}

impl Emitter<'_> {
    fn layout(&self, matrix: &Matrix) -> Option<TileLayout> {
        let kind = matrix.tile.pointer.deref().kind();
        let (is_transposed, row) = match (matrix.mn_stride.constant?, matrix.k_stride.constant?) {
            (stride, 1) => (false, stride),
            (1, stride) if kind.size() == 2 => (true, stride),
            _ => return None,
        };
        let row = u16::try_from(row).map(|row| usize::from(row) * kind.size()).ok()?;
        let is_aligned =
            matrix.tile.alignment >= 16 && matrix.start.as_ref().is_none_or(|start| start.factor * kind.size() >= 16);
        let period = matrix.start.as_ref().map(|_| (row / BANK_ROW_BYTES).max(1) * BANK_ROW_BYTES);
        let is_loadable = self.space_of(&matrix.tile) == Space::Shared && is_aligned && row.is_multiple_of(16);
        is_loadable.then_some(TileLayout { kind, is_transposed, row, period })
    }

    pub(super) fn matmul(&mut self, sums: &Expr, depth: usize, left: &Matrix, right: &Matrix) -> Option<Replacement> {
        let kind = left.tile.pointer.deref().kind();
        let bytes = u16::try_from(depth).map(|depth| usize::from(depth) * kind.size()).ok()?;
        if !bytes.is_multiple_of(STEP_BYTES) || kind.is_float() && kind != right.tile.pointer.deref().kind() {
            return None;
        }
        let count = |array: &Expr| array.len().as_integer().map(|len| len as usize);
        let blocks = [count(sums)?, count(&sums.element(Expr::usize(0)))?];
        let steps = match kind {
            ScalarKind::F64 => self.steps_of_doubles(sums, blocks, bytes / STEP_BYTES, [left, right])?,
            _ => self.steps(sums, blocks, bytes / STEP_BYTES, [left, right])?,
        };

        let mut lines = vec![format!("const u32 lane = (u32){} % 32;", self.position(Quantity::Local, None))];
        lines.extend(self.count_lanes());
        lines.extend(steps);
        Some(Replacement { condition: None, lines })
    }

    /// A lane that has faulted has ended, and would leave the others to load from an address that it never gave.
    fn count_lanes(&mut self) -> Option<String> {
        (!std::mem::replace(&mut self.has_all_lanes, true)).then(|| {
            format!("if ({}(1, 0) != ~0u) return;", self.subgroup_function(ir::SubgroupOp::Ballot, ScalarKind::Bool))
        })
    }

    /// Once is enough for a loop in which no lane can end. A way out inside it would keep loads from starting early.
    pub(super) fn count_lanes_before(&mut self, inner: &Loop) {
        let multiplies = |statement: &Stmt| match statement {
            Stmt::Native(native) => matches!(native.instruction, Instruction::Matmul { .. }),
            _ => false,
        };
        if ir::any(&inner.body, &Stmt::can_fault) {
            self.has_all_lanes = false;
        } else if self.target.has(Features::TENSOR_CORES)
            && ir::any(&inner.body, &multiplies)
            && let Some(line) = self.count_lanes()
        {
            self.body.line(&line);
        }
    }

    fn steps(
        &mut self,
        sums: &Expr,
        blocks: [usize; 2],
        steps: usize,
        [left, right]: [&Matrix; 2],
    ) -> Option<Vec<String>> {
        let (layouts, mut lines) = ([self.layout(left)?, self.layout(right)?], Vec::new());
        // `mma` wants the left tiles with M changing fastest, and the right with K.
        for (side, (matrix, deep, far)) in [(left, 16, 8), (right, 8, 16)].into_iter().enumerate() {
            let (TileLayout { kind, row, .. }, (half, eight_on)) = (layouts[side], layouts[side].halves());
            let start = matrix.start.as_ref().map_or("0".to_owned(), |start| self.operand(&start.expr));
            lines.push(format!("const u32 tile{side} = {};", self.shared_address(&matrix.tile)));
            lines.push(format!(
                "const u32 own{side} = (u32){start} * {} + lane % 8 * {row} + lane / {deep} % 2 * {half} + lane / {far} % 2 * {eight_on};",
                kind.size()
            ));
            lines.push(format!("u32 tiles{side}[{}][4];", blocks[side].max(1)));
        }
        for step in 0..steps {
            for (side, layout) in layouts.iter().enumerate() {
                let (half, eight_on) = layout.halves();
                lines.extend(
                    (0..blocks[side]).map(|block| load(layout, side, block, 2 * (step * half + block * eight_on))),
                );
            }
            for down in 0..blocks[0] {
                for across in 0..2 * blocks[1] {
                    lines.push(self.multiply(sums, &layouts, down, across));
                }
            }
        }
        Some(lines)
    }

    /// `across` counts 8 columns at a time.
    pub(super) fn sum_operands(&mut self, sums: &Expr, register: &str, down: usize, across: usize) -> String {
        let block = sums.element(Expr::usize(down)).element(Expr::usize(across / 2));
        let sum = |at| format!(r#""+{register}"({})"#, self.bare(&block.element(Expr::usize(across % 2 * 4 + at))));
        [0, 1, 2, 3].map(sum).join(", ")
    }

    fn multiply(&mut self, sums: &Expr, [left, right]: &[TileLayout; 2], down: usize, across: usize) -> String {
        let (form, register) = match left.kind {
            kind if kind.is_float() => (format!("m16n8k16.row.col.f32.{0}.{0}.f32", kind.name()), "f"),
            _ => (format!("m16n8k32.row.col.s32.{}.{}.s32", ptx_type(left.kind), ptx_type(right.kind)), "r"),
        };
        let sums = self.sum_operands(sums, register, down, across);
        let left = [0, 1, 2, 3].map(|at| format!(r#""r"(tiles0[{down}][{at}])"#)).join(", ");
        let right = [0, 1].map(|at| format!(r#""r"(tiles1[{}][{}])"#, across / 2, across % 2 * 2 + at)).join(", ");
        format!(
            r#"asm volatile("mma.sync.aligned.{form} {{%0, %1, %2, %3}}, {{%4, %5, %6, %7}}, {{%8, %9}}, {{%0, %1, %2, %3}};" : {sums} : {left}, {right});"#
        )
    }
}

/// A lane's own place with `offset` added, as a value and a constant. In a swizzled tile, the order of the `pieces` in
/// a row of banks changes each `period`. Once each has come first it is the same again, and the constant can add that.
pub(super) fn swizzled(
    side: usize,
    period: Option<usize>,
    [pieces, piece]: [usize; 2],
    offset: usize,
) -> (String, usize) {
    period.map_or((format!("own{side}"), offset), |period| {
        let near = format!("(own{side} + {})", offset % (pieces * period));
        (format!("({near} ^ {near} / {period} % {pieces} * {piece})"), offset - offset % (pieces * period))
    })
}

fn load(layout: &TileLayout, side: usize, block: usize, offset: usize) -> String {
    let transposed = if layout.is_transposed { ".trans" } else { "" };
    let (place, offset) = swizzled(side, layout.period, [8, 16], offset);
    let tiles = [0, 1, 2, 3].map(|at| format!(r#""=r"(tiles{side}[{block}][{at}])"#)).join(", ");
    format!(
        r#"asm volatile("ldmatrix.sync.aligned.m8n8.x4{transposed}.shared.b16 {{%0, %1, %2, %3}}, [%4 + {offset}];" : {tiles} : "r"(tile{side} + {place}) : "memory");"#
    )
}
