//! Where a thread is, from its number alone.

use crate::frontend::api::{Geometry, linear, volume};
use crate::ir::Quantity;

impl Geometry {
    /// A position of the `thread`-th thread, where they are counted group by group.
    pub(crate) fn position(&self, thread: usize, quantity: Quantity, axis: Option<usize>) -> usize {
        let (group, local) = (thread / volume(self.group_size), thread % volume(self.group_size));
        let axes = |at: usize, [width, height, _]: [usize; 3]| [at % width, at / width % height, at / width / height];
        let (axes, within) = match quantity {
            Quantity::GridSize => (self.extent, None),
            Quantity::GroupSize => (self.group_size, None),
            Quantity::GroupCount => (self.group_count, None),
            Quantity::Group => (axes(group, self.group_count), Some(self.group_count)),
            Quantity::Local => (axes(local, self.group_size), Some(self.group_size)),
            Quantity::Global => {
                let (group, local) = (axes(group, self.group_count), axes(local, self.group_size));
                (std::array::from_fn(|axis| group[axis] * self.group_size[axis] + local[axis]), Some(self.extent))
            }
        };
        match (axis, within) {
            (Some(axis), _) => axes[axis],
            (None, Some(within)) => linear(axes, within),
            (None, None) => volume(axes),
        }
    }
}
