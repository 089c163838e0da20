//! Turns a source into a module: the compiler's flags, and the detours that some drivers need.

use super::{
    device::ClContext,
    globals,
    headers::Folder,
    mesa,
    module::{self, Stage, binary, load, unload},
    pocl, preamble,
};
use crate::{BackendError, BackendResult, CompileOptions, DeviceKind, ErrorKind, ModuleHandle, loaded::c_string};
use ocl::ffi;
use std::ffi::CStr;

const PTX_TRIAL: &str = r#"__kernel void trial(__global uint* out) { asm volatile("membar.gl;" ::: "memory"); }"#;

/// The shuffles that came with compute capability 7.0.
const SHUFFLE_TRIAL: &str = r#"__kernel void trial(__global uint* out) {
    uint lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(lane));
    out[0] = lane;
}"#;

/// The instructions that came with compute capability 8.0, which need a newer PTX than the driver may write.
const TENSOR_TRIAL: &str = r#"__kernel void trial(__global uint* out) {
    uint a = out[0], b = out[1];
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }"
        :: "r"(a), "l"(out), "r"(b));
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%0];" : "+r"(a));
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%0, %0, %0, %0}, {%1, %1}, {%0, %1};"
        : "+r"(a), "+r"(b));
    out[0] = a + b;
}"#;

const ARGUMENT_INFO: &str = "-cl-kernel-arg-info";
const MOST_REGISTERS: &str = "-cl-nv-maxrregcount";

/// Fast math never assumes finite values: tests for NaN must keep working.
pub(super) fn flags(context: &ClContext, options: &CompileOptions) -> Vec<String> {
    let mut flags = if options.raw {
        vec![ARGUMENT_INFO]
    } else if options.fast_math {
        vec!["-w", "-cl-mad-enable"]
    } else if !options.rough_division && context.device.f32_config() & ffi::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
        vec!["-w", "-cl-fp32-correctly-rounded-divide-sqrt"]
    } else {
        vec!["-w"]
    };
    flags.extend(options.flush_subnormals.then_some("-cl-denorms-are-zero"));
    flags.extend(options.device_fence.then(|| context.device.flag_for_device_fence()).flatten());
    // Oclgrind's optimizer can change the sign of a zero, and its simulator lacks the operations that may trap.
    let is_unoptimized = options.unoptimized || options.raw && context.device.is_oclgrind();
    flags.extend(is_unoptimized.then_some("-cl-opt-disable"));
    let quoted = |flag: &String| if flag.contains(' ') { format!("\"{flag}\"") } else { flag.clone() };
    let registers = options
        .most_registers
        .filter(|_| !options.flags.iter().any(|flag| flag.starts_with(MOST_REGISTERS)))
        .filter(|_| context.device.compute_capability().is_some())
        .map(|most| format!("{MOST_REGISTERS}={most}"));
    flags.into_iter().map(str::to_owned).chain(registers).chain(options.flags.iter().map(quoted)).collect()
}

/// The compiler is the driver's, but these drivers also take flags from the environment.
pub(super) fn compiler_identity() -> String {
    let variables =
        ["POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"];
    format!("{:?}", variables.map(std::env::var_os))
}

pub(super) fn compile(context: &ClContext, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
    let source = &(if options.raw { preamble::of(context, source, options) } else { String::new() } + source);
    if options.wgmma {
        return compile_with_wgmma(context, source, options);
    }
    let device = context.device;
    if options.raw && (device.is_mesas() || device.is_pocls()) {
        globals::refuse_if_lacking(options, |options| binary_of(context, source, options, Stage::Compiled))?;
    }
    let mended = if device.is_mesas() {
        // Linking has Mesa optimize what is yet to be mended, which can take minutes. But only that finds a missing function.
        let until = if options.raw { Stage::Linked } else { Stage::Compiled };
        mesa::mended(&binary_of(context, source, options, until)?, options.raw, device.branch_depth())?
    } else if options.raw && device.is_pocls() && device.kind()? == DeviceKind::Cpu {
        pocl::sound_binary(device, source, options, |source, options, until| {
            binary_of(context, source, options, until)
        })?
    } else {
        return compile_with_headers(context, source, options, Stage::Linked);
    };
    // SAFETY: the binary was just made for this device.
    unsafe { module::load_mended(context, mended) }
}

/// NVIDIA's driver assembles for sm_90, which lacks `wgmma`. But its binary is PTX text. So the instructions are built as
/// comments, and then brought back in a binary for sm_90a.
fn compile_with_wgmma(context: &ClContext, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
    let ptx = binary_of(context, &source.replace("\"wgmma.", "\"//wgmma."), options, Stage::Linked)?;
    let ptx = String::from_utf8_lossy(&ptx).replace("//wgmma.", "wgmma.");
    // SAFETY: the binary was just made for this device.
    unsafe { load(context, ptx.replacen(".target sm_90", ".target sm_90a", 1).as_bytes()) }
}

fn binary_of(context: &ClContext, source: &str, options: &CompileOptions, until: Stage) -> BackendResult<Vec<u8>> {
    let module = compile_with_headers(context, source, options, until)?;
    // SAFETY: the module was just made, and has no other user.
    unsafe {
        let bytes = binary(module);
        unload(module);
        bytes
    }
}

fn compile_with_headers(
    context: &ClContext,
    source: &str,
    options: &CompileOptions,
    until: Stage,
) -> BackendResult<ModuleHandle> {
    let text = c_string(source)?;
    if options.headers.is_empty() {
        return compile_text(context, &text, options, until);
    }
    let folder = Folder::new(source, &options.headers)?;
    compile_text(context, &c_string(&folder.source())?, options, until).map_err(|error| folder.unname(error))
}

fn compile_text(
    context: &ClContext,
    source: &CStr,
    options: &CompileOptions,
    until: Stage,
) -> BackendResult<ModuleHandle> {
    let mut flags = flags(context, options);
    match build_source(context, source, &flags, until) {
        // NVIDIA describes a kernel that has no parameters in PTX that its own assembler cannot parse.
        Err(error) if options.raw && error.kind() == ErrorKind::Compile && error.to_string().contains("ptxas") => {
            flags.retain(|flag| flag != ARGUMENT_INFO);
            build_source(context, source, &flags, until)
        }
        outcome => outcome,
    }
}

fn build_source(context: &ClContext, source: &CStr, flags: &[String], until: Stage) -> BackendResult<ModuleHandle> {
    let options = flags.join(" ");
    // PoCL reads the value from beyond the end.
    if let Some(flag @ ("-D" | "-I")) = options.split_whitespace().next_back() {
        return Err(BackendError::new(ErrorKind::Compile, format!("error: the option `{flag}` lacks its value")));
    }
    module::build(context, source, &c_string(&options)?, until)
}

/// The compute capability whose inline PTX the compiler takes. NVIDIA's does, but no extension says so.
pub(super) fn accepted_ptx(context: &ClContext, capability: u32) -> Option<u32> {
    // SAFETY: the module was just made, and has no other user.
    let builds = |trial| compile(context, trial, &CompileOptions::default()).map(|it| unsafe { unload(it) }).is_ok();
    let generations = [(80, TENSOR_TRIAL, u32::MAX), (70, SHUFFLE_TRIAL, 75), (0, PTX_TRIAL, 61)];
    let newest = generations.into_iter().find(|&(first, trial, _)| first <= capability && builds(trial));
    newest.map(|(.., last)| capability.min(last))
}
