//! Kernels written in CUDA C or OpenCL C.

mod arguments;
mod check;
mod host_calls;
mod launch;
mod module;
mod source;
mod text;
mod types;
mod variable;

pub use arguments::{Local, RawArgument, RawArguments};
pub use module::{Module, RawKernel};
pub use source::Source;
