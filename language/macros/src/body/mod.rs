//! Rewrites a function's body twice over: as its twin's code, and as syntax for the translator.

mod assign;
mod call;
mod chain;
mod closure;
mod constant;
mod control;
mod expr;
mod format;

mod operator;
mod pattern;
mod place;
mod proofs;
mod scope;
mod slots;
mod sugar;

pub use call::PRIMITIVES;

use crate::signature::{Parameter, TwinSignature, with_views};
use crate::tokens::{generated, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use proofs::Probes;
use quote::{format_ident, quote, quote_spanned};
use scope::Scopes;
use slots::{Slot, Slots};
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Type};

/// One piece of the body in both forms.
struct Both {
    twin: TokenStream,
    syntax: TokenStream,
}

struct Rewriter<'a> {
    signature: &'a TwinSignature,
    is_method: bool,
    /// Whether the code in hand may read a `static mut`.
    is_unsafe: bool,
    /// How many loops, closures and guards the code in hand is in.
    repeats: usize,
    /// The type that `return` gives, unless it is a closure's.
    result: Option<&'a Type>,
    /// Each parameter that is a plain name, by its variable.
    parameters: HashMap<usize, &'a Type>,
    slots: Slots,
    scopes: Scopes,
    /// Code that never runs, to go before the statement in hand.
    preamble: Vec<TokenStream>,
    /// The name that each free function is imported by.
    callees: Vec<Ident>,
    probes: Probes,
    /// The twins of the methods and associated functions that it calls.
    called_twins: BTreeSet<String>,
    /// The proofs that hold for the whole function.
    proved: HashSet<String>,
    /// The methods that have been asked about, by their variable and their text, each with its slot for the scope.
    asked: HashMap<(usize, String), usize>,
    /// By their text.
    generic_constants: HashMap<String, Slot>,
    free_variables: Vec<Ident>,
}

/// The function that runs the body on the host, or describes it.
pub fn twin(signature: &TwinSignature, name: &Ident, block: &Block, is_method: bool) -> TokenStream {
    twin_after(&quote!(), signature, name, block, is_method)
}

