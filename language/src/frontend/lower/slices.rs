//! The methods of slices, arrays and shared memory.

use super::{Lowered, Lowerer};
use crate::base::syntax::{Binary, Unroll};
use crate::base::{Cause, Shape};
use crate::frontend::builtin::SliceMethod::{self, *};
use crate::ir::{Expr, Role};
use std::ops::Bound;

/// An array that is no longer is made without a loop, as a vector's arithmetic is.
const LONGEST_SPELT_OUT: usize = 4;

impl SliceMethod {
    pub(super) fn changes_the_slice(self) -> bool {
        matches!(self, GetMut | GetUncheckedMut | IterMut | ChunksMut | ChunksExactMut | SplitAtMut)
            || matches!(self, Swap | Fill | CopyFromSlice | Reverse | StoreWide | StoreWideUnchecked)
    }

    pub(super) fn is_of_wide(self) -> bool {
        matches!(self, LoadWide | LoadWideUnchecked | StoreWide | StoreWideUnchecked)
    }
}

impl Lowerer {
    /// The slice and the arguments are shared.
    pub(super) fn slice_method(
        &mut self,
        method: SliceMethod,
        slice: &Expr,
        arguments: &[Expr],
        result: &Shape,
    ) -> Lowered {
        let argument = |at: usize| arguments[at].clone();
        let mut get = |index: Expr| {
            let found = self.share(index.clone().binary(Binary::Lt, slice.len()));
            let index = self.share(found.clone().select(index, Expr::usize(0)));
            Expr::record(Role::Option, [found, slice.element(index).address()])
        };
        Ok(match method {
            Len => slice.len(),
            IsEmpty => slice.len().equals(0),
            Get | GetMut => get(argument(0)),
            First => get(Expr::usize(0)),
            Last => get(slice.len().binary(Binary::Sub, Expr::usize(1))),
            GetUnchecked | GetUncheckedMut if self.checks_everything => {
                self.checked_element(slice, argument(0)).address()
            }
            GetUnchecked | GetUncheckedMut => slice.element(argument(0)).address(),
            Iter | IterMut => self.elements(slice),
            Chunks | ChunksMut | ChunksExact | ChunksExactMut | Windows => {
                self.check(argument(0).equals(0).not(), Cause::ZeroChunk, &[]);
                match method {
                    Chunks | ChunksMut => self.short_chunks(slice, argument(0)),
                    _ => self.chunks(slice, argument(0), if method == Windows { Expr::usize(1) } else { argument(0) }),
                }
            }
            Contains => self.contains(slice, &arguments[0])?,
            BinarySearch | BinarySearchBy | PartitionPoint => self.binary_search(method, slice, &arguments[0])?,
            Reverse => {
                let (half, last) =
                    (slice.len().binary(Binary::Shr, Expr::usize(1)), slice.len().binary(Binary::Sub, Expr::usize(1)));
                let round = |this: &mut Self, at: Expr| {
                    this.swap(slice.element(at.clone()), slice.element(last.binary(Binary::Sub, at))).map(drop)
                };
                self.for_each_index(half, Unroll::Unasked, round).map(|()| Expr::unit())?
            }
            SplitAt | SplitAtMut => {
                let front = self.checked_part(slice, Expr::usize(0), Bound::Excluded(argument(0)));
                Expr::record(Role::Tuple, [front, self.checked_part(slice, argument(0), Bound::Unbounded)])
            }
            Swap => {
                let [first, second] = [0, 1].map(|at| self.checked_element(slice, argument(at)));
                self.swap(first, second)?
            }
            Fill => self.fill(slice, |_| argument(0))?,
            CopyFromSlice => {
                let source = self.through_references(super::place::Operand::value(argument(0)))?;
                let source = self.as_sequence(source)?;
                let lengths = [source.len(), slice.len()];
                self.check(source.len().binary(Binary::Eq, slice.len()), Cause::UnequalLengths, &lengths.each_ref());
                self.fill(slice, |index| source.element(index))?
            }
            LoadWide | LoadWideUnchecked => self.load_wide(method == LoadWide, slice, &arguments[0], result)?,
            StoreWide | StoreWideUnchecked => {
                self.store_wide(method == StoreWide, slice, &arguments[0], &arguments[1])?
            }
        })
    }

    /// An array whose elements `element` gives in order.
    pub(super) fn array_from(
        &mut self,
        result: &Shape,
        mut element: impl FnMut(&mut Self, Expr) -> Lowered,
    ) -> Lowered {
        let (ty, &Shape::Array(_, len)) = (self.type_of(result), result) else { unreachable!("that is its result") };
        if (1..=LONGEST_SPELT_OUT).contains(&len) {
            let parts = (0..len).map(|at| element(self, Expr::usize(at)).map(|value| self.share(value)));
            return parts.collect::<Lowered<_>>().and_then(|parts| self.build(ty, parts));
        }
        let array = self.declare(None, Some(ty));
        let array = self.ir.read(array);
        self.for_each_element(len, |this, at| {
            element(this, at.clone()).and_then(|value| this.assign(array.element(at), value))
        })?;
        Ok(array)
    }

    fn fill(&mut self, slice: &Expr, value: impl FnOnce(Expr) -> Expr) -> Lowered {
        let round = |this: &mut Self, index: Expr| this.assign(slice.element(index.clone()), value(index));
        self.for_each_index(slice.len(), Unroll::Unasked, round).map(|()| Expr::unit())
    }
}
