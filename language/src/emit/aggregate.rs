//! Assigns arrays and records part by part, where C's assignment of the whole will not do.
//!
//! A compiler may make a statement of each element of a large one, and then take hours. And Mesa's does not see that a copy
//! reads its source, and drops the stores before it.

use super::Emitter;
use super::types::field_names;
use crate::base::Features;
use crate::ir::{Expr, Node, Role, Type};

/// A smaller value may well stay in registers.
const LARGE_BYTES: usize = 1024;

/// The same value, with its choices made outermost: `(c ? a : b).x` is `c ? a.x : b.x`.
pub(super) fn choosing_first(value: &Expr) -> Option<Expr> {
    let (Node::Field(_) | Node::Element, Some(whole)) = (value.node, value.operands.first()) else { return None };
    let whole = if whole.node == Node::Select { whole.clone() } else { choosing_first(whole)? };
    let part = |side: usize| match value.node {
        Node::Field(at) => whole.operands[side].field(at),
        _ => whole.operands[side].element(value.operands[1].clone()),
    };
    Some(whole.operands[0].clone().select(part(1), part(2)))
}

impl Emitter<'_> {
    pub(super) fn goes_in_parts(&self, ty: &Type) -> bool {
        matches!(ty, Type::Array(..) | Type::Record(..))
            && (ty.size() > LARGE_BYTES || self.target.has(Features::MESA_COMPILER))
    }

    /// The value may read the place, so it is first made whole, or else its address is taken.
    pub(super) fn assign_in_parts(&mut self, place: &Expr, value: &Expr) -> String {
        let mut pointer = |name, place: &Expr| {
            format!("{} const {name} = &{};", self.type_name(&place.address().ty), self.operand(place))
        };
        let to = pointer("to", place);
        let (before, source) = match value.node {
            Node::Zero => (String::new(), None),
            _ if value.is_place() => (pointer("from", value), Some("from[0]")),
            _ => (format!("{} made; {}", self.type_name(&value.ty), self.initialize("made", value)), Some("made")),
        };
        format!("{{ {before} {to} {} }}", self.copy(&value.ty, "to[0]", source))
    }

    /// Gives a value to a place that it does not read.
    pub(super) fn initialize(&mut self, place: &str, value: &Expr) -> String {
        match (value.node, &*value.operands, &value.ty) {
            _ if !self.goes_in_parts(&value.ty) => format!("{place} = {};", self.bare(value)),
            _ if let Some(choice) = choosing_first(value) => self.initialize(place, &choice),
            (Node::Zero, ..) => self.copy(&value.ty, place, None),
            (Node::Select, [test, then, otherwise], _) => {
                let [then, otherwise] = [then, otherwise].map(|value| self.initialize(place, value));
                format!("if ({}) {{ {then} }} else {{ {otherwise} }}", self.bare(test))
            }
            (Node::Build, parts, Type::Record(role, _)) => {
                let parts = parts.iter().zip(field_names(*role, parts.len()));
                parts.map(|(part, name)| self.initialize(&format!("{place}.{name}"), part)).collect()
            }
            (Node::Build, parts, _) => {
                parts.iter().enumerate().map(|(at, part)| self.initialize(&format!("{place}.at[{at}]"), part)).collect()
            }
            _ => {
                let source = self.operand(value);
                self.copy(&value.ty, place, Some(&source))
            }
        }
    }

    /// With no source, it zeroes.
    fn copy(&mut self, ty: &Type, to: &str, from: Option<&str>) -> String {
        let part = |this: &mut Self, ty, path: String| {
            this.copy(ty, &format!("{to}{path}"), from.map(|from| format!("{from}{path}")).as_deref())
        };
        match ty {
            Type::Array(element, len) if self.goes_in_parts(ty) => {
                let at = format!("at{}", to.len());
                // NVIDIA's compiler unrolls some hundreds of rounds unasked, and then takes minutes.
                let pragma = if ty.size() > LARGE_BYTES { r#"_Pragma("unroll 1") "# } else { "" };
                format!(
                    "{pragma}for (u32 {at} = 0; {at} < {len}; {at}++) {{ {} }}",
                    part(self, element, format!(".at[{at}]"))
                )
            }
            Type::Record(role, fields) if self.goes_in_parts(ty) => fields
                .iter()
                .zip(field_names(*role, fields.len()))
                .take(if *role == Role::Union { 1 } else { fields.len() })
                .map(|(ty, name)| part(self, ty, format!(".{name}")))
                .collect(),
            _ => format!("{to} = {};", from.map_or_else(|| self.bare(&Expr::zero(ty.clone())), str::to_owned)),
        }
    }
}
