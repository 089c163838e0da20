//! How a backend reports failure.

/// What a backend's calls return.
pub type BackendResult<T> = Result<T, BackendError>;

/// The failures that the runtime tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A driver, library or device is missing.
    Unavailable,
    /// The call may succeed once memory has been freed.
    OutOfMemory,
    /// The driver cannot recover, and has stopped all work.
    DeviceLost,
    /// The compiler refused the source. The message is its log.
    Compile,
    /// Anything else. The device is still usable.
    Other,
}

/// A failed driver call.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct BackendError {
    kind: ErrorKind,
    message: Box<str>,
}

impl BackendError {
    /// An error whose message names the call and the driver's answer.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into().into() }
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
