//! The epilogue: turns sums into entries of C, and stores them.

use super::cores::{Core, trade_pairs};
use super::scheduler::Work;
use super::tile::{Tile, output_vector, run_of_sums};
use super::vectors::{VECTOR_BYTES, Vector, load_vector, store_vector};
use super::{Coordinate, GemmTypes, MatrixLayout, Sum};
use crate::prelude::*;

/// How many vectors of a row a thread finishes at once.
const VECTORS_AT_ONCE: usize = 4;

/// Turns a sum into an entry of the output.
#[device]
pub trait Epilogue<S: Sum, O: Scalar, Z: Scalar>: Element {
    const MAY_BE_BARE: bool = false;

    /// Whether all that it does, with no bias, is to settle the sum and convert it.
    fn is_bare(self) -> bool {
        false
    }

    /// If not, `previous` is zero.
    fn needs_previous(self) -> bool;

    /// For an epilogue that is not [long](Self::is_long).
    fn apply_short(self, sum: S, previous: O, bias: Z) -> O;

    /// Whether its code is too long to repeat for each of a thread's sums.
    fn is_long(self) -> bool {
        false
    }

    fn apply(self, sum: S, previous: O, bias: Z) -> O {
        self.apply_short(sum, previous, bias)
    }
}

#[derive(Arguments)]
pub struct Output<'a, X: GemmTypes, C: MatrixLayout> {
    pub entries: &'a mut [X::Output],
    pub layout: C,
    pub epilogue: X::Epilogue,
    /// One for each channel, or none.
    pub biases: &'a [X::Bias],
    /// The same in the output's type, if that is `f16` or `bf16`.
    pub narrow_biases: &'a [X::Output],
    /// Whether it is all aligned vectors of the kernel's length, with a short epilogue.
    pub has_whole_vectors: bool,
}

/// An [`Output`] without its slices of biases.
#[derive(Arguments)]
pub struct UnbiasedOutput<'a, X: GemmTypes, C: MatrixLayout> {
    pub entries: &'a mut [X::Output],
    pub layout: C,
    pub epilogue: X::Epilogue,
    pub has_whole_vectors: bool,
}

/// A bias in either of its types, or none.
pub struct Biases<'a, X: GemmTypes> {
    wide: View<'a, X::Bias>,
    narrow: View<'a, X::Output>,
}

impl<'a, X: GemmTypes> Biases<'a, X> {
    /// `nothing` is empty.
    pub fn new(bytes: &'a Slice<u8>, channels: usize, nothing: &'a Slice<u8>) -> Result<Self> {
        let [wide, narrow] =
            if bytes.len() == channels * size_of::<X::Bias>() { [bytes, nothing] } else { [nothing, bytes] };
        Ok(Self { wide: wide.cast()?, narrow: narrow.cast()? })
    }

    pub fn wide(&self) -> &Slice<X::Bias> {
        &self.wide
    }

    /// `Y` has the same output as `X`.
    pub fn output<'b, Y: GemmTypes<Output = X::Output, Bias = X::Bias>, C: MatrixLayout>(
        &'b self,
        entries: &'b mut Slice<X::Output>,
        layout: C,
        epilogue: Y::Epilogue,
    ) -> OutputArgs<'b, Y, C> {
        let (biases, narrow_biases) = (&*self.wide, &*self.narrow);
        OutputArgs { entries, layout, epilogue, biases, narrow_biases, has_whole_vectors: false }
    }
}

impl<'a, X: GemmTypes, C: MatrixLayout> OutputArgs<'a, X, C> {
    pub fn has_bias(&self) -> bool {
        !(self.biases.is_empty() && self.narrow_biases.is_empty())
    }

    pub fn unbiased(self) -> UnbiasedOutputArgs<'a, X, C> {
        let Self { entries, layout, epilogue, has_whole_vectors, .. } = self;
        UnbiasedOutputArgs { entries, layout, epilogue, has_whole_vectors }
    }

    /// For a kernel that stores vectors of this length.
    pub fn in_vectors_of(&mut self, len: usize) -> OutputArgs<'_, X, C> {
        let is_cut = self.entries.offset().is_multiple_of(len) && self.layout.is_cut_into(len);
        OutputArgs { entries: self.entries, has_whole_vectors: is_cut && !self.epilogue.is_long(), ..*self }
    }
}

