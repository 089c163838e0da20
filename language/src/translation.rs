//! Takes a kernel through the stages, and keeps what a launch needs of each.

use crate::base::abi::FaultRecord;
use crate::base::{Dialect, Fault, Origin, Site, Target};
use crate::check::Bytecode;
use crate::emit::{self, Emitted};
use crate::frontend::{self, Kernel, Readings, Refusal, TranslateError};
use crate::host::HostKernel;
use crate::{analysis, ir};
use corosensei::stack::DefaultStack;
use std::sync::Arc;

/// How many levels of nesting are tried, in turn. Nearly every kernel is within the first.
const DEPTHS: [usize; 2] = [256, 8192];

/// The passes recurse, and unoptimized they take up to about 20 KiB for each level.
const STACK_PER_LEVEL: usize = 64 << 10;

const NO_STACK: &str = "the process has no addresses left for a stack";

/// So that how deep a kernel may be does not depend on the caller's thread. Pages that stay unused cost nothing.
fn on_new_stack<R>(depth: usize, run: impl FnOnce() -> R) -> Option<R> {
    Some(corosensei::on_stack(DefaultStack::new(depth * STACK_PER_LEVEL).ok()?, run))
}

fn validate(program: &ir::Program, stage: &str) {
    if cfg!(feature = "validate")
        && let Err(flaw) = ir::validate(program)
    {
        panic!("after {stage}, `{}` has a {flaw}", program.entry.function.name);
    }
}

/// What runs a kernel on the host.
#[derive(Clone)]
pub(crate) enum Executor {
    Twin(Arc<HostKernel>),
    Checker(Arc<Bytecode>),
}

/// A kernel as analysed IR.
pub struct Translation {
    kernel: Kernel,
    pub(crate) ir: ir::Program,
    /// The nesting that a walk of the IR must have room for.
    depth: usize,
    readings: Arc<Readings>,
    pub(crate) origin: Arc<Origin>,
    pub(crate) executor: Executor,
}

/// Without recursion, as the caller's stack may be small.
impl Drop for Translation {
    fn drop(&mut self) {
        let mut statements = std::mem::take(&mut self.ir.body);
        while let Some(mut statement) = statements.pop() {
            statement.bodies_mut().into_iter().for_each(|body| statements.append(body));
        }
    }
}

impl Kernel {
    /// The C that the kernel becomes, in the form that suits most devices of that dialect. It needs no device.
    pub fn source(self, dialect: Dialect) -> Result<String, TranslateError> {
        Ok(Translation::new(self, false)?.emit(&Target::common(dialect)).text)
    }
}

impl Translation {
    /// If `is_checked`, the host looks for races in it.
    pub fn new(kernel: Kernel, is_checked: bool) -> Result<Self, TranslateError> {
        let attempt = |depth| on_new_stack(depth, || Self::within(depth, kernel, is_checked));
        match attempt(DEPTHS[0]).expect(NO_STACK) {
            Err(shallow) if shallow.is_too_deep => attempt(DEPTHS[1]).unwrap_or(Err(shallow)),
            outcome => outcome,
        }
        .map_err(|refusal| refusal.error)
    }

    fn within(depth: usize, kernel: Kernel, is_checked: bool) -> Result<Self, Refusal> {
        let (mut ir, readings) = frontend::lower(kernel, is_checked, depth)?;
        validate(&ir, "lowering");
        analysis::analyze(&mut ir);
        validate(&ir, "analysis");
        let (readings, origin) =
            (Arc::new(readings), Arc::new(Origin { kernel: kernel.name(), calls: std::mem::take(&mut ir.calls) }));
        let executor = match is_checked {
            true => Executor::Checker(Arc::new(Bytecode::new(origin.clone(), &ir))),
            false => Executor::Twin(Arc::new(HostKernel::new(kernel, origin.clone(), &ir, readings.clone()))),
        };
        Ok(Self { kernel, ir, depth, readings, origin, executor })
    }

    fn walk<R>(&self, walk: impl FnOnce(&ir::Program) -> R) -> R {
        on_new_stack(self.depth, || walk(&self.ir)).expect(NO_STACK)
    }

    /// Makes it as if the kernel said `fast_math`.
    pub fn allow_fast_math(&mut self) {
        self.ir.needs.fast_math = true;
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub fn needs(&self) -> &ir::Needs {
        &self.ir.needs
    }

    /// The values that it was compiled with, and that each launch must check.
    pub fn readings(&self) -> &Arc<Readings> {
        &self.readings
    }

    /// The most memory that one thread keeps outside registers.
    pub fn private_bytes(&self, is_optimized: bool) -> usize {
        self.walk(|ir| analysis::private_bytes(ir, is_optimized))
    }

    /// The shared memory that the kernel asks for. C that emulates subgroups or votes takes more.
    pub fn shared_bytes(&self) -> usize {
        analysis::lay_out_shared(&self.ir, self.ir.tiles.iter().map(|tile| (&tile.element, tile.len))).1
    }

    pub fn has_group_matmul(&self) -> bool {
        self.ir.has_group_matmul
    }

    pub fn emit(&self, target: &Target) -> Emitted {
        self.walk(|ir| emit::emit(ir, target))
    }

    /// What a complete record from this kernel means.
    pub fn explain(&self, record: &FaultRecord) -> Fault {
        let ir::FaultSite { site, cause, types } = &self.ir.sites[record.site as usize];
        let site = Site { thread: record.thread as usize, ..*site };
        Fault::new(&self.origin, site, *cause, &ir::shown::shown(types, &record.values))
    }
}
