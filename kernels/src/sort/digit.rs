//! A key's digits, in an order that unsigned numbers share.

use crate::prelude::*;
use crate::reduce::is_float;
use std::ops::Range;

const DIGIT_BITS: u32 = 8;
pub const BINS: usize = 1 << DIGIT_BITS;
pub const MOST_DIGITS: usize = (u64::BITS / DIGIT_BITS) as usize;

/// The bits to flip in a key whose top bit is clear, and in one whose top bit is set.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct KeyOrder([u64; 2]);

#[device]
impl KeyOrder {
    /// A number that grows in this order. `W` is unsigned.
    #[inline(always)]
    pub fn rank<W: Scalar>(self, key: W) -> u64 {
        let flips = if key > W::MAX / (W::ONE + W::ONE) { self.0[1] } else { self.0[0] };
        (key.cast::<u64>() ^ flips).cast::<W>().cast()
    }
}

impl KeyOrder {
    pub fn ascending<K: Scalar>() -> Self {
        let top = 1 << (8 * size_of::<K>() - 1);
        Self(match (is_float::<K>(), K::MIN < K::ZERO) {
            (true, _) => [top, u64::MAX],
            (false, true) => [top; 2],
            (false, false) => [0; 2],
        })
    }

    pub fn reversed(self) -> Self {
        Self(self.0.map(|flips| !flips))
    }

    pub fn digits<W: Scalar>(self, bits: Range<u32>) -> Vec<Digit> {
        let last_key = self.reversed().0.into_iter().max_by_key(|&key| self.rank(key.cast::<W>()));
        let digit = |shift| {
            let mask = (1 << DIGIT_BITS.min(bits.end - shift)) - 1;
            let [clear, set] = self.0.map(|flips| (flips >> shift) as u32 & mask);
            Digit {
                shift,
                mask,
                flips: clear,
                flips_if_negative: clear ^ set,
                last_key: last_key.expect("there are two"),
            }
        };
        bits.clone().step_by(DIGIT_BITS as usize).map(digit).collect()
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Digit {
    shift: u32,
    mask: u32,
    flips: u32,
    /// Besides the others.
    flips_if_negative: u32,
    /// A key with the highest digit.
    pub last_key: u64,
}

#[device]
impl Digit {
    /// `W` is unsigned.
    pub fn of<W: Scalar>(self, key: W) -> usize {
        let (bits, sign) = if const { size_of::<W>() == 8 } {
            (key.cast::<u64>().wrapping_shr(self.shift) as u32, (key.cast::<i64>() >> 63) as u32)
        } else {
            let top = key.cast::<u32>() << const { 32_usize.saturating_sub(8 * size_of::<W>()) };
            (key.cast::<u32>().wrapping_shr(self.shift), (top as i32 >> 31) as u32)
        };
        ((bits & self.mask ^ self.flips ^ sign & self.flips_if_negative) % BINS as u32) as usize
    }
}

/// Those of all the passes, for a kernel.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Digits {
    pub all: [Digit; MOST_DIGITS],
    pub len: usize,
}

impl Digits {
    /// There is at least one.
    pub fn new(digits: &[Digit]) -> Self {
        Self { all: std::array::from_fn(|at| digits[at % digits.len()]), len: digits.len() }
    }
}
