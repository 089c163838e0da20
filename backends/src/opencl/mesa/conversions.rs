//! Where branches choose between a constant and a number that was converted from 8 or 16 bits, Mesa moves the conversion after
//! the choice, and narrows the constant wrongly. With a `char a`, the first of these crashes, and the second gives 15360 for 1:
//!
//! ```c
//! int   n = a < 0 ? a : 1;
//! float x = a < 0 ? a : 1.0f;
//! ```
//!
//! It also cancels the conversions in `(long)(float)n`, rounding and all.

use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

#[derive(Clone, Copy)]
struct Number {
    bits: u32,
    /// Of a vector.
    len: Option<u32>,
}

/// Passes the result of each such conversion through an identity that Mesa cannot see through.
pub fn hide_from_phis(module: &mut Module) {
    // Of each type and value that is a number.
    let mut numbers = HashMap::<Id, Number>::new();
    for Instruction { opcode, operands } in module.declarations.iter().chain(&module.code) {
        let found = match (*opcode, &operands[..]) {
            (op::TYPE_INT | op::TYPE_FLOAT, &[id, bits, ..]) => Some((id, Number { bits, len: None })),
            (op::TYPE_VECTOR, &[id, of, len]) => numbers.get(&of).map(|&of| (id, Number { len: Some(len), ..of })),
            // An instruction that defines a value starts with its type and its id.
            (_, &[ty, id, ..]) => numbers.get(&ty).filter(|_| !numbers.contains_key(&id)).map(|&number| (id, number)),
            _ => None,
        };
        numbers.extend(found);
    }

    let mut renamed = HashMap::new();
    for instruction in std::mem::take(&mut module.code) {
        let is_narrow = |id| numbers.get(&id).is_some_and(|number| number.bits < 32);
        let (opcode, ty, result, operand) = match (instruction.opcode, &instruction.operands[..]) {
            (op::S_CONVERT, &[ty, result, operand]) if is_narrow(operand) && !is_narrow(ty) => {
                (op::S_CONVERT, ty, result, operand)
            }
            (
                opcode @ (op::CONVERT_F_TO_U | op::CONVERT_F_TO_S | op::CONVERT_S_TO_F | op::CONVERT_U_TO_F),
                &[ty, result, operand],
            ) if !is_narrow(ty) => (opcode, ty, result, operand),
            _ => {
                module.code.push(instruction);
                continue;
            }
        };
        let converted = compute(module, opcode, ty, &[operand]);
        renamed.insert(result, converted);
        identity(module, (ty, numbers[&ty]), converted, result);
    }
    // Rounding and saturation are decorations of the conversion.
    for decoration in module.declarations.iter_mut().filter(|it| it.opcode == op::DECORATE) {
        decoration.operands[0] = *renamed.get(&decoration.operands[0]).unwrap_or(&decoration.operands[0]);
    }
}

fn compute(module: &mut Module, opcode: u16, ty: Id, arguments: &[Id]) -> Id {
    let id = module.new_id();
    module.code.push(Instruction { opcode, operands: [&[ty, id], arguments].concat() });
    id
}

/// Defines `result` as `(x | 1) + (x & 1) - 1` on the value's bits, which LLVM later makes `x` again.
fn identity(module: &mut Module, (ty, Number { bits, len }): (Id, Number), value: Id, result: Id) {
    let mut integer = module.declare(op::TYPE_INT, &[], &[bits, 0]);
    let mut one = module.declare(op::CONSTANT, &[integer], &[1, 0][..bits as usize / 32]);
    if let Some(len) = len {
        integer = module.declare(op::TYPE_VECTOR, &[], &[integer, len]);
        one = module.declare(op::CONSTANT_COMPOSITE, &[integer], &vec![one; len as usize]);
    }
    let x = compute(module, op::BITCAST, integer, &[value]);
    let parts = [op::BITWISE_OR, op::BITWISE_AND].map(|opcode| compute(module, opcode, integer, &[x, one]));
    let sum = compute(module, op::I_ADD, integer, &parts);
    let same = compute(module, op::I_SUB, integer, &[sum, one]);
    module.code.push(Instruction { opcode: op::BITCAST, operands: vec![ty, result, same] });
}
