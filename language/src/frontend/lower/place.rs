//! Places: variables, fields, elements and what references point to. Every index is checked here.

use super::call::THROUGH_DEREF;
use super::{Lowered, Lowerer, Meaning};
use crate::base::syntax::{self, Binary, SlotId};
use crate::base::{Cause, Derefs, RangeKind, ScalarKind, Shape};
use crate::frontend::twin::{Description, Fact};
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

    pub fn is_pointer(&self) -> bool {
        matches!(self.expr.ty, Type::Pointer(..))
    }
}

pub(super) fn derefs(ty: &Type) -> Derefs {
    match ty.role() {
        Some(Role::Struct(layout)) => layout.derefs,
        Some(Role::Enum(layout)) => layout.derefs,
        _ => [None; 2],
    }
}

impl Lowerer {
    pub(super) fn operand(&mut self, expr: &syntax::Expr) -> Lowered<Operand> {
        self.operand_for(expr, false)
    }

    /// `is_changed` is whether it is assigned or mutably borrowed, which chooses `IndexMut` and `DerefMut`.
    pub(super) fn operand_for(&mut self, expr: &syntax::Expr, is_changed: bool) -> Lowered<Operand> {
        self.nested(|this| this.operand_of(expr, is_changed))
    }

    pub(super) fn meaning(&self, meaning: &Meaning) -> Expr {
        match meaning {
            Meaning::Variable(variable) => self.ir.read(*variable),
            Meaning::Alias(value) => value.clone(),
        }
    }

    /// Analyses follow a slice into a struct only if the struct is left out.
    pub(super) fn field(&self, record: &Operand, index: usize) -> Operand {
        let whole = match record.expr.node {
            Node::Variable(variable) if record.expr.ty.fields()[index].has_pointer() => self.built_of.get(&variable),
            _ => None,
        };
        Operand { expr: whole.unwrap_or(&record.expr).field(index), form: record.form }
    }

