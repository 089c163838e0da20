//! `println!` as `printf`.

use super::Emitter;
use super::text::quoted;
use crate::ir::Expr;
use crate::message::{Message, Piece, Style};
use crate::shape::Kind;

impl Emitter<'_> {
    pub(super) fn print(&mut self, message: Message, values: &[Expr]) -> String {
        let (mut format, mut arguments) = (String::new(), String::new());
        let mut values = values.iter();
        for piece in message {
            match *piece {
                Piece::Text(text) => format += &text.replace('%', "%%"),
                Piece::Value(style) => match values.next().filter(|value| value.ty.kind().is_some()) {
                    Some(value) => {
                        let (specifier, argument) = self.conversion(value.clone(), style);
                        format += &specifier;
                        arguments += &format!(", {argument}");
                    }
                    None => format += "_",
                },
            }
        }
        format!("printf({}{arguments});", quoted(&format))
    }

    fn conversion(&mut self, value: Expr, style: Style) -> (String, String) {
        let (kind, long) = (value.kind(), self.target.pick("ll", "l"));
        let (specifier, value) = match (kind, style) {
            (Kind::Bool, _) => return ("%s".to_owned(), format!("{} ? \"true\" : \"false\"", self.operand(&value))),
            (Kind::F16, _) => return self.conversion(value.cast(Kind::F32), style),
            (Kind::F32 | Kind::F64, Style::Precision(digits)) => (format!("%.{digits}f"), value),
            (Kind::F32, _) => ("%.9g".to_owned(), value),
            (Kind::F64, _) => ("%.17g".to_owned(), value),
            (_, Style::Hex) => (format!("%{long}x"), value.bits()),
            _ if kind.is_signed() => (format!("%{long}d"), value.cast(Kind::I64)),
            _ => (format!("%{long}u"), value.cast(Kind::U64)),
        };
        (specifier, self.bare(&value))
    }
}
