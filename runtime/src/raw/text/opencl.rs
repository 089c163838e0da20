//! Makes a source's headers into files for an OpenCL driver. They go by number, as a header's own name may be any text.

use super::{
    includes::{File, Files},
    tokens::tokens,
};
use std::{ops::Range, path::Path};

const PREFIX: &str = ".ambidex-";

/// Just short of Clang's own limit. Old versions go on after theirs, for ever if a cycle of includes forks.
const DEEPEST: usize = 199;

pub(super) fn file_name(number: usize) -> String {
    format!("{PREFIX}{number}.h")
}

/// The name and text of each file but the source.
pub(super) fn headers(files: &Files) -> Vec<(String, String)> {
    let numbered = || files.all.iter().enumerate().skip(1);
    let mut headers: Vec<_> = numbered().map(|(number, file)| (file_name(number), marked(file))).collect();
    // A name that a macro gives is looked up by the compiler, so it must be a file's.
    for (number, File { name, .. }) in numbered().filter(|(_, file)| files.incomplete && can_be_a_path(file, files)) {
        let up = "../".repeat(name.matches('/').count());
        headers.push((name.clone(), format!("#include \"{up}{}\"\n", file_name(number))));
    }
    headers
}

fn can_be_a_path(File { name, .. }: &File, files: &Files) -> bool {
    let is_plain = |part: &str| !matches!(part, "" | "..") && !part.contains(|c: char| c.is_control() || c == ':');
    let is_inside = |other: &File| other.name != *name && Path::new(&other.name).starts_with(name);
    name.split('/').all(is_plain) && !name.starts_with(PREFIX) && !files.all.iter().any(is_inside)
}

/// The text under its own name, unless the includes are too deep.
fn marked(File { name, text, .. }: &File) -> String {
    // With anything outside its guard, the compiler would read the file again at each `#include`.
    let Range { start, end } = inside_guard(text).unwrap_or(0..text.len());
    let (before, inside, after) = (&text[..start], &text[start..end], &text[end..]);
    let line = 1 + before.matches('\n').count();
    format!(
        "{before}#if __INCLUDE_LEVEL__ >= {DEEPEST} || defined(_AMBIDEX_TOO_DEEP)\n#define _AMBIDEX_TOO_DEEP\n\
         #error includes nest too deeply at {name:?}: a header that includes itself, even through others, needs a guard\n\
         #else\n#line {line} \"{name}\"\n{inside}\n\n#endif\n{after}\n"
    )
}

/// The lines between an `#ifndef` that starts the text and its `#endif`, if that ends the text.
fn inside_guard(text: &str) -> Option<Range<usize>> {
    let tokens = tokens(text);
    let [first, inside @ .., last] = &tokens[..] else { return None };
    let mut depth = 0_usize;
    for (name, _) in inside.iter().filter_map(|token| token.directive()) {
        match name {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.checked_sub(1)?,
            _ if depth == 0 && name.starts_with("el") => return None,
            _ => {}
        }
    }
    let opens = first.directive().is_some_and(|(name, test)| name == "ifndef" || name == "if" && test.starts_with('!'));
    (opens && depth == 0 && last.directive()?.0 == "endif").then(|| first.range().end + 1..last.start)
}
