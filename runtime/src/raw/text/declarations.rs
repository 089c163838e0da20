//! Splits CUDA C into its declarations, and says of each whether it is marked for the device.

use super::{
    includes::File,
    item::Item,
    macros::Macros,
    tokens::{Token, after_group, tokens},
};
use rustc_hash::FxHashSet;
use std::ops::Range;

const DEVICE_MARKS: [&str; 5] = ["__global__", "__device__", "__constant__", "__shared__", "__managed__"];

/// A declaration at the top of a file.
#[derive(Default)]
pub(super) struct Declaration<'a> {
    pub(super) file: usize,
    pub(super) bytes: Range<usize>,
    /// Device code keeps it by naming any of these.
    pub(super) names: Vec<&'a str>,
    pub(super) always_stays: bool,
    /// Whether it only gives another name to a type.
    pub(super) is_alias: bool,
    /// Itself, if it is a function.
    pub(super) function: Option<HostFunction<'a>>,
    pub(super) host_methods: Vec<HostFunction<'a>>,
}

pub(in crate::raw) struct HostFunction<'a> {
    pub(super) file: usize,
    pub(super) bytes: Range<usize>,
    pub(super) signature_end: usize,
    /// What it may be called. Every operator is `operator`.
    pub(super) names: Vec<&'a str>,
    /// Whether it is an empty default constructor or destructor, which nvcc lets a `__shared__` variable have.
    pub(super) does_nothing: bool,
    /// Its type's name, if it is a constructor.
    pub(super) constructs: Option<&'a str>,
}

struct Reader<'a> {
    marks: FxHashSet<&'a str>,
    /// Macros that are whole declarations, or open or close a scope.
    statements: FxHashSet<&'a str>,
    library_namespaces: FxHashSet<&'a str>,
    declarations: Vec<Declaration<'a>>,
    namespaces: Vec<&'a str>,
}

/// The declarations in the user's files, and the namespaces that `using` can name. `all` has each file's tokens.
pub(super) fn read<'a>(
    files: &[File],
    all: &[Vec<Token<'a>>],
    macros: &Macros<'a>,
) -> (Vec<Declaration<'a>>, Vec<&'a str>) {
    // libcu++ has a `chrono` and the like of its own, which are not what a program means by those names.
    let libraries = files.iter().zip(all).filter(|(file, _)| file.is_library && !file.name.contains("/cuda/std/"));
    let mut reader = Reader {
        marks: macros.leading_to(&DEVICE_MARKS),
        statements: macros.leading_to(&[";", "{", "}"]),
        library_namespaces: libraries.flat_map(|(_, tokens)| opened_namespaces(tokens)).collect(),
        declarations: Vec::new(),
        namespaces: vec!["std", "cooperative_groups"],
    };
    for (file, tokens) in all.iter().enumerate().filter(|(file, _)| !files[*file].is_library) {
        reader.read_file(file, &code(tokens));
    }
    (reader.declarations, reader.namespaces)
}

/// In macros too.
fn opened_namespaces<'a>(all: &[Token<'a>]) -> Vec<&'a str> {
    let all: Vec<_> = all.iter().flat_map(|&one| one.directive().map_or(vec![one], |(_, rest)| tokens(rest))).collect();
    let openings = all.array_windows().filter(|[word, _, brace]| [word.text, brace.text] == ["namespace", "{"]);
    openings.map(|[_, name, _]| name.text).filter(|&name| name != "std").collect()
}

/// The tokens without directives, `#if 0`, and the later branches of a conditional whose first leaves a bracket open.
fn code<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut code, mut depth) = (Vec::new(), 0_isize);
    // The depth at which each open conditional began, and whether its branch is skipped.
    let mut conditionals = Vec::new();
    for &token in tokens {
        match token.directive() {
            Some(("if" | "ifdef" | "ifndef", test)) => {
                conditionals.push((depth, test.split_whitespace().next() == Some("0") && !test.contains('|')))
            }
            Some(("elif" | "else", _)) => {
                conditionals.last_mut().into_iter().for_each(|(start, skip)| *skip = depth != *start)
            }
            Some(("endif", _)) => _ = conditionals.pop(),
            None if !conditionals.iter().any(|&(_, skip)| skip) => {
                depth += isize::from(matches!(token.text, "{" | "(")) - isize::from(matches!(token.text, "}" | ")"));
                code.push(token);
            }
            _ => {}
        }
    }
    code
}

