//! Looks for drivers and GPUs that the loader passes over in silence.

use super::{device, identity::platform_text};
use crate::{BackendDiagnosis, LoadedLibrary, loaded};
use ocl::ffi::{self, cl_platform_id};
use std::{
    env, fs,
    path::{Path, PathBuf},
};

pub(crate) fn inspect(found: &mut BackendDiagnosis) {
    #[cfg(not(forwards_opencl))]
    let entry = Some(ffi::clGetPlatformIDs as *const _);
    #[cfg(forwards_opencl)]
    let entry = super::dynamic::symbol("clGetPlatformIDs");
    let loader = |entry| LoadedLibrary { name: "OpenCL loader".into(), version: None, path: loaded::file_of(entry) };
    found.libraries.extend(entry.map(loader));
    found.libraries.extend(device::platforms().into_iter().flatten().map(driver));
    found.problems.extend(device::left_out().iter().map(|reason| format!("a device is left out: {reason}")));

    // Windows lists its drivers in the registry, and macOS has only its own.
    if !cfg!(target_os = "linux") {
        return;
    }
    let registrations = fs::read_dir(vendors()).into_iter().flatten().flatten();
    found.problems.extend(registrations.filter_map(|file| broken_registration(&file.path())));
    if !found.devices.iter().any(|device| device.compute_capability().is_some()) {
        found.problems.extend(nvidia_gpu().map(|gpu| unlisted(&gpu)));
    }
}

fn driver(platform: cl_platform_id) -> LoadedLibrary {
    // SAFETY: the platform is valid, and the function, which every driver has for its loader, is not called.
    let code = unsafe { ffi::clGetExtensionFunctionAddressForPlatform(platform, c"clIcdGetPlatformIDsKHR".as_ptr()) };
    LoadedLibrary {
        name: platform_text(platform, ffi::CL_PLATFORM_NAME).unwrap_or_else(|| "OpenCL driver".into()),
        version: platform_text(platform, ffi::CL_PLATFORM_VERSION),
        path: loaded::file_of(code),
    }
}

/// The folder in which each driver leaves a file that names its library.
fn vendors() -> PathBuf {
    env::var_os("OCL_ICD_VENDORS").filter(|folder| !folder.is_empty()).unwrap_or("/etc/OpenCL/vendors".into()).into()
}

fn broken_registration(file: &Path) -> Option<String> {
    file.extension().filter(|extension| *extension == "icd" && file.is_file())?;
    let text = fs::read_to_string(file).ok()?;
    // SAFETY: the loader has loaded the same library, or has tried to.
    let reason = unsafe { loaded::load(text.lines().next()?.trim().as_ref()) }.err()?;
    Some(format!("the driver that {} names does not load ({reason}). Reinstall it, or remove the file", file.display()))
}

/// By CUDA's word, or else by the device file that NVIDIA's kernel module makes for each card.
fn nvidia_gpu() -> Option<String> {
    let [cuda, ..] = crate::DRIVERS;
    (cuda.devices)().unwrap_or_default().first().map(ToString::to_string).or_else(|| {
        let mut files =
            fs::read_dir("/dev").ok()?.flatten().filter_map(|file| file.path().into_os_string().into_string().ok());
        files.find(|path| path.strip_prefix("/dev/nvidia").is_some_and(|number| number.parse::<u32>().is_ok()))
    })
}

fn unlisted(gpu: &str) -> String {
    format!(
        "the OpenCL loader does not list the NVIDIA GPU {gpu}. Install the driver's libnvidia-opencl.so.1, and write \
         that name into {}, which containers often lack. If both are there, CUDA_VISIBLE_DEVICES may hide the GPU, or \
         the program may have loaded another libOpenCL than the system's",
        vendors().join("nvidia.icd").display()
    )
}
