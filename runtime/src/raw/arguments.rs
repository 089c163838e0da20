//! What a raw kernel can be given.

use super::types::Number;
use crate::{Buffer, Slice, Table, View, ViewMut, engine::AccessMode, memory::Region};
use ambidex_language::Element;
use smallvec::{SmallVec, smallvec};
use std::{any::type_name, fmt, marker::PhantomData};

/// Dynamic shared memory for a raw kernel: room for some elements in each group, with unspecified contents.
///
/// In OpenCL C it is the argument of a `__local` pointer. CUDA C has no parameter for it, so there it sizes the
/// `extern __shared__` array, wherever it stands among the arguments.
pub struct Local<T> {
    len: usize,
    marker: PhantomData<T>,
}

impl<T: Element> Local<T> {
    /// Room for `len` elements.
    pub fn new(len: usize) -> Self {
        Self { len, marker: PhantomData }
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local::<{}>::new({})", type_name::<T>(), self.len)
    }
}

/// One argument of a raw kernel: a buffer or a view by `&` or `&mut`, an [`Element`] by value, or a [`Local`].
#[diagnostic::on_unimplemented(
    message = "a raw kernel cannot take a `{Self}`",
    note = "it takes a buffer or a view by `&` or `&mut`, an `Element` by value, and `Local::<T>::new(n)`"
)]
pub trait RawArgument: sealed::Argument {}

/// A tuple of up to 40 [`RawArgument`]s, in the order of the kernel's parameters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of a raw kernel's arguments",
    note = "write a tuple, such as `(&input, &mut output, 7_i32)`, `(&mut x,)` or `()`"
)]
pub trait RawArguments: sealed::Arguments {}

/// An argument without its type. A region is used only while the argument that it came from is held.
pub struct Given(pub(super) Payload);

pub(super) enum Payload {
    Memory(Region, AccessMode),
    Value { bytes: SmallVec<[u8; 16]>, type_name: &'static str, number: Option<Number> },
    Shared(usize),
}

pub(super) type List = SmallVec<[Given; 12]>;

mod sealed {
    pub trait Argument {
        fn given(&self) -> super::Given;
    }

    pub trait Arguments {
        fn list(&self) -> super::List;
    }
}

impl<T: Element> RawArgument for T {}

impl<T: Element> sealed::Argument for T {
    fn given(&self) -> Given {
        let mut bytes = smallvec![0; size_of::<T>()];
        self.pack(&mut bytes);
        Given(Payload::Value { bytes, type_name: type_name::<T>(), number: Number::of::<T>() })
    }
}

impl<T: Element> RawArgument for Local<T> {}

impl<T: Element> sealed::Argument for Local<T> {
    fn given(&self) -> Given {
        // OpenCL refuses none at all.
        Given(Payload::Shared(self.len.max(1).saturating_mul(size_of::<T>())))
    }
}

macro_rules! memory {
    ($mode:ident: $($type:ty),*) => {$(
        impl<T: Element> RawArgument for $type {}

        impl<T: Element> sealed::Argument for $type {
            fn given(&self) -> Given {
                Given(Payload::Memory(*self.region(), AccessMode::$mode))
            }
        }
    )*};
}

memory!(Read: &Slice<T>, &Buffer<T>, &Table<T>, &View<'_, T>, &ViewMut<'_, T>, View<'_, T>);
memory!(Update: &mut Slice<T>, &mut Buffer<T>, &mut ViewMut<'_, T>, ViewMut<'_, T>);

macro_rules! tuples {
    (@one $($name:ident)*) => {
        impl<$($name: RawArgument),*> RawArguments for ($($name,)*) {}

        impl<$($name: RawArgument),*> sealed::Arguments for ($($name,)*) {
            #[allow(non_snake_case)]
            fn list(&self) -> List {
                let ($($name,)*) = self;
                List::from_iter([$($name.given()),*])
            }
        }
    };
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z A2 B2 C2 D2 E2 F2 G2 H2 I2 J2 K2 L2 M2 N2);
