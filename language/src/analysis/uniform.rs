//! Finds what is provably the same for all the threads of a group. What is not proved only costs a vote.

use crate::base::{Passing, Scope};
use crate::ir::{self, Expr, Label, Node, Program, Quantity, Space, Stmt, Type, VariableId};
use std::collections::HashSet;

pub struct Uniformity {
    varying: HashSet<VariableId>,
    /// Blocks and loops that threads may leave at different points.
    ragged: HashSet<Label>,
    /// Pointers to memory that nothing writes during the launch.
    read_only: HashSet<VariableId>,
}

impl Uniformity {
    /// It knows nothing of a program with no group operation, where nothing is asked of it.
    pub fn of(program: &Program) -> Self {
        let reads = program.parameters.iter().filter(|parameter| parameter.passing == Passing::Read);
        let read_only = reads.map(|parameter| parameter.variable).collect();
        let mut this = Self { varying: HashSet::new(), ragged: HashSet::new(), read_only };
        if !program.cooperates {
            return this;
        }
        ir::visit(&program.body, &mut |statement| {
            for expr in statement.expressions() {
                expr.visit(&mut |expr| {
                    let borrowed = (expr.node == Node::AddressOf).then(|| expr.operands[0].root()).flatten();
                    this.varying.extend(borrowed.filter(|&variable| program.variables[variable].mutable));
                });
            }
        });
        loop {
            let known = this.varying.len() + this.ragged.len();
            this.propagate(program, &program.body, false);
            if this.varying.len() + this.ragged.len() == known {
                return this;
            }
        }
    }

    pub fn varies(&self, program: &Program, expr: &Expr) -> bool {
        expr.any(&|expr| match expr.node {
            Node::Position(quantity, _) => matches!(quantity, Quantity::Local | Quantity::Global),
            Node::Variable(variable) => self.varying.contains(&variable),
            Node::Deref => !self.is_unwritten(program, &expr.operands[0]),
            _ => false,
        })
    }

    pub fn is_ragged(&self, label: Label) -> bool {
        self.ragged.contains(&label)
    }

    fn is_unwritten(&self, program: &Program, pointer: &Expr) -> bool {
        match (pointer.node, &pointer.ty) {
            (Node::Offset, _) => self.is_unwritten(program, &pointer.operands[0]),
            (Node::Variable(variable), _) if self.read_only.contains(&variable) => true,
            (_, Type::Pointer(_, space)) => program.spaces.resolve(*space) == Space::Constant,
            _ => false,
        }
    }

    /// `entered_divided` is whether only some threads may enter the body.
    fn propagate(&mut self, program: &Program, body: &[Stmt], entered_divided: bool) {
        let mut parted = false;
        for statement in body {
            // Votes bring the whole group to a barrier, and take it through the branches around one together.
            let collective = statement.scope() == Some(Scope::Group);
            parted &= !collective;
            let divided = entered_divided || parted;
            match statement {
                Stmt::Let(variable, Some(value)) if self.varies(program, value) => self.varying.extend([*variable]),
                Stmt::Assign(place, value) if divided || self.varies(program, value) || self.varies(program, place) => {
                    self.varying.extend(place.root());
                }
                Stmt::Atomic(ir::Operation { result, .. }) | Stmt::Subgroup(ir::Operation { result, .. }) => {
                    self.varying.extend([*result])
                }
                Stmt::Break(label) if divided => self.ragged.extend([*label]),
                _ => {}
            }
            let splits = match statement {
                Stmt::If(branch) => self.varies(program, &branch.condition),
                Stmt::Loop(inner) => self.is_ragged(inner.label),
                _ => false,
            };
            if splits {
                self.ragged.extend(ir::exits(statement));
            }
            for inner in statement.bodies() {
                self.propagate(program, inner, divided || (splits && !collective));
            }
            parted |= ir::exits(statement).into_iter().any(|label| self.is_ragged(label));
        }
    }
}
