//! Finds the loops that only another thread can end.
//!
//! Such a *wait* leaves by what its atomics read, and carries nothing from round to round that could bring that about. If
//! they keep reading the same on a device without forward progress, the other thread is never going to run.

use crate::base::{Cause, Scope};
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

struct WaitingLoop {
    /// The results of the atomics that it leaves by.
    deciding: HashSet<VariableId>,
    label: Label,
    scope: Option<Scope>,
}

/// `around` is the innermost `loop` or `while`, if that is a wait.
fn mark(program: &mut Program, body: &mut [Stmt], around: Option<&WaitingLoop>) {
    for statement in body {
        let own = match &*statement {
            Stmt::Loop(Loop { counted: false, .. }) => Some(as_a_wait(program, statement)),
            _ => None,
        };
        match statement {
            Stmt::Atomic(Operation { result, site, wait, .. })
                if let Some(&WaitingLoop { ref deciding, label, scope }) = around =>
            {
                *wait = match deciding.contains(result) {
                    true => Wait::Decides {
                        site: program.fault_site(*site, Cause::Stalled, Vec::new()),
                        of_loop: label,
                        scope,
                    },
                    false => Wait::Beside,
                };
            }
            Stmt::Loop(inner) => inner.is_a_wait = matches!(own, Some(Some(_))),
            _ => {}
        }
        for body in statement.bodies_mut() {
            mark(program, body, own.as_ref().map_or(around, Option::as_ref));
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

fn as_a_wait(program: &Program, statement: &Stmt) -> Option<WaitingLoop> {
    let Stmt::Loop(Loop { label, body, .. }) = statement else { return None };
    let scope = statement.scope();
    // One thread may be taking work for the rest, which would not see that they are getting anywhere.
    let writes = |inner: &Stmt| matches!(inner, Stmt::Atomic(Operation { op, .. }) if *op != ir::AtomicOp::Load);
    if !ir::any(body, &|inner| matches!(inner, Stmt::Atomic(_))) || scope.is_some() && ir::any(body, &writes) {
        return None;
    }
    let mut flow = Flow { exits: [ir::exits(statement), vec![*label]].concat(), ..Flow::default() };
    flow.follow(program, body, &mut Vec::new());
    let slice = reached(flow.decisive.clone(), &[&flow.data, &flow.control]);
    let advances = |variable: &VariableId| {
        // Memory has room for any number of states, which branches alone can step through.
        let edges: &[_] = if *variable == MEMORY { &[&flow.data, &flow.control] } else { &[&flow.data] };
        let sources = edges.iter().filter_map(|edges| edges.get(variable)).flatten().copied().collect();
        !flow.declared.contains(variable) && reached(sources, edges).contains(variable)
    };
    let deciding = &slice & &flow.atomics;
    (!flow.writes_locals_by_pointer && !deciding.is_empty() && !slice.iter().any(advances)).then_some(WaitingLoop {
        deciding,
        label: *label,
        scope,
    })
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

/// Memory is not read by writing to it.
fn read_to_find(place: &Expr) -> Vec<VariableId> {
    match (place.node, &*place.operands) {
        (Node::Deref, pointer) => read_by(pointer),
        (Node::Field(_) | Node::Element, [whole, index @ ..]) => [read_to_find(whole), read_by(index)].concat(),
        _ => read_by([place]),
    }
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
                    Some((place.root().unwrap_or(MEMORY), [read_to_find(place), read_by([value])].concat()))
                }
                Stmt::Subgroup(Operation { result, operands, .. }) => {
                    self.declared.insert(*result);
                    Some((*result, read_by(operands)))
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
