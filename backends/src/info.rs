//! What a device is and can do.

use crate::Identity;
use std::fmt;

/// The sort of hardware, from the most to the least preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with its own memory.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// Neither a GPU nor a CPU.
    Accelerator,
    /// The host's cores.
    Cpu,
}

impl DeviceKind {
    /// Whether this is a GPU of either sort.
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::DiscreteGpu | Self::IntegratedGpu)
    }
}

/// The form in which a device takes kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KernelForm {
    /// CUDA C source.
    CudaC,
    /// OpenCL C source.
    OpenClC,
    /// A closure over a range of groups.
    Native,
}

/// The sizes that a device accepts. The default has CUDA's launch limits and no limit on memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// All of the device's memory, in bytes.
    pub memory_bytes: usize,
    /// The largest buffer, in bytes.
    pub buffer_bytes: usize,
    /// The most pinned memory, in bytes.
    pub pinned_bytes: usize,
    /// The most threads in a group.
    pub group_threads: usize,
    /// The most threads along each axis of a group.
    pub group_size: [usize; 3],
    /// The most groups along each axis of one driver launch. A larger grid runs as several.
    pub launch_groups: [usize; 3],
    /// The most threads in one driver launch. A larger grid runs as several.
    pub launch_threads: usize,
    /// The most shared memory that a kernel can declare, in bytes.
    pub shared_bytes: usize,
    /// The most bytes that the variables of a group's threads can take together. A GPU has no such limit.
    pub private_bytes: usize,
    /// The most bytes that a kernel's arguments can take.
    pub argument_bytes: usize,
    /// How deep a kernel's branches can nest. Only Mesa's CPU driver has such a limit.
    pub branch_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: usize::MAX,
            buffer_bytes: usize::MAX,
            pinned_bytes: usize::MAX,
            group_threads: 1024,
            group_size: [1024, 1024, 64],
            launch_groups: [i32::MAX as usize, 65_535, 65_535],
            launch_threads: usize::MAX,
            shared_bytes: 48 << 10,
            private_bytes: usize::MAX,
            argument_bytes: 4096,
            branch_depth: usize::MAX,
        }
    }
}

/// What a device can compute. The default has none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Arithmetic on `f64`.
    pub f64: bool,
    /// Atomic operations on 64-bit integers.
    pub atomics_64: bool,
    /// The hardware has all of Rust's `f32`. Otherwise kernels emulate what the next two do not claim.
    pub exact_f32: bool,
    /// The hardware keeps subnormal `f32`.
    pub subnormals: bool,
    /// The hardware rounds divisions and square roots of `f32` correctly.
    pub exact_division: bool,
    /// `Thread::fence` can order memory between groups.
    pub device_fence: bool,
    /// An NVIDIA GPU's compute capability: 90 for 9.0.
    pub compute_capability: Option<u32>,
    /// Instructions for `Thread::subgroup_matmul` and `Thread::copy_async`.
    pub tensor_cores: bool,
    /// A thread that has started keeps running while others wait for it, also in other groups.
    pub forward_progress: bool,
    /// Its compiler copies structs correctly. Mesa's does not, so there Rust kernels copy them field by field.
    pub struct_copies: bool,
}

impl Capabilities {
    /// Those of hardware that needs no emulation, and is an NVIDIA GPU if it has a compute capability.
    pub(crate) fn complete(compute_capability: Option<u32>) -> Self {
        Self {
            f64: true,
            atomics_64: true,
            exact_f32: true,
            subnormals: true,
            exact_division: true,
            device_fence: true,
            struct_copies: true,
            compute_capability,
            tensor_cores: compute_capability >= Some(80),
            forward_progress: compute_capability >= Some(70),
        }
    }

    /// Whether `subnormals` or `exact_f32` says so.
    pub fn keeps_subnormals(&self) -> bool {
        self.subnormals || self.exact_f32
    }

    /// Whether `exact_division` or `exact_f32` says so.
    pub fn divides_exactly(&self) -> bool {
        self.exact_division || self.exact_f32
    }

    /// What kernels emulate to give Rust's bits, in words.
    pub fn emulated(&self) -> Vec<&'static str> {
        let parts =
            [(self.keeps_subnormals(), "subnormal f32"), (self.divides_exactly(), "f32 division and square roots")];
        parts.into_iter().filter(|(has, _)| !has).map(|(_, words)| words).collect()
    }
}

/// A description of a device. It displays as its id and name, so two cards with one name can be told apart.
///
/// Two descriptions that differ only in free memory are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    id: String,
    name: String,
    kind: DeviceKind,
    form: KernelForm,
    limits: Limits,
    capabilities: Capabilities,
    identity: Identity,
    free_memory: Momentary,
}

/// A figure that changes by the moment, and so takes no part in comparisons.
#[derive(Clone, Debug, Default, Eq)]
struct Momentary(Option<usize>);

impl PartialEq for Momentary {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl DeviceInfo {
    /// For a backend to describe its device. The rest starts at its defaults.
    pub fn new(id: impl Into<String>, name: impl Into<String>, kind: DeviceKind, form: KernelForm) -> Self {
        let (limits, capabilities, identity, free_memory) = Default::default();
        Self { id: id.into(), name: name.into(), kind, form, limits, capabilities, identity, free_memory }
    }

    /// The same description with other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The same description with other capabilities.
    #[must_use]
    pub fn with_capabilities(self, capabilities: Capabilities) -> Self {
        Self { capabilities, ..self }
    }

    /// The same description with another identity.
    #[must_use]
    pub fn with_identity(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    /// The same description with another reading of free memory, in bytes.
    #[must_use]
    pub fn with_free_memory(self, bytes: Option<usize>) -> Self {
        Self { free_memory: Momentary(bytes), ..self }
    }

    /// A selector that opens this device, such as `opencl:0`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The driver's name for the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The sort of hardware.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// Who made it. Empty if that is not known.
    pub fn vendor(&self) -> &str {
        &self.identity.vendor
    }

    /// The driver's version, as precisely as it tells. Empty if that is not known.
    pub fn driver(&self) -> &str {
        &self.identity.driver
    }

    /// An NVIDIA GPU's compute capability: 90 for 9.0.
    pub fn compute_capability(&self) -> Option<u32> {
        self.capabilities.compute_capability
    }

    /// The highest clock rate of its cores, in MHz.
    pub fn clock_mhz(&self) -> Option<u32> {
        self.identity.clock_mhz
    }

    /// How many multiprocessors or cores run groups side by side.
    pub fn compute_units(&self) -> Option<u32> {
        self.identity.compute_units
    }

    /// Its place on the PCI bus, such as `0000:3b:00.0`.
    pub fn pci_address(&self) -> Option<&str> {
        self.identity.pci_address.as_deref()
    }

    /// Its UUID, in lower case with hyphens. `nvidia-smi -L` shows the same after `GPU-`.
    pub fn uuid(&self) -> Option<&str> {
        self.identity.uuid.as_deref()
    }

    /// All of its memory, in bytes.
    pub fn total_memory(&self) -> usize {
        self.limits.memory_bytes
    }

    /// The bytes that no program was using when the device was listed or opened. CUDA tells only of an open device.
    pub fn free_memory(&self) -> Option<usize> {
        self.free_memory.0
    }

    /// The form in which it takes kernels.
    pub fn form(&self) -> KernelForm {
        self.form
    }

    /// The sizes that it accepts.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// What it can compute.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.id, self.name)
    }
}
