//! Sends a built-in method to the code for its kind of receiver.

use super::call::THROUGH_DEREF;
use super::iteration::is_an_iterator;
use super::place::{Form, Operand, derefs};
use super::{Lowered, Lowerer};
use crate::base::syntax::{self, Call, Receiver};
use crate::base::{ScalarKind, Shape};
use crate::frontend::builtin::*;
use crate::frontend::methods::{FloatMethod, IntegerMethod, SignedMethod, UnsignedMethod};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Role, Type};

/// What the macros put before the name of a free function of the standard library.
const FREE_FUNCTION: &str = "std::";

/// Whether a method of this name takes its iterator as `&mut self`.
fn advances(name: &str) -> bool {
    use ConsumerMethod::*;
    matches!(ConsumerMethod::named(name), Some(Next | NextBack | Any | All | Find | FindMap | Position))
        || AdaptorMethod::named(name) == Some(AdaptorMethod::ByRef)
}

impl Lowerer {
    /// A method's first argument: what lookup arrived at, or a reference to that if the method needs its place.
    fn receiver(&mut self, call: &Call) -> Lowered {
        let name = call.name;
        let is_changed = advances(name)
            || SliceMethod::named(name).is_some_and(SliceMethod::changes_the_slice)
            || EnumMethod::named(name).is_some_and(|method| method.borrows() && method != EnumMethod::AsRef);
        let mut receiver = self.operand_for(&call.arguments[0], is_changed)?;
        let is_by_value = AdaptorMethod::named(name).is_some() || ConsumerMethod::named(name).is_some();
        match &receiver.expr.ty {
            // A reference to an iterator is one too, and one to an array gives other items than the array.
            ty @ Type::Pointer(..) if is_by_value && is_an_iterator(ty) => return Ok(receiver.expr),
            Type::Array(..) | Type::Pointer(..) if name == "into_iter" => return Ok(receiver.expr),
            _ => {}
        }
        while receiver.is_pointer() || derefs(&receiver.expr.ty)[0].is_some() {
            receiver = self.dereference_for(receiver, is_changed)?;
        }
        let ty = &receiver.expr.ty;
        Ok(match ty.role() {
            None if matches!(ty, Type::Array(..)) && SliceMethod::named(name).is_some() => {
                self.as_sequence(receiver)?.unsize()
            }
            None if ty.kind().is_some() && AtomicMethod::named(name).is_some() => self.borrow(receiver),
            Some(Role::Struct(_)) if matches!(name, "component" | "component_mut") => self.borrow(receiver),
            Some(Role::Option) if EnumMethod::named(name).is_some_and(EnumMethod::borrows) => self.borrow(receiver),
            Some(Role::Range(_) | Role::Iterator(_))
                if advances(name) && (receiver.form == Form::Place || name == "by_ref") =>
            {
                self.borrow(receiver)
            }
            _ => receiver.expr,
        })
    }

    /// `clone` copies the first that lookup finds of a value and a reference's target.
    fn clone_of(&mut self, call: &Call, result: &Shape) -> Lowered {
        let (mut value, ty) = (self.operand(&call.arguments[0])?, self.type_of(result));
        while !value.expr.ty.resembles(&ty) {
            value = self.dereference(value)?;
        }
        Ok(self.share(value.expr))
    }

    fn free_function(&mut self, function: Function, call: &Call, result: &Shape) -> Lowered {
        let arguments = self.values(Vec::new(), call.arguments)?;
        let all: Vec<_> = arguments.into_iter().map(|argument| self.own(argument)).collect();
        self.at_slot(call.slot);
        match function {
            Function::Swap => self.swap(all[0].deref(), all[1].deref()),
            Function::Replace => self.replace(all[0].deref(), all[1].clone()),
            Function::Take => self.constant(call.slot).and_then(|default| self.replace(all[0].deref(), default)),
            Function::FromFn => self.array_from(result, |this, at| this.invoke(&all[0], vec![at])),
        }
    }

