//! `#[kernel]`.

use crate::arguments::{self, as_argument, as_gated_argument};
use crate::body;
use crate::marker::Marker;
use crate::signature::{Parameter, TwinSignature, as_slice, generic_names, is_named, with_views};
use crate::tokens::{allow_lints, generated, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, Generics, ItemFn, Pat, ReturnType, Type, parse_quote};

#[derive(Default)]
struct Options {
    group: Option<Vec<Expr>>,
    fast_math: bool,
    /// Compiler flags, as entries of `Definition::options`.
    flags: Vec<TokenStream>,
}

/// A parameter as a launch supplies it.
struct KernelParameter {
    name: Ident,
    ty: Type,
}

impl KernelParameter {
    fn is_supplied(&self) -> bool {
        !is_named(&self.ty, "Thread")
    }
}

pub fn expand(options: TokenStream, mut function: ItemFn) -> TokenStream {
    let expansion = parse_options(options).and_then(|options| kernel(&options, &function));
    expansion.unwrap_or_else(|error| {
        body::strip_hints(&mut function.block);
        let error = error.into_compile_error();
        quote!(#error #[allow(dead_code)] #function)
    })
}

fn parse_options(tokens: TokenStream) -> syn::Result<Options> {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("fast_math") {
            options.fast_math = true;
        } else if option.path.is_ident("group") {
            options.group = Some(match option.value()?.parse()? {
                Expr::Array(axes) if (1..=3).contains(&axes.elems.len()) => axes.elems.into_iter().collect(),
                Expr::Array(axes) => return refuse(axes, "a group has one, two or three axes"),
                size => vec![size],
            });
        } else if let Some(dialect) = dialect_of_flag(&option.path) {
            let flag: Expr = option.value()?.parse()?;
            options.flags.push(quote!((#dialect, #flag)));
        } else {
            return Err(option.error(
                "a kernel's options are `group = 256`, `group = [16, 16]`, `fast_math`, `option`, \
                 `cuda_option` and `opencl_option`",
            ));
        }
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(options)
}

fn dialect_of_flag(path: &syn::Path) -> Option<TokenStream> {
    let only = |dialect| quote!(::core::option::Option::Some(::ambidex::__private::Dialect::#dialect));
    match path.get_ident()?.to_string().as_str() {
        "option" => Some(quote!(::core::option::Option::None)),
        "cuda_option" => Some(only(quote!(Cuda))),
        "opencl_option" => Some(only(quote!(OpenCl))),
        _ => None,
    }
}

fn argument(position: usize, Parameter { pattern, ty }: &Parameter) -> KernelParameter {
    let name = match pattern {
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("argument{position}", span = generated(pattern.span())),
    };
    KernelParameter { name, ty: ty.clone() }
}

fn kernel(options: &Options, function: &ItemFn) -> syn::Result<TokenStream> {
    if let Some(receiver) = function.sig.receiver() {
        return refuse(receiver, "a kernel is a free function: pass this as a parameter");
    }
    if let ReturnType::Type(_, ty) = &function.sig.output {
        return refuse(ty, "a kernel returns nothing: write the result to a `&mut [T]` parameter");
    }
    let mut twin = TwinSignature::new(&function.sig, &Generics::default())?;
    let arguments = twin.parameters.iter().enumerate().map(|(position, parameter)| argument(position, parameter));
    let arguments = arguments.collect::<Vec<_>>();
    let generics = launch_generics(&twin.generics, &arguments);

    let (ItemFn { vis, .. }, name, allow) = (function, &function.sig.ident, allow_lints());
    let (docs, lints): (Vec<_>, Vec<_>) = function
        .attrs
        .iter()
        .cloned()
        .partition(|attribute| ["doc", "deprecated"].iter().any(|name| attribute.path().is_ident(name)));
    let mut original = ItemFn { attrs: lints, vis: syn::Visibility::Inherited, ..function.clone() };
    body::strip_hints(&mut original.block);
    let check = function.sig.generics.params.is_empty().then(|| gate(&mut twin, &mut original, &arguments));
    let body = body::twin(&twin, &format_ident!("__body"), &function.block, false);
    let marker = Marker::new(&twin, format_ident!("__Marker"), &Generics::default());
    let (id, marker) = (marker.ty(), marker.definition());
    let launcher = launcher(function, &generics, &arguments, &twin.gate());
    let definition = definition(options, &twin, &arguments, &id);
    let (parameters, _, bounds) = generics.split_for_impl();
    Ok(quote! {
        #(#docs)*
        #[allow(clippy::too_many_arguments, clippy::used_underscore_binding, clippy::multiple_bound_locations)]
        #launcher

        #[doc(hidden)]
        #allow
        #vis enum #name {}

        const _: () = {
            #[allow(dead_code)]
            #original

            #check
        };

        #allow
        const _: () = {
            #[cfg_attr(not(debug_assertions), inline(always))]
            #body

            #marker

            impl #name {
                /// The kernel, apart from any arguments.
                pub fn kernel #parameters() -> ::ambidex::__private::Kernel #bounds {
                    let definition = const { &#definition };
                    unsafe { ::ambidex::__private::Kernel::new(definition) }
                }
            }
        };
    })
}

/// Makes the generated code depend on the user's copy, so that their mistakes are reported there alone. A constant
/// cannot be made to depend on a generic function.
fn gate(twin: &mut TwinSignature, original: &mut ItemFn, arguments: &[KernelParameter]) -> TokenStream {
    let (name, safety, allow) = (&original.sig.ident, original.sig.unsafety, allow_lints());
    original.sig.output = parse_quote!(-> impl ::core::marker::Sized + use<>);
    twin.gate = Some(quote!(::ambidex::__private::Gate::<{ #name::CHECKED }>));
    let elements = arguments.iter().filter(|argument| argument.is_supplied()).map(|KernelParameter { ty, .. }| {
        match as_slice(ty) {
            Some((_, element)) if !is_named(element, "Atomic") => {
                quote_spanned!(element.span()=> let _ = <#element as ::ambidex::__private::Element>::ELEMENT_SHAPE;)
            }
            _ => {
                let argument = as_argument(ty, &quote!('_));
                quote!(let _ = #argument::FORM;)
            }
        }
    });
    let values = arguments.iter().map(|_| quote!(::ambidex::__private::any()));
    quote! {
        #allow
        impl #name {
            const CHECKED: usize = {
                #(#elements)*
                ::ambidex::__private::checked(&|| #safety { #name(#(#values),*) })
            };
        }
    }
}

/// A launch holds elements, and tells a kernel's instances apart by their types.
fn launch_generics(generics: &Generics, arguments: &[KernelParameter]) -> Generics {
    let (bounds, mut generics) =
        (arguments.iter().flat_map(|it| arguments::bounds(&it.ty, generics)), generics.clone());
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    generics.make_where_clause().predicates.extend(bounds);
    generics
}

/// The function that users call, which binds the kernel to its arguments.
fn launcher(function: &ItemFn, generics: &Generics, arguments: &[KernelParameter], gate: &TokenStream) -> TokenStream {
    let launch = Ident::new("launch", Span::mixed_site());
    let (inputs, steps): (Vec<_>, Vec<_>) = arguments
        .iter()
        .filter(|argument| argument.is_supplied())
        .map(|KernelParameter { name, ty }| {
            let (text, lifetime) = (name.unraw().to_string(), quote!('launch));
            let (passed, argument) =
                (arguments::passed(ty, generics, &lifetime), as_gated_argument(ty, gate, &lifetime));
            (quote!(#name: #passed), quote!(#argument::pack(#gate.pass(#name), #text, &mut #launch);))
        })
        .unzip();
    let names = generic_names(generics);
    let mut generics = generics.clone();
    generics.params.insert(0, parse_quote!('launch));
    let (parameters, _, bounds) = generics.split_for_impl();
    let (vis, safety, name) = (&function.vis, function.sig.unsafety, &function.sig.ident);
    quote! {
        #[inline]
        #vis #safety fn #name #parameters(#(#inputs),*) -> ::ambidex::__private::Launch<'launch> #bounds {
            #[allow(unused_mut)]
            let mut #launch = #gate.pass(unsafe { ::ambidex::__private::Launch::new(#name::kernel::<#(#names),*>()) });
            #[allow(unused_unsafe)]
            unsafe { #(#steps)* }
            #launch
        }
    }
}

fn definition(options: &Options, twin: &TwinSignature, arguments: &[KernelParameter], id: &TokenStream) -> TokenStream {
    let (name, gate) = (twin.original.ident.unraw().to_string(), twin.gate());
    let group = options.group.as_ref().map_or(quote!(::core::option::Option::None), |axes| {
        let ones = (axes.len()..3).map(|_| quote!(1));
        let check = axes.iter().map(|axis| {
            quote_spanned!(generated(axis.span())=> ::core::assert!(#axis > 0, "a group needs at least one thread");)
        });
        quote!({ #(#check)* ::core::option::Option::Some([#(#axes,)* #(#ones),*]) })
    });
    let parameters = arguments.iter().map(|parameter| {
        let (name, argument) =
            (parameter.name.unraw().to_string(), as_gated_argument(&parameter.ty, &gate, &quote!('_)));
        let form =
            if parameter.is_supplied() { quote!(#argument::FORM) } else { quote!(::ambidex::__private::Form::Thread) };
        quote!(::ambidex::__private::Parameter { name: #name, form: #form })
    });
    let (reads, passed): (Vec<_>, Vec<_>) = arguments
        .iter()
        .enumerate()
        .map(|(position, parameter)| {
            let (name, argument) = (
                format_ident!("__argument{position}"),
                as_gated_argument(&with_views(&parameter.ty), &gate, &quote!('_)),
            );
            match parameter.is_supplied() {
                true => (
                    quote!(let #name = unsafe { #argument::unpack(&mut __block) };),
                    quote!(::ambidex::__private::peek(&#name)),
                ),
                false => (quote!(), quote!(__thread)),
            }
        })
        .unzip();
    let (names, fast_math) = (generic_names(&twin.generics), options.fast_math);
    let flags = &options.flags;
    quote! {
        ::ambidex::__private::Definition {
            name: #name,
            id: ::core::any::TypeId::of::<#id>(),
            group: #group,
            fast_math: #fast_math,
            options: &[#(#flags),*],
            parameters: &[#(#parameters),*],
            describe: || {
                let __start = ::ambidex::__private::Path::START;
                ::ambidex::__private::described(unsafe { __body::<#(#names),*>(__start, ::core::option::Option::None) })
            },
            run: |__block, __threads| ::ambidex::__private::with_the_best_instructions(#[inline(always)] move || {
                let mut __block = #gate.pass(__block);
                #(#reads)*
                __threads.for_each(#[inline(always)] |__thread| {
                    let __start = ::ambidex::__private::Path::of_thread(__thread.index());
                    ::ambidex::__private::ran(unsafe { __body::<#(#names),*>(__start, ::core::option::Option::Some((#(#passed,)*))) })
                });
            }),
        }
    }
}
