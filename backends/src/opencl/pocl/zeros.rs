//! An old LLVM takes `x < 0.0f ? -0.0f : x` for a maximum and rewrites its test as `x <= 0.0f`, which gives the other zero.

pub const MENDED_IN_LLVM: u32 = 16;

/// It leaves a comparison alone that may trap.
pub const STRICT_COMPARISONS: &str = "#pragma clang fp exceptions(maytrap)\n#line 1\n";

/// Whether there may be such a constant, in `f32` or `f64`, alone or in a vector.
pub fn has_a_negative_zero(bitcode: &[u8]) -> bool {
    let [single, double] = [31, 63].map(spelling_of_bit);
    bitcode.array_windows().any(|bytes| {
        let bits = u128::from_le_bytes(*bytes);
        (0..8).any(|shift| bits >> shift & single.1 == single.0 || bits >> shift & double.1 == double.0)
    })
}

/// The number with only that bit, and a mask of as many bits as it takes. Bitcode writes a constant five bits at a time
/// from the lowest, each five with a sixth that says whether more follow.
fn spelling_of_bit(bit: u32) -> (u128, u128) {
    let spelling = (0..bit / 5).fold(1 << (bit % 5), |higher, _| higher << 6 | 1 << 5);
    (spelling, (1 << (6 * (bit / 5 + 1))) - 1)
}
