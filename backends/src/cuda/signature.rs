//! Lists a cubin's kernels, and asks the driver about them.

use super::error::call;
use crate::{BackendError, BackendResult, ErrorKind, Parameter, Signature};
use cpp_demangle::{DemangleOptions, Symbol};
use cudarc::driver::sys::{
    self as driver, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, CUfunction,
    CUfunction_attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CUresult,
};
use object::{Endianness, Object, ObjectSymbol, SymbolKind, read::elf::ElfFile64};

/// The bit of a symbol's `st_other` that tells a kernel from a device function.
const ENTRY: u8 = 0x10;

/// Gives each kernel its name and symbol.
pub(super) fn kernels_in(cubin: &[u8]) -> BackendResult<Vec<Signature>> {
    let unreadable = |error| BackendError::new(ErrorKind::Other, format!("cannot read NVRTC's cubin: {error}"));
    let file = ElfFile64::<Endianness>::parse(cubin).map_err(unreadable)?;
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && !symbol.is_undefined());
    let kernels = functions.filter(|symbol| symbol.elf_symbol().st_other.0 & ENTRY != 0);
    let signatures = kernels.map(|symbol| {
        let symbol = symbol.name().map_err(unreadable)?.to_owned();
        Ok(Signature { name: plain_name(&symbol).unwrap_or_else(|| symbol.clone()), symbol, ..Signature::default() })
    });
    signatures.collect()
}

/// The name in a mangled symbol, with its namespaces. A template's instance has none, as it has many spellings.
fn plain_name(symbol: &str) -> Option<String> {
    let options = DemangleOptions::new().no_params().no_return_type();
    let name = Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?.demangle_with_options(&options).ok()?;
    // Source text has no name for an anonymous namespace.
    (!name.contains('<')).then(|| name.replace("(anonymous namespace)::", ""))
}

/// # Safety
///
/// The function is loaded, and its context is bound.
pub(super) unsafe fn complete(signature: &mut Signature, function: CUfunction) -> BackendResult<()> {
    let (mut device, mut most, mut declared) = (0, 0, 0);
    // SAFETY: the function is loaded, and each call writes one integer.
    unsafe {
        call!(cuCtxGetDevice(&mut device))?;
        call!(cuDeviceGetAttribute(&mut most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device))?;
        call!(cuFuncGetAttribute(&mut declared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function))?;
        signature.parameters = parameters(function);
    }
    signature.shared_bytes = (most - declared).max(0) as usize;
    Ok(())
}

/// Drivers tell from CUDA 12.4 on.
///
/// # Safety
///
/// The function is loaded, and its context is bound.
unsafe fn parameters(function: CUfunction) -> Option<Vec<Parameter>> {
    // SAFETY: the driver is loaded, and the symbol is not called.
    unsafe { driver::culib().get::<*const ()>(b"cuFuncGetParamInfo") }.ok()?;
    let mut parameters = Vec::new();
    loop {
        let (mut offset, mut bytes) = (0, 0);
        // SAFETY: the driver has the function, checks the index, and writes two sizes.
        match unsafe { driver::cuFuncGetParamInfo(function, parameters.len(), &mut offset, &mut bytes) } {
            CUresult::CUDA_SUCCESS => parameters.push(Parameter { bytes: Some(bytes), ..Parameter::default() }),
            CUresult::CUDA_ERROR_INVALID_VALUE => return Some(parameters),
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::plain_name;

    #[test]
    fn only_a_plain_function_has_a_plain_name() {
        let named = ["_Z5relaxP4Node", "_ZL5relaxv", "_Z5relax4Node", "_ZN12_GLOBAL__N_15relaxEPi"];
        assert_eq!(named.map(|symbol| plain_name(symbol).unwrap()), ["relax"; 4]);
        assert_eq!(plain_name("_ZN1a2bc5relaxEPi").unwrap(), "a::bc::relax");
        for symbol in ["relax", "_Z1rIfEvPT_", "_ZN1a1rIfEEvPT_", "_Z", "_ZNE", "_Z9r"] {
            assert_eq!(plain_name(symbol), None, "{symbol}");
        }
    }
}
