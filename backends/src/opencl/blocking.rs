//! Makes the calls that wait for the device.
//!
//! Intel's driver for CPUs runs groups on the thread that waits, and takes it to have a stack of 8 MiB. Rust gives a thread 2.

use super::device::ClContext;
use std::{panic::resume_unwind, thread};

/// The driver finds another stack for a kernel that needs more than its 8 MiB.
const STACK_BYTES: usize = 16 << 20;

struct Lent<T>(T);

// SAFETY: the caller of `blocking` vouches for what it holds.
unsafe impl<T> Send for Lent<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Lent<T> {}

impl ClContext {
    /// # Safety
    ///
    /// Nothing that `call` uses or returns is tied to a thread.
    #[inline]
    pub(super) unsafe fn blocking<R>(&self, call: impl Fn() -> R) -> R {
        if !self.works_while_waiting {
            return call();
        }
        let call = &Lent(call);
        let waiter = thread::Builder::new().name("ambidex-wait".into()).stack_size(STACK_BYTES);
        thread::scope(|scope| match waiter.spawn_scoped(scope, move || Lent(call.0())) {
            Ok(waiter) => waiter.join().unwrap_or_else(|panic| resume_unwind(panic)).0,
            // The wait must be made, and most kernels fit.
            Err(_) => call.0(),
        })
    }
}
