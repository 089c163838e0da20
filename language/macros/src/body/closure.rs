//! Closures, their calls, and functions that are passed as closures.
//!
//! The twin of a closure is a closure, in the same function and with the same slots.

use super::call::PRIMITIVES;
use super::expr::{bare, variant};
use super::{Both, Rewriter, Slot, check_type};
use crate::signature::plain;
use crate::tokens::{generated, is_capitalized, refuse};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Pat, ReturnType, Type, parse_quote_spanned};

/// How many parameters the closure has that a built-in method takes at this position.
fn expected_parameters(method: &str, position: usize) -> Option<usize> {
    const OF_ONE: &str = "map map_err and_then filter filter_map take_while skip_while for_each any all find find_map \
        position min_by_key max_by_key is_some_and is_ok_and is_none_or partition_point binary_search_by from_fn";
    match (method, position) {
        ("fold", 1) | ("reduce" | "min_by" | "max_by", 0) => Some(2),
        ("map_or" | "map_or_else", 1) => Some(1),
        ("then_with" | "or_else" | "unwrap_or_else" | "map_or_else", 0) => Some(0),
        _ => (position == 0 && OF_ONE.split_whitespace().any(|name| name == method)).then_some(1),
    }
}

/// How many parameters a number's function has.
fn parameters_of(function: &str) -> usize {
    const OF_TWO: &str = "min max cmp partial_cmp total_cmp pow powi powf log hypot atan2 copysign abs_diff midpoint \
        div_ceil div_euclid rem_euclid rotate_left rotate_right next_multiple_of is_multiple_of";
    let is_arithmetic =
        ["wrapping_", "checked_", "saturating_", "overflowing_"].iter().any(|kind| function.starts_with(kind));
    match function {
        "clamp" | "mul_add" => 3,
        _ if is_arithmetic && !function.ends_with("_neg") && !function.ends_with("_abs") => 2,
        _ => 1 + usize::from(OF_TWO.split_whitespace().any(|name| name == function)),
    }
}

impl Rewriter<'_> {
    /// An argument of a call of this name. A function's path becomes a closure, where its parameters can be counted.
    pub(super) fn argument(&mut self, callee: &str, position: usize, argument: &Expr) -> syn::Result<Both> {
        let Expr::Path(path) = bare(argument) else { return self.expr(argument) };
        let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
        let (name, owner) = (names.next().expect("a path has a segment"), names.next());
        let expected = expected_parameters(callee, position);
        let count = match owner {
            _ if variant(&path.path).is_some_and(|name| name != "None") => Some(1),
            None if !self.scopes.alike(name).is_empty() => None,
            _ if is_capitalized(name) => None,
            Some(owner) if PRIMITIVES.iter().any(|it| owner == it) => {
                expected.or(Some(parameters_of(&name.to_string())))
            }
            _ => expected,
        };
        let Some(count) = count else { return self.expr(argument) };
        let span = generated(argument.span());
        let parameters: Vec<_> = (0..count).map(|at| format_ident!("__parameter{at}", span = span)).collect();
        self.expr(&parse_quote_spanned!(span=> |#(#parameters),*| #path(#(#parameters),*)))
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> syn::Result<Both> {
        let ExprClosure { lifetimes, capture, or1_token: open, or2_token: close, output, body, .. } = closure;
        if let Some(word) = closure.asyncness {
            return refuse(word, "kernel code cannot be `async`");
        }
        // A format string may name a variable too.
        let captures = self.scopes.named_in(&quote!(#body).to_string());
        let (mark, mut twins, mut syntaxes) = (self.scopes.mark(), Vec::new(), Vec::new());
        for input in &closure.inputs {
            let (pattern, ty) =
                if let Pat::Type(typed) = input { (&*typed.pat, Some(&typed.ty)) } else { (input, None) };
            ty.map_or(Ok(()), |ty| check_type(ty))?;
            let (Both { twin, syntax }, ty) = (self.pattern(pattern, false)?, ty.map(|ty| quote!(: #ty)));
            twins.push(quote!(#twin #ty));
            syntaxes.push(syntax);
        }
        let block = match &**body {
            Expr::Block(block) if block.label.is_none() => block.block.clone(),
            _ => parse_quote_spanned!(generated(body.span())=> { #body }),
        };
        let (outer_result, outer_labels) = (self.result.take(), self.scopes.enter_closure());
        self.repeats += 1;
        let Both { mut twin, mut syntax } = self.returning_block(&block)?;
        if let ReturnType::Type(_, ty) = output {
            check_type(ty)?;
            if matches!(plain(ty), Type::Reference(_)) {
                let line = super::line(ty.span());
                Both { twin, syntax } = self.typed(ty.span(), twin, |slot| {
                    quote!(Expr::Block(None, &[Statement { line: #line, action: Action::Yield(Expr::Coerce(#slot, &#syntax)) }]))
                });
            }
        }
        (self.result, self.repeats) = (outer_result, self.repeats - 1);
        self.scopes.leave_closure(outer_labels);
        self.scopes.leave(mark);
        let is_move = capture.is_some();
        Ok(Both {
            twin: quote_spanned!(generated(closure.span())=> #lifetimes #capture #open #(#twins),* #close #output { #twin }),
            syntax: quote!(Expr::Closure(&Closure {
                is_move: #is_move,
                captures: &[#(#captures),*],
                parameters: &[#(#syntaxes),*],
                body: #syntax,
            })),
        })
    }

    /// The slots tell what rustc coerced the arguments to, and for a parameter, the result.
    pub(super) fn invocation(&mut self, call: &syn::ExprCall) -> syn::Result<Both> {
        let name = if let Expr::Path(path) = bare(&call.func) { path.path.get_ident() } else { None };
        let Both { twin: callee, syntax: callee_syntax } =
            match name.and_then(|name| Some((name, self.scopes.resolve(name)?))) {
                Some((name, id)) => self.variable(name, &id, quote!(NoItem<_>)),
                None => self.expr(&call.func)?,
            };
        let (mut twins, mut syntaxes) = (Vec::new(), Vec::new());
        for argument in &call.args {
            let mut both = self.expr(argument)?;
            if !matches!(bare(argument), Expr::Closure(_) | Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_)) {
                both = self.coerced(argument.span(), both);
            }
            twins.push(both.twin);
            syntaxes.push(both.syntax);
        }
        let Slot { id, .. } = self.slots.site(call.paren_token.span.open());
        let both = Both {
            twin: quote_spanned!(call.paren_token.span.join()=> #callee(#(#twins),*)),
            syntax: quote!(Expr::Invoke(#id, &#callee_syntax, &[#(#syntaxes),*])),
        };
        Ok(if self.parameter_type(&call.func).is_some() { self.coerced(call.span(), both) } else { both })
    }

    fn coerced(&mut self, span: proc_macro2::Span, Both { twin, syntax }: Both) -> Both {
        self.typed(span, twin, |slot| quote!(Expr::Coerce(#slot, &#syntax)))
    }

    /// The type that the function declares for it, if it plainly is a parameter.
    pub(super) fn parameter_type(&self, expr: &Expr) -> Option<&Type> {
        let Expr::Path(path) = bare(expr) else { return None };
        let name = path.path.get_ident().filter(|name| !self.scopes.may_be_hidden(name))?;
        let [only] = self.scopes.alike(name)[..] else { return None };
        self.parameters.get(&only).copied()
    }
}
