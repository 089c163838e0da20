//! Finds the files that a source includes, so that the compiler reads exactly the text that the cache key holds.
//!
//! Conditionals are not evaluated. Every `#include` is followed, and one that finds nothing becomes an `#error`, which
//! counts only if the compiler reaches it.

use super::{
    macros::Macros,
    opencl, stand_ins,
    tokens::{replace, tokens},
};
use crate::dialect::DialectRules;
use crate::{raw::Source, regular_file};
use rustc_hash::FxHashMap;
use std::{
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
};

pub(super) struct File {
    /// What errors call it. In CUDA C, every `#include` of it is rewritten to this.
    pub(super) name: String,
    pub(super) text: String,
    /// Whether it is written for NVRTC, and so has no host code to take out.
    pub(super) is_library: bool,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Memory,
    Disk,
}

#[derive(Default)]
pub(super) struct Files {
    /// The source comes first.
    pub(super) all: Vec<File>,
    /// The system's headers that the user's files include, and that were not found.
    pub(super) left_out: Vec<String>,
    /// Whether the compiler must search for itself, as when a macro names a file.
    pub(super) incomplete: bool,
}

struct Search<'a> {
    source: &'a Source,
    rules: &'static DialectRules,
    folders: &'a [PathBuf],
    /// The source's headers, by their plain paths.
    in_memory: FxHashMap<PathBuf, &'a str>,
    /// Where each file is among `files`, by its name.
    numbers: FxHashMap<String, usize>,
    /// The macros that an `#include` has for its name.
    naming_macros: Vec<String>,
    files: Files,
}

enum Header {
    File(usize),
    /// A pipe or a device, on which a read may wait for ever.
    Special,
    Nothing,
}

pub(super) fn gather(
    source: &Source,
    rules: &'static DialectRules,
    text: &str,
    folders: &[PathBuf],
) -> Result<Files, String> {
    // Of two names for one path, the first counts.
    let in_memory = source.headers.iter().rev().map(|(name, text)| (normalize(name.as_ref()), &**text)).collect();
    let (numbers, naming_macros, files) = Default::default();
    let mut search = Search { source, rules, folders, in_memory, numbers, naming_macros, files };
    search.add_text("<source>".to_owned(), text, false);
    search.follow(0)?;
    if search.files.incomplete && rules.headers_are_files {
        let reached = search.files.all.len();
        for (name, text) in &source.headers {
            search.add_text(spell(&normalize(name.as_ref())), text, false);
        }
        search.follow(reached)?;
    }
    search.refuse_named_pipes()?;
    Ok(search.files)
}

/// Without a byte-order mark, and with Unix line ends.
pub(super) fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

