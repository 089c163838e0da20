//! Finds the index checks that can be made once for a run of threads along x.
//!
//! Such an index reads no memory and grows by a fixed step from each thread to the next, as `y * width + x - 1` does.
//! If it is in bounds for the first thread with room for the whole run, it is in bounds for them all.

use super::writes::count_writes;
use crate::base::ScalarKind;
use crate::base::syntax::Binary;
use crate::ir::{Check, Expr, Node, Program, Quantity, SiteId, Stmt, VariableId};
use std::collections::{HashMap, HashSet};

/// Keeps a run's reach far from overflow.
const STEEPEST: i128 = 1024;
/// Definitions can double an expression at each step.
const DEEPEST: usize = 12;

pub struct AffineCheck {
    pub site: SiteId,
    /// In terms of positions, parameters and constants alone, as the next two are.
    pub index: Expr,
    pub len: Expr,
    /// Conditions that hold for every thread that reaches the check.
    pub guards: Vec<Expr>,
    pub step: usize,
    /// Whether the index is computed in 32 bits, and so wraps sooner than a length can end.
    pub is_narrow: bool,
}

pub fn affine_checks(program: &Program) -> Vec<AffineCheck> {
    Finder::run(program).checks
}

/// The strides along x of the kernel's array views: what a position is multiplied by in an index that has no check itself.
pub fn strides_along_x(program: &Program) -> Vec<Expr> {
    Finder::run(program).strides
}

struct Finder<'a> {
    program: &'a Program,
    writes: Vec<usize>,
    definitions: HashMap<VariableId, &'a Expr>,
    guards: Vec<Expr>,
    checks: Vec<AffineCheck>,
    checked: HashSet<VariableId>,
    strides: Vec<Expr>,
}

impl<'a> Finder<'a> {
    fn run(program: &'a Program) -> Self {
        let (definitions, guards, checks, checked, strides) = Default::default();
        let mut finder = Self { program, writes: count_writes(program), definitions, guards, checks, checked, strides };
        finder.body(&program.body, None);
        finder
    }

    fn note_strides(&mut self, access: &Expr) {
        let (Node::Offset, [_, index]) = (access.node, &*access.operands) else { return };
        let is_checked = matches!(index.node, Node::Variable(variable) if self.checked.contains(&variable));
        let Some(index) = self.expanded(index, DEEPEST).filter(|_| !is_checked) else { return };
        index.visit(&mut |part| {
            if let (Node::Binary(Binary::Mul), [position, stride]) = (part.node, &*part.operands)
                && step(position) == Some(1)
                && stride.node == Node::Element
            {
                self.strides.push(stride.clone());
            }
        });
    }

    fn body(&mut self, body: &'a [Stmt], guard: Option<Expr>) {
        let outer = self.guards.len();
        self.guards.extend(guard);
        for statement in body {
            statement.expressions().into_iter().for_each(|expr| expr.visit(&mut |part| self.note_strides(part)));
            match statement {
                Stmt::Let(variable, Some(value))
                    if !self.program.variables[*variable].mutable || self.writes[*variable] == 1 =>
                {
                    self.definitions.insert(*variable, value);
                }
                Stmt::Check(check) => {
                    self.checked.extend(check.holds.operands.first().and_then(Expr::root));
                    self.checks.extend(self.affine(check));
                }
                Stmt::If(branch) => {
                    let holds = self.expanded(&branch.condition, DEEPEST);
                    let fails = holds.clone().map(Expr::not);
                    self.body(&branch.then, holds);
                    self.body(&branch.otherwise, fails.clone());
                    self.guards.extend(fails.filter(|_| matches!(branch.then.last(), Some(Stmt::Break(_)))));
                }
                _ => statement.bodies().into_iter().for_each(|body| self.body(body, None)),
            }
        }
        self.guards.truncate(outer);
    }

