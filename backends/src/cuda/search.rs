//! Looks for every NVRTC that is installed. Where it can, it does so without loading one, which a run from the cache never
//! needs.

use crate::loaded;
use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

const OVERRIDE: &str = "AMBIDEX_NVRTC";
const LIBRARY_PATH: &str = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };
const STEM: &str = if cfg!(windows) { "nvrtc64_" } else { "libnvrtc.so" };
const BUILTINS_STEM: &str = if cfg!(windows) { "nvrtc-builtins64_" } else { "libnvrtc-builtins.so" };

/// Where toolkits and conda environments keep their libraries.
const IN_A_TOOLKIT: [&str; 6] = ["", "lib64", "lib", "bin/x64", "bin", "Library/bin"];
/// Where PyPI's packages do, within the folder that they were installed to.
const IN_PACKAGES: [&str; 3] = ["nvidia/cu*/lib", "nvidia/cu*/bin", "nvidia/cu*/bin/*"];
/// Where `pip` installs, within a Python's prefix.
const IN_A_PREFIX: [&str; 2] = ["lib/python3*/*-packages", "Lib/site-packages"];
/// The prefixes of `pip install --user` and of pyenv, and the like on Windows, within the user's home.
const IN_A_HOME: [&str; 3] = [
    ".local/lib/python3*/site-packages",
    ".pyenv/versions/*/lib/python3*/site-packages",
    "AppData/Roaming/Python/*/site-packages",
];

/// The NVRTCs of each stage of the search, which are looked for only once they are asked for.
static STAGES: [LazyLock<Vec<PathBuf>>; 3] = [
    LazyLock::new(configured),
    LazyLock::new(|| newest_first(&system_folders())),
    LazyLock::new(|| newest_first(&[other_toolkits(), python_folders()].concat())),
];

/// Every NVRTC, in the order of the places and then the newest first. If `AMBIDEX_NVRTC` is set, no other place counts.
pub(super) fn installed() -> impl Iterator<Item = &'static PathBuf> {
    let mut seen = HashSet::new();
    let stages = STAGES.iter().take(if variable(OVERRIDE).is_some() { 1 } else { STAGES.len() });
    stages.flat_map(|stage| stage.iter()).filter(move |&file| seen.insert(file))
}

fn configured() -> Vec<PathBuf> {
    match variable(OVERRIDE) {
        Some(path) if path.is_file() => Vec::from_iter(path.canonicalize()),
        Some(root) => newest_first(&[within(&[&root], &IN_A_TOOLKIT), within(&[&root], &IN_PACKAGES)].concat()),
        None => {
            let library_path = folders_in(LIBRARY_PATH).into_iter().map(|folder| vec![folder]);
            let toolkits = toolkits().into_iter().map(|root| within(&[root], &IN_A_TOOLKIT));
            library_path.chain(toolkits).flat_map(|folders| newest_first(&folders)).collect()
        }
    }
}

/// With links resolved.
fn newest_first(folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut files: Vec<_> = folders.iter().flat_map(|folder| versions_in(folder, STEM)).collect();
    files.sort();
    files.into_iter().rev().filter_map(|(_, file)| file.canonicalize().ok()).collect()
}

/// Only the system's loader knows the folders that were linked into the program, so this loads what it finds.
pub(super) fn on_run_path() -> Option<PathBuf> {
    let names = if variable(OVERRIDE).is_some() { Vec::new() } else { cudarc::get_lib_name_candidates("nvrtc") };
    // SAFETY: loading NVIDIA's library runs only its initializers, and the symbol is not called.
    names
        .iter()
        .find_map(|name| unsafe { loaded::file_of(*loaded::load(name.as_ref()).ok()?.get("nvrtcVersion").ok()?) })
}

/// Why there is none.
pub(super) fn absence() -> String {
    if let Some(path) = variable(OVERRIDE) {
        return format!("{OVERRIDE} is {}, and NVRTC is not there", path.display());
    }
    let tried: String =
        [folders_in(LIBRARY_PATH), toolkits()].iter().flatten().map(|path| format!("{}, ", path.display())).collect();
    format!(
        "NVRTC, which compiles kernels for CUDA, was not found (tried {STEM}* by {LIBRARY_PATH}, CUDA_PATH and CUDA_HOME, \
         in {tried}the system's folders, the program's and Python's)"
    )
}

