//! Takes what `println!` shows apart into text and numbers, which is all that C's `printf` has.
//!
//! One call writes a whole line, so an enum is a branch around all that is left of the line. Where that would make too
//! many, and around a slice, the line is written in pieces.

use super::{Lowered, Lowerer};
use crate::base::ScalarKind;
use crate::base::message::{Align, Message, Piece, Punctuation, Style};
use crate::base::syntax::Unroll;
use crate::ir::{Expr, Stmt, Type, shown};

/// The most forms of one line.
const MOST_FORMS: usize = 16;
/// A longer array is written by a loop.
const LONGEST_ARRAY: usize = 64;

#[derive(Clone)]
enum Item {
    Piece(Piece),
    Value(Expr, Style),
}

#[derive(Clone, Default)]
struct Line {
    pieces: Vec<Piece>,
    values: Vec<Expr>,
    is_an_error: bool,
}

fn text(text: &'static str) -> Item {
    Item::Piece(Piece::Text(text))
}

fn punctuated(punctuation: Punctuation, fields: Vec<Expr>, style: Style) -> Vec<Item> {
    let fields = punctuation.before.into_iter().zip(fields);
    let items = fields.flat_map(|(before, field)| before.into_iter().map(text).chain([Item::Value(field, style)]));
    items.chain([text(punctuation.after)]).collect()
}

/// The conditions that choose a value's text, each with that text.
fn forms(value: &Expr, style: Style) -> Option<Vec<(Expr, Vec<Item>)>> {
    if value.ty.kind() == Some(ScalarKind::Bool) && style.width > 0 {
        let padded = |word: &'static str| {
            let spaces = Item::Piece(Piece::Spaces(style.width.saturating_sub(word.len())));
            if style.align == Align::Right { vec![spaces, text(word)] } else { vec![text(word), spaces] }
        };
        return Some(vec![(value.clone(), padded("true")), (value.clone().not(), padded("false"))]);
    }
    let variants = shown::variants(value)?.into_iter();
    Some(variants.map(|(holds, punctuation, fields)| (holds, punctuated(punctuation, fields, style))).collect())
}

impl Lowerer {
    pub(super) fn print(&mut self, message: Message, values: Vec<Expr>, is_an_error: bool) -> Lowered<()> {
        let mut values = values.into_iter();
        let item = |piece: &Piece| match *piece {
            Piece::Value(style) => Item::Value(values.next().expect("each placeholder has a value"), style),
            piece => Item::Piece(piece),
        };
        self.write_out(Line { is_an_error, ..Line::default() }, message.iter().map(item).collect(), MOST_FORMS)
    }

    fn flush(&mut self, line: &mut Line) {
        let Line { pieces, values, is_an_error } =
            std::mem::replace(line, Line { is_an_error: line.is_an_error, ..Line::default() });
        if !pieces.is_empty() {
            self.push(Stmt::Print(pieces, values, is_an_error));
        }
    }

    /// Writes the line so far and then the items, in at most `room` forms.
    fn write_out(&mut self, mut line: Line, mut items: Vec<Item>, room: usize) -> Lowered<()> {
        items.reverse();
        while let Some(item) = items.pop() {
            let (value, style) = match item {
                Item::Piece(piece) => {
                    line.pieces.push(piece);
                    continue;
                }
                Item::Value(value, style) => (value, style),
            };
            match (&value.ty, forms(&value, style)) {
                (_, Some(forms)) => {
                    let (room, is_whole) = (room / forms.len(), forms.len() <= room);
                    let rest: Vec<_> = if is_whole { items.drain(..).rev().collect() } else { Vec::new() };
                    for (holds, form) in forms {
                        self.only_if(holds, |this| this.write_out(line.clone(), [form, rest.clone()].concat(), room))?;
                    }
                    line = Line { is_an_error: line.is_an_error, ..Line::default() };
                }
                (Type::Scalar(_), _) => {
                    line.pieces.push(Piece::Value(style));
                    line.values.push(value);
                }
                (Type::Pointer(..), _) => items.push(Item::Value(value.deref(), style)),
                (ty, _) if ty.is_slice() || matches!(ty, Type::Array(_, len) if *len > LONGEST_ARRAY) => {
                    line.pieces.push(Piece::Text("["));
                    self.flush(&mut line);
                    self.for_each_index(value.len(), Unroll::Unasked, |this, at| {
                        this.only_if(at.clone().equals(0).not(), |this| {
                            this.write_out(line.clone(), vec![text(", ")], 1)
                        })?;
                        this.write_out(line.clone(), vec![Item::Value(value.element(at), style)], room)
                    })?;
                    line.pieces.push(Piece::Text("]"));
                }
                _ => {
                    let (punctuation, fields) = shown::parts(&value);
                    items.extend(punctuated(punctuation, fields, style).into_iter().rev());
                }
            }
        }
        self.flush(&mut line);
        Ok(())
    }
}
