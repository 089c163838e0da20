//! Defines, headers, folders and options reach the compiler, whatever a file's line ends are.

use super::{answer, answering, is_cuda, needs_compiler, portable};
use crate::support::{checks::ensure_refused, harness::Skip};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::fs;

cases![
    defines,
    a_float_define_stays_a_float,
    an_infinity_or_a_nan_is_a_constant,
    headers_in_memory,
    headers_in_folders,
    a_define_names_a_header,
    a_macro_names_a_header,
    a_missing_header_matters_only_if_it_is_reached,
    byte_order_marks_and_crlf,
    options_for_one_api,
    a_kernel_that_is_not_there,
];

fn defines(device: &Device) -> Result<()> {
    let source = answering("", "TWICE(BLOCK) + sizeof(TEXT) + sizeof(TYPE)").define("BLOCK", 1).define("BLOCK", "16");
    let source = source.define("TWICE(x)", "(2 *\n(x))").define("TEXT", "\"a b\"").define("TYPE", "unsigned char");
    ensure!(answer(device, &source)? == 37);
    Ok(())
}

fn a_float_define_stays_a_float(device: &Device) -> Result<()> {
    let expression =
        "100 * (1 / TWO + 1 / FOUR) + sizeof(HALF) + 100 * (LARGE < MOST && -LARGE > LEAST && NONE != NONE)";
    let source = answering("", expression).define("TWO", 2.0_f32).define("FOUR", 4.0).define("HALF", 0.5_f32);
    let source = source.define("LARGE", 1e30_f32).define("MOST", f32::INFINITY).define("LEAST", f32::NEG_INFINITY);
    ensure!(answer(device, &source.define("NONE", f32::NAN))? == 179);
    Ok(())
}

fn an_infinity_or_a_nan_is_a_constant(device: &Device) -> Result<()> {
    crate::support::skip_without_f64(device)?;
    let is_old = |library: &ambidex::LoadedLibrary| library.name == "NVRTC" && library.version.as_deref() < Some("13");
    ensure!(
        !is_cuda(device) || !ambidex::diagnose().backends[0].libraries.iter().any(is_old),
        Skip("it needs NVRTC 13".into())
    );
    let before = "#include <math.h>\n__constant__ float table[] = {LEAST, NONE, INFINITY, NAN};";
    let before = if is_cuda(device) { before } else { "__constant float table[] = {LEAST, NONE, -LEAST, WIDE};" };
    let expression = "(table[*out] < -1e38f) + !!isnan(table[*out + 1]) + (table[*out + 2] > 1e38f) \
        + !!isnan(table[*out + 3]) + (WIDE != WIDE) + 10 * sizeof(NONE) + 100 * sizeof(WIDE)";
    let source = answering(before, expression).define("LEAST", f32::NEG_INFINITY).define("NONE", f32::NAN);
    ensure!(answer(device, &source.define("WIDE", f64::NAN))? == 845);
    Ok(())
}

fn headers_in_memory(device: &Device) -> Result<()> {
    let includes = "#include \"lib/a.h\"\n#  include <lib/b.h> // again\n/*\n#include \"none.h\"\n*/";
    let source = answering(includes, "a() + b() + C + 100 * __LINE__")
        .header("lib/a.h", "#ifndef A_H\n#define A_H\n#include \"b.h\"\nHELPER int a() { return 1; }\n#endif")
        .header("lib/b.h", "#pragma once\n#include \"a.h\"\n#include \"../c.h\"\nHELPER int b() { return 2; }")
        .header("./c.h", "#define C 4");
    let found = answer(device, &source)?;
    ensure!(found == 707, "{found}");
    Ok(())
}

fn headers_in_folders(device: &Device) -> Result<()> {
    let root = tempfile::Builder::new().prefix("with space").tempdir()?;
    let [first, second] = ["first", "second"].map(|name| root.path().join(name));
    let files: [(_, &[u8]); 5] = [
        (first.join("a.h"), b"// caf\xe9\n#include \"sub/b.h\"\n#define A 1\n"),
        (first.join("sub/b.h"), b"#include \"c.h\"\n"),
        (first.join("sub/c.h"), b"#define C 20\n"),
        (second.join("a.h"), b"#define A 2\n"),
        (second.join("c.h"), b"#define D 300\n"),
    ];
    for (path, text) in files {
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    let source = answering("#include \"a.h\"\n#include <c.h>", "A + C + D").include(&first);
    ensure!(answer(device, &source.clone().include(&second))? == 321);
    let source = source.option(format!("-I \"{}\"", second.display()));
    ensure!(answer(device, &source.header("a.h", "#define A 3\n#define C 0"))? == 303);
    Ok(())
}

fn a_define_names_a_header(device: &Device) -> Result<()> {
    let source = answering("#include CONFIG", "A").define("CONFIG", "\"a.h\"").header("a.h", "#define A 1");
    ensure!(answer(device, &source)? == 1);
    Ok(())
}

fn a_macro_names_a_header(device: &Device) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = answering("#define CONFIG \"a.h\"\n#include CONFIG", "A").include(folder.path());
    fs::write(folder.path().join("a.h"), "#define A 2\n")?;
    ensure!(answer(device, &source)? == 2);
    Ok(())
}

fn a_missing_header_matters_only_if_it_is_reached(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let source = answering("#ifdef WANTED\n#include \"absent.h\"\n#endif", "1");
    ensure_refused(device.compile(&source.clone().define("WANTED", "")), &[&"absent.h", &"Source::include", &3])?;
    ensure!(answer(device, &source)? == 1);
    Ok(())
}

fn byte_order_marks_and_crlf(device: &Device) -> Result<()> {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let text = |start| {
        windows(&format!("#include \"a.h\"\n#define B 1 + \\\n 2\n{start} int* out) {{ *out = A + B; }} // end"))
    };
    let source = Source::new().cuda(text("__global__ void answer(")).opencl(text("kernel void answer(global"));
    ensure!(answer(device, &source.header("a.h", windows("#pragma once\n#define A \\\n 4\n")))? == 7);
    Ok(())
}

fn options_for_one_api(device: &Device) -> Result<()> {
    let source = answering("", "A + B").option("-DA=10 -O0");
    let source = source.cuda_option("--use_fast_math -D B=1").opencl_option("-cl-fast-relaxed-math -D B=2");
    ensure!(answer(device, &source)? == if is_cuda(device) { 11 } else { 12 });
    Ok(())
}

fn a_kernel_that_is_not_there(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let module = device.compile(&portable("HELPER int helper() { return 1; }\nKERNEL one() {}\nKERNEL two() {}"))?;
    for name in ["three", "helper", "", "a\0b"] {
        ensure_refused(module.kernel(name), &[&"one", &"two"])?;
    }
    ensure!(module.kernel("two")?.name() == "two");
    ensure!(device.compile(&portable("KERNEL one() {}\0")).is_err());
    Ok(())
}
