//! Works out the ranges and alignments of indices. It drops the checks that cannot fail, and tells each native
//! instruction what is certain about its operands.
//!
//! Only variables that are written once are followed, and the counters of `for` loops.

use super::interval::{Interval, combine, compare};
use super::shared::shared_alignment;
use super::writes::count_writes;
use crate::base::syntax::Binary;
use crate::base::{Passing, SWIZZLE_PERIOD_BYTES, ScalarKind};
use crate::ir::{self, Counting, Expr, Loop, Node, Program, Quantity, Stmt, Type, VariableId};

/// No instruction asks for more alignment.
const MOST_ZEROS: u32 = SWIZZLE_PERIOD_BYTES.ilog2();

#[derive(Clone, Default)]
enum Inferred {
    #[default]
    Nothing,
    Bool(bool),
    Number(Interval),
    Pointer {
        zeros: u32,
        is_read_only: bool,
    },
    Parts(Vec<Inferred>),
}

fn is_unsigned(ty: &Type) -> bool {
    ty.kind().is_some_and(|kind| kind.is_integer() && !kind.is_signed())
}

struct RangeAnalysis {
    group: Option<[usize; 3]>,
    writes: Vec<usize>,
    variables: Vec<Inferred>,
}

pub fn analyze_ranges(program: &mut Program) {
    let writes = count_writes(program);
    let mut variables = vec![Inferred::Nothing; writes.len()];
    for tile in &program.tiles {
        let zeros = shared_alignment(program, &tile.element, tile.len).ilog2();
        variables[tile.variable] = Inferred::Pointer { zeros, is_read_only: false };
    }
    for slice in program.parameters.iter().filter(|parameter| parameter.len.is_some()) {
        variables[slice.variable] = Inferred::Pointer { zeros: 0, is_read_only: slice.passing == Passing::Read };
    }
    RangeAnalysis { group: program.needs.declared_group, writes, variables }.body(&mut program.body);
}

