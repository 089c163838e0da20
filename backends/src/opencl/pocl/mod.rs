//! Keeps a raw source from two defects of the LLVM in PoCL's driver for CPUs. Whether a source meets one shows only in the
//! driver's binary, and the cures are slow. So a source is built, its binary searched, and only then built again with a cure.

mod binary;
mod masks;
mod zeros;

use super::{device::ClDevice, identity::platform_text};
use crate::{BackendError, BackendResult, CompileOptions, DeviceKind, ErrorKind, has_avx_512};
use binary::Binary;
use ocl::ffi;

/// Those that a device has.
pub(super) struct Defects {
    masks: bool,
    zeros: bool,
}

impl Defects {
    /// `None` if it has neither.
    pub(super) fn of(device: ClDevice) -> Option<Self> {
        let version = platform_text(device.platform, ffi::CL_PLATFORM_VERSION)?;
        let llvm = version.split_once("LLVM ")?.1.split('.').next()?.parse::<u32>().ok()?;
        let defects = Self { masks: has_avx_512(), zeros: llvm < zeros::MENDED_IN_LLVM };
        let is_pocls_cpu = device.is_pocls() && device.kind().is_ok_and(|kind| kind == DeviceKind::Cpu);
        (is_pocls_cpu && (defects.masks || defects.zeros)).then_some(defects)
    }

    /// A binary that is free of them. `build` makes one of any source.
    pub(super) fn avoided(
        &self,
        source: &str,
        options: &CompileOptions,
        build: impl Fn(&str, &CompileOptions) -> BackendResult<Vec<u8>>,
    ) -> BackendResult<Vec<u8>> {
        let mut binary = Binary::new(build(source, options)?);
        let may_merge_wrongly = |binary: &Binary| self.masks && binary.machine_code().any(masks::has_a_masked_merge);
        let unoptimized = may_merge_wrongly(&binary);
        let strict = self.zeros && zeros::has_a_negative_zero(binary.bitcode());
        if unoptimized || strict {
            let source = [if strict { zeros::STRICT_COMPARISONS } else { "" }, source].concat();
            let options = CompileOptions { unoptimized: unoptimized || options.unoptimized, ..options.clone() };
            binary = Binary::new(build(&source, &options)?);
        }
        if may_merge_wrongly(&binary) {
            return Err(BackendError::new(ErrorKind::Compile, masks::REFUSAL));
        }
        Ok(if self.masks { binary.without_bitcode() } else { binary.into_bytes() })
    }
}
