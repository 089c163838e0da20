//! Random programs on several streams give what they would if every call ran at the moment it was made.

use crate::support::checks::ensure_same;
use crate::support::kernels::blend;
use crate::support::scaled;
use crate::support::slow::{SlowStream, slow_streams};
use ambidex::{Memory, prelude::*};
use anyhow::{Context, Result};
use fastrand::Rng;
use std::ops::{DerefMut, Range};
use std::time::Duration;

cases![random_programs_match_a_sequential_model];

/// Hardly more than a program holds at once.
pub const LITTLE_MEMORY: usize = 2 << 10;

const STEPS: usize = 400;
/// Short, so that random views overlap, abut and coincide often.
const LEN: usize = 24;

fn random_programs_match_a_sequential_model(device: &Device) -> Result<()> {
    let seeds = match std::env::var("AMBIDEX_TEST_SEED") {
        Ok(seed) => seed.parse().map(|seed| seed..=seed)?,
        Err(_) => 1..=scaled(24) as u64,
    };
    for seed in seeds {
        run(device, seed).with_context(|| format!("with AMBIDEX_TEST_SEED={seed}"))?;
    }
    Ok(())
}

fn run(device: &Device, seed: u64) -> Result<()> {
    let mut program = Program {
        random: Rng::with_seed(seed),
        streams: slow_streams(device)?,
        buffers: [
            Modelled::new(device.zeros(LEN)?),
            Modelled::new(device.zeros(LEN)?),
            Modelled::new(device.zeros(LEN)?),
        ],
        pinned: [Modelled::new(device.pinned(LEN)?), Modelled::new(device.pinned(LEN)?)],
    };
    for step in 0..STEPS {
        program.step(device).with_context(|| format!("at step {step}"))?;
    }
    let stream = &program.streams[0];
    program.buffers.iter().try_for_each(|buffer| ensure_same(&stream.download(&buffer.real)?, &buffer.model))?;
    program.pinned.iter().try_for_each(|pinned| ensure_same(&pinned.real.read()?, &pinned.model))
}

/// Real memory, and what it should hold.
struct Modelled<R> {
    real: R,
    model: [u32; LEN],
}

impl<M: Memory, R: DerefMut<Target = Slice<u32, M>>> Modelled<R> {
    fn new(real: R) -> Self {
        Self { real, model: [0; LEN] }
    }

    fn fill(&mut self, stream: &Stream, to: Range<usize>, value: u32) -> Result<()> {
        self.model[to.clone()].fill(value);
        Ok(stream.fill(&mut self.real.slice_mut(to)?, value)?)
    }

    fn assign(&mut self, stream: &Stream, to: Range<usize>, values: &[u32]) -> Result<()> {
        self.model[to.clone()].copy_from_slice(values);
        Ok(stream.copy(values, &mut self.real.slice_mut(to)?)?)
    }

    fn check(&self, stream: &Stream, range: Range<usize>) -> Result<()> {
        ensure_same(&stream.download(&self.real.slice(range.clone())?)?, &self.model[range])
    }

    fn copy_from<N: Memory>(
        &mut self,
        stream: &Stream,
        source: &Modelled<impl DerefMut<Target = Slice<u32, N>>>,
        [from, to]: [Range<usize>; 2],
    ) -> Result<()> {
        self.model[to.clone()].copy_from_slice(&source.model[from.clone()]);
        Ok(stream.copy(&source.real.slice(from)?, &mut self.real.slice_mut(to)?)?)
    }

    fn copy_front_to_back(&mut self, stream: &Stream, at: usize) -> Result<()> {
        let len = at.min(LEN - at);
        self.model.copy_within(..len, at);
        let (front, mut back) = self.real.split_at_mut(at)?;
        Ok(stream.copy(&front.slice(..len)?, &mut back.slice_mut(..len)?)?)
    }
}

struct Program {
    random: Rng,
    streams: [SlowStream; 3],
    buffers: [Modelled<Buffer<u32>>; 3],
    pinned: [Modelled<Pinned<u32>>; 2],
}

fn pick_two<'a, T, const N: usize>(random: &mut Rng, among: &'a mut [T; N]) -> [&'a mut T; 2] {
    let first = random.usize(..N);
    among.get_disjoint_mut([first, (first + random.usize(1..N)) % N]).expect("the two differ")
}

impl Program {
    fn step(&mut self, device: &Device) -> Result<()> {
        let random = &mut self.random;
        let [stream, other_stream] = pick_two(random, &mut self.streams);
        let [buffer, other_buffer] = pick_two(random, &mut self.buffers);
        let [pinned, other_pinned] = pick_two(random, &mut self.pinned);
        let len = if random.bool() { random.usize(..=LEN) } else { random.usize(1..=LEN / 4) };
        let ranges = [(); 2].map(|()| random.usize(..=LEN - len)).map(|start| start..start + len);
        let [from, to] = ranges.clone();
        let values: Vec<_> = (0..len).map(|_| random.u32(..)).collect();

        // Most steps do not wait, so that work piles up behind the stalls.
        match random.u32(..100) {
            0..12 => stream.stall_for(Duration::from_micros(random.u64(..1000)))?,
            12..32 => {
                stream.launch(
                    len,
                    blend(&other_buffer.real.slice(from.clone())?, &mut buffer.real.slice_mut(to.clone())?),
                )?;
                for (to, from) in buffer.model[to].iter_mut().zip(&other_buffer.model[from]) {
                    *to = to.wrapping_mul(31).wrapping_add(*from);
                }
            }
            32..42 => buffer.copy_from(stream, other_buffer, ranges)?,
            42..50 => buffer.copy_from(stream, pinned, ranges)?,
            50..58 => pinned.copy_from(stream, buffer, ranges)?,
            58..61 => pinned.copy_from(stream, other_pinned, ranges)?,
            61..64 => buffer.copy_front_to_back(stream, len)?,
            64..65 => pinned.copy_front_to_back(stream, len)?,
            65..71 => buffer.fill(stream, to, random.u32(..))?,
            71..73 => pinned.fill(stream, to, random.u32(..))?,
            73..79 => buffer.assign(stream, to, &values)?,
            79..80 => pinned.assign(stream, to, &values)?,
            80..84 => *buffer = Modelled::new(device.zeros(LEN)?),
            84..86 => *pinned = Modelled::new(device.pinned(LEN)?),
            86..87 => *stream = SlowStream::new(device.stream()?)?,
            87..89 => stream.wait(&other_stream.record()?)?,
            89..90 => stream.synchronize()?,
            90..94 => buffer.check(stream, from)?,
            94..95 => pinned.check(stream, from)?,
            95..98 => ensure_same(&pinned.real.slice(from.clone())?.read()?, &pinned.model[from])?,
            _ => {
                pinned.real.slice_mut(to.clone())?.write()?.copy_from_slice(&values);
                pinned.model[to].copy_from_slice(&values);
            }
        }
        Ok(())
    }
}
