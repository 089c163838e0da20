//! `device_fn!`.
//!
//! Only rustc knows the types of what a closure captures, and an item could not name them. So the user's copy and its
//! twin are both closures. Each takes the captured values as a parameter, and so is empty.

use crate::body;
use crate::signature::TwinSignature;
use crate::tokens::{allow_lints, generated, idents, is_capitalized, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, Generics, Pat, ReturnType, parse_quote, parse_quote_spanned};

pub fn expand(closure: &ExprClosure) -> syn::Result<TokenStream> {
    if let Some(word) = closure.asyncness {
        return refuse(word, "kernel code cannot be `async`");
    }
    let (mut patterns, mut types) = (Vec::new(), Vec::new());
    for input in &closure.inputs {
        let Pat::Type(typed) = input else { return refuse(input, "give this parameter a type, as in `|x: f32|`") };
        body::check_type(&typed.ty)?;
        patterns.push(&typed.pat);
        types.push(&typed.ty);
    }
    if let ReturnType::Type(_, ty) = &closure.output {
        body::check_type(ty)?;
    }
    // Several are a tuple, and one is itself.
    let (parameters, ty) = match (&patterns[..], &types[..]) {
        ([pattern], [ty]) => (quote!(#pattern), quote!(#ty)),
        _ => (quote!((#(#patterns),*)), quote!((#(#types),*))),
    };
    let mut block = match &*closure.body {
        Expr::Block(block) if block.label.is_none() => block.block.clone(),
        body => parse_quote_spanned!(generated(body.span())=> { #body }),
    };

    let mut captures = captured_fields(closure, &mut block);
    let names = captures.iter().map(|(name, _)| name);
    let variables = body::free_variables(&signature(closure, &quote!((#(#names,)*)), &parameters)?, &block)?;
    if let Some(this) = variables.iter().find(|name| *name == "self") {
        return refuse(this, "a macro in `device_fn!` cannot use `self`: put what it needs in a variable first");
    }
    captures.extend(variables.into_iter().map(|name| (name.clone(), name.into_token_stream())));
    let (pattern, values) = as_a_list(&captures);

    let twin = body::twin_closure(&signature(closure, &pattern, &parameters)?, &block);
    body::strip_hints(&mut block);
    let (output, allow, private) = (&closure.output, allow_lints(), quote!(::ambidex::__private));
    Ok(quote! {
        #private::DeviceFn::new(
            #values,
            #[allow(unused_braces)] move |#pattern, #parameters: #ty| #output #block,
            #allow #[cfg_attr(not(debug_assertions), inline(always))] #twin,
            unsafe { #private::TwinProof::new() },
        )
    })
}

/// Its types are left to `DeviceFn`, which knows them.
fn signature(closure: &ExprClosure, captures: &TokenStream, parameters: &TokenStream) -> syn::Result<TwinSignature> {
    let signature = parse_quote_spanned!(generated(closure.span())=> fn device_fn(#captures: _, #parameters: _) -> _);
    TwinSignature::new(&signature, &Generics::default())
}

/// The pattern that binds the captures, and the value that it takes apart.
fn as_a_list(captures: &[(Ident, TokenStream)]) -> (TokenStream, TokenStream) {
    let each = captures.iter().rev().map(|(name, value)| {
        let value = quote::quote_spanned!(generated(value.span())=> ::ambidex::__private::captured(#value));
        (name.to_token_stream(), value)
    });
    let list = each.reduce(|(names, values), (name, value)| {
        (quote!(::ambidex::__private::Captures(#name, #names)), quote!(::ambidex::__private::Captures(#value, #values)))
    });
    // An element with no bytes could not be part of another.
    list.unwrap_or_else(|| (quote!(_), quote!(0_u8)))
}

/// Gives a name to each use of `self`, or of an outside variable's field. So `self.scale` captures no more than Rust would.
fn captured_fields(closure: &ExprClosure, block: &mut Block) -> Vec<(Ident, TokenStream)> {
    struct Bound(Vec<Ident>);
    impl Visit<'_> for Bound {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.clone());
            syn::visit::visit_pat_ident(self, binding);
        }

        fn visit_item(&mut self, item: &syn::Item) {
            self.0.extend(idents(item));
        }
    }

    struct Fields(Bound, Vec<(Ident, TokenStream)>);
    impl VisitMut for Fields {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            let is_outside = |name: &Ident| !is_capitalized(name) && !self.0.0.contains(name);
            let needs_a_name = |root: &&Ident| matches!(expr, Expr::Field(_)) || *root == "self";
            if !root(expr).filter(needs_a_name).is_some_and(is_outside) {
                return visit_mut::visit_expr_mut(self, expr);
            }
            let name = format_ident!("captured{}", self.1.len(), span = Span::mixed_site().located_at(expr.span()));
            self.1.push((name.clone(), std::mem::replace(expr, parse_quote!(#name)).into_token_stream()));
        }

        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }

    fn root(place: &Expr) -> Option<&Ident> {
        match place {
            Expr::Field(field) => root(&field.base),
            Expr::Path(path) => path.path.get_ident(),
            _ => None,
        }
    }

    let mut fields = Fields(Bound(Vec::new()), Vec::new());
    fields.0.visit_expr_closure(closure);
    fields.visit_block_mut(block);
    fields.1
}
