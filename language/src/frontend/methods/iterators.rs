//! Twins of the methods of iterators and ranges.
//!
//! Adaptors are the standard library's. Consumers take one item at a time, as a device does: the library's own skip some
//! closures' calls or not by rules that it does not promise.

use crate::base::{Cause, Site};
use crate::frontend::api::{Number, Scalar};
use crate::frontend::twin::{
    Arithmetic, Builtin, BuiltinSlot, CloneOf, OfNumbers, OpenLoop, Primitive, Provided, builtins, for_every, scheduler,
};
use std::cmp::Ordering;
use std::iter;
use std::ops::{self, RangeBounds};

/// The translator works out an iterator's type for itself.
type Adapts = Builtin<()>;

pub trait IteratorMethods<const IS_DECOY: bool>: Iterator + Sized {
    builtins! { AdaptorMethod of Self, slot;
        fn by_ref(&mut self) -> &mut Self as Adapts { self }
        fn rev(self) -> iter::Rev<Self> as Adapts where [Self: DoubleEndedIterator] { self.rev() }
        fn enumerate(self) -> iter::Enumerate<Self> as Adapts { self.enumerate() }
        fn copied['a, T: Copy + 'a](self) -> iter::Copied<Self> as Adapts where [Self: Iterator<Item = &'a T>] { self.copied() }
        fn cloned['a, T: Clone + 'a](self) -> iter::Cloned<Self> as Provided<CloneOf<T>, ()>
        where [Self: Iterator<Item = &'a T>] { self.cloned() }
        fn step_by(self, step: usize) -> iter::StepBy<Self> as Adapts {
            scheduler::require(step != 0, slot.site(), Cause::ZeroStep);
            self.step_by(step)
        }
        fn skip(self, count: usize) -> iter::Skip<Self> as Adapts { self.skip(count) }
        fn take(self, count: usize) -> iter::Take<Self> as Adapts { self.take(count) }
        fn zip[U: IntoIterator](self, other: U) -> Zip<Self, U::IntoIter> as Adapts { Zip(self, other.into_iter()) }
        fn map[B, F: FnMut(Self::Item) -> B](self, function: F) -> iter::Map<Self, F> as Adapts { self.map(function) }
        fn filter[F: FnMut(&Self::Item) -> bool](self, test: F) -> iter::Filter<Self, F> as Adapts { self.filter(test) }
        fn filter_map[B, F: FnMut(Self::Item) -> Option<B>](self, function: F) -> iter::FilterMap<Self, F> as Adapts {
            self.filter_map(function)
        }
        fn take_while[F: FnMut(&Self::Item) -> bool](self, test: F) -> iter::TakeWhile<Self, F> as Adapts {
            self.take_while(test)
        }
        fn skip_while[F: FnMut(&Self::Item) -> bool](self, test: F) -> iter::SkipWhile<Self, F> as Adapts {
            self.skip_while(test)
        }
    }

    builtins! { ConsumerMethod of Self, slot;
        fn next(&mut self) -> Option<Self::Item> { one_by_one(self).next() }
        fn next_back(&mut self) -> Option<Self::Item> where [Self: DoubleEndedIterator] { self.next_back() }
        fn len(&self) -> usize where [Self: ExactSizeIterator] { self.len() }
        fn sum[S: Total<Self::Item>](self) -> S { S::twin_sum(one_by_one(self), slot.site()) }
        fn product[S: Scalar](self) -> S where [Self::Item: Primitive<Value = S>] { total(one_by_one(self), true, slot.site()) }
        fn fold[B, F: FnMut(B, Self::Item) -> B](self, first: B, function: F) -> B { one_by_one(self).fold(first, function) }
        fn reduce[F: FnMut(Self::Item, Self::Item) -> Self::Item](self, function: F) -> Option<Self::Item> {
            one_by_one(self).reduce(function)
        }
        fn count(self) -> usize { one_by_one(self).count() }
        fn last(self) -> Option<Self::Item> { one_by_one(self).last() }
        fn for_each[F: FnMut(Self::Item)](self, function: F) -> () { one_by_one(self).for_each(function) }
        fn any[F: FnMut(Self::Item) -> bool](&mut self, test: F) -> bool { one_by_one(self).any(test) }
        fn all[F: FnMut(Self::Item) -> bool](&mut self, test: F) -> bool { one_by_one(self).all(test) }
        fn find[F: FnMut(&Self::Item) -> bool](&mut self, test: F) -> Option<Self::Item> { one_by_one(self).find(test) }
        fn find_map[B, F: FnMut(Self::Item) -> Option<B>](&mut self, function: F) -> Option<B> {
            one_by_one(self).find_map(function)
        }
        fn position[F: FnMut(Self::Item) -> bool](&mut self, test: F) -> Option<usize> { one_by_one(self).position(test) }
        fn min(self) -> Option<Self::Item> as Provided<OfNumbers<Self::Item>, Option<Self::Item>> where [Self::Item: Ord] {
            one_by_one(self).min()
        }
        fn max(self) -> Option<Self::Item> as Provided<OfNumbers<Self::Item>, Option<Self::Item>> where [Self::Item: Ord] {
            one_by_one(self).max()
        }
        fn min_by[F: FnMut(&Self::Item, &Self::Item) -> Ordering](self, compare: F) -> Option<Self::Item> {
            let mut compare = compare;
            one_by_one(self).reduce(|best, item| if compare(&best, &item).is_gt() { item } else { best })
        }
        fn max_by[F: FnMut(&Self::Item, &Self::Item) -> Ordering](self, compare: F) -> Option<Self::Item> {
            let mut compare = compare;
            one_by_one(self).reduce(|best, item| if compare(&best, &item).is_gt() { best } else { item })
        }
        fn min_by_key[K: Ord, F: FnMut(&Self::Item) -> K](self, key: F) -> Option<Self::Item>
            as Provided<OfNumbers<K>, Option<Self::Item>> { one_by_one(self).min_by_key(key) }
        fn max_by_key[K: Ord, F: FnMut(&Self::Item) -> K](self, key: F) -> Option<Self::Item>
            as Provided<OfNumbers<K>, Option<Self::Item>> { one_by_one(self).max_by_key(key) }
    }
}

for_every!(IteratorMethods: Iterator);

#[inline(always)]
fn one_by_one<I: Iterator>(mut items: I) -> impl Iterator<Item = I::Item> {
    let open = OpenLoop::over(&items);
    iter::from_fn(move || {
        let _lasts_as_long = &open;
        items.next()
    })
}

pub trait IntoIterMethod: IntoIterator + Sized {
    builtins!(AdaptorMethod of Self, slot; fn into_iter(self) -> Self::IntoIter as Adapts { self.into_iter() });
}

impl<I: IntoIterator> IntoIterMethod for I {}

/// What items can be summed as. The translator adds a struct field by field.
#[diagnostic::on_unimplemented(
    message = "kernels cannot sum items of `{Item}` as a `{Self}`",
    label = "sum numbers, or use `fold`"
)]
pub trait Total<Item> {
    fn twin_sum(items: impl Iterator<Item = Item>, site: Site) -> Self;
}

