//! A function's signature as its twin has it: slices are views, and generics can describe themselves.

use crate::opaque;
use crate::tokens::{idents, last_name, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericArgument, GenericParam, Generics, Lifetime, Pat, PathArguments, ReturnType, Signature, Type,
    TypeParamBound, WherePredicate, parse_quote, parse_quote_spanned,
};

const OPERATORS: &str = "Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not PartialEq From AddAssign SubAssign \
    MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign";

/// A type in which every `[T]` is a view.
pub fn with_views(ty: &Type) -> Type {
    struct Views;
    impl VisitMut for Views {
        /// A closure or an iterator has Rust's own slices.
        fn visit_type_impl_trait_mut(&mut self, _: &mut syn::TypeImplTrait) {}

        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            if let Type::Slice(slice) = ty {
                let element = &slice.elem;
                *ty = parse_quote_spanned!(slice.span()=> ::ambidex::__private::SliceView<#element>);
            }
        }
    }
    let mut ty = ty.clone();
    Views.visit_type_mut(&mut ty);
    ty
}

/// The type without the parentheses or the invisible group that a `macro_rules!` puts around it.
pub fn plain(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => plain(&inner.elem),
        Type::Group(inner) => plain(&inner.elem),
        _ => ty,
    }
}

/// For `&[T]` and `&mut [T]`: the reference and `T`.
pub fn as_slice(ty: &Type) -> Option<(&syn::TypeReference, &Type)> {
    let Type::Reference(reference) = plain(ty) else { return None };
    let Type::Slice(slice) = plain(&reference.elem) else { return None };
    Some((reference, &slice.elem))
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    matches!(plain(ty), Type::Path(path) if last_name(&path.path) == name)
}

pub fn type_arguments(ty: &Type) -> Vec<&Type> {
    if let Type::Path(path) = plain(ty) { path_arguments(&path.path) } else { Vec::new() }
}

pub fn path_arguments(path: &syn::Path) -> Vec<&Type> {
    let Some(PathArguments::AngleBracketed(arguments)) = path.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    arguments
        .args
        .iter()
        .filter_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
        .collect()
}

