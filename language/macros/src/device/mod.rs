//! `#[device]`, for each kind of item that it can mark.

mod impls;
mod marking;
mod traits;
pub mod types;

use crate::body;
use crate::marker::{Marker, Owner, Paths};
use crate::signature::TwinSignature;
use crate::tokens::{allow_lints, is_capitalized, refuse, twin_function};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Generics, Item, ItemFn};

pub fn expand(mut item: Item) -> TokenStream {
    let twins = match &mut item {
        Item::Fn(function) => free_function(function),
        Item::Impl(block) => impls::expand(block),
        Item::Trait(definition) => traits::expand(definition, Owner::Trait),
        Item::Struct(definition) => types::of_struct(definition),
        Item::Enum(definition) => types::expand(&definition.clone().into()),
        other => refuse(other, "`#[device]` goes on a function, a struct, an enum, a trait or an `impl` block"),
    };
    body::StripHints.visit_item_mut(&mut item);
    let twins = twins.unwrap_or_else(syn::Error::into_compile_error);
    quote!(#item #twins)
}

pub fn stand_ins(mut definition: syn::ItemTrait) -> syn::Result<TokenStream> {
    let markers = traits::expand(&mut definition, Owner::StandIn)?;
    definition.items.retain(|item| !matches!(item, syn::TraitItem::Fn(_)));
    Ok(quote!(#definition #markers))
}

/// The twin hangs on a type with the function's name, so that a `use` of the function brings it along.
fn free_function(function: &ItemFn) -> syn::Result<TokenStream> {
    if is_capitalized(&function.sig.ident) {
        return refuse(&function.sig.ident, "give this function a lowercase name: a kernel would take it for a struct");
    }
    let twin = TwinSignature::new(&function.sig, &Generics::default())?;
    let body = body::twin(&twin, &format_ident!("__body"), &function.block, false);
    let (marker, name) = (Marker::new(&twin, format_ident!("__Marker"), &Generics::default()), &function.sig.ident);
    let paths = Paths { owner: quote!(), function: quote!(#name), body: quote!(__body), kind: Owner::Type };
    let (slot, marker) = (marker.ty(), marker.items(&paths));
    let entry = twin.entry(&twin_function(twin.parameters.len(), function.sig.ident.span()), &quote!(__body), &slot);
    let (vis, allow, inline) = (&function.vis, allow_lints(), inlining(&function.attrs));
    Ok(quote! {
        #[doc(hidden)]
        #allow
        #vis enum #name {}

        #allow
        const _: () = {
            #inline
            #body

            #(#marker)*

            impl #name {
                #[inline(always)]
                pub #entry
            }
        };
    })
}

/// The function that holds a method's twin.
fn body_method(name: &Ident) -> Ident {
    format_ident!("{}_from_a_device_impl", name.unraw(), span = name.span())
}

/// Whether a trait's method has `#[host_only]`, which this removes. It gets no twin, and so can be any Rust.
fn take_host_only(attributes: &mut Vec<Attribute>) -> bool {
    attributes.extract_if(.., |attribute| attribute.path().is_ident("host_only")).count() > 0
}

/// A method that is configured out takes its twin with it.
fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}

/// A twin follows its function's `#[inline(always)]`, which in an optimized build gives it the kernel's vector instructions.
fn inlining(attributes: &[Attribute]) -> TokenStream {
    let is_always = |attribute: &Attribute| {
        attribute.path().is_ident("inline") && attribute.parse_args::<Ident>().is_ok_and(|how| how == "always")
    };
    if attributes.iter().any(is_always) {
        quote!(#[cfg_attr(not(debug_assertions), inline(always))])
    } else {
        quote!(#[inline])
    }
}

fn hidden(attributes: &[Attribute]) -> TokenStream {
    let (conditions, inline, allow) = (conditions(attributes), inlining(attributes), allow_lints());
    quote!(#conditions #[doc(hidden)] #inline #allow)
}
