//! Operators, with Rust's checks.

use super::place::Operand;
use super::{Lowered, Lowerer};
use crate::base::syntax::{self, Binary, SlotId, Unary};
use crate::base::{Cause, ScalarKind};
use crate::frontend::twin::{Fact, Facts};
use crate::ir::{Expr, IntegerIntrinsic, Stmt};

impl Lowerer {
    /// The operator's `#[device]` impl, unless the language has it built in.
    pub(super) fn overloaded(&mut self, slot: SlotId) -> Lowered<Option<Box<Facts>>> {
        let Fact::Callee(describe) = self.fact(slot)? else { unreachable!("the macro gave this slot an operator") };
        Ok(describe())
    }

    pub(super) fn unary(&mut self, slot: SlotId, operator: Unary, operand: &syntax::Expr) -> Lowered {
        let value = self.value(operand)?;
        if let Some(callee) = self.overloaded(slot)? {
            return self.inline(callee, vec![value]);
        }
        let value = self.pointee(value)?;
        Ok(if operator == Unary::Not { value.not() } else { self.negatable(value).negate() })
    }

    /// The value, once it is known that negating it does not overflow where that is a fault.
    pub(super) fn negatable(&mut self, value: Expr) -> Expr {
        if !value.kind().is_signed() || !self.checks_overflow() {
            return value;
        }
        let value = self.share(value);
        self.check(value.clone().equals(value.kind().range().0).not(), Cause::NegationOverflow, &[]);
        value
    }

    pub(super) fn binary(
        &mut self,
        slot: SlotId,
        operator: Binary,
        left: &syntax::Expr,
        right: &syntax::Expr,
    ) -> Lowered {
        let mut operands = self.values(Vec::new(), [left, right])?;
        let Some(callee) = self.overloaded(slot)? else {
            let (right, left) = (operands.remove(1), operands.remove(0));
            return self.arithmetic(operator, left, right);
        };
        if !operator.is_comparison() {
            return self.inline(callee, operands);
        }
        operands = operands.into_iter().map(|value| self.borrow(Operand::value(value))).collect();
        let result = self.inline(callee, operands)?;
        Ok(match operator {
            Binary::Eq => result,
            Binary::Ne => result.not(),
            _ => self.is_in_order(result, operator),
        })
    }

    pub(super) fn pointee(&mut self, value: Expr) -> Lowered {
        Ok(self.through_references(Operand::value(value))?.expr)
    }

    pub(super) fn arithmetic(&mut self, operator: Binary, left: Expr, right: Expr) -> Lowered {
        let (left, right) = (self.pointee(left)?, self.pointee(right)?);
        let Some(kind) = left.ty.kind() else { return self.compare_parts(operator, left, right) };
        let checked = kind.is_integer() && self.checks_overflow();
        Ok(match operator {
            Binary::Div | Binary::Rem if kind.is_integer() => {
                let (left, right) = (self.share(left), self.share(right));
                self.check_division(operator, &left, &right);
                left.binary(operator, right)
            }
            Binary::Add | Binary::Sub | Binary::Mul if checked => {
                let (left, right) = (self.share(left), self.share(right));
                self.check(overflows(operator, &left, &right).not(), Cause::Overflow(operator), &[]);
                left.binary(operator, right)
            }
            Binary::Shl | Binary::Shr if checked => {
                let right = self.share(right);
                self.check(overflows(operator, &left, &right).not(), Cause::Overflow(operator), &[]);
                left.binary(operator, right)
            }
            _ => left.binary(operator, right),
        })
    }

    pub(super) fn check_divisor(&mut self, operator: Binary, divisor: &Expr) {
        let cause = if operator == Binary::Div { Cause::DivisionByZero } else { Cause::RemainderByZero };
        self.check(divisor.clone().equals(0).not(), cause, &[]);
    }

    pub(super) fn check_division(&mut self, operator: Binary, left: &Expr, right: &Expr) {
        self.check_divisor(operator, right);
        self.check(overflows(operator, left, right).not(), Cause::Overflow(operator), &[]);
    }

    /// `left && right` if `needs` is true, and `left || right` if it is false.
    pub(super) fn short_circuit(&mut self, left: &syntax::Expr, right: &syntax::Expr, needs: bool) -> Lowered {
        let left = self.value(left)?;
        let site = self.site;
        let mut value = None;
        let (mut body, _) = self.body(|this| this.value(right).map(|right| value = Some(right)))?;
        if let (Some(right), []) = (&value, &*body) {
            return Ok(if needs { left.and(right.clone()) } else { left.or(right.clone()) });
        }
        let result = self.temporary(left, true);
        body.extend(value.map(|right| Stmt::Assign(result.clone(), right)));
        self.branch(if needs { result.clone() } else { result.clone().not() }, site, body, Vec::new());
        Ok(result)
    }
}

/// Whether an operation on shared integers overflows. For a division, that leaves out dividing by zero.
pub(super) fn overflows(operator: Binary, left: &Expr, right: &Expr) -> Expr {
    let kind = left.kind();
    let (min, max) = kind.range();
    let (intrinsic, exact) = match (operator, left.as_integer().zip(right.as_integer())) {
        (Binary::Add, both) => (IntegerIntrinsic::AddOverflows, both.map(|(a, b)| a + b)),
        (Binary::Sub, both) => (IntegerIntrinsic::SubOverflows, both.map(|(a, b)| a - b)),
        (Binary::Mul, both) => (IntegerIntrinsic::MulOverflows, both.map(|(a, b)| a.saturating_mul(b))),
        (Binary::Shl | Binary::Shr, _) => {
            return right.clone().cast(ScalarKind::U64).binary(Binary::Ge, Expr::usize(kind.bits() as usize));
        }
        _ if kind.is_signed() => return left.clone().equals(min).and(right.clone().equals(-1)),
        _ => return Expr::bool(false),
    };
    match exact {
        Some(exact) => Expr::bool(exact < min || exact > max),
        None => Expr::apply(intrinsic, &[left.clone(), right.clone()]),
    }
}
