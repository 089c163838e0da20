//! A compile error is short, starts with the line at fault, and says which options were in force and where to set them.

use crate::raw::{answer, answering, is_cuda, needs_compiler, portable};
use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::harness::Skip;
use crate::support::kernels::add;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};

cases![
    a_misspelling_in_a_long_source,
    an_error_in_a_header_and_after_one,
    an_error_in_a_long_line,
    a_function_that_is_never_defined,
    a_rejected_flag_is_named,
    an_option_without_its_value_is_named,
    options_of_a_rust_kernel,
    options_of_a_device,
];

fn variable(device: &Device) -> &'static str {
    if is_cuda(device) { "AMBIDEX_CUDA_OPTIONS" } else { "AMBIDEX_OPENCL_OPTIONS" }
}

/// The error's lines, which must be few, however it is printed.
fn summary<T>(result: &ambidex::Result<T>) -> Result<Vec<String>> {
    let error = result.as_ref().err().context("it compiled")?;
    for text in [format!("{error}"), format!("{error:?}"), format!("{:#}", anyhow::Error::from(error.clone()))] {
        ensure!(text.lines().count() < 20 && text.len() < 2000, "too long: {text}");
    }
    Ok(error.to_string().lines().map(str::to_owned).collect())
}

/// The place and message come first, then the line, with a caret under the word.
fn ensure_points_at<T>(result: &ambidex::Result<T>, place: &str, word: &str) -> Result<()> {
    let lines = summary(result)?;
    let points = lines.len() > 3 && lines[2].find(word).is_some_and(|at| lines[3].find('^') == Some(at));
    ensure!(lines[1].starts_with(&format!("{place}: ")) && lines[1].contains(word) && points, "{}", lines.join("\n"));
    Ok(())
}

pub fn a_misspelling_in_a_long_source(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let filler: String = (0..4995).map(|n| format!("HELPER int f{n}(int x) {{ return x + {n}; }}\n")).collect();
    let text = format!(
        "KERNEL relax(GLOBAL int* costs) {{\n\tcosts[0] = cotss[1];\n}}\n{filler}HELPER int g() {{ return later; }}"
    );
    let result = device.compile(&portable(&text).define("UNUSED", 1).option("-DMARK=1"));
    ensure_points_at(&result, "<source>:3", "cotss")?;
    let log = result.as_ref().err().and_then(ambidex::Error::compile_log).unwrap_or_default();
    ensure!(log.contains("cotss") && log.contains("later"), "{log}");
    ensure_refused(
        result,
        &[&"relax", &device.info().id(), &"-DMARK=1", &"Source::option", &variable(device), &"compile_log"],
    )
}

fn an_error_in_a_header_and_after_one(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let source = answering("#if WANTED\n#include \"a.h\"\n#endif", "misspelt");
    let source = source.header("a.h", "\r\n\r\n\r\nHELPER int a() {\r\n  return unheard_of;\r\n}\r\n");
    ensure_points_at(&device.compile(&source.clone().define("WANTED", 1)), "a.h:5", "unheard_of")?;
    ensure_points_at(&device.compile(&source.define("WANTED", 0)), "<source>:5", "misspelt")
}

fn an_error_in_a_long_line(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let padding = "1 + ".repeat(600);
    ensure_points_at(
        &device.compile(&answering("", &format!("{padding}misspelt + {padding}1"))),
        "<source>:3",
        "misspelt",
    )
}

fn a_function_that_is_never_defined(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    // Oclgrind finds out when the kernel is asked for.
    if crate::support::is_oclgrind(device) {
        return Err(Skip("it links late".into()).into());
    }
    let result =
        device.compile(&answering("#ifdef __CUDACC__\nextern \"C\"\n#endif\nHELPER int absent(void);", "absent()"));
    summary(&result)?;
    ensure_refused(result, &[&"absent"])
}

fn a_rejected_flag_is_named(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let other_apis = if is_cuda(device) { "-cl-mad-enable" } else { "--use_fast_math" };
    for flag in ["--no-such-flag", other_apis] {
        let result = device.compile(&answering("", "1").option("-DA=1").option(format!("{flag} -DB=2")));
        summary(&result)?;
        ensure_refused(result, &[&format!("rejects the option `{flag}`"), &"for this API alone"])?;
    }
    Ok(())
}

#[kernel(option = "-I")]
fn no_folder(x: &mut [u32]) {
    x[0] = 1;
}

fn an_option_without_its_value_is_named(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let lacking = |flag| format!("the option `{flag}` lacks its value");
    ensure_refused(device.prepare(no_folder::kernel()), &[&"no_folder", &lacking("-I"), &"#[kernel(option"])?;
    for flag in ["-I", "-D", "-U", "-I=", "--include-path", "--maxrregcount=", "-Xptxas", "-include", "-cl-std="] {
        ensure_refused(device.compile(&answering("", "1").option(flag)), &[&lacking(flag)])?;
    }
    for flags in ["-I -w", "-DA=1 -I \"\"", "-Ifolder -I -O0"] {
        ensure_refused(device.compile(&answering("", "1").option(flags)), &[&lacking("-I")])?;
    }
    device.set_options("-D");
    ensure_refused(device.prepare(add::kernel()), &[&lacking("-D")])?;
    device.set_options("-DEMPTY= -D");
    ensure_refused(device.compile(&answering("", "1")), &[&lacking("-D")])?;
    device.set_options("-DEMPTY=");
    let searches = answering("#if __has_include(\"absent.h\")\n#endif", "EMPTY A").include("");
    ensure!(answer(device, &searches.option("-D").option("A=4"))? == 4);
    Ok(())
}

#[kernel(option = "-O0", cuda_option = "--extra-device-vectorization", opencl_option = "-cl-no-signed-zeros")]
fn unoptimized(thread: Thread, x: &mut [u32]) {
    x[thread.index()] += 3;
}

#[kernel(option = "--no-such-flag")]
fn bad_flag(thread: Thread, x: &mut [u32]) {
    x[thread.index()] = 1;
}

/// The flag breaks the C that the body becomes.
#[kernel(option = "-Dvictim_=(")]
fn bad_body(thread: Thread, x: &mut [u32]) {
    let mut victim = x[thread.index()];
    victim += x[0];
    x[thread.index()] = victim;
}

fn options_of_a_rust_kernel(device: &Device) -> Result<()> {
    if needs_compiler(device).is_ok() {
        let facts: [&dyn ToString; 4] =
            [&"bad_flag", &"rejects the option `--no-such-flag`", &"#[kernel(option", &variable(device)];
        ensure_refused(device.prepare(bad_flag::kernel()), &facts)?;
        let lines = summary(&device.prepare(bad_body::kernel()))?;
        let shown = lines[1].contains(file!()) && lines[2].contains("victim_") && lines[3].ends_with('^');
        ensure!(shown, "{}", lines.join("\n"));
    }
    let (stream, mut x) = (device.stream()?, device.zeros::<u32>(4)?);
    stream.launch(4, unoptimized(&mut x))?;
    ensure_all(&stream.download(&x)?, 3)
}

fn options_of_a_device(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    device.prepare(add::kernel())?;
    device.set_options("--no-such-flag");
    ensure_refused(device.prepare(add::kernel()), &[&"--no-such-flag", &"Device::set_options"])?;
    device.set_options("-DA=4");
    device.prepare(add::kernel())?;
    ensure!(answer(device, &answering("", "A"))? == 4);
    Ok(())
}
