//! Holds back the two vectorizers of Intel's OpenCL for CPUs, the one compiler that has `cl_intel_vec_len_hint`.
//!
//! The first reorders float arithmetic unasked, so that `for (i = 0; i < n; i++) sum = sum + x[i];` has other bits. The
//! second, which runs a group's threads in vector lanes, crashes on some kernels with barriers.

use super::Emitter;
use crate::base::Features;
use crate::ir::{GroupUse, Stmt};

const LOOPS: &str = "#define for _Pragma(\"clang loop vectorize(disable)\") for\n";
const THREADS: &str = "#define __kernel __kernel __attribute__((intel_vec_len_hint(1)))\n";

impl Emitter<'_> {
    pub(super) fn vectorizer_restraints(&self) -> String {
        if self.target.has(Features::NVIDIA_COMPILER) {
            return String::new();
        }
        let needs = &self.program.needs;
        let loops = if needs.fast_math { "" } else { LOOPS };
        let threads =
            if needs.group_use >= GroupUse::Shared || self.has(Stmt::is_group_operation) { THREADS } else { "" };
        format!("#ifdef cl_intel_vec_len_hint\n{loops}{threads}#endif\n")
    }
}
