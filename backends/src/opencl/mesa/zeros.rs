//! Where an operand is a constant zero, Mesa forgets infinities, NaN and the sign of zero: `x * 0.0f`, `0.0f / x` and `x / 0.0f`
//! are all zero, and `x + 0.0f` is `x`.

use super::fma::FMA;
use super::numbers::{Veil, numbers};
use super::spirv::{Module, op};
use std::collections::HashSet;

/// The numbers of `fma` and `mad` among the instructions of `OpenCL.std`.
const MULTIPLY_ADDS: [u32; 2] = [FMA, 42];

/// Hides each operand of float arithmetic that may turn out to be one.
pub fn hide(module: &mut Module, veil: Veil) {
    let (numbers, library) = (numbers(module), module.opencl_library());
    let constants = module.declarations.iter().filter(|it| it.opcode == op::CONSTANT);
    // Of either sign, in any width.
    let is_zero = |words: &[u32]| words.iter().all(|word| word << 1 == 0 || *word == 1 << 15);
    let others: HashSet<_> = constants.filter(|it| !is_zero(&it.operands[2..])).map(|it| it.operands[1]).collect();
    for mut instruction in std::mem::take(&mut module.code) {
        let operands = match (instruction.opcode, &mut instruction.operands[..]) {
            (op::F_ADD | op::F_SUB | op::F_MUL | op::F_DIV, [_, _, operands @ ..]) => operands,
            (op::EXT_INST, [_, _, set, name, operands @ ..])
                if Some(*set) == library && MULTIPLY_ADDS.contains(name) =>
            {
                operands
            }
            _ => &mut [],
        };
        for operand in operands.iter_mut().filter(|operand| !others.contains(operand)) {
            veil.hide(module, numbers[operand], operand);
        }
        module.code.push(instruction);
    }
}
