//! A sequence of Philox's words, and the draws that are made of them.

use super::block::philox;
use super::normal::box_muller;
use crate::prelude::*;

/// One of the 2^64 independent sequences of a seed. Give each thread its own, such as `thread.index() as u64`.
///
/// It is not `Copy`, as a copy would repeat the same numbers.
#[device]
#[derive(Clone, Debug)]
pub struct Rng {
    seed: u64,
    sequence: u64,
    next_block: u64,
    /// The first `unused` are the rest of the last block.
    words: [u32; 4],
    unused: u32,
}

#[device]
impl Rng {
    /// The seed is Philox's key. Its counter is the number of the block and then the sequence, each with its low word first.
    #[inline(always)]
    pub fn new(seed: u64, sequence: u64) -> Self {
        Self { seed, sequence, next_block: 0, words: [0; 4], unused: 0 }
    }

    /// The next word.
    #[inline(always)]
    pub fn next_u32(&mut self) -> u32 {
        if self.unused == 0 {
            let (block, sequence, seed) = (self.next_block, self.sequence, self.seed);
            let counter = [block as u32, (block >> 32) as u32, sequence as u32, (sequence >> 32) as u32];
            self.words = philox(counter, [seed as u32, (seed >> 32) as u32]);
            (self.next_block, self.unused) = (block.wrapping_add(1), 4);
        }
        // They move up, since an array with a varying index could not stay in registers.
        let [first, second, third, fourth] = self.words;
        (self.words, self.unused) = ([second, third, fourth, 0], self.unused - 1);
        first
    }

    /// The next two words, the low one first.
    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// A number in `0..n`, with no bias. The draw does not depend on the type. It panics unless `n` is positive.
    pub fn below<T: Integer>(&mut self, n: T) -> T {
        assert!(n > T::ZERO, "`below` needs a positive bound, but it is {n}");
        let n = n.cast::<u64>();
        loop {
            if size_of::<T>() <= 4 || n >> 32 == 0 {
                // Lemire's method, which divides only where the draw might be one of the surplus.
                let (product, n) = (u64::from(self.next_u32()) * n, n as u32);
                if product as u32 >= n || product as u32 >= n.wrapping_neg() % n {
                    return (product >> 32).cast();
                }
            } else {
                let draw = self.next_u64() >> (n - 1).leading_zeros();
                if draw < n {
                    return draw.cast();
                }
            }
        }
    }

    /// A multiple of `T::EPSILON / 2` in `[0, 1)`, each as likely as any other. It takes a word, or two for `f64`.
    #[inline(always)]
    pub fn uniform<T: Float>(&mut self) -> T {
        if const { size_of::<T>() == 8 } {
            ((self.next_u64() >> 11) as f64 * const { f64::EPSILON / 2.0 }).cast()
        } else {
            let step = T::EPSILON.to_f32() * 0.5;
            // The exponent of the step tells how many of the word's bits the type holds.
            ((self.next_u32() >> ((step.to_bits() >> 23) + 32 - 127)) as f32 * step).cast()
        }
    }

    /// A draw from the normal distribution with mean 0 and variance 1: the first of a [`normal_pair`](Self::normal_pair).
    #[inline(always)]
    pub fn normal<T: Float>(&mut self) -> T {
        self.normal_pair::<T>().0
    }

    /// Two independent normal draws for the cost of one. They take two words and reach to 6.7, or for `f64` four and 9.4.
    #[inline(always)]
    pub fn normal_pair<T: Float>(&mut self) -> (T, T) {
        if const { size_of::<T>() == 8 } {
            let (first, second) = box_muller::<f64, u64>(self.next_u64(), self.next_u64());
            (first.cast(), second.cast())
        } else {
            let (first, second) = box_muller::<f32, u32>(self.next_u32(), self.next_u32());
            (first.cast(), second.cast())
        }
    }
}

#[cfg(feature = "rand_core")]
impl rand_core::TryRng for Rng {
    type Error = std::convert::Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok(Self::next_u32(self))
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(Self::next_u64(self))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}
