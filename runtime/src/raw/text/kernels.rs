//! Reads kernels' names and parameters from their text, where the driver does not tell them.

use super::{
    macros::Macros,
    tokens::{Token, after_group},
};
use crate::dialect::DialectRules;
use crate::raw::types::Number;
use ambidex_backends::{Parameter, ParameterKind};

const QUALIFIERS: [&str; 6] = ["const", "volatile", "restrict", "__restrict", "__restrict__", "__grid_constant__"];

pub(super) struct Declared {
    pub(super) name: String,
    pub(super) is_template: bool,
    /// `None` where the preprocessor has a say in what they are.
    pub(super) parameters: Option<Vec<Parameter>>,
}

/// Every kernel that is defined outside a macro, whether or not the compiler will reach it.
pub(super) fn declared(tokens: &[Token<'_>], macros: &Macros<'_>, rules: &DialectRules) -> Vec<Declared> {
    let marks = macros.leading_to(rules.kernel_marks);
    let starts = (0..tokens.len()).filter(|&at| marks.contains(tokens[at].text));
    let kernels = starts.filter_map(|start| {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let brace =
            (start..tokens.len()).find(|&at| matches!(text(at), "{" | ";" | "=")).filter(|&at| text(at) != ";")?;
        // Attributes have parentheses too, and their names start with two underscores.
        let mut at = start + 1;
        let mut open = None;
        while at < brace {
            if text(at) == "(" && tokens[at - 1].is_name() && !text(at - 1).starts_with("__") {
                open = Some(at);
            }
            at = if text(at) == "(" { after_group(tokens, at) } else { at + 1 };
        }
        let (open, end) = open.map(|open| (open, after_group(tokens, open)))?;
        let mut head = tokens[..start].iter().rev().take_while(|token| !matches!(token.text, ";" | "}" | "{"));
        let is_template = head.any(|token| token.text == "template");
        let parameters = tokens.get(open + 1..end - 1).and_then(|list| parameters(list, macros));
        (text(end) != ";").then(|| Declared { name: text(open - 1).to_owned(), is_template, parameters })
    });
    kernels.collect()
}

fn parameters(list: &[Token<'_>], macros: &Macros<'_>) -> Option<Vec<Parameter>> {
    let splits = |token: &Token<'_>| macros.body(token.text).is_some_and(|body| body.contains(&","));
    if list.iter().any(|token| token.directive().is_some() || token.text == "." || splits(token)) {
        return None;
    }
    let (mut all, mut words, mut at, mut is_default) = (Vec::new(), Vec::new(), 0, false);
    while let Some(&token) = list.get(at) {
        match token.text {
            "," => (_, is_default) = (all.push(parameter(&std::mem::take(&mut words), macros)), false),
            "=" => is_default = true,
            word if is_default || QUALIFIERS.contains(&word) => {}
            _ => words.push(token),
        }
        at = if matches!(token.text, "(" | "[" | "<" | "{") { after_group(list, at) } else { at + 1 };
    }
    all.extend((!matches!(words[..], [] | [Token { text: "void", .. }])).then(|| parameter(&words, macros)));
    Some(all)
}

/// Of a bracketed group, `words` has only the opening bracket.
fn parameter(words: &[Token<'_>], macros: &Macros<'_>) -> Parameter {
    let mut parameter = Parameter::default();
    let is_pointer = words.iter().any(|word| matches!(word.text, "*" | "["));
    let mut words: Vec<_> = words.iter().copied().filter(|word| word.text != "[").collect();
    if let [.., before, name] = words[..]
        && name.is_name()
        && !matches!(before.text, ":" | "struct")
        && Number::named(name.text).is_none()
    {
        parameter.name = name.text.to_owned();
        words.pop();
    }
    if is_pointer {
        parameter.kind = ParameterKind::Memory;
    } else if words.iter().all(|word| word.is_name() && macros.body(word.text).is_none()) {
        parameter.type_name = words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ");
        // Any other name may be a typedef of a pointer.
        if Number::named(&parameter.type_name).is_some() {
            parameter.kind = ParameterKind::Value;
        }
    }
    parameter
}
