//! The bound for indices and counts.

use super::{Integers, Scalar};

/// An integer of up to 64 bits. It is sealed.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait Integer: Scalar<Family = Integers> {}

#[diagnostic::do_not_recommend]
impl<T: Scalar<Family = Integers>> Integer for T {}
