//! Takes one item from an iterator, as `next` and `next_back` do. The iterator's state must be in variables.

use super::indexed::{Items, adaptor_of, item_at, least};
use super::{Lowered, Lowerer};
use crate::base::syntax::Binary::{self, Add, Le, Lt, Ne, Rem, Sub};
use crate::base::syntax::Unroll;
use crate::base::{Cause, ScalarKind};
use crate::ir::{self, Adaptor, Expr, Label, Node, Role, Stmt, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Front,
    Back,
}

const FIRST_OF_A_ZIP: &str = "Rust leaves open whether `zip` takes one more item from its first iterator, which here is \
    borrowed or changes something: make that one the second";
const BACKWARDS: &str = "Rust leaves open how many items `zip` and `take` use up from the back, and here the iterator is \
    borrowed or changes something: index the items instead";

fn saturating_sub(a: Expr, b: Expr) -> Expr {
    a.clone().binary(Sub, least(a, b))
}

/// Whether it runs out by itself, whatever its closures say.
pub(super) fn is_finite(ty: &Type) -> bool {
    match ty {
        Type::Pointer(target, _) => is_finite(target),
        Type::Record(Role::Range(kind), _) => kind.has_end,
        Type::Record(Role::Iterator(Adaptor::Indexed), _) => true,
        Type::Record(Role::Iterator(Adaptor::Zip), fields) => fields.iter().any(is_finite),
        Type::Record(Role::Iterator(Adaptor::Take), fields) => {
            !fields[0].contains(&may_drop_items) || is_finite(&fields[0])
        }
        _ => is_finite(&ty.fields()[0]),
    }
}

fn may_drop_items(ty: &Type) -> bool {
    matches!(ty.role(), Some(Role::Iterator(Adaptor::Filter | Adaptor::FilterMap | Adaptor::SkipWhile)))
}

/// Whether the lower bound of its `size_hint` is always zero.
fn has_unknown_len(ty: &Type) -> bool {
    any_part(ty, &|part| may_drop_items(part) || matches!(part.role(), Some(Role::Iterator(Adaptor::TakeWhile))))
}

/// Tests an iterator and those that it draws on.
fn any_part(ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
    test(ty)
        || match ty {
            Type::Pointer(target, _) => any_part(target, test),
            Type::Record(Role::Range(_) | Role::Iterator(Adaptor::Indexed), _) => false,
            Type::Record(Role::Iterator(Adaptor::Zip), sides) => sides.iter().any(|side| any_part(side, test)),
            _ => any_part(&ty.fields()[0], test),
        }
}

/// How many items are left at most, as `size_hint` has it. One without an end gives the greatest `usize`.
pub(super) fn most_items(iterator: &Expr) -> Expr {
    let (zero, one) = (Expr::usize(0), Expr::usize(1));
    let inner = || most_items(&iterator.field(0));
    let of_span = |Items { first, last, any, .. }| {
        any.select(
            least(last.binary(Sub, first), Expr::usize(usize::MAX - 1)).binary(Add, Expr::usize(1)),
            Expr::usize(0),
        )
    };
    match (iterator.ty.role(), adaptor_of(iterator)) {
        (None, _) => most_items(&iterator.deref()),
        (Some(Role::Range(kind)), _) if kind.has_end => of_span(Items::of_range(iterator, kind.inclusive)),
        (_, None) => Expr::usize(usize::MAX),
        (_, Some(Adaptor::Indexed)) => of_span(Items::of(iterator)),
        (_, Some(Adaptor::TakeWhile)) => iterator.field(2).select(zero, inner()),
        (_, Some(Adaptor::Skip)) => saturating_sub(inner(), iterator.field(1)),
        (_, Some(Adaptor::Take)) => least(inner(), iterator.field(1)),
        (_, Some(Adaptor::Zip)) => least(inner(), most_items(&iterator.field(1))),
        (_, Some(Adaptor::StepBy)) => {
            let rest = saturating_sub(inner(), iterator.field(1));
            let steps = rest.clone().binary(Sub, one.clone()).binary(Binary::Div, iterator.field(2));
            rest.equals(0).select(zero, steps.binary(Add, one))
        }
        _ => inner(),
    }
}

