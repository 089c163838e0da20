//! Operations that some devices have an instruction for.

use super::{Expr, Stmt};

/// `plain` says what it does. Analyses and the checker read only that, and so does a device without the instruction.
#[derive(Debug)]
pub struct Native {
    pub instruction: Instruction,
    pub plain: Vec<Stmt>,
}

/// Its expressions read no memory that threads share.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "each is in a box")]
pub enum Instruction {
    Load { array: Expr, from: PointerOperand },
    Store { to: PointerOperand, array: Expr },
    CopyAsync { to: PointerOperand, from: PointerOperand, len: usize, is_wanted: Expr },
    AwaitCopies { pending: SizeOperand },
    Dot4 { sum: Expr, left: Expr, right: Expr },
    Matmul { sums: Expr, depth: SizeOperand, left: Box<Matrix>, right: Box<Matrix> },
    GroupMatmul { sums: Expr, left: GroupTile, right: GroupTile },
    AwaitMatmuls { pending: SizeOperand },
}

/// A pointer, and what `analysis` has found out about it.
#[derive(Debug)]
pub struct PointerOperand {
    pub pointer: Expr,
    pub alignment: usize,
    /// Whether it points into a `&[T]` parameter.
    pub is_read_only: bool,
}

/// A `usize`, and what `analysis` has found out about it.
#[derive(Debug)]
pub struct SizeOperand {
    pub expr: Expr,
    pub constant: Option<usize>,
    /// A power of two that it is a multiple of.
    pub factor: usize,
}

/// A GEMM's operand. `mn_stride` is along M for the left one, and along N for the right.
#[derive(Debug)]
pub struct Matrix {
    pub tile: PointerOperand,
    /// Only a swizzled matrix has one.
    pub start: Option<SizeOperand>,
    pub mn_stride: SizeOperand,
    pub k_stride: SizeOperand,
}

impl Matrix {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let start = self.start.iter().map(|start| &start.expr);
        [&self.tile.pointer, &self.mn_stride.expr, &self.k_stride.expr].into_iter().chain(start)
    }
}

/// An operand of the group's product.
#[derive(Debug)]
pub struct GroupTile {
    pub start: PointerOperand,
    /// 0 or 1.
    pub is_transposed: SizeOperand,
}

impl From<Expr> for PointerOperand {
    fn from(pointer: Expr) -> Self {
        Self { pointer, alignment: 1, is_read_only: false }
    }
}

impl From<Expr> for SizeOperand {
    fn from(expr: Expr) -> Self {
        Self { expr, constant: None, factor: 1 }
    }
}

impl Instruction {
    pub fn operands_mut(&mut self) -> (Vec<&mut PointerOperand>, Vec<&mut SizeOperand>) {
        match self {
            Self::Load { from: address, .. } | Self::Store { to: address, .. } => (vec![address], Vec::new()),
            Self::CopyAsync { to, from, .. } => (vec![to, from], Vec::new()),
            Self::AwaitCopies { pending } | Self::AwaitMatmuls { pending } => (Vec::new(), vec![pending]),
            Self::GroupMatmul { left, right, .. } => {
                (vec![&mut left.start, &mut right.start], vec![&mut left.is_transposed, &mut right.is_transposed])
            }
            Self::Dot4 { .. } => Default::default(),
            Self::Matmul { depth, left, right, .. } => {
                let (mut tiles, mut numbers) = (Vec::new(), vec![depth]);
                for Matrix { tile, start, mn_stride, k_stride } in [&mut **left, &mut **right] {
                    tiles.push(tile);
                    numbers.extend([mn_stride, k_stride].into_iter().chain(start));
                }
                (tiles, numbers)
            }
        }
    }
}
