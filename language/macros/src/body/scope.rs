//! Resolves local variables and labels, so that the translator sees numbers.
//!
//! Two names that a `macro_rules!` keeps apart look alike to a procedural macro. So where several in scope have one
//! spelling, rustc chooses: a constant binds each variable to its number, in the same scopes, and reads the name back.

use crate::tokens::{idents, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::{Item, Lifetime};

#[derive(Default)]
pub struct Scopes {
    /// The variables in scope, innermost last.
    locals: Vec<Variable>,
    bound: usize,
    /// In a pattern's later alternatives, the mark before the first, whose variables they bind again.
    pub first_alternative: Option<usize>,
    /// The statements of the constant, and how many names it reads back.
    resolver: Vec<TokenStream>,
    resolved: usize,
    item_blocks: Vec<ItemBlock>,
    /// The loops and labelled blocks in scope, and whether each is a loop.
    labels: Vec<(Label, bool)>,
    labelled: usize,
}

/// A block that declares or imports items.
struct ItemBlock {
    /// How many variables were in scope at its start.
    outside: usize,
    /// The names that they may have, unless a glob or a macro brings others.
    names: Vec<String>,
    is_open: bool,
}

struct Variable {
    spelling: String,
    id: usize,
    /// Where the resolver binds it.
    statement: usize,
}

#[derive(Clone)]
pub struct Label {
    /// The user's own, if there is one.
    pub twin: Lifetime,
    pub id: usize,
}

impl Scopes {
    pub fn mark(&self) -> usize {
        self.locals.len()
    }

    pub fn leave(&mut self, mark: usize) {
        if let Some(first) = self.locals.drain(mark..).next() {
            let statements = self.resolver.split_off(first.statement);
            self.resolver.push(quote!({ #(#statements)* }));
        }
    }

    pub fn bind(&mut self, name: &Ident) -> usize {
        let earlier = self.first_alternative.map_or(&[][..], |mark| &self.locals[mark..]);
        if let Some(variable) = earlier.iter().find(|variable| name.unraw() == variable.spelling) {
            return variable.id;
        }
        self.bound += 1;
        let (id, twin) = (self.bound, twin_name(name));
        self.locals.push(Variable { spelling: name.unraw().to_string(), id, statement: self.resolver.len() });
        self.resolver.push(quote!(let #twin = #id;));
        id
    }

    pub fn has_namesakes_since(&self, mark: usize) -> bool {
        let mut spellings = HashSet::new();
        !self.locals[mark..].iter().all(|variable| spellings.insert(&variable.spelling))
    }

    /// The variables in scope that are spelt so, outermost first.
    pub fn alike(&self, name: &Ident) -> Vec<usize> {
        let spelling = name.unraw().to_string();
        self.locals.iter().filter(|variable| variable.spelling == spelling).map(|variable| variable.id).collect()
    }

    /// Whether a call of this name is taken for one of a closure, as it is unless an item plainly hides the variable.
    pub fn is_a_variable(&self, name: &Ident) -> bool {
        !self.alike(name).is_empty()
            && !self.blocks_since(name).any(|block| block.names.contains(&name.unraw().to_string()))
    }

    /// The variables in scope whose names are words of this text.
    pub fn named_in(&self, text: &str) -> Vec<usize> {
        let words: HashSet<_> =
            text.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter.is_ascii()).collect();
        self.locals.iter().filter(|variable| words.contains(&*variable.spelling)).map(|variable| variable.id).collect()
    }

    /// The number of the variable that a name means, as a constant expression.
    pub fn resolve(&mut self, name: &Ident) -> Option<TokenStream> {
        Some(match self.alike(name)[..] {
            [] => return None,
            [only] => quote!(#only),
            _ => {
                let (position, numbers) = (self.resolved, Ident::new("__numbers", Span::mixed_site()));
                self.resolver.push(quote!(#numbers[#position] = #name;));
                self.resolved += 1;
                quote!(__VARIABLES[#position])
            }
        })
    }

    /// The constant that [`resolve`](Self::resolve) refers to, if it has.
    pub fn resolver(&self) -> Option<TokenStream> {
        let (statements, count, numbers) = (&self.resolver, self.resolved, Ident::new("__numbers", Span::mixed_site()));
        (count > 0).then(|| quote!(const __VARIABLES: [usize; #count] = { let mut #numbers = [0; #count]; #(#statements)* #numbers };))
    }

    pub fn enter_items(&mut self, items: &[&Item]) {
        let words = |item: &&Item| match item {
            Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
            | Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. }) => vec![ident.clone()],
            other => idents(other),
        };
        let is_open = |item: &&Item| match item {
            Item::Use(import) => import.to_token_stream().to_string().contains('*'),
            Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Const(syn::ItemConst { attrs, .. })
            | Item::Static(syn::ItemStatic { attrs, .. }) => attrs
                .iter()
                .any(|attribute| !["doc", "allow", "inline"].iter().any(|name| attribute.path().is_ident(name))),
            _ => true,
        };
        let names = items.iter().flat_map(words).map(|name| name.unraw().to_string()).collect();
        self.item_blocks.push(ItemBlock { outside: self.locals.len(), names, is_open: items.iter().any(is_open) });
    }

    pub fn leave_items(&mut self) {
        self.item_blocks.pop();
    }

    pub fn has_items(&self) -> bool {
        !self.item_blocks.is_empty()
    }

    /// The blocks with items that have begun since a variable of this name was bound.
    fn blocks_since(&self, name: &Ident) -> impl Iterator<Item = &ItemBlock> {
        self.item_blocks
            .iter()
            .filter(|block| self.locals[..block.outside].iter().any(|variable| name.unraw() == variable.spelling))
    }

    pub fn may_be_hidden(&self, name: &Ident) -> bool {
        self.blocks_since(name).any(|block| block.is_open || block.names.contains(&name.unraw().to_string()))
    }

    /// The first label is the function's body, which `return` leaves.
    pub fn enter_label(&mut self, label: Option<&syn::Label>, is_loop: bool) -> Label {
        let id = self.labelled;
        let twin = label
            .map_or_else(|| Lifetime::new(&format!("'__label{id}"), Span::mixed_site()), |label| label.name.clone());
        self.labels.push((Label { twin: twin.clone(), id }, is_loop));
        self.labelled += 1;
        Label { twin, id }
    }

    pub fn leave_label(&mut self) {
        self.labels.pop();
    }

    /// That of the function's body, or of the closure's that the code is in.
    pub fn return_label(&self) -> (Lifetime, TokenStream) {
        let Label { twin, id } = &self.labels[0].0;
        (twin.clone(), quote!(#id))
    }

    /// A closure sees no label from outside. They are given back to [`leave_closure`](Self::leave_closure).
    pub fn enter_closure(&mut self) -> Vec<(Label, bool)> {
        std::mem::take(&mut self.labels)
    }

    pub fn leave_closure(&mut self, outer: Vec<(Label, bool)>) {
        self.labels = outer;
    }

    /// The twin's label for a `break` or a `continue`, and its number as a constant expression.
    pub fn target(&self, label: Option<&Lifetime>, keyword: impl ToTokens) -> syn::Result<(Lifetime, TokenStream)> {
        // Rust allows no labelled block between a bare `break` and its loop, so nothing can hide that loop's label.
        let fits = |(own, is_loop): &&(Label, bool)| {
            label.map_or(*is_loop, |label| own.twin.ident.unraw() == label.ident.unraw())
        };
        let alike: Vec<_> = self.labels.iter().filter(fits).map(|(own, _)| own).collect();
        match (label, &alike[..]) {
            (_, []) => refuse(keyword, "there is no such loop to leave"),
            (None, [.., Label { twin, id }]) => Ok((twin.clone(), quote!(#id))),
            (Some(label), _) => {
                let found = Lifetime::new("'__found", Span::mixed_site());
                let blocks = alike.iter().rfold(
                    quote!(break #label;),
                    |inner, Label { twin, id }| quote!(#twin: { #inner } break #found #id;),
                );
                Ok((label.clone(), quote!(const { #found: { #blocks } })))
            }
        }
    }
}

/// The name that a variable has in the twin, which is not a method.
pub fn twin_name(name: &Ident) -> Ident {
    if name == "self" { Ident::new("__self", crate::tokens::generated(name.span())) } else { name.clone() }
}
