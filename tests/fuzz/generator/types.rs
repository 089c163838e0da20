//! The types of generated code.

use super::{Generator, list};
use std::fmt::{self, Display};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(Int),
    /// Of this many bits.
    Float(u32),
    /// The `T` of a generic function.
    Generic {
        float: bool,
    },
    Bool,
    Enum(&'static Enum),
    Array(Rc<Ty>, usize),
    /// Anything that is indexed, of a length that is unknown but not zero. It is never a value.
    Slice(Rc<Ty>),
    Tuple(Vec<Ty>),
    Option(Rc<Ty>),
    Result(Rc<Ty>, Rc<Ty>),
    Struct(Rc<Struct>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

#[derive(PartialEq)]
pub struct Enum {
    pub name: &'static str,
    pub variants: &'static [&'static str],
}

#[derive(PartialEq)]
pub struct Struct {
    pub name: &'static str,
    pub argument: Option<Ty>,
    /// A tuple struct's are named by number.
    pub fields: Vec<(String, Ty)>,
}

const INTEGERS: [&str; 10] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize"];
const ENUMS: &[Enum] = &[
    Enum { name: "Colour", variants: &["Red", "Green", "Blue"] },
    Enum { name: "Slope", variants: &["Down", "Flat", "Up"] },
    Enum { name: "Reach", variants: &["Near", "Far"] },
];

pub fn int(name: &'static str) -> Ty {
    Ty::Int(Int { name, bits: name[1..].parse().unwrap_or(64), signed: name.starts_with('i') })
}

pub fn pair(of: Ty) -> Ty {
    let fields = vec![("x".into(), of.clone()), ("y".into(), of.clone())];
    Ty::Struct(Rc::new(Struct { name: "Pair", argument: Some(of), fields }))
}

impl Int {
    pub fn min(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits - u32::from(self.signed))) - 1
    }

    /// The integer of the same width and the other sign.
    pub fn partner(self) -> Ty {
        int(INTEGERS[INTEGERS.iter().position(|&name| name == self.name).expect("every integer is listed") ^ 1])
    }
}

impl Struct {
    pub fn is_tuple(&self) -> bool {
        self.fields[0].0 == "0"
    }
}

impl Ty {
    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Int(_) | Ty::Float(_) | Ty::Generic { .. })
    }

    /// Whether its operators are built in. The others are calls, which borrow their left side.
    pub fn is_primitive(&self) -> bool {
        matches!(self, Ty::Int(_) | Ty::Float(32 | 64) | Ty::Bool)
    }

    pub fn is_pair(&self) -> bool {
        matches!(self, Ty::Struct(definition) if definition.name == "Pair")
    }

    pub fn has_equality(&self) -> bool {
        match self {
            Ty::Array(inner, _) | Ty::Option(inner) => inner.has_equality(),
            Ty::Tuple(parts) => parts.iter().all(Ty::has_equality),
            Ty::Result(..) | Ty::Struct(_) | Ty::Slice(_) => false,
            _ => true,
        }
    }

    pub fn element(&self) -> Option<&Ty> {
        match self {
            Ty::Array(element, _) | Ty::Slice(element) => Some(element),
            _ => None,
        }
    }

    pub fn fields(&self) -> Vec<(String, Ty)> {
        match self {
            Ty::Tuple(parts) => parts.iter().enumerate().map(|(at, part)| (at.to_string(), part.clone())).collect(),
            Ty::Struct(definition) => definition.fields.clone(),
            _ => Vec::new(),
        }
    }
}

impl Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(int) => out.write_str(int.name),
            Ty::Float(bits) => write!(out, "f{bits}"),
            Ty::Generic { .. } => out.write_str("T"),
            Ty::Bool => out.write_str("bool"),
            Ty::Enum(definition) => out.write_str(definition.name),
            Ty::Array(element, length) => write!(out, "[{element}; {length}]"),
            Ty::Slice(element) => write!(out, "[{element}]"),
            Ty::Tuple(parts) => write!(out, "({})", list(parts.iter().map(Ty::to_string))),
            Ty::Option(inner) => write!(out, "Option<{inner}>"),
            Ty::Result(value, error) => write!(out, "Result<{value}, {error}>"),
            Ty::Struct(definition) => match &definition.argument {
                Some(argument) => write!(out, "{}<{argument}>", definition.name),
                None => out.write_str(definition.name),
            },
        }
    }
}

impl Generator {
    pub fn choose_palette(&mut self) {
        let (small, any) = (int(self.pick(&INTEGERS[..4])), int(self.pick(&INTEGERS)));
        self.palette = vec![small, any, self.any_number()];
    }

    pub fn any_number(&self) -> Ty {
        if self.percent(60) {
            Ty::Float(self.pick(&[16, 32, 32, self.widest_float]))
        } else {
            int(self.pick(&INTEGERS))
        }
    }

    pub fn number_type(&self) -> Ty {
        if self.percent(90) { self.pick(&self.palette) } else { self.any_number() }
    }

    pub fn int_type(&self) -> Ty {
        if self.percent(85) { self.pick(&self.palette[..2]) } else { int(self.pick(&INTEGERS)) }
    }

    pub fn scalar_type(&self) -> Ty {
        match self.below(12) {
            0 => Ty::Bool,
            1 => Ty::Enum(&ENUMS[self.below(ENUMS.len())]),
            _ => self.number_type(),
        }
    }

    /// One that a buffer can hold.
    pub fn element_type(&self, depth: usize) -> Ty {
        match (self.below(8), &self.record) {
            (0, _) if depth > 0 => Ty::Array(self.element_type(depth - 1).into(), 1 + self.below(3)),
            (1, _) => pair(self.number_type()),
            (2 | 3, Some(record)) => record.clone(),
            _ => self.scalar_type(),
        }
    }

    pub fn value_type(&self) -> Ty {
        match self.below(14) {
            0 => Ty::Tuple(vec![self.scalar_type(), self.element_type(0)]),
            1 => Ty::Option(self.element_type(0).into()),
            2 => Ty::Result(self.number_type().into(), self.int_type().into()),
            3 | 4 => Ty::Array(self.element_type(1).into(), 2 + self.below(2)),
            5..=7 => self.element_type(1),
            _ => self.number_type(),
        }
    }
}