/// The bias of a channel, which is zero if there is none.
#[device]
pub fn bias_of<X: GemmTypes, C: MatrixLayout>(c: &Output<'_, X, C>, channel: usize) -> X::Bias {
    if channel < c.biases.len() {
        c.biases[channel]
    } else if const { size_of::<X::Output>() == 2 } && channel < c.narrow_biases.len() {
        c.narrow_biases[channel].cast()
    } else {
        X::Bias::ZERO
    }
}

/// The biases of `width` channels from the `first`, in each vector. Those of a vector outside the output mean nothing.
#[device]
fn load_biases<T: Scalar, Z: Scalar>(
    all: &[T],
    firsts: &[Coordinate; VECTORS_AT_ONCE],
    [vectors, width]: [usize; 2],
    biases: &mut [Vector<Z>; VECTORS_AT_ONCE],
) {
    let last = all.len().wrapping_sub(width);
    assert!(last < all.len());
    #[unroll]
    for at in 0..vectors * width {
        let first = (firsts[at / width].position[0] as usize).min(last);
        // SAFETY: `width` are left from the `last`. With no checks between them, the loads overlap.
        biases[at / width][at % width] = unsafe { *all.get_unchecked(first + at % width) }.cast();
    }
}

/// Stores one entry, if the output has one there.
#[device]
#[inline(always)]
pub fn store_entry<X: GemmTypes, C: MatrixLayout>(
    c: &mut Output<'_, X, C>,
    [batch, row, column]: [u32; 3],
    sum: X::Sum,
) {
    let (row, column) = (c.layout.row(batch, row), c.layout.column(batch, column));
    if let (at, true) = c.layout.place(row, column) {
        let bias = bias_of(c, c.layout.channel(row, column) as usize);
        // SAFETY: the layout keeps its entries in the slice. If a thread could leave alone by a fault, NVIDIA's compiler would
        // keep nothing of the main loop in uniform registers.
        let entry = unsafe { c.entries.get_unchecked_mut(at) };
        let previous = if c.epilogue.needs_previous() { *entry } else { X::Output::ZERO };
        *entry = c.epilogue.apply(sum, previous, bias);
    }
}

/// The rows and the columns of a vector of the output.
#[device]
pub fn vector_shape<C: MatrixLayout>(len: usize) -> [usize; 2] {
    if C::BLOCK < len { [len / C::BLOCK, C::BLOCK] } else { [1, len] }
}

/// The row in C of a slot of the thread's.
#[device]
pub fn row_of<X: GemmTypes, T: Tile<X>>(thread: Thread, work: Work, slot: usize, run: usize) -> u32 {
    let [down, across] = [const { T::WORKERS[0] }, const { T::WORKERS[1] }];
    let worker = thread.local_index() / <T::Core>::THREADS_PER_WORKER / across;
    work.m + <T::Core>::row_of(thread, slot, worker, down, T::M / down, run) as u32
}

#[device]
pub fn column_of<X: GemmTypes, T: Tile<X>>(thread: Thread, work: Work, slot: usize, run: usize) -> u32 {
    let across = const { T::WORKERS[1] };
    let worker = thread.local_index() / <T::Core>::THREADS_PER_WORKER % across;
    work.n + <T::Core>::column_of(thread, slot, worker, across, T::N / across, run) as u32
}

/// Stores a thread's sums one by one. It takes a copy, since an array that a loop indexes cannot stay in registers.
#[device]
pub fn store_entries<X: GemmTypes, T: Tile<X>, C: MatrixLayout, const M: usize, const N: usize>(
    thread: Thread,
    work: Work,
    sums: [[[X::Sum; 8]; N]; M],
    c: &mut Output<'_, X, C>,
    vector_len: usize,
) {
    let [stack, width] = vector_shape::<C>(vector_len);
    #[unroll(2)]
    for at in 0..M * N * 8 {
        let (row, column) = (at / (N * <T::Core>::COLUMN_SLOTS), at % (N * <T::Core>::COLUMN_SLOTS));
        let place =
            [work.batch, row_of::<X, T>(thread, work, row, stack), column_of::<X, T>(thread, work, column, width)];
        store_entry(c, place, <T::Core>::sum_in(&sums, row, column));
    }
}

