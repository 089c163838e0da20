//! Loads NVRTC, which needs no driver, from the very file that was found.
//!
//! cudarc asks the system's loader by name, so with its functions an installed toolkit would hide `AMBIDEX_NVRTC`.
#![expect(non_snake_case, reason = "the functions keep NVRTC's names")]

use super::search;
use crate::loaded;
pub(super) use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    ffi::{c_char, c_int},
    fmt,
    path::{Path, PathBuf},
};

macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {
        /// One NVRTC, loaded for good. A process may have several, for cards of different ages.
        pub(super) struct Nvrtc {
            pub(super) file: PathBuf,
            $(pub(super) $name: unsafe extern "C" fn($($argument: $type),*) -> $answer,)*
        }

        impl Nvrtc {
            fn bind(file: &Path, library: &'static libloading::Library) -> Result<Self, String> {
                let lacks = |name| format!("it lacks {name}, which NVRTC has from 11.2 on");
                Ok(Self {
                    file: file.to_owned(),
                    // SAFETY: the signature is that of `nvrtc.h`, and the library is never unloaded.
                    $($name: *unsafe { library.get(stringify!($name)) }.map_err(|_| lacks(stringify!($name)))?,)*
                })
            }
        }
    };
}

functions! {
    nvrtcVersion(major: *mut c_int, minor: *mut c_int) -> nvrtcResult;
    nvrtcGetNumSupportedArchs(count: *mut c_int) -> nvrtcResult;
    nvrtcGetSupportedArchs(list: *mut c_int) -> nvrtcResult;
    nvrtcGetErrorString(status: nvrtcResult) -> *const c_char;
    nvrtcCreateProgram(
        program: *mut nvrtcProgram,
        source: *const c_char,
        name: *const c_char,
        header_count: c_int,
        headers: *const *const c_char,
        header_names: *const *const c_char
    ) -> nvrtcResult;
    nvrtcDestroyProgram(program: *mut nvrtcProgram) -> nvrtcResult;
    nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: *const *const c_char) -> nvrtcResult;
    nvrtcGetProgramLogSize(program: nvrtcProgram, size: *mut usize) -> nvrtcResult;
    nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char) -> nvrtcResult;
    nvrtcAddNameExpression(program: nvrtcProgram, expression: *const c_char) -> nvrtcResult;
    nvrtcGetLoweredName(program: nvrtcProgram, expression: *const c_char, symbol: *mut *const c_char) -> nvrtcResult;
    nvrtcGetCUBINSize(program: nvrtcProgram, size: *mut usize) -> nvrtcResult;
    nvrtcGetCUBIN(program: nvrtcProgram, cubin: *mut c_char) -> nvrtcResult;
}

impl Nvrtc {
    /// The error names the file and the reason.
    pub(super) fn load(file: &Path) -> Result<&'static Self, String> {
        static LOADED: Mutex<BTreeMap<PathBuf, Result<&Nvrtc, String>>> = Mutex::new(BTreeMap::new());
        let load = || {
            // NVRTC asks for its builtins by name when it first compiles, and says so then if they did not load.
            // SAFETY: loading NVIDIA's libraries runs only their initializers, and the user vouches for where they are.
            let library = unsafe {
                search::builtins(file).for_each(|builtins| drop(loaded::load(&builtins)));
                loaded::load(file)
            };
            let nvrtc = library.and_then(|library| Self::bind(file, library));
            nvrtc
                .map(|nvrtc| &*Box::leak(Box::new(nvrtc)))
                .map_err(|reason| format!("{} cannot be used: {reason}", file.display()))
        };
        LOADED.lock().entry(file.to_owned()).or_insert_with(load).clone()
    }

    pub(super) fn version(&self) -> (u32, u32) {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: it writes two integers.
        unsafe { (self.nvrtcVersion)(&mut major, &mut minor) };
        (major as u32, minor as u32)
    }

    /// The compute capabilities that it compiles for. It would report any other as a bad option.
    pub(super) fn targets(&self) -> Vec<u32> {
        let mut count = 0;
        // SAFETY: it writes one integer, and then as many as that said.
        unsafe {
            (self.nvrtcGetNumSupportedArchs)(&mut count);
            let mut targets = vec![0_u32; count as usize];
            (self.nvrtcGetSupportedArchs)(targets.as_mut_ptr().cast());
            targets
        }
    }
}

impl fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.version();
        write!(f, "NVRTC {major}.{minor} ({})", self.file.display())
    }
}
