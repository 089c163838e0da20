//! Where OpenCL is loaded at run time, the linker finds an empty library before the system's. See `src/opencl/dynamic.rs`.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(forwards_opencl)");
    let target = |part| env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    // On Windows a driver brings the DLL, and only an SDK has a library to link. macOS always has its framework.
    let forwards = (target("OS") == "windows" && cfg!(feature = "opencl"))
        || (target("OS") == "linux" && cfg!(feature = "opencl-dynamic"));
    if let Some(folder) = env::var_os("OUT_DIR").filter(|_| forwards) {
        let name = if target("ENV") == "msvc" { "OpenCL.lib" } else { "libOpenCL.a" };
        fs::write(Path::new(&folder).join(name), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-cfg=forwards_opencl");
    }
    Ok(())
}
