//! What a kernel's parameters can be, and how each gets from a launch to a thread.

use crate::base::{Element, Form, Passing};
use crate::frontend::api::{Atomic, AtomicScalar};
use crate::frontend::entry::ArgumentReader;
use crate::frontend::library::{ArrayView, ArrayViewMut};
use crate::frontend::twin::{SliceView, for_tuples};
use std::marker::PhantomData;

/// The runtime's side of a launch, which gathers its arguments. `name` is the parameter's or the field's, for errors.
///
/// # Safety
///
/// Each method gives what it says, and a refused launch does not run.
pub unsafe trait Packer {
    /// A borrow of device memory, and a mutable one.
    type Shared<T: Element>;
    type Exclusive<T: Element>;
    /// Such a borrow with a shape.
    type Array<S, const N: usize>;

    /// # Safety
    ///
    /// It is the kernel's next value or slice.
    unsafe fn value<T: Element>(&mut self, value: &T);

    /// # Safety
    ///
    /// Likewise.
    unsafe fn read<T: Element>(&mut self, name: &'static str, slice: Self::Shared<T>);

    /// # Safety
    ///
    /// Likewise.
    unsafe fn write<T: Element>(&mut self, name: &'static str, slice: Self::Exclusive<T>);

    /// Gives a slice that has all the array's elements, and then its shape and its strides.
    ///
    /// # Safety
    ///
    /// Those are the kernel's next.
    unsafe fn read_array<T: Element, const N: usize>(
        &mut self,
        name: &'static str,
        array: Self::Array<Self::Shared<T>, N>,
    );

    /// # Safety
    ///
    /// Likewise.
    unsafe fn write_array<T: Element, const N: usize>(
        &mut self,
        name: &'static str,
        array: Self::Array<Self::Exclusive<T>, N>,
    );

    /// Has the launch refused unless the last slice has just one element.
    fn require_one(&mut self);
}

/// A type that a kernel's parameter can have.
///
/// # Safety
///
/// `pack` gives, and `unpack` takes, just the values and slices that `FORM` lists, which are those of the type's shape.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    label = "not an `Element`, a slice, or a struct with `#[derive(Arguments)]`",
    note = "add `#[derive(Element)]` to a type that holds only numbers, and `#[derive(Arguments)]` to one that holds slices"
)]
pub unsafe trait Argument<P: Packer> {
    /// What a launch passes for it.
    type Passed;
    /// What a thread gets.
    type Unpacked;

    const FORM: Form;

