#![doc = include_str!("../README.md")]

pub use ambidex_kernels::{math, ops, random};
pub use ambidex_language::{
    Arguments, ArrayView, ArrayViewMut, Atomic, AtomicInteger, AtomicScalar, Dialect, Element, Fault, Float, Integer,
    Kernel, MatrixElement, SUBGROUP_SIZE, Scalar, Shared, Thread, TranslateError, Wide, c_declaration, device,
    device_fn, kernel,
};
pub use ambidex_runtime::{
    Array, Buffer, Capabilities, CompileError, CopyDestination, CopySource, Device, DeviceInfo, DeviceKind,
    DeviceMemory, Error, Event, Extent, Grid, Launch, Limits, Local, Memory, Module, Pinned, PinnedMemory, PinnedSlice,
    RawArgument, RawArguments, RawKernel, ReadGuard, Result, Slice, Source, Stream, Table, View, ViewMut, WriteGuard,
    backend, devices,
};
pub use ambidex_runtime::{BackendDiagnosis, Diagnosis, LoadedLibrary, diagnose};
pub use ambidex_runtime::{Completion, Graph, Stats, Trace, interop};
#[cfg(feature = "glam")]
pub use glam;
pub use num_complex::Complex;
#[cfg(feature = "rand_core")]
pub use rand_core;
pub use {bytemuck, half, num_complex};

/// What most programs need. It leaves out [`Result`] and [`Error`], so that it can stand beside an application's own.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::half::{bf16, f16};
    #[doc(no_inline)]
    pub use crate::{
        Arguments, ArrayView, ArrayViewMut, Atomic, Buffer, Device, Dialect, Element, Event, Float, Graph, Grid, Local,
        Module, Pinned, PinnedSlice, RawKernel, Scalar, Shared, Slice, Source, Stream, Thread, Wide, device, device_fn,
        kernel, ops,
    };
}

/// Runs the examples in the manual as tests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident: $file:literal,)*) => {$(
            #[doc = include_str!(concat!("../docs/", $file))]
            struct $name;
        )*};
    }

    pages! {
        Architecture: "architecture.md",
        Devices: "devices.md",
        Fft: "fft.md",
        Guide: "guide.md",
        Interop: "interop.md",
        KernelReference: "kernel-reference.md",
        Kernels: "kernels.md",
        Math: "math.md",
        Ops: "ops.md",
        Products: "products.md",
        RawKernels: "raw-kernels.md",
        Tracing: "tracing.md",
    }
}

/// What the macros' output names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use ambidex_language::__private::*;
    pub use ambidex_runtime::{Launch, Slice};
}