impl Lowerer {
    /// The iterator with each part that changes in a variable of its own, which compilers follow better than a struct.
    pub(super) fn own_state(&mut self, iterator: Expr) -> Expr {
        let iterator = self.share(iterator);
        let Some(role @ (Role::Range(_) | Role::Iterator(_))) = iterator.ty.role() else { return self.own(iterator) };
        let field = |at| match (iterator.field(at), role) {
            (view, Role::Iterator(Adaptor::Indexed)) if at == 3 => view,
            (step, Role::Iterator(Adaptor::StepBy)) if at == 2 => step,
            (number, _) if number.ty.kind().is_some() => self.temporary(number, true),
            (inner, _) => self.own_state(inner),
        };
        let fields: Vec<_> = (0..iterator.ty.fields().len()).map(field).collect();
        Expr::new(iterator.ty, Node::Build, fields)
    }

    pub(super) fn step(&mut self, counter: Expr, operator: Binary) -> Lowered<()> {
        self.assign(counter.clone(), counter.clone().binary(operator, counter.like(1)))
    }

    /// The next item, shared. If there is none, it breaks to `ended`.
    pub(super) fn pull(&mut self, iterator: &Expr, end: End, ended: Label) -> Lowered {
        let item = self.nested(|this| match iterator.ty.role() {
            None => this.pull(&iterator.deref(), end, ended),
            Some(Role::Range(kind)) if kind.has_end => this.pull_from_range(iterator, kind.inclusive, end, ended),
            Some(Role::Range(_)) => this.count_on(iterator.field(0), Expr::usize(0)),
            Some(Role::Iterator(kind)) => this.pull_through(kind, iterator, end, ended),
            Some(_) => unreachable!("`iterator_of` has refused any other"),
        })?;
        Ok(self.share(item))
    }

    fn pull_from_range(&mut self, range: &Expr, inclusive: bool, end: End, ended: Label) -> Lowered {
        let (start, last, is_spent) = (range.field(0), range.field(1), range.field(2));
        let (moving, operator) = if end == End::Front { (start.clone(), Add) } else { (last.clone(), Sub) };
        self.break_unless(Items::of_range(range, inclusive).any, ended);
        if !inclusive && end == End::Back {
            self.step(moving.clone(), operator)?;
            return Ok(moving);
        }
        let item = self.share(moving.clone());
        if inclusive {
            self.assign(is_spent.clone(), start.binary(Binary::Eq, last))?;
            self.only_if(is_spent.not(), |this| this.step(moving, operator))?;
        } else {
            self.step(moving, operator)?;
        }
        Ok(item)
    }

    /// An open range's item, after `skipped` others. Rust works out the one after it first, which may overflow.
    fn count_on(&mut self, start: Expr, skipped: Expr) -> Lowered {
        if self.checks_overflow() {
            let room = start.like(start.kind().range().1).binary(Sub, start.clone()).cast(start.kind().unsigned());
            self.check(skipped.clone().binary(Lt, room.cast(ScalarKind::U64)), Cause::Overflow(Add), &[]);
        }
        let item = self.share(start.clone().binary(Add, skipped.cast(start.kind())));
        self.assign(start, item.clone().binary(Add, item.like(1)))?;
        Ok(item)
    }

    /// As `nth`. `skipped` is a variable, which is left at zero.
    fn pull_after(&mut self, iterator: &Expr, skipped: Expr, end: End, ended: Label) -> Lowered {
        if matches!(iterator.ty.role(), Some(Role::Range(kind)) if !kind.has_end) {
            let item = self.count_on(iterator.field(0), skipped.clone())?;
            return self.assign(skipped, Expr::usize(0)).map(|()| item);
        }
        self.pull_until(iterator, end, ended, true, &mut |this, item, again| {
            this.only_if(skipped.clone().equals(0).not(), |this| {
                this.step(skipped.clone(), Sub).map(|()| this.push(Stmt::Break(again)))
            })?;
            Ok(item)
        })
    }

