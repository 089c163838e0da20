//! Finds the way from one side of a copy to the other.

use super::{Bytes, Side};
use crate::{
    Result, Stream,
    engine::{AccessMode, Span},
    memory::{Loan, Region},
};
use std::ops::Range;

/// Device memory, with a stream of its device.
#[derive(Clone, Copy)]
pub(super) struct Remote<'a>(pub &'a Stream, pub Span);

/// Memory of the stream's own device.
#[derive(Clone, Copy)]
pub(super) enum Local {
    Device(Span),
    Pinned(Span),
}

impl Local {
    pub(super) fn span(self) -> Span {
        let (Self::Device(span) | Self::Pinned(span)) = self;
        span
    }

    pub(super) fn after(self, bytes: usize) -> Self {
        self.part(bytes..self.span().bytes)
    }

    pub(super) fn part(self, range: Range<usize>) -> Self {
        match self {
            Self::Device(span) => Self::Device(span.part(range)),
            Self::Pinned(span) => Self::Pinned(span.part(range)),
        }
    }
}

/// The host takes part in all but the first. Pinned memory then counts as plain.
pub(super) enum Route<'a> {
    Enqueued(Local, Local),
    OnHost(&'a Bytes, &'a mut Bytes),
    Up(&'a Bytes, Remote<'a>),
    Down(Remote<'a>, &'a mut Bytes),
    Across(Remote<'a>, Remote<'a>),
}

impl Stream {
    /// Refuses sides of which some belong to a device and none to this stream's.
    #[inline]
    pub(super) fn with_route(
        &self,
        from: Side<'_, &Bytes>,
        to: Side<'_, &mut Bytes>,
        copy: impl FnOnce(Route<'_>) -> Result<()>,
    ) -> Result<()> {
        match (self.local(&from), self.local(&to)) {
            (Some(from), Some(to)) => return copy(Route::Enqueued(from, to)),
            (None, None) => {
                from.check_device(self, "the source")?;
                to.check_device(self, "the destination")?;
            }
            _ => {}
        }
        self.caller.refuse_in_capture(match (&from, &to) {
            (Side::Plain(_), _) => "copy a plain slice",
            (_, Side::Plain(_)) => "bring values to the host",
            _ => "copy between devices",
        })?;
        match (from, to) {
            (Side::Plain(from), Side::Device(to)) => copy(Route::Up(from, Remote(self, to.span()))),
            (Side::Device(from), Side::Plain(to)) => copy(Route::Down(Remote(self, from.span()), to)),
            (from, to) => self.as_one_step(|stream| stream.with_loans(from, to, copy)),
        }
    }

    /// The routes that lend memory to the host or use another device. This stream is a step's, so that a replay waits
    /// for the loans to end and is not refused.
    fn with_loans(
        &self,
        from: Side<'_, &Bytes>,
        to: Side<'_, &mut Bytes>,
        copy: impl FnOnce(Route<'_>) -> Result<()>,
    ) -> Result<()> {
        // Some of these routes give this stream no command.
        self.engine().lock().refuse_beside_capture(self.caller)?;
        let foreign = [from.region(), to.region()].into_iter().flatten().find(|region| !self.owns(region));
        let foreign_step = foreign.map(|region| region.engine().begin_step(self.caller));

        let (read, written);
        let from = match from {
            Side::Pinned(region) => {
                read = Loan::new(region, AccessMode::Read)?;
                // SAFETY: the bytes are lent until this returns.
                Side::Plain(unsafe { &*read.elements() })
            }
            side => side,
        };
        let to = match to {
            Side::Pinned(region) => {
                written = Loan::new(region, AccessMode::Update)?;
                // SAFETY: the bytes are lent until this returns, and the region is borrowed exclusively.
                Side::Plain(unsafe { &mut *written.elements() })
            }
            side => side,
        };
        let foreign = [from.region(), to.region()].into_iter().flatten().find(|region| !self.owns(region));
        let helper = foreign.map(|region| region.engine().device().stream()).transpose()?;
        let theirs = helper.as_ref().zip(foreign_step.as_ref()).map(|(helper, step)| helper.in_step(step));
        let remote =
            |region: &Region| Remote(theirs.as_ref().filter(|_| !self.owns(region)).unwrap_or(self), region.span());
        copy(match (from, to) {
            (Side::Plain(from), Side::Plain(to)) => Route::OnHost(from, to),
            (Side::Plain(from), Side::Device(to) | Side::Pinned(to)) => Route::Up(from, remote(to)),
            (Side::Device(from) | Side::Pinned(from), Side::Plain(to)) => Route::Down(remote(from), to),
            (Side::Device(from) | Side::Pinned(from), Side::Device(to) | Side::Pinned(to)) => {
                Route::Across(remote(from), remote(to))
            }
        })?;
        // This stream's events cannot cover another device's work.
        helper.map_or(Ok(()), |helper| helper.synchronize())
    }

    #[inline]
    fn owns(&self, region: &Region) -> bool {
        std::ptr::eq(self.engine(), region.engine())
    }

    #[inline]
    fn local<P>(&self, side: &Side<'_, P>) -> Option<Local> {
        match side {
            Side::Device(region) if self.owns(region) => Some(Local::Device(region.span())),
            Side::Pinned(region) if self.owns(region) => Some(Local::Pinned(region.span())),
            _ => None,
        }
    }
}
