//! Resolves local variables and labels, so that the translator sees numbers.

use crate::tokens::refuse;
use proc_macro2::{Ident, Span};
use syn::Lifetime;
use syn::ext::IdentExt;

#[derive(Default)]
pub struct Scopes {
    /// The variables in scope, innermost last. `None` is an item that hides one.
    locals: Vec<(Ident, Option<usize>)>,
    bound: usize,
    /// The loops and labelled blocks in scope: the user's label, the number, and whether it is a loop.
    labels: Vec<(Option<Ident>, usize, bool)>,
    labelled: usize,
}

/// Two names that a `macro_rules!` keeps apart look alike here, except in their spans' debug form: `#4 bytes(8..9)`.
fn hygiene(name: &Ident) -> String {
    format!("{:?}", name.span()).split(' ').next().unwrap_or_default().to_owned()
}

/// The innermost entry with this name, preferring those from the same macro expansion.
fn find<'a, T>(name: &Ident, entries: impl DoubleEndedIterator<Item = (&'a Ident, T)>) -> Option<T> {
    let (same, alike): (Vec<_>, Vec<_>) = entries
        .rev()
        .filter(|(entry, _)| entry.unraw() == name.unraw())
        .partition(|(entry, _)| hygiene(entry) == hygiene(name));
    same.into_iter().chain(alike).next().map(|(_, value)| value)
}

impl Scopes {
    pub fn mark(&self) -> usize {
        self.locals.len()
    }

    pub fn leave(&mut self, mark: usize) {
        self.locals.truncate(mark);
    }

    pub fn bind(&mut self, name: &Ident) -> usize {
        self.bound += 1;
        self.locals.push((name.clone(), Some(self.bound)));
        self.bound
    }

    pub fn local(&self, name: &Ident) -> Option<usize> {
        find(name, self.locals.iter().map(|(name, id)| (name, *id))).flatten()
    }

    pub fn hide(&mut self, name: &Ident) {
        self.locals.push((name.clone(), None));
    }

    /// The first label is number zero: the function's body, which `return` leaves.
    pub fn enter_label(&mut self, label: Option<&syn::Label>, is_loop: bool) -> usize {
        self.labels.push((label.map(|label| label.name.ident.clone()), self.labelled, is_loop));
        self.labelled += 1;
        self.labelled - 1
    }

    pub fn leave_label(&mut self) {
        self.labels.pop();
    }

    pub fn target(&self, label: Option<&Lifetime>, keyword: impl quote::ToTokens) -> syn::Result<usize> {
        let found = match label {
            Some(label) => {
                find(&label.ident, self.labels.iter().filter_map(|(name, id, _)| Some((name.as_ref()?, *id))))
            }
            None => self.labels.iter().rev().find(|(.., is_loop)| *is_loop).map(|(_, id, _)| *id),
        };
        found.map_or_else(|| refuse(keyword, "there is no such loop to leave"), Ok)
    }
}

pub fn label(id: usize) -> Lifetime {
    Lifetime::new(&format!("'__label{id}"), Span::mixed_site())
}

/// The name that a variable has in the twin, which is not a method.
pub fn twin_name(name: &Ident) -> Ident {
    if name == "self" { Ident::new("__self", crate::tokens::generated(name.span())) } else { name.clone() }
}
