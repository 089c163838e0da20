//! The library's one error type.

use crate::{CompileError, plural::counted};
use ambidex_backends::{BackendError, ErrorKind};
use ambidex_language::{Fault, TranslateError};

/// What every call that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// A call that is refused changes nothing. If a driver fails part of the way through an operation that takes several
/// of its commands, the destination holds valid but unspecified values. Only a fault or a lost device affects later
/// calls.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel did what would panic on the host. Every wait returns this until
    /// [`Device::clear_fault`](crate::Device::clear_fault).
    #[error(transparent)]
    Fault(#[from] Fault),

    /// The driver cannot recover. Nothing more will run on this device.
    #[error("the device is lost: {0}")]
    DeviceLost(String),

    /// The memory asked for is not to be had, even after waiting for pending frees and emptying the pool.
    #[error("out of memory: {0}")]
    OutOfMemory(String),

    /// No device that the selector names could be opened.
    #[error("cannot open device `{selector}`: {reasons}. Devices present: {present}")]
    #[non_exhaustive]
    NoDevice {
        /// What was asked for.
        selector: String,
        /// Why each of its choices failed.
        reasons: String,
        /// The devices that could be asked for instead.
        present: String,
    },

    /// The two sides of a copy differ in length.
    #[error("cannot copy {} into {to}: the lengths must be equal", counted(*from, "element"))]
    #[non_exhaustive]
    LengthMismatch {
        /// The length of the source.
        from: usize,
        /// The length of the destination.
        to: usize,
    },

    /// A view does not lie inside what it was taken from.
    #[error("range {start}..{end} does not lie within a slice of length {len}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The first element asked for.
        start: usize,
        /// The element after the last.
        end: usize,
        /// The length of the slice.
        len: usize,
    },

    /// Memory or an event of one [`Device`](crate::Device) was given to another.
    #[error("{what} belongs to {owner}, but was used on {user}")]
    #[non_exhaustive]
    WrongDevice {
        /// Which argument it was.
        what: String,
        /// The device that it came from.
        owner: String,
        /// The device that it was given to.
        user: String,
    },

    /// The grid does not suit the kernel or the device.
    #[error("cannot launch `{kernel}`: {reason}")]
    #[non_exhaustive]
    InvalidGrid {
        /// The kernel's name.
        kernel: String,
        /// What is wrong, with the numbers.
        reason: String,
    },

    /// The device, stream or type cannot do what was asked.
    #[error("{0}")]
    Unsupported(String),

    /// The kernel cannot be translated.
    #[error(transparent)]
    Translate(#[from] TranslateError),

    /// The device's compiler refused a kernel or a source.
    #[error(transparent)]
    Compile(CompileError),

    /// A [`Module`](crate::Module) has no one kernel of that name.
    #[error("cannot find the kernel `{name}`: {reason}")]
    #[non_exhaustive]
    NoKernel {
        /// What was asked for.
        name: String,
        /// What there is instead.
        reason: String,
    },

    /// The arguments do not suit a raw kernel's parameters.
    #[error("cannot launch `{kernel}`: {reason}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The kernel's name.
        kernel: String,
        /// Which parameter it is, what it takes and what it was given.
        reason: String,
    },

    /// A capture was given something that it cannot record, a stream was given work while another thread captures it,
    /// or a graph would run into memory that is lent or into its own thread's step.
    #[error("{0}")]
    Graph(String),

    /// A ready kernel, a cast, a copy of rows or an adoption was given a size or a value that it cannot take.
    #[error("{0}")]
    InvalidInput(String),

    /// The integer that a ready kernel was to return does not fit its type. The device is still usable.
    #[error("{0}")]
    Overflow(String),

    /// A trace cannot be started, or lacks some of the work.
    #[error("cannot write the trace `{}`: {reason}", path.display())]
    #[non_exhaustive]
    Trace {
        /// The file, as `AMBIDEX_TRACE` or the caller named it.
        path: std::path::PathBuf,
        /// What went wrong.
        reason: String,
    },

    /// A driver call failed, and the device is still usable.
    #[error(transparent)]
    Backend(BackendError),
}

impl Error {
    /// All that the compiler said, if it was the compiler that refused.
    pub fn compile_log(&self) -> Option<&str> {
        if let Self::Compile(error) = self { Some(error.log()) } else { None }
    }
}

impl From<BackendError> for Error {
    #[cold]
    fn from(error: BackendError) -> Self {
        match error.kind() {
            ErrorKind::OutOfMemory => Self::OutOfMemory(error.to_string()),
            ErrorKind::DeviceLost => Self::DeviceLost(error.to_string()),
            _ => Self::Backend(error),
        }
    }
}