    fn operand_of(&mut self, expr: &syntax::Expr, is_changed: bool) -> Lowered<Operand> {
        match expr {
            syntax::Expr::LocalOrItem(slot, _) if !matches!(self.fact(*slot)?, Fact::Site) => {
                Ok(Operand { expr: self.constant(*slot)?, form: Form::Place })
            }
            syntax::Expr::Local(id) | syntax::Expr::LocalOrItem(_, id) => {
                let meaning = self.frames.last().and_then(|frame| frame.locals.get(id));
                Ok(Operand {
                    expr: self.meaning(meaning.expect("a binding is lowered before its uses")),
                    form: Form::Place,
                })
            }
            syntax::Expr::Constant(slot) => Ok(Operand { expr: self.constant(*slot)?, form: Form::Place }),
            syntax::Expr::Deref(pointer) if let Some(value) = self.dereferenced_choice(pointer)? => {
                Ok(Operand::value(value))
            }
            syntax::Expr::Deref(pointer) => {
                let pointer = self.operand_for(pointer, is_changed)?;
                self.dereference_for(pointer, is_changed)
            }
            syntax::Expr::Field(base, name) => {
                let mut base = self.operand_for(base, is_changed)?;
                loop {
                    if let Some(index) = self.find_field(&base.expr.ty, name) {
                        let base = if base.expr.node == Node::Build { self.shared_operand(base) } else { base };
                        return Ok(self.field(&base, index));
                    }
                    base = self.dereference_for(base, is_changed)?;
                }
            }
            syntax::Expr::Index(slot, base, index) => {
                let mut base = self.operand_for(base, is_changed)?;
                if let Fact::Index(read, write) = self.frame().facts.slots[*slot] {
                    return self.overloaded_index(*slot, base, index, if is_changed { write } else { Some(read) });
                }
                while !matches!(base.expr.ty, Type::Array(..)) && !base.expr.ty.is_slice() {
                    base = self.dereference_for(base, is_changed)?;
                }
                let base = self.as_sequence(base)?;
                let index = self.value(index)?;
                self.at_slot(*slot);
                Ok(match index.ty.role() {
                    Some(Role::Range(kind)) => {
                        Operand { expr: self.sub_slice(&base, kind, index), form: Form::Unsized }
                    }
                    _ => Operand { expr: self.checked_element(&base, index), form: Form::Place },
                })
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

    fn overloaded_index(
        &mut self,
        slot: SlotId,
        base: Operand,
        index: &syntax::Expr,
        method: Option<fn() -> Description>,
    ) -> Lowered<Operand> {
        let Some(callee) = method.and_then(|describe| describe()) else {
            return self.refuse(
                "a `#[device] impl IndexMut` must hold wherever the `Index` impl does: give both the same bounds",
            );
        };
        let (ty, is_changed) = (self.type_of(callee.parameters[0]), matches!(callee.result, Shape::Reference(_, true)));
        let base = self.adjust_receiver(base, &ty, is_changed)?;
        let arguments = self.values(vec![self.pending(base)], [index])?;
        self.at_slot(slot);
        // Earlier elements are then loaded beside their offsets, where compilers see that two branches begin alike.
        self.effects += 1;
        let found = self.inline(callee, arguments)?;
        self.dereference(Operand::value(found))
    }

    pub(super) fn dereference(&mut self, operand: Operand) -> Lowered<Operand> {
        self.dereference_for(operand, false)
    }

    /// Follows a reference, or a marked `Deref` impl.
    pub(super) fn dereference_for(&mut self, operand: Operand, is_changed: bool) -> Lowered<Operand> {
        match operand.expr.ty {
            Type::Pointer(..) => {
                Ok(Operand { expr: self.share(operand.expr).deref().written_at(self.site), form: Form::Place })
            }
            Type::Record(Role::Slice, _) if operand.form != Form::Unsized => {
                Ok(Operand { expr: self.share(operand.expr), form: Form::Unsized })
            }
            _ => {
                let Some(describe) = derefs(&operand.expr.ty)[usize::from(is_changed)] else {
                    return self.refuse(THROUGH_DEREF);
                };
                let (callee, this) = (describe().downcast().expect("a twin gives its facts"), self.borrow(operand));
                let target = self.inline(callee, vec![this])?;
                self.dereference(Operand::value(target))
            }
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
        // Nothing can write through a borrow of an immutable binding.
        let is_a_binding =
            operand.form == Form::Place && operand.expr.node == Node::Build && operand.expr.ty.has_pointer();
        let variable = self.define(None, operand.expr, !is_a_binding);
        self.ir.variables[variable].outlives_block = true;
        self.ir.read(variable)
    }

    pub(super) fn borrow(&mut self, operand: Operand) -> Expr {
        if operand.form == Form::Unsized { operand.expr } else { self.in_memory(operand).address() }
    }

    /// An array in memory, or a slice that does not change.
    pub(super) fn as_sequence(&mut self, operand: Operand) -> Lowered {
        match operand.expr.ty {
            Type::Array(..) => Ok(self.in_memory(operand)),
            Type::Record(Role::Slice, _) => Ok(self.share(operand.expr)),
            _ => self.refuse("kernels can only index arrays, slices and shared memory"),
        }
    }

    fn find_field(&self, ty: &Type, name: &str) -> Option<usize> {
        match ty {
            Type::Record(Role::Struct(layout), _) => {
                let module = self.frames.last().map_or("", |frame| frame.facts.function.module);
                layout.fields.iter().position(|field| field.name == name && layout.shows(field, module))
            }
            Type::Record(Role::Tuple, _) => name.parse().ok(),
            Type::Record(Role::Range(_), _) => ["start", "end"].iter().position(|&end| end == name),
            _ => None,
        }
    }

    /// For a literal or a pattern.
    pub(super) fn field_index(&self, ty: &Type, name: &str) -> Lowered<usize> {
        self.find_field(ty, name).map_or_else(|| self.refuse(format!("a kernel finds no field `{name}` here")), Ok)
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

    fn sub_slice(&mut self, base: &Expr, kind: RangeKind, range: Expr) -> Expr {
        let range = self.share(range);
        let end = match (kind.has_end, kind.inclusive) {
            (false, _) => Bound::Unbounded,
            (true, false) => Bound::Excluded(range.field(1)),
            (true, true) if range.field(2).as_bool() == Some(false) => Bound::Included(range.field(1)),
            (true, true) => {
                let (end, len) = (range.field(1), base.len());
                self.check(
                    range.field(2).or(end.clone().binary(Binary::Lt, len.clone())),
                    Cause::RangeEnd,
                    &[&end, &len],
                );
                Bound::Excluded(self.share(end.binary(Binary::Add, range.field(2).not().cast(ScalarKind::U64))))
            }
        };
        self.checked_part(&base.unsize(), range.field(0), end)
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
