//! Copies between the memories of two devices.
//!
//! The host waits for the source, since no API's stream can wait for another API's event. That is also how a fault on
//! the source's device is reported, and not passed on as data.

use super::{
    chunk_bytes, chunks,
    route::Remote,
    staging::{CHUNK_BYTES, Stages, share},
};
use crate::{
    Result,
    engine::{Access, AccessMode, State, finish},
    observe::Work,
};

/// The two sides are equally long.
pub(super) fn copy(from: Remote<'_>, to: Remote<'_>, element: usize) -> Result<()> {
    let (Remote(source, from_span), Remote(target, to_span)) = (from, to);
    if to_span.bytes == 0 {
        return Ok(());
    }
    if target.engine().backend.reaches(&*source.engine().backend) {
        return copy_directly(from, to);
    }
    let chunk = chunk_bytes(CHUNK_BYTES, element).min(to_span.bytes);
    share(chunks(to_span.bytes, chunk), |ranges| {
        let mut stages = Stages::new(target, chunk);
        let chunks = ranges.map(|range| (from_span.part(range.clone()), to_span.part(range)));
        source.download_chunks(chunk, chunks, |bytes, to| target.upload_chunk(bytes, stages.next(to.bytes)?, to))
    })
}

fn copy_directly(Remote(source, from): Remote<'_>, Remote(target, to): Remote<'_>) -> Result<()> {
    let (peer, engine, read) = (source.engine(), target.engine(), [Access { span: from, mode: AccessMode::Read }]);
    let _lending = peer.lend(source.caller, &read)?;
    let start = peer.lock().address(from);
    source.synchronize()?;
    // SAFETY: the source's writers have finished, and it stays lent until the copy has. `submit_now` orders the rest.
    let copy = |state: &State, stream| unsafe {
        engine.backend.copy_from_peer(stream, &*peer.backend, start, state.address(to), to.bytes)
    };
    let access = std::iter::once(Access { span: to, mode: AccessMode::Overwrite });
    engine.submit_now(&mut engine.lock(), target.caller, Work::Copy(to.bytes), access, false, copy)?;
    target.synchronize().inspect_err(|_| {
        let handle = engine.lock().handle(target.caller.stream);
        // SAFETY: `target` keeps the handle alive.
        if !unsafe { finish(&*engine.backend, handle) } {
            peer.abandon(from);
        }
    })
}
