//! Compiles with NVRTC, which needs no driver and no GPU.

use super::{
    nvrtc::{Nvrtc, nvrtcProgram, nvrtcResult},
    signature,
    toolchain::{Card, Toolchain},
};
use crate::{BackendError, BackendResult, CompileOptions, ErrorKind, Signature, loaded::c_string};
use std::{
    ffi::{CStr, CString, c_char},
    ptr::{null, null_mut},
};

/// Machine code, because a driver refuses PTX from an NVRTC newer than itself.
pub struct Cubin {
    /// The ELF file.
    pub bytes: Vec<u8>,
    /// The symbol that [`CompileOptions::instance`] came to, under that name.
    pub(super) instance: Option<Signature>,
}

/// Of two flags that disagree, NVRTC takes the later.
pub(super) fn flags(sm: u32, options: &CompileOptions) -> Vec<String> {
    let architecture = format!("--gpu-architecture=sm_{sm}{}", if options.wgmma { "a" } else { "" });
    let mut flags = vec![&*architecture, "--std=c++17", if options.unoptimized { "-G" } else { "-lineinfo" }];
    match (options.raw, options.fast_math) {
        (true, _) => {}
        (false, true) => flags.extend(["-w", "--use_fast_math"]),
        (false, false) => {
            flags.extend(["-w", "--fmad=false"]);
            flags.extend(match options.rough_division {
                true => ["--prec-div=false", "--prec-sqrt=false"],
                false => ["--prec-div=true", "--prec-sqrt=true"],
            });
            flags.push(if options.flush_subnormals { "--ftz=true" } else { "--ftz=false" });
        }
    }
    flags.into_iter().map(str::to_owned).chain(options.flags.iter().cloned()).collect()
}

/// Compiles generated CUDA C for compute capability `sm` (90 for `sm_90`).
pub fn compile_cubin(source: &str, sm: u32, fast_math: bool) -> BackendResult<Vec<u8>> {
    let options = CompileOptions { fast_math, wgmma: source.contains("\"wgmma."), ..CompileOptions::default() };
    Cubin::compile(source, sm, &options).map(|cubin| cubin.bytes)
}

impl Cubin {
    /// Compiles for compute capability `sm`.
    pub fn compile(source: &str, sm: u32, options: &CompileOptions) -> BackendResult<Self> {
        let Toolchain { nvrtc, sm } = Card::new(sm).toolchain()?;
        let program = NvrtcProgram::new(nvrtc, source, &options.headers)?;
        let instance = options.instance.as_deref().map(c_string).transpose()?;
        if let Some(instance) = &instance {
            // SAFETY: the program is live, and copies the string.
            let status = unsafe { (nvrtc.nvrtcAddNameExpression)(program.raw, instance.as_ptr()) };
            nvrtc.check(status, "nvrtcAddNameExpression")?;
        }
        let bytes = program.compile(sm, options)?;
        Ok(Self { bytes, instance: instance.map(|instance| program.lower(&instance)).transpose()? })
    }

    /// Its kernels, with their names and symbols alone.
    pub fn kernels(&self) -> BackendResult<Vec<Signature>> {
        let mut kernels = signature::kernels_in(&self.bytes)?;
        if let Some(instance) = &self.instance
            && let Some(kernel) = kernels.iter_mut().find(|kernel| kernel.symbol == instance.symbol)
        {
            kernel.name.clone_from(&instance.name);
        }
        Ok(kernels)
    }
}

struct NvrtcProgram {
    nvrtc: &'static Nvrtc,
    raw: nvrtcProgram,
}

impl NvrtcProgram {
    fn new(nvrtc: &'static Nvrtc, source: &str, headers: &[(String, String)]) -> BackendResult<Self> {
        let source = c_string(source)?;
        let names = Strings::new(headers.iter().map(|(name, _)| name))?;
        let texts = Strings::new(headers.iter().map(|(_, text)| text))?;
        let (mut program, name) = (null_mut(), c"kernel.cu".as_ptr());
        // SAFETY: the lists are equally long, and it copies every string.
        let status = unsafe {
            (nvrtc.nvrtcCreateProgram)(&mut program, source.as_ptr(), name, names.count(), texts.list(), names.list())
        };
        nvrtc.check(status, "nvrtcCreateProgram").map(|()| Self { nvrtc, raw: program })
    }

