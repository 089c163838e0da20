//! Types from shapes, and expressions from literals and constants.

use super::enums::payload_position;
use super::{Lowered, Lowerer, Stop};
use crate::base::syntax::{Literal, SlotId};
use crate::base::{Cause, ScalarKind, Shape, Struct, Value};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Node, Role, Table, Type};

impl Lowerer {
    /// Each reference in the type gets a space of its own, to be inferred.
    pub(super) fn type_of(&mut self, shape: &Shape) -> Type {
        match shape {
            Shape::Unit | Shape::Thread | Shape::Opaque => Type::Unit,
            Shape::Scalar(kind) => Type::Scalar(*kind),
            Shape::Array(element, len) => Type::Array(self.type_of(element).into(), *len),
            Shape::Struct(layout) => self.struct_type(layout),
            Shape::Enum(layout) => self.enum_type(layout),
            Shape::Range(kind, end) => {
                Type::record(Role::Range(*kind), [self.type_of(end), self.type_of(end), Type::BOOL])
            }
            Shape::Tuple(fields) => Type::record(Role::Tuple, fields.iter().map(|field| self.type_of(field))),
            Shape::Option(value) => Type::record(Role::Option, [Type::BOOL, self.type_of(value)]),
            Shape::Result(value, error) => {
                Type::record(Role::Result, [Type::BOOL, self.type_of(value), self.type_of(error)])
            }
            Shape::Reference(Shape::Slice(element), _) | Shape::Slice(element) | Shape::Shared(element, ..) => {
                Type::record(Role::Slice, [self.pointer_to(element), Type::USIZE])
            }
            Shape::Reference(target, _) => self.pointer_to(target),
        }
    }

    /// C has no struct without fields.
    pub(super) fn struct_type(&mut self, layout: &'static Struct) -> Type {
        match layout.fields {
            [] => Type::Unit,
            fields => Type::record(Role::Struct(layout), fields.iter().map(|field| self.type_of(field.shape))),
        }
    }

    fn pointer_to(&mut self, target: &Shape) -> Type {
        Type::Pointer(self.type_of(target).into(), self.ir.spaces.unknown())
    }

    pub(super) fn slot_type(&mut self, slot: SlotId) -> Lowered<Type> {
        let Fact::Type(shape) = self.fact(slot)? else { unreachable!("the macro gave this slot a type") };
        Ok(self.type_of(shape))
    }

    pub(super) fn literal(&self, literal: Literal, kind: ScalarKind) -> Lowered {
        let bits = match (literal, kind) {
            (Literal::Bool(value), _) => Some(value.into()),
            (Literal::Float(text), ScalarKind::F32) => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            (Literal::Float(text), ScalarKind::F64) => text.parse::<f64>().ok().map(f64::to_bits),
            (Literal::Float(_), _) => None,
            (Literal::Integer(value), _) => {
                let (min, max) = kind.range();
                (kind.is_integer() && (min..=max).contains(&value)).then_some(value as u64 & kind.mask())
            }
        };
        match bits {
            Some(bits) => Ok(Expr::new(Type::Scalar(kind), Node::Constant(bits), [])),
            None => self.refuse(format!("a literal does not fit `{}`: give it a suffix", kind.name())),
        }
    }

    pub(super) fn constant(&mut self, slot: SlotId) -> Lowered {
        let (shape, value) = match self.fact(slot)? {
            Fact::Constant(shape, evaluate) => (shape, Some(evaluate())),
            Fact::Ambient(ambient) => {
                (ambient.shape, self.readings.read(ambient, self.site).map(|sample| sample.value.clone()))
            }
            _ => unreachable!("the macro gave this slot a constant"),
        };
        let Some(value) = value else {
            self.check(Expr::bool(false), Cause::HostPanic, &[]);
            return Err(Stop::Diverged);
        };
        self.constant_of(shape, &value)
    }

