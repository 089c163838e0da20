//! Exchanges among the 32 threads of a subgroup.

use super::thread::only_in_a_kernel;
use super::{Number, Scalar, Thread};
use crate::base::{SUBGROUP_SIZE, from_bits, to_bits};
use crate::frontend::twin::{Point, builtins, scheduler};

macro_rules! operations {
    ($this:ident, $slot:ident; $(
        $(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) -> $result:ty $body:block
    )*) => {
        /// A subgroup is 32 threads with consecutive local indices. The whole *group* must reach each of these
        /// operations, as it must a barrier, and its size must be a multiple of 32. They order no memory.
        impl Thread {$(
            $(#[$doc])*
            #[allow(unused_variables)]
            pub fn $name $(<$($generics)*>)? (self, $($parameter: $type),*) -> $result {
                only_in_a_kernel()
            }

            builtins!(SubgroupMethod of Self, $slot; pub fn $name $([$($generics)*])? ($this $(, $parameter: $type)*) -> $result $body);
        )*}
    };
}

operations! { self, slot;
    /// The `value` of lane `lane % 32`.
    fn subgroup_shuffle[T: Scalar](value: T, lane: usize) -> T { self.gather(value, slot.point())[lane % SUBGROUP_SIZE] }
    /// The `value` of the lane whose number is this one's `^ (mask % 32)`.
    fn subgroup_shuffle_xor[T: Scalar](value: T, mask: usize) -> T {
        self.gather(value, slot.point())[(self.lane() ^ mask) % SUBGROUP_SIZE]
    }
    /// The `value` of the lane `distance` below this one, or this one's if there is none.
    fn subgroup_shuffle_up[T: Scalar](value: T, distance: usize) -> T {
        self.gather(value, slot.point())[self.lane().checked_sub(distance).unwrap_or(self.lane())]
    }
    /// The `value` of the lane `distance` above this one, or this one's if there is none.
    fn subgroup_shuffle_down[T: Scalar](value: T, distance: usize) -> T {
        *self.gather(value, slot.point()).get(self.lane().saturating_add(distance)).unwrap_or(&value)
    }
    /// Bit `n` is lane `n`'s `vote`.
    fn subgroup_ballot(vote: bool) -> u32 { self.ballot(vote, slot.point()) }
    /// Bit `n` is whether lane `n` has the same byte as this one.
    fn subgroup_match(byte: u8) -> u32 {
        self.gather(byte, slot.point()).into_iter().rfold(0, |lanes, other| lanes << 1 | u32::from(other == byte))
    }
    /// Whether any lane votes true.
    fn subgroup_any(vote: bool) -> bool { self.ballot(vote, slot.point()) != 0 }
    /// Whether every lane votes true.
    fn subgroup_all(vote: bool) -> bool { self.ballot(vote, slot.point()) == u32::MAX }
    /// The sum over the lanes. Integers wrap; floats add lanes 16 apart, then 8, 4, 2 and 1.
    fn subgroup_sum[T: Scalar](value: T) -> T { reduce_lanes(self.gather(value, slot.point()), T::wrapping_add) }
    /// The least value among the lanes.
    fn subgroup_min[T: Scalar](value: T) -> T { reduce_lanes(self.gather(value, slot.point()), Number::min) }
    /// The greatest value among the lanes.
    fn subgroup_max[T: Scalar](value: T) -> T { reduce_lanes(self.gather(value, slot.point()), Number::max) }
    /// The sum over this lane and those below. Integers wrap; floats add the lane 1 below, then 2, 4, 8 and 16.
    fn subgroup_inclusive_sum[T: Scalar](value: T) -> T { scan_lanes(self.gather(value, slot.point()), T::wrapping_add)[self.lane()] }
    /// The inclusive sum of the lane below, and zero in lane 0.
    fn subgroup_exclusive_sum[T: Scalar](value: T) -> T {
        let sums = scan_lanes(self.gather(value, slot.point()), T::wrapping_add);
        self.lane().checked_sub(1).map_or(T::ZERO, |below| sums[below])
    }
}

impl Thread {
    fn gather<T: Scalar>(self, value: T, point: Point) -> [T; SUBGROUP_SIZE] {
        scheduler::current().exchange(point, self.local_index(), to_bits(value)).map(from_bits)
    }

    fn ballot(self, vote: bool, point: Point) -> u32 {
        self.gather(u32::from(vote) << self.lane(), point).into_iter().sum()
    }
}

pub(crate) fn reduce_lanes<T: Copy>(mut lanes: [T; SUBGROUP_SIZE], combine: impl Fn(T, T) -> T) -> T {
    for distance in [16, 8, 4, 2, 1] {
        for lane in 0..distance {
            lanes[lane] = combine(lanes[lane], lanes[lane + distance]);
        }
    }
    lanes[0]
}

pub(crate) fn scan_lanes<T: Copy>(mut lanes: [T; SUBGROUP_SIZE], combine: impl Fn(T, T) -> T) -> [T; SUBGROUP_SIZE] {
    for distance in [1, 2, 4, 8, 16] {
        for lane in (distance..SUBGROUP_SIZE).rev() {
            lanes[lane] = combine(lanes[lane - distance], lanes[lane]);
        }
    }
    lanes
}
