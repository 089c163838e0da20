//! The things that a copy can read and write.

use crate::{
    Buffer, Memory, Pinned, ReadGuard, Result, Slice, Stream, Table, View, ViewMut, WriteGuard, engine::Space,
    memory::Region,
};
use ambidex_language::Element;
use sealed::{Destination, Source};
use std::ops::Deref;

/// What [`Stream::copy`] can read: a buffer, pinned memory, a view, a plain slice, array or `Vec`, or a reference
/// to one.
#[diagnostic::on_unimplemented(message = "a stream cannot copy elements of `{T}` from `{Self}`")]
pub trait CopySource<T>: Source<T> {}
impl<T, S: Source<T> + ?Sized> CopySource<T> for S {}

/// What [`Stream::copy`] and [`Stream::fill`] can write: a buffer, pinned memory, a mutable view, a plain slice, array
/// or `Vec`, or a mutable reference to one.
#[diagnostic::on_unimplemented(message = "a stream cannot write elements of `{T}` to `{Self}`")]
pub trait CopyDestination<T>: Destination<T> {}
impl<T, D: Destination<T> + ?Sized> CopyDestination<T> for D {}

/// One side of a copy. `P` is a reference to a plain slice.
#[derive(Clone, Copy)]
pub enum Side<'a, P> {
    Plain(P),
    Device(&'a Region),
    Pinned(&'a Region),
}

impl<'a, T: Element, P: Deref<Target = [T]>> Side<'a, P> {
    fn of<M: Memory>(slice: &'a Slice<T, M>) -> Self {
        match M::SPACE {
            Space::Device => Self::Device(slice.region()),
            Space::Pinned => Self::Pinned(slice.region()),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(elements) => elements.len(),
            Self::Device(region) | Self::Pinned(region) => region.span().bytes / size_of::<T>(),
        }
    }
}

impl<'a, P> Side<'a, P> {
    pub(super) fn map<Q>(self, plain: impl FnOnce(P) -> Q) -> Side<'a, Q> {
        match self {
            Self::Plain(elements) => Side::Plain(plain(elements)),
            Self::Device(region) => Side::Device(region),
            Self::Pinned(region) => Side::Pinned(region),
        }
    }

    pub(super) fn region(&self) -> Option<&'a Region> {
        match self {
            Self::Plain(_) => None,
            Self::Device(region) | Self::Pinned(region) => Some(region),
        }
    }

    pub(super) fn check_device(&self, stream: &Stream, what: &str) -> Result<()> {
        self.region().map_or(Ok(()), |region| stream.engine().check_owner(region.engine(), what))
    }
}

pub(super) mod sealed {
    use super::Side;

    pub trait Source<T> {
        fn source(&self) -> Side<'_, &[T]>;
    }

    pub trait Destination<T> {
        fn destination(&mut self) -> Side<'_, &mut [T]>;
    }
}

impl<T: Element, M: Memory> Source<T> for Slice<T, M> {
    fn source(&self) -> Side<'_, &[T]> {
        Side::of(self)
    }
}

impl<T: Element, M: Memory> Destination<T> for Slice<T, M> {
    fn destination(&mut self) -> Side<'_, &mut [T]> {
        Side::of(self)
    }
}

impl<T: Element> Source<T> for [T] {
    fn source(&self) -> Side<'_, &[T]> {
        Side::Plain(self)
    }
}

impl<T: Element> Destination<T> for [T] {
    fn destination(&mut self) -> Side<'_, &mut [T]> {
        Side::Plain(self)
    }
}

impl<T: Element, const N: usize> Source<T> for [T; N] {
    fn source(&self) -> Side<'_, &[T]> {
        Side::Plain(self)
    }
}

impl<T: Element, const N: usize> Destination<T> for [T; N] {
    fn destination(&mut self) -> Side<'_, &mut [T]> {
        Side::Plain(self)
    }
}

macro_rules! sources_by_deref {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T: Element, $($generics)*> Source<T> for $type {
            fn source(&self) -> Side<'_, &[T]> {
                (**self).source()
            }
        }
    )*};
}

macro_rules! destinations_by_deref {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T: Element, $($generics)*> Destination<T> for $type {
            fn destination(&mut self) -> Side<'_, &mut [T]> {
                (**self).destination()
            }
        }
    )*};
}

sources_by_deref! {
    [] Buffer<T>;
    [] Pinned<T>;
    [] Table<T>;
    [M: Memory] View<'_, T, M>;
    [M: Memory] ViewMut<'_, T, M>;
    [] ReadGuard<'_, T>;
    [] WriteGuard<'_, T>;
    [] Vec<T>;
    [S: Source<T> + ?Sized] Box<S>;
    [S: Source<T> + ?Sized] std::sync::Arc<S>;
    [S: Source<T> + ?Sized] &S;
    [S: Source<T> + ?Sized] &mut S;
}

destinations_by_deref! {
    [] Buffer<T>;
    [] Pinned<T>;
    [M: Memory] ViewMut<'_, T, M>;
    [] WriteGuard<'_, T>;
    [] Vec<T>;
    [D: Destination<T> + ?Sized] Box<D>;
    [D: Destination<T> + ?Sized] &mut D;
}
