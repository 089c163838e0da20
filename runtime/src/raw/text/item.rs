//! Finds where one C++ declaration ends, and roughly what it is.

use super::tokens::{Token, after_group};
use std::ops::Range;

const TYPE_KEYWORDS: [&str; 4] = ["struct", "class", "union", "enum"];

/// Words whose parentheses do not make a function.
const NOT_FUNCTIONS: [&str; 8] = [
    "__align__",
    "__attribute__",
    "__declspec",
    "__launch_bounds__",
    "__builtin_align__",
    "alignas",
    "decltype",
    "typeof",
];

#[derive(Default)]
pub(super) struct Item<'a> {
    /// How many tokens it takes.
    pub(super) len: usize,
    /// Its tokens outside all brackets, up to any initializer.
    pub(super) head: Vec<&'a str>,
    /// What it may declare.
    pub(super) names: Vec<&'a str>,
    pub(super) is_function: bool,
    /// How many tokens of a function come before its initializers, its body, its `= delete` or its semicolon.
    pub(super) signature_len: Option<usize>,
    /// The tokens between the braces of a function or a type.
    pub(super) body: Option<Range<usize>>,
}

impl<'a> Item<'a> {
    /// Reads the declaration that the tokens start with. They have no directives among them.
    pub(super) fn read(tokens: &[Token<'a>]) -> Self {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let (mut item, mut at, mut initializing) = (Self::default(), 0, false);
        while at < tokens.len() && text(at) != "}" {
            let (before, mut next) = (text(at.wrapping_sub(1)), at + 1);
            let in_operator = item.has("operator") && !item.is_function;
            let initializes = text(at) == ":" && matches!(before, ")" | "noexcept") && text(next) != ":";
            if item.is_function && (initializes || matches!(text(at), ";" | "{" | "=")) {
                item.signature_len.get_or_insert(at);
            }
            match text(at) {
                ";" => return Self { len: next, ..item },
                "{" => {
                    next = after_group(tokens, at);
                    let ends_signature = matches!(before, ")" | "}" | "const" | "noexcept" | "override" | "final");
                    if item.is_function && (ends_signature || item.has("-")) {
                        return Self { len: next, body: Some(at + 1..next.max(at + 2) - 1), ..item };
                    }
                    if item.is_type() && !initializing && item.body.is_none() {
                        (item.is_function, item.signature_len) = (false, None);
                        item.body = Some(at + 1..next.max(at + 2) - 1);
                        let enumerators = (at + 1..next).filter(|&index| matches!(text(index - 1), "{" | ","));
                        item.names.extend(enumerators.map(text).take(if item.has("enum") { usize::MAX } else { 0 }));
                    }
                }
                "(" => {
                    next = after_group(tokens, at);
                    let is_attribute =
                        NOT_FUNCTIONS.contains(&before) || TYPE_KEYWORDS.contains(&text(at.wrapping_sub(2)));
                    match text(at + 1) {
                        _ if initializing || is_attribute => {}
                        "*" => item.names.push(text(at + 2)),
                        _ => item.is_function = true,
                    }
                }
                "[" => next = after_group(tokens, at),
                "<" if !initializing && !in_operator => next = after_group(tokens, at),
                "=" if !in_operator => initializing = true,
                "," => initializing = false,
                _ if initializing => {}
                word => {
                    let is_declarator = matches!(text(next), ";" | "," | "=" | "[" | "{" | "(")
                        || text(next) == "<" && item.has("template");
                    let is_tag =
                        item.is_type() && item.body.is_none() && !item.has(":") && !TYPE_KEYWORDS.contains(&word);
                    if tokens[at].is_name() && (is_tag || is_declarator && (!item.has(":") || !item.is_type())) {
                        item.names.push(word);
                    }
                    item.head.push(word);
                }
            }
            at = next;
        }
        Self { len: at.max(1), ..item }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.head.contains(&word)
    }

    pub(super) fn is_type(&self) -> bool {
        TYPE_KEYWORDS.iter().any(|keyword| self.has(keyword))
    }
}
