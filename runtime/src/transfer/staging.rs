//! Copies between plain memory and the device, through pinned chunks.
//!
//! One core copies at a fraction of the bus's speed, so a large transfer is shared among threads. Each has two chunks:
//! the host copies one while the device copies the other.

use super::{Bytes, chunk_bytes};
use crate::{
    Result, Stream,
    engine::{Access, AccessMode, Space, Span},
    memory::Lease,
};
use parking_lot::Mutex;
use std::{num::NonZero, sync::LazyLock, thread};

pub(super) const CHUNK_BYTES: usize = 2 << 20;

/// About as many as it takes to fill a PCIe 5 link.
const MAX_THREADS: usize = 12;

/// A thread is worth starting for this many chunks.
const CHUNKS_PER_THREAD: usize = 2;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS));

/// Runs `work` on several threads, this one among them, each drawing from `chunks`. A failure stops them all.
pub(super) fn share<I: ExactSizeIterator + Send>(
    chunks: I,
    work: impl Fn(&mut dyn Iterator<Item = I::Item>) -> Result<()> + Sync,
) -> Result<()> {
    let threads = (chunks.len() / CHUNKS_PER_THREAD).min(*THREADS);
    let remaining = Mutex::new(Ok(chunks));
    let run = || {
        if let Err(error) = work(&mut std::iter::from_fn(|| remaining.lock().as_mut().ok()?.next())) {
            let mut remaining = remaining.lock();
            if remaining.is_ok() {
                *remaining = Err(error);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // The others do the work of a thread that cannot be started.
            _ = thread::Builder::new().name("ambidex-copy".into()).spawn_scoped(scope, run);
        }
        run();
    });
    remaining.into_inner().map(drop)
}

/// A thread's two pinned chunks, taken from the pool when first needed.
pub(super) struct Stages<'a> {
    stream: &'a Stream,
    bytes: usize,
    leases: [Option<Lease>; 2],
}

impl<'a> Stages<'a> {
    pub(super) fn new(stream: &'a Stream, bytes: usize) -> Self {
        Self { stream, bytes, leases: [None, None] }
    }

    /// The start of the chunk that was not used last.
    pub(super) fn next(&mut self, bytes: usize) -> Result<Span> {
        self.leases.swap(0, 1);
        let lease = match &mut self.leases[0] {
            Some(lease) => lease,
            vacant => vacant.insert(Lease::new(self.stream.device(), Space::Pinned, self.bytes)?),
        };
        Ok(lease.span().part(0..bytes))
    }
}

impl Stream {
    /// The two sides are equally long, and not empty. A single chunk does not wait for the stream.
    pub(super) fn upload_staged(&self, from: &Bytes, to: Span, element: usize) -> Result<()> {
        let chunk = chunk_bytes(CHUNK_BYTES, element).min(to.bytes);
        if chunk == to.bytes {
            return self.upload_chunk(from, Lease::new(self.device(), Space::Pinned, chunk)?.span(), to);
        }
        // The other threads are in the step by way of its stream.
        self.as_one_step(|stream| {
            share(from.chunks(chunk).enumerate(), |chunks| {
                let mut stages = Stages::new(stream, chunk);
                for (index, from) in chunks {
                    let to = to.part(index * chunk..index * chunk + from.len());
                    stream.upload_chunk(from, stages.next(from.len())?, to)?;
                }
                Ok(())
            })
        })
    }

    pub(super) fn upload_chunk(&self, from: &Bytes, stage: Span, to: Span) -> Result<()> {
        let engine = self.engine();
        let pointer = engine.wait_for_host(&mut engine.lock(), Access { span: stage, mode: AccessMode::Overwrite })?;
        // SAFETY: the stage is as long as `from` and this thread's own, and no work is using it.
        unsafe { pointer.copy_from_nonoverlapping(from.as_ptr().cast(), stage.bytes) };
        self.enqueue_upload(stage, to)
    }

    /// The two sides are equally long. On success every byte of `to` has been written.
    pub(super) fn download_staged(&self, from: Span, to: &mut Bytes, element: usize) -> Result<()> {
        if to.is_empty() {
            return self.engine().report_fault(self.engine().lock());
        }
        let chunk = chunk_bytes(CHUNK_BYTES, element).min(from.bytes);
        if chunk == from.bytes {
            let stage = Lease::new(self.device(), Space::Pinned, chunk)?;
            self.enqueue_download(from, stage.span())?;
            // Cheaper than the marker that `collect_chunk` would record, and it waits for no more.
            self.synchronize()?;
            return self.collect_chunk(stage.span(), |bytes| to.copy_from_slice(bytes));
        }
        self.as_one_step(|stream| {
            share(to.chunks_mut(chunk).enumerate(), |chunks| {
                let chunks = chunks.map(|(index, to)| (from.part(index * chunk..index * chunk + to.len()), to));
                stream.download_chunks(chunk, chunks, |bytes, to| {
                    to.copy_from_slice(bytes);
                    Ok(())
                })
            })
        })
    }

    /// Gives `take` each chunk's bytes, while the next is on its way. None is longer than `longest`.
    pub(super) fn download_chunks<To>(
        &self,
        longest: usize,
        chunks: impl Iterator<Item = (Span, To)>,
        mut take: impl FnMut(&Bytes, To) -> Result<()>,
    ) -> Result<()> {
        let (mut stages, mut in_flight) = (Stages::new(self, longest), None);
        let mut collect = |(stage, to)| self.collect_chunk(stage, |bytes| take(bytes, to))?;
        for (from, to) in chunks {
            let stage = stages.next(from.bytes)?;
            self.enqueue_download(from, stage)?;
            in_flight.replace((stage, to)).map_or(Ok(()), &mut collect)?;
        }
        in_flight.map_or(Ok(()), collect)
    }

    fn collect_chunk<R>(&self, stage: Span, take: impl FnOnce(&Bytes) -> R) -> Result<R> {
        let mut state = self.engine().lock();
        let pointer = self.engine().wait_for_host(&mut state, Access { span: stage, mode: AccessMode::Read })?;
        self.engine().report_fault(state)?;
        // SAFETY: the stage is this thread's own, and the download into it has finished.
        Ok(take(unsafe { std::slice::from_raw_parts(pointer.cast(), stage.bytes) }))
    }
}
