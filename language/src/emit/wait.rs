//! Ends a wait with a fault where the thread that it waits for may never run.

use super::Emitter;
use crate::base::{Features, ScalarKind, Target};
use crate::ir::{self, AtomicOp, Expr, Label, Loop, Node, Operation, Program, Quantity, Stmt, VariableId, Wait};
use std::collections::HashSet;

fn may_wait(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Loop(Loop { counted: false, .. }))
        && statement.any(&|inner| matches!(inner, Stmt::Atomic(_)))
}

/// Whether a lane may be waiting for its neighbour in lockstep when that one faults. What a lane does on its way out of a
/// loop runs only once all have left. So it must report inside, and then leave by a test that no compiler sees through.
pub(super) fn must_report_in_place(program: &Program, target: &Target) -> bool {
    !target.has(Features::INDEPENDENT_THREAD_SCHEDULING) && ir::any(&program.body, &may_wait)
}

/// The loops that must count their stalled rounds.
pub(super) fn watched_waits(program: &Program, target: &Target) -> Vec<Label> {
    let mut labels = Vec::new();
    if !target.has(Features::INDEPENDENT_THREAD_SCHEDULING) {
        ir::visit(&program.body, &mut |statement| {
            if let Stmt::Loop(Loop { label, is_a_wait: true, .. }) = statement {
                labels.push(*label);
            }
        });
    }
    labels
}

impl Emitter<'_> {
    fn lacks_forward_progress(&self) -> bool {
        !self.target.has(Features::INDEPENDENT_THREAD_SCHEDULING)
    }

    /// Some seconds' worth of rounds and sightings, in which a thread that is running elsewhere has its chance.
    fn most_stalled_steps(&self) -> u32 {
        match [Features::CPU_CORES, Features::LANES_ON_A_CPU].map(|feature| self.target.has(feature)) {
            [true, false] => 1 << 30,
            [true, true] => 1 << 26,
            [false, _] => 1 << 22,
        }
    }

    /// The flags that waits set, as in `while !is_done { if locked { ...; is_done = true } }`. A compiler that sees through
    /// one moves the work to after the loop, where the lanes of a lockstep device come only together. So they are volatile.
    pub(super) fn flags_of_waits(&self) -> HashSet<VariableId> {
        let (mut flags, mut lent) = (HashSet::new(), HashSet::new());
        ir::visit(&self.program.body, &mut |statement| {
            if let Stmt::Loop(Loop { body, .. }) = statement
                && self.lacks_forward_progress()
                && may_wait(statement)
            {
                ir::visit(body, &mut |inner| match inner {
                    Stmt::Assign(place, _) if place.ty.kind() == Some(ScalarKind::Bool) => {
                        flags.extend(place.root().filter(|_| place.operands.is_empty()));
                    }
                    _ => {}
                });
            }
            let mut note =
                |expr: &Expr| lent.extend((expr.node == Node::AddressOf).then(|| expr.operands[0].root()).flatten());
            statement.expressions().into_iter().for_each(|expr| expr.visit(&mut note));
        });
        &flags - &lent
    }

    /// `read` is a hash of what a wait's atomics have read in this round, and `seen` is that of the last round.
    pub(super) fn declare_waits(&mut self) {
        for wait in &self.watched_waits {
            self.body.unmarked(&format!("u64 stalled{wait} = 0, read{wait} = 0, seen{wait} = 0;"));
        }
    }

    pub(super) fn begin_wait(&mut self, inner: &Loop) {
        if self.watched_waits.contains(&inner.label) {
            self.body.unmarked(&format!("stalled{0} = 0; seen{0} = ~read{0};", inner.label));
        }
    }

    pub(super) fn begin_round(&self, of_loop: Label) -> String {
        if !self.watched_waits.contains(&of_loop) {
            return String::new();
        }
        let [stalled, read, seen] = ["stalled", "read", "seen"].map(|name| format!("{name}{of_loop}"));
        format!("{stalled} = {read} == {seen} ? {stalled} + 1 : 0; {seen} = {read}; {read} = 0; ")
    }

    /// What follows an atomic operation.
    pub(super) fn note_sighting(&mut self, operation: &Operation<AtomicOp>) -> String {
        let (Wait::Decides { site, of_loop, scope }, true) = (operation.wait, self.lacks_forward_progress()) else {
            return String::new();
        };
        let (bits, fault) = (self.operand(&self.program.read(operation.result).bits()), self.fault(site, &[]));
        // A CPU takes each thread through a collective round in turn, at some eight steps for each.
        let steps = match scope.is_some() && self.target.has(Features::CPU_CORES) {
            true => format!("8 * {}", self.position(Quantity::GroupSize, None)),
            false => "1".to_owned(),
        };
        let most = self.most_stalled_steps();
        format!(
            " read{of_loop} = read{of_loop} * 1000003 + {bits}; \
             if (stalled{of_loop} && (stalled{of_loop} += {steps}) > {most}) {{ {fault} }}"
        )
    }
}
