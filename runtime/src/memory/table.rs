//! Constants that are computed on the device once, and kept for it.

use super::{Buffer, DeviceMemory, Lease, Slice, slice::deref_to_slice};
use crate::{Result, Stream};
use ambidex_language::Element;
use std::marker::PhantomData;

/// Read-only elements from [`Stream::table`]. It dereferences to a [`Slice`].
pub struct Table<T> {
    lease: Lease,
    marker: PhantomData<T>,
}

impl Stream {
    /// The table that the device has kept for this closure, key and length, or else `len` zeros as `fill` leaves them.
    ///
    /// The key is all that `fill` captures and the contents depend on. Threads that ask at once may each fill one.
    ///
    /// A device keeps the 64 tables that were used last, up to 256 MiB or a sixteenth of its memory in all. It lets them go
    /// when memory runs out, after a fault, and when its options change. One that is filled inside a capture is not kept,
    /// and each replay fills it.
    pub fn table<T: Element, Fill: FnOnce(&Stream, &mut Slice<T>) -> Result<()>>(
        &self,
        key: impl Copy + PartialEq + Send + 'static,
        len: usize,
        fill: Fill,
    ) -> Result<Table<T>> {
        let key = (key, len, typeid::of::<(T, Fill)>());
        let lease = match self.engine().find_table(&key) {
            Ok(span) => Lease::holding(self.device(), span),
            Err(era) => {
                let mut buffer: Buffer<T> = self.device().zeros(len)?;
                fill(self, &mut buffer)?;
                let lease = buffer.into_lease();
                if !self.caller.is_capturing() {
                    self.engine().keep_table(key, lease.span(), era);
                }
                lease
            }
        };
        Ok(Table { lease, marker: PhantomData })
    }
}

deref_to_slice!([T] Table<T> => DeviceMemory, lease.region);
