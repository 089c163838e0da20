//! How a Rust type tells the translator what it looks like.

use super::ScalarKind;
use std::any::TypeId;

/// A type as kernels see it. Fieldless enums and atomics are their integers.
#[derive(Debug)]
pub enum Shape {
    Unit,
    Thread,
    Scalar(ScalarKind),
    Array(&'static Shape, usize),
    Struct(&'static Struct),
    Tuple(&'static [&'static Shape]),
    Option(&'static Shape),
    Result(&'static Shape, &'static Shape),
    Reference(&'static Shape),
    /// The unsized `[T]`.
    Slice(&'static Shape),
    /// The element, the length, and whether the element has invalid bits.
    Shared(&'static Shape, usize, bool),
}

impl Shape {
    /// C has no type without bytes, so one inside an element would move what follows it.
    pub const fn of_a_part(&self) -> &Self {
        assert!(!matches!(self, Self::Unit), "a struct with no fields cannot be part of an `Element`");
        self
    }

    /// The bytes that its numbers take, if it holds nothing else.
    pub(crate) fn bytes_of_numbers(&self) -> Option<usize> {
        match self {
            Self::Scalar(kind) => Some(kind.size()),
            Self::Array(element, len) => Some(element.bytes_of_numbers()? * len),
            Self::Struct(layout) => layout.fields.iter().map(|field| field.shape.bytes_of_numbers()).sum(),
            _ => None,
        }
    }

    /// Whether a value can lead to a `Thread`, and whether it can to a reference that is not to a slice.
    pub(crate) const fn holds_thread_and_reference(&self) -> (bool, bool) {
        let parts = match self {
            Self::Thread => return (true, false),
            Self::Reference(Self::Slice(element)) => return element.holds_thread_and_reference(),
            Self::Reference(target) => return (target.holds_thread_and_reference().0, true),
            Self::Array(inner, _) | Self::Option(inner) => return inner.holds_thread_and_reference(),
            Self::Result(value, error) => &[*value, *error],
            Self::Tuple(fields) => *fields,
            _ => return (false, false),
        };
        let (mut holds, mut position) = ((false, false), 0);
        while position < parts.len() {
            let (thread, reference) = parts[position].holds_thread_and_reference();
            (holds, position) = ((holds.0 || thread, holds.1 || reference), position + 1);
        }
        holds
    }
}

#[derive(Debug)]
pub struct Struct {
    pub name: &'static str,
    pub id: TypeId,
    /// The path of the module that declares it.
    pub module: &'static str,
    pub size: usize,
    pub align: usize,
    pub fields: &'static [Field],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub shape: &'static Shape,
    /// The path in `pub(...)`, which is `self` for a private field, or `None` for a public one.
    pub visible_in: Option<&'static [&'static str]>,
}

impl Struct {
    /// Whether code in `module` can name a field. If not, rustc looks for one of that name through `Deref`.
    pub(crate) fn shows(&self, field: &Field, module: &str) -> bool {
        let Some(path) = field.visible_in.filter(|_| module != self.module) else { return true };
        let mut scope: Vec<_> = self.module.split("::").collect();
        for &segment in path {
            match segment {
                "self" => {}
                "super" => drop(scope.pop()),
                "crate" => scope.truncate(1),
                name => scope.push(name),
            }
        }
        module.split("::").collect::<Vec<_>>().starts_with(&scope)
    }
}

/// The contents of a constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bits(u64),
    /// Elements or fields in order. An `Option` or a `Result` is its tag, then its payloads.
    Parts(Vec<Value>),
    /// The payload of a variant that is not the live one.
    Zero,
}

/// A type that kernel code can hold.
///
/// # Safety
///
/// The shape and the value are true of the type, which has no destructor.
#[diagnostic::on_unimplemented(
    message = "kernel code cannot hold a `{Self}`",
    label = "not available in a kernel",
    note = "kernels have numbers, `bool`, arrays, tuples, `Option`, references, slices, and types with `#[derive(Element)]`"
)]
pub unsafe trait Describe {
    const SHAPE: &'static Shape;
    /// Whether some bytes are no value of it, as with a `bool` or an enum.
    const HAS_INVALID_BITS: bool = matches!(Self::SHAPE, Shape::Scalar(ScalarKind::Bool));

    fn described_value(&self) -> Value;

    /// False if its `Clone` is seen to do more than copy.
    fn clone_is_a_copy() -> bool {
        true
    }
}
