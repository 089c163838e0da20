//! Counts bytes with atomics in shared memory.

use super::{Baseline, c_kernel, compare};
use crate::{Bench, random_words, timing::Times};
use ambidex::prelude::*;
use anyhow::Result;

const BINS: usize = 256;
const GROUPS: usize = 4096;
const LAUNCHES: usize = 10;

#[kernel(group = BINS)]
fn histogram(thread: Thread, counts: &[Atomic<u32>], bytes: &[u8]) {
    let bins = thread.shared::<Atomic<u32>, BINS>();
    for i in (thread.index()..bytes.len()).step_by(thread.grid_size()) {
        bins[usize::from(bytes[i])].fetch_add(1);
    }
    thread.barrier();
    counts[thread.local_index()].fetch_add(bins[thread.local_index()].load());
}

pub fn time(bench: &Bench) -> Result<Times> {
    let words = random_words(bench.scaled(1 << 26));
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    let (our_bytes, raw_bytes) = (bench.device.stream()?.upload(bytes)?, bench.raw.buffer_from(bytes)?);
    let baseline = Baseline {
        source: c_kernel!(
            c"histogram",
            "KERNEL histogram(GLOBAL unsigned* counts, GLOBAL const unsigned char* RESTRICT bytes, unsigned len) {
                SHARED unsigned bins[256];
                bins[LOCAL_X] = 0;
                BARRIER;
                for (unsigned i = X; i < len; i += THREADS) atomic_add(&bins[bytes[i]], 1u);
                BARRIER;
                atomic_add(&counts[LOCAL_X], bins[LOCAL_X]);
            }"
        ),
        groups: [GROUPS, 1, 1],
        group_size: [BINS, 1, 1],
        inputs: &[raw_bytes.argument(), &(bytes.len() as u32).to_ne_bytes()],
    };
    let ours = |stream: &Stream, counts: &mut Buffer<u32>| stream.launch(GROUPS * BINS, histogram(counts, &our_bytes));
    let mut expected = [0; BINS];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += LAUNCHES as u32);
    compare(bench, (BINS, LAUNCHES), ours, &baseline, |counts| counts == expected)
}
