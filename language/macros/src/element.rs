//! `#[derive(Element)]`.

use crate::shape::{self, Case, field_types};
use crate::tokens::refuse;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, parse_quote};

const INTEGERS: [&str; 10] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];
/// What every driver aligns a buffer to.
const LARGEST_ALIGNMENT: usize = 128;

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let reprs = reprs(input)?;
    match &input.data {
        Data::Struct(data) if data.fields.is_empty() => Ok(empty(input)),
        Data::Struct(data) => Ok(structure(input, &data.fields, &reprs)),
        Data::Enum(data) if is_fieldless(data) => enumeration(input, data, &reprs),
        Data::Enum(data) => tagged_union(input, data, &reprs),
        Data::Union(data) => refuse(data.union_token, "a union cannot be an `Element`: use a struct, and `to_bits`"),
    }
}

pub fn is_fieldless(data: &DataEnum) -> bool {
    data.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit))
}

pub fn integer_repr(reprs: &[Ident]) -> Option<&Ident> {
    reprs.iter().find(|repr| INTEGERS.iter().any(|integer| repr == integer))
}

pub fn reprs(input: &DeriveInput) -> syn::Result<Vec<Ident>> {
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
        value: quote!(::ambidex::__private::Value::Zero),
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

    let packed = fields.iter().zip(fields.members()).map(|(syn::Field { ty, .. }, member)| {
        let element = quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>);
        quote!(#element::pack(&self.#member, &mut bytes[::core::mem::offset_of!(Self, #member)..]);)
    });
    let bodies = Bodies {
        shape: shape::shape(input, true, None),
        value: shape::value(input, true),
        has_invalid_bits: any_has_invalid_bits(input),
        pack: quote!(#(#packed)*),
        sample: sample(&Case::all(input)[0]),
    };
    let impls = generic_impls(input, &bodies);
    quote!(#mistake #impls)
}

fn any_has_invalid_bits(input: &DeriveInput) -> TokenStream {
    let each = field_types(input).into_iter();
    let each =
        each.map(|ty| quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>::ELEMENT_HAS_INVALID_BITS));
    quote!((false #(| #each)*))
}

fn sample(Case { path, fields }: &Case) -> TokenStream {
    let samples = fields.iter().zip(fields.members()).map(|(syn::Field { ty, .. }, member)| {
        quote_spanned!(ty.span()=> #member: <#ty as ::ambidex::__private::Element>::element_sample)
    });
    quote!(#path { #(#samples(sampler)),* })
}

fn generic_impls(input: &DeriveInput, bodies: &Bodies) -> TokenStream {
    let (name, mut generics) = (&input.ident, input.generics.clone());
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(::ambidex::__private::Element)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    impls(&quote!(#parameters), &quote!(#name #arguments #bounds), bodies)
}

fn no_zero(name: &Ident) -> String {
    format!("give one variant of `{name}` the value 0, since new buffers are zeroed")
}

fn tagged_union(input: &DeriveInput, data: &DataEnum, reprs: &[Ident]) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Some(integer) = integer_repr(reprs).filter(|_| reprs.len() == 2 && reprs.iter().any(|repr| repr == "C")) else {
        return refuse(
            name,
            format!("give `{name}` just `#[repr(C, u32)]`, so that devices lay it out as the host does"),
        );
    };
    let (cases, discriminants) = (Case::all(input), shape::discriminants(data, integer));
    let (is_choosy, no_zero, shape) =
        (any_has_invalid_bits(input), no_zero(name), shape::shape(input, true, Some(integer)));
    let choosy = format!(
        "a variant of `{name}` cannot hold a `bool` or an enum, as a race could give it another's bits: use an integer"
    );
    let checks = quote_spanned! {name.span()=>
        ::core::assert!(false #(|| #discriminants == 0)*, #no_zero);
        ::core::assert!(!#is_choosy, #choosy);
    };
    let packed = cases.iter().zip(&discriminants).map(|(case, discriminant)| {
        let (pattern, names) = (case.pattern(), case.names());
        quote!(#pattern => {
            ::ambidex::__private::Element::pack(&(#discriminant as #integer), bytes);
            #(::ambidex::__private::Element::pack(#names, &mut bytes[::core::ptr::from_ref(#names).addr() - start..]);)*
        })
    });
    let (count, positions, samples) = (cases.len(), 0..cases.len(), cases.iter().map(sample));
    let bodies = Bodies {
        shape: quote!({ #checks #shape }),
        value: shape::value(input, true),
        has_invalid_bits: quote!(true),
        pack: quote!(let start = ::core::ptr::from_ref(self).addr(); match self { #(#packed)* }),
        sample: quote!(match sampler.bits() as usize % #count { #(#positions => #samples,)* _ => ::core::unreachable!() }),
    };
    let impls = generic_impls(input, &bodies);
    let checked_now = input
        .generics
        .params
        .is_empty()
        .then(|| quote!(const _: &::ambidex::__private::Shape = <#name as ::ambidex::__private::Describe>::SHAPE;));
    Ok(quote!(#impls #checked_now))
}

fn enumeration(input: &DeriveInput, data: &DataEnum, reprs: &[Ident]) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Some(integer) = integer_repr(reprs) else {
        return refuse(name, format!("add an integer `repr` to `{name}`, such as `#[repr(u8)]`"));
    };
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let no_zero = no_zero(name);
    let has_zero =
        quote_spanned!(name.span()=> ::core::assert!(false #(|| #name::#variants as #integer == 0)*, #no_zero););
    let shape = quote!(<#integer as ::ambidex::__private::Describe>::SHAPE);
    let (pack, count) = (quote!(::ambidex::__private::Element::pack(&(*self as #integer), bytes);), variants.len());
    let sample = quote!([#(Self::#variants),*][sampler.bits() as usize % #count]);
    let value = quote!(::ambidex::__private::Describe::described_value(&(*self as #integer)));
    let impls =
        impls(&quote!(), &quote!(#name), &Bodies { shape, value, has_invalid_bits: quote!(true), pack, sample });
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
            use ::ambidex::__private::NoImpl as _;
            ::core::assert!(!::ambidex::__private::Impls::<#name>::DEREFS_TO_DATA, "an `Element` enum cannot `Deref` to a type that kernels hold: write a method instead");
            ::core::assert!(::core::mem::size_of::<#name>() == ::core::mem::size_of::<#integer>(), "an `Element` enum cannot have `align`");

            // The binder makes rustc weigh each bound where it is needed, and not here.
            unsafe impl ::ambidex::__private::Structural for #name where for<'a> #name: ::core::cmp::PartialEq {
                fn equality_is_derived() -> bool { #equality }
            }

            unsafe impl ::ambidex::__private::Ordered for #name where for<'a> #name: ::core::cmp::PartialOrd {
                const HAS_AN_ENUM: bool = true;

                fn order_is_derived() -> bool { #order }
            }

            unsafe impl ::ambidex::__private::DevicePartialOrd for #name where for<'a> #name: ::core::cmp::PartialOrd {
                const TWIN: ::ambidex::__private::Fact = ::ambidex::__private::built_in_order::<Self>();
            }
        };
    })
}

/// What the impls of `Describe` and `Element` hold.
struct Bodies {
    shape: TokenStream,
    value: TokenStream,
    has_invalid_bits: TokenStream,
    pack: TokenStream,
    sample: TokenStream,
}

fn impls(parameters: &TokenStream, target: &TokenStream, bodies: &Bodies) -> TokenStream {
    let Bodies { shape, value, has_invalid_bits, pack, sample } = bodies;
    quote! {
        #[automatically_derived]
        unsafe impl #parameters ::ambidex::__private::Describe for #target {
            const SHAPE: &'static ::ambidex::__private::Shape = #shape;
            const HAS_INVALID_BITS: bool = #has_invalid_bits;

            fn described_value(&self) -> ::ambidex::__private::Value {
                #value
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
