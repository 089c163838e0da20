//! Descriptions of the types that kernels can hold but buffers cannot.

use super::SliceView;
use crate::base::{Describe, RangeKind, Shape, Value};
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops;

/// Stands for any closure or iterator in the shape of a parameter.
pub struct OpaqueValue;

macro_rules! without_contents {
    ($([$($generics:tt)*] $type:ty: $shape:ident;)*) => {$(
        // SAFETY: that is its shape.
        unsafe impl<$($generics)*> Describe for $type {
            const SHAPE: &'static Shape = &Shape::$shape;

            fn described_value(&self) -> Value {
                Value::Zero
            }
        }
    )*};
}

without_contents! {
    [] (): Unit;
    [T: ?Sized] PhantomData<T>: Unit;
    [] std::convert::Infallible: Unit;
    [] std::num::TryFromIntError: Unit;
    [] OpaqueValue: Opaque;
}

// SAFETY: it is a fieldless enum with that `repr`.
unsafe impl Describe for Ordering {
    const SHAPE: &'static Shape = i8::SHAPE;

    fn described_value(&self) -> Value {
        (*self as i8).described_value()
    }
}

macro_rules! ranges {
    ($([$($generics:tt)*] $range:ty, $end:ty: $has_start:tt $has_end:tt $inclusive:tt, |$it:tt| $parts:expr;)*) => {$(
        // SAFETY: that is its shape.
        unsafe impl<$($generics)*> Describe for $range {
            const SHAPE: &'static Shape =
                &Shape::Range(RangeKind { has_start: $has_start, has_end: $has_end, inclusive: $inclusive }, <$end>::SHAPE);

            fn described_value(&self) -> Value {
                let $it = self;
                let (start, end, is_spent): (Option<&$end>, Option<&$end>, bool) = $parts;
                let [start, end] = [start, end].map(|end| end.map_or(Value::Zero, <$end>::described_value));
                Value::Parts(vec![start, end, is_spent.described_value()])
            }

            fn clone_is_a_copy() -> bool {
                <$end>::clone_is_a_copy()
            }
        }
    )*};
}

ranges! {
    [T: Describe] ops::Range<T>, T: true true false, |it| (Some(&it.start), Some(&it.end), false);
    [T: Describe] ops::RangeInclusive<T>, T: true true true, |it| {
        (Some(it.start()), Some(it.end()), matches!(ops::RangeBounds::end_bound(it), ops::Bound::Excluded(_)))
    };
    [T: Describe] ops::RangeFrom<T>, T: true false false, |it| (Some(&it.start), None, false);
    [T: Describe] ops::RangeTo<T>, T: false true false, |it| (None, Some(&it.end), false);
    [T: Describe] ops::RangeToInclusive<T>, T: false true true, |it| (None, Some(&it.end), false);
    [] ops::RangeFull, usize: false false false, |_| (None, None, false);
}

macro_rules! references {
    ($($reference:ty: $is_mutable:literal),*) => {$(
        // SAFETY: that is its shape.
        unsafe impl<T: Describe + ?Sized> Describe for $reference {
            const SHAPE: &'static Shape = &Shape::Reference(T::SHAPE, $is_mutable);

            fn described_value(&self) -> Value {
                T::described_value(self)
            }
        }
    )*};
}
references!(&T: false, &mut T: true);

// SAFETY: that is its shape.
unsafe impl<T: Describe> Describe for [T] {
    const SHAPE: &'static Shape = &Shape::Slice(T::SHAPE);

    fn described_value(&self) -> Value {
        Value::Parts(self.iter().map(T::described_value).collect())
    }
}

// SAFETY: that is its shape.
unsafe impl<T: Describe> Describe for SliceView<T> {
    const SHAPE: &'static Shape = <[T]>::SHAPE;

    fn described_value(&self) -> Value {
        <[T]>::described_value(self)
    }
}

// SAFETY: that is its shape.
unsafe impl<T: Describe> Describe for Option<T> {
    const SHAPE: &'static Shape = &Shape::Option(T::SHAPE);

    fn described_value(&self) -> Value {
        Value::Parts(vec![self.is_some().described_value(), self.as_ref().map_or(Value::Zero, T::described_value)])
    }

    fn clone_is_a_copy() -> bool {
        T::clone_is_a_copy()
    }
}

// SAFETY: that is its shape.
unsafe impl<T: Describe, E: Describe> Describe for Result<T, E> {
    const SHAPE: &'static Shape = &Shape::Result(T::SHAPE, E::SHAPE);

    fn described_value(&self) -> Value {
        Value::Parts(match self {
            Ok(value) => vec![true.described_value(), value.described_value(), Value::Zero],
            Err(error) => vec![false.described_value(), Value::Zero, error.described_value()],
        })
    }

    fn clone_is_a_copy() -> bool {
        T::clone_is_a_copy() && E::clone_is_a_copy()
    }
}

/// Calls `$each` with the type parameters and indices of every tuple size up to the standard library's twelve.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $each!($($done)* $name $index);
        for_tuples!($each [$($done)* $name $index] $($rest)*);
    };
}
pub(crate) use for_tuples;

macro_rules! tuple {
    ($($name:ident $index:tt)*) => {
        // SAFETY: that is its shape.
        unsafe impl<$($name: Describe),*> Describe for ($($name,)*) {
            const SHAPE: &'static Shape = &Shape::Tuple(&[$($name::SHAPE),*]);

            fn described_value(&self) -> Value {
                Value::Parts(vec![$(self.$index.described_value()),*])
            }

            fn clone_is_a_copy() -> bool {
                $($name::clone_is_a_copy())&&*
            }
        }
    };
}
for_tuples!(tuple);
