//! Who used some memory, when and how.

use smallvec::SmallVec;

pub(crate) type StreamId = usize;

/// A command, by its stream and its number there. Numbers start at one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) stream: StreamId,
    pub(crate) sequence: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AccessMode {
    Read,
    /// May read and write any of the bytes.
    Update,
    /// Writes every byte and reads none.
    Overwrite,
}

/// The latest of some commands on each stream, which stands for the rest because a stream runs in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Uses(SmallVec<[Use; 2]>);

impl Uses {
    #[inline]
    pub(super) fn add(&mut self, new: Use) {
        // Kept sorted, so that equal sets compare equal.
        match self.0.binary_search_by_key(&new.stream, |known| known.stream) {
            Ok(index) => self.0[index].sequence = self.0[index].sequence.max(new.sequence),
            Err(index) => self.0.insert(index, new),
        }
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = Use> {
        self.0.iter().copied()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn remove(&mut self, unwanted: impl Fn(Use) -> bool) {
        self.0.retain(|known| !unwanted(*known));
    }
}

impl FromIterator<Use> for Uses {
    fn from_iter<I: IntoIterator<Item = Use>>(iter: I) -> Self {
        let mut uses = Self::default();
        iter.into_iter().for_each(|new| uses.add(new));
        uses
    }
}
