//! Blanks out the host code in CUDA C, which NVRTC refuses. Every line stays where it is.
//!
//! What is marked for the device stays, and so do the types and constants that it leads to by name. Functions and
//! variables that are not marked go, since nvcc would not let device code use them either.

use super::{
    declarations::{self, Declaration, HostFunction},
    includes::File,
    macros::Macros,
    tokens::{Token, replace, tokens},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub(in crate::raw) struct HostCode<'a> {
    files: &'a [File],
    /// Those of each file.
    tokens: Vec<Vec<Token<'a>>>,
    macros: Macros<'a>,
    declarations: Vec<Declaration<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// Which declarations stay.
    kept: Vec<bool>,
    /// Every word that they lead to.
    mentioned: FxHashSet<&'a str>,
}

impl<'a> HostCode<'a> {
    /// `None` if there is no device code to keep. `uses` is more device code, such as a template's instance.
    pub(super) fn find(files: &'a [File], defines: &'a str, uses: &'a str) -> Option<Self> {
        let all: Vec<_> = files.iter().map(|file| tokens(&file.text)).collect();
        let macros = Macros::new(all.iter().flatten().copied().chain(tokens(defines)));
        let (declarations, namespaces) = declarations::read(files, &all, &macros);
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (number, declaration) in declarations.iter().enumerate() {
            declaration.names.iter().for_each(|&name| by_name.entry(name).or_default().push(number));
        }
        let mut kept: Vec<_> = declarations.iter().map(|declaration| declaration.always_stays).collect();
        let (unsettled, mentioned) = Default::default();
        let code = Self { files, tokens: all, macros, declarations, by_name, kept: unsettled, mentioned };

        let roots = code.declarations.iter().filter(|declaration| declaration.always_stays);
        let mut wanted: Vec<_> = roots.flat_map(|declaration| code.mentions(declaration)).collect();
        if wanted.is_empty() {
            return None;
        }
        wanted.extend(tokens(uses).iter().map(|token| token.text).chain(namespaces));
        let mentioned = code.follow(wanted, &mut kept, |_| true);
        Some(Self { kept, mentioned, ..code })
    }

    /// The host functions that may share a name with one that stays, and so may leave their calls to it.
    pub(in crate::raw) fn overloads(&self) -> Vec<&HostFunction<'a>> {
        let libraries = self.files.iter().zip(&self.tokens).filter(|(file, _)| file.is_library);
        let in_libraries: FxHashSet<_> = libraries.flat_map(|(_, tokens)| tokens).map(|token| token.text).collect();
        let may_be_shared = |&name: &&str| {
            name == "operator"
                || self.mentioned.contains(name)
                || in_libraries.contains(name)
                || self.macros.body(name).is_some()
        };
        let gone = self.declarations.iter().zip(&self.kept).flat_map(|(one, &kept)| match kept {
            true => &one.host_methods[..],
            false => one.function.as_slice(),
        });
        gone.filter(|function| !function.does_nothing && function.names.iter().any(may_be_shared)).collect()
    }

    /// Each file's text. The `deleted` functions keep their signatures, so that a call of one is an error.
    pub(super) fn blanked(&self, deleted: &[&HostFunction<'a>]) -> Vec<String> {
        let mut kept = self.kept.clone();
        let signatures = deleted.iter().flat_map(|one| self.within(one.file, &(one.bytes.start..one.signature_end)));
        self.follow(signatures.map(|token| token.text).collect(), &mut kept, |declaration| declaration.is_alias);

        let mut edits = vec![Vec::new(); self.files.len()];
        let mut blank = |file: usize, bytes: Range<usize>, mut first: &str| {
            // Macros and conditionals reach beyond the declaration that they stand in.
            let gone =
                self.within(file, &bytes).filter(|token| token.directive().is_none_or(|(name, _)| name == "pragma"));
            edits[file].extend(gone.map(|token| (token, std::mem::replace(&mut first, " ").to_owned())));
        };
        for (declaration, kept) in self.declarations.iter().zip(kept) {
            let functions = if kept { &declaration.host_methods[..] } else { declaration.function.as_slice() };
            if !kept && functions.is_empty() {
                blank(declaration.file, declaration.bytes.clone(), " ");
            }
            for function @ HostFunction { file, bytes, signature_end, .. } in functions {
                if deleted.iter().any(|&other| std::ptr::eq(other, function)) {
                    // A type whose constructors are all deleted is still an aggregate, which braces initialize.
                    let unusable = function.constructs.map(|name| format!("{name}(struct _Ambidex{signature_end}&);"));
                    blank(*file, *signature_end..bytes.end, &format!("= delete; {}", unusable.unwrap_or_default()));
                } else if function.does_nothing && !deleted.is_empty() {
                    // Any other constructor takes the implicit one away.
                    blank(*file, *signature_end..bytes.end, "= default;");
                } else {
                    blank(*file, bytes.clone(), " ");
                }
            }
        }
        self.files.iter().zip(edits).map(|(file, edits)| replace(&file.text, edits)).collect()
    }

    /// Keeps each admitted declaration that these words lead to, and gives all the words on the way.
    fn follow(
        &self,
        mut wanted: Vec<&'a str>,
        kept: &mut [bool],
        admit: fn(&Declaration<'_>) -> bool,
    ) -> FxHashSet<&'a str> {
        let mut seen = FxHashSet::default();
        while let Some(name) = wanted.pop() {
            if seen.insert(name) {
                wanted.extend(self.macros.body(name).unwrap_or_default());
                for &number in self.by_name.get(name).into_iter().flatten() {
                    if admit(&self.declarations[number]) && !std::mem::replace(&mut kept[number], true) {
                        wanted.extend(self.mentions(&self.declarations[number]));
                    }
                }
            }
        }
        seen
    }

    fn mentions(&self, declaration: &Declaration<'_>) -> Vec<&'a str> {
        let is_gone = |token: &Token<'_>| declaration.host_methods.iter().any(|one| one.bytes.contains(&token.start));
        let used = self.within(declaration.file, &declaration.bytes).filter(|token| !is_gone(token));
        let used = used.flat_map(|token| token.directive().map_or(vec![token], |(_, rest)| tokens(rest)));
        used.map(|token| token.text).collect()
    }

    fn within(&self, file: usize, bytes: &Range<usize>) -> impl Iterator<Item = Token<'a>> + use<'_, 'a> {
        let all = &self.tokens[file];
        let [start, end] = [bytes.start, bytes.end].map(|byte| all.partition_point(|token| token.start < byte));
        all[start..end].iter().copied()
    }
}
