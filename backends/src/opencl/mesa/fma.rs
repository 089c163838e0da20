//! Where the hardware has no `fma`, Mesa's library skips an addend of zero, and so makes `fma(-0.0f, 1.0f, 0.0f)` negative.

use super::numbers::{Number, numbers};
use super::spirv::{Instruction, Module, op};

/// Its number among the instructions of `OpenCL.std`.
pub const FMA: u32 = 26;

/// Has a product with a factor of zero, which is exact, added in the plain way.
pub fn add_zero_products(module: &mut Module) {
    let (numbers, library) = (numbers(module), module.opencl_library());
    for instruction in std::mem::take(&mut module.code) {
        match (instruction.opcode, &instruction.operands[..]) {
            (op::EXT_INST, &[ty, result, set, FMA, a, b, c]) if Some(set) == library => {
                let (Number { len, .. }, mut mask) = (numbers[&ty], module.declare(op::TYPE_BOOL, &[], &[]));
                if let Some(len) = len {
                    mask = module.declare(op::TYPE_VECTOR, &[], &[mask, len]);
                }
                let zero = module.declare(op::CONSTANT_NULL, &[ty], &[]);
                let are_zero = [a, b].map(|factor| module.compute(op::F_ORD_EQUAL, mask, &[factor, zero]));
                let is_exact = module.compute(op::LOGICAL_OR, mask, &are_zero);
                let product = module.compute(op::F_MUL, ty, &[a, b]);
                let plain = module.compute(op::F_ADD, ty, &[product, c]);
                let fused = module.compute(op::EXT_INST, ty, &[set, FMA, a, b, c]);
                module
                    .code
                    .push(Instruction { opcode: op::SELECT, operands: vec![ty, result, is_exact, plain, fused] });
            }
            _ => module.code.push(instruction),
        }
    }
}
