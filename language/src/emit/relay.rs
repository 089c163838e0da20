//! Keeps branches shallow, for a compiler that makes each jump a branch around all that it skips and cannot nest those
//! deeply. Past 80 levels, Mesa's CPU driver crashes or runs the wrong lanes.
//!
//! A long body is cut into runs with few jumps. A jump goes only to the end of its run, where its branch closes, and is
//! relayed from there.

use super::Emitter;
use crate::base::Features;
use crate::ir::{self, Expr, Label, Node, Stmt};
use std::collections::BTreeMap;

const JUMPS_IN_A_RUN: usize = 6;
/// What the relay of the run before, and the branches in a library function, may add.
const RELAYED: usize = 2;
const IN_THE_LIBRARY: usize = 8;

pub(super) struct Relay {
    /// Counted among the labels, so those with a lower number are outside the run.
    number: usize,
    /// The number and the name of each label that a jump was bound for.
    onward: BTreeMap<usize, String>,
}

fn may_jump(statement: &Stmt) -> bool {
    statement.any(&Stmt::can_fault) || !ir::exits(statement).is_empty()
}

fn runs(body: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    let mut jumps = 0;
    body.split_inclusive(move |statement| {
        may_jump(statement) && {
            jumps += 1;
            jumps % JUMPS_IN_A_RUN == 0
        }
    })
}

/// The most branches that are open at once, for such a compiler.
pub(super) fn branch_depth(body: &[Stmt]) -> usize {
    fn of_expr(expr: &Expr) -> usize {
        expr.operands.iter().map(of_expr).max().unwrap_or(0)
            + usize::from(matches!(expr.node, Node::And | Node::Or | Node::Select))
    }
    let mut deepest = IN_THE_LIBRARY;
    for (position, run) in runs(body).enumerate() {
        let mut open = RELAYED * position.min(1);
        for statement in run {
            let inner = statement.bodies().into_iter().map(branch_depth).max().unwrap_or(0);
            let own = statement.expressions().into_iter().map(of_expr).max().unwrap_or(0);
            deepest = deepest.max(open + own + inner + usize::from(matches!(statement, Stmt::If(_) | Stmt::Loop(_))));
            open += usize::from(may_jump(statement));
        }
    }
    deepest
}

impl Emitter<'_> {
    /// `innermost` is the loop that C's `break` would leave.
    pub(super) fn statements(&mut self, body: &[Stmt], innermost: Option<Label>) {
        if !self.target.has(Features::LANES_ON_A_CPU) {
            return self.run(body, innermost);
        }
        let (mut runs, mut arriving) = (runs(body).peekable(), None);
        while let Some(run) = runs.next() {
            let is_last = runs.peek().is_none();
            if !is_last {
                self.labels_printed += 1;
                self.relays.push(Relay { number: self.labels_printed, onward: BTreeMap::new() });
            }
            if let Some(Relay { number, onward }) = arriving {
                self.body.unmarked(&format!("relay{number}:;"));
                for (label, name) in onward {
                    let jump = self.goto(label, name);
                    self.body.unmarked(&format!("if (relayed == {}) {{ relayed = 0; {jump} }}", label + 1));
                }
            }
            self.run(run, innermost);
            arriving = self.relays.pop_if(|_| !is_last);
        }
    }

    /// A jump to the label of this number, which is 0 for the end of the kernel or of a segment.
    pub(super) fn goto(&mut self, label: usize, name: String) -> String {
        match self.relays.last_mut().filter(|relay| label < relay.number) {
            Some(relay) => {
                relay.onward.insert(label, name);
                format!("{{ relayed = {}; goto relay{}; }}", label + 1, relay.number)
            }
            None => format!("goto {name};"),
        }
    }
}
