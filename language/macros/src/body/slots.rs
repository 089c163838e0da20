//! A function's slots, and the watches that rustc's inference fills for them.
//!
//! rustc looks at every type that it has yet to infer each time it checks an expression. So a long function declares its
//! later watches in groups, each just before the statements that fill it.

use super::line;
use crate::tokens::{dead, generated};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// Only in the first group is a missing trait reported just once, so most functions should need no other.
const FIRST_GROUP: usize = 768;
const LATER_GROUPS: usize = 64;
/// The longest tuple that is evidence.
const TUPLE: usize = 12;

pub struct Slot {
    /// The watch's variable, or for a slot that has none, its `Site`.
    pub name: TokenStream,
    pub id: usize,
}

struct Watch {
    name: Ident,
    id: usize,
    evidence: TokenStream,
}

pub struct Slots {
    lines: Vec<u32>,
    groups: Vec<Vec<Watch>>,
    /// The group that takes new watches.
    pub current: usize,
    /// Whether watches come through the function's gate.
    is_gated: bool,
}

/// The variable that holds the twin's `Frame`.
pub fn frame(span: Span) -> Ident {
    Ident::new("__frame", generated(span))
}

pub fn gate(span: Span) -> Ident {
    Ident::new("__gate", generated(span))
}

fn group_name(group: usize) -> Ident {
    format_ident!("__group{group}", span = Span::mixed_site())
}

fn nested(names: Vec<TokenStream>) -> TokenStream {
    if names.len() <= TUPLE {
        return quote!((#(#names,)*));
    }
    nested(names.chunks(TUPLE).map(|chunk| nested(chunk.to_vec())).collect())
}

impl Slots {
    pub fn new(is_gated: bool) -> Self {
        Self { lines: Vec::new(), groups: vec![Vec::new()], current: 0, is_gated }
    }

    /// A slot that knows only its line.
    pub fn site(&mut self, span: Span) -> Slot {
        self.lines.push(line(span));
        Slot { name: site(span), id: self.lines.len() - 1 }
    }

    /// `evidence` is a type in `__private`, or `_`.
    pub fn watch(&mut self, watched: Span, evidence: TokenStream) -> Slot {
        let id = self.site(watched).id;
        let name = format_ident!("__slot{id}", span = generated(watched));
        let evidence = if evidence.to_string() == "_" { evidence } else { quote!(::ambidex::__private::#evidence) };
        self.groups[self.current].push(Watch { name: name.clone(), id, evidence });
        Slot { name: quote!(#name), id }
    }

    /// Called between statements. If the current group is full, it starts another and gives its number.
    pub fn make_room(&mut self) -> Option<usize> {
        let room = if self.current == 0 { FIRST_GROUP } else { LATER_GROUPS };
        (self.groups[self.current].len() >= room).then(|| {
            self.groups.push(Vec::new());
            self.current = self.groups.len() - 1;
            self.current
        })
    }

    fn variable(&self, group: usize, name: &Ident, evidence: &TokenStream) -> TokenStream {
        let (span, gate) = (name.span(), gate(name.span()));
        if self.is_gated && group == 0 {
            quote_spanned!(span=> let #name = #gate.watch::<#evidence>();)
        } else {
            quote_spanned!(span=> let #name = ::ambidex::__private::Watch::<#evidence>(::core::marker::PhantomData);)
        }
    }

    /// The statements that declare a group, once it has all its watches. The first also stands for the others.
    pub fn declaration(&self, group: usize) -> TokenStream {
        let watches = &self.groups[group];
        let variables = watches.iter().map(|watch| self.variable(group, &watch.name, &watch.evidence));
        if group == 0 {
            let others = (1..self.groups.len()).map(|other| self.variable(group, &group_name(other), &quote!(_)));
            return quote!(#(#variables)* #(#others)*);
        }
        let (name, all) = (group_name(group), nested(watches.iter().map(|Watch { name, .. }| quote!(#name)).collect()));
        let link = dead(quote!(#name.stands_for(#all);));
        quote!(#(#variables)* #link)
    }

    /// An array of the facts, in the order of [`watched`](Self::watched).
    pub fn facts(&self) -> TokenStream {
        let names = self.groups[0].iter().map(|watch| watch.name.clone()).chain((1..self.groups.len()).map(group_name));
        let facts = names.map(|name| fact(&name));
        quote!([#(#facts),*])
    }

    pub fn watched(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flatten().map(|watch| watch.id)
    }

    pub fn lines(&self) -> &[u32] {
        &self.lines
    }
}

fn fact(watch: &Ident) -> TokenStream {
    quote_spanned!(watch.span()=> #watch.fact())
}

/// The `Site` of the line that `span` starts on.
pub fn site(span: Span) -> TokenStream {
    let (frame, line) = (frame(span), line(span));
    quote_spanned!(generated(span)=> #frame.line(#line))
}
