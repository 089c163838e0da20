//! Lets a kernel use the vector instructions of the CPU that it runs on, whatever the program was built for.
//!
//! In an optimized build its code is compiled twice. Rust fuses no arithmetic by itself, so both copies give the same bits.
//! A large helper that is not marked `#[inline(always)]` keeps to the program's own instructions.

/// `run` must be inlined, for its code to take on the features.
#[inline(always)]
pub fn with_the_best_instructions(run: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if const { !cfg!(debug_assertions) && !cfg!(all(target_feature = "avx2", target_feature = "fma")) } {
        // SAFETY: the CPU has those features.
        return if *x86::IS_HASWELL { unsafe { x86::on_haswell(run) } } else { x86::on_any(run) };
    }
    run()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::is_x86_feature_detected as has;
    use std::sync::LazyLock;

    /// Or later.
    pub static IS_HASWELL: LazyLock<bool> = LazyLock::new(|| {
        has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")
    });

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    pub fn on_haswell(run: impl FnOnce()) {
        run()
    }

    #[cold]
    #[inline(never)]
    pub fn on_any(run: impl FnOnce()) {
        run()
    }
}
