//! The control flow of a function, whose blocks stand in the order of its source.

use super::spirv::{Id, Instruction, op};
use std::collections::{BTreeMap, HashMap};

pub struct Block<'a> {
    pub code: &'a [Instruction],
    /// The blocks that it may go on to, in order. A return goes past the last.
    pub targets: Vec<usize>,
}

pub fn blocks(function: &[Instruction]) -> Vec<Block<'_>> {
    let labels = function.iter().filter(|it| it.opcode == op::LABEL).map(|it| it.operands[0]);
    let places: HashMap<Id, usize> = labels.zip(0..).collect();
    let block = |code| {
        let labels: Vec<_> = match <[Instruction]>::last(code).map(|last| (last.opcode, &last.operands[..])) {
            Some((op::BRANCH, labels)) => labels.to_vec(),
            Some((op::BRANCH_CONDITIONAL, operands)) => operands[1..3].to_vec(),
            // After the selector and the default, each case is a value of one or two words, and a label.
            Some((op::SWITCH, operands)) => {
                let labels = |step| operands[1..].iter().step_by(step).copied();
                labels(if labels(2).all(|id| places.contains_key(&id)) { 2 } else { 3 }).collect()
            }
            _ => return Block { code, targets: vec![places.len()] },
        };
        let mut targets: Vec<_> = labels.iter().map(|label| places[label]).collect();
        targets.sort_unstable();
        targets.dedup();
        Block { code, targets }
    };
    function.split(|it| it.opcode == op::LABEL).skip(1).map(block).collect()
}

/// The first block of each loop, and the one after the last that jumps back to it.
pub fn loops(blocks: &[Block]) -> BTreeMap<usize, usize> {
    let jumps =
        blocks.iter().enumerate().flat_map(|(at, block)| block.targets.iter().map(move |&target| (target, at + 1)));
    jumps.filter(|(target, next)| target < next).collect()
}
