//! Twins of `Index`, `IndexMut`, `Deref` and `DerefMut`.
//!
//! A twin indexes with an [`At`], which leaves the choice between reading and writing to rustc, and a dereference is not
//! written at all. So the translator is told of both impls, and chooses as rustc does.

use super::{AsView, AsViewMut, Description, Evidence, Fact, Outcome, Part, Path, SliceView, Watch, described, ran};
use crate::base::{Describe, Site};
use std::any::Any;
use std::marker::PhantomData;
use std::ops::{self, Bound, Deref, DerefMut, Index, IndexMut, RangeBounds};

/// An index that knows its line. The impl that takes it fixes the evidence `E`.
pub struct At<I, E = ()>(pub(crate) I, pub(crate) Site, PhantomData<E>);

impl Site {
    /// For what is plainly a slice or an array.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at<I>(self, index: I) -> At<I> {
        At(index, self, PhantomData)
    }
}

// SAFETY: it passes on what the impl chose.
unsafe impl<I, E: Evidence> Evidence for At<I, E> {
    const FACT: Fact = if matches!(E::FACT, Fact::Several(_)) { Fact::Site } else { E::FACT };
}

impl<I, E> Watch<At<I, E>> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, index: I, site: Site) -> At<I, E> {
        At(index, site, PhantomData)
    }

    /// For code that never runs.
    pub fn value(self) -> At<I, E> {
        super::any()
    }
}

/// A `usize`, or a range of them.
#[diagnostic::on_unimplemented(message = "a slice cannot be indexed by `{Self}`", label = "use a `usize` or a range")]
pub trait Position<T> {
    type Output: ?Sized;

    fn find(self, view: &SliceView<T>, site: Site) -> *mut Self::Output;
}

impl<T> Position<T> for usize {
    type Output = T;

    #[inline(always)]
    fn find(self, view: &SliceView<T>, site: Site) -> *mut T {
        view.element(self, site)
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> Position<T> for $range {
            type Output = SliceView<T>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn find(self, view: &SliceView<T>, site: Site) -> *mut SliceView<T> {
                let start = if let Bound::Included(&start) = self.start_bound() { start } else { 0 };
                view.part(Part { start, end: self.end_bound().cloned(), site })
            }
        }
    )*};
}
ranges!(
    ops::Range<usize>,
    ops::RangeInclusive<usize>,
    ops::RangeFrom<usize>,
    ops::RangeTo<usize>,
    ops::RangeToInclusive<usize>,
    ops::RangeFull
);

/// Arrays get these from `[T]`.
macro_rules! indexing {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        #[doc(hidden)]
        impl<I: Position<T>, $($generics)*> Index<At<I>> for $container {
            type Output = I::Output;

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn index(&self, at: At<I>) -> &I::Output {
                // SAFETY: it lies inside the view. Other threads use it at the same time only in a race.
                unsafe { &*at.0.find(self.as_twin_view(), at.1) }
            }
        }

        #[doc(hidden)]
        impl<I: Position<T>, $($generics)*> IndexMut<At<I>> for $container {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn index_mut(&mut self, at: At<I>) -> &mut I::Output {
                // SAFETY: as in `index`, and the view may be written.
                unsafe { &mut *at.0.find(self.as_twin_view_mut(), at.1) }
            }
        }
    )*};
}
pub(crate) use indexing;

indexing!([T] SliceView<T>, [T] [T]);

/// # Safety
///
/// It is written by `#[device]`, from the `Index` impl.
pub unsafe trait DeviceIndex<I>: Index<I> + Sized {
    /// That of the `IndexMut` impl, if one is marked.
    const TWIN_MUT: Option<fn() -> Description>;

    /// # Safety
    ///
    /// As for `DeviceFrom`.
    unsafe fn twin_body(path: Path, arguments: Option<(&Self, I)>) -> Outcome<&Self::Output>;

    #[inline(always)]
    fn twin_index(&self, at: At<I, IndexOf<Self, I>>) -> &Self::Output {
        // SAFETY: it asks nothing.
        ran(unsafe { Self::twin_body(at.1.path(), Some((self, at.0))) })
    }
}

/// # Safety
///
/// It is written by `#[device]`, from the `IndexMut` impl.
pub unsafe trait DeviceIndexMut<I>: DeviceIndex<I> {
    /// # Safety
    ///
    /// As for `DeviceFrom`.
    unsafe fn twin_body(path: Path, arguments: Option<(&mut Self, I)>) -> Outcome<&mut Self::Output>;

    #[inline(always)]
    fn twin_index_mut(&mut self, at: At<I, IndexOf<Self, I>>) -> &mut Self::Output {
        // SAFETY: it asks nothing.
        ran(unsafe { <Self as DeviceIndexMut<I>>::twin_body(at.1.path(), Some((self, at.0))) })
    }
}

pub struct IndexOf<C, I>(PhantomData<(C, I)>);

// SAFETY: the trait vouches for it, and a twin that is given no arguments only describes itself.
unsafe impl<C: DeviceIndex<I>, I> Evidence for IndexOf<C, I> {
    // SAFETY: as above.
    const FACT: Fact = Fact::Index(|| described(unsafe { C::twin_body(Path::START, None) }), C::TWIN_MUT);
}

/// # Safety
///
/// It is written by `#[device]`, from the `Deref` impl.
pub unsafe trait DeviceDeref: Deref + Sized {
    /// # Safety
    ///
    /// As for `DeviceFrom`. It is only ever described: the host runs the impl itself.
    unsafe fn twin_body(path: Path, arguments: Option<(&Self,)>) -> Outcome<&Self::Target>;
}

/// # Safety
///
/// It is written by `#[device]`, from the `DerefMut` impl.
pub unsafe trait DeviceDerefMut: DerefMut + Sized {
    /// # Safety
    ///
    /// As for `DeviceDeref`.
    unsafe fn twin_body(path: Path, arguments: Option<(&mut Self,)>) -> Outcome<&mut Self::Target>;
}

/// Tells which impls `T` has. Where the bound of an inherent constant does not hold, that of [`NoImpl`] is found.
pub struct Impls<T, I = ()>(PhantomData<(T, I)>);

impl<T: Deref<Target: Describe>> Impls<T> {
    pub const DEREFS_TO_DATA: bool = true;
}

impl<T: DeviceDeref> Impls<T> {
    // SAFETY: a twin that is given no arguments only describes itself.
    pub const DEREF: Option<fn() -> Box<dyn Any>> =
        Some(|| described(unsafe { T::twin_body(Path::START, None) }).expect("it has a body"));
}

impl<T: DeviceDerefMut> Impls<T> {
    // SAFETY: a twin that is given no arguments only describes itself.
    pub const DEREF_MUT: Option<fn() -> Box<dyn Any>> =
        Some(|| described(unsafe { T::twin_body(Path::START, None) }).expect("it has a body"));
}

impl<T: DeviceIndexMut<I>, I> Impls<T, I> {
    // SAFETY: a twin that is given no arguments only describes itself.
    pub const INDEX_MUT: Option<fn() -> Description> =
        Some(|| described(unsafe { <T as DeviceIndexMut<I>>::twin_body(Path::START, None) }));
}

pub trait NoImpl {
    const DEREFS_TO_DATA: bool = false;
    const DEREF: Option<fn() -> Box<dyn Any>> = None;
    const DEREF_MUT: Option<fn() -> Box<dyn Any>> = None;
    const INDEX_MUT: Option<fn() -> Description> = None;
}

impl<T, I> NoImpl for Impls<T, I> {}
