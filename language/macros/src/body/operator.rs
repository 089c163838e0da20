//! Operators. The twin keeps the user's operator in a branch that never runs, since only the real one lets rustc infer
//! a literal's type through it. The other branch calls the twin that faults in place of panicking.

use super::expr::{bare, literal};
use super::slots::site;
use super::{Both, Rewriter, Slot};
use crate::tokens::generated;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

/// The operator's name in the syntax, which for arithmetic is its trait's, and whether it assigns.
fn classify(operator: BinOp) -> (&'static str, bool) {
    macro_rules! table {
        ($($plain:ident $($compound:ident)?),*) => {
            match operator {
                $(BinOp::$plain(_) => (stringify!($plain), false), $(BinOp::$compound(_) => (stringify!($plain), true),)?)*
                _ => unreachable!("Rust has no other binary operator"),
            }
        };
    }
    table!(
        Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign, BitAnd BitAndAssign,
        BitOr BitOrAssign, BitXor BitXorAssign, Shl ShlAssign, Shr ShrAssign, Eq, Ne, Lt, Le, Gt, Ge, And, Or
    )
}

pub fn is_compound(operator: BinOp) -> bool {
    classify(operator).1
}

/// Names for two operands, placed where they stand so that an error points at them.
pub fn operand_names(left: &Expr, right: &Expr) -> [Ident; 2] {
    [Ident::new("__left", generated(left.span())), Ident::new("__right", generated(right.span()))]
}

/// Tells rustc early what type a shift's amount has, if that is a literal with no suffix.
pub fn shift_hint(binary: &syn::ExprBinary, left: &TokenStream, right: &Ident) -> Option<TokenStream> {
    let is_open = matches!(bare(&binary.right), Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) if int.suffix().is_empty());
    (is_open && matches!(classify(binary.op).0, "Shl" | "Shr"))
        .then(|| quote_spanned!(right.span()=> (&::ambidex::__private::Operands(&#left, &0_i32)).shifts_by(#right);))
}

impl Rewriter<'_> {
    /// The slot for an operator of this trait, and the path to its twin.
    pub(super) fn operator_slot(
        &mut self,
        span: proc_macro2::Span,
        name: &str,
        assigns: bool,
        operands: &TokenStream,
    ) -> (usize, TokenStream) {
        let (suffix, method_suffix) = if assigns { ("Assign", "_assign") } else { ("", "") };
        let evidence = format_ident!("{name}{suffix}Of");
        let Slot { name: slot, id } = self.slots.watch(span, quote!(#evidence<#operands>));
        let method = format_ident!("twin_{}{method_suffix}", name.to_lowercase(), span = generated(span));
        (id, quote!(#slot.#method))
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> syn::Result<Both> {
        let (Both { twin, syntax }, operator) = (self.expr(&unary.expr)?, unary.op);
        let name = if matches!(operator, UnOp::Neg(_)) { "Neg" } else { "Not" };
        let (id, run) = self.operator_slot(operator.span(), name, false, &quote!(_));
        let ([operand, _], name) = (operand_names(&unary.expr, &unary.expr), format_ident!("{name}"));
        let site = site(operator.span());
        Ok(Both {
            twin: quote_spanned! {generated(operator.span())=>
                match (#twin,) { (#operand,) => if false { loop {}; #operator #operand } else { #run(#operand, #site) } }
            },
            syntax: quote!(Expr::Unary(#id, Unary::#name, &#syntax)),
        })
    }

    /// An operand that is not moved.
    pub(super) fn compared(&mut self, operand: &Expr) -> syn::Result<Both> {
        let Both { twin, syntax } = self.expr(operand)?;
        let is_a_place = matches!(
            bare(operand),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. })
        );
        Ok(Both {
            twin: if is_a_place {
                quote_spanned!(generated(operand.span())=> ::ambidex::__private::peek(&#twin))
            } else {
                twin
            },
            syntax,
        })
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> syn::Result<Both> {
        let (operator, (name, assigns)) = (binary.op, classify(binary.op));
        if assigns {
            return self.compound(binary, name);
        }
        // Rust borrows what it compares. A literal's partner is a number.
        let borrows = matches!(name, "Eq" | "Ne" | "Lt" | "Le" | "Gt" | "Ge")
            && [&binary.left, &binary.right].iter().all(|side| literal(side).is_none());
        let mut operand = |side| if borrows { self.compared(side) } else { self.expr(side) };
        let Both { twin: first, syntax: left_syntax } = operand(&binary.left)?;
        let Both { twin: second, syntax: right_syntax } = operand(&binary.right)?;
        let ([left, right], variant, span) =
            (operand_names(&binary.left, &binary.right), format_ident!("{name}"), operator.span());
        let (id, result) = match name {
            "And" | "Or" => {
                return Ok(Both {
                    twin: quote!(#first #operator #second),
                    syntax: quote!(Expr::#variant(&#left_syntax, &#right_syntax)),
                });
            }
            "Eq" | "Ne" | "Lt" | "Le" | "Gt" | "Ge" => {
                let evidence =
                    if matches!(name, "Eq" | "Ne") { quote!(EqualityOf<_, _>) } else { quote!(OrderOf<_, _>) };
                let (Slot { name: slot, id }, not, site) =
                    (self.slots.watch(span, evidence), (name == "Ne").then(|| quote!(!)), site(span));
                let method = format_ident!("twin_{}", name.replace("Ne", "Eq").to_lowercase(), span = generated(span));
                (
                    id,
                    quote_spanned!(generated(span)=> if false { loop {} #left #operator #right } else { #not #slot.#method(#left, #right, #site) }),
                )
            }
            _ => {
                let (id, run) = self.operator_slot(span, name, false, &quote!(_, _));
                let (site, hint) = (site(span), shift_hint(binary, &quote!(#left), &right));
                (
                    id,
                    quote_spanned!(generated(span)=> if false { loop {} #hint #left #operator #right } else { #run(#left, #right, #site) }),
                )
            }
        };
        Ok(Both {
            twin: quote_spanned!(generated(span)=> match (#first, #second) { (#left, #right) => #result }),
            syntax: quote!(Expr::Binary(#id, Binary::#variant, &#left_syntax, &#right_syntax)),
        })
    }
}
