//! A file in Chrome's JSON trace format.
//!
//! Each write replaces the closing brackets and ends with new ones. So the file is whole between any two writes, and
//! nothing has to run when the program ends.

use crate::regular_file;
use parking_lot::Mutex;
use serde_json::Value;
use std::{
    fs::{File, TryLockError},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicU32, Ordering},
    },
};

const HEAD: &[u8] = br#"{"displayTimeUnit":"ns","traceEvents":["#;
const TAIL: &[u8] = b"\n]}\n";

/// The files being written, by their canonical paths.
static OPEN: Mutex<Vec<(PathBuf, Weak<TraceFile>)>> = Mutex::new(Vec::new());

pub(super) struct TraceFile {
    /// With the offset of its tail.
    file: Mutex<(File, u64)>,
    ids: AtomicU32,
}

impl TraceFile {
    /// Joins the trace that this process is writing at `path`, or else replaces what is there.
    pub(super) fn open(path: &Path) -> io::Result<Arc<Self>> {
        let mut open = OPEN.lock();
        let canonical = path.canonicalize().ok();
        let known = open.iter().find(|(known, _)| Some(known) == canonical.as_ref());
        if let Some(file) = known.and_then(|(_, file)| file.upgrade()) {
            return Ok(file);
        }
        let mut file = regular_file::open(path, File::options().write(true).create(true).truncate(false))?;
        // On Windows, the lock would also keep readers out.
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::other("another process is writing it; give each a file of its own"));
        }
        if file.metadata()?.len() > 0 {
            file.set_len(0)?;
        }
        write_at(&mut file, 0, &[HEAD, TAIL].concat())?;
        let file = Arc::new(Self { file: Mutex::new((file, HEAD.len() as u64)), ids: AtomicU32::new(1) });
        let canonical = path.canonicalize()?;
        open.retain(|(known, file)| *known != canonical && file.strong_count() > 0);
        open.push((canonical, Arc::downgrade(&file)));
        Ok(file)
    }

    /// Keeps the file open to the end of the process, so that a device opened later adds to it.
    pub(super) fn keep(self: &Arc<Self>) {
        static KEPT: Mutex<Vec<Arc<TraceFile>>> = Mutex::new(Vec::new());
        let mut kept = KEPT.lock();
        if !kept.iter().any(|file| Arc::ptr_eq(file, self)) {
            kept.push(self.clone());
        }
    }

    /// A number for a device or a row. The format calls them processes and threads, and viewers expect no two alike.
    pub(super) fn new_id(&self) -> u32 {
        self.ids.fetch_add(1, Ordering::Relaxed)
    }

    /// Adds all of the events or, as when the disk is full, none.
    pub(super) fn append(&self, events: impl IntoIterator<Item = Value>) -> io::Result<()> {
        let (file, tail) = &mut *self.file.lock();
        let mut text = Vec::new();
        for event in events {
            let is_first = text.is_empty() && *tail == HEAD.len() as u64;
            text.extend_from_slice(if is_first { b"\n" } else { b",\n" });
            serde_json::to_writer(&mut text, &event)?;
        }
        text.extend_from_slice(TAIL);
        if let Err(error) = write_at(file, *tail, &text) {
            _ = write_at(file, *tail, TAIL).and_then(|()| file.set_len(*tail + TAIL.len() as u64));
            return Err(error);
        }
        *tail += (text.len() - TAIL.len()) as u64;
        Ok(())
    }
}

impl Drop for TraceFile {
    fn drop(&mut self) {
        // Closing is not enough: a child process that is being started holds the file open too.
        _ = self.file.get_mut().0.unlock();
    }
}

fn write_at(file: &mut File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}
