//! Exchanges among the 32 threads of a subgroup.

use super::thread::only_in_a_kernel;
use super::{Number, Scalar, Shared, Thread};
use crate::base::{Element, SUBGROUP_SIZE, from_bits, to_bits};
use crate::frontend::twin::{Builtin, Point, builtins, scheduler};
use std::mem::MaybeUninit;

macro_rules! operations {
    ($this:ident, $slot:ident; $(
        $(#[$doc:meta])* fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) -> $result:ty
            $(as $evidence:ty)? $body:block
    )*) => {
        /// A subgroup is 32 threads with consecutive local indices. All of them must reach each of these
        /// operations, or none, and the group's size must be a multiple of 32. They order no memory.
        impl Thread {$(
            $(#[$doc])*
            #[allow(unused_variables)]
            pub fn $name $(<$($generics)*>)? (self, $($parameter: $type),*) -> $result {
                only_in_a_kernel()
            }

            builtins!(SubgroupMethod of Self, $slot; pub fn $name $([$($generics)*])? ($this $(, $parameter: $type)*) -> $result $(as $evidence)? $body);
        )*}
    };
}

// A shuffle's slot names `Shared`, whose shape tells whether the element has invalid bits.
operations! { self, slot;
    /// The `value` of lane `lane % 32`.
    fn subgroup_shuffle[T: Element](value: T, lane: usize) -> T as Builtin<Shared<T, 1>> {
        self.value_of(value, lane % SUBGROUP_SIZE, slot.point())
    }
    /// The `value` of the lane whose number is this one's `^ (mask % 32)`.
    fn subgroup_shuffle_xor[T: Element](value: T, mask: usize) -> T as Builtin<Shared<T, 1>> {
        self.value_of(value, (self.lane() ^ mask) % SUBGROUP_SIZE, slot.point())
    }
    /// The `value` of the lane `distance` below this one, or this one's if there is none.
    fn subgroup_shuffle_up[T: Element](value: T, distance: usize) -> T as Builtin<Shared<T, 1>> {
        self.value_of(value, self.lane().checked_sub(distance).unwrap_or(self.lane()), slot.point())
    }
    /// The `value` of the lane `distance` above this one, or this one's if there is none.
    fn subgroup_shuffle_down[T: Element](value: T, distance: usize) -> T as Builtin<Shared<T, 1>> {
        let lane = self.lane().saturating_add(distance);
        self.value_of(value, if lane < SUBGROUP_SIZE { lane } else { self.lane() }, slot.point())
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

    fn value_of<T: Element>(self, value: T, lane: usize, point: Point) -> T {
        let mut result = MaybeUninit::<T>::zeroed();
        // SAFETY: they are its bytes, and are zeroed.
        let bytes = unsafe { std::slice::from_raw_parts_mut(result.as_mut_ptr().cast::<u8>(), size_of::<T>()) };
        value.pack(bytes);
        for word in bytes.chunks_mut(size_of::<u64>()) {
            let own = word.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            word.copy_from_slice(&self.gather(own, point)[lane].to_le_bytes()[..word.len()]);
        }
        // SAFETY: all the bytes are those of that lane's value.
        unsafe { result.assume_init() }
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
