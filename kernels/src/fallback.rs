//! Lets an operation take a humbler form on a device that is too small for its usual one.
//!
//! Only the runtime knows whether a kernel fits, as a driver may allow each kernel a smaller group than the device's. So the
//! usual form is tried first. The runtime remembers a refusal, and refuses before it enqueues anything.

use crate::prelude::*;

/// `None` if the device has no room for a group, or for its shared memory.
pub fn if_it_fits<T>(attempt: Result<T>) -> Option<Result<T>> {
    (!matches!(attempt, Err(Error::InvalidGrid { .. } | Error::Unsupported(_)))).then_some(attempt)
}
