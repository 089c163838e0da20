//! A thread's place in its grid, from the hardware's numbers and the launch's header.

use super::Emitter;
use crate::base::ScalarKind;
use crate::base::abi::SmallGrid;
use crate::ir::Quantity;

impl Emitter<'_> {
    /// The name of a position, which is then defined before the body.
    pub(super) fn position(&mut self, quantity: Quantity, axis: Option<usize>) -> String {
        if self.positions.insert((quantity, axis)) {
            self.position_value(quantity, axis);
        }
        name(quantity, axis)
    }

    /// Defines the positions that have been named and that `keep` picks, each after those that it needs.
    pub(super) fn position_definitions(&mut self, keep: impl Fn(Quantity) -> bool) -> Vec<String> {
        let mut positions: Vec<_> = self.positions.iter().copied().filter(|&(quantity, _)| keep(quantity)).collect();
        positions.sort_by_key(|&(quantity, axis)| (quantity, axis.is_none(), axis));
        let define = |(quantity, axis)| {
            let value = self.position_value(quantity, axis);
            let value = if self.small_grid.is_some() { format!("(u32)({value})") } else { value };
            format!("const u64 {} = {value};", name(quantity, axis))
        };
        positions.into_iter().map(define).collect()
    }

    pub(super) fn position_value(&mut self, quantity: Quantity, axis: Option<usize>) -> String {
        let Some(axis) = axis else {
            if quantity == Quantity::GridSize {
                return "arguments.threads".to_owned();
            }
            let [x, y, z] = [0, 1, 2].map(|axis| self.position(quantity, Some(axis)));
            let extent = match quantity {
                Quantity::Global => Quantity::GridSize,
                Quantity::Local => Quantity::GroupSize,
                Quantity::Group => Quantity::GroupCount,
                _ => return format!("{x} * {y} * {z}"),
            };
            let [width, height] = [0, 1].map(|axis| self.position(extent, Some(axis)));
            if quantity == Quantity::Group && self.has_ptx() {
                // The empty statement keeps the branch, which spares most grids twenty instructions before their first load.
                let body = r#"if (!is_a_row) { asm volatile(""); x += width * (y + height * z); } return x;"#;
                let parameters = "u64 x, u64 y, u64 z, u64 width, u64 height, boolean is_a_row";
                let linear = self.define("u64", "linear", ScalarKind::U64, parameters, body);
                return format!("{linear}({x}, {y}, {z}, {width}, {height}, arguments.threads == arguments.extent[0])");
            }
            let linear = format!("{x} + {width} * ({y} + {height} * {z})");
            return if quantity == Quantity::Local { format!("(u32)({linear})") } else { linear };
        };
        let declared = self.program.needs.declared_group.map(|size| size[axis]);
        let is_whole_grid = self.small_grid.is_some();
        let is_across_a_row = axis > 0 && self.small_grid == Some(SmallGrid::Row);
        let mut along = |quantity| self.position(quantity, Some(axis));
        match (quantity, declared) {
            (Quantity::GridSize, _) if is_across_a_row => "1".to_owned(),
            (Quantity::Global, _) if is_across_a_row => "0".to_owned(),
            (Quantity::GridSize, _) => format!("arguments.extent[{axis}]"),
            (Quantity::GroupCount, _) => format!("{} / {}", along(Quantity::GridSize), along(Quantity::GroupSize)),
            (Quantity::Global, _) => {
                format!("{} * {} + {}", along(Quantity::Group), along(Quantity::GroupSize), along(Quantity::Local))
            }
            (Quantity::Group, _) if is_whole_grid => (self.c.group_id)(axis),
            (Quantity::Group, _) => format!("arguments.first_group[{axis}] + {}", (self.c.group_id)(axis)),
            (Quantity::GroupSize, Some(size)) => size.to_string(),
            (Quantity::GroupSize, None) => (self.c.local_size)(axis),
            // The remainder changes nothing, but shows the compiler that checks on shared memory cannot fail.
            (Quantity::Local, Some(size)) => format!("{} % {size}", (self.c.local_id)(axis)),
            (Quantity::Local, None) => (self.c.local_id)(axis),
        }
    }
}

fn name(quantity: Quantity, axis: Option<usize>) -> String {
    let (stem, whole) = match quantity {
        Quantity::GridSize => ("grid_size", ""),
        Quantity::GroupSize => ("group_size", ""),
        Quantity::GroupCount => ("group_count", ""),
        Quantity::Group => ("group", "_index"),
        Quantity::Local => ("local", "_index"),
        Quantity::Global => ("thread", "_index"),
    };
    format!("{stem}{}", axis.map_or(whole, |axis| ["_x", "_y", "_z"][axis]))
}
