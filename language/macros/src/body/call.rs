//! Calls. Each goes to the callee's twin, with a slot as its last argument.

use super::expr::{bare, constructor, variant};
use super::place::{Hoisted, indexes_by_itself, may_write, plainly_writes, reads_indexed};
use super::proofs::Proved;
use super::slots::site;
use super::{Both, Rewriter, Slot, check_path};
use crate::compiler::knows_crate;
use crate::tokens::{generated, idents, is_capitalized, refuse, twin_function, twin_method};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprPath};

pub const PRIMITIVES: [&str; 15] =
    ["bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f16", "bf16", "f32", "f64"];

/// `receiver` is a variant of `Receiver`.
fn called(twin: TokenStream, name: &str, arguments: &[TokenStream], receiver: &TokenStream, proved: &Proved) -> Both {
    let Proved { slot, proofs, .. } = proved;
    let syntax = quote! {
        Expr::Call(&Call { slot: #slot, name: #name, arguments: &[#(#arguments),*], receiver: Receiver::#receiver, proofs: &[#(#proofs),*] })
    };
    Both { twin, syntax }
}

impl Rewriter<'_> {
    pub(super) fn call(&mut self, call: &syn::ExprCall) -> syn::Result<Both> {
        let callee = match bare(&call.func) {
            Expr::Path(callee) if callee.path.get_ident().is_none_or(|name| !self.scopes.is_a_variable(name)) => callee,
            _ => return self.invocation(call),
        };
        check_path(&callee.path)?;
        let mut names = callee.path.segments.iter().rev().map(|segment| &segment.ident);
        let (name, owner) = (names.next().expect("a path has a segment"), names.next());
        if let (Some(variant), 1) = (variant(&callee.path), call.args.len()) {
            self.prove_variant(&callee.path, variant);
            let Both { twin, syntax } = self.expr(&call.args[0])?;
            return Ok(self.typed(
                call.span(),
                quote!(#callee(#twin)),
                |slot| quote!(Expr::Variant(#slot, Variant::#variant, Some(&#syntax))),
            ));
        }
        if is_capitalized(name) {
            return self.tuple_struct(callee, call);
        }
        let is_associated = callee.qself.is_some()
            || owner
                .is_some_and(|owner| is_capitalized(owner) || PRIMITIVES.iter().any(|primitive| owner == primitive));
        let mut text = name.unraw().to_string();
        let mut is_standard = false;
        let function = match (owner.map(Ident::to_string).as_deref(), text.as_str()) {
            (_, "default") if is_associated && call.args.is_empty() => return Ok(self.default(callee)),
            // A function of the user's with such a name must then be `const`, and so cannot read what changes.
            (None | Some("mem"), "size_of" | "align_of") if call.args.is_empty() => {
                return Ok(self.constant(&quote_spanned!(call.span()=> const { #call })));
            }
            (Some("Box"), "new") => return refuse(callee, super::no_heap("a `Box`")),
            (Some(module @ "mem"), "swap" | "replace" | "take") | (Some(module @ "array"), "from_fn") => {
                let (module, generics) = (format_ident!("{module}"), without_generics(callee).1);
                (text, is_standard) = (format!("std::{text}"), true);
                self.standard(
                    callee,
                    &quote!(::core::#module),
                    &quote!(::ambidex::__private::standard_functions::#name #generics),
                )
            }
            (Some("cmp"), "min" | "max") => {
                is_standard = true;
                let twin = twin_method(name);
                self.standard(callee, &quote!(::core::cmp), &quote!(::ambidex::__private::NumberMethods::#twin))
            }
            _ if is_associated => {
                self.called_twins.insert(twin_method(name).to_string());
                associated_twin(callee)
            }
            (None, _) if !self.is_method && *name == self.signature.original.ident => {
                return refuse(
                    call,
                    "kernel code cannot recurse: use a loop, with an array for a stack if it needs one",
                );
            }
            _ => self.free_twin(callee, call.args.len()),
        };
        let arguments =
            call.args.iter().enumerate().map(|(at, argument)| self.argument(&name.to_string(), at, argument));
        let arguments = arguments.map(|both| both.map(|Both { twin, syntax }| (twin, syntax)));
        let (arguments, syntax): (Vec<_>, Vec<_>) = arguments.collect::<syn::Result<_>>()?;
        let proved = match is_standard {
            true => self.proved_already(name.span()),
            false => self.prove_path(callee, name, arguments.len(), is_associated),
        };
        let slot = &proved.argument;
        let twin = quote_spanned!(call.paren_token.span.join()=> #function(#(#arguments,)* #slot));
        Ok(called(twin, &text, &syntax, &quote!(Absent), &proved))
    }

    /// The twin of a function in the standard library's `module`, which `callee` must really be.
    fn standard(&mut self, callee: &ExprPath, module: &TokenStream, twin: &TokenStream) -> TokenStream {
        let (path, name) = (without_generics(callee).0, callee.path.segments.last().map(|last| &last.ident));
        let generics =
            if name.is_some_and(|name| name == "from_fn") { quote!(u8, 1, fn(usize) -> u8) } else { quote!(u8) };
        self.prove(quote!(::ambidex::__private::is_the_standard_one(#module::#name::<#generics>, #path::<#generics>);));
        twin.clone()
    }

    /// The twin hangs on the type that `#[device]` declares beside the function. Where there is no such type, the `use`
    /// leaves in sight the function's own import of that name, whose twins are errors that say what to do.
    ///
    /// The `use` goes before the statement. If the callee were a block, rustc would not infer a closure's parameters.
    fn free_twin(&mut self, callee: &ExprPath, arguments: usize) -> TokenStream {
        let (function, generics) = without_generics(callee);
        let (twin, span) = (twin_function(arguments, name_span(&function)), generated(name_span(&function)));
        if function.get_ident().is_some_and(|name| knows_crate(&name.to_string())) {
            return quote_spanned!(span=> #function::#twin #generics);
        }
        let alias = format_ident!("__callee{}", self.callees.len(), span = span);
        self.preamble.push(quote_spanned!(span=> use #function as #alias;));
        self.callees.push(alias.clone());
        quote_spanned!(span=> #alias::#twin #generics)
    }

    fn tuple_struct(&mut self, callee: &ExprPath, call: &syn::ExprCall) -> syn::Result<Both> {
        let (mut twins, mut fields) = (Vec::new(), Vec::new());
        for (position, value) in call.args.iter().enumerate() {
            let (Both { twin, syntax }, name) = (self.expr(value)?, position.to_string());
            twins.push(twin);
            fields.push(quote!((#name, #syntax)));
        }
        let Slot { name, id } = self.slots.watch(callee.span(), quote!(Typed<_>));
        self.prove_constructor(&callee.path, &name);
        let constructor = constructor(&callee.path);
        Ok(Both {
            twin: quote_spanned!(generated(callee.span())=> #name.typed(#callee(#(#twins),*))),
            syntax: quote!(Expr::Struct(#id, #constructor, &[#(#fields),*], None)),
        })
    }

    /// The host evaluates it, whichever function it is.
    fn default(&mut self, callee: &ExprPath) -> Both {
        let (Slot { name, id }, site) = (self.slots.watch(callee.span(), quote!(DefaultOf<_>)), site(callee.span()));
        Both {
            twin: quote_spanned!(generated(callee.span())=> #name.default(#callee, #site)),
            syntax: quote!(Expr::Constant(#id)),
        }
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> syn::Result<Both> {
        // `x[i].update(x[j])` borrows in two phases, which the twin's indexing cannot, so the arguments up to the last
        // such go first. Where they change `x`, the receiver can only be a copy, which must be made before them.
        let last_reader =
            call.args.iter().rposition(|argument| !is_a_closure(argument) && reads_indexed(&call.receiver, argument));
        let early = last_reader
            .filter(|_| !call.args.iter().any(|argument| plainly_writes(argument, &call.receiver)))
            .map_or(0, |last| last + 1);
        let (mut hoisted, mut likeness) = (Hoisted::default(), TokenStream::new());
        let hoists_any = indexes_by_itself(&call.receiver) || early > 0;
        let Both { twin: receiver, syntax } =
            self.place(&call.receiver, hoists_any.then_some(&mut hoisted), Some(&mut likeness))?;
        let (mut arguments, mut syntaxes) = (Vec::new(), vec![syntax]);
        for (position, argument) in call.args.iter().enumerate() {
            let Both { twin, syntax } = self.argument(&call.method.to_string(), position, argument)?;
            // A variable that nothing changes meanwhile stays, so that a `&mut` in it is reborrowed and not moved.
            let stays = matches!(bare(argument), Expr::Path(_))
                && !call
                    .args
                    .iter()
                    .any(|other| may_write(other) && idents(argument).iter().all(|name| idents(other).contains(name)));
            arguments.push(if position < early && !stays && !is_a_closure(argument) {
                hoisted.push(twin)
            } else {
                twin
            });
            syntaxes.push(syntax);
        }
        let proved = self.prove_method(call, &likeness);
        self.called_twins.insert(twin_method(&call.method).to_string());
        let (method, generics, slot) = (twin_method(&call.method), &call.turbofish, &proved.argument);
        let twin = quote_spanned!(call.paren_token.span.join()=> #receiver.#method #generics(#(#arguments,)* #slot));
        let (name, order) = (call.method.unraw().to_string(), if early > 0 { quote!(Last) } else { quote!(First) });
        Ok(called(hoisted.around(twin), &name, &syntaxes, &order, &proved))
    }
}

/// It must be written where it is passed, for rustc to infer its parameters.
fn is_a_closure(argument: &Expr) -> bool {
    matches!(bare(argument), Expr::Closure(_))
}

fn without_generics(callee: &ExprPath) -> (syn::Path, Option<syn::PathArguments>) {
    let mut path = callee.path.clone();
    let generics = path.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
    (path, generics)
}

fn associated_twin(callee: &ExprPath) -> TokenStream {
    let mut twin = callee.clone();
    twin.path.segments.iter_mut().next_back().into_iter().for_each(|last| last.ident = twin_method(&last.ident));
    quote!(#twin)
}

fn name_span(path: &syn::Path) -> Span {
    path.segments.last().map_or(path.span(), |last| last.ident.span())
}
