//! One device's part of a trace file.

use super::{WorkSize, file::TraceFile, log::print_line};
use crate::{DeviceInfo, Error, Result, engine::StreamId};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

/// A command, and when it ran.
pub(super) struct Bar {
    pub(super) stream: StreamId,
    pub(super) operation: &'static str,
    pub(super) kernel: Option<Box<str>>,
    pub(super) size: WorkSize,
    pub(super) time: Range<Duration>,
}

struct TraceRow {
    id: u32,
    free_from: Duration,
}

pub(super) struct Output {
    path: PathBuf,
    file: Arc<TraceFile>,
    id: u32,
    rows: FxHashMap<StreamId, TraceRow>,
    /// Whether no [`Trace`](super::Trace) is there to be told of a failure.
    unattended: bool,
    /// The first, after which nothing more is written.
    failure: Option<Error>,
}

pub(super) fn failure(path: &Path, reason: impl Display) -> Error {
    Error::Trace { path: path.into(), reason: reason.to_string() }
}

impl Output {
    pub(super) fn open(path: &Path, info: &DeviceInfo, unattended: bool) -> Result<Self> {
        let file = TraceFile::open(path).map_err(|error| failure(path, error))?;
        let id = file.new_id();
        let name = json!({"ph": "M", "name": "process_name", "pid": id, "args": {"name": info.to_string()}});
        file.append([name]).map_err(|error| failure(path, error))?;
        if unattended {
            file.keep();
        }
        Ok(Self { path: path.into(), file, id, rows: FxHashMap::default(), unattended, failure: None })
    }

    /// Each stream's bars come in its order.
    pub(super) fn write(&mut self, bars: &[Bar]) {
        if self.failure.is_none() && !bars.is_empty() {
            let mut events = Vec::new();
            bars.iter().for_each(|bar| self.describe(bar, &mut events));
            if let Err(error) = self.file.append(events) {
                self.fail(error);
            }
        }
    }

    fn describe(&mut self, bar: &Bar, events: &mut Vec<Value>) {
        let pid = self.id;
        let row = self.rows.entry(bar.stream).or_insert_with(|| {
            let id = self.file.new_id();
            let about = |name, args| json!({"ph": "M", "name": name, "pid": pid, "tid": id, "args": args});
            events.push(about("thread_name", json!({"name": format!("stream {}", bar.stream)})));
            events.push(about("thread_sort_index", json!({"sort_index": bar.stream})));
            TraceRow { id, free_from: Duration::ZERO }
        });
        // Perfetto drops a bar that overlaps the one before it, even by a rounding error.
        let start = bar.time.start.max(row.free_from);
        let end = bar.time.end.max(start);
        row.free_from = end.saturating_add(Duration::from_nanos(1));

        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        events.push(json!({
            "ph": "X",
            "name": bar.kernel.as_deref().unwrap_or(bar.operation),
            "cat": bar.operation,
            "pid": pid,
            "tid": row.id,
            "ts": microseconds(start),
            "dur": microseconds(end - start),
            "args": match bar.size {
                WorkSize::Bytes(bytes) => json!({"bytes": bytes}),
                WorkSize::Threads(threads) => json!({"threads": threads}),
            },
        }));
    }

    pub(super) fn fail(&mut self, reason: impl Display) {
        if self.failure.is_none() {
            let error = self.failure.insert(failure(&self.path, reason));
            tracing::error!("{error}");
            if self.unattended {
                print_line(format_args!("{error}"));
            }
        }
    }

    pub(super) fn close(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }
}
