//! Places: variables, fields, elements and what references point to. Every index is checked here.

use super::{Lowered, Lowerer, Meaning};
use crate::base::Cause;
use crate::base::syntax::{self, Binary, Range, SlotId};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Node, Role, Type};
use std::ops::Bound;

/// An expression before it is known whether it is read, written or borrowed.
#[derive(Clone)]
pub(super) struct Operand {
    pub expr: Expr,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A temporary. It may still look like a variable, which must then not be written through it.
    Value,
    Place,
    /// A `[T]`, which the expression is the reference to.
    Unsized,
}

impl Operand {
    pub fn value(expr: Expr) -> Self {
        Self { expr, form: Form::Value }
    }

    pub fn field(&self, index: usize) -> Self {
        Self { expr: self.expr.field(index), form: self.form }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.expr.ty, Type::Pointer(..))
    }
}

impl Lowerer {
    pub(super) fn operand(&mut self, expr: &syntax::Expr) -> Lowered<Operand> {
        self.nested(|this| this.operand_of(expr))
    }

    fn operand_of(&mut self, expr: &syntax::Expr) -> Lowered<Operand> {
        match expr {
            syntax::Expr::LocalOrItem(slot, _) if !matches!(self.fact(*slot)?, Fact::Site) => {
                Ok(Operand { expr: self.constant(*slot)?, form: Form::Place })
            }
            syntax::Expr::Local(id) | syntax::Expr::LocalOrItem(_, id) => {
                let expr = match self.frames.last().and_then(|frame| frame.locals.get(id)) {
                    Some(Meaning::Variable(variable)) => self.ir.read(*variable),
                    Some(Meaning::Alias(value)) => value.clone(),
                    None => unreachable!("a binding is lowered before its uses"),
                };
                Ok(Operand { expr, form: Form::Place })
            }
            syntax::Expr::Constant(slot) => Ok(Operand { expr: self.constant(*slot)?, form: Form::Place }),
            syntax::Expr::Deref(pointer) if let Some(value) = self.dereferenced_choice(pointer)? => {
                Ok(Operand::value(value))
            }
            syntax::Expr::Deref(pointer) => {
                let pointer = self.operand(pointer)?;
                self.dereference(pointer)
            }
            syntax::Expr::Field(base, name) => {
                let base = self.autoderef(base)?;
                let base = if base.expr.node == Node::Build { self.shared_operand(base) } else { base };
                Ok(base.field(self.field_index(&base.expr.ty, name)?))
            }
            syntax::Expr::Index(slot, base, index) => {
                let base = self.sequence(base)?;
                let index = self.value(index)?;
                self.at_slot(*slot);
                Ok(Operand { expr: self.checked_element(&base, index), form: Form::Place })
            }
            syntax::Expr::SubSlice(slot, base, range) => {
                Ok(Operand { expr: self.sub_slice(*slot, base, range)?, form: Form::Unsized })
            }
            _ => self.value_of(expr).map(Operand::value),
        }
    }

    /// The same operand, fit to be read many times. A place in memory stays that place.
    pub(super) fn shared_operand(&mut self, operand: Operand) -> Operand {
        if operand.form == Form::Place && operand.expr.is_place() {
            return operand;
        }
        Operand { expr: self.share(operand.expr), ..operand }
    }

    pub(super) fn dereference(&mut self, operand: Operand) -> Lowered<Operand> {
        let pointer = self.share(operand.expr);
        match pointer.ty {
            Type::Pointer(..) => Ok(Operand { expr: pointer.deref().written_at(self.site), form: Form::Place }),
            Type::Record(Role::Slice, _) => Ok(Operand { expr: pointer, form: Form::Unsized }),
            _ => self.refuse("kernels cannot follow a `Deref` impl: name the field instead"),
        }
    }

    pub(super) fn autoderef(&mut self, expr: &syntax::Expr) -> Lowered<Operand> {
        let operand = self.operand(expr)?;
        self.through_references(operand)
    }

