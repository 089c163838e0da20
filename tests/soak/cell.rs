//! Some memory, what it should hold, and the random operations on it.

use crate::support::checks::{ensure_all, ensure_same};
use crate::support::executor::block_on;
use crate::support::kernels::{add, blend};
use ambidex::prelude::*;
use anyhow::Result;
use fastrand::Rng;

const LEN: usize = 48;

struct Modelled<R> {
    real: R,
    model: [u32; LEN],
}

impl<R> Modelled<R> {
    fn zeros(real: R) -> Self {
        Self { real, model: [0; LEN] }
    }
}

pub struct Cell {
    buffers: [Modelled<Buffer<u32>>; 2],
    pinned: Modelled<Pinned<u32>>,
    /// Blends a constant into the first buffer by way of scratch memory, and copies the result to the pinned memory.
    graph: Option<(Graph, u32)>,
}

fn blend_models(to: &mut [u32], from: &[u32]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = to.wrapping_mul(31).wrapping_add(from));
}

impl Cell {
    pub fn new(device: &Device) -> ambidex::Result<Self> {
        let buffers = [Modelled::zeros(device.zeros(LEN)?), Modelled::zeros(device.zeros(LEN)?)];
        Ok(Self { buffers, pinned: Modelled::zeros(device.pinned(LEN)?), graph: None })
    }

    /// Returns whether it checked a result. The model changes only once a call has succeeded, so that one which is
    /// refused for lack of memory must have changed nothing.
    pub fn operate(&mut self, stream: &Stream, random: &mut Rng) -> Result<bool> {
        let (device, pinned, value) = (stream.device(), &mut self.pinned, random.u32(..));
        let len = random.usize(..=LEN);
        let [from, to] = [(); 2].map(|()| random.usize(..=LEN - len)).map(|start| start..start + len);
        let [first, second] = &mut self.buffers;
        let choice = random.u32(..100);
        let (target, source) = if choice >= 84 || random.bool() { (first, second) } else { (second, first) };
        match choice {
            0..22 => {
                stream
                    .launch(len, blend(&source.real.slice(from.clone())?, &mut target.real.slice_mut(to.clone())?))?;
                blend_models(&mut target.model[to], &source.model[from]);
            }
            22..32 => {
                stream.copy(&source.real.slice(from.clone())?, &mut target.real.slice_mut(to.clone())?)?;
                target.model[to].copy_from_slice(&source.model[from]);
            }
            32..39 => {
                stream.copy(&pinned.real.slice(from.clone())?, &mut target.real.slice_mut(to.clone())?)?;
                target.model[to].copy_from_slice(&pinned.model[from]);
            }
            39..46 => {
                stream.copy(&source.real.slice(from.clone())?, &mut pinned.real.slice_mut(to.clone())?)?;
                pinned.model[to].copy_from_slice(&source.model[from]);
            }
            46..53 => {
                stream.fill(&mut target.real.slice_mut(to.clone())?, value)?;
                target.model[to].fill(value);
            }
            53..59 => {
                let values: Vec<_> = (0..len).map(|_| random.u32(..)).collect();
                stream.copy(&values, &mut target.real.slice_mut(to.clone())?)?;
                target.model[to].copy_from_slice(&values);
            }
            59..63 => {
                let (width, height) = (random.usize(..=5), random.usize(..=6));
                stream.copy_2d(&source.real, 8, &mut target.real, 7, [width, height])?;
                (0..height)
                    .for_each(|y| target.model[7 * y..][..width].copy_from_slice(&source.model[8 * y..][..width]));
            }
            63..66 => {
                pinned.real.slice_mut(to.clone())?.write()?.fill(value);
                pinned.model[to].fill(value);
            }
            66..73 => return ensure_same(&stream.download(&source.real)?, &source.model).map(|()| true),
            73..75 => {
                return ensure_same(&block_on(stream.download_async(&source.real))?, &source.model).map(|()| true);
            }
            75..80 => return ensure_same(&pinned.real.read()?, &pinned.model).map(|()| true),
            80..84 => {
                let mut temporary = device.zeros::<u32>(4 << random.usize(..14))?;
                let end = stream.download(&temporary.slice(temporary.len() - 4..)?)?;
                stream.fill(&mut temporary, value)?;
                return ensure_all(&end, 0).map(|()| true);
            }
            84..87 => *source = Modelled::zeros(device.zeros(LEN)?),
            87 => {
                (*target, *pinned) = (Modelled::zeros(device.zeros(LEN)?), Modelled::zeros(device.pinned(LEN)?));
                // What only the graph still has must not be anyone else's yet.
                self.graph.take().map_or(Ok(()), |(graph, _)| stream.replay(&graph))?;
            }
            88..90 => {
                // Other threads share `stream`, and would be refused meanwhile.
                let graph = device.stream()?.capture(|stream| {
                    let mut scratch = device.zeros(LEN)?;
                    stream.launch(LEN, add(&mut scratch, value))?;
                    stream.launch(LEN, blend(&scratch, &mut target.real))?;
                    stream.copy(&target.real, &mut pinned.real)
                })?;
                self.graph = Some((graph, value));
            }
            _ => {
                let Some((graph, value)) = &self.graph else { return Ok(false) };
                stream.replay(graph)?;
                blend_models(&mut target.model, &[*value; LEN]);
                pinned.model = target.model;
            }
        }
        Ok(false)
    }
}
