//! The compiler flags that a user gives.

use super::Compiler;
use crate::regular_file;
use ambidex_backends::CompileOptions;
use ambidex_language::Dialect;
use std::path::PathBuf;

/// Neither compiler knows it, so it can mean the same on both.
const UNOPTIMIZED: &str = "-O0";

/// Flags whose argument is itself a flag.
const FORWARDING: [&str; 4] = ["-Xptxas", "--ptxas-options", "-Xclang", "-mllvm"];

/// The starts of flags that make the compiler read a file.
const READING: [&str; 9] =
    ["-include", "--pre-include", "-imacros", "-isystem", "-iquote", "-optf", "--options-file", "--use-pch", "@"];

/// Other flags that mean nothing without a value. A compiler may pass over one that has none, take the next flag for it,
/// or crash.
const VALUED: &str = "-D -U -I -x -arch -std -maxrregcount -cl-std -cl-nv-maxrregcount -cl-nv-opt-level --define-macro \
    --undefine-macro --include-path --gpu-architecture --std --maxrregcount";

/// Each flag is a word, and the words that are its arguments.
#[derive(Clone, Default)]
pub(crate) struct Flags(Vec<Vec<String>>);

impl Compiler {
    /// A kernel's own flags, then the device's, then the environment's, so that each can overrule those before it.
    pub(crate) fn flags(&self, own: &[(Option<Dialect>, impl AsRef<str>)], of_device: &str) -> Flags {
        let mut flags = Flags::default();
        for (_, text) in own.iter().filter(|(only, _)| only.is_none_or(|only| only == self.rules.dialect)) {
            flags.add(text.as_ref());
        }
        flags.add(of_device);
        flags.add(&std::env::var_os(self.rules.options_variable).unwrap_or_default().to_string_lossy());
        flags
    }
}

impl Flags {
    fn add(&mut self, text: &str) {
        for word in words(text) {
            match self.0.last_mut() {
                Some(flag) if flag.len() == 1 && (!word.starts_with(['-', '@']) || FORWARDING.contains(&&*flag[0])) => {
                    flag.push(word);
                }
                _ => self.0.push(vec![word]),
            }
        }
    }

    pub(super) fn apply(&self, options: &mut CompileOptions) {
        for word in self.0.iter().flat_map(|flag| flag.iter().enumerate()) {
            match word {
                (0, word) if word == UNOPTIMIZED => options.unoptimized = true,
                (_, word) => options.flags.push(word.clone()),
            }
        }
    }

    /// Each flag as it was written, and by itself.
    pub(super) fn each(&self) -> impl Iterator<Item = (String, Self)> {
        self.0.iter().map(|flag| (flag.join(" "), Self(vec![flag.clone()])))
    }

    /// What is wrong with the first flag that no compiler may be given.
    pub(super) fn mistake(&self) -> Option<String> {
        self.0.iter().find_map(|flag| match &flag[..] {
            [word] if lacks_value(word) => Some(format!("the option `{word}` lacks its value")),
            _ => file_read_by(flag)
                .filter(|file| regular_file::is_special(file.as_ref()))
                .map(|file| format!("the option `{}` names {file}, which is not a regular file", flag.join(" "))),
        })
    }

    pub(super) fn name_files(&self) -> bool {
        self.0.iter().any(|flag| file_read_by(flag).is_some())
    }

    /// Removes the flags that name include folders, and gives the folders.
    pub(crate) fn take_folders(&mut self) -> Vec<PathBuf> {
        let folder = |flag: &[String]| match flag {
            [name, folder] if name == "-I" || name == "--include-path" => Some(PathBuf::from(folder)),
            [word] if !lacks_value(word) => {
                ["--include-path=", "-I=", "-I"].iter().find_map(|start| word.strip_prefix(start)).map(PathBuf::from)
            }
            _ => None,
        };
        self.0.extract_if(.., |flag| folder(flag).is_some()).filter_map(|flag| folder(&flag)).collect()
    }
}

/// Of a flag that no argument follows. `-DNAME=` has a value, which defines an empty macro.
fn lacks_value(word: &str) -> bool {
    let name = word.strip_suffix('=').unwrap_or(word);
    VALUED.split(' ').chain(FORWARDING).chain(READING).any(|known| known == name)
}

fn file_read_by(flag: &[String]) -> Option<&str> {
    let joined = READING.iter().find_map(|start| flag[0].strip_prefix(start))?;
    Some(flag.get(1).map_or(joined.trim_start_matches('='), String::as_str))
}

/// Double quotes keep spaces in a word. A backslash is itself, as it must be in a Windows path.
fn words(text: &str) -> impl Iterator<Item = String> {
    let mut quoted = false;
    let words = text.split(move |letter: char| {
        quoted ^= letter == '"';
        letter.is_whitespace() && !quoted
    });
    words.map(|word| word.replace('"', "")).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_keeps_its_argument() {
        let mut flags = Flags::default();
        flags.add(" -D A=1 -Xptxas -O0\t-I \"a b\" -Ic --include-path=d -w");
        assert_eq!(flags.take_folders(), ["a b", "c", "d"].map(PathBuf::from));
        assert_eq!(flags.each().map(|(text, _)| text).collect::<Vec<_>>(), ["-D A=1", "-Xptxas -O0", "-w"]);

        let mut options = CompileOptions::default();
        flags.apply(&mut options);
        assert!(!options.unoptimized && options.flags.len() == 5);
    }
}
