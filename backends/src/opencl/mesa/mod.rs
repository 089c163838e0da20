//! Steers programs round the defects of Mesa's optimizer. Its binary is a header and SPIR-V from before that has run, so a
//! program is compiled, mended, and loaded again.

mod blocks;
mod conversions;
mod copies;
mod fma;
mod masks;
mod nesting;
mod numbers;
mod spirv;
mod unrolling;
mod zeros;

use crate::{BackendError, BackendResult, ErrorKind, has_avx_512};
use numbers::Veil;
use spirv::Module;

/// What the branches in a library function may add.
const IN_THE_LIBRARY: usize = 8;

/// The binary to load in place of this one, which is the same if it has no SPIR-V.
///
/// Branches can nest `branch_depth` deep. In a Rust kernel, the emitter has already seen to that, the copies, `fma` and masks.
pub(super) fn mended(binary: &[u8], is_raw: bool, branch_depth: usize) -> BackendResult<Vec<u8>> {
    let Some((header, code)) = spirv::find(binary).map(|start| binary.split_at(start)) else {
        return Ok(binary.to_vec());
    };
    let unreadable = || BackendError::new(ErrorKind::Other, "Mesa's binary has an unknown form, and cannot be mended");
    let mut module = Module::parse(code).ok_or_else(unreadable)?;
    if is_raw {
        let depth = nesting::depth(&module) + IN_THE_LIBRARY;
        if depth > branch_depth {
            let message = format!(
                "error: branches nest {depth} deep, with {IN_THE_LIBRARY} for the built-in functions, and this driver \
                 takes {branch_depth}. Each `case`, `&&` and `||` counts, and so does a `return`, `break` or \
                 `continue` for all that it skips"
            );
            return Err(BackendError::new(ErrorKind::Compile, message));
        }
        copies::keep_their_sources(&mut module);
        fma::add_zero_products(&mut module);
    }
    let (veil, is_llvmpipe) = (Veil::new(&mut module), branch_depth < usize::MAX);
    if is_raw && is_llvmpipe && has_avx_512() {
        masks::hide(&mut module, veil);
    }
    conversions::mend(&mut module, veil);
    zeros::hide(&mut module, veil);
    if is_llvmpipe {
        unrolling::forbid(&mut module, veil);
    }
    module.list_variables();
    let mended = module.to_bytes();
    // The header gives the code's length, at a place that depends on Mesa's version.
    let [old_len, new_len] = [code.len(), mended.len()].map(|len| (len as u32).to_ne_bytes());
    let at = header.windows(old_len.len()).position(|field| field == old_len).ok_or_else(unreadable)?;
    Ok([&header[..at], &new_len, &header[at + new_len.len()..], &mended].concat())
}
