//! Marks a `#[device]` trait's methods, so that a call can prove that it reaches one and not an inherent method.
//!
//! A marked method has a fixed number of early-bound lifetimes, and in the trait no others. Only such a method can be
//! given that many lifetime arguments. Calls and type arguments are as they would be without them.

use crate::tokens::{MARKING_LIFETIMES, idents, refuse};
use proc_macro2::Span;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, GenericParam, Lifetime, LifetimeParam, Signature, parse_quote};

/// Whether rustc takes one of the method's lifetimes to be early-bound: it is in a bound, or in no parameter.
fn is_early(signature: &Signature, parameter: &LifetimeParam) -> bool {
    let (generics, bounds, inputs) = (&signature.generics, &signature.generics.where_clause, &signature.inputs);
    let count = |tokens| idents(tokens).into_iter().filter(|name| *name == parameter.lifetime.ident).count();
    !parameter.bounds.is_empty() || count(quote!(#generics #bounds)) > 1 || count(quote!(#inputs)) == 0
}

fn early(lifetime: &Lifetime) -> LifetimeParam {
    parse_quote!(#lifetime: #lifetime)
}

fn new_lifetimes(signature: &Signature, taken: usize) -> syn::Result<Vec<Lifetime>> {
    if taken >= MARKING_LIFETIMES {
        let most = MARKING_LIFETIMES - 1;
        return refuse(&signature.generics, format!("a `#[device]` trait's method can name at most {most} lifetimes"));
    }
    Ok((taken..MARKING_LIFETIMES).map(|number| Lifetime::new(&format!("'__{number}"), Span::mixed_site())).collect())
}

fn set_lifetimes(signature: &mut Signature, lifetimes: impl Iterator<Item = LifetimeParam>) {
    let others = std::mem::take(&mut signature.generics.params).into_iter();
    let others = others.filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    signature.generics.params = lifetimes.map(GenericParam::Lifetime).chain(others).collect();
}

/// Those that were early-bound stay first, as they are in an impl.
pub fn mark_in_trait(signature: &mut Signature) -> syn::Result<()> {
    if signature.receiver().is_none() {
        return Ok(());
    }
    let (own, late): (Vec<_>, Vec<_>) =
        signature.generics.lifetimes().cloned().partition(|own| is_early(signature, own));
    let new = new_lifetimes(signature, own.len() + late.len())?;
    let mut elided = NameElided { names: &new, used: 0 };
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(syn::Receiver { reference: Some((_, lifetime @ None)), .. }) => {
                *lifetime = Some(elided.next())
            }
            FnArg::Receiver(receiver) if receiver.colon_token.is_none() => {}
            FnArg::Receiver(syn::Receiver { ty, .. }) | FnArg::Typed(syn::PatType { ty, .. }) => {
                elided.visit_type_mut(ty)
            }
        }
    }
    let made_early = late.iter().map(|late| &late.lifetime).chain(&new).map(early);
    set_lifetimes(signature, own.into_iter().chain(made_early));
    Ok(())
}

/// An impl may be more general than its trait, so its late-bound lifetimes stay so.
pub fn mark_in_impl(signature: &mut Signature) -> syn::Result<()> {
    if signature.receiver().is_none() {
        return Ok(());
    }
    let own: Vec<_> = signature.generics.lifetimes().cloned().collect();
    let new = new_lifetimes(signature, own.iter().filter(|own| is_early(signature, own)).count())?;
    set_lifetimes(signature, own.into_iter().chain(new.iter().map(early)));
    Ok(())
}

/// Once the names run out, the rest share the last.
struct NameElided<'a> {
    names: &'a [Lifetime],
    used: usize,
}

impl NameElided<'_> {
    fn next(&mut self) -> Lifetime {
        self.used += 1;
        self.names[self.used.min(self.names.len()) - 1].clone()
    }
}

impl VisitMut for NameElided<'_> {
    /// Those of `Fn(&T)` are the closure's own.
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.next());
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.next();
        }
    }
}
