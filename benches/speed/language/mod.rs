//! What safe kernels cost over hand-written C with the same arithmetic and no checks.

mod histogram;
pub mod nbody;
pub mod stencil;
pub mod triad;

pub use triad::on_host;

use crate::raw::{self, Lane::Main};
use crate::{Bench, timing::Times};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use bytemuck::Pod;

pub const FIGURES: &[crate::Figure] =
    &[("triad", triad::time), ("stencil", stencil::time), ("nbody", nbody::time), ("histogram", histogram::time)];

/// One text for both dialects, after a few macros that hide their spelling.
macro_rules! c_kernel {
    ($entry:literal, $text:literal) => {
        $crate::raw::Source {
            entry: $entry,
            cuda: concat!(
                "#define KERNEL extern \"C\" __global__ void\n#define GLOBAL\n#define SHARED __shared__\n",
                "#define RESTRICT __restrict__\n#define BARRIER __syncthreads()\n#define LOCAL_X threadIdx.x\n",
                "#define X (blockIdx.x * blockDim.x + threadIdx.x)\n#define Y (blockIdx.y * blockDim.y + threadIdx.y)\n",
                "#define THREADS (gridDim.x * blockDim.x)\n#define atomic_add atomicAdd\n",
                $text
            ),
            opencl: concat!(
                "#pragma OPENCL FP_CONTRACT OFF\n#define KERNEL __kernel void\n#define GLOBAL __global\n",
                "#define SHARED __local\n#define RESTRICT restrict\n#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n",
                "#define LOCAL_X get_local_id(0)\n#define X get_global_id(0)\n#define Y get_global_id(1)\n",
                "#define THREADS get_global_size(0)\n#define sqrtf sqrt\n#define fmaf fma\n",
                "#define expf exp\n#define logf log\n#define erff erf\n",
                $text
            ),
        }
    };
}
pub(crate) use c_kernel;

/// Floats from 0 to 1.
pub fn random_floats(len: usize) -> Vec<f32> {
    crate::random_words(len).into_iter().map(|word| (word >> 8) as f32 / (1 << 24) as f32).collect()
}

/// A hand-written kernel whose first argument is its output.
pub struct Baseline<'a> {
    pub source: raw::Source,
    pub groups: [usize; 3],
    pub group_size: [usize; 3],
    pub inputs: &'a [&'a [u8]],
}

/// As [`time_both`]. The two outputs must have the same bits, and pass `is_right`.
pub fn compare<T: Element + Pod>(
    bench: &Bench,
    sizes: (usize, usize),
    ours: impl FnMut(&Stream, &mut Buffer<T>) -> ambidex::Result<()>,
    baseline: &Baseline,
    is_right: impl Fn(&[T]) -> bool,
) -> Result<Times> {
    let (times, ours, theirs) = time_both(bench, sizes, ours, baseline)?;
    ensure!(is_right(&ours), "the results are wrong");
    ensure!(bytemuck::cast_slice::<T, u8>(&ours) == bytemuck::cast_slice::<T, u8>(&theirs), "the two sides differ");
    Ok(times)
}

/// Times `launches` launches of each side into a zeroed output of `len`, and gives our output and the baseline's.
pub fn time_both<T: Element + Pod>(
    bench: &Bench,
    (len, launches): (usize, usize),
    mut ours: impl FnMut(&Stream, &mut Buffer<T>) -> ambidex::Result<()>,
    baseline: &Baseline,
) -> Result<(Times, Vec<T>, Vec<T>)> {
    let (stream, kernel) = (bench.device.stream()?, bench.raw.kernel(&baseline.source)?);
    let (mut out, raw_out) = (bench.device.zeros::<T>(len)?, bench.raw.zeros::<T>(len)?);
    let arguments = [&[raw_out.argument()], baseline.inputs].concat();
    let times = bench.alternate(
        |turn| {
            stream.fill(&mut out, T::zeroed())?;
            stream.synchronize()?;
            turn.time(launches, || {
                (0..launches).try_for_each(|_| ours(&stream, &mut out))?;
                Ok(stream.synchronize()?)
            })
        },
        |turn| {
            raw_out.clear()?;
            bench.raw.synchronize(Main)?;
            turn.time(launches, || {
                for _ in 0..launches {
                    // SAFETY: each figure gives its kernel the arguments and the grid that it is written for.
                    unsafe { bench.raw.launch(Main, kernel, baseline.groups, baseline.group_size, &arguments)? };
                }
                bench.raw.synchronize(Main)
            })
        },
    )?;
    Ok((times, stream.download(&out)?, raw_out.to_vec()?))
}
