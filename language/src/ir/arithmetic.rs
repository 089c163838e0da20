//! Builds scalar expressions, folding the integer constants that decide whether a check is needed.

use super::{Expr, Node, Type};
use crate::base::syntax::Binary;
use crate::base::{Class, ScalarKind};

impl Expr {
    pub fn binary(self, operator: Binary, right: Expr) -> Self {
        let kind = self.kind();
        if kind.class() == Class::NarrowFloat {
            let wide = self.cast(ScalarKind::F32).binary(operator, right.cast(ScalarKind::F32));
            return if operator.is_comparison() { wide } else { wide.cast(kind) };
        }
        let result = if operator.is_comparison() { ScalarKind::Bool } else { kind };
        match (self.as_integer(), operator, right.as_integer()) {
            (Some(a), _, Some(b)) if let Some(value) = fold(a, operator, b) => Self::integer(result, value),
            (_, Binary::Add | Binary::Sub, Some(0)) | (_, Binary::Mul | Binary::Div, Some(1)) => self,
            (Some(0), Binary::Add, _) => right,
            (Some(0), Binary::Le, _) if !kind.is_signed() => Self::bool(true),
            _ => Self::new(Type::Scalar(result), Node::Binary(operator), [self, right]),
        }
    }

    pub fn equals(self, value: i128) -> Self {
        let value = self.like(value);
        self.binary(Binary::Eq, value)
    }

    pub fn negate(self) -> Self {
        let kind = self.kind();
        match kind.class() {
            Class::NarrowFloat => {
                let sign = Self::integer(kind.unsigned(), 1 << (kind.bits() - 1));
                self.bitcast(kind.unsigned()).binary(Binary::BitXor, sign).bitcast(kind)
            }
            Class::Float => Self::new(self.ty.clone(), Node::Negate, [self]),
            Class::Bool | Class::Unsigned | Class::Signed => self.like(0).binary(Binary::Sub, self),
        }
    }

    pub fn not(self) -> Self {
        match (self.as_integer(), self.node) {
            (Some(value), _) => self.like(value ^ if self.kind() == ScalarKind::Bool { 1 } else { -1 }),
            (_, Node::Not) => self.operands[0].clone(),
            _ => Self::new(self.ty.clone(), Node::Not, [self]),
        }
    }

    pub fn and(self, other: Expr) -> Self {
        match (self.as_bool(), other.as_bool()) {
            (Some(true), _) | (_, Some(false)) => other,
            (Some(false), _) | (_, Some(true)) => self,
            _ => Self::new(Type::BOOL, Node::And, [self, other]),
        }
    }

    pub fn or(self, other: Expr) -> Self {
        match (self.as_bool(), other.as_bool()) {
            (Some(false), _) | (_, Some(true)) => other,
            (Some(true), _) | (_, Some(false)) => self,
            _ => Self::new(Type::BOOL, Node::Or, [self, other]),
        }
    }

    pub fn select(self, then: Expr, otherwise: Expr) -> Self {
        match self.as_bool() {
            Some(true) => then,
            Some(false) => otherwise,
            None => Self::new(then.ty.clone(), Node::Select, [self, then, otherwise]),
        }
    }

    pub fn cast(self, to: ScalarKind) -> Self {
        match (self.kind(), self.as_integer()) {
            (from, _) if from == to => self,
            (_, Some(value)) if !to.is_float() => Self::integer(to, value),
            (from, _)
                if [from.class(), to.class()].contains(&Class::NarrowFloat)
                    && ![from, to].contains(&ScalarKind::F32) =>
            {
                self.cast(ScalarKind::F32).cast(to)
            }
            _ => Self::new(Type::Scalar(to), Node::Cast, [self]),
        }
    }

    pub fn bitcast(self, to: ScalarKind) -> Self {
        match self.node {
            Node::Constant(bits) => Self::new(Type::Scalar(to), Node::Constant(bits), []),
            _ if self.kind().is_float() == to.is_float() => self.cast(to),
            _ => Self::new(Type::Scalar(to), Node::Bitcast, [self]),
        }
    }

    /// A scalar's bits, as a `u64` with zeros above them.
    pub fn bits(self) -> Self {
        let unsigned = self.kind().unsigned();
        self.bitcast(unsigned).cast(ScalarKind::U64)
    }
}

fn fold(a: i128, operator: Binary, b: i128) -> Option<i128> {
    Some(match operator {
        Binary::Add => a + b,
        Binary::Sub => a - b,
        Binary::Mul => a.wrapping_mul(b),
        Binary::Div => a.checked_div(b)?,
        Binary::Rem => a.checked_rem(b)?,
        Binary::BitAnd => a & b,
        Binary::BitOr => a | b,
        Binary::BitXor => a ^ b,
        Binary::Shl | Binary::Shr => return None,
        Binary::Eq => (a == b).into(),
        Binary::Ne => (a != b).into(),
        Binary::Lt => (a < b).into(),
        Binary::Le => (a <= b).into(),
        Binary::Gt => (a > b).into(),
        Binary::Ge => (a >= b).into(),
    })
}
