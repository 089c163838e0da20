//! `for` loops. Every iterator that kernels have can give its n-th item directly, so each loop is a counter.

use super::place::Operand;
use super::{Lowered, Lowerer, Meaning};
use crate::base::syntax::{self, Binary, Binding, Iteration, LabelId, Pattern, Range, Unroll};
use crate::base::{Cause, ScalarKind};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Label, Node, Role, Type};

/// An array up to this long is walked by an unrolled loop, so that it can stay in registers.
const LONGEST_UNROLLED: usize = 64;

/// It has a last position and not a count, because `0..=u64::MAX` has more items than a `u64` counts.
struct Items {
    any: Expr,
    last: Expr,
    at: Box<dyn Fn(Expr) -> Expr>,
    /// What every item is below, if they come from a range that leaves out its end.
    end: Option<Expr>,
}

impl Items {
    fn of_len(len: Expr, at: impl Fn(Expr) -> Expr + 'static) -> Self {
        Self {
            any: len.clone().equals(0).not(),
            last: len.binary(Binary::Sub, Expr::usize(1)),
            at: Box::new(at),
            end: None,
        }
    }

    fn map(self, at: impl Fn(&dyn Fn(Expr) -> Expr, Expr) -> Expr + 'static) -> Self {
        Self { at: Box::new(move |position| at(&self.at, position)), ..self }
    }

    /// Ends when either this or `other` does.
    fn limit(self, other: &Items) -> Self {
        let last = self.last.clone().binary(Binary::Le, other.last.clone()).select(self.last, other.last.clone());
        Self { any: self.any.and(other.any.clone()), last, ..self }
    }
}

impl Lowerer {
    pub(super) fn for_loop(
        &mut self,
        id: LabelId,
        unroll: Unroll,
        pattern: &Pattern,
        iteration: &Iteration,
        body: &syntax::Expr,
    ) -> Lowered<()> {
        let target = self.loop_target(id);
        let round = |this: &mut Self, item, end: Option<Expr>| {
            let item = this.matchable(Operand::value(item), [pattern]);
            this.bind(pattern, item)?;
            if let Some(end) = end {
                this.note_bound(pattern, &end);
            }
            this.round(target, body)
        };
        if let Iteration::Range(Range { start: Some(start), end: Some(end), inclusive: false }) = iteration {
            let (start, end) = (self.shared_value(start)?, self.shared_value(end)?);
            return self.count(target.label, start, end.clone(), unroll, |this, item| round(this, item, Some(end)));
        }
        let items = self.items(iteration)?;
        let site = self.site;
        let (whole, _) = self.body(|this| {
            let position = this.temporary(Expr::usize(0), true);
            this.repeat_until_break(target.label, unroll, true, |this| {
                let fixed = this.share(position.clone());
                round(this, (items.at)(fixed), items.end)?;
                this.site = site;
                this.break_unless(position.clone().binary(Binary::Ne, items.last), target.label);
                this.increment(position)
            })
            .map(drop)
        })?;
        self.branch(items.any, site, whole, Vec::new());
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
            this.increment(counter)
        })
        .map(drop)
    }

    fn increment(&mut self, counter: Expr) -> Lowered<()> {
        self.assign(counter.clone(), counter.clone().binary(Binary::Add, counter.like(1)))
    }

    fn items(&mut self, iteration: &Iteration) -> Lowered<Items> {
        let items = match iteration {
            Iteration::Range(range) => self.range(range)?,
            Iteration::Into(source) => match self.shared_value(source)? {
                array @ Expr { ty: Type::Array(..), .. } => {
                    let array = if array.is_place() { array } else { self.temporary(array, false) };
                    Items::of_len(array.len(), move |position| array.element(position))
                }
                reference => {
                    let target = self.through_references(Operand::value(reference))?;
                    references(self.as_sequence(target)?)
                }
            },
            Iteration::Borrowed(call) => match self.callee(call)? {
                (Fact::Builtin(_), _) => references(self.sequence(&call.arguments[0])?),
                _ => return self.refuse(format!("only the `{}` of an array or a slice can start a loop", call.name)),
            },
            Iteration::Rev(inner) => {
                let inner = self.items(inner)?;
                let last = inner.last.clone();
                inner.map(move |at, position| at(last.clone().binary(Binary::Sub, position)))
            }
            Iteration::Enumerate(inner) => {
                self.items(inner)?.map(|at, position| Expr::record(Role::Tuple, [position.clone(), at(position)]))
            }
            Iteration::Copied(inner) | Iteration::Cloned(_, inner) => {
                if let Iteration::Cloned(slot, _) = iteration {
                    self.fact(*slot)?;
                }
                self.items(inner)?.map(|at, position| at(position).deref())
            }
            Iteration::StepBy(slot, inner, step) => {
                let (inner, step) = (self.items(inner)?, self.shared_value(step)?);
                self.at_slot(*slot);
                self.check(step.clone().equals(0).not(), Cause::ZeroStep, &[]);
                let last = inner.last.clone().binary(Binary::Div, step.clone());
                Items { last, ..inner }.map(move |at, position| at(position.binary(Binary::Mul, step.clone())))
            }
            Iteration::Skip(inner, count) => {
                let (inner, count) = (self.items(inner)?, self.shared_value(count)?);
                let any = inner.any.and(count.clone().binary(Binary::Le, inner.last.clone()));
                let rest = Items { any, last: inner.last.binary(Binary::Sub, count.clone()), ..inner };
                rest.map(move |at, position| at(position.binary(Binary::Add, count.clone())))
            }
            Iteration::Take(inner, count) => {
                self.items(inner)?.limit(&Items::of_len(self.shared_value(count)?, |position| position))
            }
            Iteration::Zip(first, second) => {
                let (first, second) = (self.items(first)?, self.items(second)?);
                let both = first.limit(&second);
                both.map(move |at, position| Expr::record(Role::Tuple, [at(position.clone()), (second.at)(position)]))
            }
        };
        let end = items.end.filter(|_| !matches!(iteration, Iteration::Enumerate(_) | Iteration::Zip(..)));
        Ok(Items { any: self.share(items.any), last: self.share(items.last), at: items.at, end })
    }

    fn range(&mut self, range: &Range<syntax::Expr>) -> Lowered<Items> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else { unreachable!("the macro asks for both ends") };
        let (start, end) = (self.shared_value(start)?, self.shared_value(end)?);
        let kind = start.kind();
        let any = start.clone().binary(if range.inclusive { Binary::Le } else { Binary::Lt }, end.clone());
        let span = end.clone().binary(Binary::Sub, start.clone()).cast(kind.unsigned()).cast(ScalarKind::U64);
        let last = span.binary(Binary::Sub, Expr::usize(usize::from(!range.inclusive)));
        Ok(Items {
            any,
            last,
            at: Box::new(move |position| start.clone().binary(Binary::Add, position.cast(kind))),
            end: (!range.inclusive).then_some(end),
        })
    }
}

fn references(sequence: Expr) -> Items {
    Items::of_len(sequence.len(), move |position| sequence.element(position).address())
}
