//! `#[device]` on an `impl` block: inherent, of an operator, or of a `#[device]` trait.

use super::marking::mark_in_impl;
use super::{body_method, conditions, hidden, take_host_only};
use crate::body;
use crate::marker::{Marker, Owner, Paths};
use crate::signature::{TwinSignature, path_arguments, twin_operator, with_twin_bounds};
use crate::tokens::{allow_lints, dead, generated, last_name, refuse, twin_method};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{ImplItem, ImplItemFn, ItemImpl, Lifetime, Type, parse_quote};

pub fn expand(block: &mut ItemImpl) -> syn::Result<TokenStream> {
    name_lifetimes(block);
    let Some((_, path, _)) = &block.trait_ else { return inherent(block) };
    match last_name(path).as_str() {
        // `default()` is evaluated on the host.
        "Default" => Ok(TokenStream::new()),
        name @ ("Ord" | "Iterator" | "Drop" | "Clone") => {
            refuse(path, format!("kernels cannot call a `{name}` impl: write a method in a `#[device]` block instead"))
        }
        name @ ("Index" | "IndexMut" | "Deref" | "DerefMut" | "PartialOrd") => {
            let (twin, arguments) = (format_ident!("Device{name}"), path_arguments(path));
            operator(block, path, &quote!(::ambidex::__private::#twin<#(#arguments),*>))
        }
        _ => match twin_operator(path) {
            Some(twin) => operator(block, path, &twin),
            None => of_trait(block),
        },
    }
}

/// The twins name the block's type in places where `'_` cannot stand.
fn name_lifetimes(block: &mut ItemImpl) {
    struct Namer<'a>(&'a mut syn::Generics);
    impl VisitMut for Namer<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = Lifetime::new(&format!("'__block{}", self.0.params.len()), generated(lifetime.span()));
                self.0.params.insert(0, syn::LifetimeParam::new(lifetime.clone()).into());
            }
        }
    }
    Namer(&mut block.generics).visit_type_mut(&mut block.self_ty);
}

fn methods(block: &ItemImpl) -> syn::Result<Vec<&ImplItemFn>> {
    let methods = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(Ok(method)),
        ImplItem::Macro(call) => Some(refuse(call, "`#[device]` cannot see into a macro: write the methods out")),
        _ => None,
    });
    methods.collect()
}