    pub(super) fn through_references(&mut self, mut operand: Operand) -> Lowered<Operand> {
        while operand.is_pointer() {
            operand = self.dereference(operand)?;
        }
        Ok(operand)
    }

    /// The operand in memory: where it is if it is a place, and otherwise in a new temporary.
    pub(super) fn in_memory(&mut self, operand: Operand) -> Expr {
        if operand.form == Form::Place && operand.expr.is_place() {
            return operand.expr;
        }
        let variable = self.define(None, operand.expr, true);
        self.ir.variables[variable].outlives_block = true;
        self.ir.read(variable)
    }

    pub(super) fn borrow(&mut self, operand: Operand) -> Expr {
        if operand.form == Form::Unsized { operand.expr } else { self.in_memory(operand).address() }
    }

    /// An array in memory, or a slice that does not change.
    pub(super) fn sequence(&mut self, expr: &syntax::Expr) -> Lowered {
        let operand = self.autoderef(expr)?;
        self.as_sequence(operand)
    }

    pub(super) fn as_sequence(&mut self, operand: Operand) -> Lowered {
        match operand.expr.ty {
            Type::Array(..) => Ok(self.in_memory(operand)),
            Type::Record(Role::Slice, _) => Ok(self.share(operand.expr)),
            _ => self.refuse("kernels can only index arrays, slices and shared memory"),
        }
    }

    pub(super) fn field_index(&self, ty: &Type, name: &str) -> Lowered<usize> {
        let index = match ty {
            Type::Record(Role::Struct(layout), _) => {
                let module = self.frames.last().map_or("", |frame| frame.facts.function.module);
                layout.fields.iter().position(|field| field.name == name && layout.shows(field, module))
            }
            Type::Record(Role::Tuple, _) => name.parse().ok(),
            _ => None,
        };
        index.map_or_else(|| self.refuse(format!("kernels cannot reach the field `{name}` through a `Deref` impl")), Ok)
    }

    /// The index is read once, so that a race cannot change it between the check and the use.
    pub(super) fn checked_element(&mut self, sequence: &Expr, index: Expr) -> Expr {
        let (index, len) = (self.share(index), sequence.len());
        if !matches!((index.node, len.node), (Node::Variable(index), Node::Variable(len)) if self.below.get(&index) == Some(&len))
        {
            self.check(index.clone().binary(Binary::Lt, len.clone()), Cause::Index, &[&index, &len]);
        }
        sequence.element(index).written_at(self.site)
    }

    fn sub_slice(&mut self, slot: SlotId, base: &syntax::Expr, range: &Range<&syntax::Expr>) -> Lowered {
        let whole = self.sequence(base)?.unsize();
        let start = range.start.map_or(Ok(Expr::usize(0)), |start| self.shared_value(start))?;
        let end = match range.end.map(|end| self.shared_value(end)).transpose()? {
            Some(last) if range.inclusive => Bound::Included(last),
            end => end.map_or(Bound::Unbounded, Bound::Excluded),
        };
        self.at_slot(slot);
        Ok(self.checked_part(&whole, start, end))
    }

    /// The bounds must be shared.
    pub(super) fn checked_part(&mut self, whole: &Expr, start: Expr, end: Bound<Expr>) -> Expr {
        let len = whole.len();
        let mut require = |low: &Expr, order, high: &Expr, cause| {
            self.check(low.clone().binary(order, high.clone()), cause, &[low, high]);
        };
        require(&start, Binary::Le, &len, Cause::RangeStart);
        let end = match end {
            Bound::Unbounded => None,
            Bound::Excluded(end) => Some(end).inspect(|end| require(end, Binary::Le, &len, Cause::RangeEnd)),
            Bound::Included(last) => {
                require(&last, Binary::Lt, &len, Cause::RangeEnd);
                Some(last.binary(Binary::Add, Expr::usize(1)))
            }
        };
        if let Some(end) = &end {
            require(&start, Binary::Le, end, Cause::RangeOrder);
        }
        let len = end.unwrap_or(len).binary(Binary::Sub, start.clone());
        self.share(Expr::slice(whole.field(0).offset(start), len))
    }
}
