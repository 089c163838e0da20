//! A radix sort, from the lowest digit up.
//!
//! A GPU has three forms: [`one_tile`], [`one_sweep`] and [`tiled`]. A CPU has [`serial`].

mod digit;
mod one_sweep;
mod one_tile;
mod radix_select;
mod search;
mod serial;
mod tile;
mod tiled;
mod top_k;

pub use search::lower_bound;
pub use top_k::top_k;

use crate::check;
use crate::fallback::on_a_gpu;
use crate::ops::{WrappingSum, exclusive_scan};
use crate::prelude::*;
use digit::{BINS, Digit, KeyOrder};
use std::ops::Range;
use tile::GROUP;

/// Sorts in ascending order. Floats go in the order of `total_cmp`.
pub fn sort<K: Scalar>(stream: &Stream, keys: &mut Slice<K>) -> Result<()> {
    Sort::new().run(stream, keys)
}

/// As [`sort`], and moves each value with its key. Equal keys keep their order.
pub fn sort_pairs<K: Scalar, V: Element>(stream: &Stream, keys: &mut Slice<K>, values: &mut Slice<V>) -> Result<()> {
    Sort::new().run_pairs(stream, keys, values)
}

/// Sets `indices` to the positions of the keys in ascending order, and leaves the keys. Equal keys keep their order.
pub fn argsort<K: Scalar, I: Integer>(stream: &Stream, keys: &Slice<K>, indices: &mut Slice<I>) -> Result<()> {
    Sort::new().argsort(stream, keys, indices)
}

/// A stable sort with options. It takes fewer than 2^32 keys, and scratch memory as large as they and their values are.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sort {
    bits: Option<Range<u32>>,
    is_descending: bool,
}

impl Sort {
    /// A sort by the whole key.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sorts by these bits alone, which takes a pass for every eight. They are the bits of an unsigned number in the
    /// keys' order: a signed key with its top bit flipped, and a negative float with all of them flipped.
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// Puts the greatest first. Equal keys still keep their order.
    pub fn descending(self) -> Self {
        Self { is_descending: true, ..self }
    }

    /// Sorts the keys.
    pub fn run<K: Scalar>(&self, stream: &Stream, keys: &mut Slice<K>) -> Result<()> {
        self.enqueue::<K, u8, false>(stream, keys, &mut stream.device().zeros(0)?)
    }

    /// Sorts the keys, and moves each value with its key.
    pub fn run_pairs<K: Scalar, V: Element>(
        &self,
        stream: &Stream,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        check::length("sort", "values", values.len(), keys.len())?;
        self.enqueue::<K, V, true>(stream, keys, values)
    }

    /// Sets `indices` to the positions of the keys in this order, and leaves the keys.
    pub fn argsort<K: Scalar, I: Integer>(
        &self,
        stream: &Stream,
        keys: &Slice<K>,
        indices: &mut Slice<I>,
    ) -> Result<()> {
        check::length("argsort", "indices", indices.len(), keys.len())?;
        check::holds::<I>("argsort", "indices", keys.len().saturating_sub(1))?;
        self.checked_bits(keys)?;
        stream.as_one_step(|stream| {
            let mut keys = stream.duplicate(keys)?;
            stream.launch(keys.len(), count_up(indices))?;
            self.run_pairs(stream, &mut keys, indices)
        })
    }

    fn checked_bits<K: Scalar>(&self, keys: &Slice<K>) -> Result<Range<u32>> {
        let width = 8 * size_of::<K>() as u32;
        let bits = self.bits.clone().unwrap_or(0..width);
        if bits.start > bits.end || bits.end > width {
            return Err(Error::InvalidInput(format!("sort: the bits are {bits:?}, but must lie within 0..{width}")));
        }
        check::at_most("sort", "the number of keys", keys.len(), u32::MAX as usize).map(|()| bits)
    }

    fn enqueue<K: Scalar, V: Element, const PAIRS: bool>(
        &self,
        stream: &Stream,
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
    ) -> Result<()> {
        let (bits, ascending) = (self.checked_bits(keys)?, KeyOrder::ascending::<K>());
        let order = if self.is_descending { ascending.reversed() } else { ascending };
        by_words::<K>(Sorting::<K, V, PAIRS> { stream, pairs: Pairs { keys, values }, order, bits })
    }
}

#[kernel]
fn count_up<I: Integer>(thread: Thread, indices: &mut [I]) {
    indices[thread.index()] = thread.index().cast();
}

/// Work on keys as the unsigned words of their size, so that all types of a size share its kernels.
trait ByWords {
    fn run<W: Scalar>(self) -> Result<()>;
}

fn by_words<K>(work: impl ByWords) -> Result<()> {
    if const { size_of::<K>() == 1 } {
        work.run::<u8>()
    } else if const { size_of::<K>() == 2 } {
        work.run::<u16>()
    } else if const { size_of::<K>() == 4 } {
        work.run::<u32>()
    } else {
        work.run::<u64>()
    }
}

struct Sorting<'a, K, V, const PAIRS: bool> {
    stream: &'a Stream,
    pairs: Pairs<'a, K, V>,
    order: KeyOrder,
    bits: Range<u32>,
}

