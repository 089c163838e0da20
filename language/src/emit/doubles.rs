//! The subgroup's matrix product of `f64`, on tensor cores.
//!
//! In a step of 4 along K, a lane holds the entry at `lane / 4` of each 8 along M or N, and at `lane % 4` along K. So plain
//! loads serve, at any distances.

use super::Emitter;
use super::matrix::swizzled;
use crate::base::{BANK_ROW_BYTES, Features};
use crate::ir::{Expr, Matrix, SizeOperand, Space};
use std::ops::Range;

/// In bytes, along M or N and along K.
fn distances(matrix: &Matrix) -> Option<[usize; 2]> {
    let in_bytes = |stride: &SizeOperand| u16::try_from(stride.constant?).ok().map(|stride| 8 * usize::from(stride));
    Some([in_bytes(&matrix.mn_stride)?, in_bytes(&matrix.k_stride)?])
}

/// Its operands are four sums, two entries of the left for each of `steps`, and one of the right for each.
fn instruction(is_wide: bool, steps: usize) -> String {
    let list = |operands: Range<usize>| operands.map(|at| format!("%{at}")).collect::<Vec<_>>().join(", ");
    let mma = |shape: &str, operands: [Range<usize>; 3]| {
        let [sums, left, right] = operands.map(list);
        format!("mma.sync.aligned.{shape}.row.col.f64.f64.f64.f64 {{{sums}}}, {{{left}}}, {{{right}}}, {{{sums}}};")
    };
    if is_wide {
        mma(&format!("m16n8k{}", 4 * steps), [0..4, 4..4 + 2 * steps, 4 + 2 * steps..4 + 3 * steps])
    } else {
        mma("m8n8k4", [0..2, 4..5, 6..7]) + &mma("m8n8k4", [2..4, 5..6, 6..7])
    }
}

impl Emitter<'_> {
    pub(super) fn steps_of_doubles(
        &mut self,
        sums: &Expr,
        blocks: [usize; 2],
        steps: usize,
        sides: [&Matrix; 2],
    ) -> Option<Vec<String>> {
        let (distances, mut lines) = ([distances(sides[0])?, distances(sides[1])?], Vec::new());
        let is_wide = self.target.has(Features::WIDE_F64_MMA);
        let fused = if is_wide && steps.is_multiple_of(2) { 2 } else { 1 };
        let spaces = sides.map(|matrix| self.space_of(&matrix.tile));
        for (side, [mn, k]) in distances.into_iter().enumerate() {
            let (space, index) =
                ((self.c.qualifier)(spaces[side]), if spaces[side] == Space::Shared { "u32" } else { "u64" });
            let start = sides[side].start.as_ref().map_or("0".to_owned(), |start| self.operand(&start.expr));
            let tile = self.operand(&sides[side].tile.pointer);
            lines.push(format!("{space}const u8* const tile{side} = ({space}const u8*){tile};"));
            lines.push(format!("const {index} own{side} = ({index}){start} * 8 + lane / 4 * {mn} + lane % 4 * {k};"));
            lines.push(format!("f64 entries{side}[{}][{fused}];", 2 * blocks[side].max(1)));
        }
        for first in (0..steps).step_by(fused) {
            for (side, [mn, k]) in distances.into_iter().enumerate() {
                let space = (self.c.qualifier)(spaces[side]);
                let period = sides[side].start.as_ref().map(|_| (mn.max(k) / BANK_ROW_BYTES).max(1) * BANK_ROW_BYTES);
                for (step, at) in (0..fused).flat_map(|step| (0..2 * blocks[side]).map(move |at| (step, at))) {
                    let (place, offset) = swizzled(side, period, [4, 32], 8 * at * mn + 4 * (first + step) * k);
                    lines.push(format!(
                        "entries{side}[{at}][{step}] = *({space}const f64*)(tile{side} + {place} + {offset});"
                    ));
                }
            }
            for (down, across) in (0..blocks[0]).flat_map(|down| (0..2 * blocks[1]).map(move |across| (down, across))) {
                let left = (0..2 * fused).map(|at| format!(r#""d"(entries0[{}][{}])"#, 2 * down + at % 2, at / 2));
                let right = (0..fused).map(|at| format!(r#""d"(entries1[{across}][{at}])"#));
                let (sums, factors) =
                    (self.sum_operands(sums, "d", down, across), left.chain(right).collect::<Vec<_>>().join(", "));
                lines.push(format!(r#"asm volatile("{}" : {sums} : {factors});"#, instruction(is_wide, fused)));
            }
        }
        Some(lines)
    }
}