impl Search<'_> {
    /// Rewrites the includes of each file from this one on, and of those that they lead to.
    fn follow(&mut self, mut next: usize) -> Result<(), String> {
        while next < self.files.all.len() {
            let text = std::mem::take(&mut self.files.all[next].text);
            self.files.incomplete |= text.contains("__has_include");
            let mut edits = Vec::new();
            for token in tokens(&text) {
                if let Some(("include", operand)) = token.directive() {
                    edits.extend(self.rewrite(next, operand)?.map(|directive| (token, directive)));
                }
            }
            self.files.all[next].text = replace(&text, edits);
            next += 1;
        }
        Ok(())
    }

    /// What to put in place of an `#include`, unless it must stay.
    fn rewrite(&mut self, includer: usize, operand: &str) -> Result<Option<String>, String> {
        let defined = tokens(operand).first().and_then(|name| self.source.defines.get(name.text));
        let operand = defined.map_or(operand, |value| value.trim());
        let between = |open, close| Some(operand.strip_prefix(open)?.split_once(close)?.0);
        let (name, quoted) = match (between('"', '"'), between('<', '>')) {
            (Some(name), _) => (name, true),
            (_, Some(name)) => (name, false),
            _ => {
                self.files.incomplete = true;
                self.naming_macros.extend(tokens(operand).first().map(|name| name.text.to_owned()));
                return Ok(None);
            }
        };
        let directive = match self.find(includer, &name.replace('\\', "/"), quoted)? {
            Header::File(number) => self.include(number),
            Header::Special => format!("#error cannot include \"{name}\": it is not a regular file"),
            Header::Nothing if !self.rules.is_single_source || quoted && !stand_ins::is_system_header(name) => {
                format!("#error cannot find \"{name}\": give it to Source::header, or its folder to Source::include")
            }
            Header::Nothing => {
                if !self.files.all[includer].is_library && !self.files.left_out.iter().any(|known| known == name) {
                    self.files.left_out.push(name.to_owned());
                }
                let stand_in = stand_ins::for_header(name).map(|(name, text)| self.add_text(name.into(), text, true));
                stand_in.map(|number| self.include(number)).unwrap_or_default()
            }
        };
        Ok(Some(directive))
    }

    fn include(&self, number: usize) -> String {
        match self.rules.headers_are_files {
            false => format!("#include \"{}\"", self.files.all[number].name),
            true => format!("#include \"{}\"", opencl::file_name(number)),
        }
    }

    /// As in C, a quoted name is looked for first beside the file that includes it.
    fn find(&mut self, includer: usize, name: &str, quoted: bool) -> Result<Header, String> {
        let File { name: path, origin, is_library, .. } = &self.files.all[includer];
        let beside = |place| (quoted && *origin == place).then(|| Path::new(path).with_file_name(name));
        let mut in_memory = beside(Origin::Memory).into_iter().chain([name.into()]).map(|path| normalize(&path));
        if let Some((path, &text)) = in_memory.find_map(|path| self.in_memory.get_key_value(&path)) {
            return Ok(Header::File(self.add_text(spell(path), text, false)));
        }
        let path = match self.on_disk(beside(Origin::Disk), name) {
            Some(path) if path.is_file() => path,
            Some(_) => return Ok(Header::Special),
            None => return Ok(Header::Nothing),
        };
        let unreadable = |error| format!("cannot read {}: {error}", path.display());
        let name = spell(&path.canonicalize().map_err(unreadable)?);
        if let Some(&number) = self.numbers.get(&name) {
            return Ok(Header::File(number));
        }
        let is_library = *is_library || path.ancestors().any(|folder| folder.join("cuda_runtime.h").is_file());
        let text = read(&path).map_err(unreadable)?;
        Ok(Header::File(self.add(File { name, text, is_library, origin: Origin::Disk })))
    }

    fn on_disk(&self, beside: Option<PathBuf>, name: &str) -> Option<PathBuf> {
        let absolute = Some(PathBuf::from(name)).filter(|path| path.is_absolute());
        let in_folders = self.folders.iter().map(|folder| folder.join(name));
        beside.into_iter().chain(absolute).chain(in_folders).find(|path| path.metadata().is_ok_and(|it| !it.is_dir()))
    }

    /// The compiler itself opens a file that a macro names, and would wait on a pipe.
    fn refuse_named_pipes(&self) -> Result<(), String> {
        if self.naming_macros.is_empty() {
            return Ok(());
        }
        let macros = Macros::new(self.files.all.iter().flat_map(|file| tokens(&file.text)));
        let words = self.naming_macros.iter().flat_map(|name| macros.body(name).unwrap_or_default());
        let mut paths = words.filter_map(|word| self.on_disk(None, word.strip_prefix('"')?.strip_suffix('"')?));
        match paths.find(|path| regular_file::is_special(path)) {
            Some(path) => Err(format!("it includes {}, which is not a regular file", path.display())),
            None => Ok(()),
        }
    }

    fn add_text(&mut self, name: String, text: &str, is_library: bool) -> usize {
        let known = self.numbers.get(&name).copied();
        known.unwrap_or_else(|| self.add(File { name, text: clean(text), is_library, origin: Origin::Memory }))
    }

    fn add(&mut self, file: File) -> usize {
        let number = self.files.all.len();
        self.numbers.insert(file.name.clone(), number);
        self.files.all.push(file);
        number
    }
}

/// Old files have comments in other encodings.
fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    regular_file::open(path, fs::File::options().read(true))?.read_to_end(&mut bytes)?;
    Ok(clean(&String::from_utf8_lossy(&bytes)))
}

fn normalize(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
        plain
    })
}

/// A path that can stand between quotes in C.
fn spell(path: &Path) -> String {
    path.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/")
}
