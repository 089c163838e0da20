//! The methods of `Thread` and `Atomic`.

use super::{Lowered, Lowerer};
use crate::api::SUBGROUP_SIZE;
use crate::ir::{Expr, Operation, Quantity, Role, Space, Stmt, Tile, Type, Wait};
use crate::program::GroupUse;
use crate::shape::{Kind, Shape};
use crate::syntax::Binary;

pub fn is_atomic(name: &str) -> bool {
    name.starts_with("fetch_") || matches!(name, "load" | "store" | "swap" | "compare_exchange")
}

impl Lowerer {
    pub(super) fn uses_group(&mut self, how: GroupUse) {
        self.ir.needs.group_use = self.ir.needs.group_use.max(how);
    }

    /// The arguments are shared, and leave out the thread.
    pub(super) fn thread_method(
        &mut self,
        name: &'static str,
        arguments: &[Expr],
        result: &Shape,
    ) -> Lowered<Option<Expr>> {
        if let Some(value) = self.native_method(name, arguments, result)? {
            return Ok(Some(value));
        }
        match (name, result) {
            ("barrier", _) => {
                self.uses_group(GroupUse::Observed);
                self.push(Stmt::Barrier);
            }
            ("fence", _) => self.push(Stmt::Fence),
            (_, &Shape::Shared(element, len, has_invalid_bits)) => {
                return self.tile(element, len, name == "shared", has_invalid_bits).map(Some);
            }
            _ if arguments.is_empty() => return Ok(self.position(name)),
            _ => return Ok(name.strip_prefix("subgroup_").map(|name| self.subgroup(name, arguments))),
        }
        Ok(Some(Expr::unit()))
    }

    fn position(&mut self, name: &str) -> Option<Expr> {
        if let Some(operator) = match name {
            "lane" => Some(Binary::Rem),
            "subgroup_index" => Some(Binary::Div),
            _ => None,
        } {
            return Some(self.position("local_index")?.binary(operator, Expr::usize(SUBGROUP_SIZE)));
        }
        let (stem, last) = name.rsplit_once('_').unwrap_or(("", name));
        let axis = ["x", "y", "z"].iter().position(|axis| *axis == last);
        let quantity = match if axis.is_some() || last == "index" { stem } else { name } {
            "" => Quantity::Global,
            "local" => Quantity::Local,
            "group" => Quantity::Group,
            "group_size" => Quantity::GroupSize,
            "group_count" => Quantity::GroupCount,
            "grid_size" => Quantity::GridSize,
            _ => return None,
        };
        if !matches!(quantity, Quantity::Global | Quantity::GridSize) {
            self.uses_group(GroupUse::Observed);
        }
        Some(Expr::position(quantity, axis))
    }

    fn tile(&mut self, element: &Shape, len: usize, zeroed: bool, has_invalid_bits: bool) -> Lowered {
        if self.loop_depth > 0 {
            return self.refuse("shared memory cannot be asked for in a loop: ask before it, and pass it in");
        }
        self.uses_group(GroupUse::Shared);
        let element = self.type_of(element);
        let start = Type::Pointer(element.clone().into(), Space::Shared.id());
        let variable = self.ir.variable(None, Some(start), false);
        self.ir.tiles.push(Tile { variable, site: self.site, element, len, zeroed, has_invalid_bits });
        self.push(Stmt::Meet);
        Ok(Expr::slice(self.ir.read(variable), Expr::usize(len)))
    }

    fn subgroup(&mut self, name: &'static str, arguments: &[Expr]) -> Expr {
        self.uses_group(GroupUse::Subgroups);
        let size = Expr::usize(SUBGROUP_SIZE);
        let lane = Expr::position(Quantity::Local, None).binary(Binary::Rem, size.clone());
        let value = arguments[0].clone();
        let source = match (name, arguments.get(1).cloned()) {
            ("ballot" | "match", _) => return self.exchange(name, Kind::U32, vec![value]),
            ("any", _) => return self.subgroup("ballot", arguments).equals(0).not(),
            ("all", _) => return self.subgroup("ballot", arguments).equals(u32::MAX.into()),
            ("exclusive_sum", _) => {
                let sum = self.subgroup("inclusive_sum", arguments);
                let below = self.subgroup("shuffle_up", &[sum, Expr::usize(1)]);
                return lane.equals(0).select(Expr::zero(value.ty), below);
            }
            (_, None) => return self.exchange(name, value.kind(), vec![value]),
            ("shuffle_xor", Some(mask)) => lane.binary(Binary::BitXor, mask),
            ("shuffle_up", Some(distance)) => {
                let exists = distance.clone().binary(Binary::Le, lane.clone());
                exists.select(lane.clone().binary(Binary::Sub, distance), lane)
            }
            ("shuffle_down", Some(distance)) => {
                let exists = distance.clone().binary(Binary::Lt, size.binary(Binary::Sub, lane.clone()));
                exists.select(lane.clone().binary(Binary::Add, distance), lane)
            }
            (_, Some(source)) => source,
        };
        let source = self.share(source.cast(Kind::U32));
        self.exchange("shuffle", value.kind(), vec![value, source])
    }

    fn exchange(&mut self, name: &'static str, result: Kind, operands: Vec<Expr>) -> Expr {
        let result = self.ir.variable(None, Some(Type::Scalar(result)), false);
        self.push(Stmt::Subgroup(Operation { name, result, operands, site: self.site, wait: Wait::Outside }));
        self.ir.read(result)
    }

    /// The operands are shared, and start with a pointer to the atomic.
    pub(super) fn atomic(&mut self, name: &'static str, mut operands: Vec<Expr>) -> Expr {
        let ty = operands[0].deref().ty;
        self.ir.needs.atomics_64 |= ty.size() == 8;
        let expected = operands.get(1).cloned();
        let operation = match name {
            "fetch_sub" => {
                operands[1] = operands[1].clone().negate();
                "fetch_add"
            }
            _ => name,
        };
        let result = self.ir.variable(None, Some(ty), false);
        self.push(Stmt::Atomic(Operation { name: operation, result, operands, site: self.site, wait: Wait::Outside }));
        let before = self.ir.read(result);
        match (name, expected) {
            ("store", _) => Expr::unit(),
            ("compare_exchange", Some(expected)) => {
                Expr::record(Role::Result, [before.clone().binary(Binary::Eq, expected), before.clone(), before])
            }
            _ => before,
        }
    }
}
