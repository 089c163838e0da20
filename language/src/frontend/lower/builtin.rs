//! Sends a built-in method to the code for its kind of receiver, and holds that for `Option` and `Result`.

use super::call::THROUGH_DEREF;
use super::{Lowered, Lowerer};
use crate::base::syntax::{self, Call};
use crate::base::{Cause, Shape};
use crate::frontend::builtin::{
    AtomicMethod, CopyMethod, EnumMethod, MatrixMethod, ScalarMethod, SliceMethod, SubgroupMethod, ThreadMethod,
};
use crate::frontend::methods::{FloatMethod, IntegerMethod, SignedMethod, UnsignedMethod};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Role, Type};

/// What the macros call the one built-in function that is not a method.
const MEM_SWAP: &str = "mem::swap";

impl Lowerer {
    /// `is_in_scope` is whether the user's code can see the trait of ours that has a method of this name.
    pub(super) fn builtin(&mut self, call: &Call, result: &'static Shape, is_in_scope: bool) -> Lowered {
        let Call { slot, name, arguments, receiver, .. } = *call;
        let (first, rest) = arguments.split_first().expect("every built-in method has an argument");
        let first = match name {
            MEM_SWAP => self.value(first)?,
            _ => match self.autoderef(first)? {
                sequence if matches!(sequence.expr.ty, Type::Array(..)) => self.as_sequence(sequence)?.unsize(),
                atomic if atomic.expr.ty.kind().is_some() && AtomicMethod::named(name).is_some() => self.borrow(atomic),
                other => other.expr,
            },
        };
        let arguments = self.after_receiver(first, receiver, rest)?;
        let all: &[Expr] = &arguments.into_iter().map(|argument| self.share(argument)).collect::<Vec<_>>();
        self.at_slot(slot);

        let require_trait = |this: &Self, is_only_ours: bool| match is_only_ours && !is_in_scope {
            true => this.refuse(format!("host code calls another trait's `{name}` here: import `ambidex::prelude::*`")),
            false => Ok(()),
        };
        let (this, rest) = (&all[0], &all[1..]);
        match this.ty {
            _ if name == MEM_SWAP => self.swap(this.deref(), rest[0].deref()),
            Type::Unit if let Some(method) = ThreadMethod::named(name) => self.thread_method(method, result),
            Type::Unit if let Some(method) = SubgroupMethod::named(name) => Ok(self.subgroup_method(method, rest)),
            Type::Unit if let Some(method) = CopyMethod::named(name) => self.copy_method(method, rest, result),
            Type::Unit if let Some(method) = MatrixMethod::named(name) => self.matrix_method(method, rest, result),
            Type::Pointer(..) if let Some(method) = AtomicMethod::named(name) => Ok(self.atomic_method(method, all)),
            Type::Record(Role::Slice, _) if let Some(method) = SliceMethod::named(name) => {
                require_trait(self, method.is_of_wide())?;
                self.slice_method(method, this, rest, result)
            }
            Type::Record(Role::Option | Role::Result, _) if let Some(method) = EnumMethod::named(name) => {
                self.enum_method(method, this, rest)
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
            // The method is not one of this receiver's own.
            _ => self.refuse(THROUGH_DEREF),
        }
    }

    /// `*found.unwrap_or(&0)` as a choice between values, since its two references may be into different kinds of memory.
    pub(super) fn dereferenced_choice(&mut self, reference: &syntax::Expr) -> Lowered<Option<Expr>> {
        let syntax::Expr::Call(call @ Call { name: "unwrap_or", arguments: [found, default], .. }) = reference else {
            return Ok(None);
        };
        let (Fact::Builtin(Shape::Reference(target)), syntax::Expr::Borrow(default, false)) =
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

    fn enum_method(&mut self, method: EnumMethod, this: &Expr, arguments: &[Expr]) -> Lowered {
        let (present, payload) = (this.field(0), this.field(1));
        Ok(match method {
            EnumMethod::IsSome | EnumMethod::IsOk => present,
            EnumMethod::IsNone | EnumMethod::IsErr => present.not(),
            EnumMethod::Expect => this.clone(),
            EnumMethod::Ok => Expr::record(Role::Option, [present, payload]),
            EnumMethod::Copied => {
                let value = present.clone().select(payload.deref(), Expr::zero(payload.deref().ty));
                Expr::record(Role::Option, [present, value])
            }
            EnumMethod::Unwrap => {
                let is_option = matches!(this.ty, Type::Record(Role::Option, _));
                self.check(present, if is_option { Cause::UnwrapNone } else { Cause::UnwrapErr }, &[]);
                payload
            }
            EnumMethod::UnwrapOr => present.select(payload.clone(), self.coerce(arguments[0].clone(), &payload.ty)?),
            EnumMethod::Or => present.select(this.clone(), self.coerce(arguments[0].clone(), &this.ty)?),
        })
    }
}
