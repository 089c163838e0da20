//! The format strings of `panic!` and `println!`, which are taken apart when the kernel is compiled.

use super::{Describe, ScalarKind, Shape, Struct, Value, from_bits, with_rust_type};
use parking_lot::Mutex;
use std::fmt::{Debug, Display, LowerExp};
use std::io::Write;

/// Text and placeholders in order. The n-th placeholder shows the n-th value.
pub type Message = &'static [Piece];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(&'static str),
    Spaces(usize),
    Value(Style),
}

/// What follows the colon in a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub notation: Notation,
    pub width: usize,
    pub align: Align,
    pub has_plus: bool,
    pub precision: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Display,
    Debug,
    Hex,
    Exponent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// A number goes to the right, and a `bool` to the left.
    Natural,
    Left,
    Right,
    Zeros,
}

/// A value as a derived `Debug` sees it.
#[derive(Clone, Debug)]
pub enum Shown {
    Number(ScalarKind, u64),
    Text(&'static str),
    Sequence(Vec<Shown>),
}

/// The text of a record: what comes before each field, and after the last.
pub struct Punctuation {
    pub before: Vec<Vec<&'static str>>,
    pub after: &'static str,
}

impl Punctuation {
    pub fn of_list(open: &[&'static str], len: usize, after: &'static str) -> Self {
        Self { before: (0..len).map(|at| if at == 0 { open.to_vec() } else { vec![", "] }).collect(), after }
    }

    pub fn of_array(len: usize) -> Self {
        Self::of_list(&["["], len, if len == 0 { "[]" } else { "]" })
    }

    pub fn of_tuple(len: usize) -> Self {
        Self::of_list(&["("], len, if len == 1 { ",)" } else { ")" })
    }

    pub fn of_struct(layout: &Struct) -> Self {
        let Some(first) = layout.fields.first() else { return Self::of_list(&[], 0, layout.name) };
        // That is how glam shows its vectors.
        if first.name == "0" || layout.module == "glam" && first.name == "x" {
            return Self::of_list(&[layout.name, "("], layout.fields.len(), ")");
        }
        let mut punctuation = Self::of_list(&[layout.name, " { "], layout.fields.len(), " }");
        punctuation.before.iter_mut().zip(layout.fields).for_each(|(before, field)| before.extend([field.name, ": "]));
        punctuation
    }

    pub fn around(self, fields: impl IntoIterator<Item = Shown>) -> Shown {
        let fields = self.before.into_iter().zip(fields);
        let parts = fields.flat_map(|(before, field)| before.into_iter().map(Shown::Text).chain([field]));
        Shown::Sequence(parts.chain([Shown::Text(self.after)]).collect())
    }
}

/// A value in a twin's message. It is looked at only by whoever writes that, as a thread that faults frees nothing.
pub trait Show {
    fn shown(&self) -> Shown;
}

impl<T: Describe> Show for T {
    fn shown(&self) -> Shown {
        Shown::of(T::SHAPE, &self.described_value())
    }
}

impl Shown {
    fn of(shape: &Shape, value: &Value) -> Self {
        let fields = |layout: &Struct, parts: &[Value]| {
            Punctuation::of_struct(layout)
                .around(layout.fields.iter().zip(parts).map(|(field, part)| Self::of(field.shape, part)))
        };
        let variant =
            |name, shape, payload| Punctuation::of_list(&[name, "("], 1, ")").around([Self::of(shape, payload)]);
        match (shape, value) {
            (Shape::Reference(target, _), _) => Self::of(target, value),
            (Shape::Scalar(kind), Value::Bits(bits)) => Self::Number(*kind, *bits),
            (Shape::Array(element, _) | Shape::Slice(element) | Shape::Shared(element, ..), Value::Parts(parts)) => {
                Punctuation::of_array(parts.len()).around(parts.iter().map(|part| Self::of(element, part)))
            }
            (Shape::Tuple(shapes), Value::Parts(parts)) => Punctuation::of_tuple(parts.len())
                .around(shapes.iter().zip(parts).map(|(shape, part)| Self::of(shape, part))),
            (Shape::Struct(layout), Value::Parts(parts)) => fields(layout, parts),
            (Shape::Enum(layout), Value::Variant(at, parts)) => fields(&layout.variants[*at], parts),
            (Shape::Option(_), Value::Parts(parts)) if parts[0] == Value::Bits(0) => Self::Text("None"),
            (Shape::Option(payload), Value::Parts(parts)) => variant("Some", payload, &parts[1]),
            (Shape::Result(_, error), Value::Parts(parts)) if parts[0] == Value::Bits(0) => {
                variant("Err", error, &parts[2])
            }
            (Shape::Result(payload, _), Value::Parts(parts)) => variant("Ok", payload, &parts[1]),
            (Shape::Range(kind, end), Value::Parts(parts)) => {
                let side =
                    |is_there: bool, at: usize| if is_there { Self::of(end, &parts[at]) } else { Self::Text("") };
                Self::Sequence(vec![side(kind.has_start, 0), Self::Text(kind.symbol()), side(kind.has_end, 1)])
            }
            _ => Self::Text("()"),
        }
    }

