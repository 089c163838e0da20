//! Copies among buffers, pinned memory and plain slices.

use crate::support::checks::{ensure_refused, ensure_same};
use crate::support::{random_bytes, scaled};
use ambidex::prelude::*;
use anyhow::Result;

cases![
    every_pairing_copies_exactly_its_range,
    large_plain_copies_arrive_whole,
    large_plain_copies_from_several_threads,
    different_lengths_are_refused_by_number,
];

/// The same bytes in each kind of memory.
struct Places {
    buffer: Buffer<u8>,
    pinned: Pinned<u8>,
    plain: Vec<u8>,
}

impl Places {
    fn new(stream: &Stream, plain: Vec<u8>) -> Result<Self> {
        let mut pinned = stream.device().pinned(plain.len())?;
        pinned.write()?.copy_from_slice(&plain);
        Ok(Self { buffer: stream.upload(&plain)?, pinned, plain })
    }

    fn ensure_hold(&self, stream: &Stream, expected: &[u8]) -> Result<()> {
        ensure_same(&stream.download(&self.buffer)?, expected)?;
        ensure_same(&self.pinned.read()?, expected)?;
        ensure_same(&self.plain, expected)
    }
}

fn every_pairing_copies_exactly_its_range(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for len in [1, 7, 4097, 70_001] {
        let from = Places::new(&stream, random_bytes(len + 8, 1))?;
        let (source, destination) = (3..3 + len, 5..5 + len);
        let before = random_bytes(len + 8, 2);
        let mut after = before.clone();
        after[destination.clone()].copy_from_slice(&from.plain[source.clone()]);

        macro_rules! check {
            ($($from:expr),*) => {$(
                let mut to = Places::new(&stream, before.clone())?;
                stream.copy($from, &mut to.buffer.slice_mut(destination.clone())?)?;
                stream.copy($from, &mut to.pinned.slice_mut(destination.clone())?)?;
                stream.copy($from, &mut to.plain[destination.clone()])?;
                to.ensure_hold(&stream, &after)?;
            )*};
        }
        check!(&from.buffer.slice(source.clone())?, &from.pinned.slice(source.clone())?, &from.plain[source.clone()]);
    }
    Ok(())
}

/// Lengths on both sides of likely chunk sizes, and enough chunks that staging memory is used twice.
fn large_plain_copies_arrive_whole(device: &Device) -> Result<()> {
    const MIB: usize = 1 << 20;
    let stream = device.stream()?;
    let most = scaled(96 * MIB) + 12_345;
    let data = random_bytes(most + 1, 3);
    for len in [MIB - 1, 2 * MIB, 2 * MIB + 1, 4 * MIB - 1, most] {
        // Odd addresses on both sides, and a guard byte at each end.
        let data = &data[data.len() - len..];
        let mut buffer = device.zeros::<u8>(len + 2)?;
        stream.copy(data, &mut buffer.slice_mut(1..=len)?)?;

        // Through pinned memory too, lest one mistake in staging undo another.
        let mut pinned = device.pinned::<u8>(len + 2)?;
        stream.copy(&buffer, &mut pinned)?;
        let mut plain = vec![0; len + 2];
        stream.copy(&buffer.slice(1..=len)?, &mut plain[1..=len])?;
        for copy in [&*pinned.read()?, &plain, &stream.download(&buffer)?] {
            ensure_same(&copy[1..=len], data)?;
            ensure_same(&[copy[0], copy[len + 1]], &[0, 0])?;
        }
    }
    Ok(())
}

fn large_plain_copies_from_several_threads(device: &Device) -> Result<()> {
    let shared = device.stream()?;
    let round_trip = |seed| {
        let own = device.stream()?;
        let data = random_bytes(scaled(12 << 20) + seed as usize, seed);
        ensure_same(&own.download(&shared.upload(&data)?)?, &data)?;
        ensure_same(&shared.download(&own.upload(&data)?)?, &data)
    };
    std::thread::scope(|scope| {
        let threads = [1, 2, 3].map(|seed| scope.spawn(move || round_trip(seed)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a copy panicked"))
    })
}

fn different_lengths_are_refused_by_number(device: &Device) -> Result<()> {
    let stream = device.stream()?;
    for (from_len, to_len) in [(3, 5), (5, 3), (0, 3)] {
        let (from, mut to) = (Places::new(&stream, vec![1; from_len])?, Places::new(&stream, vec![2; to_len])?);
        macro_rules! check {
            ($($from:expr),*) => {$(
                ensure_refused(stream.copy($from, &mut to.buffer), &[&from_len, &to_len])?;
                ensure_refused(stream.copy($from, &mut to.pinned), &[&from_len, &to_len])?;
                ensure_refused(stream.copy($from, to.plain.as_mut_slice()), &[&from_len, &to_len])?;
            )*};
        }
        check!(&from.buffer, &from.pinned, from.plain.as_slice());
        to.ensure_hold(&stream, &vec![2; to_len])?;
    }
    Ok(())
}