    fn constant_of(&mut self, shape: &Shape, value: &Value) -> Lowered {
        let ty = self.type_of(shape);
        let (role, shapes): (_, Vec<&Shape>) = match (shape, value) {
            (_, Value::Zero) => return Ok(Expr::zero(ty)),
            (Shape::Reference(Shape::Slice(element), _), Value::Parts(elements)) => {
                let array = Type::Array(self.type_of(element).into(), elements.len());
                return Ok(self.table(array, value)?.unsize());
            }
            (Shape::Reference(target, _), _) => {
                let target = self.type_of(target);
                return Ok(self.table(target, value)?.address());
            }
            (_, Value::Bits(bits)) => return Ok(Expr::new(ty, Node::Constant(*bits), [])),
            (Shape::Enum(layout), Value::Variant(at, fields)) => {
                let fields = layout.variants[*at].fields.iter().zip(fields);
                let fields =
                    fields.map(|(field, value)| self.constant_of(field.shape, value)).collect::<Lowered<_>>()?;
                return self.construct_variant(ty, *at, fields);
            }
            (Shape::Range(kind, end), _) => (Role::Range(*kind), vec![end, end, &Shape::Scalar(ScalarKind::Bool)]),
            (Shape::Struct(layout), _) => {
                (Role::Struct(layout), layout.fields.iter().map(|field| field.shape).collect())
            }
            (Shape::Tuple(fields), _) => (Role::Tuple, fields.to_vec()),
            (Shape::Option(payload), _) => (Role::Option, vec![&Shape::Scalar(ScalarKind::Bool), payload]),
            (Shape::Result(value, error), _) => (Role::Result, vec![&Shape::Scalar(ScalarKind::Bool), value, error]),
            _ => return self.table(ty, value),
        };
        let Value::Parts(parts) = value else { unreachable!("the other values have returned") };
        let fields = shapes.into_iter().zip(parts).map(|(shape, part)| self.constant_of(shape, part));
        Ok(Expr::record(role, fields.collect::<Lowered<Vec<_>>>()?))
    }

    /// Puts a constant in memory once, so that indexing it does not copy it into every thread.
    fn table(&mut self, ty: Type, value: &Value) -> Lowered {
        if ty.has_pointer() {
            return self.refuse("a constant array or reference cannot have references in it");
        }
        let mut bytes = vec![0; ty.size()];
        write(&ty, value, &mut bytes);
        let tables = &mut self.ir.tables;
        let id = tables.iter().position(|table| table.bytes == bytes && table.ty.resembles(&ty)).unwrap_or_else(|| {
            tables.push(Table { ty: ty.clone(), bytes });
            tables.len() - 1
        });
        Ok(Expr::new(ty, Node::Table(id), []))
    }
}

fn write(ty: &Type, value: &Value, bytes: &mut [u8]) {
    match (ty, value) {
        (_, Value::Bits(bits)) => bytes[..ty.size()].copy_from_slice(&bits.to_le_bytes()[..ty.size()]),
        (Type::Array(element, _), Value::Parts(parts)) => {
            parts.iter().zip(bytes.chunks_mut(element.size())).for_each(|(part, bytes)| write(element, part, bytes));
        }
        (Type::Record(Role::Enum(layout), fields), Value::Variant(at, parts)) => {
            let (start, position) = (ty.offsets().last().unwrap_or(0), payload_position(layout, *at));
            write(&fields[0], &Value::Bits(layout.discriminants[*at] as u64), bytes);
            let start = start + fields[1].offsets().nth(position).unwrap_or(0);
            write(&fields[1].fields()[position], &Value::Parts(parts.clone()), &mut bytes[start..]);
        }
        (Type::Record(_, fields), Value::Parts(parts)) => {
            for ((field, offset), part) in fields.iter().zip(ty.offsets()).zip(parts) {
                write(field, part, &mut bytes[offset..]);
            }
        }
        _ => {}
    }
}
