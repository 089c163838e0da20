//! Keeps a raw source from the defects of PoCL's driver for CPUs. Whether a source meets one shows only in the driver's
//! binary, and the cures are slow. So binaries are searched, and a source gets only the cures that it needs.
//!
//! The module is then loaded from its binary. A module that is built from source forgets the first values of its global
//! variables once it has been asked for its binary.

mod binary;
mod masks;
mod unoptimized;
mod zeros;

use super::{device::ClDevice, identity::platform_text, module::Stage};
use crate::{BackendError, BackendResult, CompileOptions, ErrorKind, has_avx_512};
use binary::Binary;
use ocl::ffi;

/// The binary to load. `build` makes one of any source.
pub(super) fn sound_binary(
    device: ClDevice,
    source: &str,
    options: &CompileOptions,
    build: impl Fn(&str, &CompileOptions, Stage) -> BackendResult<Vec<u8>>,
) -> BackendResult<Vec<u8>> {
    let must_optimize = unoptimized::is_asked(options)
        && unoptimized::would_not_load(Binary::new(build(source, options, Stage::Compiled)?).bitcode());
    let options = if must_optimize { &unoptimized::withdrawn(options) } else { options };
    let build = |parts: &[&str], until| build(&parts.concat(), options, until).map(Binary::new);
    let strict = if llvm_version(device).is_some_and(|llvm| llvm < zeros::MENDED_IN_LLVM) { zeros::STRICT } else { "" };
    let needs_strict = !strict.is_empty()
        && zeros::have_signs(&options.flags)
        && zeros::orders_floats(build(&[strict, source], Stage::Compiled)?.bitcode());
    let mut binary = build(&[if needs_strict { strict } else { "" }, source], Stage::Linked)?;

    let may_merge_wrongly = |binary: &Binary| binary.machine_code().any(masks::has_a_masked_merge);
    if may_merge_wrongly(&binary) {
        // PoCL 3 inlines a kernel into code with every feature of the CPU, unless it is strict.
        let [before, after] = masks::WITHOUT_AVX_512;
        binary = match build(&[strict, before, source, after], Stage::Linked) {
            Ok(cured) if !may_merge_wrongly(&cured) => cured,
            Err(error) if error.kind() != ErrorKind::Compile => return Err(error),
            _ => return Err(BackendError::new(ErrorKind::Compile, masks::REFUSAL)),
        };
    }
    Ok(if has_avx_512() { binary.without_bitcode() } else { binary.into_bytes() })
}

fn llvm_version(device: ClDevice) -> Option<u32> {
    platform_text(device.platform, ffi::CL_PLATFORM_VERSION)?.split_once("LLVM ")?.1.split('.').next()?.parse().ok()
}
