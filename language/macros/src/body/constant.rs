//! Expressions that the host evaluates for the translator.

use super::{Both, Rewriter, Slot};
use crate::signature::{generic_names, plain};
use crate::tokens::generated;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

impl Rewriter<'_> {
    /// Leaves an expression with no variables in it to be evaluated on the host.
    pub(super) fn constant(&mut self, expr: &impl ToTokens) -> Both {
        let (twin, id) = self.constant_slot(expr, quote!(Constant<_>));
        Both { twin, syntax: quote!(Expr::Constant(#id)) }
    }

    pub(super) fn constant_slot(&mut self, expr: &impl ToTokens, evidence: TokenStream) -> (TokenStream, usize) {
        let Slot { name, id } = self.slots.watch(expr.span(), evidence);
        let twin = quote_spanned! {generated(expr.span())=>
            (*match (&(#expr),) { (__value,) => if true { __value } else { loop {} #name.evaluates(__value, || #expr) } })
        };
        (twin, id)
    }

    /// Whether it is a const generic, or a constant of a type parameter. Either is the same all through the function.
    pub(super) fn is_of_a_generic(&self, path: &syn::ExprPath) -> bool {
        let first = match path.qself.as_ref().map(|qself| plain(&qself.ty)) {
            Some(syn::Type::Path(owner)) if owner.qself.is_none() => &owner.path.segments[0].ident,
            Some(_) => return false,
            None => &path.path.segments[0].ident,
        };
        self.names_a_generic(first) && self.is_an_item(path) && path.path.leading_colon.is_none()
    }

    /// An item of the body could hide the generic.
    pub(super) fn names_a_generic(&self, name: &syn::Ident) -> bool {
        (name == "Self" || generic_names(&self.signature.generics).contains(name)) && !self.scopes.has_items()
    }

    /// Its uses share a slot, since rustc compiles two functions for each slot in each instance.
    pub(super) fn generic_constant(&mut self, path: &syn::ExprPath) -> Both {
        let (text, span) = (path.to_token_stream().to_string(), generated(path.span()));
        let (id, link) = match self.generic_constants.get(&text) {
            Some(Slot { name, id }) => (*id, quote_spanned!(span=> #name.repeats(__value))),
            None => {
                let slot = self.slots.watch(path.span(), quote!(Constant<_>));
                let Slot { name, id } = &slot;
                let first = (*id, quote_spanned!(span=> #name.gives(__value, || #path)));
                // A later group's watches may be out of scope at the next use.
                self.generic_constants.extend((self.slots.current == 0).then_some((text, slot)));
                first
            }
        };
        // In a tuple, it is not coerced to what this use expects.
        let twin = quote_spanned!(span=> (match (#path,) { __value => if true { __value } else { loop {} #link } }.0));
        Both { twin, syntax: quote!(Expr::Constant(#id)) }
    }
}
