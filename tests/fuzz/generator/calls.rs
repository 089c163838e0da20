//! Calls of the functions that the program has declared so far, so that there is no recursion.

use super::scope::Access;
use super::types::Ty;
use super::{Generator, list};

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub form: Form,
    pub parameters: Vec<(Passing, Ty)>,
    pub result: Ty,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Free,
    /// Over a `Float`, or else a `Scalar`.
    Generic {
        float: bool,
    },
    /// Its first parameter is `self`.
    Method,
    /// Its name is the operator. It is the only kind that is not passed the trace.
    Operator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Reference(Access),
    /// A slice of the parameter's type.
    Slice(Access),
    /// An array of the parameter's type, whose length is a const generic.
    Array,
}

impl Generator {
    /// A call whose result has this type, or is converted to it.
    pub fn call_for(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let function = self.pick_any(&self.functions)?;
        let (call, result) = self.call(&function, depth)?;
        if result == *ty {
            Some(call)
        } else {
            (result.is_number() && ty.is_number()).then(|| self.convert(&call, &result, ty))
        }
    }

    pub fn call_statement(&mut self, function: Function, depth: usize) -> Option<String> {
        let (call, result) = self.call(&function, depth)?;
        Some(self.bind(&call, &result))
    }

    fn call(&mut self, function: &Function, depth: usize) -> Option<(String, Ty)> {
        let Function { name, form, .. } = function;
        if *form != Form::Operator && !self.scope.has_trace {
            return None;
        }
        let instance = match (form, self.number_type()) {
            (Form::Generic { float: true }, Ty::Int(_) | Ty::Generic { float: false }) => {
                Ty::Float(self.pick(&[16, 32, self.widest_float]))
            }
            (_, number) => number,
        };
        let concrete = |ty: &Ty| if matches!(ty, Ty::Generic { .. }) { instance.clone() } else { ty.clone() };
        let mut arguments = self.scoped(|this| {
            let parameters = function.parameters.iter().enumerate();
            let argument = |(at, (passing, ty)): (usize, &(Passing, Ty))| {
                this.argument(*passing, &concrete(ty), at == 0 && *form == Form::Method, depth)
            };
            parameters.map(argument).collect::<Option<Vec<_>>>()
        })?;
        let call = match form {
            Form::Operator => format!("({} {name} {})", arguments[0], arguments[1]),
            Form::Method => format!("{}.{name}({}, trace)", arguments.remove(0), list(arguments)),
            _ => format!("{name}({}, trace)", list(arguments)),
        };
        Some((call, concrete(&function.result)))
    }

    fn argument(&mut self, passing: Passing, ty: &Ty, is_receiver: bool, depth: usize) -> Option<String> {
        Some(match passing {
            Passing::Value => self.expr(ty, depth),
            Passing::Array => self.expr(&Ty::Array(ty.clone().into(), 1 + self.below(3)), depth),
            Passing::Reference(access) => match self.place(access, depth, |found| found == ty) {
                // A receiver's borrow starts late, so the other arguments may still read it.
                Some(place) if is_receiver => {
                    self.restrict(place.root, Access::Read);
                    place.text
                }
                Some(place) => format!("{}{}", self.lend(place.root, access), place.text),
                None if is_receiver => format!("({{ {} }})", self.expr(ty, depth)),
                None => format!("&mut {{ {} }}", self.expr(ty, depth)),
            },
            Passing::Slice(access) => match self.place(access, 0, |found| found.element() == Some(ty)) {
                Some(items) => {
                    let part = match items.ty {
                        Ty::Array(..) if self.percent(50) => String::new(),
                        Ty::Array(_, length) => format!("[{}..]", self.below(length)),
                        _ => "[..]".into(),
                    };
                    format!("{}{}{part}", self.lend(items.root, access), items.text)
                }
                None => format!("&mut [{}, {}]", self.expr(ty, depth), self.expr(ty, 0)),
            },
        })
    }
}
