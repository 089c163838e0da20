//! `AMBIDEX_DUMP=DIR` writes every kernel that is prepared to that folder, in both dialects.

use crate::{dialect::DIALECTS, regular_file};
use ambidex_language::{Kernel, Target, Translation};
use std::{
    error::Error,
    fs::File,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::Write,
    path::Path,
};

/// A failure is only logged: the kernel can run all the same.
pub(super) fn write_if_asked(kernel: Kernel) {
    if let Some(folder) = std::env::var_os("AMBIDEX_DUMP").filter(|folder| !folder.is_empty())
        && let Err(error) = write(kernel, folder.as_ref())
    {
        tracing::warn!("cannot write `{}` to {}: {error}", kernel.name(), folder.display());
    }
}

/// Those that `AMBIDEX_DUMP_FOR` lists, each with the name of its subfolder.
fn other_targets() -> Vec<(String, Target)> {
    let list = std::env::var("AMBIDEX_DUMP_FOR").unwrap_or_default();
    list.split(',').map(str::trim).filter_map(|name| Some((name.to_owned(), Target::named(name)?))).collect()
}

fn write(kernel: Kernel, folder: &Path) -> Result<(), Box<dyn Error>> {
    let translation = Translation::new(kernel, false)?;
    let (others, mut forms) = (other_targets(), Vec::new());
    for rules in &DIALECTS {
        let more = others
            .iter()
            .filter(|(_, target)| target.dialect == rules.dialect)
            .map(|(name, target)| (folder.join(name), *target));
        for (folder, target) in [(folder.to_owned(), Target::showcase(rules.dialect))].into_iter().chain(more) {
            forms.push((folder, rules.extension, translation.emit(&target).text));
        }
    }
    // The hash tells apart kernels with one name, such as the instances of a generic one.
    let hash = BuildHasherDefault::<DefaultHasher>::new()
        .hash_one(forms.iter().map(|(.., source)| source).collect::<Vec<_>>());
    let name: String = kernel.name().chars().take(48).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    for (folder, extension, source) in forms {
        std::fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{name}-{hash:016x}.{extension}"));
        regular_file::open(&path, File::options().write(true).create(true).truncate(true))?
            .write_all(source.as_bytes())?;
    }
    Ok(())
}
