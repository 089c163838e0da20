//! The packed dot product and the matrix product: each as plain code, beside the instruction that may replace it.

use super::native::{apply, array_len, plus};
use super::place::Operand;
use super::{Lowered, Lowerer};
use crate::base::syntax::{Binary, Unroll};
use crate::base::{BANK_ROW_BYTES, SUBGROUP_SIZE, ScalarKind, Scope, Shape, swizzled_piece};
use crate::frontend::builtin::MatrixMethod;
use crate::ir::IntegerIntrinsic::{Max, SaturatingAdd, SaturatingMul, SaturatingSub};
use crate::ir::{Expr, FloatIntrinsic, GroupUse, Instruction, Matrix, Node, Quantity, Stmt};

pub(super) fn times(left: &Expr, right: &Expr) -> Expr {
    left.clone().binary(Binary::Mul, right.clone())
}

pub(super) fn add_product(sum: &Expr, left: Expr, right: Expr) -> Expr {
    match sum.kind() {
        ScalarKind::F64 => Expr::apply(FloatIntrinsic::MulAdd, &[left, right, sum.clone()]),
        kind => plus(sum, &times(&left.cast(kind), &right.cast(kind))),
    }
}

/// As `Thread::subgroup_matmul_position`.
pub(super) fn sum_position(sum: &Expr) -> [Expr; 2] {
    let part = |value: &Expr, unit, count| {
        value.clone().binary(Binary::Div, Expr::usize(unit)).binary(Binary::Rem, Expr::usize(count))
    };
    let (lane, scaled) = (Expr::position(Quantity::Local, None), |value, by| times(&value, &Expr::usize(by)));
    let row = plus(&part(&lane, 4, SUBGROUP_SIZE / 4), &scaled(part(sum, 2, 2), 8));
    [row, plus(&plus(&scaled(part(&lane, 1, 4), 2), &part(sum, 1, 2)), &scaled(part(sum, 4, 2), 8))]
}

/// As `Thread::swizzle`, for elements of `size` bytes.
pub(super) fn swizzle(index: &Expr, stride: &Expr, size: usize) -> Expr {
    let in_bank_rows = |elements: &Expr| elements.clone().binary(Binary::Div, Expr::usize(BANK_ROW_BYTES / size));
    let row = in_bank_rows(index).binary(Binary::Div, apply(Max, &in_bank_rows(stride), &Expr::usize(1)));
    let piece = swizzled_piece(size);
    let turn = row.binary(Binary::Rem, Expr::usize(BANK_ROW_BYTES / size / piece));
    index.clone().binary(Binary::BitXor, times(&turn, &Expr::usize(piece)))
}

/// Gives the entry in a block of 16, at a place along M or N within that and at one along K.
fn entry_reader(matrix: &Matrix) -> impl Fn(&Expr, &Expr, &Expr) -> Expr + use<> {
    let [tile, mn_stride, k_stride] =
        [&matrix.tile.pointer, &matrix.mn_stride.expr, &matrix.k_stride.expr].map(Expr::clone);
    let (start, stride) = (matrix.start.as_ref().map(|start| start.expr.clone()), apply(Max, &mn_stride, &k_stride));
    move |block, mn, k| {
        let at = plus(&times(&plus(&times(block, &Expr::usize(16)), mn), &mn_stride), &times(k, &k_stride));
        let swizzled = start.as_ref().map(|start| swizzle(&plus(start, &at), &stride, tile.deref().ty.size()));
        tile.clone().offset(swizzled.unwrap_or(at)).deref()
    }
}

impl Lowerer {
    /// The arguments are shared, and leave out the thread.
    pub(super) fn matrix_method(&mut self, method: MatrixMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        match method {
            MatrixMethod::Dot4 => self.dot4(&arguments[0], &arguments[1], &arguments[2]),
            MatrixMethod::Swizzle => Ok(swizzle(&arguments[0], &arguments[1], self.type_of(result).size())),
            MatrixMethod::SubgroupMatmulPosition => {
                self.uses_group(GroupUse::Observed);
                Ok(Expr::new(self.type_of(result), Node::Build, sum_position(&arguments[0])))
            }
            MatrixMethod::SubgroupMatmul | MatrixMethod::SubgroupMatmulSwizzled => {
                self.subgroup_matmul(&arguments[0], &arguments[1], &arguments[2..])
            }
        }
    }

