//! Descriptions of the work that a backend is given.

use crate::{Address, MemoryHandle};
use std::{ops::Range, sync::Arc};

/// The value that a fill repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One byte wide.
    U8(u8),
    /// Two bytes wide.
    U16(u16),
    /// Four bytes wide.
    U32(u32),
}

impl Pattern {
    /// The pattern, repeated to make four bytes.
    pub fn word(self) -> u32 {
        match self {
            Self::U8(value) => u32::from(value) * 0x0101_0101,
            Self::U16(value) => u32::from(value) * 0x0001_0001,
            Self::U32(value) => value,
        }
    }
}

/// Where a copy's first row starts.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// In device memory.
    Device(Address),
    /// In pinned memory.
    Host(*mut u8),
}

/// A copy of evenly spaced rows, in bytes. At least one side is on the device.
///
/// Such a side has a whole pitch for each row, the last included, and ends within 2^31 pitches of its allocation's start.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    /// The source.
    pub from: Place,
    /// From one row of the source to the next: at least `width`, and below 2^31.
    pub from_pitch: usize,
    /// The destination, which is in another allocation.
    pub to: Place,
    /// As `from_pitch`, for the destination.
    pub to_pitch: usize,
    /// The length of a row, which is not zero.
    pub width: usize,
    /// The number of rows, which is not zero.
    pub height: usize,
}

/// How to compile a source.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Lets the compiler fuse and approximate. Otherwise arithmetic rounds exactly, where the device can.
    pub fast_math: bool,
    /// The source is right even if subnormal `f32` are flushed, so the compiler is told to flush them.
    pub flush_subnormals: bool,
    /// The source corrects `f32` divisions and square roots itself, so the compiler need not round them correctly.
    pub rough_division: bool,
    /// The source has a fence between groups, which may take a later version of its language.
    pub device_fence: bool,
    /// The source has `wgmma` instructions, each alone in a string of PTX that ends its line.
    pub wgmma: bool,
    /// The most registers that a thread should have. Only NVIDIA's OpenCL is told, and not if `flags` name a limit.
    pub most_registers: Option<u32>,
    /// The source is a user's. It gets the compiler's own arithmetic and warnings, and keeps its parameters' names.
    pub raw: bool,
    /// Turns the optimizer off.
    pub unoptimized: bool,
    /// Words for the compiler's command line, which follow the backend's own.
    pub flags: Vec<String>,
    /// What `#include` finds, as names and texts. For OpenCL C a name is a relative path, without `.` or `..`.
    pub headers: Vec<(String, String)>,
    /// For CUDA C: a kernel to instantiate, such as `reduce<float, 256>`. Its signature goes by this name.
    pub instance: Option<String>,
}

/// The shape of one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// How many groups there are along each axis.
    pub groups: [usize; 3],
    /// How many threads a group has along each axis.
    pub group_size: [usize; 3],
}

/// One argument of a compiled kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A value.
    Bytes(&'a [u8]),
    /// A pointer to the start of an allocation.
    Memory(MemoryHandle),
    /// A pointer to this many bytes, at a multiple of [`Backend::view_alignment`](crate::Backend::view_alignment).
    View(Address, usize),
    /// A null pointer, for a raw kernel.
    Null,
    /// Dynamic shared memory: a number of bytes that is not zero. OpenCL C has a parameter for each.
    /// CUDA C has none, and gets their sum.
    Shared(usize),
}

/// A kernel compiled by rustc. It runs the groups in the range it is given, and does not unwind.
pub type NativeKernel = Arc<dyn Fn(Range<usize>) + Send + Sync>;
