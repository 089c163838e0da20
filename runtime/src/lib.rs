//! The safe host API of Ambidex. Depend on `ambidex`, which re-exports it.
//!
//! The public types are thin. They check their arguments, and hand byte ranges to the device's engine, which orders
//! work across streams, pools memory and delivers faults in the same way for every [`backend::Backend`].

pub mod backend;
mod cache;
mod compile;
mod device;
mod diagnose;
mod dialect;
mod engine;
mod error;
mod event;
mod future;
mod graph;
pub mod interop;
mod launch;
mod memory;
mod observe;
mod plural;
mod raw;
mod regular_file;
mod selector;
mod stream;
mod switches;
mod transfer;

pub use ambidex_backends::{BackendDiagnosis, Capabilities, DeviceInfo, DeviceKind, Limits, LoadedLibrary};
pub use compile::CompileError;
pub use device::Device;
pub use diagnose::{Diagnosis, diagnose};
pub use error::{Error, Result};
pub use event::Event;
pub use future::Completion;
pub use graph::Graph;
pub use launch::{Array, Extent, Grid, Launch};
pub use memory::{
    AsSlice, Buffer, DeviceMemory, Memory, Pinned, PinnedMemory, PinnedSlice, ReadGuard, Slice, Table, View, ViewMut,
    WriteGuard,
};
pub use observe::{Stats, Trace};
pub use raw::{Local, Module, RawArgument, RawArguments, RawKernel, Source};
pub use selector::devices;
pub use stream::Stream;
pub use transfer::{CopyDestination, CopySource};
