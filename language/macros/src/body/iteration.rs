//! What a `for` loop walks. Iterators exist only there, so they are taken apart by their names.

use super::call::Called;
use super::expr::bare;
use super::{Both, Rewriter, Slot};
use crate::tokens::{generated, refuse};
use quote::{format_ident, quote, quote_spanned};
use syn::Expr;

/// Adapters that the standard library has and kernels do not.
const UNSUPPORTED: &str =
    "map filter filter_map flat_map flatten chain cycle take_while skip_while chunks chunks_mut windows";

/// Whether the expression starts from a range, `iter` or the like. A method of anything else is not an adapter.
fn is_iterator(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) if ["iter", "iter_mut", "into_iter"].iter().any(|name| call.method == name) => {
            call.args.is_empty()
        }
        Expr::MethodCall(call) => is_iterator(&call.receiver),
        _ => false,
    }
}

impl Rewriter<'_> {
    pub(super) fn iteration(&mut self, items: &Expr) -> syn::Result<Both> {
        let call = match bare(items) {
            Expr::Range(range) if range.end.is_none() => return refuse(range, "give this range an end, or use `loop`"),
            Expr::Range(range) => {
                let Both { twin, syntax } = self.range(range, &quote!())?;
                return Ok(Both { twin, syntax: quote!(Iteration::Range(#syntax)) });
            }
            Expr::MethodCall(call) => call,
            _ => return self.whole(items),
        };
        let (method, name) = (&call.method, call.method.to_string());
        let variant = match (name.as_str(), call.args.len()) {
            ("iter" | "iter_mut", 0) => {
                let Called { twin, syntax } = self.method_call(call)?;
                let twin = quote!(::core::iter::IntoIterator::into_iter(#twin));
                return Ok(Both { twin, syntax: quote!(Iteration::Borrowed(#syntax)) });
            }
            ("into_iter", 0) => return self.iteration(&call.receiver),
            _ if UNSUPPORTED.split(' ').any(|adaptor| adaptor == name) => {
                return refuse(
                    method,
                    format!("kernels do not have `{name}`: do this in the loop's body, or loop over indices"),
                );
            }
            _ if !is_iterator(&call.receiver) => return self.whole(items),
            ("rev", 0) => "Rev",
            ("enumerate", 0) => "Enumerate",
            ("copied", 0) => "Copied",
            ("cloned", 0) => {
                let Both { twin, syntax } = self.iteration(&call.receiver)?;
                let Slot { name, id } = self.slots.watch(method.span(), quote!(CloneOf<_>));
                let twin = quote_spanned!(generated(method.span())=> #name.cloned(#twin));
                return Ok(Both { twin, syntax: quote!(Iteration::Cloned(#id, &#syntax)) });
            }
            ("step_by", 1) => "StepBy",
            ("skip", 1) => "Skip",
            ("take", 1) => "Take",
            ("zip", 1) => "Zip",
            _ => return self.whole(items),
        };
        let (Both { twin: inner, syntax: inner_syntax }, mut slot) = (self.iteration(&call.receiver)?, None);
        let argument = call.args.first().map(|argument| match variant {
            "Zip" => self.iteration(argument).map(|Both { twin, syntax }| (twin, quote!(&#syntax))),
            "StepBy" => {
                let (Both { twin, syntax }, Slot { name, id }) = (self.expr(argument)?, self.slots.site(method.span()));
                slot = Some(quote!(#id,));
                Ok((quote_spanned!(generated(method.span())=> #name.step(#twin)), syntax))
            }
            _ => self.expr(argument).map(|Both { twin, syntax }| (twin, syntax)),
        });
        let ((twin, syntax), variant) = (argument.transpose()?.unzip(), format_ident!("{variant}"));
        Ok(Both {
            twin: quote!(#inner.#method(#twin)),
            syntax: quote!(Iteration::#variant(#slot &#inner_syntax, #syntax)),
        })
    }

    fn whole(&mut self, items: &Expr) -> syn::Result<Both> {
        let Both { twin, syntax } = self.expr(items)?;
        Ok(Both {
            twin: quote!(::core::iter::IntoIterator::into_iter(#twin)),
            syntax: quote!(Iteration::Into(#syntax)),
        })
    }
}
