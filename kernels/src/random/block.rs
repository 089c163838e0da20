//! The counter-based generator of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

use crate::prelude::*;

const ROUNDS: usize = 10;
const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// Philox4x32-10: four random words for each counter and key.
#[device]
#[inline(always)]
pub fn philox(mut counter: [u32; 4], mut key: [u32; 2]) -> [u32; 4] {
    #[unroll]
    for _ in 0..ROUNDS {
        let first = u64::from(counter[0]).wrapping_mul(const { MULTIPLIERS[0] });
        let second = u64::from(counter[2]).wrapping_mul(const { MULTIPLIERS[1] });
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(const { KEY_STEPS[0] }), key[1].wrapping_add(const { KEY_STEPS[1] })];
    }
    counter
}
