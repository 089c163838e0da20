//! Lowers an expression for its value.

use super::enums::payload_position;
use super::place::Form;
use super::{Lowered, Lowerer, Stop};
use crate::base::syntax::{self, Constructor, Expr as Syntax, Range, SlotId, Variant};
use crate::base::{Cause, RangeKind};
use crate::ir::{Expr, Node, Role, Type};

/// A deeper expression is put in a temporary. Each level takes up to three brackets in C, of which clang allows 256.
const DEEPEST_EXPRESSION: u32 = 32;

/// `[constant; n]` is written out up to this length, so that its elements stay constants.
const LONGEST_SPELLED_OUT: usize = 4;

impl Lowerer {
    pub(super) fn value(&mut self, expr: &Syntax) -> Lowered {
        self.nested(|this| this.value_of(expr))
    }

    /// As [`value`](Self::value), for a caller that has counted the level of nesting.
    pub(super) fn value_of(&mut self, expr: &Syntax) -> Lowered {
        let value = self.compute(expr)?;
        Ok(if value.depth > DEEPEST_EXPRESSION { self.share(value) } else { value })
    }

    fn compute(&mut self, expr: &Syntax) -> Lowered {
        match expr {
            Syntax::Local(_)
            | Syntax::LocalOrItem(..)
            | Syntax::Constant(_)
            | Syntax::Field(..)
            | Syntax::Index(..)
            | Syntax::Deref(_) => {
                let operand = self.operand(expr)?;
                match operand.form {
                    Form::Unsized => self.refuse("a slice can only be used behind a reference"),
                    _ if matches!(operand.expr.ty, Type::Unit) => Ok(Expr::unit()),
                    _ => Ok(operand.expr),
                }
            }
            Syntax::Literal(slot, literal) => {
                let ty = self.slot_type(*slot)?;
                self.literal(*literal, Expr::zero(ty).kind())
            }
            Syntax::Tuple([]) => Ok(Expr::unit()),
            Syntax::Tuple(fields) => Ok(Expr::record(Role::Tuple, self.values(Vec::new(), *fields)?)),
            Syntax::Array(elements) => {
                let elements = self.values(Vec::new(), *elements)?;
                self.build(Type::Array(elements[0].ty.clone().into(), elements.len()), elements)
            }
            Syntax::Repeat(slot, element) => self.repeat(*slot, element),
            Syntax::BorrowOfEmpty(slot) => self.slot_type(*slot).map(Expr::zero),
            Syntax::Struct(slot, constructor, fields, base) => self.struct_literal(*slot, *constructor, fields, *base),
            Syntax::Range(range) => self.range(range),
            Syntax::Closure(closure) => Ok(self.closure(closure)),
            Syntax::Invoke(slot, callee, arguments) => self.invocation(*slot, callee, arguments),
            Syntax::Variant(slot, variant, payload) => {
                let payload = payload.map(|payload| self.value(payload)).transpose()?;
                let ty = self.slot_type(*slot)?;
                self.variant(ty, *variant, payload)
            }
            Syntax::Borrow(place, is_changed) => {
                let place = self.operand_for(place, *is_changed)?;
                Ok(self.borrow(place))
            }
            Syntax::Cast(slot, value) => {
                let value = self.value(value)?;
                match (value.ty.kind(), self.slot_type(*slot)?) {
                    (Some(_), Type::Scalar(kind)) => Ok(value.cast(kind)),
                    (None, Type::Scalar(kind)) => Ok(value.field(0).cast(kind)),
                    (_, ty) => self.coerce(value, &ty),
                }
            }
            Syntax::Coerce(slot, value) => {
                let value = self.value(value)?;
                let ty = self.slot_type(*slot)?;
                self.coerce(value, &ty)
            }
            Syntax::Unary(slot, operator, operand) => self.unary(*slot, *operator, operand),
            Syntax::Binary(slot, operator, left, right) => self.binary(*slot, *operator, left, right),
            Syntax::And(left, right) => self.short_circuit(left, right, true),
            Syntax::Or(left, right) => self.short_circuit(left, right, false),
            Syntax::Assign(target, value) => self.assignment(target, value).map(|()| Expr::unit()),
            Syntax::Compound(slot, order, operator, target, value) => {
                self.compound(*slot, *order, *operator, target, value).map(|()| Expr::unit())
            }
            Syntax::Call(call) => self.call(call),
            Syntax::Block(label, statements) => self.block(*label, "block", None, statements),
            Syntax::If(condition, then, otherwise) => self.conditional(condition, then, *otherwise),
            Syntax::Matches(..) => unreachable!("rustc allows `let` only in a condition"),
            Syntax::Match(scrutinee, arms) => self.match_arms(scrutinee, arms),
            Syntax::Loop(label, unroll, body) => self.plain_loop(*label, *unroll, body),
            Syntax::For(label, unroll, pattern, iteration, body) => {
                self.for_loop(*label, *unroll, pattern, iteration, body).map(|()| Expr::unit())
            }
            Syntax::Break(label, value) => self.break_out(*label, *value),
            Syntax::Continue(label) => self.next_round(*label),
            Syntax::Panic(slot, message, values) => {
                let values = self.shown(values)?;
                self.at_slot(*slot);
                self.check(Expr::bool(false), Cause::Panic(message), &values.iter().collect::<Vec<_>>());
                Err(Stop::Diverged)
            }
            Syntax::Print(message, values, is_an_error) => {
                let values = self.shown(values)?;
                self.print(message, values, *is_an_error).map(|()| Expr::unit())
            }
        }
    }

