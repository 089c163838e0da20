//! Headers give what a C preprocessor gives, however they include each other.

use super::{answer, answering, needs_compiler};
use crate::support::checks::{ensure_all, ensure_refused};
use crate::support::child::in_child_on;
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use std::fs;

cases![
    a_header_includes_itself,
    headers_include_each_other,
    a_cycle_without_a_guard_is_an_error,
    each_guarded_header_includes_all_before_it,
    a_header_that_was_skipped_is_read_when_it_is_reached,
    a_macro_names_a_header_in_memory,
    an_error_in_a_guarded_header_has_its_line,
    nothing_is_left_in_the_temporary_folder,
];

/// The tests run without a GPU too, so the compiler checks the value as well.
fn ensure_value(device: &Device, before: &str, headers: &[(&str, &str)], value: i32) -> Result<()> {
    let source = answering(&format!("{before}\ntypedef char right[(VALUE) == {value} ? 1 : -1];"), "VALUE");
    let source = headers.iter().fold(source, |source, (name, text)| source.header(*name, *text));
    ensure_all(&[answer(device, &source)?], value)
}

fn a_header_includes_itself(device: &Device) -> Result<()> {
    let header = "#ifndef STEP\n#define STEP 1\n#include \"h.h\"\n#undef STEP\n#define STEP 10\n#include __FILE__\n\
        #else\n+ STEP\n#endif\n";
    ensure_value(device, "enum { VALUE = 0\n#include \"h.h\"\n};", &[("h.h", header)], 11)
}

fn headers_include_each_other(device: &Device) -> Result<()> {
    let headers =
        [("a.h", "+ 1\n#ifndef AGAIN\n#include \"b.h\"\n#endif"), ("b.h", "#define AGAIN\n+ 10\n#include \"a.h\"")];
    ensure_value(device, "enum { VALUE = 0\n#include \"a.h\"\n};", &headers, 12)
}

fn a_cycle_without_a_guard_is_an_error(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let both = "#include \"a.h\"\n#include \"b.h\"\n";
    let source = answering(both, "1").header("a.h", both).header("b.h", both);
    ensure_refused(device.compile(&source), &[&"a.h", &"includes itself"])
}

fn each_guarded_header_includes_all_before_it(device: &Device) -> Result<()> {
    const COUNT: usize = 200;
    needs_compiler(device)?;
    let guards: [fn(usize, String) -> String; 3] = [
        |_, text| format!("#pragma once\n{text}"),
        |n, text| format!("// A header.\n#ifndef H{n}\n#define H{n}\n{text}#endif // H{n}\n"),
        |n, text| format!("#if !defined(H{n})\n#define H{n}\n#if WANTED\n{text}#endif\n#endif"),
    ];
    let kernels = guards.map(|guard| {
        let mut source = answering(&format!("#include \"h{}.h\"", COUNT - 1), "A0 + A199").define("WANTED", 1);
        for n in 0..COUNT {
            let earlier: String = (0..n).map(|earlier| format!("#include \"h{earlier}.h\"\n")).collect();
            source = source.header(format!("h{n}.h"), guard(n, format!("{earlier}enum {{ A{n} = {n} + 1 }};\n")));
        }
        device.compile(&source).map(|_| source)
    });
    let sources = kernels.into_iter().collect::<Result<Vec<_>, _>>()?;
    ensure_all(&[answer(device, &sources[2])?], 201)
}

fn a_header_that_was_skipped_is_read_when_it_is_reached(device: &Device) -> Result<()> {
    let headers =
        [("a.h", "#pragma once\nenum { A = 1 };"), ("b.h", "#ifndef B_H\n#define B_H\nenum { B = 2 };\n#endif")];
    let both = "#include \"a.h\"\n#include \"b.h\"\n";
    ensure_value(device, &format!("#ifdef NEVER\n{both}#endif\n{both}{both}#define VALUE A + B"), &headers, 3)
}

fn a_macro_names_a_header_in_memory(device: &Device) -> Result<()> {
    let headers = [("lib/a.h", "#pragma once\nenum { A = 1 };"), ("b.h", "#define B 2"), ("lib", ""), ("../c.h", "")];
    let before = "#define FIRST \"lib/a.h\"\n#include FIRST\n#include \"lib/a.h\"\n\
        #define SECOND \"b.h\"\n#include SECOND\n#define VALUE A + B";
    ensure_value(device, before, &headers, 3)
}

fn an_error_in_a_guarded_header_has_its_line(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let header =
        "/* Two\n lines. */\n#ifndef A_H\n#define A_H\n#include \"b.h\"\nHELPER int a() { return unheard_of; }\n#endif";
    let source = answering("#include \"lib/a.h\"", "1").header("lib/a.h", header).header("b.h", "\n\n");
    ensure_refused(device.compile(&source), &[&"lib/a.h:6", &"return unheard_of"])
}

fn nothing_is_left_in_the_temporary_folder(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let folder = tempfile::Builder::new().prefix("with space").tempdir()?;
    let variables = [("TMPDIR", folder.path().as_os_str()), ("AMBIDEX_CACHE", "off".as_ref())];
    let compile = || {
        // With Ambidex's cache off, only the driver's own could give the first value twice.
        for value in [1, 2] {
            let source = answering("#include \"a.h\"", "A").header("a.h", format!("#define A {value}"));
            ensure_all(&[answer(device, &source)?], value)?;
        }
        ensure_refused(device.compile(&answering("", "misspelt")), &[&"misspelt"])
    };
    // A child finds its device by name, and the one that only compiles has none.
    Device::open(device.info().id())?;
    in_child_on(device, "raw::includes::nothing_is_left_in_the_temporary_folder", &variables, compile)?;
    let left: Vec<_> = fs::read_dir(&folder)?.flatten().map(|file| file.file_name()).collect();
    ensure!(!left.iter().any(|name| name.to_string_lossy().starts_with("ambidex")), "{left:?}");
    Ok(())
}
