//! The unsafe layer under Ambidex: the [`Backend`] trait, and its CUDA, OpenCL and host implementations.
//!
//! A backend moves bytes and hands out handles. It validates nothing, orders nothing across streams, keeps nothing
//! alive and pools nothing. All of that is the same for every API, so it is written once, in `ambidex-runtime`, and a
//! new backend gets it without writing any.

mod backend;
mod command;
#[cfg(feature = "cuda")]
#[doc(hidden)]
pub mod cuda;
mod diagnosis;
mod driver;
mod error;
mod foreign;
mod handle;
mod host;
mod identity;
mod info;
#[cfg(any(feature = "cuda", feature = "opencl"))]
mod loaded;
#[cfg(feature = "opencl")]
mod opencl;
mod signature;
mod work;

pub use backend::{ALIGNMENT, Backend};
pub use command::{Command, OwnedCommand};
pub use diagnosis::{BackendDiagnosis, LoadedLibrary};
pub use driver::{DRIVERS, Driver};
pub use error::{BackendError, BackendResult, ErrorKind};
pub use foreign::RawDevice;
pub use handle::{
    Address, EventHandle, Function, FunctionHandle, GraphHandle, MemoryHandle, ModuleHandle, PinnedBlock, PinnedHandle,
    StreamHandle,
};
pub use host::has_avx_512;
pub use identity::Identity;
pub use info::{Capabilities, DeviceInfo, DeviceKind, KernelForm, Limits};
pub use signature::{Parameter, ParameterKind, Signature};
pub use work::{Argument, CompileOptions, Dispatch, NativeKernel, Pattern, Place, Rows};
