//! OpenCL C 1.2.

use super::Spelling;
use crate::base::Features;
use crate::ir::{Needs, Space};

pub const SPELLING: Spelling = Spelling {
    long: "long",
    long_suffix: "l",
    long_vector: "ulong2",
    restrict: "restrict ",
    shared: "__local",
    table: "__constant",
    shared_address: "(u64)",
    most_static_shared: usize::MAX,
    qualifier: |space| match space {
        Space::Private => "",
        Space::Global => "__global ",
        Space::Shared => "__local ",
        Space::Constant => "__constant ",
    },
    aligned: |bytes| format!("__attribute__((aligned({bytes})))"),
    compound: |ty, parts| format!("(({ty}){{{}}})", if parts.is_empty() { "0" } else { parts }),
    assertion: |name, holds| format!("typedef char {name}has_rusts_layout[{holds} ? 1 : -1];\n"),
    offset_of: |ty, field| format!("__builtin_offsetof({ty}, {field})"),
    kernel: |group| {
        let size = group.map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "));
        format!("__kernel {}void", size.unwrap_or_default())
    },
    // With AVX-512, PoCL 3.1 gives wrong results over calls that are left for it to inline.
    function: |features| match features.contains(Features::NVIDIA_COMPILER) {
        true => "static inline",
        false => "static __attribute__((always_inline))",
    },
    cold_function: "static __attribute__((noinline))",
    group_id: |axis| format!("(u32)get_group_id({axis})"),
    local_id: |axis| format!("(u32)get_local_id({axis})"),
    local_size: |axis| format!("(u32)get_local_size({axis})"),
    pragmas,
};

fn pragmas(needs: &Needs) -> String {
    let extensions = [
        ("fp64", Features::F64),
        ("int64_base_atomics", Features::ATOMICS_64),
        ("int64_extended_atomics", Features::ATOMICS_64),
    ];
    let needed = extensions.iter().filter(|&&(_, feature)| needs.features.contains(feature));
    let needed: String = needed.map(|(name, _)| format!("#pragma OPENCL EXTENSION cl_khr_{name} : enable\n")).collect();
    format!("#pragma OPENCL FP_CONTRACT {}\n{needed}", if needs.fast_math { "ON" } else { "OFF" })
}
