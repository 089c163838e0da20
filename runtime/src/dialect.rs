//! All that the runtime knows of each dialect of C. Other modules ask a property here, never which dialect it is.

use ambidex_backends::KernelForm;
use ambidex_language::Dialect;

pub(crate) struct DialectRules {
    pub(crate) dialect: Dialect,
    form: KernelForm,
    pub(crate) name: &'static str,
    /// As in `Source::cuda` and `cuda_option`.
    pub(crate) method: &'static str,
    pub(crate) extension: &'static str,
    /// The environment variable with flags for its compiler.
    pub(crate) options_variable: &'static str,
    /// The head of a kernel with a buffer `x` of `int`.
    trial_head: &'static str,
    /// The words that make a function a kernel.
    pub(crate) kernel_marks: &'static [&'static str],
    /// A file is written for nvcc: it has host code, includes the system's headers, and may have templates and variables.
    pub(crate) is_single_source: bool,
    /// The compiler reads headers from a folder, not from memory.
    pub(crate) headers_are_files: bool,
    /// The driver tells a parameter's type but not its size, where otherwise it tells only the size.
    pub(crate) driver_tells_types: bool,
    /// Dynamic shared memory is a parameter, not a size that the launch has.
    pub(crate) has_shared_parameters: bool,
}

pub(crate) static DIALECTS: [DialectRules; 2] = [
    DialectRules {
        dialect: Dialect::Cuda,
        form: KernelForm::CudaC,
        name: "CUDA C",
        method: "cuda",
        extension: "cu",
        options_variable: "AMBIDEX_CUDA_OPTIONS",
        trial_head: "__global__ void trial(int* x)",
        kernel_marks: &["__global__"],
        is_single_source: true,
        headers_are_files: false,
        driver_tells_types: false,
        has_shared_parameters: false,
    },
    DialectRules {
        dialect: Dialect::OpenCl,
        form: KernelForm::OpenClC,
        name: "OpenCL C",
        method: "opencl",
        extension: "cl",
        options_variable: "AMBIDEX_OPENCL_OPTIONS",
        trial_head: "__kernel void trial(__global int* x)",
        kernel_marks: &["__kernel", "kernel"],
        is_single_source: false,
        headers_are_files: true,
        driver_tells_types: true,
        has_shared_parameters: true,
    },
];

impl DialectRules {
    /// A kernel that compiles if these statements do.
    pub(crate) fn trial(&self, statements: &str) -> String {
        format!("{} {{ {statements} }}", self.trial_head)
    }

    /// `None` for a backend that takes no C.
    pub(crate) fn of(form: KernelForm) -> Option<&'static Self> {
        DIALECTS.iter().find(|rules| rules.form == form)
    }
}
