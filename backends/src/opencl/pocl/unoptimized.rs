//! Without optimization, PoCL 7 leaves some built-in functions calling others that it does not link. It reports no error. The
//! launch runs nothing or another kernel, and the process crashes some hundred kernels later, even if it was never launched.

use crate::CompileOptions;

const FLAG: &str = "-cl-opt-disable";
/// Parts of those functions' names.
const UNLINKED: [&str; 2] = ["async_work_group_", "sub_group"];

pub fn is_asked(options: &CompileOptions) -> bool {
    options.unoptimized || options.flags.iter().any(|flag| flag == FLAG)
}

pub fn would_not_load(bitcode: &[u8]) -> bool {
    UNLINKED.iter().any(|name| memchr::memmem::find(bitcode, name.as_bytes()).is_some())
}

pub fn withdrawn(options: &CompileOptions) -> CompileOptions {
    let flags = options.flags.iter().filter(|flag| *flag != FLAG).cloned().collect();
    CompileOptions { unoptimized: false, flags, ..options.clone() }
}
