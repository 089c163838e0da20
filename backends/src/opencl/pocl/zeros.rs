//! An old LLVM takes `x < 0.0f ? -0.0f : x` for a maximum and rewrites its test as `x <= 0.0f`, which gives the other zero. The
//! optimizer makes such choices of code that has no negative zero, as of `if (x >= 0) y -= x`.

use super::Cure;
use memchr::memmem;

pub const MENDED_IN_LLVM: u32 = 16;

/// It leaves alone a comparison that may trap, but then vectorizes no float arithmetic. It aborts if such a comparison is
/// wider than the function's vectors.
pub const STRICT: Cure = [
    "#pragma clang fp exceptions(maytrap)
#pragma clang attribute push(__attribute__((min_vector_width(512))), apply_to = function)
#line 1
",
    "\n\n#pragma clang attribute pop\n",
];

pub const REFUSAL: &str = "error: with AVX-512, this driver cannot compare a `double16` and keep the signs of zeros right. The \
    source could not be built without that, as when a built-in function is given a vector of 512 bits or more. Compare halves, \
    or add the option -cl-no-signed-zeros";

const IGNORING_SIGNS: [&str; 3] = ["-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math"];

pub fn have_signs(flags: &[String]) -> bool {
    !flags.iter().any(|flag| IGNORING_SIGNS.contains(&&**flag))
}

/// In the bitcode of a [strict](STRICT) source, `<` and its like are calls, and so have a name.
pub fn orders_floats(bitcode: &[u8]) -> bool {
    memmem::find(bitcode, b"llvm.experimental.constrained.fcmps").is_some()
}

/// That is wider than any register. Without AVX-512 its result is split too, which LLVM can do.
pub fn compares_double16(bitcode: &[u8]) -> bool {
    ["fcmp.v16f64", "fcmps.v16f64"].iter().any(|name| memmem::find(bitcode, name.as_bytes()).is_some())
}
