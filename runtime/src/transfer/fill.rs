//! Fills with a value of any size.

use super::{CopyDestination, SCRATCH_BYTES, Side, bytes_of, chunk_bytes, chunks};
use crate::{
    Result, Stream,
    engine::{Space, Span},
    memory::Lease,
};
use ambidex_backends::Pattern;
use ambidex_language::Element;
use smallvec::{SmallVec, smallvec};

/// How much of a wide pattern the host writes out, to save the first and smallest of the doubling copies.
const SEED_BYTES: usize = 64 << 10;

impl Stream {
    /// Sets every element of a buffer, pinned memory, a view or a plain slice. Only the last is synchronous.
    pub fn fill<T: Element>(&self, to: &mut (impl CopyDestination<T> + ?Sized), value: T) -> Result<()> {
        let to = to.destination();
        to.check_device(self, "the destination")?;
        let mut element: SmallVec<[u8; 64]> = smallvec![0; size_of::<T>()];
        value.pack(&mut element);
        match to {
            Side::Plain(to) => {
                self.caller.refuse_in_capture("fill a plain slice")?;
                self.engine().lock().refuse_beside_capture(self.caller)?;
                to.fill(value);
                Ok(())
            }
            _ if to.len() == 0 => Ok(()),
            Side::Device(to) => self.fill_device(to.span(), &element),
            Side::Pinned(to) => self.fill_pinned(to.span(), &element),
        }
    }

    fn fill_device(&self, to: Span, element: &[u8]) -> Result<()> {
        if let Some(pattern) = narrow_pattern(element, to.offset) {
            return self.enqueue_fill(to, pattern);
        }
        let _step = self.engine().begin_step(self.caller);
        let mut filled = chunk_bytes(SEED_BYTES, element.len()).min(to.bytes);
        self.upload_staged(bytes_of(&element.repeat(filled / element.len())), to.part(0..filled), element.len())?;
        while filled < to.bytes {
            let more = filled.min(to.bytes - filled);
            self.enqueue_copy(to.part(0..more), to.part(filled..filled + more))?;
            filled += more;
        }
        Ok(())
    }

    /// By way of the device, so that it is asynchronous and in the stream's order.
    fn fill_pinned(&self, to: Span, element: &[u8]) -> Result<()> {
        let _step = self.engine().begin_step(self.caller);
        let chunk = chunk_bytes(SCRATCH_BYTES, element.len()).min(to.bytes);
        let scratch = Lease::new(self.device(), Space::Device, chunk)?;
        self.fill_device(scratch.span(), element)?;
        chunks(to.bytes, chunk)
            .try_for_each(|range| self.enqueue_download(scratch.span().part(0..range.len()), to.part(range)))
    }
}

/// A pattern that repeats to make the element. Its width divides the element's size and the offset, which in a cast or
/// adopted buffer need not be a multiple of that size.
fn narrow_pattern(element: &[u8], offset: usize) -> Option<Pattern> {
    let repeats =
        |width: usize| offset.is_multiple_of(width) && element.chunks(width).all(|chunk| chunk == &element[..width]);
    match *element {
        [a, ..] if repeats(1) => Some(Pattern::U8(a)),
        [a, b, ..] if repeats(2) => Some(Pattern::U16(u16::from_ne_bytes([a, b]))),
        [a, b, c, d, ..] if repeats(4) => Some(Pattern::U32(u32::from_ne_bytes([a, b, c, d]))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_narrow_only_if_its_width_divides_the_element() {
        assert_eq!(narrow_pattern(&[0; 24], 0), Some(Pattern::U8(0)));
        assert_eq!(narrow_pattern(&[1, 2, 1, 2, 1, 2], 0), Some(Pattern::U16(u16::from_ne_bytes([1, 2]))));
        assert_eq!(narrow_pattern(&[1, 2, 3, 4, 1, 2, 3, 4], 0), Some(Pattern::U32(u32::from_ne_bytes([1, 2, 3, 4]))));
        assert_eq!(narrow_pattern(&[1, 2, 1], 0), None);
        assert_eq!(narrow_pattern(&[1, 2, 3, 4, 1, 2], 0), None);
    }
}
