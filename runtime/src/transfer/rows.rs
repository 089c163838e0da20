//! Copies of evenly spaced rows.
//!
//! What a driver cannot do in one command goes by way of a copy with no gaps between its rows.

use super::{
    Bytes, CopyDestination, CopySource, across, bytes_of, bytes_of_mut, chunks, room_for,
    route::{Local, Remote, Route},
};
use crate::{Error, Result, Stream, engine::Space, memory::Lease};
use ambidex_backends::Place;
use ambidex_language::Element;
use std::mem::MaybeUninit;

/// The longest pitch that CUDA takes.
const LONGEST_PITCH: usize = i32::MAX as usize;

/// NVIDIA's OpenCL counts the rows from the start of a buffer in 32 bits, and past that copies the wrong ones.
const FARTHEST_ROW: usize = 1 << 30;

/// The most rows in one command, which keeps its last one in that range too.
const MOST_ROWS: usize = 1 << 20;

/// In bytes. There is at least one row, and no pitch is less than its width.
#[derive(Clone, Copy)]
pub(super) struct Pitches {
    pub from: usize,
    pub to: usize,
    pub width: usize,
    pub height: usize,
}

impl Pitches {
    /// From the start of the first row to the end of the last.
    pub(super) fn reach(self, pitch: usize) -> usize {
        (self.height - 1) * pitch + self.width
    }

    fn bytes(self) -> usize {
        self.width * self.height
    }

    fn packing(self) -> Self {
        Self { to: self.width, ..self }
    }

    fn unpacking(self) -> Self {
        Self { from: self.width, ..self }
    }

    fn copy_on_host(self, from: &Bytes, to: &mut Bytes) {
        let rows = from.chunks(self.from).zip(to.chunks_mut(self.to)).take(self.height);
        rows.for_each(|(from, to)| to[..self.width].copy_from_slice(&from[..self.width]));
    }

    fn packed_on_host(self) -> Result<Vec<MaybeUninit<u8>>> {
        let mut packed = room_for(self.bytes())?;
        packed.resize(self.bytes(), MaybeUninit::uninit());
        Ok(packed)
    }
}

impl Stream {
    /// Copies `height` rows of `width` elements, between any two things that [`copy`](Self::copy) takes, and as
    /// asynchronously.
    ///
    /// Each side starts with its first row, and its pitch is the number of elements from one row to the next. So the
    /// block at `(x, y)` of an image is `image.slice(y * pitch + x..)?`. What lies between the rows is left alone.
    pub fn copy_2d<T: Element>(
        &self,
        from: &(impl CopySource<T> + ?Sized),
        from_pitch: usize,
        to: &mut (impl CopyDestination<T> + ?Sized),
        to_pitch: usize,
        [width, height]: [usize; 2],
    ) -> Result<()> {
        let (from, to, size) = (from.source(), to.destination(), size_of::<T>());
        check_side("source", from.len(), from_pitch, [width, height])?;
        check_side("destination", to.len(), to_pitch, [width, height])?;
        let _step = self.engine().begin_step(self.caller);
        // SAFETY: the source holds valid elements, and they are copied whole.
        self.with_route(from.map(bytes_of), to.map(|to| unsafe { bytes_of_mut(to) }), |route| {
            if width == 0 || height == 0 || size == 0 {
                return Ok(());
            }
            let [from, to] = [from_pitch, to_pitch].map(|pitch| if height == 1 { width } else { pitch } * size);
            self.copy_rows(route, Pitches { from, to, width: width * size, height }, size)
        })
    }

