//! Builds programs and finds their kernels.

use super::{
    device::ClContext,
    error::{call, create, log_failure},
    headers::Folder,
    launch::ClKernel,
    mesa, pocl, preamble,
    query::{self, query},
};
use crate::{
    BackendError, BackendResult, CompileOptions, ErrorKind, Function, FunctionHandle, ModuleHandle, loaded::c_string,
};
use ocl::ffi::{self, cl_program};
use parking_lot::Mutex;
use std::{
    ffi::{CStr, CString},
    ptr::{null, null_mut},
};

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

#[derive(Clone, Copy)]
enum Stage {
    Compiled,
    Linked,
}

struct ClProgram {
    program: cl_program,
    options: CString,
    /// Boxes that function handles point to.
    kernels: Mutex<Vec<*mut ClKernel>>,
}

impl ClProgram {
    /// # Safety
    ///
    /// The program is live and belongs to the context, and this takes it over.
    unsafe fn build(
        context: &ClContext,
        program: cl_program,
        options: &CStr,
        until: Stage,
    ) -> BackendResult<ModuleHandle> {
        let module = Self { program, options: options.to_owned(), kernels: Mutex::default() };
        let device = context.device.id;
        // SAFETY: the program is live. With no callback the build is over when the call returns.
        let outcome = unsafe {
            let options = options.as_ptr();
            match until {
                Stage::Compiled => {
                    call!(clCompileProgram(program, 1, &device, options, 0, null(), null(), None, null_mut()))
                }
                Stage::Linked => call!(clBuildProgram(program, 1, &device, options, None, null_mut())),
            }
        };
        match outcome {
            Ok(()) => Ok(ModuleHandle::from_ptr(Box::into_raw(Box::new(module)))),
            Err(error) if error.kind() != ErrorKind::Other => Err(error),
            Err(error) => {
                // SAFETY: the program is live.
                let log = unsafe { query!(clGetProgramBuildInfo(program, device, ffi::CL_PROGRAM_BUILD_LOG)) };
                let message = format!("{}\n{error}", query::text(log).unwrap_or_default());
                Err(BackendError::new(ErrorKind::Compile, message.trim_start()))
            }
        }
    }
}

impl Drop for ClProgram {
    fn drop(&mut self) {
        // SAFETY: the boxes and the program are ours, and these are their last uses.
        unsafe {
            self.kernels.get_mut().drain(..).for_each(|kernel| drop(Box::from_raw(kernel)));
            log_failure(call!(clReleaseProgram(self.program)));
        }
    }
}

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
    flags.extend(options.unoptimized.then_some("-cl-opt-disable"));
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
    let build = |source: &str, options: &CompileOptions| binary_of(context, source, options);
    let mended = if context.device.is_mesas() {
        mesa::mended(&build(source, options)?, options.raw, context.device.branch_depth())?
    } else if let Some(defects) = options.raw.then(|| pocl::Defects::of(context.device)).flatten() {
        defects.avoided(source, options, build)?
    } else {
        return compile_with_headers(context, source, options);
    };
    // SAFETY: the binary was just made for this device.
    unsafe { load(context, &mended) }
}

/// NVIDIA's driver assembles for sm_90, which lacks `wgmma`. But its binary is PTX text. So the instructions are built as
/// comments, and then brought back in a binary for sm_90a.
fn compile_with_wgmma(context: &ClContext, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
    let ptx = binary_of(context, &source.replace("\"wgmma.", "\"//wgmma."), options)?;
    let ptx = String::from_utf8_lossy(&ptx).replace("//wgmma.", "wgmma.");
    // SAFETY: the binary was just made for this device.
    unsafe { load(context, ptx.replacen(".target sm_90", ".target sm_90a", 1).as_bytes()) }
}

fn binary_of(context: &ClContext, source: &str, options: &CompileOptions) -> BackendResult<Vec<u8>> {
    let module = compile_with_headers(context, source, options)?;
    // SAFETY: the module was just made, and has no other user.
    unsafe {
        let bytes = binary(module);
        unload(module);
        bytes
    }
}

fn compile_with_headers(context: &ClContext, source: &str, options: &CompileOptions) -> BackendResult<ModuleHandle> {
    let text = c_string(source)?;
    if options.headers.is_empty() {
        return compile_text(context, &text, options);
    }
    let folder = Folder::new(source, &options.headers)?;
    compile_text(context, &c_string(&folder.source())?, options).map_err(|error| folder.unname(error))
}

