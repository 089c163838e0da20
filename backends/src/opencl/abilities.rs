//! What an OpenCL device can do, from what its driver says and what is known of that driver.

use super::{device::ClDevice, identity::platform_text, query};
use crate::{BackendResult, Capabilities, DeviceKind, Limits};
use ocl::ffi;

/// NVIDIA's driver reports 48 KiB of local memory, but gives a kernel nearly all that the hardware has.
const HOPPER_SHARED_BYTES: usize = 226 << 10;
/// NVIDIA's compiler adds one unit of the arrays' alignment, and so fails on a kernel that takes all that the driver reports.
const NVIDIA_SHARED_OVERHEAD: usize = 128;
/// Past this it crashes. A hundred statements of `if (b[i] == x) return;` in a row are enough to show it.
const LLVMPIPE_BRANCH_DEPTH: usize = 80;
const COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
const COMPUTE_CAPABILITY_MINOR_NV: u32 = 0x4001;

const ATOMIC_FENCE_CAPABILITIES: u32 = 0x1064;
const ATOMIC_ORDER_SEQ_CST: u64 = 1 << 2;
const ATOMIC_SCOPE_DEVICE: u64 = 1 << 5;

/// Drivers without the fence of OpenCL C 2.0 whose `mem_fence` does as well: it is the processor's own full fence in Mesa's
/// CPU driver, and the simulator keeps no copies of memory.
const WIDE_MEM_FENCE: [&str; 2] = ["llvmpipe", "Oclgrind"];

