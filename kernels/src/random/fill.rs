//! Fills a slice with random numbers. Each four elements are the first draws of a sequence of their own.

use super::Rng;
use crate::prelude::*;

const DRAWS: usize = 4;
/// A thread's sequences. With one, a fifth of its instructions would be to find its place.
const SEQUENCES: usize = 8;
/// So many neighbouring threads take neighbouring sequences.
const RUN: usize = 32;

/// Sets each element to a uniform draw from `[0, 1)`. Element `i` is draw `i % 4` of `Rng::new(seed, i / 4)`.
pub fn fill_uniform<T: Float>(stream: &Stream, x: &mut Slice<T>, seed: u64) -> Result<()> {
    stream.launch(threads_for(x.len()), fill_with_draws::<T, false>(x, seed))
}

/// Sets each element to a standard normal draw. Each four are the first two `normal_pair`s of `Rng::new(seed, i / 4)`.
pub fn fill_normal<T: Float>(stream: &Stream, x: &mut Slice<T>, seed: u64) -> Result<()> {
    stream.launch(threads_for(x.len()), fill_with_draws::<T, true>(x, seed))
}

fn threads_for(len: usize) -> usize {
    len.div_ceil(DRAWS * SEQUENCES * RUN) * RUN
}

#[kernel]
fn fill_with_draws<T: Float, const IS_NORMAL: bool>(thread: Thread, x: &mut [T], seed: u64) {
    let first = thread.index() / RUN * RUN * SEQUENCES + thread.index() % RUN;
    #[unroll(1)]
    for turn in 0..SEQUENCES {
        fill_sequence::<T, IS_NORMAL>(x, seed, first + turn * RUN);
    }
}

#[device]
#[inline(always)]
fn fill_sequence<T: Float, const IS_NORMAL: bool>(x: &mut [T], seed: u64, sequence: usize) {
    let (mut rng, start) = (Rng::new(seed, sequence as u64), sequence * DRAWS);
    let draws: [T; DRAWS] = if IS_NORMAL {
        let (first, second) = (rng.normal_pair::<T>(), rng.normal_pair::<T>());
        [first.0, first.1, second.0, second.1]
    } else {
        std::array::from_fn(|_| rng.uniform::<T>())
    };
    if start + DRAWS <= x.len() {
        x.store_wide(start, draws);
    } else {
        #[unroll]
        for at in 0..DRAWS {
            if start + at < x.len() {
                x[start + at] = draws[at];
            }
        }
    }
}
