//! Small things that all the macros' output needs.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

/// A span for generated code: errors in it show at `user`, and lints leave it alone.
pub fn generated(user: Span) -> Span {
    Span::mixed_site().located_at(user)
}

/// How many early-bound lifetimes mark a method of a `#[device]` trait.
pub const MARKING_LIFETIMES: usize = 4;

/// Whether a built-in method that takes type or const arguments may have this name.
pub fn may_be_a_generic_builtin(name: &Ident) -> bool {
    let starts =
        ["cast", "copy_async", "dot4", "group_matmul", "load_wide", "shared", "store_wide", "subgroup_", "swizzle"];
    starts.iter().any(|start| name.to_string().starts_with(start))
        || ["scratch", "sum", "product", "fold", "map", "and_then", "ok_or", "then"].iter().any(|whole| name == whole)
}

/// `'l0: 'l0, ...`, which mark a method that has no others.
pub fn marking_lifetimes() -> TokenStream {
    let lifetimes =
        (0..MARKING_LIFETIMES).map(|number| syn::Lifetime::new(&format!("'__{number}"), Span::mixed_site()));
    lifetimes.map(|lifetime| quote!(#lifetime: #lifetime,)).collect()
}

/// A statement whose code has its types inferred, but is neither checked for borrows nor compiled.
pub fn dead(statements: TokenStream) -> TokenStream {
    quote!(if false { loop {} #statements })
}

/// The lints have already seen the user's own copy.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            warnings, unused, nonstandard_style, missing_docs, missing_debug_implementations, unreachable_pub,
            private_bounds, private_interfaces, arithmetic_overflow, unconditional_panic, unsafe_op_in_unsafe_fn,
            static_mut_refs,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// A method's twin. When there is none, rustc's "no method named ..." reads as what is missing.
pub fn twin_method(name: &Ident) -> Ident {
    format_ident!("{}_in_a_device_impl", name.unraw(), span = name.span())
}

/// A free function's twin. The count lets the stand-in for an unmarked function take any arguments.
pub fn twin_function(arguments: usize, span: Span) -> Ident {
    format_ident!("twin_of_{arguments}", span = span)
}

/// `Some(value)` or `None`, inside a function's syntax.
pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

pub fn is_capitalized(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn idents(tokens: impl ToTokens) -> Vec<Ident> {
    let within = |tree| match tree {
        TokenTree::Ident(ident) => vec![ident],
        TokenTree::Group(group) => idents(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_token_stream().into_iter().flat_map(within).collect()
}

pub fn replace_self(tokens: impl ToTokens, with: &TokenStream) -> TokenStream {
    let mut trees = tokens.into_token_stream().into_iter().peekable();
    let replace = || {
        let (tree, next) = (trees.next()?, trees.peek());
        let starts_a_path =
            matches!(next, Some(TokenTree::Punct(mark)) if mark.as_char() == ':' && mark.spacing() == Spacing::Joint);
        Some(match tree {
            TokenTree::Ident(ident) if ident == "Self" && starts_a_path => quote!(<#with>),
            TokenTree::Ident(ident) if ident == "Self" => with.clone(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), replace_self(group.stream(), with)).into_token_stream()
            }
            other => other.into_token_stream(),
        })
    };
    std::iter::from_fn(replace).collect()
}

pub fn refuse<T>(tokens: impl ToTokens, message: impl std::fmt::Display) -> syn::Result<T> {
    Err(syn::Error::new_spanned(tokens, message))
}

/// Replaces the invisible groups around `macro_rules!` fragments, which rustc ignores in a procedural macro's output:
/// `$sum * 3` would lose its grouping.
pub fn with_visible_groups(tokens: TokenStream) -> TokenStream {
    let replace = |tree| {
        let TokenTree::Group(group) = tree else { return tree.into_token_stream() };
        let inside = with_visible_groups(group.stream());
        let (delimiter, span) = match group.delimiter() {
            Delimiter::None if syn::parse2::<syn::Lifetime>(inside.clone()).is_ok() => return inside,
            Delimiter::None if has_an_operator(&inside) => (Delimiter::Parenthesis, generated(group.span())),
            delimiter => (delimiter, group.span()),
        };
        let mut group = Group::new(delimiter, inside);
        group.set_span(span);
        group.into_token_stream()
    };
    tokens.into_iter().map(replace).collect()
}

/// Types and patterns that read as such expressions can stand in parentheses too, unlike a negative literal.
fn has_an_operator(tokens: &TokenStream) -> bool {
    use syn::Expr::{Assign, Binary, Break, Cast, Lit, Range, Reference, Return, Unary};
    match syn::parse2(tokens.clone()) {
        Ok(Unary(unary)) => !matches!(*unary.expr, Lit(_)),
        // That is an attribute, such as a doc comment.
        Ok(Assign(it)) if matches!(&*it.right, Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })) => false,
        parsed => {
            matches!(parsed, Ok(Assign(_) | Binary(_) | Break(_) | Cast(_) | Range(_) | Reference(_) | Return(_)))
        }
    }
}
