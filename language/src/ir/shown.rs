//! How a fault's values travel: as their numbers, in order, which the host puts together again.

use super::{Expr, Role, Type};
use crate::base::abi::FAULT_VALUES;
use crate::base::message::{Punctuation, Shown};
use crate::base::syntax::Binary;

/// The most elements of a slice that a fault shows.
const OF_A_SLICE: usize = 8;

/// Each variant's condition, punctuation and fields, if the value is an enum of some kind.
pub fn variants(value: &Expr) -> Option<Vec<(Expr, Punctuation, Vec<Expr>)>> {
    let (tag, with) = (|| value.field(0), |name| Punctuation::of_list(&[name, "("], 1, ")"));
    Some(match value.ty.role()? {
        Role::Option => {
            vec![
                (tag(), with("Some"), vec![value.field(1)]),
                (tag().not(), Punctuation::of_list(&[], 0, "None"), Vec::new()),
            ]
        }
        Role::Result => {
            vec![(tag(), with("Ok"), vec![value.field(1)]), (tag().not(), with("Err"), vec![value.field(2)])]
        }
        Role::Enum(layout) => {
            let variant = |(at, variant): (usize, _)| {
                let payload = value.field(1).field(at + usize::from(layout.is_element));
                let fields = (0..payload.ty.fields().len()).map(|at| payload.field(at)).collect();
                (tag().equals(layout.discriminants[at]), Punctuation::of_struct(variant), fields)
            };
            layout.variants.iter().enumerate().map(variant).collect()
        }
        _ => return None,
    })
}

/// The punctuation and the fields of any other value that is not a number, a reference or a slice.
pub fn parts(value: &Expr) -> (Punctuation, Vec<Expr>) {
    let fields: Vec<_> = (0..value.ty.fields().len()).map(|at| value.field(at)).collect();
    match value.ty {
        Type::Array(_, len) => {
            (Punctuation::of_array(len), (0..len).map(|at| value.element(Expr::usize(at))).collect())
        }
        Type::Record(Role::Struct(layout), _) => (Punctuation::of_struct(layout), fields),
        Type::Record(Role::Tuple, _) => (Punctuation::of_tuple(fields.len()), fields),
        Type::Record(Role::Range(kind), _) => {
            let (before, after) = match (kind.has_start, kind.has_end) {
                (true, true) => (vec![Vec::new(), vec![kind.symbol()]], ""),
                (false, true) => (vec![vec![kind.symbol()]], ""),
                (has_start, false) => (vec![Vec::new(); usize::from(has_start)], ".."),
            };
            let ends = fields.into_iter().zip([kind.has_start, kind.has_end]).filter(|(_, is_there)| *is_there);
            (Punctuation { before, after }, ends.map(|(end, _)| end).collect())
        }
        _ => (Punctuation::of_list(&[], 0, "()"), Vec::new()),
    }
}

/// Walks a value. For each of its numbers, `number` is given the expression and whether that can be read. It gives the
/// bits, or `None` once there is no room for more.
fn walk(value: &Expr, is_live: &Expr, number: &mut dyn FnMut(&Expr, &Expr) -> Option<u64>) -> Option<Shown> {
    let all = |punctuation: Punctuation, fields: &[Expr], is_live: &Expr, number: &mut dyn FnMut(&Expr, &Expr) -> _| {
        let mut shown: Vec<_> = fields.iter().map_while(|field| walk(field, is_live, number)).collect();
        shown.extend((shown.len() < fields.len()).then_some(Shown::Text("..")));
        punctuation.around(shown)
    };
    if let Some(kind) = value.ty.kind() {
        return Some(Shown::Number(kind, number(value, is_live)?));
    }
    if let Type::Pointer(..) = value.ty {
        return walk(&value.deref(), is_live, number);
    }
    if value.ty.is_slice() {
        let len = number(&value.len(), is_live)? as usize;
        let element = |at| {
            let is_live = is_live.clone().and(Expr::usize(at).binary(Binary::Lt, value.len()));
            walk(&value.element(Expr::usize(at)), &is_live, number)
        };
        let mut shown: Vec<_> = (0..OF_A_SLICE).map_while(element).collect();
        shown.truncate(len);
        shown.extend((shown.len() < len).then_some(Shown::Text("..")));
        return Some(Punctuation::of_array(shown.len()).around(shown));
    }
    let Some(variants) = variants(value) else {
        let (punctuation, fields) = parts(value);
        return Some(all(punctuation, &fields, is_live, number));
    };
    let position = variants
        .iter()
        .enumerate()
        .rfold(Expr::usize(0), |other, (at, (holds, ..))| holds.clone().select(Expr::usize(at), other));
    let position = number(&position, is_live)? as usize;
    let each = variants
        .into_iter()
        .map(|(holds, punctuation, fields)| all(punctuation, &fields, &is_live.clone().and(holds), number));
    each.collect::<Vec<_>>().into_iter().nth(position)
}

/// Values share the record evenly, so that the second of two large ones shows too.
fn room(values: usize) -> usize {
    FAULT_VALUES / values.max(1)
}

/// The bits that a fault reports for these values.
pub fn numbers(values: &[&Expr]) -> Vec<Expr> {
    let mut numbers = Vec::new();
    for value in values {
        let end = numbers.len() + room(values.len());
        walk(value, &Expr::bool(true), &mut |number, is_live| {
            (numbers.len() < end)
                .then(|| numbers.push(is_live.clone().select(number.clone().bits(), Expr::usize(0))))
                .map(|()| 0)
        });
    }
    numbers
}

/// The values of these types that a fault's numbers stand for.
pub fn shown(types: &[Type], numbers: &[u64]) -> Vec<Shown> {
    let mut numbers = numbers.iter().copied();
    let show = |ty: &Type| {
        let (mut own, value) =
            (numbers.by_ref().take(room(types.len())), Expr::new(ty.clone(), super::Node::Variable(0), []));
        walk(&value, &Expr::bool(true), &mut |_, _| own.next()).unwrap_or(Shown::Text(".."))
    };
    types.iter().map(show).collect()
}
