//! Host code in CUDA C is passed over, but never so that device code means something else than it does to nvcc.

use super::is_cuda;
use crate::support::{checks::ensure_refused, harness::Skip};
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use std::{env, path::PathBuf};

cases![
    a_call_of_a_host_overload_is_an_error,
    a_template_instance_calls_a_host_overload,
    a_host_overload_that_is_not_called_is_passed_over,
    the_toolkits_host_headers_are_passed_over,
    the_toolkits_namespaces_can_be_used,
];

const F: &str = "__device__ int f(float) { return 1; }";

/// The declarations are on line 1 and the statements on line 2. An `F` among the former is a device function.
fn program(device: &Device, declarations: &str, statements: &str) -> Result<Source> {
    ensure!(is_cuda(device), Skip("it takes no CUDA C".into()));
    let declarations = declarations.replace("F;", F);
    Ok(Source::new().cuda(format!("{declarations}\n__global__ void k(int* x) {{ {statements} }}\nint main() {{}}")))
}

fn a_call_of_a_host_overload_is_an_error(device: &Device) -> Result<()> {
    let call = "*x = f(1);";
    let programs = [
        ("F; int f(int) { return 2; }", call),
        ("int f(int); F; int f(int) { return 2; }", call),
        ("F; static inline __host__ int f(int) { return 2; }", call),
        ("F; extern \"C\" int f(int);", call),
        ("F; int f(int) = delete;", call),
        ("F; auto f(int) -> int { return 2; }", call),
        ("F; template <class T> T f(T a) { return a; }", call),
        ("template <class T> __device__ T f(T a) { return a; } template <> int f<int>(int) { return 2; }", call),
        ("F; typedef int Index; int f(Index) { return 2; }", call),
        ("F; int f(int32_t) { return 2; }", call),
        ("F; int f(ssize_t) { return 2; }", "*x = f(1L);"),
        ("F; int f(long) { return 2; }", call),
        ("F; std::string f(int, FILE* log = stderr) { return {}; }", call),
        ("F; int f(FILE* in) { return 3; } int f(const std::vector<int>&); int f(int) { return 2; }", call),
        ("F; namespace n { struct A { __device__ operator float() { return 0; } }; int f(A); }", "*x = f(n::A());"),
        ("int abs(bool) { return 2; }", "*x = abs(true);"),
        ("struct S { F; int f(int) { return 2; } };", "*x = S().f(1);"),
        ("struct B { F; }; struct S : B { int f(float) const { return 2; } };", "*x = S().f(1);"),
        ("template <class T> struct S { F; int f(T) { return 2; } };", "*x = S<int>().f(1);"),
        ("struct S { __device__ int operator()(float) { return 1; } int operator()(int) { return 2; } };", "S()(1);"),
        ("struct S { __device__ operator float() { return 1; } operator int() { return 2; } };", "*x = S();"),
        ("enum E { A }; int operator+(E, E) { return 2; }", "*x = A + A;"),
        ("enum E { A }; bool operator==(E, E) { return false; }", "*x = A == A;"),
        ("struct S { int n; S& operator=(const S&) { return *this; } };", "S a{1}, b{2}; a = b;"),
        ("struct S { int n; __device__ S(float) : n(1) {} S(int) : n{2} {} };", "*x = S(1).n;"),
        ("struct S { int a, b; S(int b, int a) : a(a), b(b) {} };", "S s{1, 2}; *x = s.a;"),
        ("struct S { int n; S(int n = 2) : n(n) {} };", "S s; *x = s.n;"),
        ("struct S { int n; S() : n() {} };", "S s; *x = s.n;"),
        ("struct S { int n; S(const S&) : n(2) {} }; struct O { S s; };", "O o = *(O*)x; *x = o.s.n;"),
        ("struct S { int* n; ~S() { *n = 2; } };", "S s{x};"),
    ];
    for (declarations, statements) in programs {
        let result = device.compile(&program(device, declarations, statements)?.option("-w"));
        ensure_refused(result, &[&"<source>:2", &statements]).context(declarations)?;
    }
    let result = device.compile(&program(device, "F; int f(int) { return 2; }", call)?);
    ensure_refused(result, &[&"f(int)", &"__device__", &"host function"])
}

