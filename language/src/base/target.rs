//! What a kernel is compiled for: a dialect of C, and the features that the device and its compiler have.
//!
//! The emitter asks for a feature by name, never for a vendor or a generation, so another device can gain one alone.

/// A language that kernels are translated to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// CUDA C++, for NVRTC.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Arithmetic on `f64`.
        const F64 = 1;
        const ATOMICS_64 = 1 << 1;
        /// Division and square roots of `f32` are correctly rounded.
        const EXACT_DIVISION = 1 << 2;
        /// Subnormal `f32` are kept, not flushed to zero.
        const SUBNORMALS = 1 << 3;
        /// The launch's header has the fault record's address, in place of the last two arguments.
        const RECORD_IN_HEADER = 1 << 4;
        /// The compiler is NVIDIA's, which needs none of the detours around PoCL's defects.
        const NVIDIA_COMPILER = 1 << 5;
        /// A short kernel is faster with several threads in each hardware thread.
        const THREAD_COARSENING = 1 << 6;
        /// Inline PTX runs, with the instructions that every card has.
        const INLINE_PTX = 1 << 7;
        /// Each thread makes progress alone, and barriers and shuffles do not wait for one that has ended.
        const INDEPENDENT_THREAD_SCHEDULING = 1 << 8;
        /// `redux.sync`, which reduces a subgroup's integers at once.
        const SUBGROUP_REDUCTION = 1 << 9;
        /// `cp.async`, which copies to shared memory in the background.
        const ASYNC_COPY = 1 << 10;
        /// `ldmatrix`, and `mma` with 16 rows.
        const TENSOR_CORES = 1 << 11;
        /// `mma` with 16 rows of `f64` too. Without it, `f64` takes 8 at half the rate.
        const WIDE_F64_MMA = 1 << 12;
        /// `atom.add.f64`.
        const F64_ATOMIC_ADD = 1 << 13;
        /// `dp4a`, the dot product of four bytes.
        const DOT4 = 1 << 14;
        /// A fence orders memory for other groups too.
        const DEVICE_FENCE = 1 << 15;
        /// Threads run on a CPU's cores, where an atomic takes a hundredth of the time that it does on a GPU.
        const CPU_CORES = 1 << 16;
        /// A CPU imitates a GPU's lanes with masks, as llvmpipe does. It is slow, its branches cannot nest deeply, and each
        /// early exit counts as one.
        const LANES_ON_A_CPU = 1 << 17;
        /// The compiler is Mesa's, which gets copies of structs wrong, so each part is copied by itself.
        const MESA_COMPILER = 1 << 18;
        /// `wgmma`, which multiplies tiles in the background. Only compute capability 9.0 has it.
        const WGMMA = 1 << 19;
        /// The compiler may use AVX-512, in which it gets some choices between masked numbers wrong.
        const AVX_512 = 1 << 20;

        const EXACT_F32 = Self::EXACT_DIVISION.bits() | Self::SUBNORMALS.bits();
    }
}

impl Features {
    /// What comes with an NVIDIA GPU of this compute capability (90 for sm_90), through either API. `WGMMA` depends
    /// on its compiler too.
    pub fn of_nvidia(compute_capability: u32) -> Self {
        let generations = [
            (0, Self::NVIDIA_COMPILER | Self::THREAD_COARSENING | Self::INLINE_PTX | Self::DEVICE_FENCE),
            (60, Self::F64_ATOMIC_ADD),
            (61, Self::DOT4),
            (70, Self::INDEPENDENT_THREAD_SCHEDULING),
            (80, Self::SUBGROUP_REDUCTION | Self::ASYNC_COPY | Self::TENSOR_CORES),
            (90, Self::WIDE_F64_MMA),
        ];
        generations.into_iter().filter(|&(first, _)| first <= compute_capability).map(|(_, new)| new).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub dialect: Dialect,
    pub features: Features,
}

impl Target {
    /// What suits most devices of a dialect: those with exact `f32`, and for CUDA those that NVRTC 13 targets.
    pub fn common(dialect: Dialect) -> Self {
        Self::assuming(dialect, 75)
    }

    /// What shows the most of the emitter: for CUDA, the instructions of a recent GPU.
    pub fn showcase(dialect: Dialect) -> Self {
        Self::assuming(dialect, 90)
    }

    /// CUDA for a generation such as `sm_61`, or `emulated` for an OpenCL device that has nothing.
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("sm_") {
            Some(number) => Some(Self::assuming(Dialect::Cuda, number.parse().ok()?)),
            None => (name == "emulated").then_some(Self { dialect: Dialect::OpenCl, features: Features::empty() }),
        }
    }

    fn assuming(dialect: Dialect, compute_capability: u32) -> Self {
        let features = match dialect {
            Dialect::Cuda if compute_capability == 90 => Features::of_nvidia(90) | Features::WGMMA,
            Dialect::Cuda => Features::of_nvidia(compute_capability),
            Dialect::OpenCl => Features::empty(),
        };
        Self { dialect, features: features | Features::EXACT_F32 }
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }
}
