//! The IR's expressions. None has an effect or can fault, so C's freedom to order them cannot show.

use super::{Intrinsic, Role, Space, SpaceId, TableId, Type, VariableId};
use crate::base::syntax::Binary;
use crate::base::{ScalarKind, Site};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Expr {
    pub ty: Type,
    pub node: Node,
    pub operands: Arc<[Expr]>,
    /// Where a `Deref` was written, which may be before the statement that evaluates it.
    site: Option<Site>,
    /// Of its deepest operand.
    pub depth: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    /// A scalar's bits.
    Constant(u64),
    /// All zeros, of any type.
    Zero,
    Position(Quantity, Option<usize>),
    Variable(VariableId),
    Table(TableId),
    Field(usize),
    /// An element of an array, at an index that has been checked.
    Element,
    Deref,
    AddressOf,
    /// A pointer moved by a number of elements.
    Offset,
    /// Whether a pointer is a multiple of this many bytes.
    IsAligned(usize),
    /// A record or an array, from its parts.
    Build,
    /// Wraps, masks shift amounts, and takes division to be possible. Never on a narrow float.
    Binary(Binary),
    Negate,
    Not,
    /// These three evaluate only the operands that they need.
    And,
    Or,
    Select,
    /// Rust's `as`. A narrow float converts only to and from `f32`.
    Cast,
    Bitcast,
    Apply(Intrinsic),
}

/// Something a thread knows about its place. With no axis, the linear position or the volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    GridSize,
    GroupSize,
    GroupCount,
    Group,
    Local,
    Global,
}

impl Expr {
    pub fn new(ty: Type, node: Node, operands: impl IntoIterator<Item = Expr>) -> Self {
        let operands: Arc<[Expr]> = operands.into_iter().collect();
        let depth = operands.iter().map(|operand| operand.depth + 1).max().unwrap_or(0);
        Self { ty, node, operands, site: None, depth }
    }

    pub fn zero(ty: Type) -> Self {
        let node = if ty.kind().is_some() { Node::Constant(0) } else { Node::Zero };
        Self::new(ty, node, [])
    }

    pub fn unit() -> Self {
        Self::zero(Type::Unit)
    }

    pub fn integer(kind: ScalarKind, value: i128) -> Self {
        Self::new(Type::Scalar(kind), Node::Constant(value as u64 & kind.mask()), [])
    }

    pub fn usize(value: usize) -> Self {
        Self::integer(ScalarKind::U64, value as i128)
    }

    pub fn bool(value: bool) -> Self {
        Self::integer(ScalarKind::Bool, value.into())
    }

    pub fn position(quantity: Quantity, axis: Option<usize>) -> Self {
        Self::new(Type::USIZE, Node::Position(quantity, axis), [])
    }

    pub fn record(role: Role, fields: impl IntoIterator<Item = Expr>) -> Self {
        let fields: Vec<_> = fields.into_iter().collect();
        Self::new(Type::record(role, fields.iter().map(|field| field.ty.clone())), Node::Build, fields)
    }

    pub fn slice(start: Expr, len: Expr) -> Self {
        Self::record(Role::Slice, [start, len])
    }

    /// The kind of an expression that is known to be a scalar.
    pub fn kind(&self) -> ScalarKind {
        self.ty.kind().expect("rustc has checked that this is a scalar")
    }

    /// An integer constant of this expression's kind.
    pub fn like(&self, value: i128) -> Self {
        Self::integer(self.kind(), value)
    }

