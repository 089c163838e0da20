//! Turns a grid into groups, and the groups into launches that a device accepts.

use super::grid::{Grid, GridKind};
use ambidex_backends::{Dispatch, Limits};
use ambidex_language::{GroupUse, abi::SmallGrid};
use std::array::from_fn;

/// The most threads in a group whose size the runtime picks.
const DEFAULT_THREADS: usize = 256;

/// The most along z. It is fixed, not the device's, so that a kernel sees the same groups everywhere.
const DEFAULT_DEPTH: usize = 64;

const SUBGROUP: usize = 32;

/// What a kernel, as compiled for a device, asks of its groups.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroupRules {
    pub(super) declared: Option<[usize; 3]>,
    pub(super) usage: GroupUse,
    pub(super) coarsening: usize,
    pub(super) small_grid: Option<SmallGrid>,
    pub(super) max_threads: usize,
    /// What each thread's variables take.
    pub(super) private_bytes: usize,
}

/// A grid that is not empty, in hardware groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LaunchPlan {
    pub(super) extent: [usize; 3],
    pub(super) group_size: [usize; 3],
    groups: [usize; 3],
    /// The most groups along each axis of one launch.
    step: [usize; 3],
    /// Whether it is for the kernel's small entry, which is not coarsened.
    pub(super) is_small: bool,
}

impl GroupRules {
    /// Gives `None` for an empty grid, and the reason for one that is refused.
    pub(super) fn plan(&self, grid: &Grid, limits: &Limits) -> Result<Option<LaunchPlan>, String> {
        let (extent, given) = self.resolve(grid, limits)?;
        if extent.contains(&0) {
            return Ok(None);
        }
        if product(extent).is_none_or(|threads| isize::try_from(threads).is_err()) {
            return Err(format!("the number of threads in a grid of {extent:?} overflows"));
        }
        if let Some(size) = given.filter(|size| (0..3).any(|axis| !extent[axis].is_multiple_of(size[axis]))) {
            return Err(format!(
                "its group of {size:?} does not divide the grid of {extent:?}; `Grid::cover` rounds up"
            ));
        }
        if self.small_grid.is_some_and(|small| small.includes(extent)) {
            let plan = Self { coarsening: 1, ..*self }.divide(extent, given, limits)?;
            if plan.as_one_piece().is_some() {
                return Ok(Some(LaunchPlan { is_small: true, ..plan }));
            }
        }
        self.divide(extent, given, limits).map(Some)
    }

    fn divide(&self, extent: [usize; 3], given: Option<[usize; 3]>, limits: &Limits) -> Result<LaunchPlan, String> {
        let threads = [extent[0].div_ceil(self.coarsening), extent[1], extent[2]];
        let group_size = match (self.usage, given) {
            (GroupUse::Unobserved, _) => self.declared.unwrap_or_else(|| self.convenient_group(threads, limits)),
            (_, Some(size)) => size,
            (_, None) => self.check_group(dividing_group(extent), limits)?,
        };
        self.check_private(group_size, limits)?;
        let groups = from_fn(|axis| threads[axis].div_ceil(group_size[axis]));
        let mut room = (limits.launch_threads / group_size.iter().product::<usize>()).max(1);
        let step = from_fn(|axis| {
            let step = room.min(groups[axis]).min(limits.launch_groups[axis]).max(1);
            room /= step;
            step
        });
        Ok(LaunchPlan { extent, group_size, groups, step, is_small: false })
    }

