//! Waits as futures, for any executor.

mod watcher;

use crate::{
    Device, Event, Memory, Result, Slice, Stream,
    engine::{AccessMode, Marker, refuse_in_capture},
    memory::Loan,
    transfer::room_for,
};
use ambidex_language::Element;
use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};
use watcher::Registration;

/// How much of a download is copied before the executor's other tasks get a turn.
const TURN_BYTES: usize = 1 << 20;

/// Completes when some work has finished, and reports a fault as a wait would. It comes from awaiting an [`Event`] or a
/// `&`[`Stream`], and from [`Stream::synchronize_async`]. Dropping it cancels nothing.
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion {
    /// `None` for work that had finished already.
    marker: Result<Option<Arc<Marker>>>,
    ticket: Option<Registration>,
    device: Device,
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let Self { marker, ticket, device: Device { engine } } = self.get_mut();
        ticket.take().into_iter().for_each(watcher::forget);
        let Some(marker) = marker.as_ref().map_err(Clone::clone)? else {
            return Poll::Ready(engine.report_fault(engine.lock()));
        };
        if engine.poll_marker(marker)? {
            return Poll::Ready(Ok(()));
        }
        *ticket = Some(watcher::watch(Arc::as_ptr(engine).addr(), marker, context.waker().clone())?);
        Poll::Pending
    }
}

impl Drop for Completion {
    fn drop(&mut self) {
        self.ticket.into_iter().for_each(watcher::forget);
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").field("device", &self.device.info().id()).finish_non_exhaustive()
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Completion;

    fn into_future(self) -> Completion {
        let allowed = refuse_in_capture("wait for an event");
        Completion { marker: allowed.map(|()| Some(self.marker.clone())), ticket: None, device: self.device.clone() }
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Completion;

    fn into_future(self) -> Completion {
        (&self).into_future()
    }
}

impl IntoFuture for &Stream {
    type Output = Result<()>;
    type IntoFuture = Completion;

    fn into_future(self) -> Completion {
        self.synchronize_async()
    }
}

impl Stream {
    /// As [`synchronize`](Self::synchronize), to be awaited. It covers the work that was enqueued before this call.
    pub fn synchronize_async(&self) -> Completion {
        Completion { marker: self.engine().marker_at_end(self.caller), ticket: None, device: self.device().clone() }
    }

    /// As [`download`](Self::download), to be awaited. The copy is enqueued by this call, so later work does not change
    /// the result. It takes pinned memory of the same size until then, from the pool that [`Device::pinned`] uses.
    pub fn download_async<T: Element, M: Memory>(
        &self,
        from: &Slice<T, M>,
    ) -> impl Future<Output = Result<Vec<T>>> + Send + use<T, M> {
        let started = self.download_to_lease(from).map(|lease| (lease, self.synchronize_async()));
        async move {
            let (lease, arrival) = started?;
            arrival.await?;
            let loan = Loan::new(lease.region(), AccessMode::Read)?;
            // SAFETY: valid elements were copied there, and are lent until the end.
            let arrived: &[T] = unsafe { &*loan.elements() };
            let mut elements = room_for(arrived.len())?;
            for part in arrived.chunks(TURN_BYTES.div_ceil(size_of::<T>())) {
                if !elements.is_empty() {
                    yield_now().await;
                }
                elements.extend_from_slice(part);
            }
            Ok(elements)
        }
    }
}

async fn yield_now() {
    let mut has_yielded = false;
    let poll = |context: &mut Context<'_>| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    };
    poll_fn(poll).await;
}
