//! What an operation reads at each index: a slice, a tuple of slices, or a range.
//!
//! A kernel cannot be generic over its number of slices. So it always takes four, and a [`Zip`] says how to read them.

use crate::__private::Describe;
use crate::check;
use crate::prelude::*;
use ambidex_runtime::AsSlice;
use std::ops::Range;

/// A slice, a tuple of two to four slices of one length, or a range of `usize`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "an operation cannot read a `{Self}`",
    note = "inputs are `&buffer`, a tuple of two to four of those, or a range such as `0..len`"
)]
pub trait Inputs {
    /// What the function is given: an element, a tuple of elements, or an index.
    type Item: Copy + Describe + 'static;
    #[doc(hidden)]
    type Zip: Zip<Item = Self::Item>;

    #[doc(hidden)]
    fn source(&self, operation: &str, stream: &Stream) -> Result<Source<'_, Self::Zip>>;
}

/// Makes an item of what the slices have at an index.
#[device]
pub trait Zip: Element {
    type A: Element;
    type B: Element;
    type C: Element;
    type D: Element;
    type Item: Copy + Describe + 'static;

    /// How many of the slices have an element for each item.
    const COLUMNS: usize;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> Self::Item;

    /// Neighbouring items, in wide loads.
    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [Self::Item; N];

    /// Any items. One that is looked up by another can have its loads overlap the others'.
    #[inline(always)]
    fn items_at<const N: usize>(inputs: Zipped<'_, Self>, places: [usize; N]) -> [Self::Item; N] {
        places.map(|at| Self::item(inputs, at))
    }
}

#[device]
#[derive(Clone, Copy, Arguments)]
pub struct Zipped<'a, Z: Zip> {
    pub a: &'a [Z::A],
    pub b: &'a [Z::B],
    pub c: &'a [Z::C],
    pub d: &'a [Z::D],
    /// The index that the first item stands for, and the number of items.
    pub span: [usize; 2],
}

#[device]
impl<Z: Zip> Zipped<'_, Z> {
    /// A slice's own length lets range analysis drop its bounds checks.
    #[inline(always)]
    pub fn count(self) -> usize {
        if Z::COLUMNS > 0 { self.a.len() } else { self.span[1] }
    }

    /// Some of the items, of a zip that has only columns.
    #[inline(always)]
    pub fn part(self, start: usize, len: usize) -> Self {
        let within = |column: usize| if column < Z::COLUMNS { start..start + len } else { 0..0 };
        let (a, b, c, d) = (&self.a[within(0)], &self.b[within(1)], &self.c[within(2)], &self.d[within(3)]);
        Zipped { a, b, c, d, span: [self.span[0].wrapping_add(start), len] }
    }
}

/// The host's side of a [`Zipped`].
pub struct Source<'a, Z: Zip> {
    slices: Slots<'a, Z::A, Z::B, Z::C, Z::D>,
    range: Range<usize>,
}

type Slots<'a, A, B, C, D> = (Slot<'a, A>, Slot<'a, B>, Slot<'a, C>, Slot<'a, D>);

enum Slot<'a, T> {
    Given(&'a Slice<T>),
    Empty(Buffer<T>),
}

impl<'a, T: Element> Slot<'a, T> {
    fn new(stream: &Stream, slice: Option<&'a Slice<T>>) -> Result<Self> {
        slice.map_or_else(|| stream.device().zeros(0).map(Self::Empty), |slice| Ok(Self::Given(slice)))
    }

    fn slice(&self) -> &Slice<T> {
        match self {
            Self::Given(slice) => slice,
            Self::Empty(buffer) => buffer,
        }
    }
}

impl<'a, Z: Zip> Source<'a, Z> {
    /// It has an item for each element of `a`.
    pub fn new(
        stream: &Stream,
        a: &'a Slice<Z::A>,
        b: Option<&'a Slice<Z::B>>,
        c: Option<&'a Slice<Z::C>>,
        d: Option<&'a Slice<Z::D>>,
    ) -> Result<Self> {
        let slices = (Slot::Given(a), Slot::new(stream, b)?, Slot::new(stream, c)?, Slot::new(stream, d)?);
        Ok(Self { slices, range: 0..a.len() })
    }