    /// The extent in threads, and the group size if the kernel or the grid has one.
    fn resolve(&self, grid: &Grid, limits: &Limits) -> Result<([usize; 3], Option<[usize; 3]>), String> {
        let scale = |count: [usize; 3], size: [usize; 3]| match from_fn(|axis| count[axis].checked_mul(size[axis])) {
            [Some(x), Some(y), Some(z)] => Ok(([x, y, z], Some(size))),
            _ => Err(format!("the number of threads in {count:?} groups of {size:?} overflows")),
        };
        match (grid.0, self.declared) {
            (GridKind::Groups { size, .. }, Some(declared)) if size != declared => {
                Err(format!("it declares a group of {declared:?}, but the grid has groups of {size:?}"))
            }
            (GridKind::Groups { count, size }, _) => {
                // A kernel that cannot tell gets groups that suit it, whatever its driver allows it.
                let max_threads = if self.usage == GroupUse::Unobserved { usize::MAX } else { self.max_threads };
                scale(count, Self { max_threads, ..*self }.check_group(size, limits)?)
            }
            (GridKind::Cover(extent), Some(size)) => scale(from_fn(|axis| extent[axis].div_ceil(size[axis])), size)
                .map_err(|_| format!("a grid of {extent:?} overflows when rounded up to groups of {size:?}")),
            (GridKind::Exact(_) | GridKind::Cover(_), None) if self.usage >= GroupUse::Shared => {
                Err("it uses shared memory or subgroups, so it needs a group size: declare one with \
                     `#[kernel(group = ...)]`, or launch it on `Grid::groups`"
                    .into())
            }
            (GridKind::Exact(extent) | GridKind::Cover(extent), declared) => Ok((extent, declared)),
        }
    }

    /// A declared size is checked once, when the kernel is prepared.
    pub(super) fn check_group(&self, size: [usize; 3], limits: &Limits) -> Result<[usize; 3], String> {
        let (threads, most) = (product(size).unwrap_or(usize::MAX), self.max_threads.min(limits.group_threads));
        if size.contains(&0) {
            Err(format!("a group of {size:?} has no threads"))
        } else if threads > most || (0..3).any(|axis| size[axis] > limits.group_size[axis]) {
            let axes = limits.group_size;
            Err(format!("a group of {size:?} is too large: the device allows it {most} threads, within {axes:?}"))
        } else if self.usage == GroupUse::Subgroups && !threads.is_multiple_of(SUBGROUP) {
            Err(format!("it uses subgroups of {SUBGROUP} threads, which do not divide a group of {size:?}"))
        } else {
            Ok(size)
        }
    }

    pub(super) fn check_private(&self, size: [usize; 3], limits: &Limits) -> Result<(), String> {
        let (each, threads, limit) = (self.private_bytes, product(size).unwrap_or(usize::MAX), limits.private_bytes);
        if threads <= self.most_that_fit(limits) {
            return Ok(());
        }
        Err(format!(
            "each thread's variables take {each} bytes, so a group of {threads} takes {}, but the device allows a group \
             {limit}: use a buffer, or groups of at most {}",
            each.saturating_mul(threads),
            self.most_that_fit(limits),
        ))
    }

    fn most_that_fit(&self, limits: &Limits) -> usize {
        limits.private_bytes / self.private_bytes.max(1)
    }

    /// For a kernel that cannot tell. Sizes are powers of two, because some drivers compile anew for each size.
    fn convenient_group(&self, threads: [usize; 3], limits: &Limits) -> [usize; 3] {
        /// Narrower than this, neighbouring threads no longer share their memory transactions.
        const NARROWEST: usize = 8;
        let last = threads.iter().rposition(|&threads| threads > 1).unwrap_or(0);
        let mut room =
            DEFAULT_THREADS.min(self.max_threads).min(limits.group_threads).min(self.most_that_fit(limits).max(1));
        from_fn(|axis| {
            let (threads, mut size) = (threads[axis], 1 << room.min(limits.group_size[axis]).max(1).ilog2());
            if axis != last {
                size = threads.next_power_of_two().min(size);
                while size > NARROWEST && threads.next_multiple_of(size) - threads > threads / 8 {
                    size /= 2;
                }
            }
            room /= size;
            size
        })
    }
}

