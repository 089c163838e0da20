//! Turns very long chains of operators, or of `else if`, into statements.
//!
//! They are flat to their author, but each link nests the twin a level deeper, and rustc's time grows with the square.

use super::expr::bare;
use super::operator::is_compound;
use crate::tokens::generated;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprIf};

/// The longest that is left as it is.
const LONGEST: usize = 32;

pub fn operators(last: &ExprBinary) -> Option<syn::Result<Expr>> {
    let links = std::iter::successors(Some(last), |link| match bare(&link.left) {
        Expr::Binary(earlier) if !is_compound(earlier.op) => Some(earlier),
        _ => None,
    });
    let mut links: Vec<_> = links.collect();
    if links.len() <= LONGEST {
        return None;
    }
    links.reverse();
    let (span, mut statements) = (generated(last.op.span()), Vec::new());
    let mut value = links[0].left.to_token_stream();
    for run in links.chunks(LONGEST / 4) {
        let run =
            run.iter().fold(value, |left, ExprBinary { op, right, .. }| quote_spanned!(span=> (#left) #op (#right)));
        statements.push(quote_spanned!(span=> let __so_far = #run;));
        value = quote_spanned!(span=> __so_far);
    }
    Some(syn::parse2(quote_spanned!(span=> { #(#statements)* #value })))
}

pub fn branches(first: &ExprIf) -> Option<syn::Result<Expr>> {
    let links = std::iter::successors(Some(first), |link| match link.else_branch.as_ref().map(|(_, rest)| &**rest) {
        Some(Expr::If(later)) => Some(later),
        _ => None,
    });
    let links: Vec<_> = links.collect();
    if links.len() <= LONGEST {
        return None;
    }
    let label = syn::Lifetime::new("'__chain", generated(first.if_token.span));
    let tests = links.iter().map(|ExprIf { if_token, cond, then_branch, .. }| {
        quote_spanned!(generated(if_token.span)=> #if_token #cond { break #label (#then_branch); })
    });
    let otherwise = links[links.len() - 1].else_branch.as_ref().map(|(_, block)| block);
    Some(syn::parse2(quote!(#label: { #(#tests)* #otherwise })))
}
