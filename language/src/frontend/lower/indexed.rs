//! Iterators that can give their n-th item directly: those of ranges and slices, under adaptors with no closure.
//!
//! One is a span of positions and a *view*, which tells the item at each. A loop over it has one counter.

use super::Lowerer;
use crate::base::ScalarKind;
use crate::base::syntax::Binary::{Add, Div, Le, Lt, Mul, Sub};
use crate::frontend::builtin::AdaptorMethod;
use crate::ir::{Adaptor, Expr, Role, Type};

/// It has a last position and not a count, because `0..=u64::MAX` has more items than a `u64` counts.
#[derive(Clone)]
pub(super) struct Items {
    pub first: Expr,
    pub last: Expr,
    pub any: Expr,
    pub view: Expr,
}

pub(super) fn adaptor<const N: usize>(kind: Adaptor, fields: [Expr; N]) -> Expr {
    Expr::record(Role::Iterator(kind), fields)
}

pub(super) fn adaptor_of(value: &Expr) -> Option<Adaptor> {
    if let Type::Record(Role::Iterator(kind), _) = value.ty { Some(kind) } else { None }
}

pub(super) fn least(a: Expr, b: Expr) -> Expr {
    a.clone().binary(Le, b.clone()).select(a, b)
}

impl Items {
    pub fn of(iterator: &Expr) -> Self {
        let [first, last, any, view] = std::array::from_fn(|at| iterator.field(at));
        Self { first, last, any, view }
    }

    pub fn counted(len: Expr, view: Expr) -> Self {
        Self { first: Expr::usize(0), any: len.clone().equals(0).not(), last: len.binary(Sub, Expr::usize(1)), view }
    }

    /// Of a range that has both ends.
    pub fn of_range(range: &Expr, inclusive: bool) -> Self {
        let (start, end) = (range.field(0), range.field(1));
        let any = start.clone().binary(if inclusive { Le } else { Lt }, end.clone());
        let span = end.clone().binary(Sub, start.clone()).cast(start.kind().unsigned()).cast(ScalarKind::U64);
        let last = span.binary(Sub, Expr::usize(usize::from(!inclusive)));
        let (any, view) = match inclusive {
            true => (range.field(2).not().and(any), adaptor(Adaptor::Counting, [start])),
            false => (any, adaptor(Adaptor::CountingBelow, [start, end])),
        };
        Self { first: Expr::usize(0), last, any, view }
    }

    /// The same items, from position zero.
    fn rebased(self) -> Self {
        if self.first.as_integer() == Some(0) {
            return self;
        }
        let view = adaptor(Adaptor::Shifted, [self.view, self.first.clone()]);
        Self { first: Expr::usize(0), last: self.last.binary(Sub, self.first), any: self.any, view }
    }

    /// Ends when either this or `other` does.
    fn limit(self, other: &Items) -> Self {
        Self { any: self.any.and(other.any.clone()), last: least(self.last, other.last.clone()), ..self }
    }
}

pub(super) fn item_at(view: &Expr, position: Expr) -> Expr {
    let (inner, detail) = (view.field(0), || view.field(1));
    match adaptor_of(view).expect("it is a view") {
        Adaptor::Counting | Adaptor::CountingBelow => inner.clone().binary(Add, position.cast(inner.kind())),
        Adaptor::Elements => inner.element(position).address(),
        Adaptor::Values => inner.element(position),
        Adaptor::Chunks => Expr::slice(inner.offset(position.binary(Mul, view.field(2))), detail()),
        Adaptor::ShortChunks => {
            let start = position.binary(Mul, detail());
            Expr::slice(inner.field(0).offset(start.clone()), least(detail(), inner.len().binary(Sub, start)))
        }
        Adaptor::Reversed => item_at(&inner, detail().binary(Sub, position)),
        Adaptor::Shifted => item_at(&inner, position.binary(Add, detail())),
        Adaptor::Stepped => item_at(&inner, position.binary(Mul, detail())),
        Adaptor::Numbered => Expr::record(Role::Tuple, [position.clone(), item_at(&inner, position)]),
        Adaptor::Paired => Expr::record(Role::Tuple, [item_at(&inner, position.clone()), item_at(&detail(), position)]),
        Adaptor::Dereferenced => item_at(&inner, position).deref(),
        _ => unreachable!("the others are iterators"),
    }
}

