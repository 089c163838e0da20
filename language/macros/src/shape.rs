//! What a struct or an enum tells the translator of itself: its `Shape`, and the `Value` of a constant.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, Member, Type, Visibility};

/// A struct, or one variant.
pub struct Case<'a> {
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub fields: &'a Fields,
}

impl Case<'_> {
    pub fn all(input: &DeriveInput) -> Vec<Case<'_>> {
        match &input.data {
            Data::Struct(data) => vec![Case { path: quote!(Self), fields: &data.fields }],
            Data::Enum(data) => data
                .variants
                .iter()
                .map(|syn::Variant { ident, fields, .. }| Case { path: quote!(Self::#ident), fields })
                .collect(),
            Data::Union(_) => Vec::new(),
        }
    }

    pub fn names(&self) -> Vec<Ident> {
        (0..self.fields.len()).map(|at| format_ident!("__field{at}")).collect()
    }

    /// It binds each field to its one of [`names`](Self::names).
    pub fn pattern(&self) -> TokenStream {
        let (path, members, names) = (&self.path, self.fields.members(), self.names());
        quote!(#path { #(#members: #names),* })
    }
}

pub fn field_types(input: &DeriveInput) -> Vec<&Type> {
    Case::all(input).into_iter().flat_map(|case| case.fields).map(|field| &field.ty).collect()
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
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

fn derefs() -> TokenStream {
    quote!({
        #[allow(unused_imports)]
        use ::ambidex::__private::NoImpl as _;
        [::ambidex::__private::Impls::<Self>::DEREF, ::ambidex::__private::Impls::<Self>::DEREF_MUT]
    })
}

/// A `Struct`. A variant has no layout of its own.
fn record(name: &Ident, fields: &Fields, of_an_element: bool, is_variant: bool) -> TokenStream {
    let is_element = of_an_element && !is_variant;
    let fields = fields.iter().zip(fields.members()).map(|(syn::Field { ty, vis, .. }, member)| {
        let shape = match of_an_element {
            true => quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>::ELEMENT_SHAPE.of_a_part()),
            false => quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Describe>::SHAPE),
        };
        let offset = if is_element { quote!(::core::mem::offset_of!(Self, #member)) } else { quote!(0) };
        let (name, visible_in) =
            (member_name(&member), if is_variant { quote!(::core::option::Option::None) } else { visible_in(vis) });
        quote!(::ambidex::__private::Field { name: #name, offset: #offset, shape: #shape, visible_in: #visible_in })
    });
    let (name, derefs) =
        (name.unraw().to_string(), if is_variant { quote!([::core::option::Option::None; 2]) } else { derefs() });
    quote!(::ambidex::__private::Struct {
        name: #name,
        id: ::ambidex::__private::type_id::<Self>,
        module: ::core::module_path!(),
        is_element: #is_element,
        size: ::core::mem::size_of::<Self>(),
        align: ::core::mem::align_of::<Self>(),
        fields: &[#(#fields),*],
        derefs: #derefs,
    })
}

/// Each variant's, as an `i128`. `integer` is their type.
pub fn discriminants(data: &DataEnum, integer: &Ident) -> Vec<TokenStream> {
    let (mut base, mut since) = (quote!(0), 0);
    let discriminant = |(at, variant): (usize, &syn::Variant)| {
        if let Some((_, value)) = &variant.discriminant {
            (base, since) = (quote!(::core::convert::identity::<#integer>(#value) as i128), at);
        }
        let more = (at - since) as i128;
        quote!((#base + #more))
    };
    data.variants.iter().enumerate().map(discriminant).collect()
}

/// `repr` is an enum's integer, if it names one.
pub fn shape(input: &DeriveInput, is_element: bool, repr: Option<&Ident>) -> TokenStream {
    let Data::Enum(data) = &input.data else {
        let record = record(&input.ident, Case::all(input)[0].fields, is_element, false);
        return quote!(&::ambidex::__private::Shape::Struct(&#record));
    };
    let is_numbered = data.variants.iter().any(|variant| variant.discriminant.is_some());
    let tag = repr.cloned().unwrap_or_else(|| if is_numbered { format_ident!("isize") } else { format_ident!("u32") });
    let variants = data.variants.iter().map(|variant| record(&variant.ident, &variant.fields, is_element, true));
    let (name, discriminants, derefs) = (input.ident.unraw().to_string(), discriminants(data, &tag), derefs());
    quote!(&::ambidex::__private::Shape::Enum(&::ambidex::__private::Enum {
        name: #name,
        id: ::ambidex::__private::type_id::<Self>,
        tag: <#tag as ::ambidex::__private::Describe>::SHAPE.kind(),
        is_element: #is_element,
        size: ::core::mem::size_of::<Self>(),
        variants: &[#(#variants),*],
        discriminants: &[#(#discriminants),*],
        derefs: #derefs,
    }))
}

/// The body of `described_value`.
pub fn value(input: &DeriveInput, is_element: bool) -> TokenStream {
    let arms = Case::all(input).into_iter().enumerate().map(|(at, case)| {
        let parts = case.fields.iter().zip(case.names()).map(|(syn::Field { ty, .. }, name)| match is_element {
            true => quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Element>::element_value(#name)),
            false => quote_spanned!(ty.span()=> <#ty as ::ambidex::__private::Describe>::described_value(#name)),
        });
        let (pattern, parts) = (case.pattern(), quote!(::std::vec![#(#parts),*]));
        match input.data {
            Data::Enum(_) => quote!(#pattern => ::ambidex::__private::Value::Variant(#at, #parts),),
            _ if case.fields.is_empty() => quote!(#pattern => ::ambidex::__private::Value::Zero,),
            _ => quote!(#pattern => ::ambidex::__private::Value::Parts(#parts),),
        }
    });
    quote!(match self { #(#arms)* })
}
