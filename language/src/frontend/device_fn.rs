//! What `device_fn!` makes: the captured values, with the closure's code in their type.

use crate::base::{Describe, Element, Sampler, Shape, Value};
use crate::frontend::twin::{Outcome, Path, conjure};
use ambidex_macros::{Element, device};
use std::fmt;
use std::marker::PhantomData;

/// A captured value, and the rest.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Captures<First, Rest>(pub First, pub Rest);

#[diagnostic::on_unimplemented(
    message = "`device_fn!` cannot capture a `{Self}`, but only numbers and other elements, by value",
    label = "not an `Element`",
    note = "a buffer goes among the operation's inputs, or is a parameter of a `#[kernel]`"
)]
pub trait Capturable {}

#[diagnostic::do_not_recommend]
impl<T: Element> Capturable for T {}

/// Makes the error for a capture name the variable.
#[inline]
pub fn captured<T: Capturable>(value: T) -> T {
    value
}

/// Stands for an `unsafe` on [`DeviceFn::new`], which would let the user's code among its arguments do what is unsafe.
pub struct TwinProof(());

impl TwinProof {
    /// # Safety
    ///
    /// It is passed with a closure and its twin.
    pub unsafe fn new() -> Self {
        Self(())
    }
}

/// A closure for kernels, from `device_fn!`. Of its types, only the first can be named: that of its captures.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct DeviceFn<C, Original, Twin> {
    captures: C,
    code: PhantomData<fn() -> (Original, Twin)>,
}

impl<C, Original, Twin> DeviceFn<C, Original, Twin> {
    #[doc(hidden)]
    #[inline]
    pub fn new<X, R>(captures: C, _: Original, _: Twin, _: TwinProof) -> Self
    where
        Original: Fn(C, X) -> R,
        Twin: Fn(Path, Option<(C, X)>) -> Outcome<R>,
    {
        const {
            assert!(
                size_of::<Original>() == 0 && size_of::<Twin>() == 0,
                "`device_fn!` missed a variable: rename it if its name is not lowercase or is also a macro's own \
                 variable's, and call a closure with `apply`"
            );
        }
        Self { captures, code: PhantomData }
    }
}

impl<C, Original, Twin> fmt::Debug for DeviceFn<C, Original, Twin> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("device_fn!(..)")
    }
}

// SAFETY: it is laid out as its captures are.
unsafe impl<C: Describe, Original, Twin> Describe for DeviceFn<C, Original, Twin> {
    const SHAPE: &'static Shape = C::SHAPE;
    const HAS_INVALID_BITS: bool = C::HAS_INVALID_BITS;

    fn described_value(&self) -> Value {
        self.captures.described_value()
    }

    fn clone_is_a_copy() -> bool {
        C::clone_is_a_copy()
    }
}

// SAFETY: likewise.
unsafe impl<C: Element, Original: Copy + 'static, Twin: Copy + 'static> Element for DeviceFn<C, Original, Twin> {
    #[inline]
    fn pack(&self, bytes: &mut [u8]) {
        self.captures.pack(bytes);
    }

    fn element_sample(sampler: &mut Sampler) -> Self {
        Self { captures: C::element_sample(sampler), code: PhantomData }
    }
}

/// A [`DeviceFn`] from `X` to `R`.
#[device]
pub trait DeviceCall<X, R>: Element {
    fn call_with(self, arguments: X) -> R;
}

// What `#[device]` would write, if it could call the twin.
impl<C: Element, X: Describe, R: Describe, Original, Twin> DeviceCall<X, R> for DeviceFn<C, Original, Twin>
where
    Original: Fn(C, X) -> R + Copy + 'static,
    Twin: Fn(Path, Option<(C, X)>) -> Outcome<R> + Copy + 'static,
{
    #[inline]
    fn call_with<'a: 'a, 'b: 'b, 'c: 'c, 'd: 'd>(self, arguments: X) -> R {
        // SAFETY: `new` has seen that it is empty.
        (unsafe { conjure::<Original>() })(self.captures, arguments)
    }

    fn this_impl_needs_the_device_attribute() {}

    #[inline(always)]
    unsafe fn call_with_from_a_device_impl(path: Path, arguments: Option<(Self, X)>) -> Outcome<R> {
        let arguments = arguments.map(|(this, arguments)| (this.captures, arguments));
        // SAFETY: likewise.
        (unsafe { conjure::<Twin>() })(path, arguments).map_err(|description| {
            description.map(|mut facts| {
                (facts.parameters, facts.result) = (vec![C::SHAPE, X::SHAPE], R::SHAPE);
                facts
            })
        })
    }
}
