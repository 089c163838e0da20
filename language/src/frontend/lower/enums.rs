//! Enums with data: a tag, and a payload for each variant.

use super::place::Operand;
use super::{Lowered, Lowerer};
use crate::base::syntax::Constructor;
use crate::base::{Enum, ScalarKind, Struct};
use crate::ir::{Expr, Node, Role, Type};

/// Where a variant's payload is among the others.
pub(super) fn payload_position(layout: &Enum, variant: usize) -> usize {
    variant + usize::from(layout.is_element)
}

pub(super) fn is_variant(value: &Expr, layout: &Enum, variant: usize) -> Expr {
    value.field(0).equals(layout.discriminants[variant])
}

impl Lowerer {
    pub(super) fn enum_type(&mut self, layout: &'static Enum) -> Type {
        let mut payloads: Vec<_> = layout.variants.iter().map(|variant| self.struct_type(variant)).collect();
        let mut role = Role::Tuple;
        if layout.is_element {
            let bare = Type::record(Role::Union, payloads.clone());
            let word = [ScalarKind::U8, ScalarKind::U16, ScalarKind::U32, ScalarKind::U64]
                [bare.align().min(8).ilog2() as usize];
            payloads.insert(0, Type::Array(Type::Scalar(word).into(), bare.size() / word.size()));
            role = Role::Union;
        }
        Type::record(Role::Enum(layout), [Type::Scalar(layout.tag), Type::record(role, payloads)])
    }

    /// The position of the variant that a path names.
    pub(super) fn variant_named(
        &self,
        layout: &Enum,
        Constructor { name, is_qualified }: Constructor,
    ) -> Lowered<usize> {
        let names = |variant: &Struct| variant.fields.iter().map(|field| field.name).collect::<Vec<_>>();
        let has_a_look_alike = |at: usize| {
            let alike = |other: &&Struct| names(other).iter().any(|name| names(&layout.variants[at]).contains(name));
            layout.variants.iter().filter(alike).count() != 1
        };
        match layout.variants.iter().position(|variant| variant.name == name) {
            Some(at) if is_qualified || !has_a_look_alike(at) => Ok(at),
            _ => self
                .refuse(format!("a kernel cannot tell which variant `{name}` is: write it after `{}::`", layout.name)),
        }
    }

    pub(super) fn payload(&self, value: &Operand, layout: &Enum, variant: usize) -> Operand {
        self.field(&self.field(value, 1), payload_position(layout, variant))
    }

    /// The fields are in the order of their declaration.
    pub(super) fn construct_variant(&mut self, ty: Type, variant: usize, fields: Vec<Expr>) -> Lowered {
        let Some(Role::Enum(layout)) = ty.role() else { unreachable!("only an enum has variants") };
        let (tag, payloads) = (Expr::integer(layout.tag, layout.discriminants[variant]), ty.fields()[1].clone());
        if fields.is_empty() {
            return Ok(Expr::new(ty, Node::Build, [tag, Expr::zero(payloads)]));
        }
        let position = payload_position(layout, variant);
        let payload = self.build(payloads.fields()[position].clone(), fields)?;
        let payloads = if layout.is_element {
            // The dialects have no one way to initialize a union by a later member.
            let union = self.temporary(Expr::zero(payloads), true);
            self.assign(union.field(position), payload)?;
            union
        } else {
            let mut parts: Vec<_> = payloads.fields().iter().cloned().map(Expr::zero).collect();
            parts[position] = payload;
            Expr::new(payloads, Node::Build, parts)
        };
        Ok(Expr::new(ty, Node::Build, [tag, payloads]))
    }
}
