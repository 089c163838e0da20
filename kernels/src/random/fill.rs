//! Fills a slice with random numbers. Each four elements are the first draws of a sequence of their own.

use super::Rng;
use crate::prelude::*;

const DRAWS: usize = 4;

/// Sets each element to a uniform draw from `[0, 1)`. Element `i` is draw `i % 4` of `Rng::new(seed, i / 4)`.
pub fn fill_uniform<T: Float>(stream: &Stream, x: &mut Slice<T>, seed: u64) -> Result<()> {
    stream.launch(x.len().div_ceil(DRAWS), fill_with_draws::<T, false>(x, seed))
}

/// Sets each element to a standard normal draw. Each four are the first two `normal_pair`s of `Rng::new(seed, i / 4)`.
pub fn fill_normal<T: Float>(stream: &Stream, x: &mut Slice<T>, seed: u64) -> Result<()> {
    stream.launch(x.len().div_ceil(DRAWS), fill_with_draws::<T, true>(x, seed))
}

#[kernel]
fn fill_with_draws<T: Float, const IS_NORMAL: bool>(thread: Thread, x: &mut [T], seed: u64) {
    let (mut rng, start) = (Rng::new(seed, thread.index() as u64), thread.index() * DRAWS);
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
