//! How deep a module's branches nest, once Mesa has inlined its calls and made each jump a branch around all that it skips.

use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

/// A function's blocks stand in the order of its source.
#[derive(Default)]
struct Block {
    /// The blocks that it may go on to. A return goes past the last.
    targets: Vec<usize>,
    callees: Vec<Id>,
}

pub fn depth(module: &Module) -> usize {
    let functions = module.code.split(|it| it.opcode == op::FUNCTION_END);
    let functions: HashMap<_, _> =
        functions.filter_map(|code| Some((*code.first()?.operands.get(1)?, blocks(code)))).collect();
    let mut known = HashMap::new();
    functions.keys().map(|&function| depth_of(function, &functions, &mut known)).max().unwrap_or(0)
}

fn blocks(code: &[Instruction]) -> Vec<Block> {
    let labels = code.iter().filter(|it| it.opcode == op::LABEL).map(|it| it.operands[0]);
    let places: HashMap<Id, usize> = labels.zip(0..).collect();
    let block = |code: &[Instruction]| {
        let callees = code.iter().filter(|it| it.opcode == op::FUNCTION_CALL).map(|it| it.operands[2]).collect();
        let labels: Vec<_> = match code.last().map(|last| (last.opcode, &last.operands[..])) {
            Some((op::BRANCH, labels)) => labels.to_vec(),
            Some((op::BRANCH_CONDITIONAL, operands)) => operands[1..3].to_vec(),
            // After the selector and the default, each case is a value of one or two words, and a label.
            Some((op::SWITCH, operands)) => {
                let labels = |step| operands[1..].iter().step_by(step).copied();
                labels(if labels(2).all(|id| places.contains_key(&id)) { 2 } else { 3 }).collect()
            }
            _ => return Block { targets: vec![places.len()], callees },
        };
        let mut targets: Vec<_> = labels.iter().map(|label| places[label]).collect();
        targets.sort_unstable();
        targets.dedup();
        Block { targets, callees }
    };
    let mut blocks: Vec<_> = code.split(|it| it.opcode == op::LABEL).skip(1).map(block).collect();
    // A jump back skips the rest of its loop, which ends with the last such jump.
    let mut ends = HashMap::new();
    for (at, block) in blocks.iter_mut().enumerate().rev() {
        for target in block.targets.iter_mut().filter(|target| **target <= at) {
            *target = *ends.entry(*target).or_insert(at + 1);
        }
    }
    blocks
}

fn depth_of(function: Id, functions: &HashMap<Id, Vec<Block>>, known: &mut HashMap<Id, usize>) -> usize {
    if let Some(&depth) = known.get(&function) {
        return depth;
    }
    // The driver refuses recursion itself.
    known.insert(function, 0);
    let blocks = functions.get(&function).map_or(&[][..], Vec::as_slice);
    // The block at which each open branch closes. A jump past that keeps it open.
    let (mut open, mut deepest) = (Vec::<usize>::new(), 0);
    for (at, Block { targets, callees }) in blocks.iter().enumerate() {
        open.retain(|&close| close > at);
        let called = callees.iter().map(|&callee| depth_of(callee, functions, known)).max().unwrap_or(0);
        let farthest = targets.iter().copied().max().unwrap_or(0);
        deepest = deepest.max(open.len() + called.max(targets.len() - 1));
        open.extend(std::iter::repeat_n(farthest, targets.len() - 1));
        open.iter_mut().for_each(|close| *close = farthest.max(*close));
    }
    known.insert(function, deepest);
    deepest
}
