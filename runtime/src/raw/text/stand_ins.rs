//! NVRTC has none of the system's headers. Kernels use little of them, and that little is written here.

/// What nvcc declares before every file.
pub(super) const IMPLICIT: (&str, &str) = ("<ambidex>/implicit.h", include_str!("stand_ins/implicit.h"));

/// What a host function's signature may take for granted.
pub(super) const SIGNATURE_TYPES: &str =
    concat!(include_str!("stand_ins/stdint.h"), include_str!("stand_ins/system_types.h"));

const STDINT: (&str, &str) = ("<ambidex>/stdint.h", include_str!("stand_ins/stdint.h"));
const CUDA: (&str, &str) = ("<ambidex>/cuda.h", include_str!("stand_ins/cuda.h"));
const GROUPS: (&str, &str) = ("<ambidex>/cooperative_groups.h", include_str!("stand_ins/cooperative_groups.h"));

const STANDARD: &str = "assert ctype errno float inttypes limits malloc math memory omp stdarg stdbool stddef stdint \
    stdio stdlib string time unistd";

/// How the names of the toolkit's headers start, and those of its samples' host code.
const TOOLKIT: &str = "builtin_types cooperative_groups cublas cuda.h cuda_profiler cuda_runtime cutil device_functions \
    device_launch driver_ helper_cuda helper_functions helper_string helper_timer math_constants math_functions sys/ vector_";

/// Whether a header is the system's, even though its name is in quotes.
pub(super) fn is_system_header(name: &str) -> bool {
    STANDARD.split(' ').any(|known| name.strip_suffix(".h") == Some(known))
        || TOOLKIT.split(' ').any(|start| name.starts_with(start))
}

/// The name and text of what a header adds to [`IMPLICIT`].
pub(super) fn for_header(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "cooperative_groups.h" | "cooperative_groups/reduce.h" => Some(GROUPS),
        "cuda.h" => Some(CUDA),
        // The larger C++ headers bring these types with them.
        "stdint.h" | "inttypes.h" | "cstdint" | "cinttypes" | "iostream" | "string" | "cuda/std/cstdint" => {
            Some(STDINT)
        }
        _ => None,
    }
}

/// An infinity and a NaN for both APIs. They can initialize a global, which the `NAN` of NVIDIA's OpenCL and PoCL
/// cannot. NVRTC 12.0 has no way to make them constants.
pub(super) const NON_FINITE: &str = include_str!("stand_ins/non_finite.h");
