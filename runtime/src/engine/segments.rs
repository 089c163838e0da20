//! The last uses of every byte of an allocation.

use super::uses::{AccessMode, Use, Uses};
use std::{collections::BTreeMap, ops::Range};

/// What is known of a run of bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct History {
    /// The bytes count as zero, but nothing has written them yet.
    pub(super) blank: bool,
    writer: Option<Use>,
    /// Since the writer.
    readers: Uses,
}

impl History {
    /// What an access must come after. Even a read of blank bytes writes, as it has to zero them first.
    #[inline]
    pub(super) fn conflicts(&self, mode: AccessMode) -> impl Iterator<Item = Use> {
        let writes = mode != AccessMode::Read || self.blank;
        self.writer.into_iter().chain(self.readers.iter().take_while(move |_| writes))
    }

    /// Whether an access needs no zeros, and none of its conflicts is still ahead.
    #[inline]
    fn allows(&self, mode: AccessMode, is_behind: impl Fn(Use) -> bool) -> bool {
        (!self.blank || mode == AccessMode::Overwrite)
            && self.writer.is_none_or(&is_behind)
            && (mode == AccessMode::Read || self.readers.iter().all(is_behind))
    }

    #[inline]
    fn note(&mut self, mode: AccessMode, by: Use) {
        if mode == AccessMode::Read {
            self.readers.add(by);
        } else {
            (self.blank, self.writer) = (false, Some(by));
            self.readers.clear();
        }
    }

    fn forget(&mut self, finished: impl Fn(Use) -> bool) {
        self.writer.take_if(|writer| finished(*writer));
        self.readers.remove(finished);
    }
}

#[derive(Clone, Debug)]
struct Segment {
    end: usize,
    history: History,
}

/// Disjoint segments, keyed by their start, that cover an allocation.
#[derive(Debug)]
pub(super) struct Segments {
    map: BTreeMap<usize, Segment>,
    /// The number of segments at which all are swept. It doubles, so sweeping costs a constant for each split.
    sweep_at: usize,
}

const FIRST_SWEEP: usize = 16;

impl Segments {
    pub(super) fn new(bytes: usize, blank: bool) -> Self {
        let mut map = BTreeMap::new();
        map.insert(0, Segment { end: bytes, history: History { blank, ..History::default() } });
        Self { map, sweep_at: FIRST_SWEEP }
    }

    /// The parts of a range that is not empty, from the last to the first.
    #[inline]
    pub(super) fn within(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, &History)> {
        let overlapping = self.map.range(..range.end).rev().take_while(move |(_, segment)| segment.end > range.start);
        overlapping.map(move |(&start, segment)| (start.max(range.start)..segment.end.min(range.end), &segment.history))
    }

    /// As [`History::allows`], for every part of a range.
    #[inline]
    pub(super) fn allow(&self, range: Range<usize>, mode: AccessMode, is_behind: impl Fn(Use) -> bool) -> bool {
        match self.map.get(&range.start) {
            Some(segment) if segment.end == range.end => segment.history.allows(mode, is_behind),
            _ => self.allow_across(range, mode, &is_behind),
        }
    }

    fn allow_across(&self, range: Range<usize>, mode: AccessMode, is_behind: &dyn Fn(Use) -> bool) -> bool {
        self.within(range).all(|(_, history)| history.allows(mode, is_behind))
    }

    /// The parts of a range that count as zero, and have not been written.
    pub(super) fn blanks(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.within(range).filter(|(_, history)| history.blank).map(|(range, _)| range)
    }

    /// What an access to a range must come after.
    pub(super) fn conflicts(&self, range: Range<usize>, mode: AccessMode) -> impl Iterator<Item = Use> {
        self.within(range).flat_map(move |(_, history)| history.conflicts(mode))
    }

    pub(super) fn all_uses(&self) -> impl Iterator<Item = Use> {
        self.map.values().flat_map(|segment| segment.history.conflicts(AccessMode::Update))
    }

    /// Makes the first write to any byte wait for the uses of the memory's last owner.
    pub(super) fn inherit(&mut self, uses: &Uses) {
        for segment in self.map.values_mut() {
            uses.iter().for_each(|earlier| segment.history.readers.add(earlier));
        }
    }

