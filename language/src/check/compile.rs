//! Flattens the IR's statements into steps, so that a thread's place in the kernel is one number.

use super::evaluate::Evaluate;
use super::machine::Machine;
use super::memory::{Area, Pointer, RegionPlan};
use super::numbers;
use super::order::AtomicUse;
use crate::base::message::{self, Shown};
use crate::base::{Origin, Passing, Scope, Site};
use crate::ir::{self, AtomicOp, Instruction, Label, Native, Operation, Program, Stmt, Type, VariableId, Wait};
use std::sync::Arc;

pub(super) type Execute = Box<dyn Fn(&mut Machine<'_>) + Send + Sync>;

pub(super) enum Opcode {
    Do(Execute),
    Jump(Label),
    JumpUnless(Evaluate, Label),
    /// Comes before a loop that only another thread can end.
    BeginWait,
    /// The thread may be waiting. At a round of a loop in which it surely is, this has the line that it waits at.
    Poll(Option<Site>),
    /// The thread waits here for its group.
    Wait(Site, GroupOperation),
}

pub(super) enum GroupOperation {
    Idle(Scope),
    Barrier,
    Vote(Evaluate),
    /// The threads that make a product together must give it the same operands.
    Product(Scope, Vec<Evaluate>),
    /// Each thread gives its operands, and gets what `combine` leaves in its lane of the first.
    Subgroup {
        operands: Vec<Evaluate>,
        combine: numbers::Exchange,
        result: Pointer,
        size: usize,
    },
}

impl GroupOperation {
    pub fn is_of_a_subgroup(&self) -> bool {
        matches!(self, Self::Idle(Scope::Subgroup) | Self::Product(Scope::Subgroup, _) | Self::Subgroup { .. })
    }
}

/// Where a launch's argument goes in each thread's frame.
pub(super) enum ArgumentSlot {
    Value { variable: Pointer, size: usize, align: usize },
    Slice { start: Pointer, len: Pointer, plan: RegionPlan },
}

/// A kernel in the form that the checker runs.
pub struct Bytecode {
    pub(super) origin: Arc<Origin>,
    pub(super) cooperates: bool,
    pub(super) steps: Vec<Opcode>,
    /// The step that each label stands before.
    pub(super) labels: Vec<usize>,
    pub(super) frame_bytes: usize,
    pub(super) constants: Vec<u8>,
    pub(super) arguments: Vec<ArgumentSlot>,
    /// The variable that points to each tile, its length and its layout.
    pub(super) tiles: Vec<(Pointer, usize, RegionPlan)>,
    /// The lines that reach memory.
    pub(super) sites: Vec<Site>,
}

pub(super) struct Assembler<'a> {
    pub program: &'a Program,
    pub code: Bytecode,
    pub variables: Vec<Pointer>,
    pub tables: Vec<Pointer>,
    pub site: Site,
    /// Where the loop that was begun last waits, if it is a wait.
    wait: Option<Site>,
}

impl Bytecode {
    pub(crate) fn new(origin: Arc<Origin>, program: &Program) -> Self {
        let code = Self {
            origin,
            cooperates: program.cooperates,
            steps: Vec::new(),
            labels: vec![0; program.labels.len()],
            frame_bytes: 0,
            constants: Vec::new(),
            arguments: Vec::new(),
            tiles: Vec::new(),
            sites: Vec::new(),
        };
        let mut compiler =
            Assembler { program, code, variables: Vec::new(), tables: Vec::new(), site: program.entry, wait: None };
        compiler.lay_out();
        compiler.body(&program.body);
        compiler.code
    }
}

