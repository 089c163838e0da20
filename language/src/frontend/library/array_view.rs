//! Strided arrays, as kernels index them.

use ambidex_macros::device;
use std::ops::{Index, IndexMut};

/// The most axes that a view has.
pub const MOST_AXES: usize = 5;

/// Where an array's elements are in a slice. The runtime sees to it that they are all inside.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Strides<const N: usize> {
    pub shape: [usize; N],
    pub strides: [usize; N],
}

#[device]
impl<const N: usize> Strides<N> {
    // With no loop, a short kernel stays one that can be coarsened.
    fn has(&self, index: [usize; N]) -> bool {
        let along = |axis: usize| if axis < N { index[axis] < self.shape[axis] } else { true };
        along(0) & along(1) & along(2) & along(3) & along(4)
    }

    fn offset(&self, index: [usize; N]) -> usize {
        let along = |axis: usize| if axis < N { index[axis].wrapping_mul(self.strides[axis]) } else { 0 };
        along(0).wrapping_add(along(1)).wrapping_add(along(2)).wrapping_add(along(3)).wrapping_add(along(4))
    }

    fn checked_offset(&self, index: [usize; N]) -> usize {
        let check = |axis: usize| {
            if axis < N {
                let (index, len) = (index[axis], self.shape[axis]);
                assert!(index < len, "index out of bounds: the len of axis {axis} is {len} but the index is {index}");
            }
        };
        _ = (check(0), check(1), check(2), check(3), check(4));
        self.offset(index)
    }
}

macro_rules! view {
    ($(#[$doc:meta])* $name:ident $($mutable:ident)? [$($derive:ident),*]) => {
        $(#[$doc])*
        #[device]
        #[derive(Debug, $($derive),*)]
        pub struct $name<'a, T, const N: usize> {
            elements: &'a $($mutable)? [T],
            layout: Strides<N>,
        }

        impl<'a, T, const N: usize> $name<'a, T, N> {
            /// # Safety
            ///
            /// Every index within the shape gives an offset within the elements.
            #[inline(always)]
            pub(crate) unsafe fn from_parts(elements: &'a $($mutable)? [T], [shape, strides]: [[usize; N]; 2]) -> Self {
                Self { elements, layout: Strides { shape, strides } }
            }
        }

        #[device]
        impl<T: crate::Element, const N: usize> $name<'_, T, N> {
            /// The length of each axis.
            pub fn shape(&self) -> [usize; N] {
                self.layout.shape
            }

            /// The element at an index, unless that is outside the shape.
            pub fn get(&self, index: [usize; N]) -> Option<&T> {
                // SAFETY: the index is within the shape.
                if self.layout.has(index) { Some(unsafe { self.elements.get_unchecked(self.layout.offset(index)) }) } else { None }
            }
        }

        #[device]
        impl<T: crate::Element, const N: usize> Index<[usize; N]> for $name<'_, T, N> {
            type Output = T;

            fn index(&self, index: [usize; N]) -> &T {
                // SAFETY: the index is within the shape.
                unsafe { self.elements.get_unchecked(self.layout.checked_offset(index)) }
            }
        }
    };
}

view! {
    /// A kernel's parameter that reads an array of 1 to 5 axes, as `a[[y, x]]`. An index past any axis is a fault.
    ///
    /// The launch passes `slice.array([height, width])?`.
    ArrayView [Clone, Copy]
}

view! {
    /// An [`ArrayView`] that can be written. The launch passes `slice.array_mut([height, width])?`.
    ArrayViewMut mut []
}

#[device]
impl<T: crate::Element, const N: usize> ArrayViewMut<'_, T, N> {
    /// As [`get`](Self::get), to write.
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        let offset = self.layout.offset(index);
        // SAFETY: the index is within the shape.
        if self.layout.has(index) { Some(unsafe { self.elements.get_unchecked_mut(offset) }) } else { None }
    }
}

#[device]
impl<T: crate::Element, const N: usize> IndexMut<[usize; N]> for ArrayViewMut<'_, T, N> {
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        let offset = self.layout.checked_offset(index);
        // SAFETY: the index is within the shape.
        unsafe { self.elements.get_unchecked_mut(offset) }
    }
}
