//! The disk cache, as successive and simultaneous processes meet it. Every child checks what its kernel computes.

use crate::support::child::{self, printed};
use crate::support::{checks::ensure_all, harness::Skip, kernels::add};
use ambidex::{backend::KernelForm, prelude::*};
use anyhow::{Result, ensure};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{collections::BTreeMap, fs};
use tempfile::TempDir;

cases![
    processes_that_start_together_leave_what_the_next_one_loads,
    damaged_entries_are_replaced,
    an_unusable_folder_costs_only_a_compile,
    the_default_is_the_users_cache_folder_and_off_is_off;
    no_device:
    a_kernel_runs_whatever_the_cache_holds,
];

/// What the children run.
fn a_kernel_runs_whatever_the_cache_holds() -> Result<()> {
    let device = if child::is_child() { Device::open_default()? } else { Device::open("opencl,host")? };
    let (stream, mut buffer) = (device.stream()?, device.zeros::<u32>(100)?);
    stream.launch(100, add(&mut buffer, 7))?;
    ensure_all(&stream.download(&buffer)?, 7)
}

/// A home for the children, and a cache folder in it that does not exist yet.
fn home(device: &Device) -> Result<(TempDir, PathBuf)> {
    ensure!(device.info().form() != KernelForm::Native, Skip("the host compiles nothing".into()));
    let home = tempfile::tempdir()?;
    let folder = home.path().join("kernels");
    Ok((home, folder))
}

fn child(device: &Device, setting: &Path) -> Result<Command> {
    let mut command = child::command("cache_folder::a_kernel_runs_whatever_the_cache_holds")?;
    command.env("AMBIDEX_DEVICE", device.info().id()).env("AMBIDEX_CACHE", setting).env_remove("AMBIDEX_CACHE_MIB");
    Ok(command)
}

fn run(device: &Device, setting: &Path) -> Result<()> {
    printed(&child(device, setting)?.output()?).map(drop)
}

/// Each file with its inode, which changes when a process has compiled the kernel again.
fn entries(folder: &Path) -> Result<BTreeMap<PathBuf, u64>> {
    let files = fs::read_dir(folder)?.map(|file| file.and_then(|file| Ok((file.path(), file.metadata()?.ino()))));
    let entries: BTreeMap<_, _> = files.collect::<Result<_, _>>()?;
    ensure!(!entries.is_empty(), "nothing was cached");
    Ok(entries)
}

fn processes_that_start_together_leave_what_the_next_one_loads(device: &Device) -> Result<()> {
    let (_home, folder) = home(device)?;
    let start = |_| Ok(child(device, &folder)?.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
    for child in (0..4).map(start).collect::<Result<Vec<_>>>()? {
        printed(&child.wait_with_output()?)?;
    }
    let left = entries(&folder)?;
    ensure!(left.keys().all(|file| file.extension() == Some("kernel".as_ref())), "{left:?}");
    run(device, &folder)?;
    ensure!(entries(&folder)? == left, "the kernel was compiled again");
    Ok(())
}

fn damaged_entries_are_replaced(device: &Device) -> Result<()> {
    let (_home, folder) = home(device)?;
    run(device, &folder)?;
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().rev().take(4).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        let before = entries(&folder)?;
        for file in before.keys() {
            let mut bytes = fs::read(file)?;
            damage(&mut bytes);
            fs::write(file, bytes)?;
        }
        run(device, &folder)?;
        let after = entries(&folder)?;
        ensure!(after.keys().eq(before.keys()) && after.iter().all(|(file, inode)| before[file] != *inode));
    }
    Ok(())
}

fn an_unusable_folder_costs_only_a_compile(device: &Device) -> Result<()> {
    let (_home, folder) = home(device)?;
    fs::write(&folder, "a file")?;
    run(device, &folder)?;
    ensure!(fs::read_to_string(&folder)? == "a file");

    fs::remove_file(&folder)?;
    fs::create_dir(&folder)?;
    fs::set_permissions(&folder, PermissionsExt::from_mode(0o777))?;
    run(device, &folder)?;
    ensure!(fs::read_dir(&folder)?.count() == 0, "a folder that anyone can write to was used");
    Ok(())
}

fn the_default_is_the_users_cache_folder_and_off_is_off(device: &Device) -> Result<()> {
    let (home, _) = home(device)?;
    let home = home.path();
    let run = |setting: &str| {
        let mut child = child(device, setting.as_ref())?;
        printed(&child.current_dir(home).env("HOME", home).env_remove("XDG_CACHE_HOME").output()?)
    };
    let default = home.join(if cfg!(target_os = "macos") { "Library/Caches/ambidex" } else { ".cache/ambidex" });
    run("off")?;
    ensure!(!default.exists() && !home.join("off").exists());
    run("")?;
    entries(&default).map(drop)
}
