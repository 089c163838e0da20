//! A SPIR-V module as a list of instructions. It needs no grammar, and so keeps whatever a later Mesa may write.

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
/// The word of the header that is greater than every id.
const BOUND: usize = 3;

/// Opcodes, by the specification's names.
pub mod op {
    pub const EXT_INST_IMPORT: u16 = 11;
    pub const EXT_INST: u16 = 12;
    pub const ENTRY_POINT: u16 = 15;
    pub const TYPE_VOID: u16 = 19;
    pub const TYPE_BOOL: u16 = 20;
    pub const TYPE_INT: u16 = 21;
    pub const TYPE_FLOAT: u16 = 22;
    pub const TYPE_VECTOR: u16 = 23;
    pub const TYPE_POINTER: u16 = 32;
    pub const CONSTANT: u16 = 43;
    pub const CONSTANT_NULL: u16 = 46;
    pub const FUNCTION: u16 = 54;
    pub const FUNCTION_END: u16 = 56;
    pub const FUNCTION_CALL: u16 = 57;
    pub const VARIABLE: u16 = 59;
    pub const LOAD: u16 = 61;
    pub const STORE: u16 = 62;
    pub const COPY_MEMORY: u16 = 63;
    pub const COPY_MEMORY_SIZED: u16 = 64;
    pub const DECORATE: u16 = 71;
    pub const COMPOSITE_CONSTRUCT: u16 = 80;
    pub const CONVERT_F_TO_U: u16 = 109;
    pub const CONVERT_F_TO_S: u16 = 110;
    pub const CONVERT_S_TO_F: u16 = 111;
    pub const CONVERT_U_TO_F: u16 = 112;
    pub const U_CONVERT: u16 = 113;
    pub const S_CONVERT: u16 = 114;
    pub const BITCAST: u16 = 124;
    pub const F_NEGATE: u16 = 127;
    pub const I_ADD: u16 = 128;
    pub const F_ADD: u16 = 129;
    pub const I_SUB: u16 = 130;
    pub const F_SUB: u16 = 131;
    pub const F_MUL: u16 = 133;
    pub const U_DIV: u16 = 134;
    pub const S_DIV: u16 = 135;
    pub const F_DIV: u16 = 136;
    pub const U_MOD: u16 = 137;
    pub const S_REM: u16 = 138;
    pub const LOGICAL_OR: u16 = 166;
    pub const SELECT: u16 = 169;
    pub const F_ORD_EQUAL: u16 = 180;
    pub const SHIFT_RIGHT_LOGICAL: u16 = 194;
    pub const SHIFT_RIGHT_ARITHMETIC: u16 = 195;
    pub const BITWISE_OR: u16 = 197;
    pub const BITWISE_XOR: u16 = 198;
    pub const BITWISE_AND: u16 = 199;
    pub const LABEL: u16 = 248;
    pub const BRANCH: u16 = 249;
    pub const BRANCH_CONDITIONAL: u16 = 250;
    pub const SWITCH: u16 = 251;
}

pub type Id = u32;

pub struct Instruction {
    pub opcode: u16,
    pub operands: Vec<u32>,
}

pub struct Module {
    header: [u32; HEADER_WORDS],
    /// All that comes before the first function.
    pub declarations: Vec<Instruction>,
    pub code: Vec<Instruction>,
}

/// Where a module starts among some bytes.
pub fn find(bytes: &[u8]) -> Option<usize> {
    bytes.windows(size_of_val(&MAGIC)).position(|word| word == MAGIC.to_ne_bytes())
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (words, []) = bytes.as_chunks() else { return None };
        let words: Vec<_> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
        let ((&header, mut rest), mut declarations) = (words.split_first_chunk()?, Vec::new());
        while let Some(first) = rest.first() {
            let (own, later) = rest.split_at_checked((first >> 16) as usize)?;
            declarations.push(Instruction { opcode: *first as u16, operands: own.get(1..)?.to_vec() });
            rest = later;
        }
        let code = declarations.split_off(declarations.iter().take_while(|it| it.opcode != op::FUNCTION).count());
        Some(Self { header, declarations, code })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.declarations.iter().chain(&self.code).flat_map(|Instruction { opcode, operands }| {
            [(operands.len() as u32 + 1) << 16 | u32::from(*opcode)].into_iter().chain(operands.iter().copied())
        });
        self.header.into_iter().chain(body).flat_map(u32::to_ne_bytes).collect()
    }

    /// The instructions of each, without its end.
    pub fn functions(&self) -> impl Iterator<Item = &[Instruction]> {
        self.code.split(|it| it.opcode == op::FUNCTION_END).filter(|code| code.iter().any(|it| it.opcode == op::LABEL))
    }

    /// The id of the set of instructions that has OpenCL's built-in functions.
    pub fn opencl_library(&self) -> Option<Id> {
        let start = [b"Open", b"CL.s"].map(|word| u32::from_le_bytes(*word));
        let mut imports = self.declarations.iter().filter(|it| it.opcode == op::EXT_INST_IMPORT);
        imports.find(|it| it.operands[1..].starts_with(&start)).map(|it| it.operands[0])
    }

    /// Has each entry point list all global variables. Mesa aborts on one that is left out, as some are until a module is linked.
    pub fn list_variables(&mut self) {
        let variables = self.declarations.iter().filter(|it| it.opcode == op::VARIABLE);
        let variables: Vec<_> = variables.map(|it| it.operands[1]).collect();
        for Instruction { operands, .. } in self.declarations.iter_mut().filter(|it| it.opcode == op::ENTRY_POINT) {
            // They follow the model, the function and a name, whose last word ends in zero.
            let name_len = operands[2..].iter().take_while(|&word| word >> 24 != 0).count() + 1;
            operands.splice(2 + name_len.., variables.iter().copied());
        }
    }

    /// Adds an instruction that gives a value.
    pub fn compute(&mut self, opcode: u16, ty: Id, arguments: &[Id]) -> Id {
        let id = self.new_id();
        self.code.push(Instruction { opcode, operands: [&[ty, id], arguments].concat() });
        id
    }

    pub fn new_id(&mut self) -> Id {
        self.header[BOUND] += 1;
        self.header[BOUND] - 1
    }

    /// Finds or adds a type or a constant, whose id stands between these operands.
    pub fn declare(&mut self, opcode: u16, before: &[u32], after: &[u32]) -> Id {
        let known = self.declarations.iter().filter(|it| it.opcode == opcode).find_map(|it| {
            let (&id, rest) = it.operands.strip_prefix(before)?.split_first()?;
            (rest == after).then_some(id)
        });
        known.unwrap_or_else(|| {
            let id = self.new_id();
            self.declarations.push(Instruction { opcode, operands: [before, &[id], after].concat() });
            id
        })
    }
}
