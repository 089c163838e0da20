//! The IR's types.

use crate::base::{Enum, RangeKind, ScalarKind, Struct};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Type {
    Unit,
    Scalar(ScalarKind),
    Array(Arc<Type>, usize),
    Pointer(Arc<Type>, SpaceId),
    Record(Role, Arc<[Type]>),
}

/// What a record stands for.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    Struct(&'static Struct),
    /// The tag, and a record of each variant's payload: a [`Union`](Self::Union) in an element, and otherwise a tuple.
    Enum(&'static Enum),
    /// Fields that overlap. The first is an array of integers that covers the others, and stands for them in a copy.
    Union,
    Tuple,
    /// Whether it is `Some`, and the payload.
    Option,
    /// Whether it is `Ok`, and each payload.
    Result,
    /// A pointer and a length: a reference to a slice, or a handle to shared memory.
    Slice,
    /// The start, the end, and whether an inclusive one has given its last item.
    Range(RangeKind),
    /// The front end's number for a closure. Its fields are what it has captured by value, and a unit.
    Closure(usize),
    Iterator(Adaptor),
}

/// The state of an iterator, or a part of it. The front end alone looks inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adaptor {
    /// One that can give its n-th item directly: the next position, the last, whether any is left, and its view.
    Indexed,
    // The views, which tell the item at a position.
    Counting,
    CountingBelow,
    Elements,
    Values,
    Chunks,
    ShortChunks,
    Reversed,
    Shifted,
    Stepped,
    Numbered,
    Paired,
    Dereferenced,
    // These pull from the iterator in their first field, as those of the standard library do.
    Map,
    Filter,
    FilterMap,
    TakeWhile,
    SkipWhile,
    Rev,
    Enumerate,
    Copied,
    StepBy,
    Skip,
    Take,
    Zip,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Struct(layout) => layout.name,
            Self::Enum(layout) => layout.name,
            Self::Union => "Payloads",
            Self::Tuple => "Tuple",
            Self::Option => "Option",
            Self::Result => "Result",
            Self::Slice => "Slice",
            Self::Range(_) => "Range",
            Self::Closure(_) => "Closure",
            Self::Iterator(_) => "Iterator",
        }
    }

    /// Whether the host and the device agree on its layout, which also means that it has no pointer.
    pub fn is_element(self) -> bool {
        matches!(self, Self::Struct(Struct { is_element: true, .. }) | Self::Enum(Enum { is_element: true, .. }))
    }
}

