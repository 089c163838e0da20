//! Binary search for many needles, in the order of the sort.

use super::digit::KeyOrder;
use super::{ByWords, by_words};
use crate::check;
use crate::prelude::*;
use crate::reduce::is_float;

/// Sets `at[i]` to the first position in `sorted` whose element is not less than `needles[i]`, or else to its length.
///
/// Floats are in the order of [`sort`](crate::ops::sort), except that the two zeros are equal.
pub fn lower_bound<K: Scalar, I: Integer>(
    stream: &Stream,
    sorted: &Slice<K>,
    needles: &Slice<K>,
    at: &mut Slice<I>,
) -> Result<()> {
    check::length("lower_bound", "at", at.len(), needles.len())?;
    check::holds::<I>("lower_bound", "at", sorted.len())?;
    by_words::<K>(Search { stream, sorted, needles, at })
}

struct Search<'a, K, I> {
    stream: &'a Stream,
    sorted: &'a Slice<K>,
    needles: &'a Slice<K>,
    at: &'a mut Slice<I>,
}

impl<K: Scalar, I: Integer> ByWords for Search<'_, K, I> {
    fn run<W: Scalar>(self) -> Result<()> {
        let (sorted, needles, order) = (self.sorted.cast::<W>()?, self.needles.cast()?, KeyOrder::ascending::<K>());
        self.stream.launch(needles.len(), search_each(&sorted, &needles, order, is_float::<K>(), self.at))
    }
}

#[kernel]
fn search_each<W: Scalar, I: Integer>(
    thread: Thread,
    sorted: &[W],
    needles: &[W],
    order: KeyOrder,
    has_two_zeros: bool,
    at: &mut [I],
) {
    let needle = needles[thread.index()];
    let rank = order.rank(needle) - u64::from(has_two_zeros && needle == W::ZERO);
    at[thread.index()] = sorted.partition_point(|&key| order.rank(key) < rank).cast();
}