/// Stores a thread's sums into an output that has whole vectors. It [`is_bare`](Epilogue::is_bare) only if it has no bias.
#[device]
pub fn store_vectors<X: GemmTypes, T: Tile<X>, B: MatrixLayout, C: MatrixLayout, const M: usize, const N: usize>(
    thread: Thread,
    work: Work,
    sums: &[[[X::Sum; 8]; N]; M],
    c: &mut Output<'_, X, C>,
    is_bare: bool,
) {
    let vector_len = const { output_vector::<X, T, B, C>() };
    let ([stack, width], layout, epilogue) = (vector_shape::<C>(vector_len), c.layout, c.epilogue);
    let in_a_row = N * <T::Core>::COLUMN_SLOTS / width;
    // The threads of a larger group have fewer registers.
    let most = if T::GROUP > 256 { VECTORS_AT_ONCE / 4 } else { VECTORS_AT_ONCE };
    let at_once = if in_a_row.is_multiple_of(3) { 3 } else { in_a_row.min(most) };
    #[unroll]
    for chunk in 0..in_a_row / at_once {
        let mut columns = [layout.column(work.batch, 0); VECTORS_AT_ONCE];
        let mut column_biases = [[X::Bias::ZERO; VECTOR_BYTES]; VECTORS_AT_ONCE];
        #[unroll]
        for at in 0..at_once {
            columns[at] =
                layout.column(work.batch, column_of::<X, T>(thread, work, (chunk * at_once + at) * width, width));
        }
        if !(C::ROWS_ARE_CHANNELS || is_bare) {
            if !c.biases.is_empty() {
                load_biases(c.biases, &columns, [at_once, width], &mut column_biases);
            } else if const { size_of::<X::Output>() == 2 } && !c.narrow_biases.is_empty() {
                load_biases(c.narrow_biases, &columns, [at_once, width], &mut column_biases);
            }
        }
        #[unroll]
        for band in 0..M * <T::Core>::ROW_SLOTS / stack {
            let row = layout.row(work.batch, row_of::<X, T>(thread, work, band * stack, stack));
            let row_bias = if C::ROWS_ARE_CHANNELS { bias_of(c, row.position[0] as usize) } else { X::Bias::ZERO };
            let mut vectors = [[X::Output::ZERO; VECTOR_BYTES]; VECTORS_AT_ONCE];
            if !is_bare && epilogue.needs_previous() {
                #[unroll]
                for at in 0..at_once {
                    if let (start, true) = layout.place(row, columns[at]) {
                        // SAFETY: the layout keeps its vectors in the slice, and they are whole and aligned.
                        vectors[at] = unsafe { load_vector(vector_len, c.entries, start) };
                    }
                }
            }
            #[unroll]
            for at in 0..at_once {
                let mut own = [X::Sum::ZERO; VECTOR_BYTES];
                #[unroll]
                for item in 0..vector_len {
                    let column = (chunk * at_once + at) * width + item % width;
                    own[item] = <T::Core>::sum_in(sums, band * stack + item / width, column);
                }
                if const { run_of_sums::<X, T, B, C>() < output_vector::<X, T, B, C>() } {
                    trade_pairs(thread, &mut own);
                }
                #[unroll]
                for item in 0..vector_len {
                    let bias = if C::ROWS_ARE_CHANNELS { row_bias } else { column_biases[at][item % width] };
                    vectors[at][item] = match is_bare {
                        true => own[item].settled().cast(),
                        false => epilogue.apply_short(own[item], vectors[at][item], bias),
                    };
                }
                if let (start, true) = layout.place(row, columns[at]) {
                    // SAFETY: as above.
                    unsafe { store_vector(vector_len, c.entries, start, &vectors[at]) };
                }
            }
        }
    }
}