impl Assembler<'_> {
    fn lay_out(&mut self) {
        let program = self.program;
        self.variables = (0..program.variables.len()).map(|id| self.slot(&program.read(id).ty)).collect();
        for table in &program.tables {
            self.tables.push(Pointer::new(Area::Constants, self.code.constants.len()));
            self.code.constants.extend(&table.bytes);
        }
        for parameter in &program.parameters {
            let (variable, ty) = (self.variables[parameter.variable], program.read(parameter.variable).ty);
            self.code.arguments.push(match (parameter.len, ty) {
                (Some(len), Type::Pointer(element, _)) => {
                    let name = program.variables[parameter.variable].name.clone().unwrap_or_default();
                    let plan = RegionPlan::slice(name, &element, parameter.passing != Passing::Read);
                    ArgumentSlot::Slice { start: variable, len: self.variables[len], plan }
                }
                (_, ty) => ArgumentSlot::Value { variable, size: ty.size(), align: ty.align() },
            });
        }
        let tile = |tile: &ir::Tile| (self.variables[tile.variable], tile.len, RegionPlan::tile(tile));
        self.code.tiles = program.tiles.iter().map(tile).collect();
    }

    /// Room for a value in each thread's frame.
    pub fn slot(&mut self, ty: &Type) -> Pointer {
        let start = self.code.frame_bytes;
        self.code.frame_bytes += ty.size();
        Pointer::new(Area::Frame, start)
    }

    fn new_label(&mut self) -> Label {
        self.code.labels.push(0);
        self.code.labels.len() - 1
    }

    fn mark(&mut self, label: Label) {
        self.code.labels[label] = self.code.steps.len();
    }

    fn push(&mut self, step: Opcode) {
        self.code.steps.push(step);
    }

    fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        let step = match statement {
            Stmt::Line(site) => return self.site = *site,
            Stmt::Let(_, None) | Stmt::Vote(ir::Vote { site: None, .. }) => return,
            Stmt::Segment(body) => return self.body(body),
            Stmt::If(branch) => return self.branch(branch),
            Stmt::Native(native) => return self.native(native),
            Stmt::Block(label, body) => {
                self.body(body);
                return self.mark(*label);
            }
            Stmt::Loop(inner) => {
                if inner.is_a_wait {
                    self.push(Opcode::BeginWait);
                }
                let start = self.new_label();
                self.mark(start);
                self.wait = None;
                ir::visit(&inner.body, &mut |statement| {
                    if let (Stmt::Atomic(Operation { site, wait: Wait::Decides { .. }, .. }), true) =
                        (statement, inner.is_a_wait)
                    {
                        self.wait = Some(*site);
                    }
                });
                self.body(&inner.body);
                self.push(Opcode::Jump(start));
                return self.mark(inner.label);
            }
            Stmt::Break(label) => Opcode::Jump(*label),
            Stmt::Let(variable, Some(value)) => Opcode::Do(self.assignment(&self.program.read(*variable), value)),
            Stmt::Assign(place, value) => Opcode::Do(self.assignment(place, value)),
            Stmt::Check(check) => Opcode::Do(self.check(check)),
            Stmt::Atomic(operation) => {
                self.push(Opcode::Poll(None));
                Opcode::Do(self.atomic(operation))
            }
            Stmt::Fence => Opcode::Do(Box::new(|machine| machine.order.fence())),
            Stmt::Poll(_) => Opcode::Poll(self.wait),
            Stmt::Print(text, values, is_an_error) => {
                let values: Vec<_> = values.iter().map(|value| (value.kind(), self.scalar(value))).collect();
                let (text, is_an_error) = (text.clone(), *is_an_error);
                Opcode::Do(Box::new(move |machine| {
                    let shown: Vec<_> =
                        values.iter().map(|(kind, value)| Shown::Number(*kind, value(machine))).collect();
                    message::write(&message::format(&text, &shown), is_an_error);
                }))
            }
            Stmt::Barrier => Opcode::Wait(self.site, GroupOperation::Barrier),
            Stmt::Converge(scope) => Opcode::Wait(self.site, GroupOperation::Idle(*scope)),
            Stmt::Vote(ir::Vote { variable, site: Some(site) }) => Opcode::Wait(
                self.program.sites[*site].site,
                GroupOperation::Vote(self.scalar(&self.program.read(*variable))),
            ),
            Stmt::Subgroup(Operation { op, result, operands, .. }) => {
                let combine = numbers::subgroup(*op, operands[0].kind());
                let operands = operands.iter().map(|operand| self.scalar(operand)).collect();
                let (result, size) = self.variable(*result);
                Opcode::Wait(self.site, GroupOperation::Subgroup { operands, combine, result, size })
            }
        };
        self.push(step);
    }

    fn native(&mut self, Native { instruction, plain }: &Native) {
        match instruction {
            Instruction::CopyAsync { .. } => {
                self.push(Opcode::Do(Box::new(|machine| machine.copies.is_starting = true)));
                self.body(plain);
                self.push(Opcode::Do(Box::new(|machine| machine.copies.is_starting = false)));
            }
            Instruction::AwaitCopies { pending } => {
                let pending = self.scalar(&pending.expr);
                self.push(Opcode::Do(Box::new(move |machine| {
                    let pending = pending(machine) as usize;
                    machine.await_copies(pending);
                })));
            }
            Instruction::Matmul { depth, left, right, .. } => {
                let operands = [left, right].into_iter().flat_map(|matrix| matrix.expressions());
                self.compare_operands(Scope::Subgroup, operands.chain([&depth.expr]));
                self.body(plain);
            }
            Instruction::GroupMatmul { left, right, .. } => {
                let operands =
                    [left, right].into_iter().flat_map(|tile| [&tile.start.pointer, &tile.is_transposed.expr]);
                self.compare_operands(Scope::Group, operands);
                self.push(Opcode::Do(Box::new(|machine| machine.matmuls.is_starting = true)));
                self.body(plain);
                self.push(Opcode::Do(Box::new(|machine| {
                    machine.matmuls.is_starting = false;
                    machine.matmuls.close_batch(machine.order.thread);
                })));
            }
            Instruction::AwaitMatmuls { pending } => {
                let pending = self.scalar(&pending.expr);
                self.push(Opcode::Do(Box::new(move |machine| {
                    let pending = pending(machine) as usize;
                    machine.await_matmuls(pending);
                })));
            }
            _ => self.body(plain),
        }
    }

    fn compare_operands<'e>(&mut self, scope: Scope, operands: impl Iterator<Item = &'e ir::Expr>) {
        let operands = operands.map(|operand| self.scalar(operand)).collect();
        self.push(Opcode::Wait(self.site, GroupOperation::Product(scope, operands)));
    }

    fn variable(&self, variable: VariableId) -> (Pointer, usize) {
        (self.variables[variable], self.program.read(variable).ty.size())
    }

    fn branch(&mut self, branch: &ir::Branch) {
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.site = branch.site;
        let condition = self.scalar(&branch.condition);
        self.push(Opcode::JumpUnless(condition, otherwise));
        self.body(&branch.then);
        self.push(Opcode::Jump(end));
        self.mark(otherwise);
        self.body(&branch.otherwise);
        self.mark(end);
    }

    fn check(&mut self, check: &ir::Check) -> Execute {
        let ir::FaultSite { site, cause, ref types } = self.program.sites[check.site];
        let numbers: Vec<_> = check.values.iter().map(|value| self.scalar(value)).collect();
        let (holds, types) = (self.scalar(&check.holds), types.clone());
        Box::new(move |machine| {
            if holds(machine) == 0 {
                let numbers: Vec<_> = numbers.iter().map(|number| number(machine)).collect();
                machine.fault(site, cause, &ir::shown::shown(&types, &numbers));
            }
        })
    }

    fn atomic(&mut self, Operation { op, result, operands, .. }: &Operation<AtomicOp>) -> Execute {
        let (update, (result, size)) = (numbers::atomic(*op, operands[0].deref().kind()), self.variable(*result));
        let operands: Vec<_> = operands.iter().map(|operand| self.scalar(operand)).collect();
        let (reads, site) = (*op != AtomicOp::Store, self.site_of(None));
        Box::new(move |machine| {
            let [place, first, second] = std::array::from_fn(|at| operands.get(at).map_or(0, |value| value(machine)));
            let before = machine.memory.load(Pointer(place), size);
            let after = update(before, first, second);
            machine.changes += u64::from(after.is_some_and(|after| after != before));
            machine.note_atomic(Pointer(place), AtomicUse { reads, writes: after.is_some() }, site);
            machine.memory.store(Pointer(place), size, after.unwrap_or(before));
            machine.memory.store(result, size, before);
        })
    }
}