    /// Pulls until `accept` gives a value for an item. It breaks to its label to ask for another.
    fn pull_until(
        &mut self,
        iterator: &Expr,
        end: End,
        ended: Label,
        is_counted: bool,
        accept: &mut dyn FnMut(&mut Self, Expr, Label) -> Lowered,
    ) -> Lowered {
        let (result, found) = (self.declare(None, None), self.ir.label("found"));
        let is_reached =
            self.repeat_until_break(found, Unroll::Unasked, is_counted || is_finite(&iterator.ty), |this| {
                this.leavable("next_item", |this, again| {
                    let item = this.pull(iterator, end, ended)?;
                    let value = accept(this, item, again)?;
                    this.assign_variable(result, value).map(|()| this.push(Stmt::Break(found)))
                })
            })?;
        self.result(result, is_reached)
    }

    /// What a `Map`, a `Filter` or a `FilterMap` makes of an item. It breaks to `dropped` if that is nothing.
    pub(super) fn pass(&mut self, kind: Adaptor, closure: &Expr, item: Expr, dropped: Label) -> Lowered {
        if kind == Adaptor::Filter {
            let item = self.share(item);
            return self.holds_of(closure, &item).map(|holds| self.break_unless(holds, dropped)).map(|()| item);
        }
        let (start, outer_variables) = (self.out.len(), self.ir.variables.len());
        let value = self.invoke(closure, vec![item])?;
        self.maps_with_effects += usize::from(ir::any(&self.out[start..], &|statement| match statement {
            Stmt::Assign(place, _) => place.root().is_none_or(|root| root < outer_variables),
            _ => matches!(statement, Stmt::Atomic(_) | Stmt::Print(..)),
        }));
        let value = self.share(value);
        if kind == Adaptor::Map {
            return Ok(value);
        }
        self.break_unless(value.field(0), dropped);
        Ok(value.field(1))
    }

    /// Calls a closure with a reference to a shared item.
    pub(super) fn holds_of(&mut self, closure: &Expr, item: &Expr) -> Lowered {
        let item = self.lend(item);
        self.invoke(closure, vec![item])
    }

    /// Refuses to pull from an iterator if the program could tell how many items were taken.
    fn unobserved(&mut self, iterator: &Expr, reason: &str, pull: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let (before, site) = (self.maps_with_effects, self.site);
        let item = pull(self)?;
        if self.maps_with_effects > before || any_part(&iterator.ty, &|part| matches!(part, Type::Pointer(..))) {
            self.site = site;
            return self.refuse(reason);
        }
        Ok(item)
    }

