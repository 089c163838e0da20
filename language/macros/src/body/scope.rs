//! Resolves local variables and labels, so that the translator sees numbers.

use crate::tokens::refuse;
use proc_macro2::{Ident, Span};
use syn::Lifetime;
use syn::ext::IdentExt;

#[derive(Default)]
pub struct Scopes {
    /// The variables in scope, innermost last.
    locals: Vec<Entry>,
    bound: usize,
    /// How many variables were in scope at the start of each enclosing block that declares or imports items.
    item_blocks: Vec<usize>,
    /// The loops and labelled blocks in scope: the user's label, the number, and whether it is a loop.
    labels: Vec<(Option<Entry>, usize, bool)>,
    labelled: usize,
}

struct Entry {
    name: Ident,
    text: String,
    id: usize,
}

impl Entry {
    fn new(name: &Ident, id: usize) -> Self {
        Self { name: name.clone(), text: name.unraw().to_string(), id }
    }
}

/// What a name was taken for.
pub struct Found {
    pub id: usize,
    /// If hygiene had a say: all that have the name, outermost first, and the position of the one that was chosen.
    pub rivals: Option<(Vec<Ident>, usize)>,
}

/// Two names that a `macro_rules!` keeps apart look alike here, except in their spans' debug form: `#4 bytes(8..9)`.
fn hygiene(name: &Ident) -> String {
    format!("{:?}", name.span()).split(' ').next().unwrap_or_default().to_owned()
}

/// The innermost entry with this name, preferring those from the same macro expansion.
fn find<'a>(name: &Ident, entries: impl Iterator<Item = &'a Entry>) -> Option<Found> {
    let text = name.unraw().to_string();
    let alike: Vec<_> = entries.filter(|entry| entry.text == text).collect();
    let (innermost, own) = (alike.len().checked_sub(1)?, hygiene(name));
    if hygiene(&alike[innermost].name) == own {
        return Some(Found { id: alike[innermost].id, rivals: None });
    }
    let chosen = alike.iter().rposition(|entry| hygiene(&entry.name) == own).unwrap_or(innermost);
    let rivals = (innermost > 0).then(|| (alike.iter().map(|entry| entry.name.clone()).collect(), chosen));
    Some(Found { id: alike[chosen].id, rivals })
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
        self.locals.push(Entry::new(name, self.bound));
        self.bound
    }

    pub fn local(&self, name: &Ident) -> Option<Found> {
        find(name, self.locals.iter())
    }

    pub fn enter_items(&mut self) {
        self.item_blocks.push(self.locals.len());
    }

    pub fn leave_items(&mut self) {
        self.item_blocks.pop();
    }

    pub fn has_items(&self) -> bool {
        !self.item_blocks.is_empty()
    }

    /// Whether a block with items has begun since the variable was bound.
    pub fn may_be_hidden(&self, id: usize) -> bool {
        self.item_blocks.last().is_some_and(|&outside| self.locals[..outside].iter().any(|entry| entry.id == id))
    }

    /// The first label is number zero: the function's body, which `return` leaves.
    pub fn enter_label(&mut self, label: Option<&syn::Label>, is_loop: bool) -> usize {
        self.labels.push((label.map(|label| Entry::new(&label.name.ident, self.labelled)), self.labelled, is_loop));
        self.labelled += 1;
        self.labelled - 1
    }

    pub fn leave_label(&mut self) {
        self.labels.pop();
    }

    pub fn target(&self, label: Option<&Lifetime>, keyword: impl quote::ToTokens) -> syn::Result<Found> {
        let found = match label {
            Some(label) => find(&label.ident, self.labels.iter().filter_map(|(entry, ..)| entry.as_ref())),
            None => self.labels.iter().rfind(|(.., is_loop)| *is_loop).map(|&(_, id, _)| Found { id, rivals: None }),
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
