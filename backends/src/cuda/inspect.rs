//! Checks that the driver, NVRTC and the cards suit each other.

use super::{compile_cubin, identity, library, nvrtc::Nvrtc, search, toolchain};
use crate::{BackendDiagnosis, LoadedLibrary};

pub(crate) fn inspect(found: &mut BackendDiagnosis) {
    if let Some(path) = library::driver_file() {
        let version = library::load_driver().is_ok().then(identity::driver_version);
        found.libraries.push(LoadedLibrary { name: "NVIDIA driver".into(), version, path: Some(path) });
        if let Some(visible) = std::env::var_os("CUDA_VISIBLE_DEVICES").filter(|_| found.devices.is_empty()) {
            let visible = visible.display();
            found
                .problems
                .push(format!("CUDA_VISIBLE_DEVICES is `{visible}`, and hides every GPU that it does not name"));
        }
    }
    inspect_nvrtc(found);
}

fn inspect_nvrtc(found: &mut BackendDiagnosis) {
    for file in toolchain::all() {
        match Nvrtc::load(file).map(Nvrtc::version) {
            Ok((major, minor)) => {
                let (version, path) = (Some(format!("{major}.{minor}")), Some(file.clone()));
                found.libraries.push(LoadedLibrary { name: "NVRTC".into(), version, path });
            }
            Err(reason) => found.problems.push(reason),
        }
    }
    // With a card, the error below says what to install for it.
    if found.devices.is_empty() && toolchain::all().next().is_none() {
        found
            .problems
            .push(format!("{}. It is in the CUDA toolkit, and in PyPI's nvidia-cuda-nvrtc", search::absence()));
    }
    // Only a compile shows that NVRTC has its builtins library.
    for device in &found.devices {
        if let Some(Err(error)) = device.compute_capability().map(|target| compile_cubin("", target, false)) {
            found.problems.push(format!("no kernel compiles for {device}: {}", error.to_string().replace('\n', " ")));
        }
    }
}
