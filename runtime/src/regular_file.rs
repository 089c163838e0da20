//! Opens files at paths that a user gives, without ever waiting for the other end of a pipe or a device.

use std::{
    fs::{File, OpenOptions},
    io,
    path::Path,
};

/// It never waits, and is the usual way to ask for no output.
const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Refuses whatever is not a regular file or the null device.
pub(crate) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let irregular = || io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file");
    // Merely opening a pipe or a device has effects, such as on a reader that waits.
    if is_special(path) {
        return Err(irregular());
    }
    // The name may be another file's by now.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK);
    let file = options.open(path)?;
    if path == NULL_DEVICE || file.metadata()?.is_file() { Ok(file) } else { Err(irregular()) }
}

/// Whether it is a pipe, a socket or any device but the null one.
pub(crate) fn is_special(path: &Path) -> bool {
    path != NULL_DEVICE && path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}
