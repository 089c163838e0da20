//! The subgroup's methods, in terms of the few operations that the IR has.

use super::Lowerer;
use crate::base::syntax::Binary;
use crate::base::{SUBGROUP_SIZE, ScalarKind};
use crate::frontend::builtin::SubgroupMethod::{self, *};
use crate::ir::{Expr, GroupUse, Operation, Quantity, Reduction, Stmt, SubgroupOp, Type, Wait};

impl Lowerer {
    /// The arguments are shared, and leave out the thread.
    pub(super) fn subgroup_method(&mut self, method: SubgroupMethod, arguments: &[Expr]) -> Expr {
        self.uses_group(GroupUse::Subgroups);
        let (value, size, other) = (arguments[0].clone(), Expr::usize(SUBGROUP_SIZE), || arguments[1].clone());
        let lane = Expr::position(Quantity::Local, None).binary(Binary::Rem, size.clone());
        match method {
            SubgroupBallot => self.exchange(SubgroupOp::Ballot, vec![value]),
            SubgroupAny => self.exchange(SubgroupOp::Ballot, vec![value]).equals(0).not(),
            SubgroupAll => self.exchange(SubgroupOp::Ballot, vec![value]).equals(u32::MAX.into()),
            SubgroupMatch => self.exchange(SubgroupOp::Match, vec![value]),
            SubgroupSum => self.exchange(SubgroupOp::Reduce(Reduction::Sum), vec![value]),
            SubgroupMin => self.exchange(SubgroupOp::Reduce(Reduction::Min), vec![value]),
            SubgroupMax => self.exchange(SubgroupOp::Reduce(Reduction::Max), vec![value]),
            SubgroupInclusiveSum => self.exchange(SubgroupOp::InclusiveSum, vec![value]),
            SubgroupExclusiveSum => {
                let sum = self.subgroup_method(SubgroupInclusiveSum, arguments);
                let below = self.subgroup_method(SubgroupShuffleUp, &[sum, Expr::usize(1)]);
                lane.equals(0).select(Expr::zero(value.ty), below)
            }
            SubgroupShuffle => self.shuffle(value, other()),
            SubgroupShuffleXor => self.shuffle(value, lane.binary(Binary::BitXor, other())),
            SubgroupShuffleUp => {
                let exists = other().binary(Binary::Le, lane.clone());
                self.shuffle(value, exists.select(lane.clone().binary(Binary::Sub, other()), lane))
            }
            SubgroupShuffleDown => {
                let exists = other().binary(Binary::Lt, size.binary(Binary::Sub, lane.clone()));
                self.shuffle(value, exists.select(lane.clone().binary(Binary::Add, other()), lane))
            }
        }
    }

    fn shuffle(&mut self, value: Expr, lane: Expr) -> Expr {
        let lane = self.share(lane.cast(ScalarKind::U32));
        self.exchange(SubgroupOp::Shuffle, vec![value, lane])
    }

    fn exchange(&mut self, op: SubgroupOp, operands: Vec<Expr>) -> Expr {
        let kind =
            if matches!(op, SubgroupOp::Ballot | SubgroupOp::Match) { ScalarKind::U32 } else { operands[0].kind() };
        let result = self.ir.variable(None, Some(Type::Scalar(kind)), false);
        self.push(Stmt::Subgroup(Operation { op, result, operands, site: self.site, wait: Wait::Outside }));
        self.ir.read(result)
    }
}
