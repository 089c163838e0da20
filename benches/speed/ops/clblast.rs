//! Our `f32` product beside CLBlast's, on a CPU's OpenCL.

use super::{Problem, Product, sides};
use crate::raw::{Lane::Main, Memory};
use crate::timing::{Times, Turn};
use crate::{Bench, Skipped};
use ambidex::DeviceKind;
use anyhow::{Context, Result, ensure};
use libloading::Library;
use std::ffi::{c_int, c_void};
use std::{mem::ManuallyDrop, ptr::null_mut};

pub const FIGURES: &[crate::Figure] = &[("matmul_clblast", time)];

const SIDE: usize = 1024;
const ROW_MAJOR: c_int = 101;
const NO_TRANSPOSE: c_int = 111;

type Queue = *mut c_void;

/// `CLBlastSGemmTempBufferSize`: layout and transposes; m, n and k; each matrix's offset and stride; queue and result.
#[rustfmt::skip]
type ScratchSize = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    usize, usize, usize, usize, usize, usize,
    &mut Queue, &mut usize,
) -> c_int;

/// `CLBlastSgemmWithTempBuffer`: likewise, with alpha, beta and the matrices' memory; then queue, event and scratch.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    f32, Memory, usize, usize, Memory, usize, usize, f32, Memory, usize, usize,
    &mut Queue, *mut c_void, Memory,
) -> c_int;

fn time(bench: &Bench) -> Result<Times> {
    let info = bench.device.info();
    ensure!(info.kind() == DeviceKind::Cpu, Skipped("it is for a CPU's OpenCL".into()));
    // SAFETY: CLBlast's initializers only build its tables.
    let library = unsafe { Library::new("libclblast.so.1") }.context("install CLBlast").map_err(Skipped::because)?;
    // It caches OpenCL programs until the process ends.
    let library = ManuallyDrop::new(library);
    let n = if bench.quick { Product::<f32>::small() } else { SIDE };
    let problem = Product::<f32>::new(n);
    let ours = sides::ours(&problem, &bench.device, sides::Calls::Plain(1))?;
    bench.alternate(ours, theirs(&problem, n, bench, &library)?)
}

fn theirs(
    problem: &Product<f32>,
    n: usize,
    bench: &Bench,
    library: &Library,
) -> Result<impl FnMut(&mut Turn) -> Result<()>> {
    // SAFETY: the signatures are those of `clblast_c.h`.
    let (scratch_size, sgemm) = unsafe {
        (library.get::<ScratchSize>("CLBlastSGemmTempBufferSize")?, library.get::<Sgemm>("CLBlastSgemmWithTempBuffer")?)
    };
    let (raw, mut queue, mut bytes, no) = (bench.raw, bench.raw.handle(Main), 0, NO_TRANSPOSE);
    // SAFETY: the queue is live, and is OpenCL's, since no other raw driver has a CPU.
    let status = unsafe { scratch_size(ROW_MAJOR, no, no, n, n, n, 0, n, 0, n, 0, n, &mut queue, &mut bytes) };
    ensure!(status == 0, "CLBlastSGemmTempBufferSize returned {status}");
    let (a, b) = (raw.buffer_from(&problem.inputs()[0])?, raw.buffer_from(&problem.inputs()[1])?);
    // CLBlast may read `c` though beta is zero, so it starts as zeros, which the check would not accept either.
    let (c, scratch) = (raw.zeros::<f32>(n * n)?, raw.zeros::<u8>(bytes.max(1))?);

    Ok(move |turn: &mut Turn| {
        let mut multiply = || {
            let [a, b, c, scratch] = [&a, &b, &c, &scratch].map(|buffer| buffer.memory());
            // SAFETY: each matrix is `n` by `n`, and the scratch memory has the size that CLBlast gave.
            let status = unsafe {
                sgemm(ROW_MAJOR, no, no, n, n, n, 1.0, a, 0, n, b, 0, n, 0.0, c, 0, n, &mut queue, null_mut(), scratch)
            };
            ensure!(status == 0, "CLBlastSgemmWithTempBuffer returned {status}");
            raw.synchronize(Main)
        };
        // Our side has an untimed product too.
        multiply()?;
        if turn.checked {
            c.clear()?;
            raw.synchronize(Main)?;
        }
        turn.time(1, multiply)?;
        if turn.checked { problem.check(&c.to_vec()?) } else { Ok(()) }
    })
}
