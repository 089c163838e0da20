//! Literals, and values that are built from parts.

use super::types::{Int, Ty};
use super::{Generator, list};

const FLOATS: &str = "0.0 0.1 0.5 1.0 1.5 2.5 3.0 255.5 65520.0 16777217.0 2147483648.0 1e19 1e-7 1e-40 3e38";
const HALVES: &str = "0x0000 0x8000 0x0001 0x03ff 0x3555 0x3c00 0xbe00 0x4100 0x6400 0x7bff";

impl Generator {
    pub fn integer_value(&self, int: Int) -> i128 {
        let value = match self.below(8) {
            0 => int.max() - self.below(2) as i128,
            1 => int.min() + self.below(2) as i128,
            2 => (1 << self.below(int.bits as usize)) - self.below(2) as i128,
            3 => self.random.borrow_mut().i128(int.min()..=int.max()),
            4 if int.signed => -(self.below(9) as i128),
            _ => self.below(9) as i128,
        };
        value.min(int.max())
    }

    /// A literal that leaves its type to inference, if the type has such literals.
    pub fn untyped_literal(&self, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Int(int) => Some(match self.integer_value(*int) {
                value if value > 9 && self.percent(50) => format!("{value:#x}"),
                value => value.to_string(),
            }),
            Ty::Float(32 | 64) => Some(format!("{}{}", self.pick(&["", "", "-"]), self.word(FLOATS))),
            _ => None,
        }
    }

    /// A constant expression whose type needs no context.
    pub fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Int(_) if self.percent(10) => format!("{ty}::{}", self.word("MIN MAX")),
            Ty::Float(_) if self.percent(20) => {
                format!("{ty}::{}", self.word("MIN MAX NAN INFINITY NEG_INFINITY EPSILON MIN_POSITIVE"))
            }
            Ty::Float(16) => format!("f16::from_bits({})", self.word(HALVES)),
            Ty::Generic { float: true } => format!("T::{}", self.word("ONE EPSILON INFINITY NAN")),
            Ty::Generic { .. } => format!("T::{}", self.word("ZERO ONE MIN MAX")),
            Ty::Bool => self.word("true false").into(),
            Ty::Enum(definition) => format!("{ty}::{}", self.pick(definition.variants)),
            _ => match self.untyped_literal(ty) {
                Some(digits) if self.percent(15) => format!("({digits} as {ty})"),
                Some(digits) if digits.starts_with('-') => format!("({digits}_{ty})"),
                Some(digits) => format!("{digits}_{ty}"),
                None => self.aggregate(ty, &mut Self::literal),
            },
        }
    }

    pub fn aggregate(&mut self, ty: &Ty, part: &mut dyn FnMut(&mut Self, &Ty) -> String) -> String {
        match ty {
            Ty::Array(element, length) if self.percent(35) => format!("[{}; {length}]", part(self, element)),
            Ty::Array(element, length) => format!("[{}]", list((0..*length).map(|_| part(self, element)))),
            Ty::Tuple(parts) => format!("({})", list(parts.iter().map(|ty| part(self, ty)))),
            Ty::Option(inner) if self.percent(25) => format!("None::<{inner}>"),
            Ty::Option(inner) => format!("Some({})", part(self, inner)),
            Ty::Result(value, error) if self.percent(35) => format!("Err::<{value}, _>({})", part(self, error)),
            Ty::Result(value, error) => format!("Ok::<_, {error}>({})", part(self, value)),
            Ty::Struct(definition) if definition.is_tuple() && self.percent(75) => {
                format!("{}({})", definition.name, list(definition.fields.iter().map(|(_, ty)| part(self, ty))))
            }
            Ty::Struct(definition) => {
                // Fields are evaluated as written, not as declared.
                let mut fields = definition.fields.clone();
                self.random.borrow_mut().shuffle(&mut fields);
                format!(
                    "({} {{ {} }})",
                    definition.name,
                    list(fields.iter().map(|(n, ty)| format!("{n}: {}", part(self, ty))))
                )
            }
            _ => unreachable!("{ty} has no parts"),
        }
    }

    /// A constant that the host evaluates for the kernel.
    pub fn host_constant(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => "cfg!(debug_assertions)".into(),
            Ty::Int(_) if self.percent(40) => format!("(size_of::<{}>() as {ty})", self.element_type(1)),
            _ if ty.is_number() && self.percent(40) => format!("{ty}::default()"),
            _ => format!("(const {{ {} }})", self.literal(ty)),
        }
    }
}