    fn copy_rows(&self, route: Route<'_>, pitches: Pitches, element: usize) -> Result<()> {
        let scratch_of = |stream: &Stream| Lease::new(stream.device(), Space::Device, pitches.bytes());
        let pack = |Remote(stream, from)| {
            let packed = scratch_of(stream)?;
            stream
                .copy_local_rows(Local::Device(from), Local::Device(packed.span()), pitches.packing(), element)
                .map(|()| packed)
        };
        let unpack = |packed: Lease, Remote(stream, to)| {
            stream.copy_local_rows(Local::Device(packed.span()), Local::Device(to), pitches.unpacking(), element)
        };
        match route {
            Route::Enqueued(from, to) => self.copy_local_rows(from, to, pitches, element),
            Route::OnHost(from, to) => {
                pitches.copy_on_host(from, to);
                Ok(())
            }
            Route::Up(from, to) => {
                let (mut packed, scratch) = (pitches.packed_on_host()?, scratch_of(to.0)?);
                pitches.packing().copy_on_host(from, &mut packed);
                to.0.upload_staged(&packed, scratch.span(), element)?;
                unpack(scratch, to)
            }
            Route::Down(from, to) => {
                let mut packed = pitches.packed_on_host()?;
                from.0.download_staged(pack(from)?.span(), &mut packed, element)?;
                pitches.unpacking().copy_on_host(&packed, to);
                Ok(())
            }
            Route::Across(from, to) => {
                let scratch = scratch_of(to.0)?;
                across::copy(Remote(from.0, pack(from)?.span()), Remote(to.0, scratch.span()), element)?;
                unpack(scratch, to)
            }
        }
    }

    /// Whether both are the host's, or in one of the driver's buffers, as two that were adopted may be too.
    fn is_one_memory(&self, from: Local, to: Local) -> bool {
        match self.engine().lock().locate_both(from.span(), to.span()) {
            [Place::Device(from), Place::Device(to)] => from.memory == to.memory,
            places => matches!(places, [Place::Host(_), Place::Host(_)]),
        }
    }

    fn copy_local_rows(&self, from: Local, to: Local, pitches: Pitches, element: usize) -> Result<()> {
        let Pitches { width, height, .. } = pitches;
        let copy = |from: Local, to: Local, bytes| self.copy_local(from.part(0..bytes), to.part(0..bytes), element);
        let in_bands = |most| {
            chunks(height, most).try_for_each(|rows| {
                let (from, to) = (from.after(rows.start * pitches.from), to.after(rows.start * pitches.to));
                self.copy_local_rows(from, to, Pitches { height: rows.len(), ..pitches }, element)
            })
        };
        let scratch = |bytes| Lease::new(self.device(), Space::Device, bytes);
        let is_far = |side, pitch| matches!(side, Local::Device(span) if span.offset / pitch > FARTHEST_ROW);
        let ends_early = |side, pitch| matches!(side, Local::Device(span) if span.bytes / pitch < height);
        if height == 1 || (pitches.from == width && pitches.to == width) {
            copy(from, to, pitches.bytes())
        } else if pitches.from.max(pitches.to) > LONGEST_PITCH {
            in_bands(1)
        } else if height > MOST_ROWS {
            in_bands(MOST_ROWS)
        } else if self.is_one_memory(from, to) {
            // OpenCL copies nothing from the host to the host, and within one buffer wants equal pitches.
            let packed = scratch(pitches.bytes())?;
            self.copy_local_rows(from, Local::Device(packed.span()), pitches.packing(), element)?;
            self.copy_local_rows(Local::Device(packed.span()), to, pitches.unpacking(), element)
        } else if is_far(from, pitches.from) {
            let near = scratch(pitches.reach(pitches.from))?;
            copy(from, Local::Device(near.span()), near.span().bytes)?;
            self.copy_local_rows(Local::Device(near.span()), to, pitches, element)
        } else if is_far(to, pitches.to) {
            let near = scratch(pitches.reach(pitches.to))?;
            copy(to, Local::Device(near.span()), near.span().bytes)?;
            self.copy_local_rows(from, Local::Device(near.span()), pitches, element)?;
            copy(Local::Device(near.span()), to, near.span().bytes)
        } else if ends_early(from, pitches.from) || ends_early(to, pitches.to) {
            // NVIDIA's OpenCL wants a whole pitch for the last row too.
            in_bands(height - 1)
        } else {
            self.enqueue_rows(from.span(), to.span(), pitches)
        }
    }
}

fn check_side(side: &str, len: usize, pitch: usize, [width, height]: [usize; 2]) -> Result<()> {
    let needed = if width == 0 || height == 0 { 0 } else { (height - 1) as u128 * pitch as u128 + width as u128 };
    let reason = if pitch < width {
        format!("the {side}'s pitch is {pitch}, which is less than a row")
    } else if needed > len as u128 {
        format!("at a pitch of {pitch} they take {needed} elements, but the {side} has {len}")
    } else {
        return Ok(());
    };
    Err(Error::InvalidInput(format!("cannot copy {height} rows of {width}: {reason}")))
}
