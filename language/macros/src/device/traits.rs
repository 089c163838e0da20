//! `#[device]` on a trait. Each method gains a twin that callers use, and a body for it that each impl supplies.

use super::marking::mark_in_trait;
use super::{body_method, conditions, hidden, take_host_only};
use crate::body;
use crate::marker::{Marker, Owner, Paths};
use crate::signature::{TwinSignature, add_twin_bounds, is_named, with_twin_bounds};
use crate::tokens::{refuse, twin_method};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{ItemTrait, TraitItem, TypeParamBound, parse_quote};

pub fn expand(definition: &mut ItemTrait, kind: Owner) -> syn::Result<TokenStream> {
    definition.generics = with_twin_bounds(&definition.generics);
    add_twin_bounds(&mut definition.supertraits);
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    let implementor = quote!(__Self);
    let this_trait = quote!(#name #arguments);
    let mut outer = definition.generics.clone();
    outer.params.push(parse_quote!(#implementor: #this_trait));

    // Without this, an unmarked impl could replace a default method on the host and not on the device.
    let mut twins = vec![quote!(
        #[doc(hidden)]
        fn this_impl_needs_the_device_attribute()
        where
            Self: Sized;
    )];
    twins.retain(|_| kind == Owner::Trait);
    let (mut markers, mut holds_self) = (TokenStream::new(), false);
    for item in &mut definition.items {
        let method = match item {
            TraitItem::Fn(method) => method,
            TraitItem::Type(associated) => {
                add_twin_bounds(&mut associated.bounds);
                continue;
            }
            TraitItem::Macro(call) => {
                return refuse(call, "`#[device]` cannot see into a macro: write the methods out");
            }
            _ => continue,
        };
        if take_host_only(&mut method.attrs) {
            continue;
        }
        let mut twin = TwinSignature::new(&method.sig, &definition.generics)?;
        holds_self |= twin.leaves().any(|leaf| is_named(leaf, "Self"));
        twin.generics.make_where_clause().predicates.push(parse_quote!(Self: Sized));
        let body_name = body_method(&method.sig.ident);
        let body = match &method.default {
            Some(block) => body::twin(&twin, &body_name, block, true),
            None => {
                let head = twin.body_head(&body_name);
                quote!(#head { ::core::result::Result::Err(::core::option::Option::None) })
            }
        };
        let marker = Marker::new(&twin, format_ident!("__{}_{}", name.unraw(), method.sig.ident.unraw()), &outer);
        let [function, its_body] =
            [&method.sig.ident, &body_name].map(|name| quote!(<#implementor as #this_trait>::#name));
        let paths = Paths { owner: implementor.clone(), function, body: its_body, kind };
        let (slot, marker) = (marker.ty(), marker.items(&paths));
        let slot = slot
            .into_iter()
            .map(|tree| if tree.to_string() == "__Self" { quote!(Self) } else { quote!(#tree) })
            .collect();
        let entry = twin.entry(&twin_method(&method.sig.ident), &quote!(<Self as #this_trait>::#body_name), &slot);
        // The entry only forwards, and must not stand in the way of an impl's `#[inline(always)]`.
        let forwarding = hidden(&[&method.attrs[..], &[parse_quote!(#[inline(always)])]].concat());
        let hidden = hidden(&method.attrs);
        twins.extend([quote!(#hidden #body), quote!(#forwarding #entry)]);
        let conditions = conditions(&method.attrs);
        markers.extend(marker.map(|item| quote!(#conditions #item)));
        mark_in_trait(&mut method.sig)?;
        // Marking names the parameters' lifetimes, and leaves the result's elided.
        method.attrs.push(parse_quote!(#[allow(mismatched_lifetime_syntaxes)]));
    }
    // As a supertrait, it lets a bound on this trait alone stand for a value that kernel code can hold.
    definition
        .supertraits
        .extend::<Option<TypeParamBound>>(holds_self.then(|| parse_quote!(::ambidex::__private::Describe)));
    definition.items.extend(twins.into_iter().map(TraitItem::Verbatim));
    Ok(markers)
}
