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

fn write(kernel: Kernel, folder: &Path) -> Result<(), Box<dyn Error>> {
    let translation = Translation::new(kernel, false)?;
    let sources =
        DIALECTS.each_ref().map(|rules| (rules.extension, translation.emit(&Target::showcase(rules.dialect)).text));
    // The hash tells apart kernels with one name, such as the instances of a generic one.
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&sources);
    let name: String = kernel.name().chars().take(48).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    std::fs::create_dir_all(folder)?;
    for (extension, source) in sources {
        let path = folder.join(format!("{name}-{hash:016x}.{extension}"));
        regular_file::open(&path, File::options().write(true).create(true).truncate(true))?
            .write_all(source.as_bytes())?;
    }
    Ok(())
}
