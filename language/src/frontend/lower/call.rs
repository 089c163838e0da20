//! Calls, which are inlined.

use super::place::{Form, Operand};
use super::{InlinedCall, Lowered, Lowerer};
use crate::base::Shape;
use crate::base::syntax::{self, Call, Pattern, Receiver};
use crate::frontend::twin::{Ambient, Fact, Facts};
use crate::ir::{self, Expr, Node, Stmt, Type, VariableId};
use std::collections::HashMap;

pub(super) const THROUGH_DEREF: &str = "this goes through a `Deref` impl: add `#[device]` to it, or name the field";

impl Lowerer {
    /// All of a call's arguments, of which the first has been computed.
    pub(super) fn after_receiver(
        &mut self,
        first: Expr,
        receiver: Receiver,
        rest: &[syntax::Expr],
    ) -> Lowered<Vec<Expr>> {
        let start = self.out.len();
        let arguments = self.values(vec![self.pending(first.clone())], rest)?;
        let space = |place: &Expr| self.ir.spaces.resolve(place.space());
        let may_overlap = |place: &Expr| match (place.root(), first.root()) {
            (Some(written), Some(read)) => written == read,
            _ if let Some((written, read)) = self.buffer(place).zip(self.buffer(&first)) => written == read,
            _ => space(place) == space(&first),
        };
        let changes_it = |statement: &Stmt| matches!(statement, Stmt::Assign(place, _) if may_overlap(place));
        if receiver == Receiver::Last && first.is_place() && ir::any(&self.out[start..], &changes_it) {
            return self
                .refuse("an argument may change the element that this method is called on: compute it in a `let`");
        }
        Ok(arguments)
    }

    /// Whom a call reaches, once its proofs hold. The flag is false if a trait of ours that has its name is out of scope.
    pub(super) fn callee(&mut self, call: &Call) -> Lowered<(Fact, bool)> {
        let mut is_in_scope = true;
        for &proof in call.proofs {
            is_in_scope &= !matches!(self.fact(proof)?, Fact::InScope(false));
        }
        Ok((self.fact(call.slot)?, is_in_scope))
    }

    pub(super) fn call(&mut self, call: &Call) -> Lowered {
        let callee = match self.callee(call)? {
            (Fact::Builtin(result), is_in_scope) => return self.builtin(call, result, is_in_scope),
            (Fact::Ambient(default), is_in_scope) => return self.builtin(call, default.shape, is_in_scope),
            (Fact::Callee(describe), _) => describe().expect("only operators are built in"),
            _ => unreachable!("the macro gave this slot a call"),
        };
        let arguments = match call.arguments {
            [first, rest @ ..] if call.receiver != Receiver::Absent => {
                let is_changed = matches!(callee.parameters[0], Shape::Reference(_, true));
                let (first, ty) = (self.operand_for(first, is_changed)?, self.type_of(callee.parameters[0]));
                let first = self.adjust_receiver(first, &ty, is_changed)?;
                self.after_receiver(first, call.receiver, rest)?
            }
            arguments => self.values(Vec::new(), arguments)?,
        };
        self.at_slot(call.slot);
        self.inline(callee, arguments)
    }

    /// The slice parameter that a place is plainly in.
    fn buffer(&self, place: &Expr) -> Option<VariableId> {
        match place.node {
            Node::Variable(start) => self.ir.parameters.iter().any(|slice| slice.variable == start).then_some(start),
            _ => self.buffer(place.operands.first()?),
        }
    }

    /// Borrows or dereferences a receiver as method lookup did, which the type of `self` gives away.
    pub(super) fn adjust_receiver(&mut self, mut receiver: Operand, wanted: &Type, is_changed: bool) -> Lowered {
        loop {
            match wanted {
                _ if receiver.expr.ty.resembles(wanted) && receiver.form != Form::Unsized => return Ok(receiver.expr),
                Type::Pointer(target, _) if receiver.expr.ty.resembles(target) => return Ok(self.borrow(receiver)),
                _ => receiver = self.dereference_for(receiver, is_changed)?,
            }
        }
    }

