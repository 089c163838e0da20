//! Makes and adapts iterators, and loops over them.
//!
//! An iterator is a record. Most are [indexed](super::indexed), and a loop over one under `map` and `filter` is still the
//! counted loop that a person would write. Any other [pulls](super::pull) its items.

use super::indexed::{Items, adaptor, adaptor_of, bound, item_at};
use super::place::Operand;
use super::pull::{End, is_finite};
use super::{Lowered, Lowerer, Meaning};
use crate::base::Cause;
use crate::base::syntax::{self, Binary, Binding, LabelId, Pattern, Unroll};
use crate::frontend::builtin::AdaptorMethod;
use crate::ir::{self, Adaptor, Expr, Label, Loop, Node, Role, Stmt, Type};

/// An array up to this long is walked by an unrolled loop, so that it can stay in registers.
const LONGEST_UNROLLED: usize = 64;
/// The same for a loop of the user's own.
const LONGEST_UNASKED: i128 = 16;

/// A loop's body, which takes an item and what that is known to be below.
pub(super) type Round<'a> = &'a mut dyn FnMut(&mut Lowerer, Expr, Option<Expr>) -> Lowered<()>;

/// Whether it is an iterator or a range, or a reference to one.
pub(super) fn is_an_iterator(ty: &Type) -> bool {
    match ty {
        Type::Pointer(target, _) => is_an_iterator(target),
        _ => matches!(ty.role(), Some(Role::Range(_) | Role::Iterator(_))),
    }
}

impl Lowerer {
    /// What `into_iter` gives, shared.
    pub(super) fn iterator_of(&mut self, source: Expr) -> Lowered {
        let source = self.share(source);
        if is_an_iterator(&source.ty) {
            return Ok(source);
        }
        if let Type::Array(..) = source.ty {
            let array = if source.is_place() { source } else { self.temporary(source, false) };
            return Ok(self.indexed(Items::counted(array.len(), adaptor(Adaptor::Values, [array]))));
        }
        match self.through_references(Operand::value(source))? {
            target if matches!(target.expr.ty, Type::Array(..)) || target.expr.ty.is_slice() => {
                let slice = self.as_sequence(target)?.unsize();
                Ok(self.elements(&slice))
            }
            _ => self.refuse("kernels iterate only over ranges, arrays and slices"),
        }
    }

    /// A shared iterator, with a range that has an end as an indexed one.
    fn indexed_if_a_range(&mut self, iterator: Expr) -> Expr {
        match iterator.ty.role() {
            Some(Role::Range(kind)) if kind.has_end => self.indexed(Items::of_range(&iterator, kind.inclusive)),
            _ => iterator,
        }
    }

    /// The arguments are shared, and start with the iterator.
    pub(super) fn adapt(&mut self, method: AdaptorMethod, arguments: &[Expr]) -> Lowered {
        use AdaptorMethod::*;
        let (mut argument, zero, no) = (arguments.get(1).cloned(), Expr::usize(0), Expr::bool(false));
        let this = self.iterator_of(arguments[0].clone())?;
        match (method, &mut argument) {
            (IntoIter | ByRef, _) => return Ok(this),
            (StepBy, Some(step)) => self.check(step.clone().equals(0).not(), Cause::ZeroStep, &[]),
            (Zip, Some(other)) => {
                *other = self.iterator_of(other.clone()).map(|other| self.indexed_if_a_range(other))?
            }
            _ => {}
        }
        // A plain range is the best loop under these.
        let this = if matches!(method, Map | Filter | FilterMap) { this } else { self.indexed_if_a_range(this) };
        if let Some(indexed) = self.adapt_indexed(method, &this, argument.as_ref()) {
            return Ok(indexed);
        }
        let argument = argument.unwrap_or_else(Expr::unit);
        Ok(match method {
            IntoIter | ByRef => this,
            Rev => adaptor(Adaptor::Rev, [this]),
            Enumerate => adaptor(Adaptor::Enumerate, [this, zero]),
            Copied | Cloned => adaptor(Adaptor::Copied, [this]),
            StepBy => adaptor(Adaptor::StepBy, [this, zero, argument]),
            Skip => adaptor(Adaptor::Skip, [this, argument]),
            Take => adaptor(Adaptor::Take, [this, argument]),
            Zip => adaptor(Adaptor::Zip, [this, argument]),
            Map => adaptor(Adaptor::Map, [this, argument]),
            Filter => adaptor(Adaptor::Filter, [this, argument]),
            FilterMap => adaptor(Adaptor::FilterMap, [this, argument]),
            TakeWhile => adaptor(Adaptor::TakeWhile, [this, argument, no]),
            SkipWhile => adaptor(Adaptor::SkipWhile, [this, argument, no]),
        })
    }

    pub(super) fn for_loop(
        &mut self,
        id: LabelId,
        unroll: Unroll,
        pattern: &Pattern,
        source: &syntax::Expr,
        body: &syntax::Expr,
    ) -> Lowered<()> {
        let target = self.loop_target(id);
        let source = self.value(source)?;
        let iterator = self.iterator_of(source)?;
        self.walk(iterator, target.label, unroll, &mut |this, item, end| {
            let item = this.matchable(Operand::value(item), [pattern]);
            this.bind(pattern, item)?;
            if let Some(end) = end {
                this.note_bound(pattern, &end);
            }
            this.round(target, body)
        })
    }

