//! `#[derive(Arguments)]`, and what it shares with a kernel's parameters.

use crate::device::types::describe;
use crate::signature::{as_slice, generic_names, is_named, leaves, plain, to_be_described, type_arguments};
use crate::tokens::{allow_lints, generated, idents, refuse};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, GenericParam, Generics, Lifetime, Type, WherePredicate, parse_quote};

/// The attribute that `#[device]` leaves for this derive.
pub const DESCRIBED: &str = "__described";

/// The number in an `Atomic`, if the type is plainly one.
fn atomic(ty: &Type) -> Option<&Type> {
    type_arguments(ty).first().copied().filter(|_| is_named(ty, "Atomic"))
}

/// The type with each reference that is not to a slice as a `One`.
fn with_ones(ty: &Type) -> TokenStream {
    let is_a_slice = |target: &Type| matches!(target, Type::Slice(_)) || is_named(target, "SliceView");
    match plain(ty) {
        Type::Reference(reference) if !is_a_slice(plain(&reference.elem)) => quote!(::ambidex::__private::One<#ty>),
        Type::Tuple(tuple) if !tuple.elems.is_empty() => {
            let parts = tuple.elems.iter().map(with_ones);
            quote!((#(#parts,)*))
        }
        _ => quote!(#ty),
    }
}

/// `<T as Argument<Launch>>`.
pub fn as_argument(ty: &Type, launch: &TokenStream) -> TokenStream {
    argument_trait(&with_ones(ty), ty, launch)
}

/// The same, of which rustc says nothing once the function's gate has failed.
pub fn as_gated_argument(ty: &Type, gate: &TokenStream, launch: &TokenStream) -> TokenStream {
    let inner = with_ones(ty);
    argument_trait(&quote!(<#gate as ::ambidex::__private::PassesType<#inner>>::Type), ty, launch)
}

fn argument_trait(inner: &TokenStream, ty: &Type, launch: &TokenStream) -> TokenStream {
    quote_spanned!(generated(ty.span())=> <#inner as ::ambidex::__private::Argument<::ambidex::__private::Launch<#launch>>>)
}

/// What a launch passes for it. Where that is plain it is written out, so that rustc can infer generics from it.
pub fn passed(ty: &Type, generics: &Generics, launch: &TokenStream) -> TokenStream {
    let borrow = |is_mutable: bool, target: &Type| {
        let (element, mutable) =
            (atomic(target).unwrap_or(target), (is_mutable || atomic(target).is_some()).then(|| quote!(mut)));
        quote_spanned!(generated(element.span())=> &#launch #mutable ::ambidex::__private::Slice<#element>)
    };
    let is_plain = |name: &syn::Ident| {
        crate::body::PRIMITIVES.iter().any(|it| name == it) || generic_names(generics).contains(name)
    };
    match plain(ty) {
        Type::Reference(reference) => {
            borrow(reference.mutability.is_some(), as_slice(ty).map_or(&reference.elem, |it| it.1))
        }
        Type::Tuple(tuple) => {
            let parts = tuple.elems.iter().map(|part| passed(part, generics, launch));
            quote!((#(#parts,)*))
        }
        Type::Path(path) if path.qself.is_some() || is_plain(&path.path.segments[0].ident) => quote!(#ty),
        Type::Array(_) => quote!(#ty),
        _ => {
            let argument = as_argument(ty, launch);
            quote!(#argument::Passed)
        }
    }
}

/// That whatever is generic in it is an element.
pub fn bounds(ty: &Type, generics: &Generics) -> Vec<WherePredicate> {
    let (names, no_generics) = (generic_names(generics), Generics::default());
    let parts = leaves(ty).into_iter().map(|leaf| atomic(leaf).unwrap_or(leaf));
    let parts = parts.flat_map(|part| to_be_described(part, [generics, &no_generics]));
    let parts = parts.filter(|part| idents(part).iter().any(|name| names.contains(name)));
    parts.map(|part| parse_quote!(#part: ::ambidex::__private::Element)).collect()
}

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    struct Rename;
    impl VisitMut for Rename {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = if lifetime.ident == "static" { lifetime.clone() } else { parse_quote!('launch) };
        }
    }
    let Data::Struct(syn::DataStruct { fields: fields @ syn::Fields::Named(_), .. }) = &input.data else {
        return refuse(&input.ident, "`Arguments` is derived for a struct with named fields");
    };
    fields.iter().try_for_each(|field| crate::body::check_type(&field.ty))?;
    let (name, vis, allow) = (&input.ident, &input.vis, allow_lints());
    let mut generics = input.generics.clone();
    generics.make_where_clause().predicates.extend(fields.iter().flat_map(|field| bounds(&field.ty, &input.generics)));

    // The launch's struct has one lifetime for all of this one's.
    let (mut own, borrows) = (generics.clone(), input.generics.lifetimes().next().is_some());
    own.params = own.params.into_iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_))).collect();
    own.params.insert(0, parse_quote!('launch));
    Rename.visit_generics_mut(&mut own);
    own.params = own.params.into_iter().skip(usize::from(!borrows)).collect();
    let passed_fields = fields.iter().map(|syn::Field { attrs, vis, ident, ty, .. }| {
        let (mut ty, docs) = (ty.clone(), attrs.iter().filter(|attribute| attribute.path().is_ident("doc")));
        Rename.visit_type_mut(&mut ty);
        let ty = passed(&ty, &input.generics, &if borrows { quote!('launch) } else { quote!('static) });
        quote!(#(#docs)* #vis #ident: #ty)
    });
    let (passed_name, doc) = (format_ident!("{name}Args"), format!("What a launch passes for a [`{name}`]."));
    let (own_parameters, own_arguments, own_bounds) = own.split_for_impl();

    let (_, arguments, _) = input.generics.split_for_impl();
    generics.params.insert(0, parse_quote!('launch));
    let (parameters, _, bounds) = generics.split_for_impl();
    let (members, names): (Vec<_>, Vec<_>) =
        fields.members().map(|it| (it.clone(), crate::shape::member_name(&it))).unzip();
    let parts: Vec<_> = fields.iter().map(|field| as_argument(&field.ty, &quote!('launch))).collect();
    // Under `#[device]`, that describes it, and knows of its derives.
    let description =
        (!input.attrs.iter().any(|it| it.path().is_ident(DESCRIBED))).then(|| describe(input, None)).transpose()?;
    Ok(quote! {
        #[doc = #doc]
        #[allow(dead_code, missing_debug_implementations)]
        #vis struct #passed_name #own_parameters #own_bounds { #(#passed_fields),* }

        #allow
        const _: () = {
            #description

            #[diagnostic::do_not_recommend]
            unsafe impl #parameters ::ambidex::__private::Argument<::ambidex::__private::Launch<'launch>> for #name #arguments #bounds {
                type Passed = #passed_name #own_arguments;
                type Unpacked = Self;

                const FORM: ::ambidex::__private::Form = ::ambidex::__private::Form::Parts(&[#(#parts::FORM),*]);

                #[inline]
                unsafe fn pack(passed: Self::Passed, _: &'static str, launch: &mut ::ambidex::__private::Launch<'launch>) {
                    unsafe { #(#parts::pack(passed.#members, #names, launch);)* }
                }

                #[inline(always)]
                unsafe fn unpack(arguments: &mut ::ambidex::__private::ArgumentReader<'_>) -> Self {
                    unsafe { Self { #(#members: #parts::unpack(arguments)),* } }
                }
            }
        };
    })
}