impl PartialEq for Role {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Struct(a), Self::Struct(b)) => (a.id)() == (b.id)() && a.name == b.name,
            (Self::Enum(a), Self::Enum(b)) => (a.id)() == (b.id)(),
            (Self::Range(a), Self::Range(b)) => a == b,
            (Self::Closure(a), Self::Closure(b)) => a == b,
            (Self::Iterator(a), Self::Iterator(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Type {
    pub const BOOL: Self = Self::Scalar(ScalarKind::Bool);
    pub const USIZE: Self = Self::Scalar(ScalarKind::U64);

    pub fn record(role: Role, fields: impl IntoIterator<Item = Type>) -> Self {
        Self::Record(role, fields.into_iter().collect())
    }

    pub fn kind(&self) -> Option<ScalarKind> {
        if let Self::Scalar(kind) = self { Some(*kind) } else { None }
    }

    pub fn is_slice(&self) -> bool {
        matches!(self, Self::Record(Role::Slice, _))
    }

    pub fn role(&self) -> Option<Role> {
        if let Self::Record(role, _) = self { Some(*role) } else { None }
    }

    /// A record's fields. Other types have none.
    pub fn fields(&self) -> &[Type] {
        if let Self::Record(_, fields) = self { fields } else { &[] }
    }

    pub fn has_pointer(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::Pointer(..)))
    }

    /// Whether the two are one type, apart from where their pointers point.
    pub fn resembles(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unit, Self::Unit) => true,
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.resembles(b),
            (Self::Pointer(a, _), Self::Pointer(b, _)) => a.resembles(b),
            (Self::Record(r @ (Role::Struct(_) | Role::Enum(_)), _), Self::Record(s, _)) => r == s,
            (Self::Record(r, a), Self::Record(s, b)) => {
                r == s && a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.resembles(b))
            }
            _ => false,
        }
    }

    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Unit | Self::Scalar(_) => false,
                Self::Array(inner, _) | Self::Pointer(inner, _) => inner.contains(test),
                Self::Record(_, fields) => fields.iter().any(|field| field.contains(test)),
            }
    }

    /// The alignment in C, where `Unit` is a byte.
    pub fn align(&self) -> usize {
        match self {
            Self::Unit | Self::Scalar(_) | Self::Pointer(..) => self.size(),
            Self::Array(element, _) => element.align(),
            Self::Record(Role::Struct(layout), _) if layout.is_element => layout.align,
            Self::Record(_, fields) => fields.iter().map(Self::align).max().unwrap_or(1),
        }
    }

    /// The size in C, where an empty array has one element.
    pub fn size(&self) -> usize {
        match self {
            Self::Unit => 1,
            Self::Scalar(kind) => kind.size(),
            Self::Pointer(..) => 8,
            Self::Array(element, len) => element.size().saturating_mul(*len.max(&1)),
            Self::Record(_, fields) => {
                let (mut end, overlap) = (0_usize, self.role() == Some(Role::Union));
                for field in fields.iter() {
                    end = if overlap {
                        end.max(field.size())
                    } else {
                        end.next_multiple_of(field.align()) + field.size()
                    };
                }
                end.next_multiple_of(self.align())
            }
        }
    }

    /// Where C puts each of a record's fields.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        let overlap = self.role() == Some(Role::Union);
        self.fields().iter().scan(0_usize, move |end, field| {
            let start = end.next_multiple_of(field.align());
            *end = if overlap { 0 } else { start + field.size() };
            Some(start)
        })
    }
}

/// OpenCL 1.2 has no pointer that can point into more than one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Private,
    Global,
    Shared,
    Constant,
}

impl Space {
    const ALL: [Self; 4] = [Self::Private, Self::Global, Self::Shared, Self::Constant];

    pub fn id(self) -> SpaceId {
        SpaceId(self as usize)
    }

    pub fn description(self) -> &'static str {
        ["a local variable", "a buffer", "shared memory", "a constant"][self as usize]
    }
}

/// A [`Space`], or one that is yet to be inferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpaceId(usize);

/// Infers spaces by union-find. The known spaces are the lowest numbers, and always roots.
#[derive(Debug)]
pub struct Spaces(Vec<usize>);

impl Default for Spaces {
    fn default() -> Self {
        Self((0..Space::ALL.len()).collect())
    }
}

impl Spaces {
    pub fn unknown(&mut self) -> SpaceId {
        self.0.push(self.0.len());
        SpaceId(self.0.len() - 1)
    }

    /// A pointer that nothing was ever assigned to can be in any space.
    pub fn resolve(&self, id: SpaceId) -> Space {
        Space::ALL.get(self.root(id)).copied().unwrap_or(Space::Private)
    }

    /// Makes two types that resemble each other the same, or returns two spaces that clash.
    pub fn unify(&mut self, first: &Type, second: &Type) -> Result<(), [Space; 2]> {
        match (first, second) {
            (Type::Array(a, _), Type::Array(b, _)) => self.unify(a, b),
            (Type::Record(role, _), _) if role.is_element() => Ok(()),
            (Type::Record(_, a), Type::Record(_, b)) => a.iter().zip(&**b).try_for_each(|(a, b)| self.unify(a, b)),
            (Type::Pointer(a, s), Type::Pointer(b, t)) => {
                let (low, high) = (self.root(*s).min(self.root(*t)), self.root(*s).max(self.root(*t)));
                if low != high && high < Space::ALL.len() {
                    return Err([Space::ALL[low], Space::ALL[high]]);
                }
                self.0[high] = low;
                self.unify(a, b)
            }
            _ => Ok(()),
        }
    }

    fn root(&self, SpaceId(mut id): SpaceId) -> usize {
        while self.0[id] != id {
            id = self.0[id];
        }
        id
    }
}
