//! Turns the IR's expressions into closures. A scalar or a pointer is its bits; anything larger stays in memory.

use super::compile::{Assembler, Execute};
use super::machine::Machine;
use super::memory::Pointer;
use super::numbers;
use super::shadow::{Effect, SiteIndex};
use crate::base::Site;
use crate::ir::{Expr, Node, Space, Type};

pub(super) type Evaluate = Box<dyn Fn(&mut Machine<'_>) -> u64 + Send + Sync>;
type Locate = Box<dyn Fn(&mut Machine<'_>) -> Pointer + Send + Sync>;

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Unit | Type::Scalar(_) | Type::Pointer(..))
}

fn field_offset(record: &Type, index: usize) -> usize {
    record.offsets().nth(index).expect("the field exists")
}

impl Assembler<'_> {
    /// Numbers an access's line, which is its statement's unless it has its own.
    pub(super) fn site_of(&mut self, own: Option<Site>) -> SiteIndex {
        self.code.sites.push(own.unwrap_or(self.site));
        (self.code.sites.len() - 1) as SiteIndex
    }

    pub(super) fn assignment(&mut self, place: &Expr, value: &Expr) -> Execute {
        let destination = self.access(place, Effect::Write);
        self.store(destination, value)
    }

    fn store(&mut self, destination: Locate, value: &Expr) -> Execute {
        let size = value.ty.size();
        if is_scalar(&value.ty) {
            let value = self.scalar(value);
            return Box::new(move |machine| {
                let (value, destination) = (value(machine), destination(machine));
                machine.memory.store(destination, size, value);
            });
        }
        let source = self.access(value, Effect::Read);
        Box::new(move |machine| {
            let (source, destination) = (source(machine), destination(machine));
            machine.memory.copy(source, destination, size);
        })
    }

    /// Finds a value that is about to be read or written, and tells the shadow so.
    fn access(&mut self, place: &Expr, effect: Effect) -> Locate {
        let locate = self.locate(place);
        if !matches!(self.program.spaces.resolve(place.space()), Space::Global | Space::Shared) {
            return locate;
        }
        let (size, site) = (place.ty.size(), self.site_of(place.line()));
        Box::new(move |machine| {
            let pointer = locate(machine);
            machine.note(pointer, size, effect, site);
            pointer
        })
    }

    /// Where a value is. One that is not a place is computed into the frame.
    fn locate(&mut self, expr: &Expr) -> Locate {
        let fixed = |pointer: Pointer| -> Locate { Box::new(move |_| pointer) };
        match (expr.node, &*expr.operands) {
            (Node::Variable(variable), _) => fixed(self.variables[variable]),
            (Node::Table(table), _) => fixed(self.tables[table]),
            // Nothing ever writes this slot.
            (Node::Zero, _) => fixed(self.slot(&expr.ty)),
            (Node::Deref, [pointer]) => {
                let pointer = self.scalar(pointer);
                Box::new(move |machine| Pointer(pointer(machine)))
            }
            (Node::Field(index), [record]) => {
                let (offset, record) = (field_offset(&record.ty, index), self.locate(record));
                Box::new(move |machine| record(machine).plus(offset))
            }
            (Node::Element, [array, index]) => {
                let (size, array, index) = (expr.ty.size(), self.locate(array), self.scalar(index));
                Box::new(move |machine| array(machine).plus(index(machine) as usize * size))
            }
            (Node::Select, [test, then, otherwise]) => {
                let test = self.scalar(test);
                let branches = [otherwise, then].map(|value| self.access(value, Effect::Read));
                Box::new(move |machine| branches[test(machine) as usize](machine))
            }
            (Node::Build, parts) => {
                let whole = self.slot(&expr.ty);
                let offset = |index, part: &Expr| match expr.ty {
                    Type::Array(..) => index * part.ty.size(),
                    _ => field_offset(&expr.ty, index),
                };
                let parts = parts.iter().enumerate();
                let stores = parts.map(|(index, part)| self.store(fixed(whole.plus(offset(index, part))), part));
                let stores: Vec<_> = stores.collect();
                Box::new(move |machine| {
                    stores.iter().for_each(|store| store(machine));
                    whole
                })
            }
            _ => unreachable!("every other node is a scalar"),
        }
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Evaluate {
        let size = expr.ty.size();
        match (expr.node, &*expr.operands) {
            (Node::Constant(bits), _) => Box::new(move |_| bits),
            (Node::Zero, _) => Box::new(|_| 0),
            (Node::Position(quantity, axis), _) => Box::new(move |machine| machine.position(quantity, axis) as u64),
            (Node::Variable(variable), _) => {
                let variable = self.variables[variable];
                Box::new(move |machine| machine.memory.load(variable, size))
            }
            (Node::Table(_) | Node::Deref | Node::Field(_) | Node::Element, _) => {
                let source = self.access(expr, Effect::Read);
                Box::new(move |machine| {
                    let source = source(machine);
                    machine.memory.load(source, size)
                })
            }
            (Node::AddressOf, [place]) => {
                let place = self.locate(place);
                Box::new(move |machine| place(machine).0)
            }
            (Node::Offset, [start, by]) => {
                let (stride, start, by) = (start.deref().ty.size(), self.scalar(start), self.scalar(by));
                Box::new(move |machine| Pointer(start(machine)).plus((by(machine) as usize).wrapping_mul(stride)).0)
            }
            (Node::IsAligned(bytes), [pointer]) => {
                let pointer = self.scalar(pointer);
                Box::new(move |machine| {
                    let pointer = Pointer(pointer(machine));
                    machine.memory.is_aligned(pointer, bytes).into()
                })
            }
            (Node::And, [left, right]) => self.choice(left, right, &Expr::bool(false)),
            (Node::Or, [left, right]) => self.choice(left, &Expr::bool(true), right),
            (Node::Select, [test, then, otherwise]) => self.choice(test, then, otherwise),
            (Node::Bitcast, [value]) => self.scalar(value),
            (_, operands) => {
                let function = numbers::function(expr);
                let mut operands = operands.iter().map(|operand| self.scalar(operand));
                match [(); 3].map(|()| operands.next()) {
                    [Some(a), None, _] => Box::new(move |machine| function([a(machine), 0, 0])),
                    [Some(a), Some(b), None] => Box::new(move |machine| function([a(machine), b(machine), 0])),
                    [Some(a), Some(b), Some(c)] => Box::new(move |m| function([a(m), b(m), c(m)])),
                    _ => unreachable!("an operation has operands"),
                }
            }
        }
    }

    fn choice(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Evaluate {
        let [test, then, otherwise] = [test, then, otherwise].map(|expr| self.scalar(expr));
        Box::new(move |machine| if test(machine) != 0 { then(machine) } else { otherwise(machine) })
    }
}