fn inherent(block: &ItemImpl) -> syn::Result<TokenStream> {
    let generics = with_twin_bounds(&block.generics);
    let (parameters, _, bounds) = generics.split_for_impl();
    let (owner, allow) = (&block.self_ty, allow_lints());
    let twin = |method: &ImplItemFn| {
        let twin = TwinSignature::new(&method.sig, &generics)?;
        let (name, body_name) = (&method.sig.ident, body_method(&method.sig.ident));
        let body = body::twin(&twin, &body_name, &method.block, true);
        let marker = Marker::new(&twin, format_ident!("__Marker"), &generics);
        let (function, its_body) = (quote!(<#owner>::#name), quote!(<#owner>::#body_name));
        let paths = Paths { owner: quote!(#owner), function, body: its_body, kind: Owner::Type };
        let (slot, marker) = (marker.ty(), marker.items(&paths));
        let entry = twin.entry(&twin_method(name), &quote!(Self::#body_name), &slot);
        let (vis, conditions, hidden) = (&method.vis, conditions(&method.attrs), hidden(&method.attrs));
        Ok(quote! {
            #conditions
            #allow
            const _: () = {
                #(#marker)*

                impl #parameters #owner #bounds {
                    #hidden #body
                    #hidden #vis #entry
                }
            };
        })
    };
    methods(block)?.into_iter().map(twin).collect()
}

fn operator(block: &ItemImpl, path: &syn::Path, twin_trait: &TokenStream) -> syn::Result<TokenStream> {
    let [method] = methods(block)?[..] else {
        return refuse(&block.self_ty, "a `#[device]` operator has one method: leave the others to their defaults");
    };
    let mut generics = with_twin_bounds(&block.generics);
    let (kind, mut signature) = (last_name(path), method.sig.clone());
    // Its twin has the trait's own result, and no view in place of a slice.
    if let syn::ReturnType::Type(_, result) = &mut signature.output
        && let Type::Reference(result) = &mut **result
    {
        let arguments = path_arguments(path);
        match kind.trim_end_matches("Mut") {
            "Index" => result.elem = parse_quote!(<Self as ::core::ops::Index<#(#arguments),*>>::Output),
            "Deref" => result.elem = parse_quote!(<Self as ::core::ops::Deref>::Target),
            _ => {}
        }
    }
    let mut twin = TwinSignature::new(&signature, &generics)?;
    generics
        .make_where_clause()
        .predicates
        .extend(twin.generics.where_clause.take().into_iter().flat_map(|clause| clause.predicates));
    let (name, standard, arguments) = (&method.sig.ident, format_ident!("{}", last_name(path)), path_arguments(path));
    let module = match last_name(path).as_str() {
        "From" => quote!(convert),
        "PartialEq" | "PartialOrd" => quote!(cmp),
        _ => quote!(ops),
    };
    // Another trait may go by an operator's name.
    let proof = dead(quote_spanned! {generated(path.span())=>
        ::ambidex::__private::is_the_standard_one(<Self as ::core::#module::#standard<#(#arguments),*>>::#name, <Self as #path>::#name);
    });
    let body = body::twin_after(&proof, &twin, &format_ident!("twin_body"), &method.block, true);
    let (parameters, _, bounds) = generics.split_for_impl();
    let (owner, allow) = (&block.self_ty, allow_lints());
    let at = quote!(::ambidex::__private::At<#(#arguments,)* ::ambidex::__private::IndexOf<Self, #(#arguments),*>>);
    let (constant, indexing) = match kind.as_str() {
        "Index" => (
            quote! {
                const TWIN_MUT: ::core::option::Option<fn() -> ::ambidex::__private::Description> = {
                    use ::ambidex::__private::NoImpl as _;
                    ::ambidex::__private::Impls::<Self, #(#arguments),*>::INDEX_MUT
                };
            },
            Some(quote! {
                type Output = <Self as ::core::ops::Index<#(#arguments),*>>::Output;

                #[inline(always)]
                fn index(&self, at: #at) -> &Self::Output { ::ambidex::__private::DeviceIndex::twin_index(self, at) }
            }),
        ),
        "IndexMut" => (
            quote!(),
            Some(quote! {
                #[inline(always)]
                fn index_mut(&mut self, at: #at) -> &mut Self::Output { ::ambidex::__private::DeviceIndexMut::twin_index_mut(self, at) }
            }),
        ),
        _ => (quote!(), None),
    };
    let indexing = indexing.map(|items| quote!(#[doc(hidden)] #allow impl #parameters ::core::ops::#standard<#at> for #owner #bounds { #items }));
    Ok(quote! {
        #[doc(hidden)]
        #allow
        unsafe impl #parameters #twin_trait for #owner #bounds {
            #constant

            #[inline]
            #body
        }

        #indexing
    })
}

/// The trait has a place for each twin's body.
fn of_trait(block: &mut ItemImpl) -> syn::Result<TokenStream> {
    let hidden_always = hidden(&[]);
    let mut twins = vec![quote!(#hidden_always fn this_impl_needs_the_device_attribute() {})];
    methods(block)?;
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if take_host_only(&mut method.attrs) {
            continue;
        }
        let twin = TwinSignature::new(&method.sig, &block.generics)?;
        let (hidden, body) =
            (hidden(&method.attrs), body::twin(&twin, &body_method(&method.sig.ident), &method.block, true));
        twins.push(quote!(#hidden #body));
        mark_in_impl(&mut method.sig)?;
    }
    block.generics = with_twin_bounds(&block.generics);
    block.items.extend(twins.into_iter().map(ImplItem::Verbatim));
    Ok(TokenStream::new())
}
