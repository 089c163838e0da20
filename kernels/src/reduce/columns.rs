//! Reduces the columns of a matrix. Each launch combines runs of rows, so that neighbours read neighbouring elements.

use super::operator::{Convert, Operator, Reduction};
use super::segments::FAN_IN;
use crate::check;
use crate::prelude::*;

/// Takes `x` for a row-major matrix with `y.len()` columns, and combines each column with an operator.
pub fn reduce_columns<T: Element>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<T>,
    operator: impl Operator<T>,
) -> Result<()> {
    check::divides("reduce_columns", x.len(), y.len())?;
    if y.is_empty() { Ok(()) } else { operator.enqueue_reduction(Columns { stream, x, y }) }
}

struct Columns<'a, T> {
    stream: &'a Stream,
    x: &'a Slice<T>,
    y: &'a mut Slice<T>,
}

impl<T: Element> Reduction<T, T> for Columns<'_, T> {
    fn run<S: Element, Op: Operator<S>, In: Convert<T, S>, Again: Convert<S, S>, Out: Convert<S, T>>(
        self,
        op: Op,
    ) -> Result<()> {
        self.stream.as_one_step(|stream| {
            let mut totals = level::<T, S, T, Op, In, Out>(stream, self.x, self.y, op)?;
            while !totals.is_empty() {
                totals = level::<S, S, T, Op, Again, Out>(stream, &totals, self.y, op)?;
            }
            Ok(())
        })
    }
}

/// Gives a row of totals for each run, or none if there was one run and it has made the result.
fn level<T: Element, S: Element, U: Element, Op: Operator<S>, In: Convert<T, S>, Out: Convert<S, U>>(
    stream: &Stream,
    x: &Slice<T>,
    y: &mut Slice<U>,
    op: Op,
) -> Result<Buffer<S>> {
    let threads = (x.len() / y.len()).div_ceil(FAN_IN).max(1) * y.len();
    // SAFETY: the launch writes each total, and reads none.
    let mut totals = unsafe { stream.device().uninit(if threads > y.len() { threads } else { 0 }) }?;
    stream.launch(threads, total_columns::<T, S, U, Op, In, Out>(x, op, &mut totals, y))?;
    Ok(totals)
}

#[kernel]
fn total_columns<T: Element, S: Element, U: Element, Op: Operator<S>, In: Convert<T, S>, Out: Convert<S, U>>(
    thread: Thread,
    x: &[T],
    op: Op,
    totals: &mut [S],
    y: &mut [U],
) {
    let (run, column, mut total) = (thread.index() / y.len(), thread.index() % y.len(), op.identity());
    #[unroll(8)]
    for row in 0..FAN_IN {
        let at = (run * FAN_IN + row) * y.len() + column;
        if at < x.len() {
            total = op.combine(total, In::convert(x[at]));
        }
    }
    if totals.is_empty() {
        y[column] = Out::convert(total);
    } else {
        totals[thread.index()] = total;
    }
}
