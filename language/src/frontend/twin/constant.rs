//! Values that the host works out for a kernel.
//!
//! Each is named by a closure that captures nothing, or by a function, so that its type alone is enough to evaluate it.

use super::{Callee, Evidence, Fact, Watch};
use crate::base::{Cause, Describe, Shape, Site, Value};
use crate::frontend::twin::scheduler;
use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// Calls `F`, which is empty. It is a macro because each function would be compiled anew for each constant.
macro_rules! evaluate {
    ($closure:ty) => {
        // SAFETY: an empty closure, or a function, is the same wherever it is.
        (unsafe { &*(&raw const EMPTY as *const $closure) })()
    };
}

static EMPTY: () = ();

/// # Safety
///
/// `F` is an empty closure, which is the same wherever it is.
#[inline(always)]
pub(crate) unsafe fn conjure<F: Copy>() -> F {
    // SAFETY: the caller's promise.
    unsafe { *(&raw const EMPTY).cast() }
}

const fn require_empty<F>() {
    assert!(size_of::<F>() == 0, "a constant in a kernel cannot depend on a variable");
}

fn value<T: Describe, F: Fn() -> T>() -> Value {
    evaluate!(F).described_value()
}

/// A constant, or a static that cannot change.
pub struct Constant<F>(PhantomData<F>);

// SAFETY: the closure is the expression itself.
unsafe impl<T: Describe, F: Fn() -> T> Evidence for Constant<F> {
    const FACT: Fact = {
        require_empty::<F>();
        Fact::Constant(T::SHAPE, value::<T, F>)
    };
}

/// A value that Rust would read afresh each time. A kernel is compiled with it, so each launch checks that it still holds.
pub struct Ambient {
    pub(crate) shape: &'static Shape,
    pub(crate) identity: fn() -> TypeId,
    pub(crate) source: AmbientSource,
}

pub(crate) enum AmbientSource {
    /// A name in `unsafe` code, which may be a `static mut`. The second function compares it with what the first gave.
    Static(fn() -> Sample, fn(&Sample) -> bool),
    /// A call of `default`. Nothing tells a derived one from one that reads a setting, or panics.
    Default(fn() -> Sample),
}

/// One reading of an [`Ambient`].
pub struct Sample {
    pub(crate) value: Value,
    /// The value as Rust holds it. No type that a kernel holds has a destructor or belongs to a thread.
    bytes: Box<[MaybeUninit<u8>]>,
}

impl Sample {
    fn of<T: Describe, F: Fn() -> T>() -> Self {
        Self::holding(evaluate!(F))
    }

    fn holding<T: Describe>(value: T) -> Self {
        // SAFETY: any memory can be read as bytes that may be uninitialized.
        let bytes = unsafe { std::slice::from_raw_parts(std::ptr::from_ref(&value).cast(), size_of::<T>()) };
        Self { bytes: bytes.into(), value: value.described_value() }
    }

    /// It spares a large table of numbers the work of taking it apart.
    fn is_current<T: Describe, F: Fn() -> T>(&self) -> bool {
        let now = evaluate!(F);
        if T::SHAPE.bytes_of_numbers() != Some(size_of::<T>()) {
            return now.described_value() == self.value;
        }
        // SAFETY: both are a `T`, which is numbers with no padding between them.
        let bytes = |start: *const u8| unsafe { std::slice::from_raw_parts(start, size_of::<T>()) };
        bytes(std::ptr::from_ref(&now).cast()) == bytes(self.bytes.as_ptr().cast())
    }
}

/// A name that may be that of a `static mut`.
pub struct MaybeStatic<F>(PhantomData<F>);

// SAFETY: the closure is the expression itself.
unsafe impl<T: Describe, F: Fn() -> T> Evidence for MaybeStatic<F> {
    const FACT: Fact = match size_of::<F>() {
        0 => Fact::Ambient(&Ambient {
            shape: T::SHAPE,
            identity: typeid::of::<F>,
            source: AmbientSource::Static(Sample::of::<T, F>, Sample::is_current::<T, F>),
        }),
        _ => Fact::Refused("a constant in a kernel cannot depend on a variable"),
    };
}

