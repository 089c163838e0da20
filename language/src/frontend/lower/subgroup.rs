//! The subgroup's methods, in terms of the few operations that the IR has.

use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Cause, SUBGROUP_SIZE, ScalarKind, Shape};
use crate::frontend::builtin::SubgroupMethod::{self, *};
use crate::ir::{Expr, GroupUse, Node, Operation, Quantity, Reduction, Role, Stmt, SubgroupOp, Type, Wait};

impl Lowerer {
    /// The arguments are shared, and leave out the thread.
    pub(super) fn subgroup_method(&mut self, method: SubgroupMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        self.uses_group(GroupUse::Subgroups);
        if let Shape::Shared(.., true) = result {
            // A lane that has faulted and ended would give any bits.
            let is_whole = self.exchange(SubgroupOp::Ballot, vec![Expr::bool(true)]).equals(u32::MAX.into());
            self.check(is_whole, Cause::Divergence, &[]);
        }
        let (value, size, other) = (arguments[0].clone(), Expr::usize(SUBGROUP_SIZE), || arguments[1].clone());
        let lane = Expr::position(Quantity::Local, None).binary(Binary::Rem, size.clone());
        Ok(match method {
            SubgroupBallot => self.exchange(SubgroupOp::Ballot, vec![value]),
            SubgroupAny => self.exchange(SubgroupOp::Ballot, vec![value]).equals(0).not(),
            SubgroupAll => self.exchange(SubgroupOp::Ballot, vec![value]).equals(u32::MAX.into()),
            SubgroupMatch => self.exchange(SubgroupOp::Match, vec![value]),
            SubgroupSum => self.exchange(SubgroupOp::Reduce(Reduction::Sum), vec![value]),
            SubgroupMin => self.exchange(SubgroupOp::Reduce(Reduction::Min), vec![value]),
            SubgroupMax => self.exchange(SubgroupOp::Reduce(Reduction::Max), vec![value]),
            SubgroupInclusiveSum => self.exchange(SubgroupOp::InclusiveSum, vec![value]),
            SubgroupExclusiveSum => {
                let sum = self.subgroup_method(SubgroupInclusiveSum, arguments, result)?;
                let below = self.subgroup_method(SubgroupShuffleUp, &[sum, Expr::usize(1)], result)?;
                lane.equals(0).select(Expr::zero(value.ty), below)
            }
            SubgroupShuffle => self.shuffle(value, other())?,
            SubgroupShuffleXor => self.shuffle(value, lane.binary(Binary::BitXor, other()))?,
            SubgroupShuffleUp => {
                let exists = other().binary(Binary::Le, lane.clone());
                self.shuffle(value, exists.select(lane.clone().binary(Binary::Sub, other()), lane))?
            }
            SubgroupShuffleDown => {
                let exists = other().binary(Binary::Lt, size.binary(Binary::Sub, lane.clone()));
                self.shuffle(value, exists.select(lane.clone().binary(Binary::Add, other()), lane))?
            }
        })
    }

    /// Number by number.
    fn shuffle(&mut self, value: Expr, lane: Expr) -> Lowered {
        let lane = self.share(lane.cast(ScalarKind::U32));
        let parts: Vec<_> = match &value.ty {
            Type::Scalar(ScalarKind::Bool) => {
                return Ok(self.shuffle(value.cast(ScalarKind::U8), lane)?.equals(0).not());
            }
            Type::Scalar(_) => {
                let value = self.share(value);
                return Ok(self.exchange(SubgroupOp::Shuffle, vec![value, lane]));
            }
            Type::Record(Role::Union, _) => {
                let (words, union) = (self.shuffle(value.field(0), lane)?, self.temporary(Expr::zero(value.ty), true));
                return self.assign(union.field(0), words).map(|()| union);
            }
            Type::Array(_, len) => (0..*len).map(|at| value.element(Expr::usize(at))).collect(),
            Type::Record(_, fields) => (0..fields.len()).map(|at| value.field(at)).collect(),
            Type::Unit | Type::Pointer(..) => return Ok(value),
        };
        let parts = parts.into_iter().map(|part| self.shuffle(part, lane.clone())).collect::<Lowered<Vec<_>>>()?;
        Ok(Expr::new(value.ty, Node::Build, parts))
    }

    fn exchange(&mut self, op: SubgroupOp, operands: Vec<Expr>) -> Expr {
        let kind =
            if matches!(op, SubgroupOp::Ballot | SubgroupOp::Match) { ScalarKind::U32 } else { operands[0].kind() };
        let result = self.ir.variable(None, Some(Type::Scalar(kind)), false);
        self.push(Stmt::Subgroup(Operation { op, result, operands, site: self.site, wait: Wait::Outside }));
        self.ir.read(result)
    }
}
