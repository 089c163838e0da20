//! Through `cudarc`'s safe layer, with its defaults.

use super::{OtherCrate, SCALE};
use anyhow::Result;
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PinnedHostSlice, PushKernelArg};
use std::sync::Arc;

const SOURCE: &str = r#"
    struct Foo { unsigned char bar; };
    extern "C" __global__ void simulation(Foo *f) { f[0].bar = 3; __syncthreads(); }
    extern "C" __global__ void triad(float *a, const float *b, const float *c, float s, size_t len) {
        size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < len) a[i] = b[i] + s * c[i];
    }"#;

pub struct Program {
    stream: Arc<CudaStream>,
    simulation: CudaFunction,
    triad: CudaFunction,
    /// Its pinned memory is write-combined, and a byte that the host had written was seen to hide a later download.
    sent: PinnedHostSlice<u8>,
    received: PinnedHostSlice<u8>,
    byte: CudaSlice<u8>,
    arrays: [CudaSlice<f32>; 3],
}

impl Program {
    pub fn new(ordinal: usize, [b, c]: [&[f32]; 2]) -> Result<Self> {
        let context = CudaContext::new(ordinal)?;
        let (stream, module) = (context.default_stream(), context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?);
        Ok(Self {
            simulation: module.load_function("simulation")?,
            triad: module.load_function("triad")?,
            // SAFETY: it is written before it is read.
            sent: unsafe { context.alloc_pinned(1) }?,
            // SAFETY: likewise.
            received: unsafe { context.alloc_pinned(1) }?,
            byte: stream.alloc_zeros(1)?,
            arrays: [stream.alloc_zeros(b.len())?, stream.clone_htod(b)?, stream.clone_htod(c)?],
            stream,
        })
    }

    fn simulate(&mut self) -> Result<()> {
        let one_thread = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the kernel takes one buffer and writes its first byte.
        unsafe { self.stream.launch_builder(&self.simulation).arg(&mut self.byte).launch(one_thread) }?;
        Ok(())
    }

    fn download(&mut self) -> Result<u8> {
        self.stream.memcpy_dtoh(&self.byte, &mut self.received)?;
        Ok(self.received.as_slice()?[0])
    }
}

impl OtherCrate for Program {
    fn launches(&mut self, count: usize) -> Result<u8> {
        (0..count).try_for_each(|_| self.simulate()).and_then(|()| self.download())
    }

    fn foo_bar(&mut self) -> Result<u8> {
        self.sent.as_mut_slice()?[0] = 1;
        self.stream.memcpy_htod(&self.sent, &mut self.byte)?;
        self.launches(1)
    }

    fn triads(&mut self, count: usize) -> Result<()> {
        let ([a, b, c], scale) = (&mut self.arrays, SCALE);
        let len = a.len();
        for _ in 0..count {
            let mut launch = self.stream.launch_builder(&self.triad);
            launch.arg(&mut *a).arg(&*b).arg(&*c).arg(&scale).arg(&len);
            // SAFETY: those are its parameters, and it checks its index.
            unsafe { launch.launch(LaunchConfig::for_num_elems(len as u32)) }?;
        }
        Ok(self.stream.synchronize()?)
    }

    fn triad_output(&mut self) -> Result<Vec<f32>> {
        Ok(self.stream.clone_dtoh(&self.arrays[0])?)
    }
}
