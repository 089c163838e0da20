//! Turns another crate's vector into an array of its numbers, and back.

use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Cause, Shape};
use crate::frontend::builtin::ComponentMethod;
use crate::ir::{Expr, Node, Type};

fn parts(value: &Expr) -> Vec<Expr> {
    match value.ty {
        Type::Array(_, len) => (0..len).map(|at| value.element(Expr::usize(at))).collect(),
        _ => (0..value.ty.fields().len()).map(|at| value.field(at)).collect(),
    }
}

fn numbers(value: &Expr) -> Vec<Expr> {
    if value.ty.kind().is_some() { vec![value.clone()] } else { parts(value).iter().flat_map(numbers).collect() }
}

fn made_of(ty: &Type, numbers: &mut dyn Iterator<Item = Expr>) -> Expr {
    match ty {
        Type::Array(element, len) => Expr::new(ty.clone(), Node::Build, (0..*len).map(|_| made_of(element, numbers))),
        Type::Record(_, fields) => {
            Expr::new(ty.clone(), Node::Build, fields.iter().map(|field| made_of(field, numbers)))
        }
        _ => numbers.next().expect("they repeat"),
    }
}

impl Lowerer {
    /// The arguments are shared.
    pub(super) fn component_method(&mut self, method: ComponentMethod, arguments: &[Expr], result: &Shape) -> Lowered {
        if let ComponentMethod::Components | ComponentMethod::Assembled = method {
            return Ok(made_of(&self.type_of(result), &mut numbers(&arguments[0]).into_iter().cycle()));
        }
        // A choice among the fields lets a compiler keep the vector in registers.
        let (mut fields, index) = (parts(&arguments[0].deref()), &arguments[1]);
        let len = Expr::usize(fields.len());
        self.check(index.clone().binary(Binary::Lt, len.clone()), Cause::Index, &[index, &len]);
        let last = fields.pop().expect("a vector has components").address();
        Ok(fields
            .iter()
            .enumerate()
            .rfold(last, |later, (at, field)| index.clone().equals(at as i128).select(field.address(), later)))
    }
}
