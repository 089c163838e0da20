//! Raw launches are ordered as any other work is, on views at any offset.

use super::{kernel_of, needs_compiler, portable};
use crate::support::checks::{ensure_all, ensure_refused, ensure_same};
use crate::support::slow::slow_streams;
use crate::support::spy::Rig;
use ambidex::prelude::*;
use anyhow::{Result, ensure};

cases![
    views_at_any_offset,
    two_views_of_one_buffer,
    a_backend_that_takes_no_views,
    borrows_order_launches_across_streams,
    an_empty_slice_is_a_null_pointer,
    grids,
    dynamic_shared_memory,
    a_module_outlives_its_owners_until_its_work_ends,
    a_source_with_nothing_for_the_device_is_refused,
];

const AXPY: &str = "KERNEL axpy(GLOBAL const unsigned* x, GLOBAL unsigned* y, int a) { y[INDEX] += a * x[INDEX]; }";

fn axpy(stream: &Stream, kernel: &RawKernel, x: &Slice<u32>, y: &mut Slice<u32>) -> Result<()> {
    ensure!(x.len() == y.len());
    // SAFETY: each thread has one element of each.
    Ok(unsafe { stream.launch_raw(x.len(), kernel, (x, y, 2_i32)) }?)
}

fn views_at_any_offset(device: &Device) -> Result<()> {
    let (kernel, stream) = (kernel_of(device, &portable(AXPY), "axpy")?, device.stream()?);
    let numbers: Vec<u32> = (0..2100).collect();
    let (x, mut y, mut expected) = (stream.upload(&numbers)?, device.zeros::<u32>(2100)?, vec![0; 2100]);
    for (from, to) in [(0, 0), (1, 3), (1024, 0), (0, 1024), (32, 2048), (1024, 7), (2090, 2090), (0, 0)] {
        axpy(&stream, &kernel, &x.slice(from..from + 10)?, &mut y.slice_mut(to..to + 10)?)?;
        (0..10).for_each(|i| expected[to + i] += 2 * numbers[from + i]);
    }
    ensure_same(&stream.download(&y)?, &expected)?;
    ensure_same(&stream.download(&x)?, &numbers)
}

fn two_views_of_one_buffer(device: &Device) -> Result<()> {
    let (kernel, stream) = (kernel_of(device, &portable(AXPY), "axpy")?, device.stream()?);
    for half in [5, 1024] {
        let mut buffer = stream.upload(&vec![1_u32; 2 * half])?;
        let (mut low, mut high) = buffer.split_at_mut(half)?;
        // SAFETY: each thread has one element of each.
        unsafe {
            stream.launch_raw(half, &kernel, (&low, &mut high, 2_i32))?;
            stream.launch_raw(half, &kernel, (&high, &mut low, 2_i32))?;
        }
        ensure_same(&stream.download(&buffer)?, &[vec![7; half], vec![3; half]].concat())?;
    }
    Ok(())
}

fn a_backend_that_takes_no_views(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let (device, spy) = Rig::new(device)?.open()?;
    spy.ledger().refuses_views = true;
    views_at_any_offset(&device)?;
    ensure!(spy.ledger().count("copy") > 0);
    drop(device);
    spy.ensure_clean_exit()
}

fn borrows_order_launches_across_streams(device: &Device) -> Result<()> {
    let kernel = kernel_of(device, &portable(AXPY), "axpy")?;
    let [first, second, third] = slow_streams(device)?;
    for offset in [0, 1, 1024] {
        let (mut x, mut y) = (device.zeros::<u32>(offset + 4)?, device.zeros::<u32>(offset + 4)?);
        // It must wait for a writer, and be waited for by the next writer of `x` and the next reader of `y`.
        first.write_slowly(&mut x, 5)?;
        axpy(&second, &kernel, &x.slice(offset..)?, &mut y.slice_mut(offset..)?)?;
        second.synchronize()?;
        second.stall()?;
        axpy(&second, &kernel, &x.slice(offset..)?, &mut y.slice_mut(offset..)?)?;
        first.fill(&mut x, 100)?;
        ensure_all(&third.download(&y.slice(offset..)?)?, 20)?;
    }
    Ok(())
}

fn an_empty_slice_is_a_null_pointer(device: &Device) -> Result<()> {
    let source = portable("KERNEL first(GLOBAL const int* x, GLOBAL int* out) { *out = x ? *x : -1; }");
    let (kernel, stream) = (kernel_of(device, &source, "first")?, device.stream()?);
    let (full, empty, mut out) = (stream.upload(&[4_i32, 5])?, device.zeros::<i32>(0)?, device.zeros::<i32>(1)?);
    for (x, expected) in [(&*empty, -1), (&*full, 4), (&*full.slice(1..1)?, -1)] {
        // SAFETY: the kernel reads one element if there is one, and writes one.
        unsafe { stream.launch_raw(1, &kernel, (x, &mut out)) }?;
        ensure_all(&stream.download(&out)?, expected)?;
    }
    Ok(())
}

