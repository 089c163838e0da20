//! The group's matrix product: a barrier, and then plain code beside the instruction that may replace it.

use super::matmul::{add_product, sum_position, swizzle, times};
use super::native::{array_len, plus};
use super::place::Operand;
use super::{Lowered, Lowerer};
use crate::base::syntax::Binary::{Div, Rem};
use crate::base::syntax::Unroll;
use crate::base::{BANK_ROW_BYTES, SUBGROUP_SIZE, ScalarKind, Scope};
use crate::frontend::builtin::GroupMatmulMethod;
use crate::ir::{Expr, GroupTile, GroupUse, Instruction, Quantity, Stmt};

fn depth_of(tile: &GroupTile) -> Expr {
    Expr::usize(BANK_ROW_BYTES / tile.start.pointer.deref().ty.size())
}

/// Gives the entry of a row of the left or a column of the right, at a place along K.
fn entry_reader(tile: &GroupTile) -> impl Fn(&Expr, &Expr) -> Expr + use<> {
    let (start, is_transposed, depth) = (tile.start.pointer.clone(), tile.is_transposed.expr.clone(), depth_of(tile));
    move |at, k| {
        let [block, within] = [Div, Rem].map(|operator| at.clone().binary(operator, depth.clone()));
        let transposed = plus(&times(&plus(&times(&block, &depth), k), &depth), &within);
        let index = is_transposed.clone().equals(0).select(plus(&times(at, &depth), k), transposed);
        start.clone().offset(swizzle(&index, &depth, start.deref().ty.size())).deref()
    }
}

impl Lowerer {
    /// The arguments are shared, and leave out the thread.
    pub(super) fn group_matmul_method(&mut self, method: GroupMatmulMethod, arguments: &[Expr]) -> Lowered {
        self.uses_group(GroupUse::Subgroups);
        match method {
            GroupMatmulMethod::GroupMatmul => self.group_matmul(arguments)?,
            GroupMatmulMethod::AwaitMatmuls => {
                self.push(Stmt::Converge(Scope::Group));
                self.native(Instruction::AwaitMatmuls { pending: arguments[0].clone().into() }, |_| Ok(()))?;
            }
        }
        Ok(Expr::unit())
    }

    /// Checks that the slice has a tile with this many rows or columns.
    fn group_tile(&mut self, slice: &Expr, extent: Expr, is_transposed: Expr) -> Lowered<GroupTile> {
        let (slice, is_transposed) = (self.slice_argument(slice)?, self.share(is_transposed.cast(ScalarKind::U64)));
        let tile = GroupTile { start: slice.field(0).into(), is_transposed: is_transposed.clone().into() };
        let depth = depth_of(&tile);
        let blocks = plus(&extent, &Expr::usize(BANK_ROW_BYTES / slice.field(0).deref().ty.size() - 1))
            .binary(Div, depth.clone());
        let len = self.share(times(&is_transposed.equals(0).select(extent, times(&blocks, &depth)), &depth));
        self.checked_run(&slice, &Expr::usize(0), &len);
        Ok(tile)
    }

    fn group_matmul(&mut self, arguments: &[Expr]) -> Lowered<()> {
        let [sums, left, right, transposed] = arguments else { unreachable!("those are its twin's parameters") };
        let sums = self.through_references(Operand::value(sums.clone()))?.expr;
        let in_subgroups = |quantity| Expr::position(quantity, None).binary(Div, Expr::usize(SUBGROUP_SIZE));
        let (subgroup, subgroups, sixteen) =
            (in_subgroups(Quantity::Local), in_subgroups(Quantity::GroupSize), Expr::usize(16));
        let (rows, columns) = (16 * array_len(&sums), 16 * array_len(&sums.element(Expr::usize(0))));
        let left = self.group_tile(left, times(&subgroups, &Expr::usize(rows)), transposed.element(Expr::usize(0)))?;
        let right = self.group_tile(right, Expr::usize(columns), transposed.element(Expr::usize(1)))?;
        let (entries, depth) = ([&left, &right].map(entry_reader), depth_of(&left));
        self.push(Stmt::Barrier);
        self.ir.has_group_matmul = true;
        self.native(Instruction::GroupMatmul { sums: sums.clone(), left, right }, |this| {
            this.for_each_index(sums.len(), Unroll::By(1), |this, down| {
                let blocks = sums.element(down.clone());
                this.for_each_index(blocks.len(), Unroll::By(1), |this, across| {
                    this.for_each_index(Expr::usize(8), Unroll::By(1), |this, at| {
                        let (sum, [row, column]) =
                            (blocks.element(across.clone()).element(at.clone()), sum_position(&at));
                        let row = this.share(plus(&times(&plus(&times(&down, &subgroups), &subgroup), &sixteen), &row));
                        let column = this.share(plus(&times(&across, &sixteen), &column));
                        this.for_each_index(depth, Unroll::By(1), |this, k| {
                            let total = add_product(&sum, entries[0](&row, &k), entries[1](&column, &k));
                            this.assign(sum, total)
                        })
                    })
                })
            })
        })
    }
}