    /// `sides` has the left matrix's arguments, then as many of the right's.
    fn subgroup_matmul(&mut self, sums: &Expr, depth: &Expr, sides: &[Expr]) -> Lowered {
        let (left, right) = sides.split_at(sides.len() / 2);
        let sums = self.through_references(Operand::value(sums.clone()))?.expr;
        let left = self.matrix(left, 0, array_len(&sums), depth)?;
        let right = self.matrix(right, 1, array_len(&sums.element(Expr::usize(0))), depth)?;
        self.matmul(&sums, depth, left, right).map(|()| Expr::unit())
    }

    fn dot4(&mut self, left: &Expr, right: &Expr, start: &Expr) -> Lowered {
        let sum = self.temporary(start.clone(), true);
        self.native(Instruction::Dot4 { sum: sum.clone(), left: left.clone(), right: right.clone() }, |this| {
            let add = |total, at| add_product(&total, left.element(Expr::usize(at)), right.element(Expr::usize(at)));
            this.assign(sum.clone(), (0..4).fold(sum.clone(), add))
        })?;
        Ok(sum)
    }

    /// Checks that a matrix with `blocks` of 16 along M or N is in its slice. `mn_axis` says which stride that is.
    fn matrix(&mut self, arguments: &[Expr], mn_axis: usize, blocks: usize, depth: &Expr) -> Lowered<Matrix> {
        let [slice, start @ .., strides] = arguments else { unreachable!("a matrix has a slice and strides") };
        let slice = self.slice_argument(slice)?;
        let [mn_stride, k_stride] = [mn_axis, 1 - mn_axis].map(|axis| strides.element(Expr::usize(axis)));
        let reach = |size: &Expr, stride| apply(SaturatingMul, &apply(SaturatingSub, size, &Expr::usize(1)), stride);
        let mut last = apply(SaturatingAdd, &reach(&Expr::usize(16 * blocks), &mn_stride), &reach(depth, &k_stride));
        if let [start] = start {
            let bank_row = BANK_ROW_BYTES / slice.field(0).deref().ty.size();
            last = apply(SaturatingAdd, &last, start).binary(Binary::BitOr, Expr::usize(bank_row - 1));
        }
        self.checked_element(&slice, last);
        let (tile, start) = (slice.field(0).into(), start.first().cloned().map(Into::into));
        Ok(Matrix { tile, start, mn_stride: mn_stride.into(), k_stride: k_stride.into() })
    }

    fn matmul(&mut self, sums: &Expr, depth: &Expr, left: Matrix, right: Matrix) -> Lowered<()> {
        self.uses_group(GroupUse::Subgroups);
        self.push(Stmt::Converge(Scope::Subgroup));
        let entries = [&left, &right].map(entry_reader);
        let (left, right) = (Box::new(left), Box::new(right));
        let instruction = Instruction::Matmul { sums: sums.clone(), depth: depth.clone().into(), left, right };
        self.native(instruction, |this| {
            this.for_each_index(sums.len(), Unroll::By(1), |this, down| {
                let blocks = sums.element(down.clone());
                this.for_each_index(blocks.len(), Unroll::By(1), |this, across| {
                    this.for_each_index(Expr::usize(8), Unroll::By(1), |this, at| {
                        let (sum, [row, column]) =
                            (blocks.element(across.clone()).element(at.clone()), sum_position(&at));
                        let [row, column] = [row, column].map(|position| this.share(position));
                        this.for_each_index(depth.clone(), Unroll::By(1), |this, k| {
                            let total =
                                add_product(&sum, entries[0](&down, &row, &k), entries[1](&across, &column, &k));
                            this.assign(sum, total)
                        })
                    })
                })
            })
        })
    }
}
