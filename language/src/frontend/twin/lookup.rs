//! The steps that rustc's method lookup takes before it finds a method, worked out as types.
//!
//! For a receiver of type `R`, it tries `R`, `&R` and `&mut R`, then dereferences and tries again. A [`Lookup`]
//! dereferences in the same way until it has reached the method's `self` type `S`, and gathers what it passed.

use super::{InScope, SliceView, any};
use std::marker::PhantomData;
use std::ops::Deref;

pub struct Lookup<'a, R: ?Sized, S, Passed>(PhantomData<&'a ()>, PhantomData<(S, Passed)>, PhantomData<R>);

/// The steps so far, latest first. The questions go to the first ten, and the last must still be `NoStep`.
pub trait LookupSteps {
    type Then<Step>: LookupSteps;
}

impl<A, B, C, D, E, F, G, H, I, J, K> LookupSteps for (A, B, C, D, E, F, G, H, I, J, K) {
    type Then<Step> = (Step, A, B, C, D, E, F, G, H, I, J);
}

type Then<P, Step> = <P as LookupSteps>::Then<Step>;
type Past<'a, P, R> = Then<Then<Then<P, R>, &'a R>, &'a mut R>;

impl<const IS: bool> InScope<IS> {
    /// It hangs on an answer that needs `S`, so that rustc says nothing more of a call that has no twin.
    #[allow(clippy::type_complexity, reason = "it is one type, eleven times")]
    pub fn lookup<'a, R: ?Sized, S, I>(
        self,
        _: PhantomData<R>,
        _: S,
        _no_step: I,
    ) -> Lookup<'a, R, S, (I, I, I, I, I, I, I, I, I, I, I)> {
        any()
    }
}

impl<'a, R: Deref + 'a, S, P: LookupSteps> Deref for Lookup<'a, R, S, P> {
    type Target = Lookup<'a, R::Target, S, Past<'a, P, R>>;

    fn deref(&self) -> &Self::Target {
        any()
    }
}

macro_rules! arrivals {
    ($([$($generics:tt)*] $receiver:ty => $this:ty: $passed:ty;)*) => {$(
        impl<'a, T: 'a, P: LookupSteps, $($generics)*> Lookup<'a, $receiver, $this, P> {
            pub fn steps(&self) -> $passed {
                any()
            }
        }
    )*};
}

arrivals! {
    [] T => T: P;
    [] T => &T: Then<P, T>;
    [] T => &mut T: Then<Then<P, T>, &'a T>;
    [] &[T] => &SliceView<T>: P;
    [] &mut [T] => &mut SliceView<T>: P;
    [] [T] => &[T]: P;
    [] [T] => &mut [T]: Then<P, &'a [T]>;
    [const N: usize] [T; N] => &[T]: Past<'a, P, [T; N]>;
    [const N: usize] [T; N] => &mut [T]: Then<Past<'a, P, [T; N]>, &'a [T]>;
}

/// The type of a receiver in a twin.
pub struct Receiver<R: ?Sized>(PhantomData<R>);

/// A method, so that rustc says nothing more if the receiver has an error in it.
pub trait OfReceiver<R: ?Sized>: Sized {
    fn twin_receiver(self) -> Receiver<R> {
        any()
    }
}

impl<R: ?Sized> OfReceiver<R> for &R {}

/// Its type in the user's code, which is the same unless it leads to a view.
pub trait AsWritten<R: ?Sized> {
    fn as_written(&self) -> PhantomData<R> {
        PhantomData
    }
}

impl<R: ?Sized> AsWritten<R> for Receiver<R> {}

macro_rules! views {
    ($([$($references:tt)*])*) => {$(
        impl<'a, T> Receiver<$($references)* SliceView<T>> {
            pub fn as_written(&'a self) -> PhantomData<$($references)* [T]> {
                PhantomData
            }
        }
    )*};
}
views!([] [&'a] [&'a mut] [&'a &'a] [&'a &'a mut] [&'a mut &'a] [&'a mut &'a mut]);

/// What a probe returns, and what `into` is asked for.
pub struct Unshadowed<T = ()>(PhantomData<T>);

impl<T> From<T> for Unshadowed<T> {
    fn from(_: T) -> Self {
        Self(PhantomData)
    }
}
