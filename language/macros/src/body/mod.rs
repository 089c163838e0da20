//! Rewrites a function's body twice over: as its twin's code, and as syntax for the translator.

mod assign;
mod call;
mod control;
mod expr;
mod format;
mod iteration;
mod operator;
mod pattern;
mod place;
mod scope;
mod sugar;

use crate::signature::{Parameter, TwinSignature, with_views};
use crate::tokens::{generated, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use scope::Scopes;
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

struct Slot {
    name: Ident,
    id: usize,
}

struct Rewriter<'a> {
    signature: &'a TwinSignature,
    is_method: bool,
    /// Each slot's name, with the span of what it watches, and the type of its evidence.
    slots: Vec<(Ident, TokenStream)>,
    scopes: Scopes,
    /// Statements for the start of the innermost block, which fill the slots of constants in its patterns.
    pattern_constants: Vec<TokenStream>,
}

/// The function that runs the body on the host, or describes it.
pub fn twin(signature: &TwinSignature, name: &Ident, block: &Block, is_method: bool) -> TokenStream {
    let mut rewriter =
        Rewriter { signature, is_method, slots: Vec::new(), scopes: Scopes::default(), pattern_constants: Vec::new() };
    // With a body that cannot be rewritten the function still exists, so its callers have nothing more to report.
    let body = rewriter.function(block).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error loop {})
    });
    let head = signature.body_head(name);
    quote!(#head { #body })
}

impl Rewriter<'_> {
    fn function(&mut self, block: &Block) -> syn::Result<TokenStream> {
        refuse_conditions(block)?;
        let signature = self.signature;
        let (mut patterns, mut bindings, mut helds) = (Vec::new(), Vec::new(), Vec::new());
        let [arguments, result, gate, barriers] =
            ["__arguments", "__result", "__gate", "__barriers"].map(|name| Ident::new(name, Span::mixed_site()));
        for (position, Parameter { pattern, ty }) in signature.parameters.iter().enumerate() {
            let Both { twin, syntax } = self.pattern(pattern, false)?;
            let (held, position) =
                (format_ident!("__held{position}", span = Span::mixed_site()), syn::Index::from(position));
            bindings.push(quote!(let #twin = #held.laundered(#arguments.#position, #barriers);));
            patterns.push(syntax);
            helds.push((held, self::held(&gate, ty)));
        }
        let Both { twin, syntax } = self.function_body(block)?;

        let name = signature.original.ident.unraw().to_string();
        let (file, line) = (block.span().file(), line(signature.original.fn_token.span));
        let slots = self.slots.iter().map(|(name, evidence)| {
            let line = self::line(name.span());
            quote_spanned!(name.span()=> let #name = #gate.slot::<#evidence>(__FUNCTION, #line);)
        });
        let facts = self.slots.iter().map(|(name, _)| quote_spanned!(name.span()=> #name.fact()));
        let (result_shape, result_type) = (held(&gate, &signature.result), with_views(&signature.result));
        let (helds, held_values): (Vec<_>, Vec<_>) = helds.into_iter().unzip();
        let owner = self.is_method.then(|| quote!(Self,));
        let generics = signature.generics.type_params().map(|parameter| &parameter.ident);
        let (safety, opened) = (signature.original.unsafety, &signature.gate);
        Ok(quote! {
            use ::ambidex::__private::{Unmarked as __callee, methods::*};
            const __FUNCTION: &::ambidex::__private::syntax::Function = {
                use ::ambidex::__private::syntax::*;
                use ::core::option::Option::{None, Some};
                &Function {
                    name: #name,
                    file: #file,
                    line: #line,
                    checks_overflow: ::core::cfg!(debug_assertions),
                    parameters: &[#(#patterns),*],
                    body: #syntax,
                }
            };
            let #gate = #opened;
            #(let #helds = #held_values;)*
            #(#slots)*
            if !__RUN {
                return ::ambidex::__private::describe::<(#owner #(#generics,)*), _>(
                    __FUNCTION, || (), &[#(#helds.shape),*], #result_shape.shape, &[#(#facts),*],
                );
            }
            let ::core::option::Option::Some(#arguments) = #arguments else {
                return ::core::result::Result::Err(::core::option::Option::None);
            };
            let #barriers = false #(|| #helds.has_thread)*;
            #(#bindings)*
            let #result: #result_type = #safety { #twin };
            ::core::result::Result::Ok(#result)
        })
    }

    /// `evidence` is a type in `__private`, or `_` or `()`.
    fn slot(&mut self, watched: Span, evidence: TokenStream) -> Slot {
        let (id, span) = (self.slots.len(), generated(watched));
        let name = format_ident!("__slot{id}", span = span);
        let is_named = matches!(evidence.to_string().chars().next(), Some('A'..='Z'));
        self.slots.push((name.clone(), if is_named { quote!(::ambidex::__private::#evidence) } else { evidence }));
        Slot { name, id }
    }
}

fn held(gate: &Ident, ty: &Type) -> TokenStream {
    let ty = with_views(ty);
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
                Type::ImplTrait(_) => refuse(ty, "kernel code cannot use `impl Trait`: name a type parameter instead"),
                Type::TraitObject(_) => refuse(ty, "kernel code cannot use `dyn`: use a type parameter instead"),
                Type::BareFn(_) => refuse(ty, "kernel code cannot hold a function: use a `#[device]` trait instead"),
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
