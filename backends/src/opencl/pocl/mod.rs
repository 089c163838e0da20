//! Keeps a raw source from the defects of PoCL's driver for CPUs. Whether a source meets one shows only in the driver's
//! binary, and the cures are slow. So binaries are searched, and a source gets only the cures that it needs.
//!
//! The module is then loaded from its binary. A module that is built from source forgets the first values of its global
//! variables once it has been asked for its binary.

mod binary;
mod linking;
mod masks;
mod zeros;

use super::{device::ClDevice, identity::platform_text, module::Stage};
use crate::{BackendError, BackendResult, CompileOptions, ErrorKind, has_avx_512};
use binary::Binary;
use ocl::ffi;

/// What goes before a source, and after it.
type Cure = [&'static str; 2];

const NO_CURE: Cure = [""; 2];

/// The binary to load. `build` makes one of any source.
pub(super) fn sound_binary(
    device: ClDevice,
    source: &str,
    options: &CompileOptions,
    build: impl Fn(&str, &CompileOptions, Stage) -> BackendResult<Vec<u8>>,
) -> BackendResult<Vec<u8>> {
    let platform = platform_text(device.platform, ffi::CL_PLATFORM_VERSION).unwrap_or_default().to_lowercase();
    let is_before = |name, mended| major_version(&platform, name).is_some_and(|version| version < mended);
    let options = if is_before("pocl ", linking::FAILS_SINCE) { options } else { &linking::optimized(options) };
    let strict = if is_before("llvm ", zeros::MENDED_IN_LLVM) { zeros::STRICT } else { NO_CURE };

    let binary = with_right_choices(strict, options, |[outer, inner], until| {
        build(&[outer[0], inner[0], source, inner[1], outer[1]].concat(), options, until).map(Binary::new)
    })?;
    linking::refuse_unlinked(&binary)?;
    Ok(if has_avx_512() { binary.without_bitcode() } else { binary.into_bytes() })
}

/// `strict` is the cure for zeros, if the driver needs one.
fn with_right_choices(
    strict: Cure,
    options: &CompileOptions,
    build: impl Fn([Cure; 2], Stage) -> BackendResult<Binary>,
) -> BackendResult<Binary> {
    let may_merge_wrongly = |binary: &Binary| binary.machine_code().any(masks::has_a_masked_merge);
    // PoCL 3 inlines a kernel into code with every feature of the CPU, unless it is strict.
    let without_avx_512 = |refusal: &str| match build([strict, masks::WITHOUT_AVX_512], Stage::Linked) {
        Ok(cured) if !may_merge_wrongly(&cured) => Ok(cured),
        Err(error) if error.kind() != ErrorKind::Compile => Err(error),
        _ => Err(BackendError::new(ErrorKind::Compile, refusal)),
    };

    let mut cure = NO_CURE;
    if strict != NO_CURE && zeros::have_signs(&options.flags) {
        let probe = build([strict, NO_CURE], Stage::Compiled)?;
        if zeros::orders_floats(probe.bitcode()) {
            if has_avx_512() && zeros::compares_double16(probe.bitcode()) {
                return without_avx_512(zeros::REFUSAL);
            }
            cure = strict;
        }
    }
    let binary = build([cure, NO_CURE], Stage::Linked)?;
    if may_merge_wrongly(&binary) { without_avx_512(masks::REFUSAL) } else { Ok(binary) }
}

fn major_version(platform: &str, name: &str) -> Option<u32> {
    platform.split_once(name)?.1.split('.').next()?.parse().ok()
}