    /// Records an access, which has been ordered after its conflicts.
    #[inline]
    pub(super) fn note(&mut self, range: Range<usize>, mode: AccessMode, by: Use, finished: impl Fn(Use) -> bool) {
        match self.map.get_mut(&range.start) {
            Some(segment) if segment.end == range.end => segment.history.note(mode, by),
            _ => self.note_across(range, mode, by, &finished),
        }
    }

    fn note_across(&mut self, range: Range<usize>, mode: AccessMode, by: Use, finished: &dyn Fn(Use) -> bool) {
        self.split(range.start);
        self.split(range.end);
        self.map.range_mut(range.clone()).for_each(|(_, segment)| segment.history.note(mode, by));
        self.tidy(range, finished);
        if self.map.len() >= self.sweep_at {
            self.tidy(0..usize::MAX, finished);
            self.sweep_at = FIRST_SWEEP.max(2 * self.map.len());
        }
    }

    fn split(&mut self, at: usize) {
        if let Some((_, segment)) = self.map.range_mut(..at).next_back().filter(|(_, segment)| segment.end > at) {
            let tail = segment.clone();
            segment.end = at;
            self.map.insert(at, tail);
        }
    }

    /// Forgets finished work in the segments that start in a range, and joins neighbours that are then alike.
    fn tidy(&mut self, range: Range<usize>, finished: &dyn Fn(Use) -> bool) {
        let mut joined = Vec::new();
        let mut previous: Option<&mut Segment> = None;
        for (&start, segment) in self.map.range_mut(range) {
            segment.history.forget(finished);
            match &mut previous {
                Some(previous) if previous.history == segment.history => {
                    previous.end = segment.end;
                    joined.push(start);
                }
                _ => previous = Some(segment),
            }
        }
        for start in joined {
            self.map.remove(&start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(stream: usize, sequence: u64) -> Use {
        Use { stream, sequence }
    }

    #[test]
    fn every_byte_has_the_history_of_a_bytewise_model() {
        let (mut segments, mut model) = (Segments::new(64, false), vec![History::default(); 64]);
        let mut seed = 1_u64;
        let mut random = |below: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % below
        };
        for sequence in 1..2000 {
            let start = random(64);
            let range = start..start + 1 + random((64 - start).min(12));
            let (mode, by) = ([AccessMode::Read, AccessMode::Update][random(2)], at(random(3), sequence));
            let finished = |earlier: Use| earlier.sequence + 20 < sequence;
            segments.note(range.clone(), mode, by, finished);
            model[range].iter_mut().for_each(|history| history.note(mode, by));

            for (byte, history) in model.iter().enumerate() {
                let found = segments.conflicts(byte..byte + 1, mode).filter(|&earlier| !finished(earlier));
                assert!(found.eq(history.conflicts(mode).filter(|&earlier| !finished(earlier))));
            }
        }
    }

    #[test]
    fn readers_conflict_only_with_writers() {
        let mut segments = Segments::new(8, false);
        segments.note(0..4, AccessMode::Overwrite, at(0, 1), |_| false);
        segments.note(2..6, AccessMode::Read, at(1, 1), |_| false);
        assert!(segments.conflicts(3..8, AccessMode::Read).eq([at(0, 1)]));
        assert!(segments.conflicts(4..8, AccessMode::Update).eq([at(1, 1)]));
        assert_eq!(segments.conflicts(6..8, AccessMode::Update).count(), 0);
    }

    #[test]
    fn blank_bytes_stay_blank_and_wait_for_the_last_owner() {
        let mut segments = Segments::new(8, true);
        segments.inherit(&[at(2, 7)].into_iter().collect());
        segments.note(2..4, AccessMode::Overwrite, at(0, 1), |_| false);
        assert!(segments.blanks(1..8).eq([4..8, 1..2]));
        assert!(segments.conflicts(0..1, AccessMode::Read).eq([at(2, 7)]));
    }

    #[test]
    fn finished_work_leaves_no_segments_behind() {
        let mut segments = Segments::new(100_000, true);
        for byte in 0..100_000 {
            let sequence = byte as u64 + 1;
            segments.note(byte..byte + 1, AccessMode::Overwrite, at(0, sequence), |by| by.sequence + 10 < sequence);
            assert!(segments.map.len() < 40);
        }
    }
}
