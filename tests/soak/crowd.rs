//! The threads, and the trouble that they make for each other.

use crate::cell::Cell;
use crate::memory::Footprint;
use crate::support::checks::expect_fault;
use crate::support::disguise::described_as;
use crate::support::harness::note_progress;
use crate::support::kernels::write_at;
use ambidex::{Error, prelude::*};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use parking_lot::{Mutex, RwLock};
use std::iter::repeat_n;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

cases![no_result_is_wrong_and_memory_stays_flat];

const THREADS: usize = 16;
const STREAMS: usize = 64;
const CELLS: usize = 32;
const ROUNDS: usize = 10;
const MEMORY_BYTES: usize = 8 << 20;
/// The operations from one fault to the next, and from one shortage to the next.
const FAULT_PERIOD: usize = 4000;
const SHORTAGE_PERIOD: usize = 1500;

#[derive(Debug, Default)]
struct Counts {
    operations: AtomicUsize,
    results_checked: AtomicUsize,
    faults: AtomicUsize,
    /// Results that a fault had left unspecified, and waits that reported it.
    spoilt_by_a_fault: AtomicUsize,
    refused_memory: AtomicUsize,
}

struct Crowd {
    device: Device,
    streams: Vec<RwLock<Stream>>,
    /// Each with the era in which it was made.
    cells: Vec<Mutex<(Cell, usize)>>,
    /// It is odd from just before a fault until that has been cleared.
    era: AtomicUsize,
    /// Held through an odd era.
    target_of_faults: Mutex<Buffer<u32>>,
    counts: Counts,
}

fn no_result_is_wrong_and_memory_stays_flat(device: &Device) -> Result<()> {
    let (operations, mut limits) = (crate::operations()?, device.info().limits().clone());
    (limits.memory_bytes, limits.buffer_bytes, limits.pinned_bytes) = (MEMORY_BYTES, MEMORY_BYTES, MEMORY_BYTES);
    let device = described_as(device.info().clone().with_limits(limits))?;
    let crowd = &Crowd {
        streams: (0..STREAMS).map(|_| device.stream().map(RwLock::new)).collect::<Result<_, _>>()?,
        cells: (0..CELLS).map(|_| Cell::new(&device).map(|cell| Mutex::new((cell, 0)))).collect::<Result<_, _>>()?,
        target_of_faults: Mutex::new(device.zeros(1)?),
        era: AtomicUsize::new(0),
        counts: Counts::default(),
        device,
    };
    let (start, mut footprints) = (Instant::now(), Vec::with_capacity(ROUNDS));
    for round in 0..ROUNDS {
        let work = |thread| {
            let mut random = Rng::with_seed((round * THREADS + thread) as u64).fork();
            (0..operations.div_ceil(ROUNDS * THREADS)).try_for_each(|_| crowd.step(&mut random))
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..THREADS).map(|thread| scope.spawn(move || work(thread))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
        })?;
        footprints.push(Footprint::of(&crowd.device)?);
    }
    let counts = &crowd.counts;
    println!("\n  {:.1?}: {counts:?}", start.elapsed());
    ensure!(counts.results_checked.load(SeqCst) > operations / 10, "too few results were checked");
    ensure!(counts.faults.load(SeqCst) >= operations / FAULT_PERIOD && counts.refused_memory.load(SeqCst) > 0);
    Footprint::ensure_flat(&footprints)
}

impl Crowd {
    fn step(&self, random: &mut Rng) -> Result<()> {
        note_progress();
        let number = self.counts.operations.fetch_add(1, SeqCst) + 1;
        if random.u32(..200) == 0 {
            *self.streams[random.usize(..STREAMS)].write() = self.device.stream()?;
        }
        if number.is_multiple_of(FAULT_PERIOD) {
            return self.fault(number);
        }
        let hoard = if number.is_multiple_of(SHORTAGE_PERIOD) { Some(self.hoard()) } else { None };
        (0..if hoard.is_some() { 8 } else { 1 })
            .try_for_each(|_| self.operate(random))
            .with_context(|| format!("in operation {number}"))
    }

    fn operate(&self, random: &mut Rng) -> Result<()> {
        let (cell, birth) = &mut *self.cells[random.usize(..CELLS)].lock();
        let outcome = self.renew_if_spoilt(cell, birth).and_then(|()| {
            let stream = self.streams[random.usize(..STREAMS)].read();
            match random.u32(..50) {
                0 => stream.synchronize()?,
                1 => self.device.stream()?.wait(&stream.record()?)?,
                _ => return cell.operate(&stream, random),
            }
            Ok(false)
        });
        let count = match outcome {
            Ok(false) => return Ok(()),
            Ok(true) => &self.counts.results_checked,
            Err(error) => match error.downcast_ref() {
                Some(Error::OutOfMemory(_)) => &self.counts.refused_memory,
                Some(Error::Fault(_)) | None if self.era.load(SeqCst) != *birth => &self.counts.spoilt_by_a_fault,
                _ => return Err(error),
            },
        };
        count.fetch_add(1, SeqCst);
        Ok(())
    }

    fn renew_if_spoilt(&self, cell: &mut Cell, birth: &mut usize) -> Result<()> {
        if self.era.load(SeqCst) != *birth {
            let _no_fault = self.target_of_faults.lock();
            (*cell, *birth) = (Cell::new(&self.device)?, self.era.load(SeqCst));
        }
        Ok(())
    }

    fn fault(&self, index: usize) -> Result<()> {
        let (mut target, stream) = (self.target_of_faults.lock(), self.device.stream()?);
        self.era.fetch_add(1, SeqCst);
        stream.launch(1, write_at(&mut target, index, 1))?;
        let fault = expect_fault(stream.synchronize())?;
        ensure!(fault.index_and_length() == Some((index, 1)), "{fault}");
        self.device.clear_fault()?;
        self.era.fetch_add(1, SeqCst);
        self.counts.faults.fetch_add(1, SeqCst);
        Ok(())
    }

    /// Takes all the memory that is left, of both kinds.
    fn hoard(&self) -> (Vec<Buffer<u8>>, Vec<Pinned<u8>>) {
        fn all<T>(allocate: impl Fn(usize) -> ambidex::Result<T>) -> Vec<T> {
            // Memory that another hoard gives up midway would all go in the smallest pieces. The books grow to hold the
            // most buffers there ever were, and so late a peak would pass for a leak.
            const MOST_OF_A_SIZE: usize = 16;
            let of_size = |power: u32| repeat_n(1 << power, MOST_OF_A_SIZE).map_while(|bytes| allocate(bytes).ok());
            (8..=MEMORY_BYTES.ilog2()).rev().flat_map(of_size).collect()
        }
        (all(|bytes| self.device.zeros(bytes)), all(|bytes| self.device.pinned(bytes)))
    }
}
