//! Sends a built-in method to its receiver's table, and holds the tables for slices, `Option` and `Result`.

use super::call::THROUGH_DEREF;
use super::{Lowered, Lowerer};
use crate::fault::Cause;
use crate::ir::{Expr, Role, Type};
use crate::shape::{Kind, Shape};
use crate::syntax::{self, Binary, Call, Unroll};
use crate::twin::Fact;
use std::ops::Bound;

/// Whether a method comes from `Scalar`, `Float` or `Wide`, and not from its receiver's own type.
fn is_only_in_our_traits(name: &str, receiver: Option<Kind>, result: &Shape) -> bool {
    const OF_F16: &str = "clamp copysign from from_bits into is_finite is_infinite is_nan is_sign_negative \
        is_sign_positive max min signum to_bits to_f32 to_f64";
    match (name, receiver) {
        ("cast", _) => true,
        ("from_f32", _) => !matches!(result, Shape::Scalar(Kind::F16)),
        (_, Some(Kind::F16)) => OF_F16.split(' ').all(|own| own != name),
        (_, Some(Kind::F32 | Kind::F64)) => name == "to_f32" || name.starts_with("wrapping_"),
        _ => name.contains("_wide"),
    }
}

impl Lowerer {
    /// `is_in_scope` is whether the user's code can see the trait of ours that has a method of this name.
    pub(super) fn builtin(&mut self, call: &Call, result: &'static Shape, is_in_scope: bool) -> Lowered {
        let Call { slot, name, arguments, receiver, .. } = *call;
        let (first, rest) = arguments.split_first().expect("every built-in method has an argument");
        let first = match name {
            "mem::swap" => self.value(first)?,
            _ => match self.autoderef(first)? {
                sequence if matches!(sequence.expr.ty, Type::Array(..)) => self.as_sequence(sequence)?.unsize(),
                atomic if atomic.expr.ty.kind().is_some() && super::thread::is_atomic(name) => self.borrow(atomic),
                other => other.expr,
            },
        };
        let arguments = self.after_receiver(first, receiver, rest)?;
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.share(argument)).collect();
        self.at_slot(slot);
        if !is_in_scope && is_only_in_our_traits(name, arguments[0].ty.kind(), result) {
            return self.refuse(format!("host code calls another trait's `{name}` here: import `ambidex::prelude::*`"));
        }
        let value = match (&arguments[0].ty, name, result) {
            (_, "mem::swap", _) => Some(self.swap(arguments[0].deref(), arguments[1].deref())?),
            (Type::Record(Role::Struct(_), _), ..) => return self.refuse(THROUGH_DEREF),
            (Type::Unit, ..) => self.thread_method(name, &arguments[1..], result)?,
            (Type::Pointer(..), ..) => Some(self.atomic(name, arguments.clone())),
            (_, "load_wide" | "load_wide_unchecked", _) => {
                Some(self.load_wide(name, &arguments[0], &arguments[1], result)?)
            }
            (_, "store_wide" | "store_wide_unchecked", _) => {
                Some(self.store_wide(name, &arguments[0], &arguments[1], &arguments[2])?)
            }
            (Type::Record(Role::Slice, _), ..) => self.slice_method(name, &arguments[0], &arguments[1..])?,
            (Type::Record(role, _), ..) => self.enum_method(name, *role, &arguments[0], &arguments[1..])?,
            (_, "from" | "into" | "cast" | "from_f32" | "to_f32" | "to_f64", Shape::Scalar(kind)) => {
                Some(arguments[0].clone().cast(*kind))
            }
            (_, "to_bits" | "from_bits", Shape::Scalar(kind)) => Some(arguments[0].clone().bitcast(*kind)),
            (Type::Scalar(kind), ..) if kind.is_float() => Some(self.float_method(name, &arguments, result)),
            _ => self.integer_method(name, &arguments, result),
        };
        value.map_or_else(|| self.refuse(format!("the method `{name}` has no translation")), Ok)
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

    fn swap(&mut self, first: Expr, second: Expr) -> Lowered {
        let kept = self.temporary(first.clone(), false);
        self.assign(first, second.clone())?;
        self.assign(second, kept).map(|()| Expr::unit())
    }

    fn slice_method(&mut self, name: &str, slice: &Expr, arguments: &[Expr]) -> Lowered<Option<Expr>> {
        let mut get = |index: Expr| {
            let found = self.share(index.clone().binary(Binary::Lt, slice.len()));
            let index = self.share(found.clone().select(index, Expr::usize(0)));
            Expr::record(Role::Option, [found, slice.element(index).address()])
        };
        Ok(Some(match (name, arguments) {
            ("len", []) => slice.len(),
            ("is_empty", []) => slice.len().equals(0),
            ("get" | "get_mut", [index]) => get(index.clone()),
            ("first", []) => get(Expr::usize(0)),
            ("last", []) => get(slice.len().binary(Binary::Sub, Expr::usize(1))),
            ("get_unchecked" | "get_unchecked_mut", [index]) if self.checks_everything => {
                self.checked_element(slice, index.clone()).address()
            }
            ("get_unchecked" | "get_unchecked_mut", [index]) => slice.element(index.clone()).address(),
            ("split_at" | "split_at_mut", [middle]) => {
                let front = self.checked_part(slice, Expr::usize(0), Bound::Excluded(middle.clone()));
                Expr::record(Role::Tuple, [front, self.checked_part(slice, middle.clone(), Bound::Unbounded)])
            }
            ("swap", [first, second]) => {
                let places = [first, second].map(|index| self.checked_element(slice, index.clone()));
                self.swap(places[0].clone(), places[1].clone())?
            }
            ("fill", [value]) => self.fill(slice, |_| value.clone())?,
            ("copy_from_slice", [source]) => {
                let source = self.through_references(super::place::Operand::value(source.clone()))?;
                let source = self.as_sequence(source)?;
                let lengths = [source.len(), slice.len()];
                self.check(source.len().binary(Binary::Eq, slice.len()), Cause::UnequalLengths, &lengths.each_ref());
                self.fill(slice, |index| source.element(index))?
            }
            _ => return Ok(None),
        }))
    }

    fn fill(&mut self, slice: &Expr, value: impl FnOnce(Expr) -> Expr) -> Lowered {
        let round = |this: &mut Self, index: Expr| this.assign(slice.element(index.clone()), value(index));
        self.for_each_index(slice.len(), Unroll::Unasked, round).map(|()| Expr::unit())
    }

    fn enum_method(&mut self, name: &str, role: Role, this: &Expr, arguments: &[Expr]) -> Lowered<Option<Expr>> {
        let (present, payload) = (this.field(0), this.field(1));
        Ok(Some(match (name, arguments) {
            ("is_some" | "is_ok", []) => present,
            ("is_none" | "is_err", []) => present.not(),
            ("expect", []) => this.clone(),
            ("ok", []) => Expr::record(Role::Option, [present, payload]),
            ("copied", []) => {
                let value = present.clone().select(payload.deref(), Expr::zero(payload.deref().ty));
                Expr::record(Role::Option, [present, value])
            }
            ("unwrap", []) => {
                self.check(
                    present,
                    if matches!(role, Role::Option) { Cause::UnwrapNone } else { Cause::UnwrapErr },
                    &[],
                );
                payload
            }
            ("unwrap_or", [default]) => present.select(payload.clone(), self.coerce(default.clone(), &payload.ty)?),
            ("or", [other]) => present.select(this.clone(), self.coerce(other.clone(), &this.ty)?),
            _ => return Ok(None),
        }))
    }
}