/// The builtins libraries beside this NVRTC.
pub(super) fn builtins(nvrtc: &Path) -> impl Iterator<Item = PathBuf> {
    nvrtc.parent().into_iter().flat_map(|folder| versions_in(folder, BUILTINS_STEM)).map(|(_, file)| file)
}

/// The major version in a file's name, which on Windows has the minor one joined to it: `nvrtc64_112_0.dll`.
pub(super) fn major_version(nvrtc: &Path) -> Option<u32> {
    version_of(nvrtc, STEM)?.first().map(|number| if cfg!(windows) { number / 10 } else { *number })
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn folders_in(name: &str) -> Vec<PathBuf> {
    variable(name).iter().flat_map(env::split_paths).collect()
}

fn toolkits() -> Vec<PathBuf> {
    ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(variable).collect()
}

/// The paths that match one of the patterns, under one of the roots.
fn within(roots: &[impl AsRef<Path>], patterns: &[&str]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (root, pattern) in roots.iter().flat_map(|root| patterns.iter().map(move |pattern| (root.as_ref(), pattern))) {
        match root.to_str().filter(|_| pattern.contains('*')) {
            Some(root) => paths.extend(
                glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(root))).into_iter().flatten().flatten(),
            ),
            None => paths.push(root.join(pattern)),
        }
    }
    paths
}

/// Of a file whose name is the stem and a version, which may be empty.
fn version_of(file: &Path, stem: &str) -> Option<Vec<u32>> {
    let numbers = file.file_name()?.to_str()?.strip_prefix(stem)?.trim_end_matches(".dll").split(['.', '_']);
    numbers.filter(|number| !number.is_empty()).map(|number| number.parse().ok()).collect()
}

fn versions_in(folder: &Path, stem: &str) -> impl Iterator<Item = (Vec<u32>, PathBuf)> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    files.filter_map(move |file| Some((version_of(&file, stem).filter(|_| file.is_file())?, file)))
}

/// Those that the loader's index gives for NVRTC, the toolkit's usual home, and the program's own.
fn system_folders() -> Vec<PathBuf> {
    // Every version of this index holds its paths as C strings.
    let index = if cfg!(unix) { fs::read("/etc/ld.so.cache").unwrap_or_default() } else { Vec::new() };
    let paths = index.split(|&byte| byte == 0).filter_map(|text| str::from_utf8(text).ok());
    let paths = paths.filter(|path| path.starts_with('/') && path.contains(STEM)).map(PathBuf::from);
    let folders = paths.chain(env::current_exe()).filter_map(|path| Some(path.parent()?.to_owned()));
    folders.chain(cfg!(unix).then(|| "/usr/local/cuda/lib64".into())).collect()
}

/// Those of the toolkits that are installed side by side.
fn other_toolkits() -> Vec<PathBuf> {
    let toolkits = match variable("ProgramFiles").filter(|_| cfg!(windows)) {
        Some(programs) => within(&[programs], &["NVIDIA GPU Computing Toolkit/CUDA/*"]),
        None => within(&["/usr/local"], &["cuda-*"]),
    };
    within(&toolkits, &IN_A_TOOLKIT)
}

/// Those of the environments that are active, the Pythons on the `PATH`, and the user's own packages. Never one that is
/// relative, since the working folder may be anybody's.
fn python_folders() -> Vec<PathBuf> {
    let environments: Vec<_> = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable).collect();
    // A Python's programs are in a folder of its prefix, or on Windows in the prefix itself.
    let on_path =
        folders_in("PATH").into_iter().flat_map(|folder| [folder.parent().map(Path::to_owned), Some(folder)]).flatten();
    let prefixes: Vec<_> = environments.iter().cloned().chain(on_path).collect();
    let homes = Vec::from_iter(env::home_dir());
    let packages = [folders_in("PYTHONPATH"), within(&prefixes, &IN_A_PREFIX), within(&homes, &IN_A_HOME)].concat();
    let mut folders = [within(&environments, &IN_A_TOOLKIT), within(&packages, &IN_PACKAGES)].concat();
    folders.retain(|folder| folder.is_absolute());
    folders
}
