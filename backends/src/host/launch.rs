//! Spreads a launch's groups over the cores.
//!
//! The stream's own thread works through the groups, and helpers from a shared pool take what they can. It waits only
//! for groups that a helper has begun, so a pool that is busy with another stream's slow kernel cannot hold it up.

use super::device::cores;
use crate::NativeKernel;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{
    Arc, LazyLock, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

/// Kernels keep their arrays on the stack. Pages that they never reach cost nothing.
pub(super) const STACK_BYTES: usize = 16 << 20;

/// Enough chunks to even out groups of unequal cost, and few enough that claiming them is free.
const CHUNKS_PER_CORE: usize = 16;

/// Apart from rayon's global pool, whose threads may all be waiting for this very launch.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(cores().max(2) - 1).stack_size(STACK_BYTES);
    let pool = builder.thread_name(|index| format!("ambidex-host-{index}")).build();
    pool.inspect_err(|error| tracing::warn!("host kernels will run on one core: {error}")).ok()
});

/// Requests for help that no helper has picked up. Bounding them keeps a busy pool's queue from growing.
static UNANSWERED: AtomicUsize = AtomicUsize::new(0);

struct SharedLaunch {
    kernel: NativeKernel,
    groups: usize,
    chunk_groups: usize,
    chunks: usize,
    claimed: AtomicUsize,
    finished: AtomicUsize,
    done: OnceLock<()>,
}

impl SharedLaunch {
    /// Returns false when no chunk is left.
    fn run_chunk(&self) -> bool {
        let chunk = self.claimed.fetch_add(1, Ordering::Relaxed);
        if chunk >= self.chunks {
            return false;
        }
        let start = chunk * self.chunk_groups;
        (self.kernel)(start..start + self.chunk_groups.min(self.groups - start));
        if self.finished.fetch_add(1, Ordering::AcqRel) + 1 == self.chunks {
            _ = self.done.set(());
        }
        true
    }

    /// Returns false when the pool is behind on earlier requests.
    fn request_helper(self: &Arc<Self>) -> bool {
        let Some(pool) = HELPERS.as_ref().filter(|_| UNANSWERED.load(Ordering::Relaxed) < 4 * cores()) else {
            return false;
        };
        UNANSWERED.fetch_add(1, Ordering::Relaxed);
        let job = self.clone();
        pool.spawn(move || {
            UNANSWERED.fetch_sub(1, Ordering::Relaxed);
            while job.run_chunk() {}
        });
        true
    }
}

pub(super) fn run(groups: usize, kernel: NativeKernel) {
    if groups <= 1 || cores() == 1 {
        return kernel(0..groups);
    }
    let chunk_groups = groups.div_ceil(cores() * CHUNKS_PER_CORE);
    let chunks = groups.div_ceil(chunk_groups);
    let (claimed, finished, done) = Default::default();
    let job = Arc::new(SharedLaunch { kernel, groups, chunk_groups, chunks, claimed, finished, done });

    let mut wanted = chunks.min(cores()) - 1;
    loop {
        while wanted > 0 && job.request_helper() {
            wanted -= 1;
        }
        if !job.run_chunk() {
            break;
        }
    }
    job.done.wait();
}
