//! With AVX-512, LLVM can make `c ? (x & MASK) | (y & ~MASK) : y` one masked `vpternlog` with the wrong table (its issue
//! 157929). It may then swap the operands, so a wrong table cannot be told from a right one.

use super::Cure;

/// PoCL 7 gives a kernel the features of the first function that it calls, and its own have AVX-512. So a kernel that asks
/// where it is calls one of ours.
pub const WITHOUT_AVX_512: Cure = [
    r#"#pragma clang attribute push(__attribute__((target("no-avx512f"))), apply_to = function)
__attribute__((noinline, optnone)) uint _ambidex_first_call(void) { return 0; }
#define get_global_id(axis) (_ambidex_first_call(), get_global_id(axis))
#define get_local_id(axis) (_ambidex_first_call(), get_local_id(axis))
#define get_group_id(axis) (_ambidex_first_call(), get_group_id(axis))
#line 1
"#,
    "\n\n#pragma clang attribute pop\n",
];

pub const REFUSAL: &str = "error: the source has a choice like `c ? (x & MASK) | (y & ~MASK) : y`, which this driver may get \
    wrong with AVX-512. It could not be built without that, as when a built-in function is given a vector of 512 bits, or is \
    called before `get_global_id`. Read the mask from an argument, or set POCL_LLVM_CPU_NAME=haswell and \
    POCL_KERNELLIB_NAME=avx2";

const EVEX: u8 = 0x62;
const VPTERNLOG: u8 = 0x25;
/// The tables in which the second or third operand chooses, bit by bit, between the other two.
const MERGES: [u8; 4] = [0xb8, 0xd8, 0xe2, 0xe4];

/// It tries every offset, and so needs to decode no other instruction.
pub fn has_a_masked_merge(code: &[u8]) -> bool {
    memchr::memchr_iter(EVEX, code).filter_map(|at| masked_table(&code[at + 1..])).any(|table| MERGES.contains(&table))
}

/// The table, if these bytes after an EVEX prefix's first are a `vpternlog` that leaves the lanes outside a mask as they are.
fn masked_table(instruction: &[u8]) -> Option<u8> {
    let &[map, prefix, mask, VPTERNLOG, mod_rm, ref rest @ ..] = instruction else { return None };
    let (is_66_0f3a, keeps_lanes) = (map & 7 == 3 && prefix & 7 == 5, mask & 7 != 0 && mask >> 7 == 0);
    let (mode, register) = (mod_rm >> 6, mod_rm & 7);
    let has_sib = mode != 3 && register == 4;
    let displacement = match (mode, if has_sib { rest.first()? & 7 } else { register }) {
        (0, 5) | (2, _) => 4,
        (1, _) => 1,
        _ => 0,
    };
    rest.get(usize::from(has_sib) + displacement).copied().filter(|_| is_66_0f3a && keeps_lanes)
}

#[cfg(test)]
mod tests {
    use super::has_a_masked_merge;

    #[test]
    fn a_merge_is_found_in_every_form_of_address() {
        let merges: [&[u8]; 7] = [
            b"\x62\xf3\x6d\x39\x25\x1d\xd9\x0e\x00\x00\xb8",     // 0xed9(%rip){1to8}
            b"\x62\x23\xed\x4f\x25\xfc\xe4",                     // %zmm20
            b"\x62\xf3\x6d\x09\x25\x18\xd8",                     // (%rax)
            b"\x62\xf3\x6d\x4a\x25\x5c\x24\x01\xe2",             // 64(%rsp)
            b"\x62\xf3\x6d\x4a\x25\x9d\x04\x00\x00\x00\xe2",     // 4(%rbp)
            b"\x62\xf3\x6d\x4a\x25\x1c\x85\x08\x00\x00\x00\xe2", // 8(,%rax,4)
            b"\x62\xf3\x6d\x4a\x25\x1c\x86\xe2",                 // (%rsi,%rax,4)
        ];
        for merge in merges {
            assert!(has_a_masked_merge(&[b"\x62\x90", merge, b"\xc3"].concat()), "{merge:x?}");
            assert!(!has_a_masked_merge(&merge[..merge.len() - 1]), "{merge:x?}");
        }
    }

    #[test]
    fn no_mask_a_zeroing_one_or_another_table_is_harmless() {
        let others = b"\x62\xf3\x6d\x48\x25\xdc\xe2 \x62\xf3\x6d\xca\x25\xdc\xe2 \x62\xf3\x6d\x4a\x25\xdc\xff";
        assert!(!has_a_masked_merge(others));
    }
}
