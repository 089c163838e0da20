//! `#[device]` on a struct or an enum, which lets kernel code hold it and use its derives.

use crate::element::{integer_repr, is_fieldless, reprs};
use crate::shape::{self, field_types};
use crate::signature::generic_names;
use crate::tokens::{allow_lints, idents, last_name, refuse};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Path, Token, parse_quote};

fn derives(input: &DeriveInput) -> syn::Result<Vec<Path>> {
    let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let lists = lists.map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
    Ok(lists.collect::<syn::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// If the standard derive of this name is among them, the proof that it is that one: any other makes it ambiguous.
fn standard_derive(derives: &[Path], name: &str) -> Option<TokenStream> {
    let is_standard =
        |path: &&Path| path.segments.len() == 1 || ["core", "std"].iter().any(|root| path.segments[0].ident == root);
    let path = derives.iter().filter(is_standard).find(|path| last_name(path) == name)?;
    Some(quote!(
        const _: () = {
            use ::ambidex::__private::standard_macros::*;
            #[derive(#path)]
            struct Probe;
        };
    ))
}

/// Its generics, with a bound on each field. The binder makes rustc weigh that where the impl is needed.
fn bounding_fields(input: &DeriveInput, bound: &TokenStream, only_generic: bool) -> Generics {
    let (mut generics, names) = (input.generics.clone(), generic_names(&input.generics));
    let types = field_types(input).into_iter();
    let types = types.filter(|ty| !only_generic || idents(ty).iter().any(|name| names.contains(name)));
    generics
        .make_where_clause()
        .predicates
        .extend(types.map::<syn::WherePredicate, _>(|ty| parse_quote!(for<'__any> #ty: #bound)));
    generics
}

pub fn of_struct(definition: &mut syn::ItemStruct) -> syn::Result<TokenStream> {
    let input = definition.clone().into();
    if derives(&input)?.iter().any(|path| last_name(path) == "Arguments") {
        let described = quote::format_ident!("{}", crate::arguments::DESCRIBED);
        definition.attrs.push(parse_quote!(#[#described]));
    }
    expand(&input)
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    field_types(input).into_iter().try_for_each(crate::body::check_type)?;
    let (derives, name, allow) = (derives(input)?, &input.ident, allow_lints());
    let is_derived = |wanted: &str| derives.iter().any(|path| last_name(path) == wanted);
    let is_element = is_derived("Element");
    match &input.data {
        Data::Enum(data) if data.variants.is_empty() => {
            return refuse(name, "a kernel cannot hold an enum with no variants");
        }
        Data::Enum(data) if is_element && is_fieldless(data) => return Ok(TokenStream::new()),
        _ => {}
    }
    let description = if is_element { quote!() } else { describe(input, standard_derive(&derives, "Clone"))? };
    let equality = standard_derive(&derives, "PartialEq").map(|proof| {
        let (types, generics) =
            (field_types(input), bounding_fields(input, &quote!(::ambidex::__private::Structural), false));
        let (parameters, arguments, bounds) = generics.split_for_impl();
        quote! {
            #proof

            unsafe impl #parameters ::ambidex::__private::Structural for #name #arguments #bounds {
                fn equality_is_derived() -> bool {
                    true #(&& <#types as ::ambidex::__private::Structural>::equality_is_derived())*
                }
            }
        }
    });
    Ok(quote!(#allow const _: () = { #description #equality };))
}

/// The impl of `Describe`. `derived_clone` is the proof that `Clone` is derived, if it is.
pub fn describe(input: &DeriveInput, derived_clone: Option<TokenStream>) -> syn::Result<TokenStream> {
    let (name, reprs) = (&input.ident, reprs(input)?);
    let (shape, value) = (shape::shape(input, false, integer_repr(&reprs)), shape::value(input, false));
    let generics = bounding_fields(input, &quote!(::ambidex::__private::Describe), true);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let copies = field_types(input)
        .into_iter()
        .map(|ty| quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Describe>::clone_is_a_copy()));
    let is_derived = derived_clone.is_some();
    let no_drop = format!("a kernel cannot hold a `{name}`, which has a destructor");
    let no_drop = quote_spanned!(name.span()=> ::core::assert!(!::core::mem::needs_drop::<Self>(), #no_drop););
    Ok(quote! {
        #derived_clone

        unsafe impl #parameters ::ambidex::__private::Describe for #name #arguments #bounds {
            const SHAPE: &'static ::ambidex::__private::Shape = { #no_drop #shape };

            fn described_value(&self) -> ::ambidex::__private::Value {
                #value
            }

            fn clone_is_a_copy() -> bool {
                #is_derived #(&& #copies)*
            }
        }
    })
}
