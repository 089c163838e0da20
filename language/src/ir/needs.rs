//! What a kernel asks of a device and of a launch.

use crate::base::Features;

/// How much a kernel can tell about its group, which decides who chooses the group's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupUse {
    /// Nothing. Any size will do and need not divide the grid, as the kernel guards itself.
    #[default]
    Unobserved,
    /// It has barriers, group positions or a declared size, so groups must divide the grid.
    Observed,
    /// It has shared memory, so the size must be declared or given.
    Shared,
    /// It has subgroup operations, so the size must also be a multiple of 32.
    Subgroups,
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub declared_group: Option<[usize; 3]>,
    pub group_use: GroupUse,
    /// Without these it would not compile, or would give other bits.
    pub features: Features,
    pub fast_math: bool,
    /// False when it has no check and never stops for another's, so that no wait need look for a fault on its account.
    pub can_fault: bool,
}
