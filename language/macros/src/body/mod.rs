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

use crate::signature::{Parameter, TwinSignature, is_named, plain, with_views};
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
        let signature = self.signature;
        let has_barriers = signature.parameters.iter().any(|parameter| is_named(&parameter.ty, "Thread"));
        let (mut patterns, mut bindings, mut shapes) = (Vec::new(), Vec::new(), Vec::new());
        let [arguments, result, gate] =
            ["__arguments", "__result", "__gate"].map(|name| Ident::new(name, Span::mixed_site()));
        for (position, Parameter { pattern, ty }) in signature.parameters.iter().enumerate() {
            let Both { twin, syntax } = self.pattern(pattern, false)?;
            let position = syn::Index::from(position);
            let is_plain_reference =
                matches!(plain(ty), Type::Reference(_)) && crate::signature::as_slice(ty).is_none();
            let launder = (has_barriers && is_plain_reference).then(|| quote!(::ambidex::__private::launder));
            bindings.push(quote!(let #twin = #launder(#gate.pass(#arguments.#position));));
            patterns.push(syntax);
            shapes.push(shape(&gate, ty));
        }
        let Both { twin, syntax } = self.function_body(block)?;

        let name = signature.original.ident.unraw().to_string();
        let (file, line) = (block.span().file(), line(signature.original.fn_token.span));
        let slots = self.slots.iter().map(|(name, evidence)| {
            let line = self::line(name.span());
            quote_spanned!(name.span()=> let #name = #gate.slot::<#evidence>(__FUNCTION, #line);)
        });
        let facts = self.slots.iter().map(|(name, _)| quote_spanned!(name.span()=> #name.fact()));
        let (result_shape, result_type) = (shape(&gate, &signature.result), with_views(&signature.result));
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
            #(#slots)*
            if !__RUN {
                return ::ambidex::__private::describe::<(#owner #(#generics,)*), _>(
                    __FUNCTION, || (), &[#(#shapes),*], #result_shape, &[#(#facts),*],
                );
            }
            let ::core::option::Option::Some(#arguments) = #arguments else {
                return ::core::result::Result::Err(::core::option::Option::None);
            };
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

fn shape(gate: &Ident, ty: &Type) -> TokenStream {
    let ty = with_views(ty);
    quote_spanned!(generated(ty.span())=> #gate.shape::<#ty>())
}

fn line(span: Span) -> u32 {
    span.start().line as u32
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
