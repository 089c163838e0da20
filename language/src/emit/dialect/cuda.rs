//! CUDA C++, as NVRTC takes it.

use super::Spelling;

const AXES: [&str; 3] = ["x", "y", "z"];

pub const SPELLING: Spelling = Spelling {
    long: "long long",
    long_suffix: "ll",
    long_vector: "ulonglong2",
    restrict: "__restrict__ ",
    shared: "__shared__",
    table: "static __device__ const",
    shared_address: "__cvta_generic_to_shared",
    most_static_shared: 48 << 10,
    qualifier: |_| "",
    aligned: |bytes| format!("__align__({bytes})"),
    compound: |ty, parts| format!("{ty}{{{parts}}}"),
    assertion: |_, holds| format!("static_assert({holds}, \"layout differs from Rust's\");\n"),
    offset_of: |ty, field| format!("__INTADDR__(&(({ty}*)0)->{field})"),
    kernel: |group| {
        let bounds = group.map(|[x, y, z]| format!("__launch_bounds__({}) ", x * y * z));
        format!("extern \"C\" __global__ {}void", bounds.unwrap_or_default())
    },
    function: |_| "static __device__ __forceinline__",
    cold_function: "static __device__ __noinline__",
    group_id: |axis| format!("blockIdx.{}", AXES[axis]),
    local_id: |axis| format!("threadIdx.{}", AXES[axis]),
    local_size: |axis| format!("blockDim.{}", AXES[axis]),
    pragmas: |_| String::new(),
};
