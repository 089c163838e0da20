//! How a Rust type tells the translator what it looks like.

use super::ScalarKind;
use std::any::{Any, TypeId};

/// A type as kernels see it. Atomics, and elements that are fieldless enums, are their integers.
#[derive(Debug)]
pub enum Shape {
    Unit,
    Thread,
    Scalar(ScalarKind),
    Array(&'static Shape, usize),
    Struct(&'static Struct),
    Enum(&'static Enum),
    Tuple(&'static [&'static Shape]),
    Option(&'static Shape),
    Result(&'static Shape, &'static Shape),
    Range(RangeKind, &'static Shape),
    /// The flag is set for `&mut`.
    Reference(&'static Shape, bool),
    /// The unsized `[T]`.
    Slice(&'static Shape),
    /// The element, the length, and whether the element has invalid bits.
    Shared(&'static Shape, usize, bool),
    /// A closure or an iterator, which cannot describe itself. The translator knows it from where it was made.
    Opaque,
}

/// Which of Rust's range types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeKind {
    pub has_start: bool,
    pub has_end: bool,
    pub inclusive: bool,
}

impl RangeKind {
    pub fn symbol(self) -> &'static str {
        if self.inclusive { "..=" } else { ".." }
    }
}

/// What a value can lead to.
#[derive(Clone, Copy)]
pub struct Holds {
    pub thread: bool,
    /// One that the optimizer takes at its word, as it does not a view.
    pub reference: bool,
}

impl Holds {
    const NOTHING: Self = Self { thread: false, reference: false };

    const fn or(self, other: Self) -> Self {
        Self { thread: self.thread || other.thread, reference: self.reference || other.reference }
    }
}

impl Shape {
    /// C has no type without bytes, so one inside an element would move what follows it.
    pub const fn of_a_part(&self) -> &Self {
        assert!(!matches!(self, Self::Unit), "a struct with no fields cannot be part of an `Element`");
        self
    }

    pub(crate) const fn of_a_number(&self) -> &Self {
        assert!(matches!(self, Self::Scalar(_)), "in a kernel, the parts of a `Complex` are numbers");
        self
    }

    /// For the shape of a number.
    pub const fn kind(&self) -> ScalarKind {
        let Self::Scalar(kind) = self else { panic!("it is not a number") };
        *kind
    }

    /// The bytes that its numbers take, if it holds nothing else.
    pub(crate) fn bytes_of_numbers(&self) -> Option<usize> {
        match self {
            Self::Scalar(kind) => Some(kind.size()),
            Self::Array(element, len) => Some(element.bytes_of_numbers()? * len),
            Self::Struct(layout) if layout.is_element => {
                layout.fields.iter().map(|field| field.shape.bytes_of_numbers()).sum()
            }
            _ => None,
        }
    }

    /// A field's slices are Rust's own, where a twin's others are views.
    pub(crate) const fn holds(&self, is_in_a_field: bool) -> Holds {
        let (mut holds, mut at) = (Holds::NOTHING, 0);
        match self {
            Self::Thread | Self::Opaque => holds.thread = true,
            Self::Reference(Self::Slice(element), _) if !is_in_a_field => holds = element.holds(false),
            Self::Reference(target, _) => holds = Holds { reference: true, ..target.holds(false) },
            Self::Array(inner, _) | Self::Option(inner) | Self::Slice(inner) => holds = inner.holds(is_in_a_field),
            Self::Result(value, error) => holds = value.holds(is_in_a_field).or(error.holds(is_in_a_field)),
            Self::Tuple(fields) => {
                while at < fields.len() {
                    (holds, at) = (holds.or(fields[at].holds(is_in_a_field)), at + 1);
                }
            }
            Self::Struct(layout) => holds = layout.holds(),
            Self::Enum(layout) => {
                while at < layout.variants.len() {
                    (holds, at) = (holds.or(layout.variants[at].holds()), at + 1);
                }
            }
            Self::Unit | Self::Scalar(_) | Self::Range(..) | Self::Shared(..) => {}
        }
        holds
    }
}

/// A struct, or the fields of one variant of an enum.
#[derive(Debug)]
pub struct Struct {
    pub name: &'static str,
    pub id: fn() -> TypeId,
    /// The path of the module that declares it.
    pub module: &'static str,
    /// If so a device lays it out as the host does. Otherwise the size, the alignment and the offsets mean nothing.
    pub is_element: bool,
    pub size: usize,
    pub align: usize,
    pub fields: &'static [Field],
    pub derefs: Derefs,
}

/// The twins of a type's `#[device]` impls of `Deref` and `DerefMut`. Each gives the front end's `Facts`.
pub type Derefs = [Option<fn() -> Box<dyn Any>>; 2];

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub shape: &'static Shape,
    /// The path in `pub(...)`, which is `self` for a private field, or `None` for a public one.
    pub visible_in: Option<&'static [&'static str]>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: &'static str,
    pub id: fn() -> TypeId,
    pub tag: ScalarKind,
    /// If so its payloads overlap, as `#[repr(C, u32)]` has them.
    pub is_element: bool,
    pub size: usize,
    pub variants: &'static [Struct],
    pub discriminants: &'static [i128],
    pub derefs: Derefs,
}

impl Struct {
    const fn holds(&self) -> Holds {
        let (mut holds, mut at) = (Holds::NOTHING, 0);
        while !self.is_element && at < self.fields.len() {
            (holds, at) = (holds.or(self.fields[at].shape.holds(true)), at + 1);
        }
        holds
    }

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
    /// An enum's variant, by its position, and that one's fields.
    Variant(usize, Vec<Value>),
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
    note = "kernels have numbers, `bool`, arrays, tuples, `Option`, references, slices, and types with `#[device]` or `#[derive(Element)]`"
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
