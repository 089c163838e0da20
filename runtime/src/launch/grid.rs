//! Which threads a launch runs.

/// A size along one, two or three axes: `usize`, `[usize; 2]` or `[usize; 3]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a grid size",
    note = "use `n`, `[x, y]` or `[x, y, z]`, in `usize`"
)]
pub trait Extent: sealed::Extent {}

impl Extent for usize {}
impl Extent for [usize; 2] {}
impl Extent for [usize; 3] {}

mod sealed {
    pub trait Extent {
        fn axes(self) -> [usize; 3];
    }

    impl Extent for usize {
        #[inline]
        fn axes(self) -> [usize; 3] {
            [self, 1, 1]
        }
    }

    impl Extent for [usize; 2] {
        #[inline]
        fn axes(self) -> [usize; 3] {
            [self[0], self[1], 1]
        }
    }

    impl Extent for [usize; 3] {
        #[inline]
        fn axes(self) -> [usize; 3] {
            self
        }
    }
}

/// The threads of a launch. An [`Extent`] converts to the grid of exactly that many, so a kernel needs no guard.
///
/// A kernel with shared memory or subgroup operations needs a group size, from `#[kernel(group = ...)]` or from
/// [`Grid::groups`]. One with barriers alone otherwise gets the largest group of up to 256 threads that divides the
/// grid, taking x first, then y, then z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid(pub(super) GridKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GridKind {
    Exact([usize; 3]),
    Cover([usize; 3]),
    Groups { count: [usize; 3], size: [usize; 3] },
}

impl Grid {
    /// `count` groups of `size` threads. If the kernel declares a group size, it must be this one.
    #[inline]
    pub fn groups(count: impl Extent, size: impl Extent) -> Self {
        Self(GridKind::Groups { count: count.axes(), size: size.axes() })
    }

    /// At least `extent`, rounded up to the group size that the kernel declares. The extra threads run too, so the
    /// kernel must guard against them. If it declares no size, the grid is exactly `extent`.
    #[inline]
    pub fn cover(extent: impl Extent) -> Self {
        Self(GridKind::Cover(extent.axes()))
    }
}

impl<E: Extent> From<E> for Grid {
    #[inline]
    fn from(extent: E) -> Self {
        Self(GridKind::Exact(extent.axes()))
    }
}