    pub fn of(stream: &Stream, a: &'a Slice<Z::A>) -> Result<Self> {
        Self::new(stream, a, None, None, None)
    }

    pub fn count(&self) -> usize {
        self.range.len()
    }

    pub fn args(&self) -> ZippedArgs<'_, Z> {
        let (a, b, c, d) = &self.slices;
        ZippedArgs { a: a.slice(), b: b.slice(), c: c.slice(), d: d.slice(), span: [self.range.start, self.count()] }
    }
}

#[derive(Clone, Copy, Element)]
pub struct Indices;

#[device]
impl Zip for Indices {
    type A = u8;
    type B = u8;
    type C = u8;
    type D = u8;
    type Item = usize;

    const COLUMNS: usize = 0;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> usize {
        inputs.span[0].wrapping_add(at)
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [usize; N] {
        std::array::from_fn(|at| Self::item(inputs, start + at))
    }
}

impl Inputs for Range<usize> {
    type Item = usize;
    type Zip = Indices;

    fn source(&self, _: &str, stream: &Stream) -> Result<Source<'_, Indices>> {
        let empty = || Slot::new(stream, None);
        Ok(Source { slices: (empty()?, empty()?, empty()?, empty()?), range: self.clone() })
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct One<A>(A);

#[device]
impl<A: Element> Zip for One<A> {
    type A = A;
    type B = u8;
    type C = u8;
    type D = u8;
    type Item = A;

    const COLUMNS: usize = 1;

    fn item(inputs: Zipped<'_, Self>, at: usize) -> A {
        inputs.a[at]
    }

    fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [A; N] {
        inputs.a.load_wide(start)
    }
}

macro_rules! one_slice {
    ($($reference:ty),*) => {$(
        impl<S: AsSlice + ?Sized> Inputs for $reference {
            type Item = S::Element;
            type Zip = One<S::Element>;

            fn source(&self, _: &str, stream: &Stream) -> Result<Source<'_, Self::Zip>> {
                Source::of(stream, (**self).as_slice())
            }
        }
    )*};
}
one_slice!(&S, &mut S);

macro_rules! tuples {
    ($($name:ident: $columns:literal, $($type:ident $field:ident $index:tt),*; $($unused:ident $none:ident),*;)*) => {$(
        #[derive(Clone, Copy, Element)]
        #[repr(C)]
        pub struct $name<$($type),*>($($type),*);

        #[device]
        impl<$($type: Element),*> Zip for $name<$($type),*> {
            $(type $type = $type;)*
            $(type $unused = u8;)*
            type Item = ($($type),*);

            const COLUMNS: usize = $columns;

            fn item(inputs: Zipped<'_, Self>, at: usize) -> ($($type),*) {
                ($(inputs.$field[at]),*)
            }

            fn items<const N: usize>(inputs: Zipped<'_, Self>, start: usize) -> [($($type),*); N] {
                $(let $field = inputs.$field.load_wide::<N>(start);)*
                std::array::from_fn(|at| ($($field[at]),*))
            }
        }

        impl<$($type: AsSlice),*> Inputs for ($($type),*) {
            type Item = ($($type::Element),*);
            type Zip = $name<$($type::Element),*>;

            #[allow(unused_variables, reason = "four slices leave no slot to fill")]
            fn source(&self, operation: &str, stream: &Stream) -> Result<Source<'_, Self::Zip>> {
                let len = self.0.as_slice().len();
                $(check::length(operation, concat!("inputs.", $index), self.$index.as_slice().len(), len)?;)*
                let slices = ($(Slot::Given(self.$index.as_slice()),)* $(Slot::new(stream, $none)?,)*);
                Ok(Source { slices, range: 0..len })
            }
        }
    )*};
}

tuples! {
    Two: 2, A a 0, B b 1; C None, D None;
    Three: 3, A a 0, B b 1, C c 2; D None;
    Four: 4, A a 0, B b 1, C c 2, D d 3; ;
}
