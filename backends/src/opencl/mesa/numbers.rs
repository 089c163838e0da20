//! The types of a module's numbers, and a way to hide one from Mesa's optimizer.

use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

#[derive(Clone, Copy)]
pub struct Number {
    pub ty: Id,
    pub bits: u32,
    /// Of a vector.
    len: Option<u32>,
}

/// Each type and each value that is a number, or a vector of them.
pub fn numbers(module: &Module) -> HashMap<Id, Number> {
    let mut numbers = HashMap::<Id, Number>::new();
    for Instruction { opcode, operands } in module.declarations.iter().chain(&module.code) {
        let found = match (*opcode, &operands[..]) {
            (op::TYPE_INT | op::TYPE_FLOAT, &[ty, bits, ..]) => Some((ty, Number { ty, bits, len: None })),
            (op::TYPE_VECTOR, &[ty, of, len]) => numbers.get(&of).map(|&of| (ty, Number { ty, len: Some(len), ..of })),
            // An instruction that defines a value starts with its type and its id.
            (_, &[ty, id, ..]) => numbers.get(&ty).filter(|number| number.ty == ty).map(|&number| (id, number)),
            _ => None,
        };
        numbers.extend(found);
    }
    numbers
}

/// Defines `result` as `(x | 1) + (x & 1) - 1` on the value's bits. Mesa cannot see that this is `x`, but LLVM after it can.
pub fn hide(module: &mut Module, Number { ty, bits, len }: Number, value: Id, result: Id) {
    let mut integer = module.declare(op::TYPE_INT, &[], &[bits, 0]);
    let mut one = module.declare(op::CONSTANT, &[integer], &[1, 0][..bits.div_ceil(32) as usize]);
    if let Some(len) = len {
        integer = module.declare(op::TYPE_VECTOR, &[], &[integer, len]);
        one = module.declare(op::CONSTANT_COMPOSITE, &[integer], &vec![one; len as usize]);
    }
    let x = module.compute(op::BITCAST, integer, &[value]);
    let parts = [op::BITWISE_OR, op::BITWISE_AND].map(|opcode| module.compute(opcode, integer, &[x, one]));
    let sum = module.compute(op::I_ADD, integer, &parts);
    let same = module.compute(op::I_SUB, integer, &[sum, one]);
    module.code.push(Instruction { opcode: op::BITCAST, operands: vec![ty, result, same] });
}
