//! Format strings, taken apart into text and placeholders.

use crate::tokens::refuse;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident, LitStr};

const SUPPORTED: &str = "a kernel's placeholders are `{}` and `{name}`, with `:?`, `:x` or `:.3`";

#[derive(Default)]
pub struct Format {
    pieces: Vec<TokenStream>,
    /// One for each placeholder.
    pub values: Vec<Expr>,
}

impl Format {
    /// A format string that shows `text` as it is.
    pub fn escaped(text: &str) -> String {
        text.replace('{', "{{").replace('}', "}}")
    }

    /// `heading`, and after a colon the user's message if there is one.
    pub fn headed(arguments: &[Expr], heading: &str) -> syn::Result<Self> {
        Self::parse(arguments, &format!("{heading}: "), heading)
    }

    /// `prefix` and the message in a macro's arguments, or `otherwise` if there are none.
    pub fn parse(arguments: &[Expr], prefix: &str, otherwise: &str) -> syn::Result<Self> {
        let mut format = Self::default();
        let Some((literal, values)) = arguments.split_first() else {
            format.push_text(otherwise);
            return Ok(format);
        };
        let literal: LitStr = syn::parse2(literal.to_token_stream())?;
        let (string, mut values) = (literal.value(), values.iter());
        let mut rest = string.as_str();
        format.push_text(prefix);
        while let Some(start) = rest.find(['{', '}']) {
            let (text, brace, after) = (&rest[..start], &rest[start..=start], &rest[start + 1..]);
            format.push_text(text);
            if let Some(after) = after.strip_prefix(brace) {
                format.push_text(brace);
                rest = after;
                continue;
            }
            let Some((placeholder, after)) = after.split_once('}') else { return refuse(&literal, SUPPORTED) };
            let (name, style) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            let value = match syn::parse_str::<Ident>(name) {
                Ok(name) => Some(Ident::new(&name.to_string(), literal.span())).map(|name| syn::parse_quote!(#name)),
                Err(_) => values.next().filter(|_| name.is_empty()).cloned(),
            };
            let (Some(value), Some(style)) = (value, parse_style(style)) else { return refuse(&literal, SUPPORTED) };
            format.pieces.push(quote!(::ambidex::__private::Piece::Value(::ambidex::__private::Style::#style)));
            format.values.push(value);
            rest = after;
        }
        format.push_text(rest);
        values.next().map_or(Ok(format), |unused| refuse(unused, SUPPORTED))
    }

    pub fn push_text(&mut self, text: &str) {
        self.pieces.extend((!text.is_empty()).then(|| quote!(::ambidex::__private::Piece::Text(#text))));
    }

    pub fn message(&self) -> TokenStream {
        let pieces = &self.pieces;
        quote!(&[#(#pieces),*])
    }
}

fn parse_style(style: &str) -> Option<TokenStream> {
    Some(match style {
        "" => quote!(Display),
        "?" => quote!(Debug),
        "x" => quote!(Hex),
        _ => {
            let digits: usize = style.strip_prefix('.')?.parse().ok()?;
            quote!(Precision(#digits))
        }
    })
}
