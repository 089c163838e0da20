//! `#[derive(Element)]`.

use crate::tokens::refuse;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, Member, Visibility, parse_quote};

const INTEGERS: [&str; 10] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];
/// What every driver aligns a buffer to.
const LARGEST_ALIGNMENT: usize = 128;

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let reprs = reprs(input)?;
    match &input.data {
        Data::Struct(data) if data.fields.is_empty() => Ok(empty(input)),
        Data::Struct(data) => Ok(structure(input, &data.fields, &reprs)),
        Data::Enum(data) => enumeration(input, data, &reprs),
        Data::Union(data) => refuse(data.union_token, "a union cannot be an `Element`: use a struct, and `to_bits`"),
    }
}

fn reprs(input: &DeriveInput) -> syn::Result<Vec<Ident>> {
    let mut reprs = Vec::new();
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        attribute.parse_nested_meta(|repr| {
            if repr.path.is_ident("packed") {
                return Err(repr.error("an `Element` cannot be packed, as GPUs need aligned fields: remove `packed`"));
            }
            if repr.path.is_ident("align") {
                let bytes;
                syn::parenthesized!(bytes in repr.input);
                if bytes.parse::<syn::LitInt>()?.base10_parse::<usize>()? > LARGEST_ALIGNMENT {
                    return Err(repr.error(format!("an `Element` can be aligned to at most {LARGEST_ALIGNMENT} bytes")));
                }
            }
            reprs.extend(repr.path.get_ident().cloned());
            Ok(())
        })?;
    }
    Ok(reprs)
}