/// Does by a call what coercion to `ty` does, if that is a slice.
pub fn coerced(value: TokenStream, ty: &Type) -> TokenStream {
    match as_slice(ty) {
        Some((reference, _)) if reference.mutability.is_some() => {
            quote!(::ambidex::__private::AsViewMut::as_twin_view_mut(#value))
        }
        Some(_) => quote!(::ambidex::__private::AsView::as_twin_view(#value)),
        None => value,
    }
}

/// The type in which a twin takes a parameter, and the value as its body has it. A slice may be Rust's own, as a field's is.
fn accepted(ty: &Type, value: &TokenStream) -> (TokenStream, TokenStream) {
    if let Some((syn::TypeReference { lifetime, mutability, .. }, element)) = as_slice(ty) {
        let (source, element) =
            (if mutability.is_some() { quote!(AsViewMut) } else { quote!(AsView) }, with_views(element));
        let source = quote!(&#lifetime #mutability (impl ::ambidex::__private::#source<Item = #element> + ?Sized));
        return (source, coerced(value.clone(), ty));
    }
    match plain(ty) {
        Type::Tuple(tuple) if tuple.elems.iter().any(|part| as_slice(part).is_some()) => {
            let parts = tuple.elems.iter().zip((0..).map(syn::Index::from));
            let (types, values): (Vec<_>, Vec<_>) = parts.map(|(part, at)| accepted(part, &quote!(#value.#at))).unzip();
            (quote!((#(#types,)*)), quote!((#(#values,)*)))
        }
        _ => (with_views(ty).into_token_stream(), value.clone()),
    }
}

/// Adds to each operator bound the bound on its twin.
pub fn add_twin_bounds(bounds: &mut Punctuated<TypeParamBound, syn::Token![+]>) {
    for bound in bounds.clone() {
        let TypeParamBound::Trait(syn::TraitBound { path, lifetimes, .. }) = bound else { continue };
        match last_name(&path).as_str() {
            "Eq" => bounds.push(parse_quote!(::ambidex::__private::DevicePartialEq)),
            name @ ("PartialOrd" | "Ord") => {
                bounds.extend::<Option<TypeParamBound>>(
                    (name == "Ord").then(|| parse_quote!(::ambidex::__private::Ordered)),
                );
                let arguments = path_arguments(&path);
                bounds.extend::<[TypeParamBound; 2]>([
                    parse_quote!(::ambidex::__private::DevicePartialOrd<#(#arguments),*>),
                    parse_quote!(::ambidex::__private::DevicePartialEq<#(#arguments),*>),
                ]);
            }
            _ => bounds.extend(twin_operator(&path).map::<TypeParamBound, _>(|twin| parse_quote!(#lifetimes #twin))),
        }
    }
}

/// `DeviceAdd<R>` for `Add<R, Output = O>`, and so on.
pub fn twin_operator(path: &syn::Path) -> Option<TokenStream> {
    let name = Some(last_name(path)).filter(|name| OPERATORS.split(' ').any(|operator| operator == name))?;
    let (twin, arguments) = (format_ident!("Device{name}"), path_arguments(path));
    Some(quote!(::ambidex::__private::#twin<#(#arguments),*>))
}

pub fn with_twin_bounds(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    generics.type_params_mut().for_each(|parameter| add_twin_bounds(&mut parameter.bounds));
    for predicate in &mut generics.make_where_clause().predicates {
        if let WherePredicate::Type(predicate) = predicate {
            add_twin_bounds(&mut predicate.bounds);
        }
    }
    generics
}

/// The type and const parameters, as the arguments of a path.
pub fn generic_names(generics: &Generics) -> Vec<Ident> {
    let name = |parameter: &GenericParam| match parameter {
        GenericParam::Type(parameter) => Some(parameter.ident.clone()),
        GenericParam::Const(parameter) => Some(parameter.ident.clone()),
        GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}

pub struct Parameter {
    pub pattern: Pat,
    pub ty: Type,
}

pub struct TwinSignature {
    pub original: Signature,
    /// `self` is the first, with its type written out.
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The function's own.
    pub generics: Generics,
    /// Those that stand for closures or iterators.
    opaque: Vec<Ident>,
    /// A `Gate`, which keeps the twin from repeating the user's mistakes if it depends on their copy.
    pub gate: Option<TokenStream>,
}

impl TwinSignature {
    /// `outer` has the generics of the enclosing `impl` block or trait.
    pub fn new(signature: &Signature, outer: &Generics) -> syn::Result<Self> {
        if let Some(word) = signature.asyncness {
            return refuse(word, "kernel code cannot be `async`");
        }
        let mut generics = with_twin_bounds(&signature.generics);
        let mut result = match &signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => Type::clone(ty),
        };
        let mut parameters = Vec::new();
        for input in &signature.inputs {
            parameters.push(match input {
                FnArg::Typed(typed) => Parameter { pattern: (*typed.pat).clone(), ty: (*typed.ty).clone() },
                FnArg::Receiver(receiver) => {
                    let (mut ty, name) = ((*receiver.ty).clone(), receiver.self_token);
                    name_elided_lifetimes(&mut ty, &mut result, &mut generics);
                    let mutable = receiver.mutability.filter(|_| receiver.reference.is_none());
                    let ident = Ident::new("self", name.span);
                    let pattern =
                        syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability: mutable, ident, subpat: None };
                    Parameter { pattern: pattern.into(), ty }
                }
            });
        }
        parameters.iter().try_for_each(|parameter| {
            crate::body::check_type(&opaque::replace_impls(&parameter.ty, |_| parse_quote!(())))
        })?;
        crate::body::check_type(&result)?;
        let opaque = opaque::generics(&signature.generics);
        let open: Vec<_> = generic_names(outer).into_iter().chain(generic_names(&generics)).collect();
        let types = parameters.iter().map(|parameter| &parameter.ty).chain([&result]);
        let leaves: Vec<_> = types.flat_map(leaves).filter(|leaf| !opaque::is_one(leaf, &opaque)).collect();
        for leaf in leaves.into_iter().flat_map(|leaf| to_be_described(leaf, [outer, &signature.generics])) {
            if idents(leaf).iter().any(|name| name == "Self" || open.contains(name)) {
                generics.make_where_clause().predicates.push(parse_quote!(#leaf: ::ambidex::__private::Describe));
            }
        }
        Ok(Self { original: signature.clone(), parameters, result, generics, opaque, gate: None })
    }

    /// Whether it has a closure or an iterator in it.
    pub fn is_opaque(&self, ty: &Type) -> bool {
        leaves(ty).into_iter().any(|leaf| opaque::is_one(leaf, &self.opaque))
    }

    /// The types that the parameters and the result are made of.
    pub fn leaves(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|parameter| &parameter.ty).chain([&self.result]).flat_map(leaves)
    }

    pub fn gate(&self) -> TokenStream {
        self.gate.clone().unwrap_or_else(|| quote!(::ambidex::__private::Gate::<0>))
    }

    /// The head of the function that holds the twin's body. It is `unsafe` so that safe code cannot write one.
    pub fn body_head(&self, name: &Ident) -> TokenStream {
        let (parameters, _, bounds) = self.generics.split_for_impl();
        let (types, result) =
            (self.parameters.iter().map(|parameter| with_views(&parameter.ty)), with_views(&self.result));
        let [path, arguments] = ["__path", "__arguments"].map(|name| Ident::new(name, Span::mixed_site()));
        quote! {
            unsafe fn #name #parameters(
                #path: ::ambidex::__private::Path,
                #arguments: ::core::option::Option<(#(#types,)*)>,
            ) -> ::ambidex::__private::Outcome<#result> #bounds
        }
    }

    /// The function that other twins call. It takes their slot, whose type tells them who it is.
    pub fn entry(&self, name: &Ident, body: &TokenStream, marker: &TokenStream) -> TokenStream {
        let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
        for (position, Parameter { ty, .. }) in self.parameters.iter().enumerate() {
            let is_receiver = position == 0 && self.original.receiver().is_some();
            let name =
                if is_receiver { quote!(self) } else { format_ident!("__argument{position}").into_token_stream() };
            let (ty, argument) = accepted(ty, &name);
            arguments.push(argument);
            inputs.push(quote!(#name: #ty));
        }
        let (parameters, _, bounds) = self.generics.split_for_impl();
        let (names, result, safety) = (generic_names(&self.generics), with_views(&self.result), self.original.unsafety);
        let mut this = self.original.receiver().map_or(parse_quote!(()), |receiver| Type::clone(&receiver.ty));
        if let Type::Reference(reference) = &mut this {
            // The slot must not keep the receiver borrowed.
            reference.lifetime = None;
        }
        quote! {
            #safety fn #name #parameters(
                #(#inputs,)* __slot: ::ambidex::__private::Slot<::ambidex::__private::Call<#marker, #this>>,
            ) -> #result #bounds {
                let __arguments = ::core::option::Option::Some((#(#arguments,)*));
                ::ambidex::__private::ran(unsafe { #body::<#(#names),*>(__slot.path(), __arguments) })
            }
        }
    }
}

/// The twin's body is not a method, so it must spell out that a result borrows from `self`.
fn name_elided_lifetimes(receiver: &mut Type, result: &mut Type, generics: &mut Generics) {
    struct Name(Lifetime);
    impl VisitMut for Name {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| self.0.clone());
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = self.0.clone();
            }
        }
    }
    if let Type::Reference(reference) = receiver {
        let lifetime = reference.lifetime.get_or_insert_with(|| {
            generics.params.insert(0, parse_quote!('__this));
            parse_quote!('__this)
        });
        Name(lifetime.clone()).visit_type_mut(result);
    }
}

/// The types to put a bound on, so that kernel code can hold this one. A bound cannot name a type with an elided lifetime,
/// which nothing shows. So where the arguments' own bounds will do, the type is left out.
pub fn to_be_described<'a>(leaf: &'a Type, generics: [&Generics; 2]) -> Vec<&'a Type> {
    const ELEMENTS: [&str; 7] =
        ["Element", "Scalar", "Float", "Integer", "MatrixElement", "AtomicScalar", "AtomicInteger"];
    let Type::Path(syn::TypePath { qself: None, path }) = plain(leaf) else { return vec![leaf] };
    let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
        return vec![leaf];
    };
    let is_open = |name: &Ident| {
        let is_an_element =
            |generics: &&Generics| bounds_of(generics, name).any(|bound| ELEMENTS.contains(&&*last_name(&bound.path)));
        name == "Self"
            || generics.iter().any(|generics| generics.type_params().any(|it| it.ident == *name))
                && !generics.iter().any(is_an_element)
    };
    let is_settled =
        |ty: &&Type| leaves(ty).into_iter().all(|it| idents(it).len() == 1 && !idents(it).iter().any(is_open));
    let has_a_lifetime = list.args.iter().any(|argument| matches!(argument, GenericArgument::Lifetime(_)));
    match path_arguments(path) {
        arguments if arguments.iter().all(is_settled) => Vec::new(),
        arguments if has_a_lifetime || last_name(path).starts_with("ArrayView") => {
            let is_a_constant = |ty: &&Type| {
                generics.iter().flat_map(|it| it.const_params()).any(|it| is_named(ty, &it.ident.to_string()))
            };
            arguments
                .into_iter()
                .filter(|ty| !is_a_constant(ty))
                .flat_map(leaves)
                .flat_map(|it| to_be_described(it, generics))
                .collect()
        }
        _ => vec![leaf],
    }
}

/// The traits that a type parameter is bound by.
pub fn bounds_of<'a>(generics: &'a Generics, name: &'a Ident) -> impl Iterator<Item = &'a syn::TraitBound> {
    let own = generics
        .type_params()
        .filter(move |parameter| parameter.ident == *name)
        .flat_map(|parameter| &parameter.bounds);
    let clauses =
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
            move |predicate| match predicate {
                WherePredicate::Type(it) if idents(&it.bounded_ty) == [name.clone()] => Some(&it.bounds),
                _ => None,
            },
        );
    own.chain(clauses.flatten())
        .filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None })
}

/// The types inside a type's references, arrays, tuples and options.
pub fn leaves(ty: &Type) -> Vec<&Type> {
    match plain(ty) {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. })
        | Type::Array(syn::TypeArray { elem, .. }) => leaves(elem),
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(leaves).collect(),
        _ if is_named(ty, "Option") || is_named(ty, "Result") => {
            type_arguments(ty).into_iter().flat_map(leaves).collect()
        }
        leaf => vec![leaf],
    }
}
