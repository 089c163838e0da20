//! Macros, `?` and a few methods, each rewritten into simpler Rust.

use super::expr::{bare, is_literal};
use super::format::Format;
use super::proofs::is_absolute;

use super::{Both, Rewriter, Slot, no_heap};
use crate::tokens::{generated, last_name, refuse};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Pat, Token, parse_quote_spanned};

/// `ambidex_language::abi::FAULT_VALUES`.
const MOST_VALUES_IN_A_FAULT: usize = 32;

/// What a method call is short for, if it has no twin or borrows a literal.
pub fn method(call: &syn::ExprMethodCall) -> Option<Expr> {
    let (syn::ExprMethodCall { receiver, method, args, .. }, span) = (call, generated(call.method.span()));
    if method == "iter" && matches!(bare(receiver), Expr::Array(_)) && is_literal(receiver) {
        return Some(parse_quote_spanned!(span=> (&#receiver).#method(#args)));
    }
    let Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(message), .. })) = args.first().filter(|_| method == "expect")
    else {
        return None;
    };
    let message = Format::escaped(&message.value());
    Some(unwrapped(&quote_spanned!(span=> #receiver.#method()), &quote_spanned!(span=> ::core::panic!(#message)), span))
}

/// An `Option`'s value, or else `none`.
fn unwrapped(option: &TokenStream, none: &TokenStream, span: Span) -> Expr {
    parse_quote_spanned! {span=>
        match #option { ::core::option::Option::Some(value) => value, ::core::option::Option::None => #none }
    }
}

impl Rewriter<'_> {
    pub(super) fn question_mark(&mut self, attempt: &syn::ExprTry) -> syn::Result<Both> {
        let span = generated(attempt.question_token.span);
        let none = quote_spanned!(span=> return ::core::option::Option::None);
        self.expr(&unwrapped(&attempt.expr.to_token_stream(), &none, span))
    }

    pub(super) fn macro_call(&mut self, call: &Macro) -> syn::Result<Both> {
        let both = self.standard_macro(call)?;
        self.prove_standard_macro(&call.path).map(|()| both)
    }

    fn standard_macro(&mut self, call: &Macro) -> syn::Result<Both> {
        let (name, span) = (last_name(&call.path), generated(call.path.span()));
        let arguments = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).map(Vec::from_iter);
        let plain: Expr = match name.as_str() {
            "cfg" | "line" => return Ok(self.constant(call)),
            "panic" => return self.panic(span, Format::parse(&arguments()?, "", "explicit panic")?),
            "unreachable" => {
                return self.panic(span, Format::headed(&arguments()?, "internal error: entered unreachable code")?);
            }
            "todo" => return self.panic(span, Format::headed(&arguments()?, "not yet implemented")?),
            "unimplemented" => return self.panic(span, Format::headed(&arguments()?, "not implemented")?),
            "print" | "println" | "eprint" | "eprintln" => {
                return self.print(span, Format::parse(&arguments()?, "", "")?, &name);
            }
            "dbg" => inspection(call, &arguments()?),
            "assert" | "assert_eq" | "assert_ne" => assertion(call, &name, &arguments()?)?,
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let check = assertion(call, name.trim_start_matches("debug_"), &arguments()?)?;
                parse_quote_spanned!(span=> if ::core::cfg!(debug_assertions) { #check })
            }
            "matches" => {
                let (value, pattern, guard) = matches_arguments.parse2(call.tokens.clone())?;
                parse_quote_spanned!(span=> match #value { #pattern #guard => true, _ => false })
            }
            // Only the rewriting of an assertion has it.
            "peek" if is_absolute(&call.path) => return self.compared(&call.parse_body()?),
            "vec" => return refuse(call, no_heap("a `Vec`")),
            _ => {
                return refuse(
                    &call.path,
                    format!("kernel code cannot see into `{name}!`: write a `#[device]` function instead"),
                );
            }
        };
        self.expr(&plain)
    }

    fn panic(&mut self, span: Span, format: Format) -> syn::Result<Both> {
        if let Some(&extra) = format.shown.get(MOST_VALUES_IN_A_FAULT) {
            return refuse(
                &format.values[extra],
                format!("a fault's message can show at most {MOST_VALUES_IN_A_FAULT} values"),
            );
        }
        let (([values, shown], syntax), Slot { name, id }, message) =
            (self.shown(&format, span)?, self.slots.site(span), format.message());
        Ok(Both {
            twin: quote_spanned!(span=> (match #values { __values => #name.panic(#message, #shown) })),
            syntax: quote!(Expr::Panic(#id, #message, #syntax)),
        })
    }

    fn print(&mut self, span: Span, mut format: Format, name: &str) -> syn::Result<Both> {
        let is_an_error = name.starts_with('e');
        if name.ends_with("ln") {
            format.push_text("\n");
        }
        let (([values, shown], syntax), message) = (self.shown(&format, span)?, format.message());
        Ok(Both {
            twin: quote_spanned!(span=> (match #values { __values => ::ambidex::__private::print(#message, #shown, #is_an_error) })),
            syntax: quote!(Expr::Print(#message, #syntax, #is_an_error)),
        })
    }

    /// A tuple that borrows the values, a slice of those in `__values` that the placeholders show, and the `Shown`.
    fn shown(&mut self, format: &Format, span: Span) -> syn::Result<([TokenStream; 2], TokenStream)> {
        let ((twins, syntax), order) = (self.list(&format.values)?, &format.shown);
        let positions = order.iter().copied().map(syn::Index::from);
        let twins = [quote!((#(&#twins,)*)), quote_spanned!(span=> &[#(&__values.#positions),*])];
        Ok((twins, quote!(Shown { values: #syntax, order: &[#(#order),*] })))
    }
}

/// `dbg!`, which shows each value with its place and its text, and passes it on.
fn inspection(call: &Macro, values: &[Expr]) -> Expr {
    let (span, start) = (generated(call.path.span()), call.path.span().start());
    let place = format!("[{}:{}:{}]", call.path.span().file(), start.line, start.column + 1);
    let each = values.iter().map(|value| {
        // Only the macro's own tokens keep their spacing.
        let written = if values.len() == 1 { call.tokens.to_string() } else { value.to_token_stream().to_string() };
        let text = format!("{} = {{:?}}", Format::escaped(&format!("{place} {}", written.trim_end_matches(','))));
        quote_spanned!(span=> match (#value,) { (value,) => { ::std::eprintln!(#text, value); value } })
    });
    let place = Format::escaped(&place);
    if values.is_empty() {
        parse_quote_spanned!(span=> ::std::eprintln!(#place))
    } else {
        parse_quote_spanned!(span=> (#(#each),*))
    }
}

fn matches_arguments(input: ParseStream) -> syn::Result<(Expr, Pat, Option<TokenStream>)> {
    let (value, _, pattern) = (input.parse()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|word| input.parse::<Expr>().map(|guard| quote!(#word #guard)))
        .transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}

fn assertion(call: &Macro, name: &str, arguments: &[Expr]) -> syn::Result<Expr> {
    let span = generated(call.path.span());
    match (name, arguments) {
        ("assert", [condition]) => {
            let message =
                Format::escaped(&format!("assertion failed: {}", call.tokens.to_string().trim_end_matches(',')));
            Ok(parse_quote_spanned!(span=> if (#condition) {} else { ::core::panic!(#message) }))
        }
        ("assert", [condition, message @ ..]) => {
            Ok(parse_quote_spanned!(span=> if (#condition) {} else { ::core::panic!(#(#message),*) }))
        }
        (_, [left, right, message @ ..]) => {
            let operator = if name == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
            let (own, values) = match message {
                [] => (None, &[][..]),
                [text, values @ ..] => (Some(syn::parse2::<syn::LitStr>(text.to_token_stream())?), values),
            };
            let detail = own.as_ref().map(|own| format!(": {}", own.value())).unwrap_or_default();
            let text = format!(
                "assertion `left {operator} right` failed{detail}\n  left: {{__left:?}}\n right: {{__right:?}}"
            );
            let text = syn::LitStr::new(&text, own.map_or(span, |own| own.span()));
            Ok(parse_quote_spanned! {span=>
                match (::ambidex::peek!(#left), ::ambidex::peek!(#right)) {
                    (left, right) => if left #operator right {} else { ::core::panic!(#text, #(#values,)* __left = left, __right = right) }
                }
            })
        }
        _ => refuse(call, "this assertion has too few arguments"),
    }
}
