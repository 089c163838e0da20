//! Compiles every `.cu` file in the folder that `AMBIDEX_DUMP` names. NVRTC needs no GPU, so this checks the CUDA form
//! of each kernel that has run on any device.
//!
//! Without NVRTC or the files it is ignored, and `--include-ignored` makes that a failure. A folder with a name such as
//! `sm_61` is compiled for that card.

use ambidex::backend::{ErrorKind, cuda::compile_cubin};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn compute_capability(folder: &Path) -> u32 {
    let named = folder.file_name().and_then(|name| name.to_str()?.strip_prefix("sm_")?.parse().ok());
    named.unwrap_or(90)
}

fn main() -> ExitCode {
    let trials = match sources() {
        Ok(sources) => sources.into_iter().map(trial).collect(),
        Err(reason) => {
            eprintln!("{reason}");
            vec![Trial::test("dumped_kernels", move || Err(reason.into())).with_ignored_flag(true)]
        }
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn sources() -> Result<Vec<PathBuf>, String> {
    let folder = PathBuf::from(std::env::var_os("AMBIDEX_DUMP").ok_or("AMBIDEX_DUMP is not set")?);
    let entries = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut sources: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("cu".as_ref())).collect();
    sources.sort();
    match compile_cubin("", compute_capability(&folder), false) {
        Err(error) if error.kind() == ErrorKind::Unavailable => Err(error.to_string()),
        _ if sources.is_empty() => Err(format!("{} has no .cu file", folder.display())),
        _ => Ok(sources),
    }
}

fn trial(path: PathBuf) -> Trial {
    let name = format!("dumped_kernels::{}", path.file_stem().unwrap_or_default().display());
    Trial::test(name, move || compile(&path))
}

fn compile(path: &Path) -> Result<(), Failed> {
    let cubin = compile_cubin(&std::fs::read_to_string(path)?, compute_capability(&path.with_file_name("")), false)?;
    if cubin.starts_with(b"\x7fELF") { Ok(()) } else { Err("the output is not a cubin".into()) }
}
