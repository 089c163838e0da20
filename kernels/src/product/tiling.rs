//! How a group shares out a tile, and how much of it is in shared memory.

use super::cores::Cores;
use super::numbers::Numbers;

/// The shape of a group's work.
pub trait Tiling<X: Numbers>: 'static {
    type Cores: Cores<X>;

    const GROUP: usize;
    const DOWN: usize;
    const ACROSS: usize;
    const ROWS: usize;
    const COLUMNS: usize;
    const DEPTH: usize;
    const STAGES: usize;
    /// A slab is multiplied in this many parts, with some of the copies for a later one beside each.
    const PARTS: usize;
    /// The part before which the group meets. If that is not the first, it meets for the next slab's sake, and so
    /// has products still to make while it loads what comes after.
    const MEETING: usize;
    /// Unused elements after each row of shared memory, which put neighbouring rows in different banks, unless the
    /// cores do.
    const PADDING: usize;
}

/// What a worker covers for each unit of its sums.
pub struct Worker {
    pub rows: usize,
    pub columns: usize,
}

pub const PLAIN: Worker = Worker { rows: 1, columns: 8 };
pub const TENSOR: Worker = Worker { rows: 16, columns: 16 };

/// Declares a [`Tiling`], with the elements of shared memory that each side's stages take.
macro_rules! tiling {
    ($name:ident: $cores:ty, $worker:expr, $padding:literal, [$down:literal, $across:literal], [$m:literal, $n:literal],
        $depth:literal, $stages:literal and $right_stages:expr, $parts:literal, $meeting:literal) => {
        pub struct $name;

        impl $name {
            const LEFT_LEN: usize = $stages * stage_len($down * $m * $worker.rows, $depth, $padding);
            const RIGHT_LEN: usize = $right_stages * stage_len($across * $n * $worker.columns, $depth, $padding);
        }

        impl<X: Numbers> Tiling<X> for $name
        where
            $cores: Cores<X>,
        {
            type Cores = $cores;

            const GROUP: usize = $down * $across * <$cores as Cores<X>>::THREADS_PER_WORKER;
            const DOWN: usize = $down;
            const ACROSS: usize = $across;
            const ROWS: usize = $down * $m * $worker.rows;
            const COLUMNS: usize = $across * $n * $worker.columns;
            const DEPTH: usize = $depth;
            const STAGES: usize = $stages;
            const PARTS: usize = $parts;
            const MEETING: usize = $meeting;
            const PADDING: usize = $padding;
        }
    };
}
pub(super) use tiling;
