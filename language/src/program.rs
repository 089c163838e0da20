//! A translated kernel: what it needs of a device, its C, and the meaning of its faults.

use crate::abi::FaultRecord;
use crate::ambient::Readings;
use crate::check::Code;
use crate::emit::{self, Emitted, Target};
use crate::fault::Fault;
use crate::host::Waits;
use crate::kernel::{Kernel, TranslateError};
use crate::stack::on_new_stack;
use crate::{analysis, ir, lower};
use std::sync::Arc;

/// How much a kernel can tell about its group, which decides who chooses the group's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupUse {
    /// Nothing. Any size will do and need not divide the grid, as the kernel guards itself.
    #[default]
    Unobserved,
    /// It has barriers, group positions or a declared size, so groups must divide the grid.
    Observed,
    /// It has shared memory, so the size must be declared or given.
    Shared,
    /// It has subgroup operations, so the size must also be a multiple of 32.
    Subgroups,
}

/// What a kernel asks of a device and of a launch.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub declared_group: Option<[usize; 3]>,
    pub group_use: GroupUse,
    pub f64: bool,
    pub atomics_64: bool,
    /// It computes in `f32` without `fast_math`, so it needs denormals and exact division and square roots.
    pub exact_f32: bool,
    pub fast_math: bool,
    /// False when it has no check and never stops for another's, so that no wait need look for a fault on its account.
    pub can_fault: bool,
}

/// How many levels of nesting are tried, in turn. Nearly every kernel is within the first.
const DEPTHS: [usize; 2] = [256, 8192];
/// The passes recurse, and unoptimized they take up to about 20 KiB for each level.
const STACK_PER_LEVEL: usize = 64 << 10;

const NO_STACK: &str = "the process has no addresses left for a stack";

pub struct Program {
    kernel: Kernel,
    pub(crate) ir: ir::Program,
    /// What it takes to walk the IR.
    stack_bytes: usize,
    pub(crate) readings: Arc<Readings>,
    pub(crate) waits: Arc<Waits>,
    /// What the host runs in place of the twin, if it is to look for races.
    pub(crate) checker: Option<Arc<Code>>,
}

impl Drop for Program {
    fn drop(&mut self) {
        let mut statements = std::mem::take(&mut self.ir.body);
        while let Some(mut statement) = statements.pop() {
            statement.bodies_mut().into_iter().for_each(|body| statements.append(body));
        }
    }
}

impl Program {
    pub(crate) fn new(kernel: Kernel) -> Result<Self, TranslateError> {
        Self::translate(kernel, false)
    }

    /// The kernel as the host's checker runs it.
    pub fn checked(kernel: Kernel) -> Result<Self, TranslateError> {
        Self::translate(kernel, true)
    }

    fn translate(kernel: Kernel, is_checked: bool) -> Result<Self, TranslateError> {
        let attempt =
            |depth| on_new_stack(depth * STACK_PER_LEVEL, || Self::translate_within(kernel, is_checked, depth));
        match attempt(DEPTHS[0]).expect(NO_STACK) {
            Err(shallow) if shallow.is_too_deep => attempt(DEPTHS[1]).unwrap_or(Err(shallow)),
            outcome => outcome,
        }
        .map_err(|refusal| refusal.error)
    }

    fn translate_within(kernel: Kernel, is_checked: bool, depth: usize) -> Result<Self, lower::Refusal> {
        let (mut ir, readings) = lower::lower(kernel, is_checked, depth)?;
        analysis::use_what_is_known(&mut ir);
        analysis::converge(&mut ir);
        analysis::find_waits(&mut ir);
        ir.needs.can_fault = ir::any(&ir.body, &ir::Stmt::can_fault);
        let (waits, checker) = (Arc::new(Waits::of(&ir)), is_checked.then(|| Arc::new(Code::new(kernel.name(), &ir))));
        Ok(Self { kernel, ir, stack_bytes: depth * STACK_PER_LEVEL, readings: Arc::new(readings), waits, checker })
    }

    fn walk<R>(&self, walk: impl FnOnce(&ir::Program) -> R) -> R {
        on_new_stack(self.stack_bytes, || walk(&self.ir)).expect(NO_STACK)
    }

    /// The values that it was compiled with, and that each launch must check.
    pub fn readings(&self) -> &Arc<Readings> {
        &self.readings
    }

    /// The most memory that one thread keeps outside registers.
    pub fn private_bytes(&self, is_optimized: bool) -> usize {
        self.walk(|ir| analysis::private_bytes(ir, is_optimized))
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub fn needs(&self) -> &Needs {
        &self.ir.needs
    }

    pub fn emit(&self, target: &Target) -> Emitted {
        self.walk(|ir| emit::emit(ir, target))
    }

    /// What a complete record from this kernel means.
    pub fn explain(&self, record: &FaultRecord) -> Fault {
        let ir::FaultSite { site, cause, kinds } = &self.ir.sites[record.site as usize];
        let values: Vec<_> =
            kinds.iter().zip(record.values).map(|(kind, bits)| kind.map(|kind| (kind, bits))).collect();
        Fault::new(self.kernel.name(), *site, *cause, &values)
    }
}
