//! A sparse matrix times a vector, as a sum of products for each segment of its entries.

use crate::check;
use crate::inputs::{Source, Zip, Zipped};
use crate::prelude::*;
use crate::reduce::segments::{BoundsArgs, Segmented};
use crate::reduce::summand::Factors;
use crate::reduce::terms::Terms;
use crate::sums::checked_sum;

/// A matrix in compressed sparse row form.
#[derive(Clone, Copy, Debug)]
pub struct Csr<'a, T: Element, Offset: Integer = u32, Column: Integer = Offset> {
    offsets: &'a Slice<Offset>,
    columns: &'a Slice<Column>,
    values: &'a Slice<T>,
}

impl<'a, T: Scalar, Offset: Integer, Column: Integer> Csr<'a, T, Offset, Column> {
    /// Row `i` has the entries `offsets[i]..offsets[i + 1]` of `columns` and `values`, in any order of their columns.
    pub fn new(offsets: &'a Slice<Offset>, columns: &'a Slice<Column>, values: &'a Slice<T>) -> Result<Self> {
        check::not_empty("Csr", "offsets", offsets.len())?;
        check::length("Csr", "values", values.len(), columns.len())?;
        Ok(Self { offsets, columns, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }
}

/// Sets `y` to the matrix times `x`. A bad offset or column is a fault, and so is a sum of integers that overflows.
pub fn spmv<T: Scalar, Offset: Integer, Column: Integer>(
    stream: &Stream,
    matrix: Csr<T, Offset, Column>,
    x: &Slice<T>,
    y: &mut Slice<T>,
) -> Result<()> {
    check::length("spmv", "y", y.len(), matrix.rows())?;
    let source = Source::<Entry<T, Column>>::new(stream, matrix.values, Some(matrix.columns), Some(x), None)?;
    let bounds = BoundsArgs { offsets: matrix.offsets, count: &stream.device().zeros(0)?, even_len: 0 };
    checked_sum::<Factors<T>, T>(Segmented { terms: Terms::items("spmv", stream, source), bounds, y })
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Entry<T, Column>(T, Column);

/// The checks come first, so that the loads overlap.
#[device]
#[inline(always)]
fn factors<T: Scalar, Column: Integer, const N: usize>(
    values: [T; N],
    columns: [Column; N],
    x: &[T],
) -> [Factors<T>; N] {
    #[unroll]
    for column in columns {
        assert!(column.cast::<usize>() < x.len(), "a column is {column}, but `x` has {} elements", x.len());
    }
    // SAFETY: each has just been checked.
    std::array::from_fn(|at| Factors(values[at], unsafe { *x.get_unchecked(columns[at].cast::<usize>()) }))
}

#[device]
impl<T: Scalar, Column: Integer> Zip for Entry<T, Column> {
    type A = T;
    type B = Column;
    type C = T;
    type D = u8;
    type Item = Factors<T>;

    const COLUMNS: usize = 2;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> Factors<T> {
        factors([inputs.a[at]], [inputs.b[at]], inputs.c)[0]
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [Factors<T>; N] {
        factors(inputs.a.load_wide::<N>(start), inputs.b.load_wide::<N>(start), inputs.c)
    }

    fn items_at<const N: usize>(inputs: Zipped<'_, Self>, places: [usize; N]) -> [Factors<T>; N] {
        let len = inputs.a.len().min(inputs.b.len());
        assert!(places.iter().all(|&at| at < len));
        // SAFETY: each has just been checked.
        let (values, columns) =
            unsafe { (places.map(|at| *inputs.a.get_unchecked(at)), places.map(|at| *inputs.b.get_unchecked(at))) };
        factors(values, columns, inputs.c)
    }
}
