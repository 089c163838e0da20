//! Where branches choose between a constant and a number that was converted from 8 or 16 bits, Mesa moves the conversion after
//! the choice, and narrows the constant wrongly. With a `char a`, the first of these crashes, and the second gives 15360 for 1:
//!
//! ```c
//! int   n = a < 0 ? a : 1;
//! float x = a < 0 ? a : 1.0f;
//! ```
//!
//! It also cancels the conversions in `(long)(float)n`, rounding and all, and makes `convert_uint_sat(-2.0f)` wrap.

use super::numbers::{Veil, numbers};
use super::spirv::{Instruction, Module, op};
use std::collections::HashMap;

/// Its number among the instructions of `OpenCL.std`.
const FMAX: u32 = 27;

/// Hides the result of each such conversion, and keeps negative floats from one to an unsigned type.
pub fn mend(module: &mut Module, veil: Veil) {
    let (numbers, library, mut renamed) = (numbers(module), module.opencl_library(), HashMap::new());
    let is_narrow = |id| numbers.get(&id).is_some_and(|number| number.bits < 32);
    for mut instruction in std::mem::take(&mut module.code) {
        if let (op::CONVERT_F_TO_U, [.., operand], Some(library)) =
            (instruction.opcode, &mut *instruction.operands, library)
        {
            let ty = numbers[operand].ty;
            let zero = module.declare(op::CONSTANT_NULL, &[ty], &[]);
            *operand = module.compute(op::EXT_INST, ty, &[library, FMAX, *operand, zero]);
        }
        let Instruction { opcode, operands } = &instruction;
        let is_at_risk = |operand| match *opcode {
            op::S_CONVERT => is_narrow(operand),
            _ => [op::CONVERT_F_TO_U, op::CONVERT_F_TO_S, op::CONVERT_S_TO_F, op::CONVERT_U_TO_F].contains(opcode),
        };
        match operands[..] {
            [ty, result, operand] if is_at_risk(operand) && !is_narrow(ty) => {
                let converted = module.compute(*opcode, ty, &[operand]);
                renamed.insert(result, converted);
                veil.hide_as(module, numbers[&ty], converted, result);
            }
            _ => module.code.push(instruction),
        }
    }
    // Rounding and saturation are decorations of the conversion.
    for decoration in module.declarations.iter_mut().filter(|it| it.opcode == op::DECORATE) {
        decoration.operands[0] = *renamed.get(&decoration.operands[0]).unwrap_or(&decoration.operands[0]);
    }
}