/// As [`twin`], with `proof` as its first statement.
pub fn twin_after(
    proof: &TokenStream,
    signature: &TwinSignature,
    name: &Ident,
    block: &Block,
    is_method: bool,
) -> TokenStream {
    let (head, body) = (signature.body_head(name), Rewriter::new(signature, is_method).function_or_error(block));
    quote!(#head { #proof #body })
}

/// The twin as a closure, whose types are inferred. Its description has no shapes for its parameters and its result.
pub fn twin_closure(signature: &TwinSignature, block: &Block) -> TokenStream {
    let [path, arguments] = ["__path", "__arguments"].map(|name| Ident::new(name, Span::mixed_site()));
    let body = Rewriter::new(signature, true).function_or_error(block);
    quote!(move |#path, #arguments| unsafe { #body })
}

/// The lowercase names that the body takes a value from, and that it does not bind.
pub fn free_variables(signature: &TwinSignature, block: &Block) -> syn::Result<Vec<Ident>> {
    let mut rewriter = Rewriter::new(signature, true);
    rewriter.function(block)?;
    Ok(rewriter.free_variables)
}

impl<'a> Rewriter<'a> {
    fn new(signature: &'a TwinSignature, is_method: bool) -> Self {
        Self {
            signature,
            is_method,
            is_unsafe: signature.original.unsafety.is_some(),
            repeats: 0,
            result: Some(&signature.result),
            parameters: HashMap::new(),
            slots: Slots::new(signature.gate.is_some()),
            scopes: Scopes::default(),
            preamble: Vec::new(),
            callees: Vec::new(),
            probes: Probes::default(),
            called_twins: BTreeSet::new(),
            proved: HashSet::new(),
            asked: HashMap::new(),
            generic_constants: HashMap::new(),
            free_variables: Vec::new(),
        }
    }

    /// With a body that cannot be rewritten the function still exists, so its callers have nothing more to report.
    fn function_or_error(mut self, block: &Block) -> TokenStream {
        self.function(block).unwrap_or_else(|error| {
            let error = error.into_compile_error();
            quote!(#error loop {})
        })
    }

    fn function(&mut self, block: &Block) -> syn::Result<TokenStream> {
        refuse_conditions(block)?;
        let signature = self.signature;
        let (mut patterns, mut bindings, mut helds) = (Vec::new(), Vec::new(), Vec::new());
        let [path, arguments, result, barriers] =
            ["__path", "__arguments", "__result", "__barriers"].map(|name| Ident::new(name, Span::mixed_site()));
        let (gate, frame) = (slots::gate(Span::call_site()), slots::frame(Span::call_site()));
        for (position, Parameter { pattern, ty }) in signature.parameters.iter().enumerate() {
            let Both { twin, syntax } = self.pattern(pattern, false)?;
            if let syn::Pat::Ident(name) = pattern {
                self.parameters.extend(self.scopes.alike(&name.ident).last().map(|&id| (id, ty)));
            }
            let (held, position) =
                (format_ident!("__held{position}", span = Span::mixed_site()), syn::Index::from(position));
            bindings.push(quote!(let #twin = #held.laundered(#arguments.#position, #barriers);));
            patterns.push(syntax);
            helds.push((held, self::held(&gate, ty, signature)));
        }
        let preamble = std::mem::take(&mut self.preamble);
        let Both { twin, syntax } = self.returning_block(block)?;

        let name = signature.original.ident.unraw().to_string();
        let (file, line) = (block.span().file(), line(signature.original.fn_token.span));
        let checks_overflow =
            crate::compiler::checks_overflow().map_or(quote!(::core::cfg!(debug_assertions)), |flag| quote!(#flag));
        let (watches, facts, probes) = (self.slots.declaration(0), self.slots.facts(), self.probe_modules());
        let (lines, watched, resolver) = (self.slots.lines(), self.slots.watched(), self.scopes.resolver());
        let (result_shape, result_type) = (held(&gate, &signature.result, signature), with_views(&signature.result));
        let ((helds, held_values), opened): ((Vec<_>, Vec<_>), _) = (helds.into_iter().unzip(), signature.gate());
        let callees = &self.callees;
        // The facts come last, so that rustc is not kept waiting for their types all through the body.
        Ok(quote! {
            use ::ambidex::__private::{#(Unmarked as #callees,)* methods::*};
            #probes
            #resolver
            const __FUNCTION: &::ambidex::__private::syntax::Function = {
                use ::ambidex::__private::syntax::*;
                use ::core::option::Option::{None, Some};
                &Function {
                    name: #name,
                    file: #file,
                    line: #line,
                    module: ::core::module_path!(),
                    checks_overflow: #checks_overflow,
                    is_of_the_library: is_of_the_library(::core::module_path!()),
                    slot_lines: &[#(#lines),*],
                    watched: &[#(#watched),*],
                    parameters: &[#(#patterns),*],
                    body: #syntax,
                }
            };
            let #gate = #opened;
            let #frame = #gate.pass(::ambidex::__private::Frame::enter(__FUNCTION, #path));
            #(let #helds = #held_values;)*
            #watches
            if let ::core::option::Option::Some(#arguments) = #arguments {
                #(#preamble)*
                let #barriers = false #(|| #helds.has_thread)*;
                #(#bindings)*
                let #result: #result_type = #twin;
                return ::core::result::Result::Ok(#result);
            }
            ::core::result::Result::Err(
                ::ambidex::__private::describe(#frame, || (), &[#(#helds.shape),*], #result_shape.shape, &#facts),
            )
        })
    }
}

fn held(gate: &Ident, ty: &Type, signature: &TwinSignature) -> TokenStream {
    let ty = match ty {
        Type::Infer(_) => syn::parse_quote!(()),
        _ if signature.is_opaque(ty) => syn::parse_quote!(::ambidex::__private::OpaqueValue),
        _ => with_views(ty),
    };
    quote_spanned!(generated(ty.span())=> #gate.held::<#ty>())
}

fn line(span: Span) -> u32 {
    span.start().line as u32
}

/// Nothing has expanded them yet, so the twin could not know what they leave in.
fn refuse_conditions(block: &Block) -> syn::Result<()> {
    struct Finder<'a>(Option<&'a syn::Attribute>);
    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
            self.0 = self.0.or(attribute.path().is_ident("cfg").then_some(attribute));
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut finder = Finder(None);
    finder.visit_block(block);
    finder.0.map_or(Ok(()), |condition| {
        refuse(condition, "kernel code cannot have `#[cfg]` inside a function: use `if cfg!(...)`")
    })
}

/// Refuses what no kernel can hold, in better words than a missing trait would.
pub fn check_type(ty: &Type) -> syn::Result<()> {
    struct Check(syn::Result<()>);
    impl Visit<'_> for Check {
        fn visit_type(&mut self, ty: &Type) {
            let verdict = match ty {
                Type::Path(path) => check_path(&path.path),
                Type::ImplTrait(_) => refuse(
                    ty,
                    "in kernel code, `impl Trait` can only be a parameter's `impl Fn` or `impl Iterator`: name a type parameter instead",
                ),
                Type::TraitObject(_) => refuse(ty, "kernel code cannot use `dyn`: use a type parameter instead"),
                Type::BareFn(_) => refuse(ty, "kernel code cannot hold a function pointer: take an `impl Fn` instead"),
                Type::Ptr(_) => refuse(ty, "kernel code cannot hold a raw pointer: use a slice or a reference"),
                _ => Ok(()),
            };
            match verdict {
                Ok(()) => syn::visit::visit_type(self, ty),
                Err(_) if self.0.is_err() => {}
                Err(error) => self.0 = Err(error),
            }
        }
    }
    let mut check = Check(Ok(()));
    check.visit_type(ty);
    check.0
}

fn check_path(path: &syn::Path) -> syn::Result<()> {
    if let Some(first) =
        path.segments.first().filter(|first| ["u128", "i128", "char", "str"].iter().any(|name| first.ident == name))
    {
        return refuse(first, format!("kernels have no `{}`: use integers of up to 64 bits", first.ident));
    }
    let allocates = |segment: &&syn::PathSegment| ["Vec", "String", "HashMap"].iter().any(|name| segment.ident == name);
    match path.segments.iter().find(allocates) {
        Some(segment) => refuse(&segment.ident, no_heap(&format!("a `{}`", segment.ident))),
        None => Ok(()),
    }
}

fn no_heap(what: &str) -> String {
    format!("a kernel cannot allocate, so it cannot use {what}: use an array, or a slice parameter")
}

/// Removes `#[unroll]`, which only the twin understands.
pub struct StripHints;

impl VisitMut for StripHints {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(|attribute| !attribute.path().is_ident("unroll"));
    }
}

pub fn strip_hints(block: &mut Block) {
    StripHints.visit_block_mut(block);
}
