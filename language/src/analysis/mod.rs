//! Passes over the IR, which make a kernel safe to run when its threads fault or disagree, and find what it can do without.
//!
//! [`analyze`] runs those that rewrite it, once for all targets. The rest only answer questions.

mod affine;
mod aliasing;
mod converge;
mod interval;
mod private;
mod ranges;
mod shared;
mod uniform;
mod waits;
mod writes;

pub use affine::{AffineCheck, affine_checks, strides_along_x};
pub use aliasing::reads_written_memory;
pub use private::private_bytes;
pub use shared::{lay_out_shared, shared_alignment};
pub use writes::is_lent;

use crate::ir::{self, Program, Stmt};

pub fn analyze(program: &mut Program) {
    ranges::analyze_ranges(program);
    converge::converge(program);
    waits::find_waits(program);
    program.needs.can_fault = ir::any(&program.body, &Stmt::can_fault);
}