fn a_template_instance_calls_a_host_overload(device: &Device) -> Result<()> {
    let declarations = "F; int f(int) { return 2; } template <class T> __global__ void each(T* x) { *x = f(*x); }";
    let module = device.compile(&program(device, declarations, "")?)?;
    ensure!(module.kernel("each<float>")?.name() == "each<float>");
    ensure_refused(module.kernel("each<int>"), &[&"<source>:1", &"f(int)", &"host function"])
}

fn a_host_overload_that_is_not_called_is_passed_over(device: &Device) -> Result<()> {
    let call = "*x = f(1);";
    let programs = [
        ("F; int f(int); int f(int) { return 2; }", "*x = f(1.0f);"),
        ("F; int f(FILE* in); int f(const std::vector<int>& all) { return 2; } int f(std::string);", call),
        ("F; struct Big { std::string name; }; int f(const Big&) { return 2; }", call),
        ("int f(float); F;", call),
        ("F; namespace other { int f(int) { return 2; } }", call),
        (
            "extern \"C\" double sqrt(double); template <class T> T max(T a, T) { return a; }",
            "*x = max(*x, 1) + sqrt(2.0);",
        ),
        ("struct S { int n; S() {} S(int n) : n(n) {} ~S() {} };", "__shared__ S s; s.n = 1; *x = s.n;"),
        ("struct S { int n; S(const S&) { puts(0); } ~S() { puts(0); } }; __global__ void by_value(S) {}", ""),
        ("struct S { int n; __host__ void load(); }; std::ostream& operator<<(std::ostream&, S);", "*x = S{1}.n << 1;"),
        ("F; std::vector<int> x(3);", call),
    ];
    for (declarations, statements) in programs {
        device.compile(&program(device, declarations, statements)?).context(declarations)?.kernel("k")?;
    }
    Ok(())
}

/// The toolkit's include folder. One that `AMBIDEX_TEST_CUDA_INCLUDE` names is taken on trust, so that no case skips.
fn toolkit() -> Result<PathBuf> {
    let roots = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(env::var_os).chain(["/usr/local/cuda".into()]);
    let is_whole =
        |folder: &PathBuf| ["cuda_profiler_api.h", "crt/mma.h"].iter().all(|name| folder.join(name).is_file());
    let usual = roots.map(|root| PathBuf::from(root).join("include")).find(is_whole);
    let found = env::var_os("AMBIDEX_TEST_CUDA_INCLUDE").map(PathBuf::from).or(usual);
    Ok(found.ok_or_else(|| Skip("it needs the toolkit's headers (AMBIDEX_TEST_CUDA_INCLUDE)".into()))?)
}

fn the_toolkits_host_headers_are_passed_over(device: &Device) -> Result<()> {
    let includes = "#include <cuda_profiler_api.h>\n#include <cuda_runtime.h>\n#include <cuda.h>\n\
        void run() { cudaProfilerStart(); }";
    device.compile(&program(device, includes, "*x = cudaSuccess;")?.include(toolkit()?))?.kernel("k")?;
    let result = device.compile(&program(device, includes, "cudaProfilerStop();")?.include(toolkit()?));
    ensure_refused(result, &[&"cudaProfilerStop"])
}

fn the_toolkits_namespaces_can_be_used(device: &Device) -> Result<()> {
    let usings = [
        ("using namespace nvcuda;", "wmma::"),
        ("using namespace nvcuda::wmma;", ""),
        ("using namespace nvcuda; using namespace wmma;", ""),
        ("namespace w = nvcuda::wmma;", "w::"),
    ];
    for (using, path) in usings {
        // These name namespaces of headers that are left out.
        let before = "#include <mma.h>\n#include <chrono>\n\
            using namespace std; using namespace chrono; using namespace std::experimental;";
        let statements = format!("{path}fragment<{path}accumulator, 16, 16, 16, float> c; *x = c.num_elements;");
        let source = program(device, &format!("{before} {using}"), &statements)?.include(toolkit()?);
        device.compile(&source.include(toolkit()?.join("cccl"))).context(using)?.kernel("k")?;
    }
    Ok(())
}
