//! The methods of `Option`, `Result`, `Ordering`, `bool` and ranges. All arguments are shared.

use super::compare::ordering;
use super::consumers::some;
use super::{Lowered, Lowerer};
use crate::base::syntax::{Binary, Call, Variant};
use crate::base::{Cause, RangeKind, Shape};
use crate::frontend::builtin::{BoolMethod, EnumMethod, OrderingMethod, RangeMethod};
use crate::ir::{Expr, Role};

impl EnumMethod {
    /// Whether it needs its receiver's place, and not only its value.
    pub(super) fn borrows(self) -> bool {
        matches!(self, Self::AsRef | Self::AsMut | Self::Take | Self::Replace)
    }
}

impl Lowerer {
    pub(super) fn enum_method(
        &mut self,
        method: EnumMethod,
        call: &Call,
        arguments: &[Expr],
        result: &Shape,
    ) -> Lowered {
        use EnumMethod::*;
        let this = if method.borrows() { arguments[0].deref() } else { arguments[0].clone() };
        let (present, payload, argument) = (this.field(0), this.field(1), |at: usize| arguments[at].clone());
        let is_option = this.ty.role() == Some(Role::Option);
        Result::Ok(match method {
            IsSome | IsOk => present,
            IsNone | IsErr => present.not(),
            Expect | EnumMethod::Ok => Expr::record(Role::Option, [present, payload]),
            Err => Expr::record(Role::Option, [present.not(), this.field(2)]),
            OkOr => Expr::record(Role::Result, [present, payload, argument(1)]),
            Copied | Cloned => {
                let value = present.clone().select(payload.deref(), Expr::zero(payload.deref().ty));
                Expr::record(Role::Option, [present, value])
            }
            AsRef | AsMut => Expr::record(Role::Option, [present, payload.address()]),
            Take => self.replace(this.clone(), Expr::zero(this.ty))?,
            Replace => self.replace(this, some(argument(1)))?,
            Unwrap => {
                self.check(present, if is_option { Cause::UnwrapNone } else { Cause::UnwrapErr }, &[]);
                payload
            }
            UnwrapOr => present.select(payload.clone(), self.coerce(argument(1), &payload.ty)?),
            Or => present.select(this.clone(), self.coerce(argument(1), &this.ty)?),
            Xor => {
                let value = present.clone().select(payload, self.coerce(argument(1), &this.ty)?.field(1));
                Expr::record(Role::Option, [present.binary(Binary::Ne, argument(1).field(0)), value])
            }
            And => Expr::record(Role::Option, [present.and(argument(1).field(0)), argument(1).field(1)]),
            Flatten => Expr::record(Role::Option, [present.and(payload.field(0)), payload.field(1)]),
            Zip => {
                let both = Expr::record(Role::Tuple, [payload, argument(1).field(1)]);
                Expr::record(Role::Option, [present.and(argument(1).field(0)), both])
            }
            IsSomeAnd | IsOkAnd | IsNoneOr | OrElse | AndThen | Filter | Map | MapErr | MapOr | MapOrElse
            | UnwrapOrElse | UnwrapOrDefault => {
                let ty = self.type_of(result);
                let arguments: Vec<_> = arguments.iter().map(|argument| self.own(argument.clone())).collect();
                self.choose(present, self.site, &mut |lowerer, is_present| {
                    let value = lowerer.combine(method, call, &arguments, is_present, Expr::zero(ty.clone()))?;
                    lowerer.coerce(value, &ty)
                })?
            }
        })
    }

