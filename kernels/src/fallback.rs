//! Lets an operation take a humbler form on a CPU, or on a device that is too small for its usual one.
//!
//! Only the runtime knows whether a kernel fits, as a driver may allow each kernel a smaller group than the device's. So the
//! usual form is tried first. The runtime remembers a refusal, and refuses before it enqueues anything.

use crate::prelude::*;

/// `None` if the device has no room for a group, or for its shared memory.
pub fn if_it_fits<T>(attempt: Result<T>) -> Option<Result<T>> {
    (!matches!(attempt, Err(Error::InvalidGrid { .. } | Error::Unsupported(_)))).then_some(attempt)
}

/// `None` also on a CPU, where a barrier costs more than the work between two.
pub fn on_a_gpu<T>(stream: &Stream, attempt: impl FnOnce() -> Result<T>) -> Option<Result<T>> {
    stream.device().info().kind().is_gpu().then(attempt).and_then(if_it_fits)
}
