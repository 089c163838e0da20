//! Finds the index checks that can be made once for a run of threads along x.
//!
//! Such an index reads no memory and grows by a fixed step from each thread to the next, as `y * width + x - 1` does.
//! If it is in bounds for the first thread with room for the whole run, it is in bounds for them all.

use crate::base::Cause;
use crate::base::syntax::Binary;
use crate::ir::{self, Expr, Node, Program, Quantity, SiteId, Stmt, VariableId};
use std::collections::HashMap;

/// Keeps a run's reach far from overflow.
const STEEPEST: i128 = 1024;
/// Definitions can double an expression at each step.
const DEEPEST: usize = 12;

pub struct AffineCheck {
    pub site: SiteId,
    /// In terms of positions, parameters and constants alone.
    pub index: Expr,
    pub len: Expr,
    pub step: usize,
    /// Whether the index is computed in 32 bits, and so wraps sooner than a length can end.
    pub is_narrow: bool,
}

pub fn affine_checks(program: &Program) -> Vec<AffineCheck> {
    let mut definitions = Definitions { program, values: HashMap::new() };
    let mut checks = Vec::new();
    ir::visit(&program.body, &mut |statement| match statement {
        Stmt::Let(variable, Some(value)) if !program.variables[*variable].mutable => {
            definitions.values.insert(*variable, value);
        }
        Stmt::Check(check) if program.sites[check.site].cause == Cause::Index => {
            checks.extend(definitions.affine(check.site, &check.values[0], &check.values[1]));
        }
        _ => {}
    });
    checks
}

struct Definitions<'a> {
    program: &'a Program,
    values: HashMap<VariableId, &'a Expr>,
}

impl Definitions<'_> {
    fn affine(&self, site: SiteId, index: &Expr, len: &Expr) -> Option<AffineCheck> {
        let (index, len) = (self.expanded(index, DEEPEST)?, self.expanded(len, DEEPEST)?);
        let is_narrow = index.node == Node::Cast && index.operands[0].kind().size() == 4;
        let step = step(if is_narrow { &index.operands[0] } else { &index })?.try_into().ok()?;
        (self::step(&len) == Some(0)).then_some(AffineCheck { site, index, len, step, is_narrow })
    }

    /// The integer expression with definitions in place of variables, if it is harmless to compute at any time.
    fn expanded(&self, expr: &Expr, depth: usize) -> Option<Expr> {
        let parameters = || self.program.parameters.iter();
        let is_parameter = |id| parameters().any(|parameter| parameter.variable == id || parameter.len == Some(id));
        match expr.node {
            _ if !expr.ty.kind()?.is_integer() => None,
            Node::Constant(_) | Node::Position(..) => Some(expr.clone()),
            Node::Variable(_) | Node::Field(_)
                if !expr.any(&|part| part.node == Node::Element) && expr.root().is_some_and(is_parameter) =>
            {
                Some(expr.clone())
            }
            Node::Variable(variable) => self.expanded(self.values.get(&variable)?, depth.checked_sub(1)?),
            Node::Cast | Node::Binary(Binary::Add | Binary::Sub | Binary::Mul) => {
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
            (_, step, 0) => step * right.as_integer()?,
            (_, 0, step) => step * left.as_integer()?,
            _ => return None,
        },
        _ => 0,
    };
    (step.abs() <= STEEPEST).then_some(step)
}
