//! The methods that use an iterator up, or take items from it.

use super::pull::{End, most_items};
use super::{Lowered, Lowerer};
use crate::base::Shape;
use crate::base::syntax::{Binary, Unroll};
use crate::frontend::builtin::ConsumerMethod::{self, *};
use crate::ir::{Expr, Label, Node, Role, Stmt, Type};

pub(super) fn some(value: Expr) -> Expr {
    Expr::record(Role::Option, [Expr::bool(true), value])
}

/// What the total of no items is. For floats that is `-0.0`, but for the fields of a vector or a complex number `0.0`.
fn empty_total(ty: &Type, operator: Binary) -> Expr {
    let Some(kind) = ty.kind().map(|kind| kind.computed_as()) else { return Expr::zero(ty.clone()) };
    let bits = match (operator, kind.is_float(), kind.size()) {
        (Binary::Add, false, _) => 0,
        (Binary::Add, true, _) => 1 << (kind.bits() - 1),
        (_, false, _) => 1,
        (_, true, 4) => 1_f32.to_bits().into(),
        (_, true, _) => 1_f64.to_bits(),
    };
    Expr::new(Type::Scalar(kind), Node::Constant(bits), [])
}

impl Lowerer {
    /// The arguments are shared, and start with the iterator or a reference to it.
    pub(super) fn consume(&mut self, method: ConsumerMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        let (iterator, ty) = (self.iterator_of(arguments[0].clone())?, self.type_of(result));
        let closure = self.own(arguments[1..].last().cloned().unwrap_or_else(Expr::unit));
        let first = match method {
            Len => return Ok(most_items(&iterator)),
            Sum => empty_total(&ty, Binary::Add),
            Product => empty_total(&ty, Binary::Mul),
            Fold => self.coerce(arguments[1].clone(), &ty)?,
            All => Expr::bool(true),
            _ => Expr::zero(ty.clone()),
        };
        let total = self.temporary(first, true);
        if let Next | NextBack = method {
            let (iterator, end) = (self.own_state(iterator), if method == Next { End::Front } else { End::Back });
            self.leavable("ended", |this, ended| {
                let item = this.pull(&iterator, end, ended)?;
                this.assign(total.clone(), some(item))
            })?;
            return Ok(total);
        }
        let aside = match method {
            Position => self.temporary(Expr::usize(0), true),
            _ => {
                let key = self.declare(None, None);
                self.ir.read(key)
            }
        };
        let done = self.ir.label("end_loop");
        self.walk(iterator, done, Unroll::Unasked, &mut |this, item, _| {
            let item = this.share(item);
            this.take_in(method, &closure, item, [&total, &aside], done)
        })?;
        Ok(ty.kind().map_or(total.clone(), |kind| total.cast(kind)))
    }

    /// One round. `aside` is a variable for a count, or for the best key so far.
    fn take_in(
        &mut self,
        method: ConsumerMethod,
        closure: &Expr,
        item: Expr,
        [total, aside]: [&Expr; 2],
        done: Label,
    ) -> Lowered<()> {
        let finish_if = |this: &mut Self, holds, value| {
            this.only_if(holds, |this| this.assign(total.clone(), value).map(|()| this.push(Stmt::Break(done))))
        };
        match method {
            Next | NextBack | Len => unreachable!("they have no loop"),
            Sum => self.accumulate(Binary::Add, total.clone(), item),
            Product => self.accumulate(Binary::Mul, total.clone(), item),
            Count => self.step(total.clone(), Binary::Add),
            Last => self.assign(total.clone(), some(item)),
            ForEach => self.invoke(closure, vec![item]).map(drop),
            Fold => self.invoke(closure, vec![total.clone(), item]).and_then(|next| self.assign(total.clone(), next)),
            Reduce => {
                let next = self.choose(total.field(0), self.site, &mut |this, has_begun| match has_begun {
                    true => this.invoke(closure, vec![total.field(1), item.clone()]),
                    false => Ok(item.clone()),
                })?;
                self.assign(total.clone(), some(next))
            }
            Any => self.invoke(closure, vec![item]).and_then(|holds| finish_if(self, holds, Expr::bool(true))),
            All => self.invoke(closure, vec![item]).and_then(|holds| finish_if(self, holds.not(), Expr::bool(false))),
            Find => self.holds_of(closure, &item).and_then(|holds| finish_if(self, holds, some(item))),
            FindMap => {
                let found = self.invoke(closure, vec![item]).map(|found| self.share(found))?;
                finish_if(self, found.field(0), found)
            }
            Position => {
                let holds = self.invoke(closure, vec![item])?;
                finish_if(self, holds, some(aside.clone()))?;
                self.step(aside.clone(), Binary::Add)
            }
            Min | Max | MinBy | MaxBy | MinByKey | MaxByKey => self.keep_extreme(method, closure, item, [total, aside]),
        }
    }

    fn accumulate(&mut self, operator: Binary, total: Expr, item: Expr) -> Lowered<()> {
        let item = self.pointee(item)?;
        let Some(kind) = total.ty.kind() else {
            let item = self.share(item);
            return (0..total.ty.fields().len())
                .try_for_each(|at| self.accumulate(operator, total.field(at), item.field(at)));
        };
        let next = self.arithmetic(operator, total.clone(), item.cast(kind))?;
        self.assign(total, next)
    }

    /// Of equal items, the least is the first and the greatest is the last.
    fn keep_extreme(
        &mut self,
        method: ConsumerMethod,
        closure: &Expr,
        item: Expr,
        [best, best_key]: [&Expr; 2],
    ) -> Lowered<()> {
        let has_key = matches!(method, MinByKey | MaxByKey);
        let key = if has_key { self.holds_of(closure, &item).map(|key| self.share(key))? } else { item.clone() };
        let Node::Variable(best_key) = best_key.node else { unreachable!("it is a variable") };
        if has_key {
            self.ir.variables[best_key].ty = Some(key.ty.clone());
        }
        let is_better = self.choose(best.field(0), self.site, &mut |this, has_begun| {
            let is_below_best = match method {
                _ if !has_begun => return Ok(Expr::bool(true)),
                MinBy | MaxBy => {
                    let both = vec![this.lend(&best.field(1)), this.lend(&item)];
                    this.invoke(closure, both)?.equals(1)
                }
                _ => this.arithmetic(
                    Binary::Gt,
                    if has_key { this.ir.read(best_key) } else { best.field(1) },
                    key.clone(),
                )?,
            };
            Ok(if matches!(method, Min | MinBy | MinByKey) { is_below_best } else { is_below_best.not() })
        })?;
        self.only_if(is_better, |this| {
            this.assign(best.clone(), some(item))?;
            if has_key { this.assign_variable(best_key, key) } else { Ok(()) }
        })
    }
}