fn compile_text(context: &ClContext, source: &CStr, options: &CompileOptions) -> BackendResult<ModuleHandle> {
    let mut flags = flags(context, options);
    // Linking has Mesa optimize what is yet to be mended, which can take minutes. But only that finds a missing function.
    let until = if context.device.is_mesas() && !options.raw { Stage::Compiled } else { Stage::Linked };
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
    let options = c_string(&options)?;
    // SAFETY: there is one string, which ends in zero and is copied at once.
    unsafe {
        let program = create!(clCreateProgramWithSource(context.raw, 1, &source.as_ptr(), null()))?;
        ClProgram::build(context, program, &options, until)
    }
}

/// The compute capability whose inline PTX the compiler takes. NVIDIA's does, but no extension says so.
pub(super) fn accepted_ptx(context: &ClContext, capability: u32) -> Option<u32> {
    // SAFETY: the module was just made, and has no other user.
    let builds = |trial| compile(context, trial, &CompileOptions::default()).map(|it| unsafe { unload(it) }).is_ok();
    let generations = [(80, TENSOR_TRIAL, u32::MAX), (70, SHUFFLE_TRIAL, 75), (0, PTX_TRIAL, 61)];
    let newest = generations.into_iter().find(|&(first, trial, _)| first <= capability && builds(trial));
    newest.map(|(.., last)| capability.min(last))
}

/// # Safety
///
/// The bytes came from [`binary`] on such a device.
pub(super) unsafe fn load(context: &ClContext, binary: &[u8]) -> BackendResult<ModuleHandle> {
    let options = CStr::from_bytes_until_nul(binary);
    let options = options.map_err(|_| BackendError::new(ErrorKind::Other, "the binary lacks its build options"))?;
    let binary = &binary[options.count_bytes() + 1..];
    let (device, len, bytes) = (context.device.id, binary.len(), binary.as_ptr());
    // SAFETY: there is one device and one binary, which is copied at once.
    unsafe {
        let program = create!(clCreateProgramWithBinary(context.raw, 1, &device, &len, &bytes, null_mut()))?;
        ClProgram::build(context, program, options, Stage::Linked)
    }
}

/// The build options, a zero, and the driver's bytes. Those alone do not hold the effect of every option: PoCL's forget
/// `-cl-denorms-are-zero`.
///
/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn binary(module: ModuleHandle) -> BackendResult<Vec<u8>> {
    // SAFETY: the module is loaded. Its program has one device, so one size and one destination.
    unsafe {
        let ClProgram { program, ref options, .. } = *module.as_ptr::<ClProgram>();
        let mut bytes = vec![0_u8; query::value(query!(clGetProgramInfo(program, ffi::CL_PROGRAM_BINARY_SIZES)))?];
        let mut destinations = [bytes.as_mut_ptr()];
        let (room, list) = (size_of_val(&destinations), destinations.as_mut_ptr().cast());
        call!(clGetProgramInfo(program, ffi::CL_PROGRAM_BINARIES, room, list, null_mut()))?;
        Ok([options.as_bytes_with_nul(), &bytes].concat())
    }
}

/// # Safety
///
/// The module is loaded, and belongs to the context.
pub(super) unsafe fn function(context: &ClContext, module: ModuleHandle, name: &str) -> BackendResult<Function> {
    let (name, device) = (c_string(name)?, context.device.id);
    // SAFETY: the handle is the box made in `build`, and the new kernel object has no other owner.
    unsafe {
        let module = &*module.as_ptr::<ClProgram>();
        let kernel = ClKernel::new(create!(clCreateKernel(module.program, name.as_ptr()))?);
        let threads =
            query::value(query!(clGetKernelWorkGroupInfo(kernel.raw, device, ffi::CL_KERNEL_WORK_GROUP_SIZE)))?;
        let kernel = Box::into_raw(Box::new(kernel));
        module.kernels.lock().push(kernel);
        Ok(Function::new(FunctionHandle::from_ptr(kernel), threads))
    }
}

/// # Safety
///
/// The module is loaded.
pub(super) unsafe fn program(module: ModuleHandle) -> cl_program {
    // SAFETY: the handle is the box made in `build`.
    unsafe { (*module.as_ptr::<ClProgram>()).program }
}

/// # Safety
///
/// The module is loaded, and is not used again.
pub(super) unsafe fn unload(module: ModuleHandle) {
    // SAFETY: the handle is the box made in `build`.
    drop(unsafe { Box::from_raw(module.as_ptr::<ClProgram>()) });
}
