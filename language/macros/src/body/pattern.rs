//! Patterns, which bring their variables into scope.

use super::expr::{constructor, literal, variant};
use super::scope::twin_name;
use super::{Both, Rewriter};
use crate::shape::member_name;
use crate::tokens::{dead, is_capitalized, optional, refuse};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Pat};

/// The twins of a list of patterns, and the syntax of those before a `..` and of those after it.
type Elements = (Vec<TokenStream>, TokenStream, TokenStream);

impl Rewriter<'_> {
    /// Where a pattern can fail, a capitalized name in it is taken for a constant.
    pub(super) fn pattern(&mut self, pattern: &Pat, refutable: bool) -> syn::Result<Both> {
        let unchanged = |syntax| Both { twin: pattern.to_token_stream(), syntax };
        Ok(match pattern {
            Pat::Wild(_) => unchanged(quote!(Pattern::Wild)),
            Pat::Paren(inner) => {
                let Both { twin, syntax } = self.pattern(&inner.pat, refutable)?;
                Both { twin: quote!((#twin)), syntax }
            }
            Pat::Ident(name)
                if refutable && is_capitalized(&name.ident) && name.to_token_stream().into_iter().count() == 1 =>
            {
                let name = &name.ident;
                unchanged(self.equal(&syn::parse_quote!(#name))?)
            }
            Pat::Ident(binding) => self.binding(binding, refutable)?,
            Pat::Lit(value) => unchanged(self.equal(&value.clone().into())?),
            Pat::Path(path) => unchanged(self.equal(&path.clone().into())?),
            Pat::Range(range) => {
                let mut end =
                    |end: &Option<Box<Expr>>| end.as_ref().map(|end| self.comparand(end)).transpose().map(optional);
                let (start, end, inclusive) =
                    (end(&range.start)?, end(&range.end)?, matches!(range.limits, syn::RangeLimits::Closed(_)));
                unchanged(quote!(Pattern::Range(Range { start: #start, end: #end, inclusive: #inclusive })))
            }
            Pat::Reference(syn::PatReference { and_token, mutability, pat, .. }) => {
                let Both { twin, syntax } = self.pattern(pat, refutable)?;
                Both { twin: quote!(#and_token #mutability #twin), syntax: quote!(Pattern::Reference(&#syntax)) }
            }
            Pat::Tuple(tuple) => {
                let (twins, front, back) = self.elements(&tuple.elems, refutable)?;
                Both { twin: quote!((#(#twins,)*)), syntax: quote!(Pattern::Tuple(None, #front, #back)) }
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) if let Some(name) = variant(path) => {
                self.prove_variant(path, name);
                let inner = elems.iter().find(|inner| !matches!(inner, Pat::Rest(_)));
                let Both { twin, syntax } = self.pattern(inner.unwrap_or(&syn::parse_quote!(_)), refutable)?;
                Both { twin: quote!(#path(#twin)), syntax: quote!(Pattern::Variant(Variant::#name, Some(&#syntax))) }
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
                let (twins, front, back) = self.elements(elems, refutable)?;
                let constructor = constructor(path);
                Both {
                    twin: quote!(#path(#(#twins),*)),
                    syntax: quote!(Pattern::Tuple(Some(#constructor), #front, #back)),
                }
            }
            Pat::Slice(array) => {
                let (twins, front, back) = self.elements(&array.elems, refutable)?;
                Both {
                    twin: quote_spanned!(array.bracket_token.span.join()=> [#(#twins),*]),
                    syntax: quote!(Pattern::Array(#front, #back)),
                }
            }
            Pat::Struct(structure) => {
                let (mut twins, mut syntaxes) = (Vec::new(), Vec::new());
                for field in &structure.fields {
                    let Both { twin, syntax } = match &*field.pat {
                        Pat::Ident(shorthand) if field.colon_token.is_none() => self.binding(shorthand, refutable)?,
                        pattern => self.pattern(pattern, refutable)?,
                    };
                    let (member, name) = (&field.member, member_name(&field.member));
                    twins.push(quote!(#member: #twin,));
                    syntaxes.push(quote!((#name, #syntax)));
                }
                let (path, rest, constructor) = (&structure.path, &structure.rest, constructor(&structure.path));
                Both {
                    twin: quote!(#path { #(#twins)* #rest }),
                    syntax: quote!(Pattern::Struct(#constructor, &[#(#syntaxes),*])),
                }
            }
            Pat::Or(alternatives) => {
                let (mark, outer) = (self.scopes.mark(), self.scopes.first_alternative);
                let (mut twins, mut syntaxes) = (Vec::new(), Vec::new());
                for alternative in &alternatives.cases {
                    let Both { twin, syntax } = self.pattern(alternative, true)?;
                    twins.push(twin);
                    syntaxes.push(syntax);
                    self.scopes.first_alternative = outer.or(Some(mark));
                }
                self.scopes.first_alternative = outer;
                if self.scopes.has_namesakes_since(mark) {
                    return refuse(alternatives, "these alternatives bind two variables of one name: rename one");
                }
                Both { twin: quote!((#(#twins)|*)), syntax: quote!(Pattern::Or(&[#(#syntaxes),*])) }
            }
            Pat::Rest(_) => return refuse(pattern, "a kernel cannot name the rest of an array: take a sub-slice"),
            _ => return refuse(pattern, "kernels do not have this kind of pattern"),
        })
    }

    fn binding(&mut self, binding: &syn::PatIdent, refutable: bool) -> syn::Result<Both> {
        let inner = binding.subpat.as_ref().map(|(_, inner)| self.pattern(inner, refutable)).transpose()?;
        let (inner, inner_syntax) = inner.map(|Both { twin, syntax }| (quote!(@ #twin), quote!(&#syntax))).unzip();
        // With `@`, a lowercase constant is an error, where it would have been taken for a variable.
        let inner = inner.or(refutable.then(|| quote!(@ _)));
        let syn::PatIdent { by_ref, mutability, ident, .. } = binding;
        let (id, name, twin) = (self.scopes.bind(ident), ident.unraw().to_string(), twin_name(ident));
        let (by_reference, mutable) =
            (optional(by_ref.map(|_| mutability.is_some())), by_ref.is_none() && mutability.is_some());
        let inner_syntax = optional(inner_syntax);
        Ok(Both {
            twin: quote!(#by_ref #mutability #twin #inner),
            syntax: quote!(Pattern::Bind(Binding { id: #id, name: #name, mutable: #mutable, by_reference: #by_reference }, #inner_syntax)),
        })
    }

    fn elements<'a>(&mut self, patterns: impl IntoIterator<Item = &'a Pat>, refutable: bool) -> syn::Result<Elements> {
        let (mut twins, mut front, mut back) = (Vec::new(), Vec::new(), None);
        for pattern in patterns {
            if let Pat::Rest(rest) = pattern {
                twins.push(rest.to_token_stream());
                back = Some(Vec::new());
            } else {
                let Both { twin, syntax } = self.pattern(pattern, refutable)?;
                twins.push(twin);
                back.as_mut().unwrap_or(&mut front).push(syntax);
            }
        }
        let back = back.unwrap_or_default();
        Ok((twins, quote!(&[#(#front),*]), quote!(&[#(#back),*])))
    }

    fn equal(&mut self, value: &Expr) -> syn::Result<TokenStream> {
        if let Expr::Path(path) = value
            && let Some(name) = variant(&path.path)
        {
            self.prove_variant(&path.path, name);
            return Ok(quote!(Pattern::Variant(Variant::#name, None)));
        }
        let comparand = self.comparand(value)?;
        Ok(quote!(Pattern::Equal(#comparand)))
    }

    fn comparand(&mut self, value: &Expr) -> syn::Result<TokenStream> {
        if let Some(literal) = literal(value).transpose()? {
            return Ok(quote!(Comparand::Literal(#literal)));
        }
        let (twin, id) = self.constant_slot(value, quote!(Constant<_>));
        self.preamble.push(dead(quote!(#twin;)));
        Ok(quote!(Comparand::Constant(#id)))
    }
}
