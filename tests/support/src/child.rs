//! Runs a case again in a process of its own, since drivers read their environment only once.

use ambidex::{Device, DeviceInfo};
use anyhow::{Result, ensure};
use std::ffi::{OsStr, OsString};
use std::process::{Command, Output};
use std::sync::LazyLock;

const MARKER: &str = "AMBIDEX_TEST_CHILD";
const DEVICE: &str = "AMBIDEX_TEST_CHILD_DEVICE";

/// As it was before any driver ran, so that a child finds the devices that its parent did.
pub static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> = LazyLock::new(|| std::env::vars_os().collect());

pub fn is_child() -> bool {
    std::env::var_os(MARKER).is_some()
}

/// Runs `body` in a child with these variables set. `case` is the name of the calling case, which takes no device,
/// calls this once and does nothing else that matters: the child runs it from its start.
pub fn in_child(case: &str, variables: &[(&str, &OsStr)], body: impl FnOnce() -> Result<()>) -> Result<()> {
    if is_child() {
        return body();
    }
    printed(&command(case)?.envs(variables.iter().copied()).output()?).map(drop)
}

/// As [`in_child`], for a case that takes a device. Gives the child's standard error, and in the child nothing.
pub fn in_child_on(
    device: &Device,
    case: &str,
    variables: &[(&str, &OsStr)],
    body: impl FnOnce() -> Result<()>,
) -> Result<String> {
    if is_child() {
        return body().map(|()| String::new());
    }
    let id = device.info().id();
    let output = command(&format!("{id}::{case}"))?
        .env(DEVICE, device.info().to_string())
        .envs(variables.iter().copied())
        .output()?;
    printed(&output).map(|_| String::from_utf8_lossy(&output.stderr).into())
}

/// In a child, the device of its case, if that takes one. Otherwise no driver is loaded.
pub fn device() -> Option<DeviceInfo> {
    let id_and_name = std::env::var(DEVICE).ok()?;
    ambidex::devices().into_iter().find(|info| info.to_string() == id_and_name)
}

/// A command that runs one case, which takes no device.
pub fn command(case: &str) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.env_clear().envs(ENVIRONMENT.iter().cloned());
    command.args(["--exact", case, "--color=never"]).env(MARKER, "1");
    command.env_remove("AMBIDEX_DEVICE").env_remove("AMBIDEX_DUMP_FOR");
    Ok(command)
}

/// The standard output of a child, which must have passed.
pub fn printed(output: &Output) -> Result<String> {
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success() && stdout.contains(" 1 passed"), "child, {}:\n{stdout}{stderr}", output.status);
    ensure!(!stderr.contains("panicked"), "the child caught a panic:\n{stderr}");
    Ok(stdout.into())
}
