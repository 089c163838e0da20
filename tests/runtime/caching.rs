//! The disk cache serves what has not changed, and nothing that has. Each case has a process and a cache of its own.

use crate::compile_errors::a_misspelling_in_a_long_source;
use crate::raw::{answer, answering, is_cuda, needs_compiler, portable};
use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::child::in_child;
use crate::support::spy::{Rig, Sabotage, Spy};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::{cell::OnceCell, ffi::OsStr, fs};

cases![; no_device:
    a_change_to_a_raw_source_is_compiled,
    a_change_to_a_rust_kernel_is_compiled,
    a_kernel_that_only_moved_is_not_compiled,
    a_cached_kernel_still_checks_its_arguments,
    a_cached_kernel_keeps_the_effect_of_its_options,
    a_global_variable_has_its_first_value,
    an_entry_that_the_driver_refuses_is_rebuilt,
    an_error_is_the_same_with_the_cache_on,
    with_the_cache_off_everything_is_compiled,
    options_from_the_environment,
    an_option_from_the_environment_lacks_its_value,
];

fn on_each_compiler(case: &str, variables: &[(&str, &str)], body: fn(&Rig) -> Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut all = vec![("AMBIDEX_CACHE", folder.path().as_os_str())];
    all.extend(variables.iter().map(|&(name, value)| (name, OsStr::new(value))));
    in_child(&format!("caching::{case}"), &all, || {
        for info in ambidex::devices() {
            let device = Device::open(info.id())?;
            if needs_compiler(&device).is_ok() {
                body(&Rig::new(&device)?).with_context(|| info.to_string())?;
            }
        }
        Ok(())
    })
}

fn open(rig: &Rig, compiler: &str) -> Result<(Device, Spy)> {
    let (device, spy) = rig.open()?;
    spy.ledger().compiler = Some(compiler.into());
    Ok((device, spy))
}

/// Does the work on two fresh devices. The first must compile, and the second must only load.
fn ensure_miss_then_hit(rig: &Rig, compiler: &str, work: impl Fn(&Device) -> Result<()>) -> Result<()> {
    for hit in [false, true] {
        let (device, spy) = open(rig, compiler)?;
        work(&device)?;
        let (compiles, loads) = {
            let ledger = spy.ledger();
            (ledger.count("compile"), ledger.count("load"))
        };
        ensure!(
            (compiles == 0, loads > 0) == (hit, hit),
            "{compiles} compiles and {loads} loads, expecting a hit: {hit}"
        );
    }
    Ok(())
}

fn gives(source: &Source, expected: i32) -> impl Fn(&Device) -> Result<()> {
    move |device| ensure_all(&[answer(device, source)?], expected)
}

fn a_change_to_a_raw_source_is_compiled() -> Result<()> {
    on_each_compiler("a_change_to_a_raw_source_is_compiled", &[], |rig| {
        let (near, far) = (tempfile::tempdir()?, tempfile::tempdir()?);
        fs::write(far.path().join("outer.h"), "#include <inner.h>\n")?;
        let source = |[helper, header, define, option]: [i32; 4]| {
            let before = format!("#include \"a.h\"\n#include \"outer.h\"\nHELPER int helper() {{ return {helper}; }}");
            let source = answering(&before, "helper() + HEADER + DEFINE + OPTION + FILED")
                .include(near.path())
                .include(far.path());
            source
                .header("a.h", format!("#define HEADER {header}"))
                .define("DEFINE", define)
                .option(format!("-DOPTION={option}"))
        };
        fs::write(far.path().join("inner.h"), "#define FILED 0\n")?;
        for values in [[0; 4], [1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 3, 0], [0, 0, 0, 4]] {
            ensure_miss_then_hit(rig, "", gives(&source(values), values.iter().sum()))
                .with_context(|| format!("{values:?}"))?;
        }
        ensure_miss_then_hit(rig, "a newer one", gives(&source([0; 4]), 0)).context("the compiler")?;
        // The second file comes to hide the first.
        for (folder, value) in [(&far, 5), (&near, 6)] {
            fs::write(folder.path().join("inner.h"), format!("#define FILED {value}\n"))?;
            ensure_miss_then_hit(rig, "", gives(&source([0; 4]), value)).context("a file")?;
        }
        if is_cuda(&rig.open()?.0) {
            let source = Source::new().cuda("template <int N> __global__ void k() {}");
            ensure_miss_then_hit(rig, "", |device| Ok(device.compile(&source)?.kernel("k<1>").map(drop)?))?;
            ensure!(open(rig, "")?.0.compile(&source)?.kernel("k<2>")?.name() == "k<2>");
        }
        Ok(())
    })
}

