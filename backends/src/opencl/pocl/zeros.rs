//! An old LLVM takes `x < 0.0f ? -0.0f : x` for a maximum and rewrites its test as `x <= 0.0f`, which gives the other zero. The
//! optimizer makes such choices of code that has no negative zero, as of `if (x >= 0) y -= x`.

pub const MENDED_IN_LLVM: u32 = 16;

/// It leaves alone a comparison that may trap, but then vectorizes no float arithmetic.
pub const STRICT: &str = "#pragma clang fp exceptions(maytrap)\n#line 1\n";

const IGNORING_SIGNS: [&str; 3] = ["-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math"];

pub fn have_signs(flags: &[String]) -> bool {
    !flags.iter().any(|flag| IGNORING_SIGNS.contains(&&**flag))
}

/// In the bitcode of a [strict](STRICT) source, `<` and its like are calls, and so have a name.
pub fn orders_floats(bitcode: &[u8]) -> bool {
    memchr::memmem::find(bitcode, b"llvm.experimental.constrained.fcmps").is_some()
}
