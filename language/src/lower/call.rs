//! Calls, which are inlined.

use super::place::{Form, Operand};
use super::{Frame, Lowered, Lowerer};
use crate::ir::{Expr, Stmt, Type};
use crate::syntax::{self, SlotId};
use crate::twin::{Fact, Facts};
use std::collections::HashMap;

impl Lowerer {
    pub(super) fn call(
        &mut self,
        slot: SlotId,
        name: &'static str,
        arguments: &[syntax::Expr],
        has_receiver: bool,
    ) -> Lowered {
        let callee = match self.fact(slot)? {
            Fact::Builtin(result) => return self.builtin(slot, name, arguments, result),
            Fact::Callee(describe) => describe().expect("only operators are built in"),
            _ => unreachable!("the macro gave this slot a call"),
        };
        let (receiver, rest) = arguments.split_at(usize::from(has_receiver));
        let mut pending = Vec::new();
        if let [receiver] = receiver {
            let (receiver, ty) = (self.operand(receiver)?, self.type_of(callee.parameters[0]));
            let receiver = self.adjust_receiver(receiver, &ty)?;
            pending.push(self.pending(receiver));
        }
        let arguments = self.values(pending, rest)?;
        self.fact(slot)?;
        self.inline(callee, arguments)
    }

    /// Borrows or dereferences a receiver as method lookup did, which the type of `self` gives away.
    fn adjust_receiver(&mut self, mut receiver: Operand, wanted: &Type) -> Lowered {
        loop {
            match wanted {
                _ if receiver.expr.ty.resembles(wanted) && receiver.form != Form::Unsized => return Ok(receiver.expr),
                Type::Pointer(target, _) if receiver.expr.ty.resembles(target) => return Ok(self.borrow(receiver)),
                _ if receiver.is_pointer() => receiver = self.dereference(receiver)?,
                _ => {
                    return self.refuse("kernels cannot reach a method through a `Deref` impl: name the field instead");
                }
            }
        }
    }

    pub(super) fn inline(&mut self, callee: Box<Facts>, arguments: Vec<Expr>) -> Lowered {
        if let Some(first) = self.frames.iter().position(|frame| frame.facts.identity == callee.identity) {
            let cycle: Vec<_> = self.frames[first..].iter().map(|frame| frame.facts.function.name).collect();
            let (cycle, name) = (cycle.join("` calls `"), callee.function.name);
            return self.refuse(format!("kernels cannot recurse, and `{cycle}` calls `{name}`: use a loop"));
        }
        let (caller, function) = (self.site, callee.function);
        let coerced = arguments.into_iter().zip(&callee.parameters).map(|(argument, shape)| {
            let ty = self.type_of(shape);
            self.coerce(argument, &ty)
        });
        let arguments = coerced.collect::<Lowered<Vec<_>>>()?;
        let result = self.type_of(callee.result);

        self.frames.push(Frame { facts: callee, locals: HashMap::new(), targets: HashMap::new() });
        self.at_line(function.line);
        let outcome = self.run(function, arguments, result);
        self.frames.pop();
        self.site = caller;
        self.out.push(Stmt::Line(caller));
        outcome
    }

    fn run(&mut self, function: &'static syntax::Function, arguments: Vec<Expr>, result: Type) -> Lowered {
        for (pattern, argument) in function.parameters.iter().zip(arguments) {
            let argument = self.matchable(Operand::value(argument), [pattern]);
            self.bind(pattern, argument)?;
        }
        let syntax::Expr::Block(label, statements) = function.body else { unreachable!("a body is a block") };
        let value = self.block(label, function.name, Some(result.clone()), statements)?;
        self.coerce(value, &result)
    }
}