impl Grid {
    /// For a raw kernel, which cannot be told that it runs only a piece of its grid.
    pub(crate) fn as_one_launch(
        &self,
        declared: Option<[usize; 3]>,
        max_threads: usize,
        limits: &Limits,
    ) -> Result<Option<Dispatch>, String> {
        let rules = GroupRules {
            declared,
            usage: GroupUse::Observed,
            coarsening: 1,
            small_grid: None,
            max_threads,
            private_bytes: 0,
        };
        let Some(LaunchPlan { groups, group_size, step, .. }) = rules.plan(self, limits)? else { return Ok(None) };
        if groups != step {
            return Err(format!("{groups:?} groups are too many for one launch, which takes {step:?} of this size"));
        }
        Ok(Some(Dispatch { groups, group_size: rules.check_group(group_size, limits)? }))
    }
}

fn product([x, y, z]: [usize; 3]) -> Option<usize> {
    x.checked_mul(y)?.checked_mul(z)
}

fn dividing_group(extent: [usize; 3]) -> [usize; 3] {
    let mut room = DEFAULT_THREADS;
    from_fn(|axis| {
        let most = room.min(extent[axis]).min([DEFAULT_THREADS, DEFAULT_THREADS, DEFAULT_DEPTH][axis]);
        let size = (1..=most).rev().find(|&size| extent[axis].is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    })
}

impl LaunchPlan {
    /// The shape of its launch, if it takes only one, as nearly every grid does.
    #[inline]
    pub(super) fn as_one_piece(&self) -> Option<Dispatch> {
        (self.groups == self.step).then_some(Dispatch { groups: self.groups, group_size: self.group_size })
    }

    /// The first group and the shape of each launch.
    pub(super) fn pieces(&self) -> impl Iterator<Item = ([usize; 3], Dispatch)> {
        let firsts = std::iter::successors(Some([0; 3]), |&(mut first): &[usize; 3]| {
            let axis = (0..3).find(|&axis| self.groups[axis] - first[axis] > self.step[axis])?;
            first[axis] += self.step[axis];
            first[..axis].fill(0);
            Some(first)
        });
        firsts.map(|first| {
            let groups = from_fn(|axis| self.step[axis].min(self.groups[axis] - first[axis]));
            (first, Dispatch { groups, group_size: self.group_size })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ambidex_language::abi::SMALL_GRID;

    fn rules(usage: GroupUse, declared: Option<[usize; 3]>) -> GroupRules {
        GroupRules { declared, usage, coarsening: 1, small_grid: None, max_threads: 1024, private_bytes: 0 }
    }

    fn plan(rules: GroupRules, grid: impl Into<Grid>) -> Result<Option<LaunchPlan>, String> {
        rules.plan(&grid.into(), &Limits::default())
    }

    fn group(usage: GroupUse, grid: impl Into<Grid>) -> [usize; 3] {
        plan(rules(usage, None), grid).unwrap().unwrap().group_size
    }

    #[test]
    fn an_observed_group_is_the_largest_that_divides_the_grid() {
        assert_eq!(group(GroupUse::Observed, 1), [1, 1, 1]);
        assert_eq!(group(GroupUse::Observed, 1000), [250, 1, 1]);
        assert_eq!(group(GroupUse::Observed, 257), [1, 1, 1]);
        assert_eq!(group(GroupUse::Observed, [6, 100]), [6, 25, 1]);
        assert_eq!(group(GroupUse::Observed, [1, 1, 512]), [1, 1, 64]);
    }

    #[test]
    fn an_unobserved_group_follows_the_shape_of_the_grid() {
        assert_eq!(group(GroupUse::Unobserved, 257), [256, 1, 1]);
        assert_eq!(group(GroupUse::Unobserved, [1, 5000]), [1, 256, 1]);
        assert_eq!(group(GroupUse::Unobserved, [3, 5000]), [4, 64, 1]);
        assert_eq!(group(GroupUse::Unobserved, [300, 5000]), [64, 4, 1]);
        assert_eq!(group(GroupUse::Unobserved, [1, 1, 5000]), [1, 1, 64]);
    }

    /// The entry for a row ignores y and z, so a group with more than one thread along them would repeat its work.
    #[test]
    fn a_row_has_groups_of_one_row() {
        for (width, max_threads) in [(1, 1024), (3, 1024), (4099, 1024), (4099, 96)] {
            let row = GroupRules { small_grid: Some(SmallGrid::Row), max_threads, ..rules(GroupUse::Unobserved, None) };
            let plan = plan(row, width).unwrap().unwrap();
            assert!(plan.is_small && plan.group_size[1..] == [1, 1], "{plan:?}");
        }
    }

    #[test]
    fn a_small_grid_that_is_one_launch_is_not_coarsened() {
        let shape = |small, declared, grid: [usize; 3]| {
            let wide = GroupRules { coarsening: 4, small_grid: Some(small), ..rules(GroupUse::Unobserved, declared) };
            plan(wide, grid).unwrap().map(|plan| (plan.groups, plan.is_small)).unwrap()
        };
        for small in [SmallGrid::Row, SmallGrid::AnyShape] {
            assert_eq!(shape(small, None, [SMALL_GRID, 1, 1]), ([256, 1, 1], true));
            assert_eq!(shape(small, None, [SMALL_GRID + 1, 1, 1]), ([65, 1, 1], false));
            assert_eq!(shape(small, Some([1; 3]), [1, SMALL_GRID, 1]), ([1, SMALL_GRID, 1], false));
        }
        for grid in [[4, 2, 1], [4, 1, 2]] {
            assert_eq!(shape(SmallGrid::AnyShape, None, grid), ([1; 3], true));
            assert_eq!(shape(SmallGrid::Row, None, grid), ([1; 3], false));
        }
    }

    #[test]
    fn a_declared_group_must_fit() {
        for usage in [GroupUse::Unobserved, GroupUse::Shared] {
            let declared = rules(usage, Some([16, 16, 1]));
            assert!(plan(declared, [17, 16]).unwrap_err().contains("[17, 16, 1]"));
            assert!(plan(declared, Grid::groups(1, 256)).is_err());
            assert_eq!(plan(declared, Grid::cover([17, 1])).unwrap().unwrap().extent, [32, 16, 1]);
            assert_eq!(plan(declared, Grid::groups([2, 3], [16, 16])).unwrap().unwrap().groups, [2, 3, 1]);
        }
    }

    #[test]
    fn bad_grids_are_refused_and_empty_ones_are_not() {
        let free = rules(GroupUse::Unobserved, None);
        assert!(plan(rules(GroupUse::Shared, None), 256).is_err());
        assert!(plan(rules(GroupUse::Subgroups, None), Grid::groups(1, 48)).is_err());
        assert!(plan(rules(GroupUse::Shared, Some([2, 1, 1])), Grid::cover(usize::MAX)).is_err());
        for size in [[0, 1, 1], [1025, 1, 1], [32, 33, 1], [1, 1, 65], [usize::MAX; 3]] {
            assert!(plan(free, Grid::groups(1, size)).is_err());
        }
        assert!(plan(free, [1 << 32, 1 << 32]).is_err());
        assert!(plan(free, Grid::groups(usize::MAX, 2)).is_err());
        assert_eq!(plan(free, [usize::MAX, usize::MAX, 0]), Ok(None));
        assert_eq!(plan(free, Grid::groups(0, 64)), Ok(None));
    }

    #[test]
    fn pieces_cover_every_group_once_within_the_limits() {
        let mut limits = Limits::default();
        (limits.launch_groups, limits.launch_threads) = ([4, 3, 9], 50);
        let plan = rules(GroupUse::Observed, None).plan(&Grid::groups([9, 7, 5], 2), &limits).unwrap().unwrap();
        let mut seen = [[[0; 9]; 7]; 5];
        for ([x, y, z], Dispatch { groups: [width, height, depth], .. }) in plan.pieces() {
            assert!(width <= 4 && height <= 3 && 2 * width * height * depth <= 50);
            let rows = seen[z..z + depth].iter_mut().flat_map(|plane| &mut plane[y..y + height]);
            rows.flat_map(|row| &mut row[x..x + width]).for_each(|count| *count += 1);
        }
        assert_eq!(seen, [[[1; 9]; 7]; 5]);
    }
}