impl<K: Scalar, V: Element, const PAIRS: bool> ByWords for Sorting<'_, K, V, PAIRS> {
    fn run<W: Scalar>(self) -> Result<()> {
        let Self { stream, pairs: Pairs { keys, values }, order, bits } = self;
        passes::<W, V, PAIRS>(stream, &mut keys.cast_mut()?, values, order.digits::<W>(bits))
    }
}

/// Keys, and their values unless there are none.
struct Pairs<'a, W, V> {
    keys: &'a mut Slice<W>,
    values: &'a mut Slice<V>,
}

/// One way to make a pass in which no group waits for another.
trait Method<W: Scalar, V: Element> {
    const TILE: usize;

    /// `counts` has a row for each digit, and a column for each tile.
    fn count(stream: &Stream, keys: &Slice<W>, digit: Digit, counts: &mut Slice<u32>) -> Result<()>;
    fn scatter(
        stream: &Stream,
        from: &Pairs<W, V>,
        to: &mut Pairs<W, V>,
        digit: Digit,
        starts: &Slice<u32>,
    ) -> Result<()>;
}

fn passes<W: Scalar, V: Element, const PAIRS: bool>(
    stream: &Stream,
    keys: &mut Slice<W>,
    values: &mut Slice<V>,
    digits: Vec<Digit>,
) -> Result<()> {
    let pairs = &mut Pairs { keys, values };
    if pairs.keys.len() < 2 || digits.is_empty() {
        return Ok(());
    }
    stream.as_one_step(|stream| {
        macro_rules! with_items {
            ($items:literal, $origins:expr) => {
                in_tiles::<W, V, $items, { $items * GROUP }, { $origins }>(stream, pairs, &digits)
            };
        }
        // A refusal comes before anything but scratch memory is written.
        let in_tiles = on_a_gpu(stream, || {
            if const { PAIRS && size_of::<W>() == 8 } {
                with_items!(12, 12 * GROUP)
            } else if PAIRS {
                // The first takes 50 KiB of shared memory, and the second fits in 32.
                if stream.device().info().limits().shared_bytes >= 56 << 10 {
                    with_items!(20, 20 * GROUP)
                } else {
                    with_items!(10, 10 * GROUP)
                }
            } else if const { size_of::<W>() == 8 } {
                with_items!(16, 1)
            } else {
                with_items!(22, 1)
            }
        });
        in_tiles.unwrap_or_else(|| passes_by::<W, V, serial::Serial<PAIRS>>(stream, pairs, &digits))
    })
}

fn in_tiles<W: Scalar, V: Element, const ITEMS: usize, const TILE: usize, const ORIGINS: usize>(
    stream: &Stream,
    pairs: &mut Pairs<W, V>,
    digits: &[Digit],
) -> Result<()> {
    if pairs.keys.len() <= TILE {
        one_tile::run::<W, V, ITEMS, TILE, ORIGINS>(stream, pairs, digits)
    } else if stream.device().info().capabilities().forward_progress && pairs.keys.len() <= one_sweep::MOST_KEYS {
        one_sweep::run::<W, V, ITEMS, TILE, ORIGINS>(stream, pairs, digits)
    } else {
        passes_by::<W, V, tiled::Tiled<ITEMS, TILE, ORIGINS>>(stream, pairs, digits)
    }
}

fn passes_by<W: Scalar, V: Element, M: Method<W, V>>(
    stream: &Stream,
    pairs: &mut Pairs<W, V>,
    digits: &[Digit],
) -> Result<()> {
    let (device, cells) = (stream.device(), BINS * pairs.keys.len().div_ceil(M::TILE));
    // SAFETY: each step writes the whole of its output, and the next reads only that.
    let (mut counts, mut starts) = unsafe { (device.uninit(cells)?, device.uninit(cells)?) };
    alternate(stream, pairs, digits, |at, from, to| {
        M::count(stream, from.keys, digits[at], &mut counts)?;
        // The counts add up to the number of keys, which fits.
        exclusive_scan(stream, &counts, &mut starts, WrappingSum)?;
        M::scatter(stream, from, to, digits[at], &starts)
    })
}

/// Makes a pass for each digit, to scratch memory and back in turn.
fn alternate<W: Scalar, V: Element>(
    stream: &Stream,
    pairs: &mut Pairs<W, V>,
    digits: &[Digit],
    mut pass: impl FnMut(usize, &Pairs<W, V>, &mut Pairs<W, V>) -> Result<()>,
) -> Result<()> {
    let device = stream.device();
    // SAFETY: the first pass writes each element.
    let (mut keys, mut values) = unsafe { (device.uninit(pairs.keys.len())?, device.uninit(pairs.values.len())?) };
    let mut spare = Pairs { keys: &mut keys, values: &mut values };
    for at in 0..digits.len() {
        if at % 2 == 0 { pass(at, pairs, &mut spare) } else { pass(at, &spare, pairs) }?;
    }
    if digits.len() % 2 == 1 {
        stream.copy(&*spare.keys, pairs.keys)?;
        stream.copy(&*spare.values, pairs.values)?;
    }
    Ok(())
}
