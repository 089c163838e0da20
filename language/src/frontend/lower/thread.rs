//! A thread's positions, its group's barriers and shared memory, and atomics.

use super::{Lowered, Lowerer};
use crate::base::syntax::Binary;
use crate::base::{Features, SUBGROUP_SIZE, Scope, Shape};
use crate::frontend::builtin::{AtomicMethod, ThreadMethod};
use crate::ir::{AtomicOp, Expr, GroupUse, Operation, Quantity, Role, Space, Stmt, Tile, Type, Wait};

impl Lowerer {
    pub(super) fn uses_group(&mut self, how: GroupUse) {
        self.ir.needs.group_use = self.ir.needs.group_use.max(how);
    }

    pub(super) fn thread_method(&mut self, method: ThreadMethod, result: &Shape) -> Lowered {
        use ThreadMethod::*;
        let declared = self.ir.needs.declared_group;
        let mut position = |quantity, axes: [ThreadMethod; 3]| {
            if !matches!(quantity, Quantity::Global | Quantity::GridSize) {
                self.uses_group(GroupUse::Observed);
            }
            match (quantity, declared, axes.iter().position(|&axis| axis == method)) {
                (Quantity::GroupSize, Some(size), axis) => {
                    Expr::usize(axis.map_or(size.iter().product(), |at| size[at]))
                }
                (.., axis) => Expr::position(quantity, axis),
            }
        };
        let (local, subgroup) = ([LocalX, LocalY, LocalZ], Expr::usize(SUBGROUP_SIZE));
        Ok(match method {
            Index | X | Y | Z => position(Quantity::Global, [X, Y, Z]),
            LocalIndex | LocalX | LocalY | LocalZ => position(Quantity::Local, local),
            GroupIndex | GroupX | GroupY | GroupZ => position(Quantity::Group, [GroupX, GroupY, GroupZ]),
            GroupSize | GroupSizeX | GroupSizeY | GroupSizeZ => {
                position(Quantity::GroupSize, [GroupSizeX, GroupSizeY, GroupSizeZ])
            }
            GroupCount | GroupCountX | GroupCountY | GroupCountZ => {
                position(Quantity::GroupCount, [GroupCountX, GroupCountY, GroupCountZ])
            }
            GridSize | GridSizeX | GridSizeY | GridSizeZ => {
                position(Quantity::GridSize, [GridSizeX, GridSizeY, GridSizeZ])
            }
            Lane => position(Quantity::Local, local).binary(Binary::Rem, subgroup),
            SubgroupIndex => position(Quantity::Local, local).binary(Binary::Div, subgroup),
            Barrier => {
                self.uses_group(GroupUse::Observed);
                self.push(Stmt::Barrier);
                Expr::unit()
            }
            Fence => {
                self.push(Stmt::Fence);
                Expr::unit()
            }
            Shared | SharedUninit if !self.open_loops.is_empty() => {
                return self.refuse("shared memory cannot be asked for in a loop: ask before it, and pass it in");
            }
            Shared | SharedUninit | Scratch => {
                let &Shape::Shared(element, len, has_invalid_bits) = result else { unreachable!("that is its result") };
                match method {
                    // The last round's readers must have finished.
                    Scratch if !self.open_loops.is_empty() => self.push(Stmt::Barrier),
                    Scratch => {}
                    _ => self.push(Stmt::Converge(Scope::Group)),
                }
                self.tile(element, len, method == Shared, has_invalid_bits)
            }
        })
    }

    fn tile(&mut self, element: &Shape, len: usize, zeroed: bool, has_invalid_bits: bool) -> Expr {
        self.uses_group(GroupUse::Shared);
        let element = self.type_of(element);
        let start = Type::Pointer(element.clone().into(), Space::Shared.id());
        let variable = self.ir.variable(None, Some(start), false);
        self.ir.tiles.push(Tile { variable, site: self.site, element, len, zeroed, has_invalid_bits });
        Expr::slice(self.ir.read(variable), Expr::usize(len))
    }

    /// The arguments are shared, and start with a pointer to the atomic.
    pub(super) fn atomic_method(&mut self, method: AtomicMethod, arguments: &[Expr]) -> Expr {
        let (ty, mut operands) = (arguments[0].deref().ty, arguments.to_vec());
        if ty.size() == 8 {
            self.ir.needs.features |= Features::ATOMICS_64;
        }
        let op = match method {
            AtomicMethod::Load => AtomicOp::Load,
            AtomicMethod::Store => AtomicOp::Store,
            AtomicMethod::Swap => AtomicOp::Swap,
            AtomicMethod::CompareExchange => AtomicOp::CompareExchange,
            AtomicMethod::FetchAdd => AtomicOp::FetchAdd,
            AtomicMethod::FetchSub => {
                operands[1] = operands[1].clone().negate();
                AtomicOp::FetchAdd
            }
            AtomicMethod::FetchMin => AtomicOp::FetchMin,
            AtomicMethod::FetchMax => AtomicOp::FetchMax,
            AtomicMethod::FetchAnd => AtomicOp::FetchAnd,
            AtomicMethod::FetchOr => AtomicOp::FetchOr,
            AtomicMethod::FetchXor => AtomicOp::FetchXor,
        };
        let result = self.ir.variable(None, Some(ty), false);
        self.push(Stmt::Atomic(Operation { op, result, operands, site: self.site, wait: Wait::Outside }));
        let before = self.ir.read(result);
        match op {
            AtomicOp::Store => Expr::unit(),
            AtomicOp::CompareExchange => Expr::record(
                Role::Result,
                [before.clone().binary(Binary::Eq, arguments[1].clone()), before.clone(), before],
            ),
            _ => before,
        }
    }
}
