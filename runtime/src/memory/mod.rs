//! Typed memory: what owns it, what borrows it, and how the host reaches it.

mod guard;
mod owned;
mod slice;
mod table;
mod view;

pub(crate) use guard::Loan;
pub use guard::{ReadGuard, WriteGuard};
pub(crate) use owned::Lease;
pub use owned::{Buffer, Pinned};
pub(crate) use slice::Region;
pub use slice::{AsSlice, PinnedSlice, Slice};
pub use table::Table;
pub use view::{View, ViewMut};

use crate::engine::Space;

/// Where a [`Slice`] is: [`DeviceMemory`] or [`PinnedMemory`].
pub trait Memory: sealed::Memory + Send + Sync + 'static {}

/// Marks the slices of a [`Buffer`].
#[derive(Debug)]
pub enum DeviceMemory {}

/// Marks the slices of [`Pinned`] memory.
#[derive(Debug)]
pub enum PinnedMemory {}

impl Memory for DeviceMemory {}
impl Memory for PinnedMemory {}

mod sealed {
    use super::*;

    pub trait Memory {
        const SPACE: Space;
    }

    impl Memory for DeviceMemory {
        const SPACE: Space = Space::Device;
    }

    impl Memory for PinnedMemory {
        const SPACE: Space = Space::Pinned;
    }
}