/// What every item is below, if they come from a range that leaves out its end.
pub(super) fn bound(view: &Expr) -> Option<Expr> {
    match adaptor_of(view)? {
        Adaptor::CountingBelow => Some(view.field(1)),
        Adaptor::Reversed | Adaptor::Shifted | Adaptor::Stepped => bound(&view.field(0)),
        _ => None,
    }
}

impl Lowerer {
    pub(super) fn indexed(&mut self, items: Items) -> Expr {
        let (any, last) = (self.share(items.any), self.share(items.last));
        adaptor(Adaptor::Indexed, [items.first, last, any, items.view])
    }

    /// `None` unless the result is indexed too. The iterator and the argument are shared.
    pub(super) fn adapt_indexed(
        &mut self,
        method: AdaptorMethod,
        iterator: &Expr,
        argument: Option<&Expr>,
    ) -> Option<Expr> {
        let is_indexed = |value: &Expr| adaptor_of(value) == Some(Adaptor::Indexed);
        if !is_indexed(iterator) {
            return None;
        }
        let items = Items::of(iterator).rebased();
        let view = items.view.clone();
        let items = match (method, argument.cloned()) {
            (AdaptorMethod::Rev, _) => {
                Items { view: adaptor(Adaptor::Reversed, [view, self.share(items.last.clone())]), ..items }
            }
            (AdaptorMethod::Enumerate, _) => Items { view: adaptor(Adaptor::Numbered, [view]), ..items },
            (AdaptorMethod::Copied | AdaptorMethod::Cloned, _) => {
                Items { view: adaptor(Adaptor::Dereferenced, [view]), ..items }
            }
            (AdaptorMethod::StepBy, Some(step)) => Items {
                last: items.last.binary(Div, step.clone()),
                view: adaptor(Adaptor::Stepped, [view, step]),
                ..items
            },
            (AdaptorMethod::Skip, Some(count)) => Items {
                any: items.any.and(count.clone().binary(Le, items.last.clone())),
                last: items.last.binary(Sub, count.clone()),
                view: adaptor(Adaptor::Shifted, [view, count]),
                ..items
            },
            (AdaptorMethod::Take, Some(count)) => items.limit(&Items::counted(count, view)),
            (AdaptorMethod::Zip, Some(other)) if is_indexed(&other) => {
                let other = Items::of(&other).rebased();
                Items { view: adaptor(Adaptor::Paired, [view, other.view.clone()]), ..items.limit(&other) }
            }
            _ => return None,
        };
        Some(self.indexed(items))
    }

    /// The whole chunks of a shared slice that start `stride` apart.
    pub(super) fn chunks(&mut self, slice: &Expr, size: Expr, stride: Expr) -> Expr {
        let any = size.clone().binary(Le, slice.len());
        let last = slice.len().binary(Sub, size.clone()).binary(Div, stride.clone());
        self.indexed(Items {
            first: Expr::usize(0),
            last,
            any,
            view: adaptor(Adaptor::Chunks, [slice.field(0), size, stride]),
        })
    }

    pub(super) fn short_chunks(&mut self, slice: &Expr, size: Expr) -> Expr {
        let items = Items::counted(slice.len(), adaptor(Adaptor::ShortChunks, [slice.clone(), size.clone()]));
        self.indexed(Items { last: items.last.binary(Div, size), ..items })
    }

    pub(super) fn elements(&mut self, slice: &Expr) -> Expr {
        self.indexed(Items::counted(slice.len(), adaptor(Adaptor::Elements, [slice.clone()])))
    }
}
