//! Comparisons of arrays and records, part by part, and those that give an `Ordering`.

use super::enums::{is_variant, payload_position};
use super::{Lowered, Lowerer};
use crate::base::ScalarKind;
use crate::base::syntax::{Binary, Unroll};
use crate::ir::{Expr, Role, Type};

/// `Less`, `Equal` or `Greater`.
pub(super) fn ordering(sign: i128) -> Expr {
    Expr::integer(ScalarKind::I8, sign)
}

impl Lowerer {
    pub(super) fn compare_parts(&mut self, operator: Binary, left: Expr, right: Expr) -> Lowered {
        Ok(match operator {
            Binary::Eq => self.equal_parts(left, right)?,
            Binary::Ne => self.equal_parts(left, right)?.not(),
            _ => {
                let order = self.partial_order(left, right)?;
                self.is_in_order(order, operator)
            }
        })
    }

    /// What `<` and its like make of an `Option<Ordering>`.
    pub(super) fn is_in_order(&mut self, order: Expr, operator: Binary) -> Expr {
        let order = self.share(order);
        order.field(0).and(order.field(1).binary(operator, ordering(0)))
    }

    /// `partial_cmp` of numbers, and of tuples of them.
    pub(super) fn partial_order(&mut self, left: Expr, right: Expr) -> Lowered {
        let (left, right) = (self.pointee(left)?, self.pointee(right)?);
        let (left, right) = (self.share(left), self.share(right));
        if let Some(kind) = left.ty.kind() {
            let holds = |operator| left.clone().binary(operator, right.clone());
            let exists = if kind.is_float() { holds(Binary::Le).or(holds(Binary::Gt)) } else { Expr::bool(true) };
            let sign = holds(Binary::Lt).select(ordering(-1), holds(Binary::Gt).cast(ScalarKind::I8));
            return Ok(self.share(Expr::record(Role::Option, [exists, sign])));
        }
        let (mut exists, mut sign) = (Expr::bool(true), ordering(0));
        for at in (0..left.ty.fields().len()).rev() {
            let part = self.partial_order(left.field(at), right.field(at))?;
            let is_equal = self.share(part.field(0).and(part.field(1).equals(0)));
            exists = self.share(is_equal.clone().select(exists, part.field(0)));
            sign = self.share(is_equal.select(sign, part.field(1)));
        }
        Ok(Expr::record(Role::Option, [exists, sign]))
    }

    fn equal_parts(&mut self, left: Expr, right: Expr) -> Lowered {
        let (left, right) = (self.temporary(left, false), self.temporary(right, false));
        let equal = self.temporary(Expr::bool(true), true);
        let compare = |this: &mut Self, live: Expr, left, right| {
            this.only_if(equal.clone().and(live), |this| {
                let same = this.arithmetic(Binary::Eq, left, right)?;
                this.assign(equal.clone(), same)
            })
        };
        let elements = |this: &mut Self, unroll| {
            this.for_each_index(left.len(), unroll, |this, index| {
                compare(this, Expr::bool(true), left.element(index.clone()), right.element(index))
            })
        };
        match &left.ty {
            Type::Array(..) => elements(self, Unroll::Unasked)?,
            Type::Record(Role::Slice, _) => {
                compare(self, Expr::bool(true), left.len(), right.len())?;
                elements(self, Unroll::Unasked)?;
            }
            Type::Record(Role::Enum(layout), _) => {
                compare(self, Expr::bool(true), left.field(0), right.field(0))?;
                for variant in (0..layout.variants.len()).filter(|&at| !layout.variants[at].fields.is_empty()) {
                    let [a, b] = [&left, &right].map(|side| side.field(1).field(payload_position(layout, variant)));
                    compare(self, is_variant(&left, layout, variant), a, b)?;
                }
            }
            Type::Record(role, fields) => (0..fields.len()).try_for_each(|index| {
                let live = match (role, index) {
                    (Role::Option | Role::Result, 1) => left.field(0),
                    (Role::Result, 2) => left.field(0).not(),
                    _ => Expr::bool(true),
                };
                compare(self, live, left.field(index), right.field(index))
            })?,
            _ => {}
        }
        Ok(equal)
    }
}
