//! Assignments, in Rust's order of evaluation.

use super::expr::bare;
use super::operator::operand_names;
use super::place::{Hoisted, anatomy, indexes_by_itself, may_write};
use super::{Both, Rewriter, Slot};
use crate::tokens::{generated, idents, refuse};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

/// Whether finding the place and computing the value could change each other.
fn order_may_show(place: &Expr, value: &Expr) -> bool {
    let (_, indices) = anatomy(place);
    let shares_a_name = |index: &Expr| idents(index).iter().any(|name| idents(value).contains(name));
    may_write(place) || (may_write(value) && indices.into_iter().any(shares_a_name))
}

impl Rewriter<'_> {
    pub(super) fn assignment(&mut self, assignment: &syn::ExprAssign) -> syn::Result<Both> {
        let Both { twin: mut value, syntax: value_syntax } = self.expr(&assignment.right)?;
        let mut hoisted = Hoisted::default();
        let Both { twin, syntax } = if indexes_by_itself(&assignment.left) {
            value = hoisted.push(value);
            self.place(&assignment.left, Some(&mut hoisted))?
        } else {
            self.assignee(&assignment.left)?
        };
        let equals = assignment.eq_token;
        Ok(Both {
            twin: hoisted.around(quote!(#twin #equals #value)),
            syntax: quote!(Expr::Assign(&#syntax, &#value_syntax)),
        })
    }

    fn assignee(&mut self, target: &Expr) -> syn::Result<Both> {
        let (Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })) = bare(target)
        else {
            return match bare(target) {
                Expr::Infer(_) => Ok(Both { twin: quote!(_), syntax: quote!(Expr::Discard) }),
                Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
                    refuse(target, "a kernel cannot assign to this pattern: take the value apart with `let`")
                }
                _ => self.place(target, None),
            };
        };
        let parts = elems.iter().map(|part| self.assignee(part).map(|both| (both.twin, both.syntax)));
        let (twins, syntax): (Vec<_>, Vec<_>) = parts.collect::<syn::Result<_>>()?;
        Ok(match bare(target) {
            Expr::Tuple(_) => Both { twin: quote!((#(#twins,)*)), syntax: quote!(Expr::Tuple(&[#(#syntax),*])) },
            _ => Both { twin: quote!([#(#twins),*]), syntax: quote!(Expr::Array(&[#(#syntax),*])) },
        })
    }

    pub(super) fn compound(&mut self, binary: &syn::ExprBinary, name: &str) -> syn::Result<Both> {
        let (operator, span) = (binary.op, binary.op.span());
        let Both { twin: place, syntax: place_syntax } = self.borrowed(&quote!(&mut), &binary.left)?;
        let Both { twin: value, syntax: value_syntax } = self.expr(&binary.right)?;
        let (id, run) = self.operator_slot(span, name, true, &quote!(_, _));
        let [left, right] = operand_names(&binary.left, &binary.right);
        let apply = quote_spanned!(generated(span)=> if false { *#left #operator #right } else { #run(#left, #right) });

        let (twin, order) = if order_may_show(&binary.left, &binary.right) {
            // Each side is written once, in a loop of two turns, and the types decide which has the first.
            let Slot { name: order, id } = self.slot(span, quote!(Order<_>));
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