    /// The style is each number's, as with a derived `Debug`.
    fn write(&self, style: Style, text: &mut String) {
        match self {
            Self::Number(kind, bits) => *text += &format_scalar(*kind, *bits, style),
            Self::Text(own) => *text += own,
            Self::Sequence(parts) => parts.iter().for_each(|part| part.write(style, text)),
        }
    }
}

pub fn format(message: &[Piece], values: &[Shown]) -> String {
    let (mut values, mut text) = (values.iter(), String::new());
    for piece in message {
        match *piece {
            Piece::Text(own) => text += own,
            Piece::Spaces(count) => text += &" ".repeat(count),
            Piece::Value(style) => values.next().unwrap_or(&Shown::Text("_")).write(style, &mut text),
        }
    }
    text
}

pub fn print(message: Message, values: &[&dyn Show], is_an_error: bool) {
    write(&format(message, &values.iter().map(|value| value.shown()).collect::<Vec<_>>()), is_an_error);
}

/// Writes straight to the process's output, as a GPU's `printf` does. The thread that waits for the kernel may be holding
/// the lock that `print!` takes.
pub fn write(text: &str, is_an_error: bool) {
    static WHOLE_MESSAGES: Mutex<()> = Mutex::new(());
    let (_turn, output) =
        (WHOLE_MESSAGES.lock(), if is_an_error { os_pipe::dup_stderr() } else { os_pipe::dup_stdout() });
    // As in C, text that cannot be written is lost.
    _ = output.and_then(|mut output| output.write_all(text.as_bytes()));
}

fn format_scalar(kind: ScalarKind, bits: u64, style: Style) -> String {
    fn styled(value: impl Display + Debug + LowerExp, style: Style) -> String {
        match (style.notation, style.precision) {
            (Notation::Exponent, Some(digits)) => format!("{value:.digits$e}"),
            (Notation::Exponent, None) => format!("{value:e}"),
            (_, Some(digits)) => format!("{value:.digits$}"),
            (Notation::Debug, None) => format!("{value:?}"),
            (Notation::Display | Notation::Hex, None) => format!("{value}"),
        }
    }
    let mut text = with_rust_type!(kind, T,
        bool => (bits != 0).to_string(),
        integer => if style.notation == Notation::Hex { format!("{:x}", bits & kind.mask()) } else { styled(kind.integer(bits), style) },
        float => styled(from_bits::<T>(bits), style),
    );
    let (is_a_number, width) = (kind != ScalarKind::Bool, style.width);
    if style.has_plus && is_a_number && !text.starts_with(['-', 'N']) {
        text.insert(0, '+');
    }
    match style.align {
        Align::Zeros if is_a_number => {
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
        }
        Align::Right => format!("{text:>width$}"),
        Align::Natural if is_a_number => format!("{text:>width$}"),
        _ => format!("{text:<width$}"),
    }
}