    /// A loop with this label over a shared iterator. One behind a reference is left where the loop left it.
    pub(super) fn walk(&mut self, iterator: Expr, label: Label, unroll: Unroll, round: Round<'_>) -> Lowered<()> {
        match (iterator.ty.role(), adaptor_of(&iterator)) {
            (Some(Role::Range(kind)), _) if kind.has_end && !kind.inclusive => {
                let end = iterator.field(1);
                self.count(label, iterator.field(0), end.clone(), unroll, |this, item| round(this, item, Some(end)))
            }
            (Some(Role::Range(kind)), _) if kind.has_end => {
                let items = self.indexed_if_a_range(iterator);
                self.walk(items, label, unroll, round)
            }
            (_, Some(Adaptor::Indexed)) => self.walk_indexed(Items::of(&iterator), label, unroll, round),
            (_, Some(kind @ (Adaptor::Map | Adaptor::Filter | Adaptor::FilterMap))) => {
                let closure = self.own(iterator.field(1));
                self.walk(iterator.field(0), label, unroll, &mut |this, item, end| {
                    let mut pass = |this: &mut Self, dropped| {
                        let item = this.pass(kind, &closure, item.clone(), dropped)?;
                        round(this, item, end.clone().filter(|_| kind == Adaptor::Filter))
                    };
                    if kind == Adaptor::Map { pass(this, label) } else { this.leavable("next_item", pass) }
                })
            }
            _ => {
                let iterator = self.own_state(iterator);
                self.repeat_until_break(label, unroll, is_finite(&iterator.ty), |this| {
                    let item = this.pull(&iterator, End::Front, label)?;
                    round(this, item, None)
                })
                .map(drop)
            }
        }
    }

    fn walk_indexed(&mut self, items: Items, label: Label, unroll: Unroll, round: Round<'_>) -> Lowered<()> {
        if let (Some(true), Some(last @ ..LONGEST_UNASKED)) = (items.any.as_bool(), items.last.as_integer()) {
            return self.walk_few(&items, last as usize + 1, label, unroll, round);
        }
        let site = self.site;
        self.only_if(items.any, |this| {
            let position = this.temporary(items.first, true);
            this.repeat_until_break(label, unroll, true, |this| {
                let fixed = this.share(position.clone());
                round(this, item_at(&items.view, fixed), bound(&items.view))?;
                this.site = site;
                this.break_unless(position.clone().binary(Binary::Ne, items.last), label);
                this.step(position, Binary::Add)
            })
            .map(drop)
        })
    }

    /// A short array stays in registers only if the loop is unrolled, which compilers skip once it has a few checks.
    fn walk_few(&mut self, items: &Items, end: usize, label: Label, unroll: Unroll, round: Round<'_>) -> Lowered<()> {
        self.count(label, items.first.clone(), Expr::usize(end), unroll, |this, position| {
            let fixed = this.share(position);
            round(this, item_at(&items.view, fixed), bound(&items.view))
        })?;
        let is_heavy = |statement: &Stmt| matches!(statement, Stmt::Loop(_)) || statement.is_group_operation();
        if let Some(Stmt::Loop(Loop { unroll: unroll @ Unroll::Unasked, body, .. })) = self.out.last_mut()
            && !ir::any(body, &is_heavy)
        {
            *unroll = Unroll::Fully;
        }
        Ok(())
    }

    /// Lets `for i in 0..x.len()` index `x` unchecked, which compilers do not see through `step_by` or `rev`.
    fn note_bound(&mut self, pattern: &Pattern, end: &Expr) {
        if let (Pattern::Bind(Binding { id, mutable: false, .. }, _), Node::Variable(end)) = (pattern, end.node)
            && let Meaning::Variable(item) = self.frame().locals[id]
        {
            self.below.insert(item, end);
        }
    }

    pub(super) fn for_each_index(
        &mut self,
        len: Expr,
        unroll: Unroll,
        round: impl FnOnce(&mut Self, Expr) -> Lowered<()>,
    ) -> Lowered<()> {
        let label = self.ir.label("end_loop");
        self.count(label, Expr::usize(0), len, unroll, round)
    }

    pub(super) fn for_each_element(
        &mut self,
        len: usize,
        round: impl FnOnce(&mut Self, Expr) -> Lowered<()>,
    ) -> Lowered<()> {
        let unroll = if len <= LONGEST_UNROLLED { Unroll::Fully } else { Unroll::Unasked };
        self.for_each_index(Expr::usize(len), unroll, round)
    }

    fn count(
        &mut self,
        label: Label,
        start: Expr,
        end: Expr,
        unroll: Unroll,
        round: impl FnOnce(&mut Self, Expr) -> Lowered<()>,
    ) -> Lowered<()> {
        let counter = self.temporary(start, true);
        self.repeat_until_break(label, unroll, true, |this| {
            this.break_unless(counter.clone().binary(Binary::Lt, end), label);
            round(this, counter.clone())?;
            this.step(counter, Binary::Add)
        })
        .map(drop)
    }
}