    pub(super) fn shared_value(&mut self, expr: &Syntax) -> Lowered {
        let value = self.value(expr)?;
        Ok(self.share(value))
    }

    fn shown(&mut self, syntax::Shown { values, order }: &syntax::Shown) -> Lowered<Vec<Expr>> {
        let show = |value| {
            let value = self.autoderef(value)?;
            Ok(if value.expr.ty.kind().is_some() { self.share(value.expr) } else { self.shared_operand(value).expr })
        };
        let values = values.iter().map(show).collect::<Lowered<Vec<_>>>()?;
        Ok(order.iter().map(|&at| values[at].clone()).collect())
    }

    pub(super) fn build(&mut self, ty: Type, parts: Vec<Expr>) -> Lowered {
        let coerced = parts.into_iter().enumerate().map(|(index, part)| match &ty {
            Type::Array(element, _) => self.coerce(part, element),
            Type::Record(_, fields) => self.coerce(part, &fields[index]),
            _ => unreachable!("only arrays and records have parts"),
        });
        let parts = coerced.collect::<Lowered<Vec<_>>>()?;
        Ok(Expr::new(ty, Node::Build, parts))
    }

    fn repeat(&mut self, slot: SlotId, element: &Syntax) -> Lowered {
        let element = self.value(element)?;
        let Type::Array(_, len) = self.slot_type(slot)? else { unreachable!("`[x; n]` is an array") };
        let ty = Type::Array(element.ty.clone().into(), len);
        if matches!(element.node, Node::Zero | Node::Constant(0)) {
            return Ok(Expr::zero(ty));
        }
        if matches!(element.node, Node::Constant(_)) && len <= LONGEST_SPELLED_OUT {
            return Ok(Expr::new(ty, Node::Build, vec![element; len]));
        }
        let element = self.share(element);
        let array = self.declare(None, Some(ty));
        let array = self.ir.read(array);
        self.for_each_element(len, |this, index| this.assign(array.element(index), element))?;
        Ok(array)
    }

    fn range(&mut self, range: &Range<&Syntax>) -> Lowered {
        let ends = range.start.into_iter().chain(range.end).map(|end| self.shared_value(end));
        let ends = ends.collect::<Lowered<Vec<_>>>()?;
        let zero = Expr::zero(ends.first().map_or(Type::USIZE, |end| end.ty.clone()));
        let (start, end) = (range.start.and(ends.first()), range.end.and(ends.last()));
        let kind = RangeKind { has_start: start.is_some(), has_end: end.is_some(), inclusive: range.inclusive };
        let [start, end] = [start, end].map(|end| end.unwrap_or(&zero).clone());
        Ok(Expr::record(Role::Range(kind), [start, end, Expr::bool(false)]))
    }

    fn struct_literal(
        &mut self,
        slot: SlotId,
        constructor: Constructor,
        fields: &[(&str, Syntax)],
        base: Option<&Syntax>,
    ) -> Lowered {
        let mut values = self.values(Vec::new(), fields.iter().map(|(_, value)| value).chain(base))?;
        let whole = self.slot_type(slot)?;
        let (ty, variant) = match whole.role() {
            Some(Role::Enum(layout)) => {
                let variant = self.variant_named(layout, constructor)?;
                (whole.fields()[1].fields()[payload_position(layout, variant)].clone(), Some(variant))
            }
            Some(Role::Struct(_) | Role::Range(_)) => (whole.clone(), None),
            _ if matches!(whole, Type::Unit) => return Ok(Expr::unit()),
            _ => return self.refuse("only a struct or a variant can be built this way"),
        };
        let base = base.and_then(|_| values.pop()).map_or(Expr::zero(ty.clone()), |base| self.share(base));
        let mut parts: Vec<_> = (0..ty.fields().len()).map(|index| base.field(index)).collect();
        for ((name, _), value) in fields.iter().zip(values) {
            parts[self.field_index(&ty, name)?] = value;
        }
        match variant {
            Some(variant) => self.construct_variant(whole, variant, parts),
            None => self.build(ty, parts),
        }
    }

    pub(super) fn variant(&mut self, ty: Type, variant: Variant, payload: Option<Expr>) -> Lowered {
        let (tag, position) = self.variant_layout(&ty, variant)?;
        let Type::Record(_, fields) = &ty else { unreachable!("a variant has a layout") };
        let mut parts: Vec<_> = fields.iter().cloned().map(Expr::zero).collect();
        parts[0] = Expr::bool(tag);
        if let Some(payload) = payload {
            parts[position] = payload;
        }
        self.build(ty, parts)
    }

    /// A variant's tag, and the field that holds its payload.
    pub(super) fn variant_layout(&self, ty: &Type, variant: Variant) -> Lowered<(bool, usize)> {
        match (ty, variant) {
            (Type::Record(Role::Option, _), Variant::None) => Ok((false, 1)),
            (Type::Record(Role::Option, _), Variant::Some) | (Type::Record(Role::Result, _), Variant::Ok) => {
                Ok((true, 1))
            }
            (Type::Record(Role::Result, _), Variant::Err) => Ok((false, 2)),
            _ => self
                .refuse(format!("`{variant:?}` here is not `Option`'s or `Result`'s: write it with its enum's name")),
        }
    }
}
