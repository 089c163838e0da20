//! What the runtime hands to a launch and gets back from it.
//!
//! A translated kernel takes, in order: the bytes of a [`ArgumentBlock`] by value; one buffer for each slice parameter; a
//! buffer whose first `u32` is the *claim*; and a buffer that starts with the [`FaultRecord`] (which may be the same
//! buffer, as the record starts with the claim). The first thread to fault swaps the claim from zero to one and fills
//! the record, `ready` last. The record may be in host memory, and its address in the [`Header`] may replace both.

use super::Element;
use smallvec::SmallVec;

/// How many numbers a fault can report.
pub const FAULT_VALUES: usize = 32;

/// The most threads that a kernel's small entry takes. They are too few to fill a large GPU.
pub const SMALL_GRID: usize = 1 << 16;

/// The grids that a kernel's small entry is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SmallGrid {
    /// Those with one thread along y and z.
    Row,
    AnyShape,
}

impl SmallGrid {
    /// The extent's product does not overflow.
    pub fn includes(self, [x, y, z]: [usize; 3]) -> bool {
        x * y * z <= SMALL_GRID && (self == Self::AnyShape || y * z == 1)
    }
}

/// How a launch supplies one of a kernel's parameters.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    Thread,
    Whole(Passing),
    /// A reference, as a slice of one element.
    One(Passing),
    /// A tuple or a struct, field by field.
    Parts(&'static [Form]),
}

/// How it supplies a value or a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    Read,
    Write,
    Atomic,
}

/// All zero until a kernel faults.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FaultRecord {
    pub claim: u32,
    /// Nonzero once the other fields are complete.
    pub ready: u32,
    /// [`Header::kernel`] of the launch.
    pub kernel: u32,
    pub site: u32,
    /// The thread's index.
    pub thread: u64,
    pub values: [u64; FAULT_VALUES],
}

/// The start of every [`ArgumentBlock`].
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Header {
    /// The whole grid, in threads.
    pub extent: [u64; 3],
    /// Added to the hardware's group number, so that a grid past the device's limits can run as several launches.
    pub first_group: [u64; 3],
    /// The product of the extent.
    pub threads: u64,
    /// Any number by which the runtime finds the kernel again when it faults.
    pub kernel: u64,
    /// The record's address, for a kernel that takes neither it nor the claim as an argument.
    pub record: u64,
}

/// A launch's header and arguments, laid out as a C struct in parameter order.
///
/// A slice is two `u64`: its offset from the start of its buffer in bytes, and its length in elements.
#[derive(Clone, Debug)]
pub struct ArgumentBlock {
    /// Zero past the end. Growing it for each argument would take longer than the rest of a launch's packing.
    bytes: SmallVec<[u8; 192]>,
    end: usize,
    align: usize,
}

impl Default for ArgumentBlock {
    #[inline]
    fn default() -> Self {
        let end = size_of::<Header>();
        Self { bytes: SmallVec::from_buf([0; 192]), end, align: align_of::<Header>() }
    }
}

impl ArgumentBlock {
    #[inline]
    pub fn push_value<T: Element>(&mut self, value: &T) {
        let start = self.end.next_multiple_of(align_of::<T>());
        self.end = start + size_of::<T>();
        self.align = self.align.max(align_of::<T>());
        if self.size() > self.bytes.len() {
            self.bytes.resize(self.size(), 0);
        }
        value.pack(&mut self.bytes[start..]);
    }

    #[inline]
    pub fn push_slice(&mut self, offset: usize, len: usize) {
        self.push_value(&[offset, len]);
    }

    #[inline]
    pub fn set_header(&mut self, header: &Header) {
        let Header { extent, first_group, threads, kernel, record } = *header;
        let words = [extent, first_group, [threads, kernel, record]];
        self.bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&words));
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.size()]
    }

    #[inline]
    fn size(&self) -> usize {
        // The alignment is a power of two, which `next_multiple_of` cannot know.
        (self.end + self.align - 1) & !(self.align - 1)
    }
}
