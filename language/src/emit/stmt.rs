//! C statements. But for those of `flat`, every `goto` jumps forward. In CUDA's, it goes
//! to just past a closing brace, so none skips a declaration in its scope.

use super::checks::run_of_checks;
use super::flat::MOST_NESTING;
use super::lockstep::destination;
use super::{Emitter, Leaving};
use crate::base::ScalarKind;
use crate::base::syntax::Unroll;
use crate::ir::{
    self, AtomicOp, Branch, Counting, Label, Loop, Operation, Quantity, Stmt, SubgroupOp, Type, VariableId, Vote,
};

/// How many rounds a loop that may be waiting makes between looks at the claim, less one.
const POLL_MASK: u32 = 255;
/// The most rounds of a loop that are printed one by one.
const MOST_COPIES: usize = 32;

impl Emitter<'_> {
    pub(super) fn run(&mut self, all: &[Stmt], innermost: Option<Label>) {
        let mut body = all;
        while let [first, ..] = body {
            let run = run_of_checks(body);
            self.after_their_sums(&body[..run.max(1)], |this| match run {
                0 if this.repeats_a_barrier(&all[..all.len() - body.len()], first) => {}
                0 => this.write(first, innermost),
                _ => this.checks_together(&body[..run]),
            });
            body = &body[run.max(1)..];
        }
    }

    pub(super) fn write(&mut self, statement: &Stmt, innermost: Option<Label>) {
        let had_all_lanes = self.has_all_lanes;
        let is_compound = matches!(statement, Stmt::If(_) | Stmt::Block(..) | Stmt::Loop(_));
        self.nesting += usize::from(is_compound);
        if is_compound && self.nesting > MOST_NESTING + 1 {
            self.flat(statement);
        } else if let Some(line) = self.statement(statement, innermost) {
            self.body.line(&line);
        }
        if is_compound {
            self.nesting -= 1;
            self.has_all_lanes = had_all_lanes && !statement.any(&Stmt::can_fault);
        }
    }

    /// Returns a statement of one line, and writes any other.
    fn statement(&mut self, statement: &Stmt, innermost: Option<Label>) -> Option<String> {
        match statement {
            Stmt::Let(variable, Some(value)) if self.goes_in_parts(&value.ty) => {
                let assignment = self.initialize(&self.variables[*variable].clone(), value);
                return Some(self.definition(*variable, None).unwrap_or_default() + &assignment);
            }
            Stmt::Assign(place, value) if let Some(store) = self.speculative_store(place, value) => return Some(store),
            Stmt::Assign(place, value) if self.goes_in_parts(&value.ty) => {
                return Some(self.assign_in_parts(place, value));
            }
            Stmt::Let(variable, value) => {
                let value = value.as_ref().map(|value| self.bare(value));
                return self.definition(*variable, value);
            }
            Stmt::Assign(place, value) => return Some(format!("{} = {};", self.bare(place), self.bare(value))),
            Stmt::Break(label) => return Some(self.jump(*label, innermost)),
            Stmt::Check(check) => self.check(check),
            Stmt::Atomic(operation) => return self.atomic(operation),
            Stmt::Subgroup(operation) => return self.subgroup(operation),
            Stmt::Barrier if self.has_wgmma() => return Some(self.barrier_before_wgmma()),
            Stmt::Barrier => return Some(self.barrier() + "();"),
            Stmt::Fence => return Some(self.fence(false)),
            Stmt::Print(message, values, _) => return Some(self.print(message, values)),
            Stmt::Poll(label) => {
                // The claim is taken, so this fault is never the one on record.
                let load = self.atomic_function(AtomicOp::Load, ScalarKind::U32, ir::Space::Global);
                let (fault, round) = (self.fault(0, &[]), self.begin_round(*label));
                return Some(format!("{round}if ((++rounds & {POLL_MASK}) == 0 && {load}(claim)) {{ {fault} }}"));
            }
            Stmt::Vote(vote) => self.vote(vote),
            Stmt::Line(site) => self.body.site = Some(*site),
            Stmt::Converge(_) => {}
            Stmt::Native(native) => self.native(native),
            Stmt::If(branch) => self.branch(branch, innermost),
            Stmt::Block(label, body) => {
                self.number_label(*label);
                self.body.open("");
                self.statements(body, innermost);
                self.body.close(&format!(" {}:;", self.label(*label)));
            }
            Stmt::Loop(inner) => self.after_counting_threads(inner, |this| this.repeat(inner)),
            Stmt::Segment(body) => self.statements(body, innermost),
        }
        None
    }

    fn definition(&mut self, variable: VariableId, value: Option<String>) -> Option<String> {
        let ty = self.program.variables[variable].ty.as_ref()?;
        let name = self.variables[variable].clone();
        match value {
            None if matches!(ty, Type::Unit) => None,
            _ if self.hoisted.contains(&variable) => Some(format!("{name} = {};", value?)),
            Some(value) => Some(format!("{} {name} = {value};", self.type_name(ty))),
            None => Some(format!("{} {name};", self.type_name(ty))),
        }
    }

    pub(super) fn label(&self, label: Label) -> String {
        let name = self.program.labels[label].replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        format!("exit{}_{name}", self.label_numbers[&label])
    }

    pub(super) fn number_label(&mut self, label: Label) {
        self.labels_printed += 1;
        self.label_numbers.insert(label, self.labels_printed);
    }

    fn jump(&mut self, label: Label, innermost: Option<Label>) -> String {
        if self.group_labels.contains(&label) {
            return self.skip_to(destination(label));
        }
        if innermost == Some(label) {
            return "break;".to_owned();
        }
        self.jumped_to.insert(label);
        self.goto(self.label_numbers[&label], self.label(label))
    }

    fn branch(&mut self, branch: &Branch, innermost: Option<Label>) {
        self.body.site = Some(branch.site);
        let head = format!("if ({}) ", self.bare(&branch.condition));
        if let ([Stmt::Break(label)], []) = (&*branch.then, &*branch.otherwise) {
            let jump = self.jump(*label, innermost);
            return self.body.line(&(head + &jump));
        }
        self.body.open(&head);
        self.statements(&branch.then, innermost);
        if !branch.otherwise.is_empty() {
            self.has_all_lanes = false;
            self.body.otherwise();
            self.statements(&branch.otherwise, innermost);
        }
        self.body.close("");
    }

    fn repeat(&mut self, inner: &Loop) {
        self.number_label(inner.label);
        self.begin_wait(inner);
        self.count_lanes_before(inner);
        match inner.unroll {
            // NVIDIA's OpenCL compiler does not unroll a loop around a subgroup's instructions.
            Unroll::Fully
                if let Some(rounds @ ..=MOST_COPIES) = inner.most_rounds
                    && ir::any(&inner.body, &Stmt::is_group_operation) =>
            {
                return self.write_out(inner, rounds);
            }
            Unroll::Unasked => {}
            Unroll::Fully => self.body.unmarked("#pragma unroll"),
            Unroll::By(rounds) => self.body.unmarked(&format!("#pragma unroll {rounds}")),
        }
        // NVIDIA's OpenCL compiler loses the pragma of a loop that has no step of its own.
        let (head, body) = inner.counting().map_or_else(
            || (";;".to_owned(), &*inner.body),
            |Counting { test, body, counter, next }| {
                (format!("; {}; {} = {}", self.bare(test), self.bare(counter), self.bare(next)), body)
            },
        );
        self.body.unmarked(&format!("for ({head}) {{"));
        self.body.depth += 1;
        self.statements(body, Some(inner.label));
        let needs_label = self.jumped_to.remove(&inner.label);
        self.body.close(&if needs_label { format!(" {}:;", self.label(inner.label)) } else { String::new() });
    }

    fn write_out(&mut self, inner: &Loop, rounds: usize) {
        self.body.open("");
        for _ in 0..rounds {
            self.body.open("");
            self.statements(&inner.body, None);
            self.body.close("");
        }
        self.body.close(&format!(" {}:;", self.label(inner.label)));
    }

    fn vote(&mut self, vote: &Vote) {
        let Some(site) = vote.site else { return };
        let (agree, size) = (self.agree_function(), self.position(Quantity::GroupSize, None));
        let fault = self.fault(site, &[]);
        self.body.line(&format!("if (!{agree}({}, (u32){size})) {{ {fault} }}", self.variables[vote.variable]));
    }

    fn atomic(&mut self, operation @ Operation { op, result, operands, .. }: &Operation<AtomicOp>) -> Option<String> {
        let Type::Pointer(_, space) = operands[0].ty else { unreachable!("an atomic operation takes a pointer") };
        let function = self.atomic_function(*op, operands[0].deref().kind(), self.program.spaces.resolve(space));
        let call = format!("{function}({})", self.list(operands));
        Some(self.definition(*result, Some(call))? + &self.note_sighting(operation))
    }

    fn subgroup(&mut self, Operation { op, result, operands, .. }: &Operation<SubgroupOp>) -> Option<String> {
        let function = self.subgroup_function(*op, operands[0].kind());
        let lanes = if self.leaving == Leaving::WithTheGroup { ", lanes" } else { "" };
        let call = format!("{function}({}, (u32){}{lanes})", self.list(operands), self.position(Quantity::Local, None));
        self.definition(*result, Some(call))
    }
}
