//! Finds the loops that only another thread can end.
//!
//! Such a *wait* leaves by what its atomics read, and carries nothing from round to round that could bring that about. If
//! they keep reading the same on a device without forward progress, the other thread is never going to run.

use crate::base::Cause;
use crate::ir::{self, Expr, Label, Loop, Node, Operation, Program, Space, Stmt, VariableId, Wait};
use std::collections::{HashMap, HashSet};

/// Stands for whatever is reached through a pointer.
const MEMORY: VariableId = VariableId::MAX;

/// Sets [`Loop::is_a_wait`], and [`Operation::wait`] for the atomics in each such loop.
pub fn find_waits(program: &mut Program) {
    let mut body = std::mem::take(&mut program.body);
    mark(program, &mut body, None);
    program.body = body;
}

/// `deciding` has the results that the innermost `loop` or `while` leaves by, if it is a wait.
fn mark(program: &mut Program, body: &mut [Stmt], deciding: Option<&HashSet<VariableId>>) {
    for statement in body {
        let own = match &*statement {
            Stmt::Loop(Loop { counted: false, .. }) => Some(deciding_results(program, statement)),
            _ => None,
        };
        match statement {
            Stmt::Atomic(Operation { result, site, wait, .. }) if let Some(deciding) = deciding => {
                *wait = match deciding.contains(result) {
                    true => Wait::Decides(program.fault_site(*site, Cause::Stalled, Vec::new())),
                    false => Wait::Beside,
                };
            }
            Stmt::Loop(inner) => inner.is_a_wait = matches!(own, Some(Some(_))),
            _ => {}
        }
        for body in statement.bodies_mut() {
            mark(program, body, own.as_ref().map_or(deciding, Option::as_ref));
        }
    }
}

/// What each variable that a loop writes depends on.
#[derive(Default)]
struct Flow {
    data: HashMap<VariableId, Vec<VariableId>>,
    control: HashMap<VariableId, Vec<VariableId>>,
    /// Those that are new in each round.
    declared: HashSet<VariableId>,
    atomics: HashSet<VariableId>,
    /// What decides whether the loop is left, and what its atomics write.
    decisive: Vec<VariableId>,
    exits: Vec<Label>,
    writes_locals_by_pointer: bool,
}

fn deciding_results(program: &Program, statement: &Stmt) -> Option<HashSet<VariableId>> {
    let Stmt::Loop(Loop { label, body, .. }) = statement else { return None };
    if !ir::any(body, &|inner| matches!(inner, Stmt::Atomic(_))) || ir::any(body, &Stmt::is_group_operation) {
        return None;
    }
    let mut flow = Flow { exits: [ir::exits(statement), vec![*label]].concat(), ..Flow::default() };
    flow.follow(program, body, &mut Vec::new());
    let slice = reached(flow.decisive.clone(), &[&flow.data, &flow.control]);
    let advances = |variable: &VariableId| {
        let sources = flow.data.get(variable).filter(|_| !flow.declared.contains(variable));
        sources.is_some_and(|sources| *variable == MEMORY || reached(sources.clone(), &[&flow.data]).contains(variable))
    };
    let deciding = &slice & &flow.atomics;
    (!flow.writes_locals_by_pointer && !deciding.is_empty() && !slice.iter().any(advances)).then_some(deciding)
}

fn reached(mut open: Vec<VariableId>, edges: &[&HashMap<VariableId, Vec<VariableId>>]) -> HashSet<VariableId> {
    let mut seen = HashSet::new();
    while let Some(variable) = open.pop() {
        if seen.insert(variable) {
            open.extend(edges.iter().filter_map(|edges| edges.get(&variable)).flatten());
        }
    }
    seen
}

fn read_by<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<VariableId> {
    let mut read = Vec::new();
    for expr in exprs {
        expr.visit(&mut |expr| match expr.node {
            Node::Variable(variable) => read.push(variable),
            Node::Deref => read.push(MEMORY),
            _ => {}
        });
    }
    read
}

impl Flow {
    /// `conditions` has what decides whether the next statement runs.
    fn follow(&mut self, program: &Program, body: &[Stmt], conditions: &mut Vec<VariableId>) {
        for statement in body {
            let outer = conditions.len();
            let written = match statement {
                Stmt::Let(variable, value) => {
                    self.declared.insert(*variable);
                    Some((*variable, read_by(value)))
                }
                Stmt::Assign(Expr { node: Node::Variable(variable), .. }, value) => Some((*variable, read_by([value]))),
                Stmt::Assign(place, value) => {
                    let is_local = program.spaces.resolve(place.space()) == Space::Private;
                    self.writes_locals_by_pointer |= is_local && place.root().is_none();
                    Some((place.root().unwrap_or(MEMORY), read_by([place, value])))
                }
                Stmt::Atomic(Operation { op, result, operands, .. }) => {
                    self.declared.insert(*result);
                    self.atomics.insert(*result);
                    if *op != ir::AtomicOp::Load {
                        self.decisive.extend(read_by(operands).iter().chain(&*conditions));
                    }
                    Some((*result, read_by(operands)))
                }
                Stmt::Break(label) if self.exits.contains(label) => {
                    self.decisive.extend(&*conditions);
                    None
                }
                Stmt::If(branch) => {
                    conditions.extend(read_by([&branch.condition]));
                    None
                }
                _ => None,
            };
            if let Some((variable, sources)) = written {
                self.data.entry(variable).or_default().extend(sources);
                self.control.entry(variable).or_default().extend(&*conditions);
            }
            statement.bodies().into_iter().for_each(|inner| self.follow(program, inner, conditions));
            if ir::exits(statement).is_empty() {
                conditions.truncate(outer);
            }
        }
    }
}
