//! The driver commands that move bytes.
//!
//! Their spans belong to the stream's device and are not empty. The two of a copy do not overlap, because the
//! destination is borrowed exclusively.

use super::rows::Pitches;
use crate::{
    Result, Stream,
    engine::{Access, AccessMode, Span, State},
    observe::Work,
};
use ambidex_backends::{Command, Pattern, Place, Rows};

impl Stream {
    /// # Safety
    ///
    /// The command stays within the accesses, and does no more to them than they say.
    unsafe fn enqueue_transfer(
        &self,
        work: Work<'_>,
        accesses: &[Access],
        command: impl FnOnce(&State) -> Command<'static>,
    ) -> Result<()> {
        let (engine, accesses) = (self.engine(), accesses.iter().copied());
        let mut state = engine.lock();
        // SAFETY: by this method's contract.
        engine.submit(&mut state, self.caller, work, accesses, false, |state, sink| unsafe {
            sink.take(command(state))
        })?;
        if matches!(work, Work::Download(_)) {
            state.expect_host_wait(self.caller.stream);
        }
        Ok(())
    }

    pub(super) fn enqueue_upload(&self, from: Span, to: Span) -> Result<()> {
        let upload = |state: &State| Command::Upload(state.host_pointer(from), state.address(to), to.bytes);
        // SAFETY: the spans are equally long.
        unsafe { self.enqueue_transfer(Work::Upload(to.bytes), &whole(from, to), upload) }
    }

    pub(super) fn enqueue_download(&self, from: Span, to: Span) -> Result<()> {
        let download = |state: &State| Command::Download(state.address(from), state.host_pointer(to), to.bytes);
        // SAFETY: the spans are equally long.
        unsafe { self.enqueue_transfer(Work::Download(to.bytes), &whole(from, to), download) }
    }

    pub(crate) fn enqueue_copy(&self, from: Span, to: Span) -> Result<()> {
        let copy = |state: &State| Command::Copy(state.address(from), state.address(to), to.bytes);
        // SAFETY: the spans are equally long.
        unsafe { self.enqueue_transfer(Work::Copy(to.bytes), &whole(from, to), copy) }
    }

    /// The spans start with the first row. They are of two allocations, not both pinned.
    pub(super) fn enqueue_rows(&self, from: Span, to: Span, pitches: Pitches) -> Result<()> {
        let Pitches { from: from_pitch, to: to_pitch, width, height } = pitches;
        let (from, to) = (from.part(0..pitches.reach(from_pitch)), to.part(0..pitches.reach(to_pitch)));
        let work = match self.engine().lock().locate_both(from, to) {
            [Place::Host(_), _] => Work::Upload(width * height),
            [_, Place::Host(_)] => Work::Download(width * height),
            _ => Work::Copy(width * height),
        };
        let mode = if to_pitch == width { AccessMode::Overwrite } else { AccessMode::Update };
        let accesses = [Access { span: from, mode: AccessMode::Read }, Access { span: to, mode }];
        let copy = |state: &State| {
            let [from, to] = state.locate_both(from, to);
            Command::CopyRows(Rows { from, from_pitch, to, to_pitch, width, height })
        };
        // SAFETY: each span reaches to the end of its last row.
        unsafe { self.enqueue_transfer(work, &accesses, copy) }
    }

    /// The span's offset and length are multiples of the pattern's width.
    pub(super) fn enqueue_fill(&self, to: Span, pattern: Pattern) -> Result<()> {
        let fill = |state: &State| Command::Fill(state.address(to), to.bytes, pattern);
        // SAFETY: it writes the span.
        unsafe {
            self.enqueue_transfer(Work::Fill(to.bytes), &[Access { span: to, mode: AccessMode::Overwrite }], fill)
        }
    }
}

fn whole(from: Span, to: Span) -> [Access; 2] {
    assert_eq!(from.bytes, to.bytes);
    [Access { span: from, mode: AccessMode::Read }, Access { span: to, mode: AccessMode::Overwrite }]
}