    /// # Safety
    ///
    /// It is the kernel's next argument.
    unsafe fn pack(passed: Self::Passed, name: &'static str, launch: &mut P);

    /// # Safety
    ///
    /// Likewise, and the result does not outlive the launch.
    unsafe fn unpack(arguments: &mut ArgumentReader<'_>) -> Self::Unpacked;
}

// SAFETY: it is one value.
#[diagnostic::do_not_recommend]
unsafe impl<P: Packer, T: Element> Argument<P> for T {
    type Passed = T;
    type Unpacked = T;

    const FORM: Form = Form::Whole(Passing::Value);

    #[inline]
    unsafe fn pack(passed: T, _: &'static str, launch: &mut P) {
        // SAFETY: the caller's promise.
        unsafe { launch.value(&passed) }
    }

    #[inline(always)]
    unsafe fn unpack(arguments: &mut ArgumentReader<'_>) -> T {
        // SAFETY: the caller's promise.
        unsafe { arguments.value() }
    }
}

/// The macros write `One<&T>` for `&T`. An impl for that would clash with the one for elements.
pub struct One<R>(PhantomData<R>);

macro_rules! borrows {
    ($($bound:ident, $held:ty, [$($mutable:tt)?], $passing:ident, $passed:ident, $pack:ident;)*) => {$(
        borrows!(@impl $bound, $passed, $pack, &'a $($mutable)? [$held], &'a $($mutable)? [$held],
            Form::Whole(Passing::$passing), false, |view: $held| view);
        borrows!(@impl $bound, $passed, $pack, &'a $($mutable)? SliceView<$held>, &'a $($mutable)? SliceView<$held>,
            Form::Whole(Passing::$passing), false, |view: $held| view);
        borrows!(@impl $bound, $passed, $pack, One<&'a $($mutable)? $held>, &'a $($mutable)? $held,
            Form::One(Passing::$passing), true, |view: $held| &$($mutable)? *view.start());
    )*};
    (@impl $bound:ident, $passed:ident, $pack:ident, $type:ty, $unpacked:ty, $form:expr, $is_one:literal,
        |$view:ident: $held:ty| $unpack:expr
    ) => {
        // SAFETY: it is one slice, which is written only if it was passed as mutable. An atomic is laid out as its number.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, P: Packer, T: $bound> Argument<P> for $type {
            type Passed = P::$passed<T>;
            type Unpacked = $unpacked;

            const FORM: Form = $form;

            #[inline]
            unsafe fn pack(passed: Self::Passed, name: &'static str, launch: &mut P) {
                // SAFETY: the caller's promise.
                unsafe { launch.$pack::<T>(name, passed) };
                if $is_one {
                    launch.require_one();
                }
            }

            #[inline(always)]
            unsafe fn unpack(arguments: &mut ArgumentReader<'_>) -> $unpacked {
                // SAFETY: the caller's promise. A reference's slice has one element.
                unsafe {
                    let $view = arguments.slice::<$held>();
                    $unpack
                }
            }
        }
    };
}

borrows! {
    Element, T, [], Read, Shared, read;
    Element, T, [mut], Write, Exclusive, write;
    AtomicScalar, Atomic<T>, [], Atomic, Exclusive, write;
    AtomicScalar, Atomic<T>, [mut], Atomic, Exclusive, write;
}

macro_rules! arrays {
    ($($view:ident: $passing:ident, $passed:ident, $pack:ident;)*) => {$(
        // SAFETY: it is the slice, the shape and the strides.
        unsafe impl<P: Packer, T: Element, const N: usize> Argument<P> for $view<'_, T, N> {
            type Passed = P::Array<P::$passed<T>, N>;
            type Unpacked = Self;

            const FORM: Form = Form::Parts(&[Form::Whole(Passing::$passing), Form::Parts(&[Form::Whole(Passing::Value); 2])]);

            #[inline]
            unsafe fn pack(passed: Self::Passed, name: &'static str, launch: &mut P) {
                // SAFETY: the caller's promise.
                unsafe { launch.$pack::<T, N>(name, passed) }
            }

            #[inline(always)]
            unsafe fn unpack(arguments: &mut ArgumentReader<'_>) -> Self {
                // SAFETY: the caller's promise, and `pack` gave those.
                unsafe { Self::from_parts(arguments.slice::<T>(), arguments.value()) }
            }
        }
    )*};
}

arrays! {
    ArrayView: Read, Shared, read_array;
    ArrayViewMut: Write, Exclusive, write_array;
}

macro_rules! tuple {
    ($($name:ident $index:tt)*) => {
        // SAFETY: it is its parts in order.
        #[diagnostic::do_not_recommend]
        unsafe impl<P: Packer, $($name: Argument<P>),*> Argument<P> for ($($name,)*) {
            type Passed = ($($name::Passed,)*);
            type Unpacked = ($($name::Unpacked,)*);

            const FORM: Form = Form::Parts(&[$($name::FORM),*]);

            #[inline]
            unsafe fn pack(passed: Self::Passed, name: &'static str, launch: &mut P) {
                // SAFETY: the caller's promise.
                unsafe { $($name::pack(passed.$index, name, launch);)* }
            }

            #[inline(always)]
            unsafe fn unpack(arguments: &mut ArgumentReader<'_>) -> Self::Unpacked {
                // SAFETY: the caller's promise.
                unsafe { ($($name::unpack(arguments),)*) }
            }
        }
    };
}
for_tuples!(tuple);
