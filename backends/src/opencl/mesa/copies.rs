//! Mesa does not see that a copy of a struct reads its source, and drops the stores before it. Here it leaves all but the last
//! row zero:
//!
//! ```c
//! for (r = 0; r < 3; r++) { for (t = 0; t < 4; t++) row.at[t] = x[4 * r + t]; rows.at[r] = row; }
//! ```

use super::spirv::{Instruction, Module, op};

const VOLATILE: u32 = 1;

/// If the module has a copy, makes its writes volatile, as those are never dropped.
pub fn keep_their_sources(module: &mut Module) {
    if !module.code.iter().any(|it| matches!(it.opcode, op::COPY_MEMORY | op::COPY_MEMORY_SIZED)) {
        return;
    }
    for Instruction { opcode, operands } in &mut module.code {
        let flags = match *opcode {
            op::STORE | op::COPY_MEMORY => 2,
            op::COPY_MEMORY_SIZED => 3,
            _ => continue,
        };
        operands.resize(operands.len().max(flags + 1), 0);
        operands[flags] |= VOLATILE;
    }
}
