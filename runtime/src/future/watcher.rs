//! The thread that wakes tasks when their markers complete.
//!
//! It polls and sleeps. A driver's own wait would spin a core, and for one marker at a time. CUDA's callbacks hold up
//! their stream, and are not called once the device is lost.

use crate::{Error, Result, engine::Marker};
use ambidex_backends::{BackendError, ErrorKind};
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    task::Waker,
    time::{Duration, Instant},
};

/// A sleep is an eighth of the time since the last news, within these bounds.
const SLEEPS: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(1)];

/// How long the thread stays with nothing to watch.
const LINGER: Duration = Duration::from_secs(1);

/// A task's place among those that wait, in the order in which each stream completes their markers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Registration {
    /// The device's address, and its stream.
    stream: (usize, usize),
    sequence: u64,
    number: u64,
}

struct Watched {
    tasks: BTreeMap<Registration, (Arc<Marker>, Waker)>,
    tickets: u64,
    last_news: Option<Instant>,
    has_thread: bool,
}

static WATCHED: Mutex<Watched> =
    Mutex::new(Watched { tasks: BTreeMap::new(), tickets: 0, last_news: None, has_thread: false });
static NEWS: Condvar = Condvar::new();

/// Wakes the task once, when the marker has completed or cannot be polled.
pub(super) fn watch(device: usize, marker: &Arc<Marker>, waker: Waker) -> Result<Registration> {
    let mut watched = WATCHED.lock();
    if !watched.has_thread {
        let refused =
            |error| BackendError::new(ErrorKind::Other, format!("cannot start the thread that wakes tasks: {error}"));
        std::thread::Builder::new().name("ambidex-wake".into()).spawn(run).map_err(refused).map_err(Error::from)?;
    }
    let ticket =
        Registration { stream: (device, marker.at().stream), sequence: marker.at().sequence, number: watched.tickets };
    watched.tasks.insert(ticket, (marker.clone(), waker));
    (watched.tickets, watched.last_news, watched.has_thread) = (ticket.number + 1, Some(Instant::now()), true);
    NEWS.notify_one();
    Ok(ticket)
}

/// Once this returns, the watcher does not have the ticket's marker.
pub(super) fn forget(ticket: Registration) {
    // A waker may do anything as it is dropped, so that comes after the lock.
    let _task = WATCHED.lock().tasks.remove(&ticket);
}

impl Watched {
    /// Polls the first markers of each stream.
    fn take_ready(&mut self) -> Vec<Waker> {
        let (mut ready, mut next) = (Vec::new(), self.tasks.keys().next().copied());
        while let Some((&ticket, (marker, _))) = next.and_then(|from| self.tasks.range(from..).next()) {
            if marker.poll().unwrap_or(true) {
                ready.extend(self.tasks.remove(&ticket).map(|(_, waker)| waker));
            } else {
                next = Some(Registration { sequence: u64::MAX, ..ticket });
            }
        }
        ready
    }
}

fn run() {
    let mut watched = WATCHED.lock();
    loop {
        let ready = watched.take_ready();
        if !ready.is_empty() {
            watched.last_news = Some(Instant::now());
            // One executor's panic must not leave the others' tasks asleep.
            let wake = |waker: Waker| _ = catch_unwind(AssertUnwindSafe(|| waker.wake()));
            MutexGuard::unlocked(&mut watched, || ready.into_iter().for_each(wake));
        } else if !watched.tasks.is_empty() {
            let quiet = watched.last_news.map_or(Duration::ZERO, |news| news.elapsed());
            NEWS.wait_for(&mut watched, (quiet / 8).clamp(SLEEPS[0], SLEEPS[1]));
        } else if NEWS.wait_for(&mut watched, LINGER).timed_out() && watched.tasks.is_empty() {
            watched.has_thread = false;
            return;
        }
    }
}
