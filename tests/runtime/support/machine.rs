//! A made-up machine for a child process: a mock CUDA driver, and only the NVRTC that a case installs.

use super::{child, harness::Skip};
use anyhow::{Result, ensure};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};
use tempfile::TempDir;

pub struct Machine(TempDir);

impl Machine {
    /// Its library path holds the driver alone, under its versioned name.
    pub fn new() -> Result<Self> {
        ensure!(cfg!(all(feature = "cuda", target_os = "linux")), Skip("the mock driver needs CUDA on Linux".into()));
        let has_driver = ambidex::diagnose().backends[0].libraries.iter().any(|library| library.name != "NVRTC");
        ensure!(!has_driver, Skip("the real driver would hide the mock".into()));

        let machine = Self(tempfile::tempdir()?);
        fs::create_dir(machine.path("lib"))?;
        fs::write(machine.path("cuda.rs"), include_str!("libcuda.rs"))?;
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-o"]);
        match rustc.args(["lib/libcuda.so.1", "cuda.rs"].map(|file| machine.path(file))).status() {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Skip("the mock driver needs rustc".into()))?,
            status => ensure!(status?.success(), "the mock driver does not build"),
        }
        Ok(machine)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Links the real NVRTC into a folder under its own versioned name, and gives the real file.
    pub fn install_nvrtc(&self, folder: &str) -> Result<PathBuf> {
        let libraries = ambidex::diagnose().backends.swap_remove(0).libraries;
        let nvrtc = libraries.into_iter().find_map(|library| library.path.filter(|_| library.name == "NVRTC"));
        let nvrtc = nvrtc.ok_or_else(|| Skip("there is no NVRTC".into()))?;
        fs::create_dir_all(self.path(folder))?;
        link(&nvrtc, &self.path(folder).join(nvrtc.file_name().unwrap_or_default()))?;
        Ok(nvrtc)
    }

    /// A command that runs a case on this machine.
    pub fn child(&self, case: &str) -> Result<Command> {
        let mut command = child::command(case)?;
        command.env_remove("AMBIDEX_NVRTC").env_remove("CUDA_PATH").env_remove("CUDA_HOME");
        command.env("LD_LIBRARY_PATH", self.path("lib")).env("AMBIDEX_CACHE", "off");
        Ok(command)
    }
}

fn link(file: &Path, name: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    symlink(file, name)
}
