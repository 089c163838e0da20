//! Stockham stages of any radix, from one half of a tile to the other.
//!
//! A tile's lines are interleaved, so that neighbouring threads read neighbouring elements whatever the length.

use super::butterflies::{Butterfly, MirroredOutputs};
use super::complex::{Complex, nth, read, write};
use super::precision::Precision;
use crate::divisor::Divisor;
use crate::prelude::*;

/// A *smooth* length has no greater prime factor. Only such a one has the radices 8, 9 and 16, so that no kernel has all of
/// them, which would take too long to compile.
pub const GREATEST_SMOOTH_PRIME: usize = 5;
/// A greater radix is a prime, whose outputs are summed in a loop. The table has its roots after its twiddles.
pub const GREATEST_UNROLLED_RADIX: usize = 16;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Stage {
    pub radix: u32,
    /// The product of the earlier radices. The table has a row of that many twiddles for each leg, unless it is 1.
    pub done: u32,
    pub twiddles: u32,
    /// The distance between a butterfly's inputs, which is also the number of them in a tile.
    pub butterflies: Divisor,
    /// The distance between its outputs.
    pub span: Divisor,
}

/// What a thread needs to do its share of a stage.
#[device]
#[derive(Clone, Copy)]
pub struct Share<'a, T> {
    pub table: &'a [T],
    /// The lines in a tile.
    pub width: Divisor,
    pub from: u32,
    pub to: u32,
    pub thread: u32,
    pub threads: u32,
}

#[device]
impl Stage {
    /// # Safety
    ///
    /// The stage is of this tile and this table, which are aligned as [`read`] needs.
    #[inline(always)]
    pub unsafe fn run<T: Precision, const IS_SMOOTH: bool>(self, tile: &mut [T], share: Share<'_, T>) {
        // SAFETY: by this function's contract.
        unsafe {
            match self.radix {
                2 => self.in_registers::<T, 2>(tile, share),
                3 => self.in_registers::<T, 3>(tile, share),
                4 => self.in_registers::<T, 4>(tile, share),
                5 => self.in_registers::<T, 5>(tile, share),
                radix => {
                    if const { IS_SMOOTH } {
                        match radix {
                            8 => self.in_registers::<T, 8>(tile, share),
                            9 => self.in_registers::<T, 9>(tile, share),
                            _ => self.in_registers::<T, 16>(tile, share),
                        }
                    } else {
                        match radix {
                            7 => self.in_registers::<T, 7>(tile, share),
                            11 => self.in_registers::<T, 11>(tile, share),
                            13 => self.in_registers::<T, 13>(tile, share),
                            _ => self.by_sums(tile, share),
                        }
                    }
                }
            }
        }
    }

    /// Where a butterfly's first input, twiddle and output are.
    #[inline(always)]
    fn starts<T: Precision>(self, share: Share<'_, T>, butterfly: u32) -> [u32; 3] {
        let within = self.span.split(butterfly).1;
        let output = nth(share.to.wrapping_add(within), butterfly.wrapping_sub(within), self.radix);
        [share.from.wrapping_add(butterfly), self.twiddles.wrapping_add(share.width.split(within).0), output]
    }

    #[inline(always)]
    unsafe fn in_registers<T: Precision, const R: usize>(self, tile: &mut [T], share: Share<'_, T>)
    where
        [Complex<T>; R]: Butterfly,
    {
        #[unroll(1)]
        for butterfly in (share.thread..self.butterflies.get()).step_by(share.threads as usize) {
            let ([input, twiddle, output], mut legs) = (self.starts(share, butterfly), [Complex::<T>::ZERO; R]);
            #[unroll]
            for r in 0..R {
                // SAFETY: the butterflies' inputs are one half of the tile.
                legs[r] = unsafe { read(tile, nth(input, r as u32, self.butterflies.get())) };
            }
            if self.done > 1 {
                #[unroll]
                for r in 1..R {
                    // SAFETY: each leg has a row.
                    legs[r] = legs[r].times(unsafe { read(share.table, nth(twiddle, r as u32, self.done)) });
                }
            }
            legs = legs.transformed();
            #[unroll]
            for r in 0..R {
                // SAFETY: their outputs are the other half.
                unsafe { write(tile, nth(output, r as u32, self.span.get()), legs[r]) };
            }
        }
    }

    /// A thread makes two outputs of a butterfly, so that a tile with few of them still has work for all.
    #[inline(always)]
    unsafe fn by_sums<T: Precision>(self, tile: &mut [T], share: Share<'_, T>) {
        let (radix, pairs) = (self.radix, self.radix / 2);
        let roots = if self.done > 1 { nth(self.twiddles, radix, self.done) } else { self.twiddles };
        for item in (share.thread..(pairs + 1) * self.butterflies.get()).step_by(share.threads as usize) {
            let (k, butterfly) = self.butterflies.split(item);
            let [input, twiddle, output] = self.starts(share, butterfly);
            // SAFETY: as in `in_registers`, and the exponent stays below the radix.
            unsafe {
                let (mut outputs, mut exponent) = (MirroredOutputs::new(read(tile, input)), 0);
                #[unroll(1)]
                for r in 1..pairs + 1 {
                    let mut low = read(tile, nth(input, r, self.butterflies.get()));
                    let mut high = read(tile, nth(input, radix - r, self.butterflies.get()));
                    if self.done > 1 {
                        low = low.times(read(share.table, nth(twiddle, r, self.done)));
                        high = high.times(read(share.table, nth(twiddle, radix - r, self.done)));
                    }
                    exponent = if exponent + k < radix { exponent + k } else { exponent + k - radix };
                    outputs.add(low + high, low - high, read(share.table, roots + exponent));
                }
                let [low, high] = outputs.finish();
                write(tile, nth(output, k, self.span.get()), low);
                if k > 0 {
                    write(tile, nth(output, radix - k, self.span.get()), high);
                }
            }
        }
    }
}
