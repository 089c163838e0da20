//! One operand of a product, packed anew where a GPU could not copy it in vectors.

use crate::gemm::{Dense, MatrixLayout, Operand, OperandArgs, Strided};
use crate::prelude::*;

/// As it was given or as it has been copied, with K columns. One of its strides is 1.
pub struct MatrixOperand<'a, T> {
    given: &'a Slice<T>,
    copy: Option<Buffer<T>>,
    layout: Strided,
}

impl<'a, T: Scalar> MatrixOperand<'a, T> {
    pub fn new(given: &'a Slice<T>, mut layout: Strided) -> Self {
        // A vector that is stored as a column is contiguous all the same.
        if layout.strides == [1, 1] {
            layout.strides[usize::from(layout.extent[0] != 1)] = 0;
        }
        Self { given, copy: None, layout }
    }

    pub fn is_k_major(&self) -> bool {
        self.layout.strides[1] == 1
    }

    pub fn strided(&self) -> OperandArgs<'_, T, Strided> {
        OperandArgs { entries: self.copy.as_deref().unwrap_or(self.given), layout: self.layout }
    }

    pub fn dense<const IS_K_MAJOR: bool>(&self) -> OperandArgs<'_, T, Dense<IS_K_MAJOR>> {
        let Strided { extent: [rows, columns], strides, batch_stride, .. } = self.layout;
        let layout = Dense { rows, columns, stride: strides[usize::from(!IS_K_MAJOR)], batch_stride };
        OperandArgs { entries: self.strided().entries, layout }
    }

    /// Copies it unless it is whole aligned vectors, which must run along K if `needs_k_major`.
    pub fn align<const VECTOR: usize>(&mut self, stream: &Stream, batches: u32, needs_k_major: bool) -> Result<()> {
        let is_k_major = self.is_k_major() || needs_k_major;
        let source = if is_k_major { self.layout } else { self.layout.transposed() };
        let (Strided { extent, strides, batch_stride, .. }, entries) = (source, self.strided().entries);
        let [rows, columns] = extent.map(|side| side as usize);
        if strides[1] == 1 && (entries.offset() | columns | strides[0] | batch_stride).is_multiple_of(VECTOR) {
            return Ok(());
        }
        let (vectors, batches) =
            (columns.div_ceil(VECTOR), if batch_stride == 0 { batches.min(1) } else { batches } as usize);
        // SAFETY: the launch writes each element.
        let mut copy = unsafe { stream.device().uninit(batches * rows * vectors * VECTOR) }?;
        let grid = if strides[1] == 1 { [vectors, rows, batches] } else { [rows, vectors, batches] };
        stream.launch(grid, pack_rows::<T, VECTOR>(OperandArgs { entries, layout: source }, &mut copy))?;
        let (stride, batch_stride) = (vectors * VECTOR, if batch_stride == 0 { 0 } else { rows * vectors * VECTOR });
        let packed = Strided { strides: [stride, 1], batch_stride, ..source };
        (self.copy, self.layout) = (Some(copy), if is_k_major { packed } else { packed.transposed() });
        Ok(())
    }
}

/// Pads each row with zeros. The grid's x runs the way that the source is contiguous.
#[kernel]
fn pack_rows<T: Scalar, const VECTOR: usize>(thread: Thread, x: Operand<'_, T, Strided>, copy: &mut [T]) {
    let (along, across) = ((thread.x(), thread.grid_size_x()), (thread.y(), thread.grid_size_y()));
    let ((vector, vectors), (row, rows)) = if x.layout.strides[1] == 1 { (along, across) } else { (across, along) };
    let (from, mut entries) = (x.layout.row(thread.z() as u32, row as u32), [T::ZERO; VECTOR]);
    #[unroll]
    for at in 0..VECTOR {
        let (place, is_inside) = x.layout.place(from, x.layout.column(0, (vector * VECTOR + at) as u32));
        // SAFETY: the layout keeps its entries in the slice. With no checks between them, the loads overlap.
        entries[at] = if is_inside { unsafe { *x.entries.get_unchecked(place) } } else { T::ZERO };
    }
    copy.store_wide(((thread.z() * rows + row) * vectors + vector) * VECTOR, entries);
}