    /// Inlines a function of the [`library`](crate::frontend::library).
    pub(super) fn library(&mut self, function: Box<Facts>, arguments: &[Expr]) -> Lowered {
        self.inline_in_full(function, arguments.to_vec())
    }

    pub(super) fn inline_in_full(&mut self, callee: Box<Facts>, arguments: Vec<Expr>) -> Lowered {
        let caller = self.frames.len().checked_sub(1).map(|frame| (frame, self.site));
        let callers = || {
            std::iter::successors(caller, |&(frame, _)| self.frames[frame].caller).map(|(at, _)| &self.frames[at].facts)
        };
        if let Some(first) = callers().position(|facts| facts.identity == callee.identity) {
            let mut cycle: Vec<_> = callers().take(first + 1).map(|facts| facts.function.name).collect();
            cycle.reverse();
            let (cycle, name) = (cycle.join("` calls `"), callee.function.name);
            return self.refuse(format!("kernels cannot recurse, and `{cycle}` calls `{name}`: use a loop"));
        }
        let (site, function) = (self.site, callee.function);
        let coerced = arguments.into_iter().zip(&callee.parameters).map(|(argument, shape)| match shape {
            Shape::Opaque => Ok(argument),
            _ => {
                let ty = self.type_of(shape);
                self.coerce(argument, &ty)
            }
        });
        let arguments = coerced.collect::<Lowered<Vec<_>>>()?;
        let result = (!matches!(callee.result, Shape::Opaque)).then(|| self.type_of(callee.result));
        self.ir.variable_bytes += self.twin_bytes(&callee);

        let slots_so_far = self.frames.last().map_or(0, |frame| frame.slots_so_far) + callee.slots.len() + 1;
        self.ir.deepest_slots = self.ir.deepest_slots.max(slots_so_far);
        self.frames.push(InlinedCall {
            facts: callee.into(),
            caller,
            locals: HashMap::new(),
            targets: HashMap::new(),
            slots_so_far,
        });
        self.ir.calls.extend(caller.map(|(_, site)| (site.calls_within(), site)));
        let (was_in_library, start) =
            (std::mem::replace(&mut self.is_in_library, function.is_of_the_library), self.out.len());
        self.at_line(function.line);
        let outcome = self.run(function.parameters, &function.body, function.name, arguments, result);
        self.frames.pop();
        (self.site, self.is_in_library) = (site, was_in_library);
        if !function.is_of_the_library {
            self.out.push(Stmt::Line(site));
        } else if !was_in_library {
            ir::visit(&self.out[start..], &mut |statement| {
                self.ir.library_statements += usize::from(matches!(statement, Stmt::Let(..) | Stmt::Check(_)))
            });
        }
        outcome
    }

    /// What the host's twin holds besides the IR's variables: copies of constants, and values in branches left out.
    fn twin_bytes(&mut self, callee: &Facts) -> usize {
        let (mut values, mut largest_constant) = (0, 0);
        for fact in &callee.slots {
            match fact {
                Fact::Type(shape) | Fact::Builtin(shape) => values += self.type_of(shape).size(),
                Fact::Constant(shape, _) | Fact::Ambient(Ambient { shape, .. }) => {
                    largest_constant = largest_constant.max(self.type_of(shape).size())
                }
                Fact::Callee(describe) => values += describe().map_or(0, |facts| self.type_of(facts.result).size()),
                _ => {}
            }
        }
        values + largest_constant + callee.parameters.iter().map(|shape| self.type_of(shape).size()).sum::<usize>()
    }

    /// Runs a body in the frame that has been made for it.
    pub(super) fn run(
        &mut self,
        parameters: &[Pattern],
        body: &syntax::Expr,
        name: &'static str,
        arguments: Vec<Expr>,
        result: Option<Type>,
    ) -> Lowered {
        for (pattern, argument) in parameters.iter().zip(arguments) {
            let argument = self.matchable(Operand::value(argument), [pattern]);
            self.bind(pattern, argument)?;
        }
        let syntax::Expr::Block(label, statements) = *body else { unreachable!("a body is a block") };
        let value = self.block(label, name, result.clone(), statements)?;
        result.map_or(Ok(value.clone()), |ty| self.coerce(value, &ty))
    }
}