impl<F> Watch<Constant<F>> {
    pub fn gives<T>(self, value: (T,), _: F) -> (T,)
    where
        F: Fn() -> T,
    {
        value
    }

    pub fn repeats<T>(self, value: (T,)) -> (T,)
    where
        F: Fn() -> T,
    {
        value
    }

    pub fn evaluates<T>(self, value: &T, _: F) -> &T
    where
        F: Fn() -> T,
    {
        value
    }
}

impl<F> Watch<MaybeStatic<F>> {
    pub fn evaluates<T>(self, value: &T, _: F) -> &T
    where
        F: Fn() -> T,
    {
        value
    }
}

/// A call of a function named `default`, which `F` is.
pub struct DefaultOf<F>(PhantomData<F>);

// SAFETY: the function is the one that is called.
unsafe impl<T: Describe, F: Fn() -> T> Evidence for DefaultOf<F> {
    const FACT: Fact = {
        require_empty::<F>();
        Fact::Ambient(&Ambient {
            shape: T::SHAPE,
            identity: typeid::of::<F>,
            source: AmbientSource::Default(Sample::of::<T, F>),
        })
    };
}

/// A built-in method that may call `T::default`, and gives a `T`.
pub struct Defaulting<T>(PhantomData<T>);

// SAFETY: the function is the one that is called.
unsafe impl<T: Describe + Default> Evidence for Defaulting<T> {
    const FACT: Fact = Fact::Ambient(&Ambient {
        shape: T::SHAPE,
        identity: typeid::of::<Self>,
        source: AmbientSource::Default(|| Sample::holding(T::default())),
    });
}

impl<T> Callee for Defaulting<T> {
    fn identity() -> Option<TypeId> {
        None
    }
}

impl<T> Defaulting<T> {
    #[inline]
    pub(crate) fn value(site: Site) -> T {
        // SAFETY: this identity's sample is a `T`.
        unsafe { sampled(typeid::of::<Self>(), site) }
    }
}

/// # Safety
///
/// The sample under this identity is a `T`.
#[inline]
unsafe fn sampled<T>(identity: TypeId, site: Site) -> T {
    let sample = scheduler::current().sample(identity);
    let sample = sample.unwrap_or_else(|| scheduler::raise(site, Cause::HostPanic, &[]));
    // SAFETY: the caller's promise.
    unsafe { sample.bytes.as_ptr().cast::<T>().read_unaligned() }
}

impl<F> Watch<DefaultOf<F>> {
    /// The value that the launch checked. The function itself is host code, and must not run on a kernel's stack.
    #[inline]
    pub fn default<T>(self, _: F, site: Site) -> T
    where
        F: Fn() -> T,
    {
        // SAFETY: the sample under this function's identity is of its result.
        unsafe { sampled(typeid::of::<F>(), site) }
    }
}

/// A variable's name inside a block that has items, one of which may hide it. `F` copies what has the name, and so captures
/// nothing only if that is an item.
pub struct MaybeItem<F>(PhantomData<F>);

// SAFETY: as for `MaybeStatic`, where the name is an item's.
unsafe impl<T: Describe, F: Fn() -> T> Evidence for MaybeItem<F> {
    const FACT: Fact = if size_of::<F>() == 0 { MaybeStatic::<F>::FACT } else { Fact::Site };
}

impl<F> Watch<MaybeItem<F>> {
    pub fn names(self, _: F) {}
}

/// The same for a name that is called.
pub struct NoItem<F>(PhantomData<F>);

// SAFETY: it only refuses.
unsafe impl<F> Evidence for NoItem<F> {
    const FACT: Fact = if size_of::<F>() == 0 {
        Fact::Refused("an imported function hides a variable: rename one")
    } else {
        Fact::Site
    };
}

impl<F> Watch<NoItem<F>> {
    pub fn names(self, _: F) {}
}
