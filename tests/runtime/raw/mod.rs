//! Kernels written in C.

pub mod arguments;
pub mod choices;
pub mod compilers;
pub mod cuda;
pub mod host_code;
pub mod includes;
pub mod launches;
pub mod sources;

use crate::support::harness::Skip;
use ambidex::{backend::KernelForm, prelude::*};
use anyhow::Result;

const INCLUDE: &str = "#include \"dialect.h\"\n";
const DIALECT: &str = r#"
#ifdef __CUDACC__
#define KERNEL __global__ void
#define HELPER __device__
#define GLOBAL
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#else
#define KERNEL __kernel void
#define HELPER
#define GLOBAL __global
#define INDEX get_global_id(0)
#endif
"#;

/// One text for both APIs, with `KERNEL`, `HELPER`, `GLOBAL` and `INDEX` for what differs. It starts on line 2.
pub fn portable(text: &str) -> Source {
    let text = format!("{INCLUDE}{text}");
    Source::new().cuda(&text).opencl(&text).header("dialect.h", DIALECT)
}

pub fn is_cuda(device: &Device) -> bool {
    device.info().form() == KernelForm::CudaC
}

pub fn needs_compiler(device: &Device) -> Result<()> {
    if device.info().form() == KernelForm::Native { Err(Skip("it has no C compiler".into()).into()) } else { Ok(()) }
}

pub fn kernel_of(device: &Device, source: &Source, name: &str) -> Result<RawKernel> {
    needs_compiler(device)?;
    Ok(device.compile(source)?.kernel(name)?)
}

/// A source whose one kernel, `answer`, stores the expression.
pub fn answering(before: &str, expression: &str) -> Source {
    portable(&format!("{before}\nKERNEL answer(GLOBAL int* out) {{ *out = {expression}; }}"))
}

/// What the kernel `answer(int*)` stores.
pub fn answer(device: &Device, source: &Source) -> Result<i32> {
    let kernel = kernel_of(device, source, "answer")?;
    let (stream, mut out) = (device.stream()?, device.zeros::<i32>(1)?);
    // SAFETY: the kernel writes one `int`.
    unsafe { stream.launch_raw(1, &kernel, (&mut out,)) }?;
    Ok(stream.download(&out)?[0])
}
