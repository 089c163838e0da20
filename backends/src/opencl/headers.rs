//! Gives the compiler a source's headers, as files in a private folder that lasts for one build.
//!
//! Only the driver's own preprocessor knows which `#include` is reached. `clCompileProgram` takes headers from memory,
//! but needs `clLinkProgram` after it, and so rests on each driver's linker keeping the options and parameter names.
//! With files the build is the same call as for any other source.

use crate::{BackendError, BackendResult, ErrorKind};
use std::{
    fs, io,
    path::{Component, Path},
};
use tempfile::TempDir;

const SOURCE: &str = ".ambidex-source.cl";

/// So that an `#include "../a.h"` does not find what another user has left in the temporary folder.
const NESTING: &str = "0/0/0/0/";

pub(super) struct Folder {
    /// Where the files are, with a slash at its end.
    path: String,
    _owner: TempDir,
}

impl Folder {
    /// The source lies beside its headers, so no flag has to name the folder: no two drivers quote one alike.
    pub(super) fn new(source: &str, headers: &[(String, String)]) -> BackendResult<Self> {
        Self::write(source, headers).map_err(|error| {
            let place = tempfile::env::temp_dir();
            let message = format!("cannot write the source's headers to the temporary folder {place:?}: {error}");
            BackendError::new(ErrorKind::Other, message)
        })
    }

    fn write(source: &str, headers: &[(String, String)]) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // NVIDIA's own cache goes by the main text alone. With a name that never recurs, it cannot be stale.
        let owner = builder.prefix("ambidex-").rand_bytes(20).tempdir()?;
        let path = owner.path().to_str().filter(|path| !path.contains(['"', '\n']));
        let path = path.ok_or_else(|| io::Error::other("an `#include` cannot spell its name"))?;
        let path = format!("{}/{NESTING}", path.replace(std::path::MAIN_SEPARATOR, "/"));

        for (name, text) in headers.iter().map(|(name, text)| (&**name, &**text)).chain([(SOURCE, source)]) {
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::Error::other(format!("{name} would lie outside it")));
            }
            let file = Path::new(&path).join(name);
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, text)?;
        }
        Ok(Self { path, _owner: owner })
    }

    /// What the driver is given to compile.
    pub(super) fn source(&self) -> String {
        format!("#include \"{}{SOURCE}\"\n", self.path)
    }

    /// Leaves a log with the headers' own names, since the folder is gone by the time that it is read.
    pub(super) fn unname(&self, error: BackendError) -> BackendError {
        BackendError::new(error.kind(), error.to_string().replace(&self.path, ""))
    }
}
