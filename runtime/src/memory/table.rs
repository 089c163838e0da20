//! Constants that are computed on the device once, and kept for it.

use super::{Buffer, DeviceMemory, Lease, Slice, slice::deref_to_slice};
use crate::{Result, Stream};
use ambidex_language::Element;
use std::{any::TypeId, marker::PhantomData};

/// Read-only elements from [`Stream::table`]. It dereferences to a [`Slice`].
pub struct Table<T> {
    lease: Lease,
    marker: PhantomData<T>,
}

impl Stream {
    /// The table that the device has kept for this key and length, or else `len` zeros as `fill` leaves them.
    ///
    /// Give the key a type of your own, and all that the contents depend on. A device keeps the 64 tables that were used
    /// last, up to 256 MiB or a sixteenth of its memory. It lets them go when memory runs out, after a fault, and when its
    /// options change. One that is first filled inside a capture belongs to the graph, and each replay fills it.
    pub fn table<T: Element>(
        &self,
        key: impl Copy + PartialEq + Send + 'static,
        len: usize,
        fill: impl FnOnce(&Stream, &mut Slice<T>) -> Result<()>,
    ) -> Result<Table<T>> {
        let key = (key, len, TypeId::of::<T>());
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
