//! A thread's place in its grid, and what its group does together.

use super::Shared;
use crate::base::{Describe, Element, SUBGROUP_SIZE, Scope, Shape, Value};
use crate::frontend::twin::{builtins, scheduler};
use std::sync::atomic::{Ordering, fence};

/// The thread that is running a kernel: its first parameter, which a launch supplies.
///
/// Linear positions count x fastest, then y, then z.
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    pub(crate) index: usize,
    pub(crate) global: [usize; 3],
    pub(crate) local: [usize; 3],
    pub(crate) group: [usize; 3],
    /// Outlives the thread: kernel code has nowhere to keep one.
    pub(crate) geometry: *const Geometry,
}

#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub extent: [usize; 3],
    pub group_size: [usize; 3],
    pub group_count: [usize; 3],
}

#[inline(always)]
pub(crate) fn linear([x, y, z]: [usize; 3], [width, height, _]: [usize; 3]) -> usize {
    x + width * (y + height * z)
}

#[inline(always)]
pub(crate) fn volume([x, y, z]: [usize; 3]) -> usize {
    x * y * z
}

macro_rules! positions {
    ($this:ident; $($(#[$doc:meta])* $name:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this) -> usize {
            $value
        }

        builtins!(ThreadMethod of Self, slot; pub fn $name($this) -> usize { $value });
    )*};
}

macro_rules! per_axis {
    ($this:ident; $($what:literal $x:ident $y:ident $z:ident = $axes:expr;)*) => {$(
        positions! { $this;
            #[doc = concat!($what, " along x.")] $x = $axes[0];
            #[doc = concat!($what, " along y.")] $y = $axes[1];
            #[doc = concat!($what, " along z.")] $z = $axes[2];
        }
    )*};
}

/// The body of a method that only its twin can carry out. No caller gets this far: only a launch makes a `Thread`.
pub(super) fn only_in_a_kernel() -> ! {
    unreachable!("launches run a function's twin, and nothing else has a `Thread`")
}

impl Thread {
    positions! { self;
        /// The thread's linear position in the grid.
        index = self.index;
        /// The thread's linear position in its group.
        local_index = linear(self.local, self.geometry().group_size);
        /// The group's linear position among the groups.
        group_index = linear(self.group, self.geometry().group_count);
        /// The number of threads in a group.
        group_size = volume(self.geometry().group_size);
        /// The number of groups.
        group_count = volume(self.geometry().group_count);
        /// The number of threads in the grid.
        grid_size = volume(self.geometry().extent);
        /// The thread's position in its subgroup, from 0 to 31.
        lane = self.local_index() % SUBGROUP_SIZE;
        /// The subgroup's position in its group.
        subgroup_index = self.local_index() / SUBGROUP_SIZE;
    }

    per_axis! { self;
        "The thread's position in the grid" x y z = self.global;
        "The thread's position in its group" local_x local_y local_z = self.local;
        "The group's position among the groups" group_x group_y group_z = self.group;
        "The number of threads in a group" group_size_x group_size_y group_size_z = self.geometry().group_size;
        "The number of groups" group_count_x group_count_y group_count_z = self.geometry().group_count;
        "The number of threads in the grid" grid_size_x grid_size_y grid_size_z = self.geometry().extent;
    }

    /// Waits for the whole group. What its threads wrote before the barrier, they all see after it.
    ///
    /// It is a fault if only some of them come.
    pub fn barrier(self) {
        only_in_a_kernel()
    }

    /// Keeps this thread's reads and writes on their side of the call, as every other thread sees them.
    ///
    /// Put one between writing data and announcing it with an atomic, and one between seeing that and reading the data.
    pub fn fence(self) {
        fence(Ordering::SeqCst);
    }

    /// `N` elements that the group shares, zero until written.
    ///
    /// The whole group must make the call, and not in a loop.
    pub fn shared<T: SharedElement, const N: usize>(self) -> Shared<T, N> {
        only_in_a_kernel()
    }

    /// As [`shared`](Self::shared), without the time that zeroing takes, unless a `T` has a `bool` or an enum in it.
    ///
    /// # Safety
    ///
    /// No element is read before it has been written.
    pub unsafe fn shared_uninit<T: SharedElement, const N: usize>(self) -> Shared<T, N> {
        only_in_a_kernel()
    }

    /// Unwritten shared memory for a group operation with one barrier. It can be asked for in a loop.
    pub(crate) fn scratch<T: SharedElement, const N: usize>(self) -> Shared<T, N> {
        only_in_a_kernel()
    }

    builtins! { ThreadMethod of Self, slot;
        pub fn barrier(self) -> () { scheduler::barrier(slot.point(), Scope::Group) }
        pub fn fence(self) -> () { self.fence() }
        pub fn shared[T: SharedElement, const N: usize](self) -> Shared<T, N> { Shared::allocate(slot.point()) }
        pub(crate) fn scratch[T: SharedElement, const N: usize](self) -> Shared<T, N> { Shared::scratch() }
        #[unsafe] pub fn shared_uninit[T: SharedElement, const N: usize](self) -> Shared<T, N> {
            Shared::allocate(slot.point())
        }
    }

    #[inline(always)]
    fn geometry(&self) -> &Geometry {
        // SAFETY: the launch that made this thread owns the geometry, and is still running.
        unsafe { &*self.geometry }
    }
}

// SAFETY: that is its shape.
unsafe impl Describe for Thread {
    const SHAPE: &'static Shape = &Shape::Thread;

    fn described_value(&self) -> Value {
        Value::Zero
    }
}

/// An [`Element`] or an [`Atomic`](super::Atomic).
///
/// # Safety
///
/// All-zero bytes are a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in shared memory",
    label = "not an `Element` or an `Atomic`"
)]
pub unsafe trait SharedElement {}

// SAFETY: `Element` promises the same.
unsafe impl<T: Element> SharedElement for T {}