fn grids(device: &Device) -> Result<()> {
    let source = Source::new()
        .cuda(
            "__global__ void shape(int3* out) { out[0] = make_int3(gridDim.x, gridDim.y, gridDim.z);
                   out[1] = make_int3(blockDim.x, blockDim.y, blockDim.z); }",
        )
        .opencl(
            "kernel void shape(global int* out) { if (get_global_id(0) + get_global_id(1) + get_global_id(2)) return;
                     for (int i = 0; i < 3; i++) { out[i] = get_num_groups(i); out[3 + i] = get_local_size(i); } }",
        );
    let (kernel, stream, mut out) = (kernel_of(device, &source, "shape")?, device.stream()?, device.zeros::<i32>(6)?);
    let mut shape = |grid: Grid| {
        // SAFETY: the kernel writes six integers.
        unsafe { stream.launch_raw(grid, &kernel, (&mut out,)) }.and_then(|()| stream.download(&out))
    };
    ensure_all(&shape(Grid::groups(0, 8))?, 0)?;
    ensure_same(&shape(Grid::groups([2, 3], [4, 5]))?, &[2, 3, 1, 4, 5, 1])?;
    ensure_same(&shape(1000.into())?, &[4, 1, 1, 250, 1, 1])?;
    ensure_refused(shape(Grid::groups(1, 1 << 20)), &[&"shape", &(1 << 20)])?;
    ensure_refused(shape(Grid::groups([1, 70_000], 1)), &[&"shape", &70_000])
}

fn dynamic_shared_memory(device: &Device) -> Result<()> {
    let source = Source::new()
        .cuda(
            "__global__ void last(unsigned* out, unsigned n) { extern __shared__ unsigned tile[];
                   for (unsigned i = threadIdx.x; i < n; i += 32) tile[i] = i;
                   __syncthreads(); out[threadIdx.x] = tile[n - 1 - threadIdx.x]; }",
        )
        .opencl(
            "kernel void last(global uint* out, local uint* tile, uint n) { uint t = get_local_id(0);
                     for (uint i = t; i < n; i += 32) tile[i] = i;
                     barrier(CLK_LOCAL_MEM_FENCE); out[t] = tile[n - 1 - t]; }",
        );
    let (kernel, stream, mut out) = (kernel_of(device, &source, "last")?, device.stream()?, device.zeros::<u32>(32)?);
    let mut run = |len: usize| {
        // SAFETY: the kernel uses `len` elements of shared memory, and each thread writes its own result.
        unsafe { stream.launch_raw(Grid::groups(1, 32), &kernel, (&mut out, Local::<u32>::new(len), len as u32)) }
            .and_then(|()| stream.download(&out))
    };
    // Every card that NVRTC compiles for has 64 KiB, of which a kernel must ask for the last 16.
    let most = if super::is_cuda(device) { 64 << 10 } else { device.info().limits().shared_bytes.min(64 << 10) / 2 };
    for len in [32, 1000, most / 4, 33] {
        ensure_same(&run(len)?, &(0..32).map(|i| len as u32 - 1 - i).collect::<Vec<_>>())?;
    }
    ensure_refused(run(1 << 28), &[&"last", &(1 << 30), &"shared"])?;
    ensure_refused(run(usize::MAX), &[&"last", &"shared"])
}

fn a_module_outlives_its_owners_until_its_work_ends(device: &Device) -> Result<()> {
    needs_compiler(device)?;
    let (device, spy) = Rig::new(device)?.open()?;
    {
        let [stream] = slow_streams(&device)?;
        let (x, mut y) = (stream.upload(&[1_u32; 4])?, device.zeros::<u32>(4)?);
        let mut handles = Vec::new();
        for round in 1..=4 {
            let kernel = kernel_of(&device, &portable(AXPY).define("ROUND", round), "axpy")?;
            handles.push(spy.ledger().live_modules());
            stream.stall()?;
            axpy(&stream, &kernel, &x, &mut y)?;
            drop(kernel);
            ensure!(spy.ledger().live_modules() == handles[0], "a module was unloaded under its work");
            ensure_all(&stream.download(&y)?, 2 * round)?;
        }
        ensure_all(&handles, handles[0])?;
    }
    drop(device);
    spy.ensure_clean_exit()
}

fn a_source_with_nothing_for_the_device_is_refused(device: &Device) -> Result<()> {
    match needs_compiler(device) {
        Err(_) => ensure_refused(device.compile(&portable(AXPY)), &[&"host", &"raw"]),
        Ok(()) if super::is_cuda(device) => ensure_refused(device.compile(&Source::new().opencl("")), &[&"CUDA C"]),
        Ok(()) => ensure_refused(device.compile(&Source::new().cuda("")), &[&"OpenCL C", &device.info().id()]),
    }
}