    fn affine(&self, Check { holds, site, .. }: &Check) -> Option<AffineCheck> {
        let (Node::Binary(Binary::Lt), [index, len]) = (holds.node, &*holds.operands) else { return None };
        let (index, len) = (self.expanded(index, DEEPEST)?, self.expanded(len, DEEPEST)?);
        let is_narrow = index.node == Node::Cast && index.operands[0].kind().size() == 4;
        let step = step(if is_narrow { &index.operands[0] } else { &index })?.try_into().ok()?;
        let is_affine = index.kind() == ScalarKind::U64 && self::step(&len) == Some(0);
        is_affine.then(|| AffineCheck { site: *site, index, len, guards: self.guards.clone(), step, is_narrow })
    }

    /// What a variable, or a fixed part of one, was defined as.
    fn definition(&self, expr: &Expr) -> Expr {
        let whole = match expr.node {
            Node::Variable(variable) if let Some(value) = self.definitions.get(&variable) => {
                return self.definition(value);
            }
            Node::Field(_) | Node::Element => self.definition(&expr.operands[0]),
            _ => return expr.clone(),
        };
        let is_inside = |index: &Expr| index.as_integer().is_some_and(|at| Some(at) < whole.len().as_integer());
        let part = match (expr.node, expr.operands.get(1).map(|index| self.definition(index))) {
            (Node::Field(index), _) => whole.field(index),
            (_, Some(index)) if is_inside(&index) => whole.element(index),
            _ => return expr.clone(),
        };
        // A literal's part may name another variable.
        if whole.node == Node::Build { self.definition(&part) } else { part }
    }

    /// The integer or the test with definitions in place of variables, if it is harmless to compute at any time.
    fn expanded(&self, expr: &Expr, depth: usize) -> Option<Expr> {
        use Binary::*;
        let parameters = || self.program.parameters.iter();
        let is_parameter = |id| parameters().any(|parameter| parameter.variable == id || parameter.len == Some(id));
        let may_be_outside = |part: &Expr| match &*part.operands {
            [array, index] if part.node == Node::Element => {
                index.as_integer().is_none_or(|at| Some(at) >= array.len().as_integer())
            }
            _ => false,
        };
        let expr = self.definition(expr);
        match expr.node {
            _ if expr.ty.kind()?.is_float() => None,
            Node::Constant(_) | Node::Position(..) => Some(expr),
            _ if expr.root().is_some_and(is_parameter) && !expr.any(&may_be_outside) => Some(expr),
            Node::Cast
            | Node::Not
            | Node::And
            | Node::Or
            | Node::Binary(Add | Sub | Mul | Eq | Ne | Lt | Le | Gt | Ge) => {
                let operands = expr.operands.iter().map(|operand| self.expanded(operand, depth.checked_sub(1)?));
                Some(Expr::new(expr.ty.clone(), expr.node, operands.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }
}

/// How much an expanded expression grows when x does by one, in its type's wrapping arithmetic.
fn step(expr: &Expr) -> Option<i128> {
    let step = match (expr.node, &*expr.operands) {
        (Node::Position(Quantity::Global, None | Some(0)), _) => 1,
        (Node::Cast, [value]) if value.kind().size() < expr.kind().size() => step(value).filter(|&step| step == 0)?,
        (Node::Cast, [value]) => step(value)?,
        (Node::Binary(operator), [left, right]) => match (operator, step(left)?, step(right)?) {
            (Binary::Add, left, right) => left + right,
            (Binary::Sub, left, right) => left - right,
            (_, 0, 0) => 0,
            (Binary::Mul, step, 0) => step * right.as_integer()?,
            (Binary::Mul, 0, step) => step * left.as_integer()?,
            _ => return None,
        },
        (Node::Not | Node::And | Node::Or, operands) => operands.iter().all(|it| step(it) == Some(0)).then_some(0)?,
        _ => 0,
    };
    (step.abs() <= STEEPEST).then_some(step)
}
