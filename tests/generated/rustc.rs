//! Builds a program against the `ambidex` that cargo has just built.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

pub struct Build {
    folder: TempDir,
    log: String,
}

/// Builds with other features may lie beside it, and the latest of any is of this source.
fn library(folder: &Path) -> Result<PathBuf> {
    let is_ours = |name: &str| name.starts_with("libambidex-") && name.ends_with(".rlib");
    let files = fs::read_dir(folder)?.flatten().filter(|file| is_ours(&file.file_name().to_string_lossy()));
    let latest = files.max_by_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok());
    Ok(latest.context("the library is not beside the test")?.path())
}

impl Build {
    pub fn new(source: &str, flags: &[&str]) -> Result<Self> {
        let (folder, test) = (tempfile::tempdir()?, env::current_exe()?);
        let dependencies = test.parent().context("the test is in no folder")?;
        fs::write(folder.path().join("program.rs"), source)?;
        let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
            .current_dir(folder.path())
            .args(["program.rs", "--edition=2024", "--error-format=short", "-Awarnings"])
            .arg(format!("-Ldependency={}", dependencies.display()))
            .arg(format!("--extern=ambidex={}", library(dependencies)?.display()))
            .args(flags)
            .output()?;
        Ok(Self { folder, log: String::from_utf8(output.stderr)? })
    }

    /// Counted from 1.
    pub fn lines_with_errors(&self) -> BTreeSet<usize> {
        self.log.lines().filter_map(|line| line.strip_prefix("program.rs:")?.split(':').next()?.parse().ok()).collect()
    }

    /// Gives what it prints, which must be the same when the checker runs the translated kernels in their twins' place.
    pub fn run(&self) -> Result<String> {
        let [twins, translated] = ["0", "1"].map(|check| {
            let output = Command::new(self.folder.path().join("program")).env("AMBIDEX_CHECK", check).output();
            let output = output.with_context(|| self.log.clone())?;
            ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?)
        });
        let (twins, translated) = (twins?, translated?);
        ensure!(twins == translated, "the twins print:\n{twins}\nand the translated kernels:\n{translated}");
        Ok(twins)
    }
}