    /// One side of a method that calls something. `none` is the result's zero.
    fn combine(
        &mut self,
        method: EnumMethod,
        call: &Call,
        arguments: &[Expr],
        is_present: bool,
        none: Expr,
    ) -> Lowered {
        use EnumMethod::*;
        let (this, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let error: Vec<_> = (2..this.ty.fields().len()).map(|at| this.field(at)).collect();
        let (payload, is_option) = (this.field(1), error.is_empty());
        match (method, is_present) {
            (IsSomeAnd | IsOkAnd | IsNoneOr | AndThen | MapOr | MapOrElse, true) => self.invoke(last, vec![payload]),
            (IsSomeAnd | IsOkAnd | IsNoneOr, false) => Result::Ok(Expr::bool(method == IsNoneOr)),
            (OrElse, true) => Result::Ok(this.clone()),
            (UnwrapOrElse | UnwrapOrDefault, true) => Result::Ok(payload),
            (OrElse | UnwrapOrElse | MapOrElse, false) => self.invoke(&arguments[1], error),
            (UnwrapOrDefault, false) => self.constant(call.slot),
            (MapOr, false) => Result::Ok(arguments[1].clone()),
            (Filter, true) => Result::Ok(Expr::record(Role::Option, [self.holds_of(last, &payload)?, payload])),
            (Map, true) => {
                let value = self.invoke(last, vec![payload])?;
                self.variant(none.ty, if is_option { Variant::Some } else { Variant::Ok }, Some(value))
            }
            (MapErr, true) => self.variant(none.ty, Variant::Ok, Some(payload)),
            (MapErr, false) => {
                self.invoke(last, error).and_then(|error| self.variant(none.ty, Variant::Err, Some(error)))
            }
            (_, false) if is_option => Result::Ok(none),
            _ => self.variant(none.ty, Variant::Err, Some(this.field(2))),
        }
    }

    /// Puts a value in a place, and gives the one before.
    pub(super) fn replace(&mut self, place: Expr, value: Expr) -> Lowered {
        let before = self.temporary(place.clone(), false);
        self.assign(place, value).map(|()| before)
    }

    pub(super) fn ordering_method(&mut self, method: OrderingMethod, arguments: &[Expr]) -> Lowered {
        use OrderingMethod::*;
        let this = arguments[0].clone();
        let is = |operator| this.clone().binary(operator, ordering(0));
        Ok(match method {
            IsLt => is(Binary::Lt),
            IsLe => is(Binary::Le),
            IsEq => is(Binary::Eq),
            IsNe => is(Binary::Ne),
            IsGe => is(Binary::Ge),
            IsGt => is(Binary::Gt),
            Reverse => this.negate(),
            Then => is(Binary::Eq).select(arguments[1].clone(), this),
            ThenWith => {
                let other = self.own(arguments[1].clone());
                self.choose(is(Binary::Eq), self.site, &mut |lowerer, is_equal| match is_equal {
                    true => lowerer.invoke(&other, Vec::new()),
                    false => Ok(this.clone()),
                })?
            }
        })
    }

    pub(super) fn bool_method(&mut self, method: BoolMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        if method == BoolMethod::ThenSome {
            return Ok(Expr::record(Role::Option, arguments.to_vec()));
        }
        let (value, none) = (self.own(arguments[1].clone()), Expr::zero(self.type_of(result)));
        self.choose(arguments[0].clone(), self.site, &mut |this, holds| match holds {
            true => this.invoke(&value, Vec::new()).map(some),
            false => Ok(none.clone()),
        })
    }

    pub(super) fn range_method(&mut self, method: RangeMethod, kind: RangeKind, arguments: &[Expr]) -> Lowered {
        let [start, end, is_spent] = std::array::from_fn(|at| arguments[0].field(at));
        let is_before_end = |value: Expr| {
            let is_below = value.clone().binary(Binary::Lt, end.clone());
            if kind.inclusive {
                is_spent.clone().select(is_below, value.binary(Binary::Le, end.clone()))
            } else {
                is_below
            }
        };
        if method == RangeMethod::IsEmpty {
            return Ok(is_before_end(start).not());
        }
        let value = self.pointee(arguments[1].clone()).map(|value| self.share(value))?;
        let is_from_start = if kind.has_start { start.binary(Binary::Le, value.clone()) } else { Expr::bool(true) };
        Ok(if kind.has_end { is_from_start.and(is_before_end(value)) } else { is_from_start })
    }
}
