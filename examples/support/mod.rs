//! What several examples share.

/// Changes with any bit of the words, so that two runs can be compared at a glance.
pub fn checksum(words: impl IntoIterator<Item = u32>) -> String {
    let sum = words.into_iter().fold(0_u64, |sum, word| (sum ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    format!("checksum {sum:016x}")
}
