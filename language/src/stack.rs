//! Runs code on a stack of its own, so that how deep it may go does not depend on the caller's thread.

use corosensei::stack::DefaultStack;

/// Pages that stay unused cost nothing. `None` if the system cannot spare the addresses.
pub fn on_new_stack<R>(bytes: usize, run: impl FnOnce() -> R) -> Option<R> {
    Some(corosensei::on_stack(DefaultStack::new(bytes).ok()?, run))
}