#[device]
fn helper<const N: u32>() -> u32 {
    N
}

/// Its instances differ in nothing but the helper.
#[kernel]
fn store<const N: u32>(thread: Thread, x: &mut [u32]) {
    x[thread.index()] = helper::<N>();
}

fn stores<const N: u32>(device: &Device) -> Result<()> {
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(2)?);
    stream.launch(2, store::<N>(&mut x))?;
    ensure_all(&stream.download(&x)?, N)?;
    stream.launch(3, store::<N>(&mut x))?;
    ensure_refused(stream.synchronize(), &[&"store", &file!()])
}

fn a_change_to_a_rust_kernel_is_compiled() -> Result<()> {
    on_each_compiler("a_change_to_a_rust_kernel_is_compiled", &[], |rig| {
        ensure_miss_then_hit(rig, "", stores::<1>)?;
        ensure_miss_then_hit(rig, "", stores::<2>)?;
        ensure_miss_then_hit(rig, "", |device| {
            device.set_options("-O0");
            stores::<2>(device)
        })
    })
}

fn a_kernel_that_only_moved_is_not_compiled() -> Result<()> {
    mod before {
        #[ambidex::kernel]
        pub fn overrun(x: &mut [u32]) {
            x[1] = 1;
        }
        pub const LINE: u32 = line!() - 2;
    }
    mod after {
        #[ambidex::kernel]
        pub fn overrun(x: &mut [u32]) {
            // This comment is all that differs.
            x[1] = 1;
        }
        pub const LINE: u32 = line!() - 2;
    }
    on_each_compiler("a_kernel_that_only_moved_is_not_compiled", &[], |rig| {
        for has_moved in [false, true] {
            let (device, spy) = open(rig, "")?;
            let (stream, mut x) = (device.stream()?, device.zeros::<u32>(1)?);
            let (call, line) =
                if has_moved { (after::overrun(&mut x), after::LINE) } else { (before::overrun(&mut x), before::LINE) };
            stream.launch(1, call)?;
            ensure_refused(stream.synchronize(), &[&format!("{}:{line}", file!())])?;
            let compiles = spy.ledger().count("compile");
            ensure!((compiles == 0) == has_moved, "{compiles} compiles, after the move: {has_moved}");
        }
        Ok(())
    })
}

fn a_cached_kernel_still_checks_its_arguments() -> Result<()> {
    on_each_compiler("a_cached_kernel_still_checks_its_arguments", &[], |rig| {
        ensure_miss_then_hit(rig, "", |device| {
            let kernel = device.compile(&portable("typedef float real; KERNEL k(real factor) {}"))?.kernel("k")?;
            // SAFETY: the kernel does nothing.
            ensure_refused(unsafe { device.stream()?.launch_raw(1, &kernel, (1.0_f64,)) }, &[&"factor"])
        })
    })
}