/// The first number in a text such as `OpenCL C 2.0`.
fn major_version(text: &str) -> Option<u32> {
    text.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

impl ClDevice {
    fn text(self, name: u32) -> String {
        query::text(self.property(name)).unwrap_or_default()
    }

    /// Why no kernel can be trusted on it, if that is so.
    pub(super) fn defect(self, name: &str) -> BackendResult<Option<String>> {
        const IEEE: u64 = ffi::CL_FP_INF_NAN | ffi::CL_FP_ROUND_TO_NEAREST;
        let (version, driver) =
            (query::text(self.property(ffi::CL_DEVICE_VERSION))?, self.text(ffi::CL_DRIVER_VERSION));
        Ok(if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
            Some(format!("has {version}, and 1.2 is needed"))
        } else if self.f32_config() & IEEE != IEEE {
            Some("lacks infinities or rounding to nearest, which OpenCL's full profile has".to_owned())
        } else if name.starts_with("llvmpipe") && major_version(&driver).is_some_and(|major| major < 25) {
            Some(format!("of Mesa {driver} may cut a thread's loops short at 65,535 rounds, and 25.0 is needed"))
        } else {
            None
        })
    }

    pub(super) fn limits(self, kind: DeviceKind) -> BackendResult<Limits> {
        let size = |name| query::value::<usize>(self.property(name));
        let group_size: Vec<usize> = query::list(self.property(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES))?;
        Ok(Limits {
            memory_bytes: size(ffi::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            buffer_bytes: size(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            pinned_bytes: crate::host::total_memory(),
            group_threads: size(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            group_size: std::array::from_fn(|axis| group_size.get(axis).copied().unwrap_or(1)),
            // OpenCL states no limit on a launch, but NVIDIA has CUDA's and other drivers count threads in 32 bits.
            launch_groups: Limits::default().launch_groups,
            launch_threads: i32::MAX as usize,
            shared_bytes: match self.compute_capability() {
                Some(90) => HOPPER_SHARED_BYTES,
                Some(_) => size(ffi::CL_DEVICE_LOCAL_MEM_SIZE)? - NVIDIA_SHARED_OVERHEAD,
                None => size(ffi::CL_DEVICE_LOCAL_MEM_SIZE)?,
            },
            // A CPU's driver keeps a whole group on the stack of one of its threads, and needs some of that itself.
            private_bytes: if kind == DeviceKind::Cpu { thread_stack_bytes() / 4 * 3 } else { usize::MAX },
            argument_bytes: size(ffi::CL_DEVICE_MAX_PARAMETER_SIZE)?,
            branch_depth: self.branch_depth(),
        })
    }

    pub(super) fn branch_depth(self) -> usize {
        if self.text(ffi::CL_DEVICE_NAME).starts_with("llvmpipe") { LLVMPIPE_BRANCH_DEPTH } else { usize::MAX }
    }

    pub(super) fn is_mesas(self) -> bool {
        platform_text(self.platform, ffi::CL_PLATFORM_VENDOR).is_some_and(|vendor| vendor.starts_with("Mesa"))
    }

    pub(super) fn is_intels_cpu(self) -> bool {
        self.has("cl_intel_vec_len_hint")
    }

    pub(super) fn is_oclgrind(self) -> bool {
        self.text(ffi::CL_DEVICE_NAME).starts_with("Oclgrind")
    }

    pub(super) fn is_pocls(self) -> bool {
        platform_text(self.platform, ffi::CL_PLATFORM_VENDOR)
            .is_some_and(|vendor| vendor.to_lowercase().contains("pocl"))
    }

    pub(super) fn capabilities(self) -> Capabilities {
        let [subnormals, exact_division] =
            [ffi::CL_FP_DENORM, ffi::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT].map(|bit| self.f32_config() & bit != 0);
        let (compute_capability, name) = (self.compute_capability(), self.text(ffi::CL_DEVICE_NAME));
        Capabilities {
            f64: self.has("cl_khr_fp64"),
            atomics_64: self.has("cl_khr_int64_base_atomics") && self.has("cl_khr_int64_extended_atomics"),
            exact_f32: subnormals && exact_division,
            subnormals,
            exact_division,
            device_fence: compute_capability.is_some()
                || self.flag_for_device_fence().is_some()
                || WIDE_MEM_FENCE.iter().any(|driver| name.starts_with(driver)),
            struct_copies: !self.is_mesas(),
            ..Capabilities::complete(compute_capability)
        }
    }

    /// Only NVIDIA's own driver counts. PoCL gives the number for its CUDA device too, but compiles in its own way.
    pub(super) fn compute_capability(self) -> Option<u32> {
        let is_nvidias = platform_text(self.platform, ffi::CL_PLATFORM_VENDOR)?.starts_with("NVIDIA");
        let part = |name| query::value::<u32>(self.property(name)).ok().filter(|_| is_nvidias);
        Some(part(COMPUTE_CAPABILITY_MAJOR_NV)? * 10 + part(COMPUTE_CAPABILITY_MINOR_NV)?)
    }

    /// What selects the version of OpenCL C that has a fence between groups, if the device has that.
    pub(super) fn flag_for_device_fence(self) -> Option<&'static str> {
        const WANTED: u64 = ATOMIC_ORDER_SEQ_CST | ATOMIC_SCOPE_DEVICE;
        if self.compute_capability().is_some() {
            None
        } else if major_version(&self.text(ffi::CL_DEVICE_VERSION))? >= 3 {
            let fences: u64 = query::value(self.property(ATOMIC_FENCE_CAPABILITIES)).ok()?;
            (fences & WANTED == WANTED).then_some("-cl-std=CL3.0")
        } else {
            (major_version(&self.text(ffi::CL_DEVICE_OPENCL_C_VERSION))? == 2).then_some("-cl-std=CL2.0")
        }
    }

    pub(super) fn f32_config(self) -> u64 {
        query::value(self.property(ffi::CL_DEVICE_SINGLE_FP_CONFIG)).unwrap_or(0)
    }
}

/// What a thread gets that asks for no size. With glibc that follows `ulimit -s`.
#[cfg(unix)]
fn thread_stack_bytes() -> usize {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are used only between their initialization and their end.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes
}

/// The linker's default.
#[cfg(not(unix))]
fn thread_stack_bytes() -> usize {
    1 << 20
}
