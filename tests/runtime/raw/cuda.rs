//! What only CUDA C has: C++, and host code in the same file.

use super::is_cuda;
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::harness::Skip;
use crate::support::slow::slow_streams;
use ambidex::prelude::*;
use anyhow::Result;

cases![
    a_program_for_nvcc_runs_unedited,
    template_instances,
    what_the_systems_headers_give,
    variables_are_written_in_order,
    names_that_are_not_one_kernel,
    an_error_among_host_code;
    no_device: nvrtc_takes_every_source_without_a_gpu,
];

const PROGRAM: &str = include_str!("program.cu");
const TIMING: &str =
    "#include <time.h>\nstatic inline double now() { struct timeval t; gettimeofday(&t, 0); return t.tv_sec; }";

fn compile(device: &Device, text: &str) -> Result<ambidex::Result<Module>> {
    if !is_cuda(device) {
        return Err(Skip("it takes no CUDA C".into()).into());
    }
    Ok(device.compile(&Source::new().cuda(text).header("timing.h", TIMING)))
}

fn a_program_for_nvcc_runs_unedited(device: &Device) -> Result<()> {
    let (module, stream) = (compile(device, PROGRAM)??, device.stream()?);
    let [count_call, answer, warp_sums] = ["count_call", "answer", "ops::warp_sums"].map(|name| module.kernel(name));
    let (count_call, answer, warp_sums) = (count_call?, answer?, warp_sums?);
    let (mut out, mut data) = (device.zeros::<i32>(1)?, stream.upload(&[[1.0_f32; 32], [2.0; 32]].concat())?);
    // SAFETY: each kernel has one element for each thread.
    unsafe {
        stream.launch_raw(1, &count_call, ())?;
        stream.launch_raw(1, &answer, (&mut out,))?;
        stream.launch_raw(Grid::groups(1, 64), &warp_sums, (&mut data,))?;
    }
    ensure_all(&stream.download(&out)?, 6)?;
    ensure_same(&stream.download(&data)?, &[[32.0; 32], [64.0; 32]].concat())
}

fn what_the_systems_headers_give(device: &Device) -> Result<()> {
    let text = r#"#include <cuda.h>
        #include <math.h>
        #define BYTES(n, call) static_assert(sizeof(call) == n, #call);
        #define UNARY(name) BYTES(4, name(*x)) BYTES(8, name(n))
        #define BINARY(name) BYTES(4, name(*x, *x)) BYTES(8, name(*x, 0.5)) BYTES(8, std::name(n, n))
        struct Pair { uint8_t a; float b; };
        __global__ void k(float* x, int n) {
            static_assert(CUDA_VERSION >= 11020 && offsetof(Pair, b) == 4, "");
            UNARY(acos) UNARY(asin) UNARY(atan) UNARY(ceil) UNARY(cos) UNARY(exp) UNARY(exp2) UNARY(fabs) UNARY(floor)
            UNARY(log) UNARY(log10) UNARY(log2) UNARY(round) UNARY(sin) UNARY(std::sqrt) UNARY(tan) UNARY(tanh)
            BINARY(atan2) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(pow) BYTES(4, pow(*x, n))
            *x = sqrt(n) + fmax(*x, 0.5) + pow(*x, 2);
        }"#;
    let (kernel, stream) = (compile(device, text)??.kernel("k")?, device.stream()?);
    let mut x = device.zeros::<f32>(1)?;
    // SAFETY: the kernel uses one float.
    unsafe { stream.launch_raw(1, &kernel, (&mut x, 16)) }?;
    ensure_all(&stream.download(&x)?, 4.5)
}

fn template_instances(device: &Device) -> Result<()> {
    let (module, stream) = (compile(device, PROGRAM)??, device.stream()?);
    let (floats, integers) = (module.kernel("ops::reduce<float, 256>")?, module.kernel("::ops::reduce< long long >")?);
    let (x, y) = (stream.upload(&[0.5_f32; 256])?, stream.upload(&[3_i64; 64])?);
    let (mut float, mut integer) = (device.zeros::<f32>(1)?, device.zeros::<i64>(1)?);
    // SAFETY: each thread has one element of the input and of shared memory.
    unsafe {
        stream.launch_raw(Grid::groups(1, 256), &floats, (&x, &mut float, [0, 200], Local::<f32>::new(256)))?;
        stream.launch_raw(Grid::groups(1, 64), &integers, (Local::<i64>::new(64), &y, &mut integer, [4, 60]))?;
        ensure_refused(stream.launch_raw(1, &floats, (&x, &mut float, 0)), &[&"range", &8, &4])?;
    }
    ensure_all(&stream.download(&float)?, 100.0)?;
    ensure_all(&stream.download(&integer)?, 180)
}

