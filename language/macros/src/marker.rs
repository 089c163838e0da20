//! A type that stands for a function with its generics chosen. A call's slot learns it, and so who is called.

use crate::opaque::with_stand_ins;
use crate::signature::{TwinSignature, generic_names, is_named, leaves};
use crate::tokens::{allow_lints, dead, marking_lifetimes, may_be_a_generic_builtin, replace_self};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, Type, parse_quote};

pub struct Marker<'a> {
    twin: &'a TwinSignature,
    name: Ident,
    /// The function's, and those of its `impl` block or trait.
    generics: Generics,
}

/// Where a marked function and its twin's body are, as paths without the function's own generics.
pub struct Paths {
    /// What `Self` is.
    pub owner: TokenStream,
    pub function: TokenStream,
    pub body: TokenStream,
    pub kind: Owner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// Or none, for a free function.
    Type,
    Trait,
    /// A trait that has only the twin, of a method that another crate's type has.
    StandIn,
}

/// A type or const parameter without its bounds.
fn bare(parameter: &GenericParam, rename: impl Fn(&Ident) -> Ident) -> Option<TokenStream> {
    match parameter {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(rename(ident).into_token_stream()),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
            Some(rename(ident)).map(|name| quote!(const #name: #ty))
        }
        GenericParam::Lifetime(_) => None,
    }
}

impl<'a> Marker<'a> {
    pub fn new(twin: &'a TwinSignature, name: Ident, outer: &Generics) -> Self {
        let both = outer.params.iter().chain(&twin.generics.params).cloned();
        let (lifetimes, others): (Vec<_>, Vec<_>) =
            both.partition(|parameter| matches!(parameter, GenericParam::Lifetime(_)));
        let mut generics = Generics { params: lifetimes.into_iter().chain(others).collect(), ..Generics::default() };
        let clauses = outer.where_clause.iter().chain(&twin.generics.where_clause);
        // The first bound cannot start with `<`, as one on `Self::Item` does once `Self` is replaced.
        generics.make_where_clause().predicates.push(parse_quote!((): ::core::marker::Sized));
        generics.make_where_clause().predicates.extend(clauses.flat_map(|clause| clause.predicates.clone()));
        // The block's type implies some of these, and the marker is not that type. Its lifetimes are free, so all can hold.
        for syn::LifetimeParam { lifetime, .. } in outer.lifetimes() {
            let outlives =
                |syn::TypeParam { ident, .. }: &_| -> syn::WherePredicate { parse_quote!(#ident: #lifetime) };
            generics.make_where_clause().predicates.extend(outer.type_params().map(outlives));
        }
        Self { twin, name, generics }
    }

    /// Its name, with its generics.
    pub fn ty(&self) -> TokenStream {
        let (name, names) = (&self.name, generic_names(&self.generics));
        quote!(#name<#(#names),*>)
    }

    pub fn definition(&self) -> TokenStream {
        let bare = self.generics.params.iter().filter_map(|parameter| bare(parameter, Ident::clone));
        let (name, allow, types) =
            (&self.name, allow_lints(), self.generics.type_params().map(|parameter| &parameter.ident));
        quote! {
            #[doc(hidden)]
            #allow
            pub struct #name<#(#bare),*>(::core::marker::PhantomData<fn() -> (#(#types,)*)>);
        }
    }

    /// Its definition, and the impls that make it a callee.
    pub fn items(&self, Paths { owner, function, body, kind }: &Paths) -> [TokenStream; 2] {
        let (parameters, _, bounds) = self.generics.split_for_impl();
        let (parameters, bounds) = (replace_self(parameters, owner), replace_self(bounds, owner));
        let (ty, own, allow, private) =
            (self.ty(), generic_names(&self.twin.generics), allow_lints(), quote!(::ambidex::__private));

        let mut types = self.twin.parameters.iter().map(|parameter| replace_self(with_stand_ins(&parameter.ty), owner));
        let (first, result) = (types.next().unwrap_or_else(|| quote!(())), replace_self(&self.twin.result, owner));
        let rest = quote!(#result, #(#types,)*);
        let (name, is_method) = (&self.twin.original.ident, self.twin.original.receiver().is_some());
        // A question leaves out the generics that a call of a built-in method could have.
        let as_method = match (is_method, kind, may_be_a_generic_builtin(name)) {
            (true, Owner::Trait, has_no_generics)
                if !has_no_generics || own.iter().all(|name| self.is_inferred(name)) =>
            {
                quote!(pub fn method_signature<__Inert>(&self, _: __Inert) -> (#first, #rest) { loop {} })
            }
            (true, Owner::Type, false) if !own.is_empty() => self.inert_method(),
            _ => quote!(),
        };
        // Only the arguments can tell rustc what each `impl Trait` is.
        let has_impls = self.twin.leaves().any(|leaf| matches!(leaf, Type::ImplTrait(_)));
        let argument = |ty: &Type| match leaves(ty).into_iter().any(|leaf| matches!(leaf, Type::ImplTrait(_))) {
            true => replace_self(with_stand_ins(ty), owner),
            false => quote!(_),
        };
        let arguments: Vec<_> = self.twin.parameters.iter().map(|parameter| argument(&parameter.ty)).collect();
        let call = has_impls.then(|| dead(quote!(unsafe { __function(#(#private::any::<#arguments>()),*) };)));
        let identity = match kind {
            Owner::StandIn => quote!(::core::option::Option::None),
            _ => quote!(let __function = #function::<#(#own),*>; #call #private::identity_of(__function)),
        };
        let impls = quote! {
            #allow
            const _: () = {
                unsafe impl #parameters #private::Evidence for #ty #bounds {
                    const FACT: #private::Fact = #private::Fact::Callee(|| {
                        #private::described(unsafe { #body::<#(#own),*>(#private::Path::START, ::core::option::Option::<(#(#arguments,)*)>::None) })
                    });
                }

                impl #parameters #private::Callee for #ty #bounds {
                    fn identity() -> ::core::option::Option<::core::any::TypeId> {
                        #identity
                    }
                }

                impl #parameters #ty #bounds {
                    pub fn path_signature<__First>(&self, _: __First, _: (#rest)) -> (#first, (#rest)) { loop {} }
                    #as_method
                }
            };
        };
        [self.definition(), impls]
    }

    /// Nothing can hide an inherent method in the way that it can a trait's. But the question has the call's generics,
    /// which `Inert` cannot take, so the marker answers it.
    fn inert_method(&self) -> TokenStream {
        let (own, private) = (generic_names(&self.twin.generics), quote!(::ambidex::__private));
        let fresh = |name: &Ident| if own.contains(name) { format_ident!("__{name}") } else { name.clone() };
        let generics = self.twin.generics.params.iter().filter_map(|parameter| bare(parameter, fresh));
        let (marker, names) = (&self.name, generic_names(&self.generics).into_iter().map(|name| fresh(&name)));
        let (name, marks, units) = (
            &self.twin.original.ident,
            marking_lifetimes(),
            self.twin.parameters[1..].iter().map(|_| quote!(())).collect::<Vec<_>>(),
        );
        quote! {
            pub fn method_signature<__Inert>(&self, _: __Inert) -> (Self, (), #(#units),*) { loop {} }

            pub fn #name<#marks #(#generics),*>(self, #(_: #units),*) where Self: #private::SameType<#marker<#(#names),*>> {}
        }
    }

    /// Whether the types of a call's arguments and result tell this generic.
    fn is_inferred(&self, name: &Ident) -> bool {
        let mut types = self.twin.parameters.iter().map(|parameter| &parameter.ty).chain([&self.twin.result]);
        types.any(|ty| leaves(ty).into_iter().any(|leaf| is_named(leaf, &name.to_string())))
    }
}