/// A struct with no fields carries only its type, as an operator does.
fn empty(input: &DeriveInput) -> TokenStream {
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let shape = quote!({
        ::core::assert!(::core::mem::align_of::<Self>() == 1, "a struct with no fields cannot have `align`");
        &::ambidex::__private::Shape::Unit
    });
    let bodies = Bodies {
        shape,
        has_invalid_bits: quote!(false),
        pack: quote!(_ = bytes;),
        sample: quote!(_ = sampler; Self {}),
    };
    impls(&quote!(#parameters), &quote!(#name #arguments #bounds), &bodies)
}

fn structure(input: &DeriveInput, fields: &Fields, reprs: &[Ident]) -> TokenStream {
    let name = &input.ident;
    // The impls are written all the same, so that the mistake is not reported again at every use.
    let mistake = (!reprs.iter().any(|repr| repr == "C" || repr == "transparent")).then(|| {
        let message = format!("add `#[repr(C)]` to `{name}`, so that devices lay it out as the host does");
        syn::Error::new_spanned(name, message).into_compile_error()
    });

    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::ambidex::__private::Element)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (described, packed): (Vec<_>, Vec<_>) = fields
        .iter()
        .zip(fields.members())
        .map(|(field, member)| {
            let ty = &field.ty;
            let element = quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>);
            let offset = quote!(::core::mem::offset_of!(Self, #member));
            let (name, visible_in) = (member_name(&member), visible_in(&field.vis));
            (
                quote!(::ambidex::__private::Field { name: #name, offset: #offset, shape: #element::ELEMENT_SHAPE.of_a_part(), visible_in: #visible_in }),
                quote!(#element::pack(&self.#member, &mut bytes[#offset..]);),
            )
        })
        .unzip();
    let text = name.unraw().to_string();
    let shape = quote! {
        &::ambidex::__private::Shape::Struct(&::ambidex::__private::Struct {
            name: #text,
            id: ::core::any::TypeId::of::<Self>(),
            module: ::core::module_path!(),
            size: ::core::mem::size_of::<Self>(),
            align: ::core::mem::align_of::<Self>(),
            fields: &[#(#described),*],
        })
    };
    let is_choosy = fields.iter().map(|syn::Field { ty, .. }| quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>::ELEMENT_HAS_INVALID_BITS));
    let samples = fields.iter().zip(fields.members()).map(|(syn::Field { ty, .. }, member)| {
        quote_spanned!(ty.span()=> #member: <#ty as ::ambidex::__private::Element>::element_sample)
    });
    let sample = quote!(Self { #(#samples(sampler)),* });
    let bodies = Bodies { shape, has_invalid_bits: quote!(#(#is_choosy)|*), pack: quote!(#(#packed)*), sample };
    let impls = impls(&quote!(#parameters), &quote!(#name #arguments #bounds), &bodies);
    quote!(#mistake #impls)
}

fn visible_in(visibility: &Visibility) -> TokenStream {
    let path = match visibility {
        Visibility::Public(_) => return quote!(::core::option::Option::None),
        Visibility::Restricted(scope) => scope.path.segments.iter().map(|segment| segment.ident.to_string()).collect(),
        Visibility::Inherited => vec!["self".to_owned()],
    };
    let path = path.iter().map(|segment| segment.trim_start_matches('$'));
    quote!(::core::option::Option::Some(&[#(#path),*]))
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

fn enumeration(input: &DeriveInput, data: &DataEnum, reprs: &[Ident]) -> syn::Result<TokenStream> {
    let name = &input.ident;
    if let Some(variant) = data.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit)) {
        return refuse(&variant.fields, "an `Element` enum cannot have fields: put the enum and the data in a struct");
    }
    let Some(integer) = reprs.iter().find(|repr| INTEGERS.iter().any(|integer| repr == integer)) else {
        return refuse(name, format!("add an integer `repr` to `{name}`, such as `#[repr(u8)]`"));
    };
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let no_zero = format!("give one variant of `{name}` the value 0, since new buffers are zeroed");
    let has_zero =
        quote_spanned!(name.span()=> ::core::assert!(false #(|| #name::#variants as #integer == 0)*, #no_zero););
    let shape = quote!(<#integer as ::ambidex::__private::Describe>::SHAPE);
    let (pack, count) = (quote!(::ambidex::__private::Element::pack(&(*self as #integer), bytes);), variants.len());
    let sample = quote!([#(Self::#variants),*][sampler.bits() as usize % #count]);
    let impls = impls(&quote!(), &quote!(#name), &Bodies { shape, has_invalid_bits: quote!(true), pack, sample });
    let agree = |operators: &[TokenStream]| {
        let all = quote!(&[#(Self::#variants),*]);
        quote!(#(::ambidex::__private::agrees(#all, |a, b| a #operators b, |a, b| a #operators b))&&*)
    };
    let equality = agree(&[quote!(==), quote!(!=)]);
    let order = agree(&[quote!(<), quote!(<=), quote!(>), quote!(>=)]);
    let allow = crate::tokens::allow_lints();
    Ok(quote! {
        #impls

        #allow
        const _: () = {
            #has_zero
            // Kernels know it as its integer, and could not tell a reference to it from one that `Deref` gave.
            use ::ambidex::__private::DerefsToNothing as _;
            ::core::assert!(!::ambidex::__private::DerefProbe::<#name>::REACHES_DATA, "an `Element` enum cannot `Deref` to a type that kernels hold: write a method instead");
            ::core::assert!(::core::mem::size_of::<#name>() == ::core::mem::size_of::<#integer>(), "an `Element` enum cannot have `align`");

            // The binder makes rustc weigh each bound where it is needed, and not here.
            unsafe impl ::ambidex::__private::Structural for #name where for<'a> #name: ::core::cmp::PartialEq {
                fn equality_is_derived() -> bool { #equality }
            }

            unsafe impl ::ambidex::__private::Ordered for #name where for<'a> #name: ::core::cmp::PartialOrd {
                fn order_is_derived() -> bool { #order }
            }
        };
    })
}

/// What the impls of `Describe` and `Element` hold.
struct Bodies {
    shape: TokenStream,
    has_invalid_bits: TokenStream,
    pack: TokenStream,
    sample: TokenStream,
}

fn impls(parameters: &TokenStream, target: &TokenStream, bodies: &Bodies) -> TokenStream {
    let Bodies { shape, has_invalid_bits, pack, sample } = bodies;
    quote! {
        #[automatically_derived]
        unsafe impl #parameters ::ambidex::__private::Describe for #target {
            const SHAPE: &'static ::ambidex::__private::Shape = #shape;
            const HAS_INVALID_BITS: bool = #has_invalid_bits;

            fn described_value(&self) -> ::ambidex::__private::Value {
                ::ambidex::__private::element_value(self)
            }

            #[inline]
            fn clone_is_a_copy() -> bool {
                ::ambidex::__private::clone_is_a_copy::<Self>()
            }
        }

        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #parameters ::ambidex::__private::Element for #target {
            #[inline]
            fn pack(&self, bytes: &mut [u8]) { #pack }

            #[inline]
            fn element_sample(sampler: &mut ::ambidex::__private::Sampler) -> Self { #sample }
        }
    }
}
