//! Elements that threads may update at the same time.

use super::thread::SharedElement;
use super::{Number, Scalar};
use crate::base::{Describe, Shape, Site, Value, to_bits};
use crate::frontend::twin::{builtins, polls, scheduler};
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// A 32- or 64-bit number that threads may update at the same time.
///
/// A kernel parameter `&[Atomic<T>]` takes a `&mut Slice<T>`, and shared memory can hold atomics too. The operations
/// are relaxed: they order no other reads or writes, as a barrier or [`Thread::fence`](super::Thread::fence) does.
/// Integers wrap. Floats have `load`, `store`, `swap`, `fetch_add`, `fetch_sub`, `fetch_min` and `fetch_max`.
#[derive(Debug)]
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

/// A number that an [`Atomic`] can hold: any of 32 or 64 bits. It is sealed.
#[diagnostic::on_unimplemented(message = "there is no `Atomic<{Self}>`", label = "use a 32- or 64-bit number")]
pub trait AtomicScalar: Scalar {
    /// Replaces the value by what `change` returns, unless that is `None`. Both results hold the value before.
    #[doc(hidden)]
    fn update(atomic: &Atomic<Self>, change: impl Fn(Self) -> Option<Self>) -> Result<Self, Self>;
}

macro_rules! atomic_scalars {
    ($cell:ty, $bits:ty: $($scalar:ty)*) => {$(
        impl AtomicScalar for $scalar {
            #[inline]
            fn update(atomic: &Atomic<Self>, change: impl Fn(Self) -> Option<Self>) -> Result<Self, Self> {
                // SAFETY: the cell has the number's size and alignment, and is only ever used atomically.
                let cell = unsafe { <$cell>::from_ptr(atomic.0.get().cast()) };
                let number = |bits: $bits| Self::from_ne_bytes(bits.to_ne_bytes());
                let bits = |number: Self| <$bits>::from_ne_bytes(number.to_ne_bytes());
                cell.fetch_update(Relaxed, Relaxed, |old| change(number(old)).map(bits)).map(number).map_err(number)
            }
        }
    )*};
}
atomic_scalars!(AtomicU32, u32: u32 i32 f32);
atomic_scalars!(AtomicU64, u64: u64 i64 usize isize f64);

macro_rules! operations {
    ($bound:path: $this:ident; $($(#[$doc:meta])* fn $name:ident($($parameter:ident),*) -> $result:ty $body:block)*) => {
        impl<T: $bound> Atomic<T> {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&$this, $($parameter: T),*) -> $result $body

            builtins!(AtomicMethod of Self, slot; pub fn $name(&$this $(, $parameter: T)*) -> $result {
                if polls::may_be_waiting() {
                    $this.spin(slot.site());
                }
                $this.$name($($parameter),*)
            });
        )*}
    };
}

impl<T: AtomicScalar> Atomic<T> {
    /// It stands apart so that the operations are small enough to be inlined.
    #[cold]
    #[inline(never)]
    fn spin(&self, site: Site) {
        scheduler::current().spin(site, std::ptr::from_ref(self).addr(), to_bits(self.load()));
    }

    #[inline]
    fn replace(&self, change: impl Fn(T) -> T) -> T {
        let (Ok(before) | Err(before)) = T::update(self, |value| Some(change(value)));
        before
    }
}

operations! { AtomicScalar: self;
    /// The value.
    fn load() -> T {
        let (Ok(value) | Err(value)) = T::update(self, |_| None);
        value
    }
    /// Sets the value.
    fn store(value) -> () { self.swap(value); }
    /// Sets the value, and returns the one before.
    fn swap(value) -> T { self.replace(|_| value) }
    /// Adds, and returns the value before.
    fn fetch_add(value) -> T { self.replace(|old| old.wrapping_add(value)) }
    /// Subtracts, and returns the value before.
    fn fetch_sub(value) -> T { self.replace(|old| old.wrapping_sub(value)) }
    /// Keeps the lesser, as `min` has it, and returns the value before.
    fn fetch_min(value) -> T { self.replace(|old| Number::min(old, value)) }
    /// Keeps the greater, as `max` has it, and returns the value before.
    fn fetch_max(value) -> T { self.replace(|old| Number::max(old, value)) }
}

/// An integer that an [`Atomic`] can hold. It is sealed.
#[diagnostic::on_unimplemented(message = "this atomic operation needs a 32- or 64-bit integer, not `{Self}`")]
pub trait AtomicInteger:
    AtomicScalar + std::ops::BitAnd<Output = Self> + std::ops::BitOr<Output = Self> + std::ops::BitXor<Output = Self>
{
}

impl AtomicInteger for u32 {}
impl AtomicInteger for i32 {}
impl AtomicInteger for u64 {}
impl AtomicInteger for i64 {}
impl AtomicInteger for usize {}
impl AtomicInteger for isize {}

operations! { AtomicInteger: self;
    /// Applies `&`, and returns the value before.
    fn fetch_and(value) -> T { self.replace(|old| old & value) }
    /// Applies `|`, and returns the value before.
    fn fetch_or(value) -> T { self.replace(|old| old | value) }
    /// Applies `^`, and returns the value before.
    fn fetch_xor(value) -> T { self.replace(|old| old ^ value) }
    /// Sets the value to `new` if it is `current`. The result is `Ok` if it was, and holds the value before.
    fn compare_exchange(current, new) -> Result<T, T> { T::update(self, |old| (old == current).then_some(new)) }
}

// SAFETY: that is its shape.
unsafe impl<T: AtomicScalar> Describe for Atomic<T> {
    const SHAPE: &'static Shape = T::SHAPE;

    fn described_value(&self) -> Value {
        self.load().described_value()
    }
}

// SAFETY: it is a number.
unsafe impl<T: AtomicScalar> SharedElement for Atomic<T> {}