    pub fn as_integer(&self) -> Option<i128> {
        match self.node {
            Node::Constant(bits) if !self.kind().is_float() => Some(self.kind().integer(bits)),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_integer().map(|value| value != 0)
    }

    /// Whether it names memory, as a C lvalue does.
    pub fn is_place(&self) -> bool {
        match self.node {
            Node::Variable(_) | Node::Table(_) | Node::Deref => true,
            Node::Field(_) | Node::Element => self.operands[0].is_place(),
            _ => false,
        }
    }

    /// The variable that a place is part of, if it is not behind a pointer.
    pub fn root(&self) -> Option<VariableId> {
        match self.node {
            Node::Variable(id) => Some(id),
            Node::Field(_) | Node::Element => self.operands[0].root(),
            _ => None,
        }
    }

    pub fn written_at(self, site: Site) -> Self {
        Self { site: Some(site), ..self }
    }

    /// The line that names a place behind a pointer, if it is known.
    pub fn line(&self) -> Option<Site> {
        match self.node {
            Node::Field(_) | Node::Element => self.site.or_else(|| self.operands[0].line()),
            _ => self.site,
        }
    }

    pub fn space(&self) -> SpaceId {
        match (self.node, self.operands.first().map(|base| (base, &base.ty))) {
            (Node::Deref, Some((_, Type::Pointer(_, space)))) => *space,
            (Node::Field(_) | Node::Element, Some((base, _))) => base.space(),
            (Node::Table(_), _) => Space::Constant.id(),
            _ => Space::Private.id(),
        }
    }

    pub fn field(&self, index: usize) -> Self {
        let Type::Record(_, fields) = &self.ty else { unreachable!("only a record has fields") };
        match self.node {
            Node::Build => self.operands[index].clone(),
            Node::Zero => Self::zero(fields[index].clone()),
            _ => Self::new(fields[index].clone(), Node::Field(index), [self.clone()]),
        }
    }

    pub fn element(&self, index: Expr) -> Self {
        match &self.ty {
            Type::Array(..) if let (Node::Build, Some(at)) = (self.node, index.as_integer()) => {
                self.operands[at as usize].clone()
            }
            Type::Array(element, _) if self.node == Node::Zero && index.as_integer().is_some() => {
                Self::zero(Type::clone(element))
            }
            Type::Array(element, _) => Self::new(Type::clone(element), Node::Element, [self.clone(), index]),
            _ => self.field(0).offset(index).deref(),
        }
    }

    /// The length of an array or a slice.
    pub fn len(&self) -> Self {
        if let Type::Array(_, len) = self.ty { Self::usize(len) } else { self.field(1) }
    }

    pub fn deref(&self) -> Self {
        let Type::Pointer(target, _) = &self.ty else { unreachable!("only a pointer has a target") };
        match self.node {
            Node::AddressOf => self.operands[0].clone(),
            _ => Self::new(Type::clone(target), Node::Deref, [self.clone()]),
        }
    }

    pub fn address(&self) -> Self {
        match self.node {
            Node::Deref => self.operands[0].clone(),
            _ => Self::new(Type::Pointer(self.ty.clone().into(), self.space()), Node::AddressOf, [self.clone()]),
        }
    }

    pub fn offset(self, by: Expr) -> Self {
        match self.node {
            _ if by.as_integer() == Some(0) => self,
            // Keeping to `array[index]` lets the compilers keep a small array in registers.
            Node::AddressOf if self.operands[0].node == Node::Element => {
                let [array, index] = &*self.operands[0].operands else { unreachable!("an element has two operands") };
                array.element(index.clone().binary(Binary::Add, by)).address()
            }
            _ => Self::new(self.ty.clone(), Node::Offset, [self, by]),
        }
    }

    pub fn is_aligned(&self, bytes: usize) -> Self {
        if bytes == 1 { Self::bool(true) } else { Self::new(Type::BOOL, Node::IsAligned(bytes), [self.clone()]) }
    }

    /// The slice of an array that is a place. A slice stays as it is.
    pub fn unsize(&self) -> Self {
        if self.ty.is_slice() { self.clone() } else { Self::slice(self.element(Self::usize(0)).address(), self.len()) }
    }

    pub fn apply(intrinsic: impl Into<Intrinsic>, operands: &[Expr]) -> Self {
        let intrinsic = intrinsic.into();
        Self::new(Type::Scalar(intrinsic.result(operands[0].kind())), Node::Apply(intrinsic), operands.to_vec())
    }

    pub fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        visitor(self);
        self.operands.iter().for_each(|operand| operand.visit(visitor));
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }
}
