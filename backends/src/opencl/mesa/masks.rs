//! With AVX-512, the LLVM behind llvmpipe can get `c ? (x & MASK) | (y & ~MASK) : y` wrong, however that is spelt (its issue 157929).

use super::numbers::{Veil, numbers};
use super::spirv::{Module, op};
use std::collections::HashSet;

/// Their numbers among the instructions of `OpenCL.std`.
const COPYSIGN: u32 = 13;
const FABS: u32 = 23;
const BITSELECT: u32 = 186;

/// Hides the result of whatever can change just some of a number's bits.
pub fn hide(module: &mut Module, veil: Veil) {
    let (numbers, library) = (numbers(module), module.opencl_library());
    let constants = module.declarations.iter().filter(|it| it.opcode == op::CONSTANT);
    let steps: HashSet<_> =
        constants.filter(|it| it.operands.last() != Some(&(1 << 31))).map(|it| it.operands[1]).collect();
    for instruction in std::mem::take(&mut module.code) {
        let can_mask = match (instruction.opcode, &instruction.operands[..]) {
            (op::BITWISE_AND | op::BITWISE_OR | op::BITWISE_XOR | op::F_NEGATE, _) => true,
            (op::SHIFT_RIGHT_LOGICAL | op::SHIFT_RIGHT_ARITHMETIC, _) => true,
            (op::U_DIV | op::S_DIV | op::U_MOD | op::S_REM, _) => true,
            // To add the top bit is to flip it. Any other constant is left in sight, so that loops can be counted.
            (op::I_ADD | op::I_SUB, [_, _, terms @ ..]) => !terms.iter().any(|term| steps.contains(term)),
            (op::EXT_INST, &[_, _, set, COPYSIGN | FABS | BITSELECT, ..]) => Some(set) == library,
            _ => false,
        };
        match &instruction.operands[..] {
            &[ty, result, ref operands @ ..] if can_mask => {
                let masked = module.compute(instruction.opcode, ty, operands);
                veil.hide_as(module, numbers[&ty], masked, result);
            }
            _ => module.code.push(instruction),
        }
    }
}
