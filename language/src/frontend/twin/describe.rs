//! Descriptions of the types that kernels can hold but buffers cannot.

use super::SliceView;
use crate::base::{Describe, Element, Shape, Value};

/// The value of a derived element, read back through its layout.
pub fn element_value<T: Element>(element: &T) -> Value {
    let mut bytes = vec![0; size_of::<T>()];
    element.pack(&mut bytes);
    read(T::SHAPE, &bytes).0
}

/// The value at the start of `bytes`, and its size.
fn read(shape: &Shape, bytes: &[u8]) -> (Value, usize) {
    match shape {
        Shape::Scalar(kind) => {
            let mut bits = [0; 8];
            bits[..kind.size()].copy_from_slice(&bytes[..kind.size()]);
            (Value::Bits(u64::from_le_bytes(bits)), kind.size())
        }
        Shape::Array(element, len) => {
            let mut end = 0;
            let next = |_| {
                let (value, size) = read(element, &bytes[end..]);
                end += size;
                value
            };
            (Value::Parts((0..*len).map(next).collect()), end)
        }
        Shape::Struct(layout) => {
            let fields = layout.fields.iter().map(|field| read(field.shape, &bytes[field.offset..]).0);
            (Value::Parts(fields.collect()), layout.size)
        }
        Shape::Unit => (Value::Zero, 0),
        _ => unreachable!("elements are scalars, arrays and structs"),
    }
}

// SAFETY: that is its shape.
unsafe impl Describe for () {
    const SHAPE: &'static Shape = &Shape::Unit;

    fn described_value(&self) -> Value {
        Value::Zero
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        // SAFETY: that is its shape.
        unsafe impl<T: Describe + ?Sized> Describe for $reference {
            const SHAPE: &'static Shape = &Shape::Reference(T::SHAPE);

            fn described_value(&self) -> Value {
                T::described_value(self)
            }
        }
    )*};
}
references!(&T, &mut T);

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

    /// No constant is a view, and messages do not show one.
    fn described_value(&self) -> Value {
        Value::Zero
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
pub(super) use for_tuples;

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
