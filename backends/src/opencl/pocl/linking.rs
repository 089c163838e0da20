//! PoCL 7 can leave a call of `get_local_id` or its like in a kernel, with nothing to link it to. It reports no error. The
//! launch runs nothing or another kernel, and the process can crash some hundred kernels later.
//!
//! Without optimization that happens in `async_work_group_copy`, the functions of subgroups, and any helper that is not
//! `static`.

use super::Binary;
use crate::{BackendError, BackendResult, CompileOptions, ErrorKind};

/// The first version that is not known to be free of it.
pub const FAILS_SINCE: u32 = 4;

pub fn optimized(options: &CompileOptions) -> CompileOptions {
    let flags = options.flags.iter().filter(|flag| *flag != "-cl-opt-disable").cloned().collect();
    CompileOptions { unoptimized: false, flags, ..options.clone() }
}

/// For any other cause. This is too late to rule out the crash.
pub(super) fn refuse_unlinked(binary: &Binary) -> BackendResult<()> {
    // Built-in functions are overloaded, and so have mangled names. The C library's do not.
    let Some(symbol) = binary.undefined_symbols().into_iter().find(|name| name.starts_with("_Z")) else {
        return Ok(());
    };
    let message =
        format!("error: this driver left its own function `{symbol}` out of the kernel, which it then would not run");
    Err(BackendError::new(ErrorKind::Compile, message))
}
