//! How deep a module's branches nest, once Mesa has inlined its calls and made each jump a branch around all that it skips.

use super::blocks::{Block, blocks, loops};
use super::spirv::{Id, Instruction, Module, op};
use std::collections::HashMap;

pub fn depth(module: &Module) -> usize {
    let id_of = |code: &[Instruction]| code.iter().find(|it| it.opcode == op::FUNCTION).map(|it| it.operands[1]);
    let functions: HashMap<_, _> = module.functions().filter_map(|code| Some((id_of(code)?, blocks(code)))).collect();
    let mut known = HashMap::new();
    functions.keys().map(|&function| depth_of(function, &functions, &mut known)).max().unwrap_or(0)
}

fn depth_of(function: Id, functions: &HashMap<Id, Vec<Block>>, known: &mut HashMap<Id, usize>) -> usize {
    if let Some(&depth) = known.get(&function) {
        return depth;
    }
    // The driver refuses recursion itself.
    known.insert(function, 0);
    let blocks = functions.get(&function).map_or(&[][..], Vec::as_slice);
    // The block at which each open branch closes. A jump past that keeps it open.
    let (mut open, mut deepest, loops) = (Vec::<usize>::new(), 0, loops(blocks));
    for (at, Block { code, targets }) in blocks.iter().enumerate() {
        open.retain(|&close| close > at);
        let callees = code.iter().filter(|it| it.opcode == op::FUNCTION_CALL).map(|it| it.operands[2]);
        let called = callees.map(|callee| depth_of(callee, functions, known)).max().unwrap_or(0);
        // A jump back skips the rest of its loop.
        let farthest = targets.iter().map(|&to| if to <= at { loops[&to] } else { to }).max().unwrap_or(0);
        deepest = deepest.max(open.len() + called.max(targets.len() - 1));
        open.extend(std::iter::repeat_n(farthest, targets.len() - 1));
        open.iter_mut().for_each(|close| *close = farthest.max(*close));
    }
    known.insert(function, deepest);
    deepest
}
