//! Operations of a whole group: each subgroup's result goes through shared memory, and every subgroup combines those.

use crate::base::{Element, SUBGROUP_SIZE};
use crate::frontend::api::{Scalar, Shared, Thread};
use ambidex_macros::device;

/// Eight subgroups' values are sooner read by each thread than shuffled.
const FEW_THREADS: usize = 8 * SUBGROUP_SIZE;

/// The whole group must reach each of these, as it must a barrier, and they may stand in loops. But for
/// [`group_broadcast`](Self::group_broadcast), the group's size must be a multiple of 32. Integers wrap. Floats add as each
/// subgroup's own operation does, and then as that does over the subgroups' sums.
#[device]
impl Thread {
    /// What the last lane of each subgroup gave.
    fn gathered<T: Scalar>(self, value: T) -> Shared<T, SUBGROUP_SIZE> {
        let mut cells = self.scratch::<T, SUBGROUP_SIZE>();
        if self.lane() == SUBGROUP_SIZE - 1 {
            cells[self.subgroup_index() % SUBGROUP_SIZE] = value;
        }
        self.barrier();
        cells
    }

    /// Gives lane `n` what the last lane of subgroup `n` gave, or `spare` if there is no such subgroup.
    fn among_subgroups<T: Scalar>(self, value: T, spare: T) -> T {
        let cells = self.gathered(value);
        if self.lane() < self.group_size() / SUBGROUP_SIZE { cells[self.lane()] } else { spare }
    }

    /// For a group of up to [`FEW_THREADS`]: combines the same pairs of subgroups' values that a subgroup's own reduction
    /// would. `spare` must change nothing.
    fn across_few<T: Scalar>(self, value: T, spare: T, combine: impl Fn(T, T) -> T) -> T {
        let cells = self.gathered(value);
        let cell = |at: usize| if at < self.group_size() / SUBGROUP_SIZE { cells[at] } else { spare };
        let pair = |at: usize| combine(cell(at), cell(at + 4));
        combine(combine(pair(0), pair(2)), combine(pair(1), pair(3)))
    }

    /// The sum of the subgroups before this one, of which `inclusive` ends with each one's own.
    fn before_subgroup<T: Scalar>(self, inclusive: T) -> T {
        let totals = self.subgroup_inclusive_sum(self.among_subgroups(inclusive, T::ZERO));
        self.subgroup_shuffle(totals, self.subgroup_index().wrapping_sub(1))
    }

    /// The sum over the group.
    pub fn group_sum<T: Scalar>(self, value: T) -> T {
        let (own, nothing) = (self.subgroup_sum(value), (-0.0_f32).cast());
        if self.group_size() <= FEW_THREADS {
            self.across_few(own, nothing, |a, b| a.wrapping_add(b))
        } else {
            self.subgroup_sum(self.among_subgroups(own, nothing))
        }
    }

    /// The least value in the group.
    pub fn group_min<T: Scalar>(self, value: T) -> T {
        let least = self.subgroup_min(value);
        if self.group_size() <= FEW_THREADS {
            self.across_few(least, least, |a, b| a.min(b))
        } else {
            self.subgroup_min(self.among_subgroups(least, least))
        }
    }

    /// The greatest value in the group.
    pub fn group_max<T: Scalar>(self, value: T) -> T {
        let greatest = self.subgroup_max(value);
        if self.group_size() <= FEW_THREADS {
            self.across_few(greatest, greatest, |a, b| a.max(b))
        } else {
            self.subgroup_max(self.among_subgroups(greatest, greatest))
        }
    }

    /// The sum over this thread and those with a lower local index.
    pub fn group_inclusive_sum<T: Scalar>(self, value: T) -> T {
        let own = self.subgroup_inclusive_sum(value);
        let before = self.before_subgroup(own);
        if self.subgroup_index() == 0 { own } else { before.wrapping_add(own) }
    }

    /// The sum over the threads with a lower local index, which for the first is zero.
    pub fn group_exclusive_sum<T: Scalar>(self, value: T) -> T {
        let inclusive = self.subgroup_inclusive_sum(value);
        let (before, own) = (self.before_subgroup(inclusive), self.subgroup_shuffle_up(inclusive, 1));
        match (self.subgroup_index(), self.lane()) {
            (0, 0) => T::ZERO,
            (0, _) => own,
            (_, 0) => before,
            _ => before.wrapping_add(own),
        }
    }

    /// Whether any thread of the group votes true.
    pub fn group_any(self, vote: bool) -> bool {
        self.subgroup_any(self.among_subgroups(u8::from(self.subgroup_any(vote)), 0) != 0)
    }

    /// Whether every thread of the group votes true.
    pub fn group_all(self, vote: bool) -> bool {
        !self.group_any(!vote)
    }

    /// The `value` of the thread with this local index, which must be the same in every thread.
    pub fn group_broadcast<T: Element>(self, value: T, local_index: usize) -> T {
        let size = self.group_size();
        assert!(local_index < size, "`group_broadcast` is from thread {local_index}, but the group has {size}");
        let mut cell = self.scratch::<Broadcast<T>, 1>();
        if self.local_index() == 0 {
            cell[0].source = local_index;
        }
        if self.local_index() == local_index {
            cell[0].value = value;
        }
        self.barrier();
        let first = cell[0].source;
        assert!(
            first == local_index,
            "`group_broadcast` is from thread {first} in one thread, and {local_index} in another"
        );
        cell[0].value
    }
}

#[derive(Clone, Copy, ambidex_macros::Element)]
#[repr(C)]
struct Broadcast<T> {
    source: usize,
    value: T,
}
