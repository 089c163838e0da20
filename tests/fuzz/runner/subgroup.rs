//! Subgroup operations for simulations. Each takes the values of the whole group, and a thread's local index.

use ambidex::{SUBGROUP_SIZE, Scalar};

fn lanes<T: Copy>(group: &[T], thread: usize) -> [T; SUBGROUP_SIZE] {
    group.as_chunks().0[thread / SUBGROUP_SIZE]
}

pub fn shuffle<T: Copy>(group: &[T], thread: usize, lane: usize) -> T {
    lanes(group, thread)[lane % SUBGROUP_SIZE]
}

pub fn shuffle_xor<T: Copy>(group: &[T], thread: usize, mask: usize) -> T {
    shuffle(group, thread, thread ^ mask)
}

pub fn shuffle_up<T: Copy>(group: &[T], thread: usize, distance: usize) -> T {
    group[if distance <= thread % SUBGROUP_SIZE { thread - distance } else { thread }]
}

pub fn shuffle_down<T: Copy>(group: &[T], thread: usize, distance: usize) -> T {
    group[if thread % SUBGROUP_SIZE + distance < SUBGROUP_SIZE { thread + distance } else { thread }]
}

pub fn ballot(group: &[bool], thread: usize) -> u32 {
    lanes(group, thread).into_iter().rev().fold(0, |votes, vote| votes << 1 | u32::from(vote))
}

pub fn any(group: &[bool], thread: usize) -> bool {
    lanes(group, thread).contains(&true)
}

pub fn all(group: &[bool], thread: usize) -> bool {
    !lanes(group, thread).contains(&false)
}

pub fn min<T: Scalar>(group: &[T], thread: usize) -> T {
    lanes(group, thread).into_iter().fold(group[thread], T::min)
}

pub fn max<T: Scalar>(group: &[T], thread: usize) -> T {
    lanes(group, thread).into_iter().fold(group[thread], T::max)
}

/// In the documented order, which matters to floats.
pub fn sum<T: Scalar>(group: &[T], thread: usize) -> T {
    let step =
        |sums: [T; SUBGROUP_SIZE], distance| std::array::from_fn(|lane| sums[lane].wrapping_add(sums[lane ^ distance]));
    [16, 8, 4, 2, 1_usize].into_iter().fold(lanes(group, thread), step)[0]
}

pub fn inclusive_sum<T: Scalar>(group: &[T], thread: usize) -> T {
    let step = |sums: [T; SUBGROUP_SIZE], distance| {
        std::array::from_fn(|lane| {
            lane.checked_sub(distance).map_or(sums[lane], |below| sums[below].wrapping_add(sums[lane]))
        })
    };
    [1, 2, 4, 8, 16].into_iter().fold(lanes(group, thread), step)[thread % SUBGROUP_SIZE]
}

pub fn exclusive_sum<T: Scalar>(group: &[T], thread: usize) -> T {
    if thread.is_multiple_of(SUBGROUP_SIZE) { T::ZERO } else { inclusive_sum(group, thread - 1) }
}