    fn compile(&self, sm: u32, options: &CompileOptions) -> BackendResult<Vec<u8>> {
        let flags = Strings::new(flags(sm, options).iter())?;
        // SAFETY: the program is live, the flags outlive the call, and each getter goes with its own size.
        let cubin = unsafe {
            let status = (self.nvrtc.nvrtcCompileProgram)(self.raw, flags.count(), flags.list());
            if let Err(error) = self.nvrtc.check(status, "nvrtcCompileProgram") {
                let log =
                    self.output(self.nvrtc.nvrtcGetProgramLogSize, self.nvrtc.nvrtcGetProgramLog).unwrap_or_default();
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                return Err(BackendError::new(ErrorKind::Compile, format!("{log}{error} for sm_{sm}")));
            }
            self.output(self.nvrtc.nvrtcGetCUBINSize, self.nvrtc.nvrtcGetCUBIN)?
        };
        if cubin.is_empty() {
            return Err(BackendError::new(ErrorKind::Compile, "error: with these options NVRTC makes no machine code"));
        }
        Ok(cubin)
    }

    /// The program has compiled, with this name expression.
    fn lower(&self, instance: &CStr) -> BackendResult<Signature> {
        let mut symbol = null();
        // SAFETY: the program is live, and owns the string that it points to.
        let symbol = unsafe {
            self.nvrtc.check(
                (self.nvrtc.nvrtcGetLoweredName)(self.raw, instance.as_ptr(), &mut symbol),
                "nvrtcGetLoweredName",
            )?;
            CStr::from_ptr(symbol).to_string_lossy().into_owned()
        };
        Ok(Signature { name: instance.to_string_lossy().into_owned(), symbol, ..Signature::default() })
    }

    /// # Safety
    ///
    /// `get` writes as many bytes as `size` reports.
    unsafe fn output(
        &self,
        size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> BackendResult<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the program is live.
        self.nvrtc.check(unsafe { size(self.raw, &mut len) }, "measuring NVRTC's output")?;
        let mut bytes = vec![0_u8; len];
        if len > 0 {
            // SAFETY: the buffer has the reported size.
            self.nvrtc.check(unsafe { get(self.raw, bytes.as_mut_ptr().cast()) }, "reading NVRTC's output")?;
        }
        Ok(bytes)
    }
}

impl Drop for NvrtcProgram {
    fn drop(&mut self) {
        // SAFETY: the program is live, and this is its last use.
        unsafe { (self.nvrtc.nvrtcDestroyProgram)(&mut self.raw) };
    }
}

/// An array of C strings.
struct Strings {
    pointers: Vec<*const c_char>,
    _owners: Vec<CString>,
}

impl Strings {
    fn new<'a>(texts: impl Iterator<Item = &'a String>) -> BackendResult<Self> {
        let owners = texts.map(|text| c_string(text)).collect::<BackendResult<Vec<_>>>()?;
        Ok(Self { pointers: owners.iter().map(|text| text.as_ptr()).collect(), _owners: owners })
    }

    fn count(&self) -> i32 {
        self.pointers.len() as i32
    }

    fn list(&self) -> *const *const c_char {
        if self.pointers.is_empty() { null() } else { self.pointers.as_ptr() }
    }
}

impl Nvrtc {
    fn check(&self, status: nvrtcResult, action: &str) -> BackendResult<()> {
        if status == nvrtcResult::NVRTC_SUCCESS {
            return Ok(());
        }
        // SAFETY: NVRTC gives a static string for every status, known or not.
        let name = unsafe { CStr::from_ptr((self.nvrtcGetErrorString)(status)) }.to_string_lossy();
        Err(BackendError::new(ErrorKind::Other, format!("{action} failed: {name}")))
    }
}
