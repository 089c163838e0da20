//! Mesa unrolls a counted loop that has another exit into as many branches, one inside the other. That can take llvmpipe past its
//! depth, and loops within loops take minutes to compile.

use super::blocks::{blocks, loops};
use super::numbers::{Veil, numbers};
use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

/// Hides whatever such a loop may count with.
pub fn forbid(module: &mut Module, veil: Veil) {
    let numbers = numbers(module);
    let mut may_count = module.functions().flat_map(stores_that_may_count).collect::<Vec<_>>().into_iter();
    for mut instruction in std::mem::take(&mut module.code) {
        if instruction.opcode == op::STORE
            && may_count.next() == Some(true)
            && let Some(&number) = numbers.get(&instruction.operands[1])
        {
            veil.hide(module, number, &mut instruction.operands[1]);
        }
        module.code.push(instruction);
    }
}

/// For each store of a function, whether it is in such a loop, and not to a variable that is first written there.
fn stores_that_may_count(function: &[Instruction]) -> Vec<bool> {
    let blocks = blocks(function);
    let mut loops = loops(&blocks);
    loops.retain(|&start, &mut end| {
        blocks[start..end].iter().flat_map(|block| &block.targets).filter(|to| !(start..end).contains(to)).count() > 1
    });
    let variables = function.iter().filter(|it| it.opcode == op::VARIABLE);
    let mut first_written: HashMap<Id, usize> = variables.map(|it| (it.operands[1], usize::MAX)).collect();
    let mut may_count = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let innermost = loops.range(..=at).rev().find(|&(_, &end)| at < end).map(|(&start, _)| start);
        for store in block.code.iter().filter(|it| it.opcode == op::STORE) {
            let first = first_written.get_mut(&store.operands[0]).map(|first| {
                *first = at.min(*first);
                *first
            });
            may_count.push(innermost.is_some_and(|start| first.is_none_or(|first| first < start)));
        }
    }
    may_count
}
