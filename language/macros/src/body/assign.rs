//! Assignments, in Rust's order of evaluation.

use super::expr::bare;
use super::operator::{operand_names, shift_hint};
use super::place::{Hoisted, anatomy, indexes_by_itself, may_write, plainly_writes};
use super::slots::site;
use super::{Both, Rewriter, Slot};
use crate::tokens::{generated, idents};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

/// Whether finding the place and computing the value could change each other.
fn order_may_show(place: &Expr, value: &Expr) -> bool {
    let (_, indices) = anatomy(place);
    let shares_a_name = |index: &Expr| idents(index).iter().any(|name| idents(value).contains(name));
    may_write(place) || plainly_writes(value, place) || (may_write(value) && indices.into_iter().any(shares_a_name))
}

fn part_name(position: usize) -> Ident {
    format_ident!("__part{position}", span = Span::mixed_site())
}

/// The pattern that takes apart what a destructuring assignment assigns, with a variable for each of its `places`.
fn destructuring<'a>(target: &'a Expr, places: &mut Vec<&'a Expr>) -> TokenStream {
    let mut each =
        |targets: Vec<&'a Expr>| targets.into_iter().map(|part| destructuring(part, places)).collect::<Vec<_>>();
    match bare(target) {
        Expr::Infer(_) | Expr::Range(_) => quote!(#target),
        Expr::Tuple(tuple) => {
            let parts = each(tuple.elems.iter().collect());
            quote!((#(#parts,)*))
        }
        Expr::Array(array) => {
            let parts = each(array.elems.iter().collect());
            quote!([#(#parts),*])
        }
        Expr::Call(syn::ExprCall { func, args, .. }) => {
            let parts = each(args.iter().collect());
            quote!(#func(#(#parts),*))
        }
        Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
            let (members, parts) =
                (fields.iter().map(|field| &field.member), each(fields.iter().map(|field| &field.expr).collect()));
            quote!(#path { #(#members: #parts,)* #dot2_token })
        }
        place => {
            places.push(place);
            part_name(places.len() - 1).into_token_stream()
        }
    }
}

impl Rewriter<'_> {
    pub(super) fn assignment(&mut self, assignment: &syn::ExprAssign) -> syn::Result<Both> {
        let syn::ExprAssign { left, eq_token: equals, right, .. } = assignment;
        if matches!(bare(left), Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Infer(_)) {
            let mut places = Vec::new();
            let (pattern, names) = (destructuring(left, &mut places), (0..places.len()).map(part_name));
            return self.expr(
                &parse_quote_spanned!(generated(equals.span)=> { let #pattern = #right; #(#places = #names;)* }),
            );
        }
        let (Both { twin: mut value, syntax: value_syntax }, mut hoisted) = (self.expr(right)?, Hoisted::default());
        let hoists = indexes_by_itself(left);
        if hoists {
            value = hoisted.push(value);
        }
        let Both { twin, syntax } = self.place(left, hoists.then_some(&mut hoisted), None)?;
        Ok(Both {
            twin: hoisted.around(quote!(#twin #equals #value)),
            syntax: quote!(Expr::Assign(&#syntax, &#value_syntax)),
        })
    }

    pub(super) fn compound(&mut self, binary: &syn::ExprBinary, name: &str) -> syn::Result<Both> {
        let (operator, span) = (binary.op, binary.op.span());
        let takes_turns = order_may_show(&binary.left, &binary.right);
        self.repeats += usize::from(takes_turns);
        let Both { twin: place, syntax: place_syntax } = self.borrowed(&quote!(&mut), &binary.left)?;
        let Both { twin: value, syntax: value_syntax } = self.expr(&binary.right)?;
        self.repeats -= usize::from(takes_turns);
        let (id, run) = self.operator_slot(span, name, true, &quote!(_, _));
        let [left, right] = operand_names(&binary.left, &binary.right);
        let (site, hint) = (site(span), shift_hint(binary, &quote!(*#left), &right));
        let apply = quote_spanned!(generated(span)=> if false { loop {}; #hint *#left #operator #right } else { #run(#left, #right, #site) });

        let (twin, order) = if takes_turns {
            // Each side is written once, in a loop of two turns, and the types decide which has the first.
            let Slot { name: order, id } = self.slots.watch(span, quote!(Order<_>));
            let twin = quote_spanned! {generated(span)=> {
                let (mut #left, mut #right) = (::core::ptr::null_mut(), ::core::option::Option::None);
                for __rights_turn in #order.turns() {
                    if __rights_turn { #right = ::core::option::Option::Some(#value) } else { #left = ::core::ptr::from_mut(#place) }
                }
                let (#left, #right) = unsafe { (&mut *#left, #right.unwrap_unchecked()) };
                #order.follows((&::ambidex::__private::Operands(&*#left, &#right)).operand_order());
                #apply
            }};
            (twin, quote!(Some(#id)))
        } else {
            (quote_spanned!(generated(span)=> match (#value, #place) { (#right, #left) => #apply }), quote!(None))
        };
        let variant = format_ident!("{name}");
        Ok(Both { twin, syntax: quote!(Expr::Compound(#id, #order, Binary::#variant, &#place_syntax, &#value_syntax)) })
    }
}
