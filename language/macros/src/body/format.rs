//! Format strings, taken apart into text and placeholders.

use crate::tokens::refuse;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Ident, LitStr};

const SUPPORTED: &str = "a kernel's placeholders are `{}`, `{0}` and `{name}`, and after a colon `<` or `>`, `+`, `0`, \
    a width, a precision, and `?`, `x` or `e`";

#[derive(Default)]
pub struct Format {
    pieces: Vec<TokenStream>,
    /// Each is evaluated once, in this order.
    pub values: Vec<Expr>,
    /// Which of them each placeholder shows.
    pub shown: Vec<usize>,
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
        let (string, mut positions, mut names) = (literal.value(), 0..values.len(), Vec::new());
        for value in values {
            let (name, value) = if let Expr::Assign(it) = value {
                (it.left.to_token_stream().to_string(), &*it.right)
            } else {
                (String::new(), value)
            };
            names.push(name);
            format.values.push(value.clone());
        }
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
            let position = match name {
                "" => positions.next(),
                _ if let Ok(position) = name.parse() => Some(position).filter(|&position| position < values.len()),
                _ if let Some(position) = names.iter().position(|own| own == name) => Some(position),
                _ => (name == "self" || syn::parse_str::<Ident>(name).is_ok()).then(|| {
                    let name = Ident::new(name, literal.span());
                    format.values.push(syn::parse_quote!(#name));
                    format.values.len() - 1
                }),
            };
            let (Some(position), Some(style)) = (position, parse_style(style)) else {
                return refuse(&literal, SUPPORTED);
            };
            format.pieces.push(quote!(::ambidex::__private::Piece::Value(#style)));
            format.shown.push(position);
            rest = after;
        }
        format.push_text(rest);
        Ok(format)
    }

    pub fn push_text(&mut self, text: &str) {
        self.pieces.extend((!text.is_empty()).then(|| quote!(::ambidex::__private::Piece::Text(#text))));
    }

    pub fn message(&self) -> TokenStream {
        let pieces = &self.pieces;
        quote!(&[#(#pieces),*])
    }
}

fn parse_style(mut style: &str) -> Option<TokenStream> {
    let mut take = |prefix: char| style.strip_prefix(prefix).map(|rest| style = rest).is_some();
    let align = if take('<') {
        quote!(Left)
    } else if take('>') {
        quote!(Right)
    } else {
        quote!(Natural)
    };
    let (has_plus, is_pretty) = (take('+'), take('#'));
    let align = if take('0') { quote!(Zeros) } else { align };
    let (numbers, notation) =
        style.split_at(style.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(style.len()));
    let notation = match (notation, is_pretty) {
        ("", false) => quote!(Display),
        ("?", _) => quote!(Debug),
        ("x", false) => quote!(Hex),
        ("e", false) => quote!(Exponent),
        _ => return None,
    };
    let (width, precision) =
        numbers.split_once('.').map_or((numbers, None), |(width, precision)| (width, Some(precision)));
    let width: usize = if width.is_empty() { 0 } else { width.parse().ok()? };
    let precision = match precision.map(str::parse::<usize>).transpose().ok()? {
        Some(digits) => quote!(::core::option::Option::Some(#digits)),
        None => quote!(::core::option::Option::None),
    };
    Some(quote!(::ambidex::__private::Style {
        notation: ::ambidex::__private::Notation::#notation,
        width: #width,
        align: ::ambidex::__private::Align::#align,
        has_plus: #has_plus,
        precision: #precision,
    }))
}
