//! Holds the IR to the rules that the emitter and the checker rely on, so that a test fails at the pass that broke one.

use super::{Expr, Intrinsic, Label, Loop, Node, Operation, Program, Stmt, Type, VariableId};
use crate::base::abi::FAULT_VALUES;
use crate::base::syntax::Binary;
use crate::base::{Class, ScalarKind};

struct Validator<'a> {
    program: &'a Program,
    is_declared: Vec<bool>,
    /// Of the enclosing blocks and loops.
    labels: Vec<Label>,
}

/// Gives the first statement or expression that is malformed.
pub fn validate(program: &Program) -> Result<(), String> {
    let mut validator = Validator { program, is_declared: vec![false; program.variables.len()], labels: Vec::new() };
    let parameters =
        program.parameters.iter().flat_map(|parameter| parameter.len.into_iter().chain([parameter.variable]));
    parameters.chain(program.tiles.iter().map(|tile| tile.variable)).for_each(|id| validator.is_declared[id] = true);
    validator.body(&program.body)
}

fn is(expr: &Expr, kind: ScalarKind) -> bool {
    expr.ty.kind() == Some(kind)
}

impl Validator<'_> {
    fn body(&mut self, body: &[Stmt]) -> Result<(), String> {
        for statement in body {
            statement.expressions().into_iter().try_for_each(|expr| self.expr(expr))?;
            if !self.statement(statement) {
                return Err(format!("malformed statement: {statement:?}"));
            }
            let outer = self.labels.len();
            if let Stmt::Block(label, _) | Stmt::Loop(Loop { label, .. }) = statement {
                self.labels.push(*label);
            }
            statement.bodies().into_iter().try_for_each(|inner| self.body(inner))?;
            self.labels.truncate(outer);
        }
        Ok(())
    }

    fn declare(&mut self, variable: VariableId) -> bool {
        !std::mem::replace(&mut self.is_declared[variable], true)
    }

    fn statement(&mut self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Let(variable, value) => {
                self.declare(*variable)
                    && value.iter().all(|value| value.ty.resembles(&self.program.read(*variable).ty))
            }
            Stmt::Assign(place, value) => place.is_place() && place.ty.resembles(&value.ty),
            Stmt::If(branch) => is(&branch.condition, ScalarKind::Bool),
            Stmt::Block(label, _) | Stmt::Loop(Loop { label, .. }) => !self.labels.contains(label),
            Stmt::Break(label) => self.labels.contains(label),
            Stmt::Check(check) => {
                is(&check.holds, ScalarKind::Bool)
                    && check.values.iter().all(|value| is(value, ScalarKind::U64))
                    && check.values.len() <= FAULT_VALUES
            }
            Stmt::Atomic(Operation { result, operands, .. }) => {
                let value = self.program.read(*result).ty;
                self.declare(*result)
                    && matches!(&operands[0].ty, Type::Pointer(target, _) if target.resembles(&value))
                    && operands[1..].iter().all(|operand| operand.ty.resembles(&value))
            }
            Stmt::Subgroup(Operation { result, .. }) => self.declare(*result) && self.program.cooperates,
            Stmt::Barrier | Stmt::Converge(_) => self.program.cooperates,
            Stmt::Vote(vote) => self.is_declared[vote.variable],
            Stmt::Segment(_) | Stmt::Native(_) => !statement.any(&Stmt::is_group_operation),
            Stmt::Line(_) | Stmt::Fence | Stmt::Print(..) | Stmt::Poll(_) => true,
        }
    }

    fn expr(&self, expr: &Expr) -> Result<(), String> {
        expr.operands.iter().try_for_each(|operand| self.expr(operand))?;
        if self.node(expr) { Ok(()) } else { Err(format!("malformed expression: {expr:?}")) }
    }

    fn node(&self, Expr { ty, node, operands, .. }: &Expr) -> bool {
        let same = |other: &Expr| other.ty.resembles(ty);
        let class = operands.first().and_then(|first| first.ty.kind()).map(ScalarKind::class);
        match (*node, &**operands, ty) {
            (Node::Constant(bits), [], Type::Scalar(kind)) => bits <= kind.mask(),
            (Node::Zero, [], _) | (Node::Position(..), [], Type::Scalar(ScalarKind::U64)) => true,
            (Node::Variable(id), [], _) => self.is_declared[id] && same(&self.program.read(id)),
            (Node::Table(id), [], _) => self.program.tables[id].ty.resembles(ty),
            (Node::Field(at), [Expr { ty: Type::Record(_, fields), .. }], _) => fields[at].resembles(ty),
            (Node::Element, [Expr { ty: Type::Array(target, _), .. }, index], _) => {
                target.resembles(ty) && is(index, ScalarKind::U64)
            }
            (Node::Deref, [Expr { ty: Type::Pointer(target, _), .. }], _) => target.resembles(ty),
            (Node::AddressOf, [place], Type::Pointer(target, _)) => place.is_place() && place.ty.resembles(target),
            (Node::Offset, [start, by], Type::Pointer(..)) => same(start) && is(by, ScalarKind::U64),
            (Node::IsAligned(bytes), [Expr { ty: Type::Pointer(..), .. }], _) => bytes.is_power_of_two(),
            (Node::Build, parts, Type::Array(element, len)) => {
                parts.len() == *len && parts.iter().all(|part| part.ty.resembles(element))
            }
            (Node::Build, parts, Type::Record(_, fields)) => {
                parts.len() == fields.len() && parts.iter().zip(&**fields).all(|(part, field)| part.ty.resembles(field))
            }
            (Node::Binary(operator), [left, right], _) => {
                (matches!(operator, Binary::Shl | Binary::Shr) || left.ty.resembles(&right.ty))
                    && if operator.is_comparison() { ty.resembles(&Type::BOOL) } else { same(left) }
                    && class.is_some_and(|class| class != Class::NarrowFloat)
            }
            (Node::Negate, [value], _) => same(value) && class == Some(Class::Float),
            (Node::Not, [value], Type::Scalar(kind)) => same(value) && !kind.is_float(),
            (Node::And | Node::Or, [_, _], Type::Scalar(ScalarKind::Bool)) => operands.iter().all(same),
            (Node::Select, [test, then, otherwise], _) => is(test, ScalarKind::Bool) && same(then) && same(otherwise),
            (Node::Cast, [_], Type::Scalar(_)) => class.is_some(),
            (Node::Bitcast, [value], Type::Scalar(kind)) => value.ty.size() == kind.size(),
            (Node::Apply(Intrinsic::Integer(_)), ..) => matches!(class, Some(Class::Unsigned | Class::Signed)),
            (Node::Apply(Intrinsic::Float(_)), ..) => class == Some(Class::Float),
            _ => false,
        }
    }
}
