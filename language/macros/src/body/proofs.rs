//! Makes rustc prove that a name means in the user's code what the macros took it for.
//!
//! A proof is code that is type-checked and never runs. `ambidex_language::frontend::twin` has the types that those for calls use.

use super::slots::{Slot, frame};
use super::{Rewriter, line};
use crate::tokens::{MARKING_LIFETIMES, dead, generated, idents, marking_lifetimes, may_be_a_generic_builtin, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Lifetime, Path};

/// How many steps of a method's lookup are asked about. `Steps` has one more.
const STEPS: usize = 10;

/// The methods that a function's questions call, by name and number of arguments. A module has each name once.
#[derive(Default)]
pub struct Probes(Vec<Vec<(Ident, usize)>>);

/// The last argument of a call's twin, and the slots that its proofs fill.
pub struct Proved {
    pub slot: usize,
    pub argument: TokenStream,
    pub proofs: Vec<usize>,
}

/// Whether the macros wrote the path, or it is as certain as if they had.
pub fn is_absolute(path: &Path) -> bool {
    path.leading_colon.is_some() && ["core", "std", "ambidex"].iter().any(|root| path.segments[0].ident == root)
}

/// `tuple.first, ...`
fn members(tuple: &TokenStream, positions: std::ops::Range<usize>) -> Vec<TokenStream> {
    positions.map(syn::Index::from).map(|position| quote!(#tuple.#position)).collect()
}

impl Rewriter<'_> {
    /// Puts a proof before the current statement, unless the same one has been made where names mean the same.
    pub(super) fn prove(&mut self, proof: TokenStream) {
        if self.scopes.has_items() || self.proved.insert(proof.to_string()) {
            self.preamble.push(dead(proof));
        }
    }

    /// Any other macro of that name makes a use beside a glob import of the standard ones ambiguous.
    pub(super) fn prove_standard_macro(&mut self, path: &Path) -> syn::Result<()> {
        let segments: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
        let (name, import) = match segments[..] {
            _ if is_absolute(path) => return Ok(()),
            [name] => (name.clone(), None),
            [root, name] if root == "std" || root == "core" => {
                let alias = format_ident!("{root}_{name}", span = name.span());
                (alias.clone(), Some(quote!(use #path as #alias;)))
            }
            _ => return refuse(path, "kernel code has only the standard macros: write a `#[device]` function instead"),
        };
        let arguments = match segments[segments.len() - 1].to_string().trim_start_matches("debug_") {
            "assert" | "cfg" => quote!(true),
            "assert_eq" | "assert_ne" | "matches" => quote!((), ()),
            "print" | "eprint" => quote!(""),
            _ => quote!(),
        };
        self.prove(quote!({ #import { use ::ambidex::__private::standard_macros::*; #name!(#arguments); } }));
        Ok(())
    }

    /// Only the variant that the name says makes a pattern that, with the other one, matches every value.
    pub(super) fn prove_variant(&mut self, path: &Path, name: &Ident) {
        if is_absolute(path) {
            return;
        }
        let mut path = path.clone();
        path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
        let (option, result) = (quote!(::core::option::Option::<()>), quote!(::core::result::Result::<(), ()>));
        let (fields, other) = match name.to_string().as_str() {
            "None" => (quote!(), quote!(#option::Some(_))),
            "Some" => (quote!((_)), quote!(#option::None)),
            "Ok" => (quote!((_)), quote!(#result::Err(_))),
            _ => (quote!((_)), quote!(#result::Ok(_))),
        };
        self.prove(
            quote_spanned!(generated(path.span())=> let (#other | #path #fields) = ::ambidex::__private::any();),
        );
    }

    /// A function cannot stand in a pattern.
    pub(super) fn prove_constructor(&mut self, path: &Path, typed: &TokenStream) {
        self.preamble.push(dead(quote_spanned!(generated(path.span())=> if let #path(..) = #typed.value() {})));
    }

    /// The module in which the probes have a method of this name and number of arguments.
    fn probes(&mut self, method: &Ident, arguments: usize) -> Ident {
        let modules = &mut self.probes.0;
        let fits = |module: &Vec<(Ident, usize)>| {
            module.iter().all(|(name, count)| name.unraw() != method.unraw() || *count == arguments)
        };
        let number = modules.iter().position(fits).unwrap_or(modules.len());
        modules.resize_with(modules.len().max(number + 1), Vec::new);
        if modules[number].iter().all(|(name, _)| name.unraw() != method.unraw()) {
            modules[number].push((method.clone(), arguments));
        }
        self.probe_module(number)
    }

    /// An import cannot tell two modules of one name that macros wrote, as those of nested functions are.
    fn probe_module(&self, number: usize) -> Ident {
        let name = &self.signature.original.ident;
        format_ident!("__probes_{}_{}_{number}", name.unraw(), line(name.span()), span = Span::mixed_site())
    }

    pub(super) fn probe_modules(&self) -> TokenStream {
        let module = |(number, methods): (usize, &Vec<(Ident, usize)>)| {
            let names: Vec<_> =
                methods.iter().map(|(name, _)| format_ident!("{name}", span = generated(name.span()))).collect();
            let units = methods
                .iter()
                .map(|(_, arguments)| std::iter::repeat_n(quote!(_: (),), *arguments).collect::<TokenStream>());
            let (name, marks, answer) =
                (self.probe_module(number), marking_lifetimes(), quote!(::ambidex::__private::Unshadowed));
            // rustc suggests importing any visible trait that has a method which it cannot find.
            quote! {
                mod #name {
                    pub struct NoStep;
                    impl NoStep { #(pub fn #names(self) -> #answer { loop {} })* }
                    pub struct Inert;
                    impl Inert { #(pub fn #names<#marks>(self, #units) { loop {} })* }
                    pub(super) trait TheMethodThatTheKernelCalls: ::core::marker::Sized {
                        #(fn #names(self) -> #answer { loop {} })*
                    }
                    impl<T> TheMethodThatTheKernelCalls for T {}
                }
            }
        };
        self.probes.0.iter().enumerate().map(module).chain(self.unmarked_methods()).collect()
    }

    /// No type has these. When rustc finds no other twin, it reports the bound that kept one of them away.
    fn unmarked_methods(&self) -> Option<TokenStream> {
        let (twins, module) = (&self.called_twins, self.probe_module(self.probes.0.len()));
        let twins = twins.iter().map(|twin| Ident::new(twin, Span::call_site()));
        (!self.called_twins.is_empty()).then(|| {
            quote! {
                mod #module {
                    pub(super) trait UsableInKernels { #(fn #twins(&self) {})* }
                    impl<T: ?::core::marker::Sized + ::ambidex::__private::HasThisDeviceMethod> UsableInKernels for T {}
                }
                use #module::UsableInKernels as _;
            }
        })
    }

    /// Whether the trait of ours that has a method of this name is in scope, as an `InScope`.
    fn scope_question(&mut self, name: &Ident, callee: &TokenStream) -> (usize, TokenStream) {
        let Slot { name: scope, id } = self.slots.watch(name.span(), quote!(InScope<_>));
        let question = match name.to_string().as_str() {
            "cast" | "wrapping_add" | "wrapping_sub" | "wrapping_mul" => {
                quote!(#callee.builtin_receiver().is_scalar_in_scope())
            }
            "min" | "max" | "clamp" | "to_bits" => quote!(#callee.builtin_receiver().is_inherent()),
            name if name == "total_cmp" || name.ends_with("e_bytes") => {
                quote!(#callee.builtin_receiver().has_a_known_type())
            }
            "from_f32" => quote!(#callee.callee().result().is_float_in_scope()),
            name if name.contains("_wide") => {
                quote!((#callee.builtin_receiver().is_float_in_scope(), [0_u8][..].is_wide_in_scope()).1)
            }
            _ => quote!(#callee.builtin_receiver().is_float_in_scope()),
        };
        (id, quote!(#scope.answer(#question)))
    }

    /// `receiver` is a place of the receiver's type.
    pub(super) fn prove_method(&mut self, call: &syn::ExprMethodCall, receiver: &TokenStream) -> Proved {
        let (method, arguments) = (&call.method, call.args.len());
        // The same place has the same methods, wherever the same traits are in scope.
        let alike = idents(receiver).first().map(|root| self.scopes.alike(root)).unwrap_or_default();
        let question =
            (alike.len() == 1 && !self.scopes.has_items()).then(|| (alike[0], quote!(#receiver.#method).to_string()));
        if let Some(&scope) = question.as_ref().and_then(|question| self.asked.get(question)) {
            return Proved { proofs: vec![scope], ..self.proved_already(method.span()) };
        }
        let (span, probes) = (generated(method.span()), self.probes(method, arguments));
        let Slot { name: callee, id } = self.slots.watch(method.span(), quote!(_));
        let (scope, is_in_scope) = self.scope_question(method, &callee);
        self.asked.extend(question.map(|question| (question, scope)));

        let (earlier, last) = (members(&quote_spanned!(span=> __steps), 0..STEPS), syn::Index::from(STEPS));
        let (types, units) = (members(&quote_spanned!(span=> __types), 2..arguments + 2), vec![quote!(()); arguments]);
        // Lints say nothing of code that macros wrote, so these stand as the user's. `Into` is not marked.
        let marks = std::iter::repeat_n(Lifetime::new("'_", method.span()), MARKING_LIFETIMES);
        let generics = call.turbofish.iter().filter(|_| !may_be_a_generic_builtin(method)).flat_map(|list| &list.args);
        let marks = (method != "into").then(|| quote_spanned!(method.span()=> ::<#(#marks,)* #(#generics),*>));
        let questions = quote_spanned! {span=>
            let __steps = #is_in_scope
                .lookup((&#receiver).twin_receiver().as_written(), #callee.receiver(), #probes::NoStep)
                .steps();
            let #probes::NoStep = __steps.#last;
            let _: [::ambidex::__private::Unshadowed; #STEPS] = {
                use #probes::TheMethodThatTheKernelCalls as _;
                [#(#earlier.#method()),*]
            };
            let mut __types = #callee.callee().method_signature((#probes::Inert, (), #(#units),*));
            #[deny(late_bound_lifetime_arguments, reason = "a method without `#[device]` hides the one that the kernel would call")]
            let () = __types.1 = __types.0.#method #marks(#(#types),*);
        };
        Proved {
            slot: id,
            argument: self.slot_argument(method.span(), &callee, id, Some(questions)),
            proofs: vec![scope],
        }
    }

    /// For a call by a path, which must name the function that the twin stands for.
    pub(super) fn prove_path(
        &mut self,
        path: &ExprPath,
        name: &Ident,
        arguments: usize,
        is_associated: bool,
    ) -> Proved {
        let span = generated(name.span());
        let Slot { name: callee, id } = self.slots.watch(name.span(), quote!(_));
        let Slot { name: named, id: identity } = self.slots.watch(name.span(), quote!(Named<_, _>));
        let (scope, is_in_scope) = is_associated.then(|| self.scope_question(name, &callee)).unzip();
        let first = (arguments > 0).then(|| quote_spanned!(span=> __first,));
        let (rest, unknown) = (
            members(&quote_spanned!(span=> __rest), 1..arguments),
            vec![quote!(::ambidex::__private::any()); arguments.max(1)],
        );
        let questions = quote_spanned! {span=>
            #is_in_scope;
            let (__first, mut __rest) = #callee.callee().path_signature(#callee.receiver(), (#(#unknown,)*));
            __rest.0 = #named.names(#callee.callee(), #path)(#first #(#rest),*);
        };
        let proofs = [identity].into_iter().chain(scope).collect();
        Proved { slot: id, argument: self.slot_argument(name.span(), &callee, id, Some(questions)), proofs }
    }

    /// For a call whose path is proved in another way.
    pub(super) fn proved_already(&mut self, span: Span) -> Proved {
        let Slot { name, id } = self.slots.watch(span, quote!(_));
        Proved { slot: id, argument: self.slot_argument(span, &name, id, None), proofs: Vec::new() }
    }

    /// A watch, or in code that repeats, a new one of its type. One that lived from round to round would keep whatever its
    /// type borrows alive for as long.
    pub(super) fn short_lived(&self, watch: &TokenStream, span: Span) -> TokenStream {
        let new = quote_spanned!(generated(span)=> ::ambidex::__private::Watch(::core::marker::PhantomData));
        if self.repeats == 0 {
            watch.clone()
        } else {
            quote_spanned!(generated(span)=> (if false { loop {} #watch } else { #new }))
        }
    }

    /// The first branch takes the parameter's type, and so the watch knows its callee by the time of the questions.
    fn slot_argument(&self, span: Span, watch: &TokenStream, id: usize, questions: Option<TokenStream>) -> TokenStream {
        let (frame, line, watch, span) = (frame(span), line(span), self.short_lived(watch, span), generated(span));
        let slot =
            quote_spanned!(span=> ::ambidex::__private::Slot { frame: #frame, id: #id, line: #line, watch: #watch });
        match questions {
            Some(questions) => quote_spanned!(span=> if true { #slot } else { loop {} #questions }),
            None => slot,
        }
    }
}
