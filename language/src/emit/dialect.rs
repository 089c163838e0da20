//! Where CUDA C and OpenCL C spell the same thing differently.

use crate::ir::Space;
use crate::program::Needs;

/// A language that kernels are translated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// CUDA C++, for NVRTC.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
}

/// What the C may use.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub dialect: Dialect,
    /// The compute capability (90 for sm_90) if inline PTX runs, as it does on CUDA and on NVIDIA's OpenCL.
    pub ptx: Option<u32>,
    /// Whether the header has the fault record's address, in place of the last two arguments.
    pub record_in_header: bool,
}

impl Target {
    /// What suits every device of a dialect. NVRTC's oldest target is sm_75.
    pub fn common(dialect: Dialect) -> Self {
        Self { dialect, ptx: (dialect == Dialect::Cuda).then_some(75), record_in_header: false }
    }

    /// From then on, barriers and shuffles do not wait for threads that have ended.
    pub(super) fn is_volta_or_later(&self) -> bool {
        self.ptx >= Some(70)
    }

    pub(super) fn pick<T>(&self, cuda: T, opencl: T) -> T {
        match self.dialect {
            Dialect::Cuda => cuda,
            Dialect::OpenCl => opencl,
        }
    }

    /// What goes before the type that a pointer points to.
    pub(super) fn qualifier(&self, space: Space) -> &'static str {
        let opencl = match space {
            Space::Private => "",
            Space::Global => "__global ",
            Space::Shared => "__local ",
            Space::Constant => "__constant ",
        };
        self.pick("", opencl)
    }

    pub(super) fn aligned(&self, align: usize) -> String {
        self.pick(format!("__align__({align})"), format!("__attribute__((aligned({align})))"))
    }

    /// A struct's value, from the text inside its braces.
    pub(super) fn compound(&self, ty: &str, parts: &str) -> String {
        self.pick(format!("{ty}{{{parts}}}"), format!("(({ty}){{{}}})", if parts.is_empty() { "0" } else { parts }))
    }

    pub(super) fn assertion(&self, name: &str, holds: &str) -> String {
        self.pick(
            format!("static_assert({holds}, \"layout differs from Rust's\");\n"),
            format!("typedef char {name}has_rusts_layout[{holds} ? 1 : -1];\n"),
        )
    }

    pub(super) fn offset_of(&self, ty: &str, field: &str) -> String {
        self.pick(format!("__INTADDR__(&(({ty}*)0)->{field})"), format!("__builtin_offsetof({ty}, {field})"))
    }

    pub(super) fn signature(&self, group: Option<[usize; 3]>) -> String {
        let cuda = group.map(|size| format!("__launch_bounds__({}) ", size.iter().product::<usize>()));
        let opencl = group.map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) "));
        let (start, size) = self.pick(("extern \"C\" __global__", cuda), ("__kernel", opencl));
        format!("{start} {}void", size.unwrap_or_default())
    }

    pub(super) fn group_id(&self, axis: usize) -> String {
        self.hardware("blockIdx", "get_group_id", axis)
    }

    pub(super) fn local_id(&self, axis: usize) -> String {
        self.hardware("threadIdx", "get_local_id", axis)
    }

    pub(super) fn local_size(&self, axis: usize) -> String {
        self.hardware("blockDim", "get_local_size", axis)
    }

    fn hardware(&self, cuda: &str, opencl: &str, axis: usize) -> String {
        self.pick(format!("{cuda}.{}", ["x", "y", "z"][axis]), format!("(u32){opencl}({axis})"))
    }

    pub(super) fn prelude(&self, needs: &Needs) -> String {
        let mut text = String::new();
        if self.dialect == Dialect::OpenCl {
            text +=
                if needs.fast_math { "#pragma OPENCL FP_CONTRACT ON\n" } else { "#pragma OPENCL FP_CONTRACT OFF\n" };
            let extensions = [
                ("fp64", needs.f64),
                ("int64_base_atomics", needs.atomics_64),
                ("int64_extended_atomics", needs.atomics_64),
            ];
            for (extension, _) in extensions.iter().filter(|(_, needed)| *needed) {
                text += &format!("#pragma OPENCL EXTENSION cl_khr_{extension} : enable\n");
            }
        }
        let long = self.pick("long long", "long");
        for (bits, ty) in [(8, "char"), (16, "short"), (32, "int"), (64, long)] {
            text += &format!("typedef unsigned {ty} u{bits}; typedef signed {ty} i{bits};\n");
        }
        text += "typedef u8 boolean; typedef u16 f16; typedef float f32;";
        text + if needs.f64 { " typedef double f64;\n" } else { "\n" }
    }
}
