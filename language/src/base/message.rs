//! The format strings of `panic!` and `println!`, which are taken apart when the kernel is compiled.

use super::{Describe, ScalarKind, Shape, Value, from_bits, with_rust_type};
use parking_lot::Mutex;
use std::fmt::{Debug, Display};
use std::io::Write;

/// Text and placeholders in order. The n-th placeholder shows the n-th value.
pub type Message = &'static [Piece];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(&'static str),
    Value(Style),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Display,
    Debug,
    Hex,
    Precision(usize),
}

/// A scalar's kind and bits. Values of other types are `None`, and show as `_`.
pub type Shown = Option<(ScalarKind, u64)>;

pub fn shown<T: Describe + ?Sized>(value: &T) -> Shown {
    let mut shape = T::SHAPE;
    while let Shape::Reference(target, _) = shape {
        shape = target;
    }
    match (shape, value.described_value()) {
        (Shape::Scalar(kind), Value::Bits(bits)) => Some((*kind, bits)),
        _ => None,
    }
}

pub fn format(message: Message, values: &[Shown]) -> String {
    let mut values = values.iter();
    let text = |piece: &Piece| match *piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Value(style) => match values.next() {
            Some(&Some((kind, bits))) => format_scalar(kind, bits, style),
            _ => "_".to_owned(),
        },
    };
    message.iter().map(text).collect()
}

/// Writes straight to the standard output, as a GPU's `printf` does. The thread that waits for the kernel may be holding
/// the lock that `print!` takes.
pub fn print(message: Message, values: &[Shown]) {
    static WHOLE_MESSAGES: Mutex<()> = Mutex::new(());
    let (text, _turn) = (format(message, values), WHOLE_MESSAGES.lock());
    // As in C, text that cannot be written is lost.
    _ = os_pipe::dup_stdout().and_then(|mut stdout| stdout.write_all(text.as_bytes()));
}

fn format_scalar(kind: ScalarKind, bits: u64, style: Style) -> String {
    fn styled(value: impl Display + Debug, style: Style) -> String {
        match style {
            Style::Debug => format!("{value:?}"),
            Style::Precision(digits) => format!("{value:.digits$}"),
            Style::Display | Style::Hex => format!("{value}"),
        }
    }
    with_rust_type!(kind, T,
        bool => styled(bits != 0, style),
        integer => if style == Style::Hex { format!("{:x}", bits & kind.mask()) } else { styled(kind.integer(bits), style) },
        float => styled(from_bits::<T>(bits), style),
    )
}