impl RangeAnalysis {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        body.retain_mut(|statement| {
            let mut counter = None;
            match statement {
                Stmt::Check(check) => return self.decided(&check.holds) != Some(true),
                Stmt::Let(variable, Some(value)) | Stmt::Assign(Expr { node: Node::Variable(variable), .. }, value)
                    if self.writes[*variable] == 1 =>
                {
                    self.variables[*variable] = self.infer(value);
                }
                Stmt::Native(native) => self.annotate(&mut native.instruction),
                Stmt::Loop(inner) => {
                    counter = self.counter(inner);
                    inner.most_rounds = counter.map(|(_, interval)| (interval.max as usize).saturating_add(1));
                }
                _ => {}
            }
            if let Some((variable, interval)) = counter {
                self.variables[variable] = Inferred::Number(interval);
            }
            statement.bodies_mut().into_iter().for_each(|body| self.body(body));
            if let Some((variable, _)) = counter {
                self.variables[variable] = Inferred::Nothing;
            }
            true
        });
    }

    /// A variable that the loop's first statement holds below an end, and that only its last changes.
    fn counter(&self, inner: &Loop) -> Option<(VariableId, Interval)> {
        let Counting { test, counter, .. } = inner.counting()?;
        let (Node::Binary(Binary::Lt), [tested, end], Node::Variable(variable)) =
            (test.node, &*test.operands, counter.node)
        else {
            return None;
        };
        (tested.node == counter.node && self.writes[variable] == 2 && is_unsigned(&counter.ty))
            .then(|| (variable, Interval { min: 0, max: self.interval(end).max.saturating_sub(1), zeros: 0 }))
    }

    fn annotate(&self, instruction: &mut ir::Instruction) {
        let (addresses, numbers) = instruction.operands_mut();
        for address in addresses {
            if let Inferred::Pointer { zeros, is_read_only } = self.infer(&address.pointer) {
                address.alignment = address.alignment.max(1 << zeros.min(MOST_ZEROS));
                address.is_read_only = is_read_only;
            }
        }
        for number in numbers {
            let interval = self.interval(&number.expr);
            (number.constant, number.factor) =
                (interval.constant().map(|value| value as usize), 1 << interval.zeros.min(MOST_ZEROS));
        }
    }

    /// The outcome of a test, if it is certain.
    fn decided(&self, test: &Expr) -> Option<bool> {
        match (test.node, &*test.operands) {
            (Node::Variable(variable), _) if let Inferred::Bool(holds) = self.variables[variable] => Some(holds),
            (Node::Not, [opposite]) => self.decided(opposite).map(|holds| !holds),
            (Node::IsAligned(bytes), [pointer]) => {
                matches!(self.infer(pointer), Inferred::Pointer { zeros, .. } if zeros >= bytes.ilog2()).then_some(true)
            }
            (node, [left, right]) if is_unsigned(&left.ty) && is_unsigned(&right.ty) => {
                compare(node, left.kind(), self.interval(left), self.interval(right))
            }
            _ => None,
        }
    }

    /// For an unsigned expression.
    fn interval(&self, expr: &Expr) -> Interval {
        if let Inferred::Number(interval) = self.infer(expr) { interval } else { Interval::any(expr.kind()) }
    }

    fn infer(&self, expr: &Expr) -> Inferred {
        let part = |whole, index: Option<usize>| match (self.infer(whole), index) {
            (Inferred::Parts(mut parts), Some(index)) if index < parts.len() => parts.swap_remove(index),
            _ => Inferred::Nothing,
        };
        match (expr.node, &*expr.operands) {
            (Node::Variable(variable), _) => self.variables[variable].clone(),
            (Node::Binary(_) | Node::Not, _) if expr.kind() == ScalarKind::Bool => {
                self.decided(expr).map_or(Inferred::Nothing, Inferred::Bool)
            }
            (Node::Build, parts) => Inferred::Parts(parts.iter().map(|part| self.infer(part)).collect()),
            (Node::Field(index), [whole]) => part(whole, Some(index)),
            (Node::Element, [whole, index]) => part(whole, self.interval(index).constant().map(|index| index as usize)),
            (Node::Offset, [start, by]) => match self.infer(start) {
                Inferred::Pointer { zeros, is_read_only } => {
                    let bytes = self.interval(by).times(Interval::exactly(start.deref().ty.size() as u128));
                    Inferred::Pointer { zeros: zeros.min(bytes.zeros), is_read_only }
                }
                _ => Inferred::Nothing,
            },
            _ if is_unsigned(&expr.ty) => {
                self.number(expr).map_or(Inferred::Nothing, |interval| Inferred::Number(interval.wrapped(expr.kind())))
            }
            _ => Inferred::Nothing,
        }
    }

    fn number(&self, expr: &Expr) -> Option<Interval> {
        let kind = expr.kind();
        Some(match (expr.node, &*expr.operands) {
            (Node::Constant(value), _) => Interval::exactly(value.into()),
            (Node::Position(quantity @ (Quantity::Local | Quantity::GroupSize), axis), _) => {
                let size = self.group.map(|size| axis.map_or(size.iter().product(), |axis| size[axis]))? as u128;
                if quantity == Quantity::Local { Interval::between(0, size - 1) } else { Interval::exactly(size) }
            }
            (Node::Cast, [value]) if is_unsigned(&value.ty) => self.interval(value),
            (Node::Select, [test, then, otherwise]) => {
                if let Some(holds) = self.decided(test) {
                    return Some(self.interval(if holds { then } else { otherwise }));
                }
                let (a, b) = (self.interval(then), self.interval(otherwise));
                Interval { min: a.min.min(b.min), max: a.max.max(b.max), zeros: a.zeros.min(b.zeros) }
            }
            (node, [left, right]) if is_unsigned(&left.ty) && is_unsigned(&right.ty) => {
                combine(node, kind, self.interval(left), self.interval(right))?
            }
            _ => return None,
        })
    }
}