fn variables_are_written_in_order(device: &Device) -> Result<()> {
    let text = "static __constant__ unsigned table[4]; namespace ns { __device__ unsigned base; }
        __global__ void look_up(unsigned* out) { out[threadIdx.x] = ns::base + table[threadIdx.x]; }";
    let kernel = compile(device, text)??.kernel("look_up")?;
    let [first, second] = slow_streams(device)?;
    let (mut table, mut out) = (device.zeros::<u32>(4)?, device.zeros::<u32>(4)?);
    let (base, later) = (first.upload(&[10_u32])?, first.upload(&[9_u32; 4])?);

    first.write_slowly(&mut table, 5)?;
    first.copy_to_variable(&table, &kernel, "table")?;
    second.copy_to_variable(&base, &kernel, "ns::base")?;
    second.stall()?;
    // SAFETY: each thread has one element of the table and of the output.
    unsafe { second.launch_raw(4, &kernel, (&mut out,)) }?;
    first.copy_to_variable(&later, &kernel, "table")?;
    ensure_all(&second.download(&out)?, 15)?;

    ensure_refused(first.copy_to_variable(&table, &kernel, "ns::base"), &[&"ns::base", &4, &16])?;
    ensure_refused(first.copy_to_variable(&table, &kernel, "tabel"), &[&"tabel", &"look_up"])
}

fn names_that_are_not_one_kernel(device: &Device) -> Result<()> {
    let module = compile(device, PROGRAM)??;
    ensure_refused(module.kernel("overloaded"), &[&"_Z10overloadedPi", &"_Z10overloadedPf"])?;
    module.kernel("_Z10overloadedPf")?;
    ensure_refused(module.kernel("ops::reduce"), &[&"reduce<...>", &"ops::warp_sums"])?;
    ensure_refused(module.kernel("main"), &[&"count_call"])?;
    ensure_refused(module.kernel("ops::reduce<flaot>"), &[&"ops::reduce<flaot>", &"undefined"])
}

fn an_error_among_host_code(device: &Device) -> Result<()> {
    let line = PROGRAM.lines().position(|line| line.contains("calls += 1")).unwrap_or(0) + 1;
    let misspelt = compile(device, &PROGRAM.replace("calls += 1", "cals += 1"))?;
    ensure_refused(misspelt, &[&format!("<source>:{line}"), &"cals += 1", &"sys/time.h"])?;
    // What is declared for nvcc's sake must not take the blame.
    let clash = "typedef int uint;\n__global__ void k(uint* x) { *x = misspelt; }";
    ensure_refused(compile(device, clash)?, &[&"<source>:2", &"misspelt"])?;
    // A constructor that lacks `__device__` must not be skipped in silence.
    let unmarked = "struct Sum { int n; Sum() : n(1) {} };\n__global__ void k(int* x) { Sum sum; *x = sum.n; }";
    ensure_refused(compile(device, unmarked)?, &[&"<source>:2", &"Sum"])?;
    ensure_refused(compile(device, "int not_device_code() { return misspelt; }")?, &[&"<source>:1"])
}

/// Each case runs as far as its first launch.
#[cfg(feature = "cuda")]
fn nvrtc_takes_every_source_without_a_gpu() -> Result<()> {
    use crate::support::{harness::on_device, offline};
    let modules = [
        CASES,
        super::launches::CASES,
        super::arguments::CASES,
        super::sources::CASES,
        super::includes::CASES,
        super::host_code::CASES,
        crate::compile_errors::CASES,
    ];
    let mut failures = Vec::new();
    for (name, body) in modules.into_iter().flat_map(on_device) {
        let failure = body(&Device::from_backend(offline::open()?)?).err().filter(|error| !error.is::<Skip>());
        let failure = failure.map(|error| format!("{name}: {error:#}"));
        // A spy needs a device that can be opened again.
        failures
            .extend(failure.filter(|error| !error.contains(offline::REFUSAL) && !error.contains("cannot open device")));
    }
    anyhow::ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

#[cfg(not(feature = "cuda"))]
fn nvrtc_takes_every_source_without_a_gpu() -> Result<()> {
    Err(Skip("built without the feature `cuda`".into()).into())
}
