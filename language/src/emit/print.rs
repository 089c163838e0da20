//! `println!` as `printf`.

use super::Emitter;
use super::text::quoted;
use crate::base::message::{Align, Notation, Piece, Style};
use crate::base::{Class, Features, ScalarKind};
use crate::ir::Expr;

/// NVIDIA's `printf` takes no more.
const MOST_ARGUMENTS: usize = 32;

#[derive(Default)]
struct Printf {
    format: String,
    arguments: Vec<String>,
}

/// A specifier up to its precision.
fn flags(Style { width, align, has_plus, .. }: Style) -> String {
    let (sign, padding) = (
        if has_plus { "+" } else { "" },
        match align {
            Align::Left => "-",
            Align::Zeros => "0",
            _ => "",
        },
    );
    if width == 0 { format!("%{sign}") } else { format!("%{sign}{padding}{width}") }
}

impl Emitter<'_> {
    pub(super) fn print(&mut self, message: &[Piece], values: &[Expr]) -> String {
        let (mut calls, mut call, mut values) = (Vec::new(), Printf::default(), values.iter());
        for piece in message {
            match *piece {
                Piece::Text(text) => call.format += &text.replace('%', "%%"),
                Piece::Spaces(count) => call.format += &" ".repeat(count),
                Piece::Value(style) => {
                    let value = values.next().expect("each placeholder has a value");
                    let (specifier, arguments) = self.placeholder(value.clone(), style);
                    if call.arguments.len() + arguments.len() > MOST_ARGUMENTS {
                        calls.push(std::mem::take(&mut call));
                    }
                    call.format += &specifier;
                    call.arguments.extend(arguments);
                }
            }
        }
        let text = |Printf { format, arguments }| {
            format!("printf({});", [vec![quoted(&format)], arguments].concat().join(", "))
        };
        calls.into_iter().chain([call]).map(text).collect::<Vec<_>>().join(" ")
    }

    fn placeholder(&mut self, value: Expr, style: Style) -> (String, Vec<String>) {
        let (kind, long, start) = (value.kind(), self.c.long_suffix, flags(style));
        let exponent = if style.notation == Notation::Exponent { "e0" } else { "" };
        let (specifier, value) = match (kind.class(), style.notation) {
            (Class::Bool, _) => return self.spelt_out(&value),
            (Class::NarrowFloat, _) => return self.placeholder(value.cast(ScalarKind::F32), style),
            (Class::Float, _) => return self.float_placeholder(&value, style),
            (Class::Signed | Class::Unsigned, Notation::Hex) => (format!("{start}{long}x"), value.bits()),
            // C gives a sign only to a signed number.
            (Class::Unsigned, _) if !style.has_plus || kind.bits() == 64 => {
                (format!("{start}{long}u{exponent}"), value.cast(ScalarKind::U64))
            }
            (Class::Signed | Class::Unsigned, _) => (format!("{start}{long}d{exponent}"), value.cast(ScalarKind::I64)),
        };
        (specifier, vec![self.bare(&value)])
    }

    fn float_placeholder(&mut self, value: &Expr, style: Style) -> (String, Vec<String>) {
        let (kind, argument) = (value.kind(), self.bare(value));
        let widened = self.emulated_promotion(kind).map(|widen| format!("{widen}({argument})"));
        // Without the `l`, PoCL 3.1 narrows a double to a float.
        let is_long = (kind == ScalarKind::F64 || widened.is_some()) && !self.target.has(Features::NVIDIA_COMPILER);
        let long = if is_long { "l" } else { "" };
        let (start, enough) = (flags(style), if kind == ScalarKind::F32 { 9 } else { 17 });
        let specifier = match (style.notation, style.precision) {
            (Notation::Exponent, digits) => format!("{start}.{}{long}e", digits.unwrap_or(enough - 1)),
            (_, Some(digits)) => format!("{start}.{digits}{long}f"),
            (_, None) => format!("{start}.{enough}{long}g"),
        };
        (specifier, vec![widened.unwrap_or(argument)])
    }

    /// OpenCL's `%s` takes only a literal, and NVIDIA's loses the device over a choice of two. So the word is made of
    /// characters, where `%.0x` gives the `f` of `false`, or for zero nothing.
    fn spelt_out(&mut self, truth: &Expr) -> (String, Vec<String>) {
        let truth = self.operand(truth);
        let choices = ["0u : 0xfu", "'t' : 'a'", "'r' : 'l'", "'u' : 's'"];
        ("%.0x%c%c%ce".to_owned(), choices.map(|choice| format!("{truth} ? {choice}")).into())
    }
}
