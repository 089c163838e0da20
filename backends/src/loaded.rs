//! What calling any driver needs: its library, C's strings, and somewhere to put a failure that nobody can act on.

use crate::{BackendError, BackendResult, ErrorKind};
use libloading::Library;
use std::{
    error::Error,
    ffi::{CString, c_void},
    path::{Path, PathBuf},
};

/// The file that holds this code, with links resolved, since drivers carry their version in the real name.
#[cfg(unix)]
pub(crate) fn file_of(code: *const c_void) -> Option<PathBuf> {
    use std::{
        ffi::{CStr, OsStr},
        os::unix::ffi::OsStrExt,
    };
    // SAFETY: the record is all pointers, so it may be zeroed, and `dladdr` only compares the address. The name lasts
    // as long as the library, and ours are never unloaded.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(code, &mut found) == 0 || found.dli_fname.is_null() {
            return None;
        }
        CStr::from_ptr(found.dli_fname)
    };
    let path = PathBuf::from(OsStr::from_bytes(name.to_bytes()));
    Some(path.canonicalize().unwrap_or(path))
}

#[cfg(not(unix))]
pub(crate) fn file_of(_: *const c_void) -> Option<PathBuf> {
    None
}

/// Loads a library for good, as drivers leave threads and exit handlers behind. The error is the system's reason.
///
/// # Safety
///
/// The library's initializers are sound to run.
pub(crate) unsafe fn load(name: &Path) -> Result<&'static Library, String> {
    // SAFETY: the caller vouches for the initializers, and the finalizers run only at exit.
    match unsafe { Library::new(name) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

pub(crate) fn c_string(text: &str) -> BackendResult<CString> {
    CString::new(text).map_err(|error| BackendError::new(ErrorKind::Compile, error.to_string()))
}

pub(crate) fn log_failure(result: BackendResult<()>) {
    _ = result.inspect_err(|error| tracing::debug!("{error}"));
}
