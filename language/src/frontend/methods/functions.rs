//! Twins of `clone`, and of the standard library's free functions.

use crate::frontend::twin::{Call, CloneOf, Provided, Slot};

pub trait CloneMethod: Clone {
    #[inline(always)]
    fn clone_in_a_device_impl(&self, _: Slot<Call<Provided<CloneOf<Self>, Self>, &Self>>) -> Self {
        self.clone()
    }
}

impl<T: Clone> CloneMethod for T {}

/// Those of `std::mem` and `std::array`, by their own names.
pub mod standard_functions {
    use crate::frontend::twin::{BuiltinSlot, Call, Defaulting, Slot};

    #[inline(always)]
    pub fn swap<T>(first: &mut T, second: &mut T, _: BuiltinSlot<(), ()>) {
        std::mem::swap(first, second);
    }

    #[inline(always)]
    pub fn replace<T>(place: &mut T, value: T, _: BuiltinSlot<(), ()>) -> T {
        std::mem::replace(place, value)
    }

    #[inline(always)]
    pub fn take<T>(place: &mut T, slot: Slot<Call<Defaulting<T>, ()>>) -> T {
        std::mem::replace(place, Defaulting::value(slot.site()))
    }

    #[inline(always)]
    pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(function: F, _: BuiltinSlot<(), [T; N]>) -> [T; N] {
        std::array::from_fn(function)
    }
}
