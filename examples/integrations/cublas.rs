//! cuBLAS, called through `cudarc`, multiplies a matrix of ours by one that `cudarc` owns.

use ambidex::interop::{Lent, RawBuffer};
use ambidex::prelude::*;
use anyhow::{Result, ensure};
use cudarc::cublas::{result as blas, sys::cublasOperation_t::CUBLAS_OP_N};
use cudarc::driver::{CudaContext, DevicePtrMut};
use std::io::{self, Write};

const SIDE: usize = 512;

#[kernel]
fn count(thread: Thread, x: &mut [f32]) {
    x[thread.index()] += (thread.index() % 7) as f32;
}

fn main() -> Result<()> {
    let device = Device::open("cuda:0")?;
    writeln!(io::stdout(), "{}", device.info())?;
    let (writer, lender, reader) = (device.stream()?, device.stream()?, device.stream()?);
    let (mut a, mut c) = (device.zeros::<f32>(SIDE * SIDE)?, device.zeros::<f32>(SIDE * SIDE)?);

    // Both libraries use the device's primary context.
    let their_stream = CudaContext::new(0)?.new_stream()?;
    let mut their_ones = their_stream.clone_htod(&vec![1.0_f32; SIDE * SIDE])?;
    let memory = their_ones.device_ptr_mut(&their_stream).0 as *mut _;
    // SAFETY: the stream and the memory outlive what adopts them, and `cudarc` leaves the memory alone meanwhile.
    let (adopted_stream, mut b) = unsafe {
        let stream = device.adopt_stream(their_stream.cu_stream().cast())?;
        let buffer = stream.adopt_buffer::<f32>(RawBuffer { memory, offset: 0 }, SIDE * SIDE)?;
        (stream, buffer)
    };

    writer.launch(a.len(), count(&mut a))?;
    writer.launch(b.len(), count(&mut b))?;
    let (handle, n) = (blas::create_handle()?, SIDE as i32);
    // SAFETY: each matrix has `n * n` elements, and the work goes to the lent stream.
    lender.lend([Lent::read(&a), Lent::read(&b), Lent::write(&mut c)], |stream, [a, b, c]| unsafe {
        blas::set_stream(handle, stream.cast())?;
        // cuBLAS counts by columns, so the two sides change places.
        let [a, b, c] = [a, b, c].map(|matrix| matrix.memory.cast());
        blas::sgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &1.0, b, n, a, n, &0.0, c, n)
    })??;

    let entry =
        |at: usize| (0..SIDE).map(|k| (at / SIDE * SIDE + k) % 7 * (1 + (k * SIDE + at % SIDE) % 7)).sum::<usize>();
    ensure!(reader.download(&c)?.into_iter().eq((0..SIDE * SIDE).map(|at| entry(at) as f32)), "the product is wrong");
    drop((b, adopted_stream));
    ensure!(their_stream.clone_dtoh(&their_ones)?[..3] == [1.0, 2.0, 3.0], "`cudarc` does not see our kernel's work");
    // SAFETY: the download has waited for the handle's work.
    unsafe { blas::destroy_handle(handle) }?;
    writeln!(io::stdout(), "the product is right")?;
    Ok(())
}