fn bytes(tokens: &[Token<'_>]) -> Range<usize> {
    tokens[0].start..tokens[tokens.len() - 1].range().end
}

fn host_function<'a>(file: usize, item: &Item<'a>, own: &[Token<'a>]) -> Option<HostFunction<'a>> {
    let signature_end = own.get(item.signature_len?)?.start;
    let names = if item.has("operator") { vec!["operator"] } else { item.names.clone() };
    Some(HostFunction { file, bytes: bytes(own), signature_end, names, does_nothing: false, constructs: None })
}

fn host_method<'a>(file: usize, owner: &Item<'a>, item: &Item<'a>, own: &[Token<'a>]) -> Option<HostFunction<'a>> {
    let words: Vec<_> =
        own.iter().map(|token| token.text).filter(|word| !matches!(*word, "void" | "noexcept")).collect();
    let (head, rest) = words.split_at(words.iter().position(|&word| word == "(")?);
    let own_type = head.last().copied().filter(|name| owner.names.contains(name) && !item.has("operator"));
    let does_nothing = own_type.is_some() && rest == ["(", ")", "{", "}"];
    let constructs = own_type.filter(|_| !item.has("~"));
    Some(HostFunction { does_nothing, constructs, ..host_function(file, item, own)? })
}

impl<'a> Reader<'a> {
    fn read_file(&mut self, file: usize, mut code: &[Token<'a>]) {
        while !code.is_empty() {
            let text = |index: usize| code.get(index).map_or("", |token| token.text);
            let end_of_head =
                || code.iter().position(|token| matches!(token.text, "{" | "=" | ";")).filter(|&at| text(at) == "{");
            let len = match (text(0), text(1)) {
                (";" | "}", _) => 1,
                ("extern", _) if text(2) == "{" => 3,
                ("namespace", _) | ("inline", "namespace") if let Some(brace) = end_of_head() => {
                    self.namespaces.extend(code[1..brace].iter().map(|token| token.text));
                    brace + 1
                }
                (name, next) if code[0].is_name() && self.statements.contains(name) => {
                    let len = if next == "(" { after_group(code, 1) } else { 1 };
                    let bytes = bytes(&code[..len]);
                    self.declarations.push(Declaration { file, bytes, always_stays: true, ..Declaration::default() });
                    len
                }
                _ => self.read_declaration(file, code),
            };
            code = &code[len..];
        }
    }

    fn read_declaration(&mut self, file: usize, code: &[Token<'a>]) -> usize {
        let item = Item::read(code);
        let own = &code[..item.len];
        let is_type = item.is_type() && !item.is_function && (item.body.is_some() || item.names.len() == 1);
        let is_constant = item.has("constexpr") || item.has("const") && !item.is_function;
        let is_alias = item.has("typedef") || item.has("using");
        let names = if item.has("static_assert") {
            let sizes = own.array_windows().filter(|[word, _, _]| word.text == "sizeof");
            sizes.map(|[_, _, name]| name.text).collect()
        } else if is_type || is_constant || is_alias || item.has("namespace") {
            item.names.clone()
        } else {
            Vec::new()
        };
        let uses_library = matches!(&item.head[..], ["using", "namespace", path @ ..]
            if path.iter().all(|word| *word == ":" || self.library_namespaces.contains(word)));
        // What does not end as a declaration does is left for the compiler to explain.
        let always_stays = self.is_marked(&item) || uses_library || !matches!(own[own.len() - 1].text, ";" | "}");
        let function = host_function(file, &item, own).filter(|_| !is_alias && !item.has("static_assert"));
        let (bytes, is_alias, host_methods) = (bytes(own), is_alias && item.body.is_none(), Vec::new());
        let mut declaration = Declaration { file, bytes, names, always_stays, is_alias, function, host_methods };
        self.find_host_methods(&item, own, 0, &mut declaration);
        self.declarations.push(declaration);
        item.len
    }

    fn is_marked(&self, item: &Item<'_>) -> bool {
        item.head.iter().any(|word| self.marks.contains(word))
    }

    /// Nothing that affects a type's layout is among them.
    fn find_host_methods(&self, item: &Item<'a>, own: &[Token<'a>], depth: usize, found: &mut Declaration<'a>) {
        const DEEPEST: usize = 16;
        let Some(body) = item.body.clone().filter(|_| !item.is_function && depth < DEEPEST) else { return };
        let mut members = own.get(body).unwrap_or_default();
        while let [first, rest @ ..] = members {
            if matches!(first.text, "public" | "protected" | "private" | ":") {
                members = rest;
                continue;
            }
            let member = Item::read(members);
            let (tokens, rest) = members.split_at(member.len);
            let stays =
                |word: &&str| matches!(*word, "virtual" | "override" | "constexpr") || self.statements.contains(word);
            if member.is_function && member.body.is_some() && !self.is_marked(&member) && !member.head.iter().any(stays)
            {
                found.host_methods.extend(host_method(found.file, item, &member, tokens));
            }
            self.find_host_methods(&member, tokens, depth + 1, found);
            members = rest;
        }
    }
}
