//! The types of a module's numbers, and a way to hide one from Mesa's optimizer.

use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

/// The specification's numbers for a storage class, a decoration and a built-in variable.
const INPUT: u32 = 1;
const BUILT_IN: u32 = 11;
const WORK_DIM: u32 = 30;

#[derive(Clone, Copy)]
pub struct Number {
    pub ty: Id,
    pub bits: u32,
    /// Of a vector.
    pub len: Option<u32>,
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

/// A zero that is known only at run time: the launch's number of axes, over four.
#[derive(Clone, Copy)]
pub struct Veil {
    work_dim: Id,
}

impl Veil {
    pub fn new(module: &mut Module) -> Self {
        let word = module.declare(op::TYPE_INT, &[], &[32, 0]);
        let (pointer, work_dim) = (module.declare(op::TYPE_POINTER, &[], &[INPUT, word]), module.new_id());
        let declarations = &mut module.declarations;
        declarations.push(Instruction { opcode: op::VARIABLE, operands: vec![pointer, work_dim, INPUT] });
        let types =
            declarations.iter().take_while(|it| !(op::TYPE_VOID..=op::TYPE_POINTER).contains(&it.opcode)).count();
        declarations.insert(types, Instruction { opcode: op::DECORATE, operands: vec![work_dim, BUILT_IN, WORK_DIM] });
        Self { work_dim }
    }

    /// Defines `result` as the same number, of which the optimizer then knows nothing.
    pub fn hide_as(self, module: &mut Module, Number { ty, bits, len }: Number, value: Id, result: Id) {
        let [word, mut integer] = [32, bits].map(|bits| module.declare(op::TYPE_INT, &[], &[bits, 0]));
        let shift = [module.compute(op::LOAD, word, &[self.work_dim]), module.declare(op::CONSTANT, &[word], &[2])];
        let mut zero = module.compute(op::SHIFT_RIGHT_LOGICAL, word, &shift);
        if bits != 32 {
            zero = module.compute(op::U_CONVERT, integer, &[zero]);
        }
        if let Some(len) = len {
            integer = module.declare(op::TYPE_VECTOR, &[], &[integer, len]);
            zero = module.compute(op::COMPOSITE_CONSTRUCT, integer, &vec![zero; len as usize]);
        }
        let bits = module.compute(op::BITCAST, integer, &[value]);
        // With an exclusive or, two hidden numbers could cancel each other's zeros.
        let same = module.compute(op::I_ADD, integer, &[bits, zero]);
        module.code.push(Instruction { opcode: op::BITCAST, operands: vec![ty, result, same] });
    }

    pub fn hide(self, module: &mut Module, number: Number, value: &mut Id) {
        let hidden = module.new_id();
        self.hide_as(module, number, std::mem::replace(value, hidden), hidden);
    }
}
