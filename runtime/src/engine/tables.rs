//! The tables that a device keeps between calls. Each entry is a hold on an allocation, as a buffer would keep its own
//! device open for ever.

use super::{Engine, Locked, Span};
use std::{any::Any, collections::VecDeque};

const MOST_TABLES: usize = 64;
const MOST_BYTES: usize = 256 << 20;
/// Tables take at most one part in this many of a device's memory.
const MEMORY_SHARE: usize = 16;

#[derive(Default)]
pub(super) struct Tables {
    /// The latest used comes first.
    entries: VecDeque<(Box<dyn Any + Send>, Span)>,
    era: Era,
}

/// It changes when the tables are forgotten, so that one that was being filled then is not kept.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Era(u64);

impl Engine {
    /// A table comes with a hold for the caller.
    pub(crate) fn find_table<K: PartialEq + 'static>(&self, key: &K) -> Result<Span, Era> {
        let mut state = self.lock();
        let Tables { entries, era } = &mut state.tables;
        let at = entries.iter().position(|(kept, _)| kept.downcast_ref() == Some(key));
        let entry @ (_, span) = at.and_then(|at| entries.remove(at)).ok_or(*era)?;
        entries.push_front(entry);
        state.allocations[span.allocation].holders += 1;
        Ok(span)
    }

    pub(crate) fn keep_table(&self, key: impl Any + Send, span: Span, era: Era) {
        let (mut state, most_bytes) = (self.lock(), MOST_BYTES.min(self.info.limits().memory_bytes / MEMORY_SHARE));
        if era != state.tables.era || !(1..=most_bytes).contains(&span.bytes) {
            return;
        }
        state.allocations[span.allocation].holders += 1;
        state.tables.entries.push_front((Box::new(key), span));
        let mut bytes = 0;
        let within_limit = state.tables.entries.iter().take(MOST_TABLES).take_while(|(_, span)| {
            bytes += span.bytes;
            bytes <= most_bytes
        });
        let kept = within_limit.count();
        self.keep_latest_tables(&mut state, kept);
    }

    /// Returns whether there were any.
    pub(crate) fn forget_tables(&self, state: &mut Locked<'_>) -> bool {
        let had_any = !state.tables.entries.is_empty();
        state.tables.era.0 += 1;
        self.keep_latest_tables(state, 0);
        had_any
    }

    fn keep_latest_tables(&self, state: &mut Locked<'_>, count: usize) {
        for (_, span) in state.tables.entries.split_off(count) {
            self.release_locked(state, span.allocation);
        }
    }
}
