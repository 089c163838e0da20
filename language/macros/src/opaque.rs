//! Parameters that are closures or iterators. Their types cannot describe themselves, and `impl Fn` has no name.

use crate::signature::{bounds_of, plain};
use crate::tokens::last_name;
use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Generics, PathArguments, TraitBound, Type, TypeParamBound, parse_quote};

const CLOSURES: [&str; 3] = ["Fn", "FnMut", "FnOnce"];
const ITERATORS: [&str; 4] = ["Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator"];

fn is_opaque(bound: &TraitBound) -> bool {
    CLOSURES.iter().chain(&ITERATORS).any(|name| last_name(&bound.path) == *name)
}

/// The type parameters that stand for one.
pub fn generics(generics: &Generics) -> Vec<Ident> {
    let names = generics.type_params().map(|parameter| &parameter.ident);
    names.filter(|name| bounds_of(generics, name).any(is_opaque)).cloned().collect()
}

pub fn is_one(leaf: &Type, generics: &[Ident]) -> bool {
    match plain(leaf) {
        Type::Path(path) => path.qself.is_none() && generics.iter().any(|name| path.path.is_ident(name)),
        other => matches!(other, Type::ImplTrait(_)),
    }
}

/// Some type that meets the bound.
fn stand_in(bound: &TypeParamBound) -> Option<Type> {
    let TypeParamBound::Trait(bound @ TraitBound { lifetimes, path, .. }) = bound else { return None };
    match &path.segments.last().filter(|_| is_opaque(bound))?.arguments {
        PathArguments::Parenthesized(signature) => Some(parse_quote!(#lifetimes fn #signature)),
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::AssocType(syn::AssocType { ty, .. }) => Some(parse_quote!(::core::iter::Empty<#ty>)),
            _ => None,
        },
        PathArguments::None => None,
    }
}

/// The type with something that has a name in place of each `impl Fn` and `impl Iterator`. A function's facts are the
/// same whichever it is given.
pub fn with_stand_ins(ty: &Type) -> Type {
    replace_impls(ty, |stand_in| stand_in)
}

pub fn replace_impls(ty: &Type, with: fn(Type) -> Type) -> Type {
    struct Replace(fn(Type) -> Type);
    impl VisitMut for Replace {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(it) if let Some(stand_in) = it.bounds.iter().find_map(stand_in) => {
                    *ty = self.0(stand_in)
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Replace(with).visit_type_mut(&mut ty);
    ty
}