    /// `is_in_scope` is whether the user's code can see the trait of ours that has a method of this name.
    pub(super) fn builtin(&mut self, call: &Call, result: &'static Shape, is_in_scope: bool) -> Lowered {
        let Call { slot, name, arguments, receiver, .. } = *call;
        match name {
            _ if let Some(function) = name.strip_prefix(FREE_FUNCTION).and_then(Function::named) => {
                return self.free_function(function, call, result);
            }
            "clone" if receiver == Receiver::Absent => return self.value(&arguments[0]).map(|value| value.deref()),
            "clone" => return self.clone_of(call, result),
            _ => {}
        }
        let first = self.receiver(call)?;
        let arguments = self.after_receiver(first, receiver, &arguments[1..])?;
        let all: &[Expr] = &arguments.into_iter().map(|argument| self.share(argument)).collect::<Vec<_>>();
        self.at_slot(slot);

        let require_trait = |this: &Self, is_only_ours: bool| match is_only_ours && !is_in_scope {
            true => this.refuse(format!("host code calls another trait's `{name}` here: import `ambidex::prelude::*`")),
            false => Ok(()),
        };
        let (this, rest) = (&all[0], &all[1..]);
        let iterates = is_an_iterator(&this.ty);
        match this.ty {
            Type::Record(Role::Range(kind), _) if let Some(method) = RangeMethod::named(name) => {
                self.range_method(method, kind, all)
            }
            _ if let Some(method) =
                AdaptorMethod::named(name).filter(|&it| iterates || it == AdaptorMethod::IntoIter) =>
            {
                self.adapt(method, all)
            }
            _ if let Some(method) = ComponentMethod::named(name) => self.component_method(method, all, result),
            _ if iterates && let Some(method) = ConsumerMethod::named(name) => self.consume(method, all, result),
            Type::Array(..) if name == "map" => {
                let (array, function) = (self.in_memory(Operand::value(this.clone())), self.own(rest[0].clone()));
                self.array_from(result, |this, at| this.invoke(&function, vec![array.element(at)]))
            }
            Type::Array(..) if let Some(method) = ScalarMethod::named(name) => self.scalar_method(method, all, result),
            Type::Record(Role::Tuple, _) if name == "cmp" => {
                Ok(self.partial_order(this.clone(), rest[0].clone())?.field(1))
            }
            Type::Unit if let Some(method) = ThreadMethod::named(name) => self.thread_method(method, result),
            Type::Unit if let Some(method) = SubgroupMethod::named(name) => self.subgroup_method(method, rest, result),
            Type::Unit if let Some(method) = CopyMethod::named(name) => self.copy_method(method, rest, result),
            Type::Unit if let Some(method) = MatrixMethod::named(name) => self.matrix_method(method, rest, result),
            Type::Unit if let Some(method) = GroupMatmulMethod::named(name) => self.group_matmul_method(method, rest),
            Type::Pointer(..) if let Some(method) = AtomicMethod::named(name) => Ok(self.atomic_method(method, all)),
            Type::Record(Role::Slice, _) if let Some(method) = SliceMethod::named(name) => {
                require_trait(self, method.is_of_wide())?;
                self.slice_method(method, this, rest, result)
            }
            Type::Record(Role::Option | Role::Result, _) | Type::Pointer(..)
                if let Some(method) = EnumMethod::named(name) =>
            {
                self.enum_method(method, call, all, result)
            }
            Type::Scalar(ScalarKind::Bool) if let Some(method) = BoolMethod::named(name) => {
                self.bool_method(method, all, result)
            }
            Type::Scalar(ScalarKind::I8) if let Some(method) = OrderingMethod::named(name) => {
                self.ordering_method(method, all)
            }
            Type::Scalar(kind) if let Some(method) = ScalarMethod::named(name) => {
                require_trait(self, !method.is_inherent(kind, result))?;
                self.scalar_method(method, all, result)
            }
            Type::Scalar(kind)
                if kind.is_float()
                    && let Some(method) = FloatMethod::named(name) =>
            {
                require_trait(self, !method.is_inherent(kind))?;
                self.float_method(method, all)
            }
            Type::Scalar(_) if let Some(method) = IntegerMethod::named(name) => self.integer_method(method, all),
            Type::Scalar(_) if let Some(method) = SignedMethod::named(name) => self.signed_method(method, all),
            Type::Scalar(_) if let Some(method) = UnsignedMethod::named(name) => self.unsigned_method(method, all),
            _ if AdaptorMethod::named(name).is_some() || ConsumerMethod::named(name).is_some() => {
                self.refuse("kernels iterate only over ranges, arrays and slices, or through a marked `Deref` impl")
            }
            // The method is not one of this receiver's own.
            _ => self.refuse(THROUGH_DEREF),
        }
    }

    /// `*found.unwrap_or(&0)` as a choice between values, since its two references may be into different kinds of memory.
    pub(super) fn dereferenced_choice(&mut self, reference: &syntax::Expr) -> Lowered<Option<Expr>> {
        let syntax::Expr::Call(call @ Call { name: "unwrap_or", arguments: [found, default], .. }) = reference else {
            return Ok(None);
        };
        let (Fact::Builtin(Shape::Reference(target, _)), syntax::Expr::Borrow(default, false)) =
            (self.callee(call)?.0, default)
        else {
            return Ok(None);
        };
        if matches!(target, Shape::Slice(_)) {
            return Ok(None);
        }
        let found = self.autoderef(found)?.expr;
        let found = self.share(found);
        if !matches!(found.ty, Type::Record(Role::Option | Role::Result, _)) {
            return self.refuse(THROUGH_DEREF);
        }
        let (payload, default) = (found.field(1).deref(), self.shared_value(default)?);
        let default = self.coerce(default, &payload.ty)?;
        Ok(Some(self.share(found.field(0).select(payload, default))))
    }

    pub(super) fn swap(&mut self, first: Expr, second: Expr) -> Lowered {
        let kept = self.temporary(first.clone(), false);
        self.assign(first, second.clone())?;
        self.assign(second, kept).map(|()| Expr::unit())
    }
}