fn a_cached_kernel_keeps_the_effect_of_its_options() -> Result<()> {
    on_each_compiler("a_cached_kernel_keeps_the_effect_of_its_options", &[], |rig| {
        let source = answering("", "(*out + 1e-30f) * 1e-10f * (*out + 1e30f) > 0");
        let source = source.cuda_option("--ftz=true").opencl_option("-cl-denorms-are-zero");
        // OpenCL may ignore the option, but must then do so both times.
        let first = OnceCell::new();
        ensure_miss_then_hit(rig, "", |device| {
            let found = answer(device, &source)?;
            ensure_all(&[found], *first.get_or_init(|| found))
        })
    })
}

fn a_global_variable_has_its_first_value() -> Result<()> {
    on_each_compiler("a_global_variable_has_its_first_value", &[], |rig| {
        let before = "#if defined(__CUDACC__)\n__device__\n#elif defined(__opencl_c_program_scope_global_variables)\n\
            global\n#else\nconstant\n#endif\nint first[2] = {7, 8};";
        let (source, (device, _)) = (answering(before, "first[*out]"), rig.open()?);
        let newest = source.clone().opencl_option("-cl-std=CL3.0").define("PROBE", 1);
        let source = if device.compile(&newest).is_ok() { source.opencl_option("-cl-std=CL3.0") } else { source };
        ensure_miss_then_hit(rig, "", gives(&source, 7))
    })
}

fn an_entry_that_the_driver_refuses_is_rebuilt() -> Result<()> {
    on_each_compiler("an_entry_that_the_driver_refuses_is_rebuilt", &[], |rig| {
        let source = answering("", "7");
        ensure_miss_then_hit(rig, "", gives(&source, 7))?;
        let (device, spy) = open(rig, "")?;
        spy.ledger().calls.clear();
        spy.ledger().sabotage = Sabotage::RefuseBinaries;
        gives(&source, 7)(&device)?;
        let counts = ["load", "compile", "binary"].map(|method| spy.ledger().count(method));
        ensure!(counts == [1; 3], "{counts:?}");
        Ok(())
    })
}

fn an_error_is_the_same_with_the_cache_on() -> Result<()> {
    on_each_compiler("an_error_is_the_same_with_the_cache_on", &[], |rig| {
        (0..2).try_for_each(|_| a_misspelling_in_a_long_source(&open(rig, "")?.0))
    })
}

fn with_the_cache_off_everything_is_compiled() -> Result<()> {
    on_each_compiler("with_the_cache_off_everything_is_compiled", &[("AMBIDEX_CACHE", "off")], |rig| {
        let (device, spy) = open(rig, "")?;
        (0..2).try_for_each(|_| gives(&answering("", "7"), 7)(&device))?;
        let counts = ["compile", "load", "binary"].map(|method| spy.ledger().count(method));
        ensure!(counts == [2, 0, 0], "{counts:?}");
        a_misspelling_in_a_long_source(&device)
    })
}

fn options_from_the_environment() -> Result<()> {
    let variables = [("AMBIDEX_CUDA_OPTIONS", "-DA=1 -O0"), ("AMBIDEX_OPENCL_OPTIONS", "-O0 -D A=2")];
    on_each_compiler("options_from_the_environment", &variables, |rig| {
        let device = open(rig, "")?.0;
        let (value, define, unoptimized) =
            if is_cuda(&device) { (1, "-DA=1", "-G") } else { (2, "A=2", "-cl-opt-disable") };
        gives(&answering("", "A"), value)(&device)?;
        ensure_refused(device.compile(&answering("", "B")), &[&unoptimized, &define])?;
        stores::<3>(&device)
    })
}

fn an_option_from_the_environment_lacks_its_value() -> Result<()> {
    let variables = [("AMBIDEX_CUDA_OPTIONS", "-w -D"), ("AMBIDEX_OPENCL_OPTIONS", "-w -D")];
    on_each_compiler("an_option_from_the_environment_lacks_its_value", &variables, |rig| {
        let device = open(rig, "")?.0;
        ensure_refused(device.compile(&answering("", "1")), &[&"`-D` lacks its value"])?;
        ensure_refused(device.prepare(store::kernel::<1>()), &[&"`-D` lacks its value"])
    })
}
