//! Where a product's matrices lie in their slices, and whether they fit.

use crate::gemm::Strided;
use crate::prelude::*;

/// A batch of matrices as they are stored, with the strides that the user gave.
pub struct Stored {
    pub name: &'static str,
    pub extent: [usize; 2],
    pub batches: usize,
    pub row_stride: Option<usize>,
    pub batch_stride: Option<usize>,
}

impl Stored {
    fn refuse<T>(&self, reason: String) -> Result<T> {
        Err(Error::InvalidInput(format!("matmul: `{}` {reason}", self.name)))
    }

    /// For a slice of this length. With strides it may be longer than they reach, but entries that are written cannot overlap.
    pub fn layout(&self, len: usize, is_written: bool) -> Result<Strided> {
        let ([rows, columns], batches) = (self.extent.map(|side| side as u128), self.batches as u128);
        let row_stride = self.row_stride.map_or(columns, |stride| stride as u128);
        let batch_stride = self.batch_stride.map_or(rows * row_stride, |stride| stride as u128);
        if row_stride < columns {
            return self.refuse(format!("has a row stride of {row_stride}, but is stored in rows of {columns}"));
        }
        let reach =
            |count: u128, stride: u128, one: u128| if count * one == 0 { 0 } else { (count - 1) * stride + one };
        let (matrix, abreast) = (reach(rows, row_stride, columns), reach(batches, batch_stride, columns));
        let (needed, has_strides) =
            (reach(batches, batch_stride, matrix), self.row_stride.or(self.batch_stride).is_some());
        if needed > len as u128 || needed < len as u128 && !has_strides {
            let count = if batches == 1 { String::new() } else { format!("{batches} times ") };
            let (least, strides) = match has_strides {
                true => {
                    ("at least ", format!(" with a row stride of {row_stride} and a batch stride of {batch_stride}"))
                }
                false => ("", String::new()),
            };
            return self.refuse(format!(
                "has {len} elements, but must have {least}{needed}, for {count}{rows} by {columns}{strides}"
            ));
        }
        let are_apart = batch_stride >= matrix || batch_stride >= columns && row_stride >= abreast;
        if is_written && batches > 1 && !are_apart {
            return self.refuse(format!(
                "has a batch stride of {batch_stride}, but its matrices of {rows} by {columns} must lie one after \
                 another, at least {matrix} apart, or side by side within its row stride of {row_stride}"
            ));
        }
        // A stride that is never taken must not spoil the alignment.
        let [row_stride, batch_stride] = [(rows, row_stride), (batches, batch_stride)]
            .map(|(count, stride)| if count > 1 && needed > 0 { stride as usize } else { 0 });
        Ok(Strided {
            extent: self.extent.map(|side| side as u32),
            strides: [row_stride, 1],
            batch_stride,
            is_transposed: false,
        })
    }
}
