//! What a backend found on this machine, and what it lacks.

use crate::DeviceInfo;
use std::{fmt, path::PathBuf};

/// The state of one API on this machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendDiagnosis {
    /// What selectors call it, such as `cuda`.
    pub name: &'static str,
    /// Whether this build has it.
    pub compiled_in: bool,
    /// The libraries that it loaded.
    pub libraries: Vec<LoadedLibrary>,
    /// Its devices.
    pub devices: Vec<DeviceInfo>,
    /// Each thing that is missing or wrong, with the cure where one is known. The wording may change.
    pub problems: Vec<String>,
}

/// A driver, loader or compiler in this process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedLibrary {
    /// What it is, such as `NVRTC`.
    pub name: String,
    /// Its version, if it tells.
    pub version: Option<String>,
    /// Its file, with links resolved, if the system tells.
    pub path: Option<PathBuf>,
}

impl fmt::Display for BackendDiagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.compiled_in, self.devices.len()) {
            (false, _) => writeln!(f, "{}: absent", self.name),
            (true, 1) => writeln!(f, "{}: 1 device", self.name),
            (true, count) => writeln!(f, "{}: {count} devices", self.name),
        }?;
        for device in &self.devices {
            writeln!(f, "  device   {device}")?;
            device.capabilities().emulated().iter().try_for_each(|what| writeln!(f, "           emulates {what}"))?;
        }
        self.libraries.iter().try_for_each(|library| writeln!(f, "  loaded   {library}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(f, "  problem  {problem}"))
    }
}

impl fmt::Display for LoadedLibrary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(f, ", {version}"))?;
        self.path.iter().try_for_each(|path| write!(f, ": {}", path.display()))
    }
}
