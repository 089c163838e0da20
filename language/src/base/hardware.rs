//! Facts of NVIDIA's GPUs that the language shows on every device, so that a kernel means the same on all.

/// The number of threads in a subgroup, on every backend.
pub const SUBGROUP_SIZE: usize = 32;

/// The bytes of shared memory that take one of each bank.
pub const BANK_ROW_BYTES: usize = 128;

/// After eight rows of banks a swizzle starts over. `wgmma` swizzles addresses, so its tiles start at a multiple of that.
pub const SWIZZLE_PERIOD_BYTES: usize = 8 * BANK_ROW_BYTES;

/// How many elements of this size a swizzle moves together: those that four lanes load.
pub fn swizzled_piece(size: usize) -> usize {
    (16 / size).max(4)
}

/// What an asynchronous copy's addresses must be multiples of. It is 1 for a size that no GPU copies in the background.
pub fn copy_alignment(bytes: usize) -> usize {
    if matches!(bytes, 4 | 8 | 16) { bytes } else { 1 }
}

/// Which threads must reach an operation together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Subgroup,
    Group,
}
