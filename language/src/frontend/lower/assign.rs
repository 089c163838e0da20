//! Assignments, and the coercions that go with putting a value somewhere.

use super::place::{Form, Operand, derefs};
use super::{Lowered, Lowerer};
use crate::base::syntax::{self, Binary, SlotId};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Node, Stmt, Type, VariableId};

impl Lowerer {
    /// Follows references and unsizes arrays until the value has the type, and ties their address spaces.
    pub(super) fn coerce(&mut self, mut value: Expr, ty: &Type) -> Lowered {
        while !value.ty.resembles(ty) {
            value = match &value.ty {
                Type::Pointer(target, _) if matches!(**target, Type::Array(..)) && ty.is_slice() => {
                    self.share(value).deref().unsize()
                }
                Type::Pointer(target, _) if matches!(**target, Type::Pointer(..)) || target.is_slice() => value.deref(),
                Type::Pointer(target, _) if let [Some(_), None] = derefs(target) => {
                    let target = self.dereference(Operand::value(value))?;
                    let target = self.dereference(target)?;
                    self.borrow(target)
                }
                _ => return self.refuse("kernels cannot make this coercion: give both sides the same type"),
            };
        }
        if let Err([first, second]) = self.ir.spaces.unify(&value.ty, ty) {
            let (first, second) = (first.description(), second.description());
            return self.refuse(format!("one reference cannot point now into {first} and now into {second}"));
        }
        Ok(value)
    }

    pub(super) fn assign(&mut self, place: Expr, value: Expr) -> Lowered<()> {
        let place = match place.node {
            Node::Variable(variable) => {
                self.ir.variables[variable].ty.get_or_insert_with(|| value.ty.clone());
                self.ir.read(variable)
            }
            _ => place,
        };
        let value = self.coerce(value, &place.ty)?;
        self.outdate_closures(&place)?;
        if !matches!(place.ty, Type::Unit) {
            self.push(Stmt::Assign(place, value));
        }
        Ok(())
    }

    pub(super) fn assign_variable(&mut self, variable: VariableId, value: Expr) -> Lowered<()> {
        self.assign(self.ir.read(variable), value)
    }

    pub(super) fn assignment(&mut self, target: &syntax::Expr, value: &syntax::Expr) -> Lowered<()> {
        let value = self.value(value)?;
        let (place, value) = self.place_after(value, target)?;
        self.assign(place, value)
    }

    /// Finds a place after a value was computed, which finding it must not change.
    fn place_after(&mut self, value: Expr, target: &syntax::Expr) -> Lowered<(Expr, Expr)> {
        let value = self.pending(value);
        let place = self.writable(target)?;
        Ok((place, self.settle(vec![value]).remove(0)))
    }

    fn writable(&mut self, target: &syntax::Expr) -> Lowered {
        match self.operand_for(target, true)? {
            Operand { form: Form::Unsized, .. } => self.refuse("a slice cannot be assigned as a whole"),
            operand => Ok(self.in_memory(operand)),
        }
    }

    pub(super) fn compound(
        &mut self,
        slot: SlotId,
        order: Option<SlotId>,
        operator: Binary,
        target: &syntax::Expr,
        value: &syntax::Expr,
    ) -> Lowered<()> {
        let (place, value) = match order.map(|order| self.fact(order)).transpose()? {
            Some(Fact::RightSideFirst(false)) => (self.writable(target)?, self.value(value)?),
            _ => {
                let value = self.value(value)?;
                self.place_after(value, target)?
            }
        };
        match self.overloaded(slot)? {
            Some(callee) => self.inline(callee, vec![place.address(), value]).map(drop),
            None => {
                let result = self.arithmetic(operator, place.clone(), value)?;
                self.assign(place, result)
            }
        }
    }
}