    fn pull_through(&mut self, kind: Adaptor, iterator: &Expr, end: End, ended: Label) -> Lowered {
        let (inner, state) = (iterator.field(0), |at| iterator.field(at));
        match (kind, end) {
            (Adaptor::Indexed, _) => {
                let Items { first, last, any, view } = Items::of(iterator);
                self.break_unless(any.clone(), ended);
                let (moving, operator) = if end == End::Front { (first.clone(), Add) } else { (last.clone(), Sub) };
                let position = self.share(moving.clone());
                self.assign(any, first.binary(Ne, last))?;
                self.step(moving, operator).map(|()| item_at(&view, position))
            }
            (Adaptor::Map, _) => self.pull(&inner, end, ended).and_then(|item| self.pass(kind, &state(1), item, ended)),
            (Adaptor::Filter | Adaptor::FilterMap, _) => {
                self.pull_until(&inner, end, ended, false, &mut |this, item, again| {
                    this.pass(kind, &state(1), item, again)
                })
            }
            (Adaptor::TakeWhile, _) => {
                self.break_unless(state(2).not(), ended);
                let item = self.pull(&inner, end, ended)?;
                let holds = self.holds_of(&state(1), &item)?;
                self.assign(state(2), holds.not())?;
                self.break_unless(state(2).not(), ended);
                Ok(item)
            }
            (Adaptor::SkipWhile, _) => self.pull_until(&inner, end, ended, false, &mut |this, item, again| {
                this.only_if(state(2).not(), |this| {
                    let holds = this.holds_of(&state(1), &item)?;
                    this.break_unless(holds.not(), again);
                    this.assign(state(2), Expr::bool(true))
                })?;
                Ok(item)
            }),
            (Adaptor::Rev, _) => self.pull(&inner, if end == End::Front { End::Back } else { End::Front }, ended),
            (Adaptor::Copied, _) => Ok(self.pull(&inner, end, ended)?.deref()),
            (Adaptor::Enumerate, End::Front) => {
                let (item, number) = (self.pull(&inner, end, ended)?, self.share(state(1)));
                self.step(state(1), Add).map(|()| Expr::record(Role::Tuple, [number, item]))
            }
            (Adaptor::Enumerate, End::Back) => {
                let item = self.pull(&inner, end, ended)?;
                Ok(Expr::record(Role::Tuple, [state(1).binary(Add, most_items(&inner)), item]))
            }
            (Adaptor::Skip, End::Front) => self.pull_after(&inner, state(1), end, ended),
            (Adaptor::Skip, End::Back) => {
                self.break_unless(state(1).binary(Lt, most_items(&inner)), ended);
                self.pull(&inner, end, ended)
            }
            (Adaptor::StepBy, End::Front) => {
                let item = self.pull_after(&inner, state(1), end, ended)?;
                self.assign(state(1), state(2).binary(Sub, Expr::usize(1))).map(|()| item)
            }
            (Adaptor::StepBy, End::Back) => {
                let len = self.share(most_items(&inner));
                let beyond = len.clone().binary(Sub, state(1)).binary(Sub, Expr::usize(1)).binary(Rem, state(2));
                let beyond = self.temporary(len.clone().binary(Le, state(1)).select(len, beyond), true);
                self.pull_after(&inner, beyond, end, ended)
            }
            (Adaptor::Take, End::Front) => {
                self.break_unless(state(1).equals(0).not(), ended);
                self.step(state(1), Sub)?;
                self.pull(&inner, end, ended)
            }
            (Adaptor::Take, End::Back) => {
                self.break_unless(state(1).equals(0).not(), ended);
                let beyond = self.temporary(saturating_sub(most_items(&inner), state(1)), true);
                self.step(state(1), Sub)?;
                self.unobserved(&inner, BACKWARDS, |this| this.pull_after(&inner, beyond, end, ended))
            }
            (Adaptor::Zip, End::Front) if has_unknown_len(&inner.ty) => {
                Ok(Expr::record(Role::Tuple, [self.pull(&inner, end, ended)?, self.pull(&state(1), end, ended)?]))
            }
            (Adaptor::Zip, End::Front) => {
                self.break_unless(most_items(&inner).equals(0).or(most_items(&state(1)).equals(0).not()), ended);
                let first = self.unobserved(&inner, FIRST_OF_A_ZIP, |this| this.pull(&inner, end, ended))?;
                Ok(Expr::record(Role::Tuple, [first, self.pull(&state(1), end, ended)?]))
            }
            (Adaptor::Zip, End::Back) => {
                let len = self.share(most_items(iterator));
                let mut last_of = |side: Expr| {
                    let beyond = self.temporary(most_items(&side).binary(Sub, len.clone()), true);
                    self.unobserved(&side, BACKWARDS, |this| this.pull_after(&side, beyond, end, ended))
                };
                Ok(Expr::record(Role::Tuple, [last_of(inner)?, last_of(state(1))?]))
            }
            _ => unreachable!("the others are views"),
        }
    }
}