impl<S: Scalar, Item: Primitive<Value = S>> Total<Item> for S {
    #[inline(always)]
    fn twin_sum(items: impl Iterator<Item = Item>, site: Site) -> S {
        total(items, false, site)
    }
}

/// A sum of floats starts from `-0.0`, and the `half` crate keeps its totals in `f32`.
#[inline(always)]
fn total<S: Scalar>(items: impl Iterator<Item: Primitive<Value = S>>, is_product: bool, site: Site) -> S {
    let first = if is_product { <S as Number>::Total::ONE } else { (-0.0_f32).cast() };
    let items = items.map(|item| item.primitive().cast::<S::Total>());
    items
        .fold(first, |total, item| if is_product { total.twin_mul(item, site) } else { total.twin_add(item, site) })
        .cast()
}

/// Once the second has ended, Rust's `zip` takes one more item from the first, unless it knows both lengths and chooses not
/// to. This one always so chooses, and the translator refuses a kernel that could tell.
#[derive(Clone)]
pub struct Zip<A, B>(A, B);

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let has_ended = self.1.size_hint().1 == Some(0) && self.0.size_hint().0 > 0;
        if has_ended { None } else { Some((self.0.next()?, self.1.next()?)) }
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let sure = Ord::min(skipped, self.size_hint().0);
        if sure > 0 {
            _ = (self.0.nth(sure - 1), self.1.nth(sure - 1));
        }
        (sure..skipped).try_for_each(|_| self.next().map(drop))?;
        self.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((a, most_a), (b, most_b)) = (self.0.size_hint(), self.1.size_hint());
        (Ord::min(a, b), most_a.zip(most_b).map(|(a, b)| Ord::min(a, b)).or(most_a).or(most_b))
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}

impl<A: DoubleEndedIterator + ExactSizeIterator, B: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator
    for Zip<A, B>
{
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        let len = self.len();
        Some((self.0.nth_back(self.0.len() - len)?, self.1.nth_back(self.1.len() - len)?))
    }
}

pub trait RangeMethods<T: Scalar>: RangeBounds<T> + Sized {
    builtins! { RangeMethod of Self, slot;
    fn contains(&self, value: &T) -> bool { RangeBounds::contains(self, value) }
    }
}

impl<T: Scalar> RangeMethods<T> for ops::Range<T> {}
impl<T: Scalar> RangeMethods<T> for ops::RangeInclusive<T> {}
impl<T: Scalar> RangeMethods<T> for ops::RangeFrom<T> {}
impl<T: Scalar> RangeMethods<T> for ops::RangeTo<T> {}
impl<T: Scalar> RangeMethods<T> for ops::RangeToInclusive<T> {}

pub trait BoundedRangeMethods: Sized {
    fn is_empty_in_a_device_impl(&self, _: BuiltinSlot<&Self, bool>) -> bool;
}

impl<T: Scalar> BoundedRangeMethods for ops::Range<T> {
    builtins!(RangeMethod of Self, slot; fn is_empty(&self) -> bool { self.is_empty() });
}

impl<T: Scalar> BoundedRangeMethods for ops::RangeInclusive<T> {
    builtins!(RangeMethod of Self, slot; fn is_empty(&self) -> bool { self.is_empty() });
}
