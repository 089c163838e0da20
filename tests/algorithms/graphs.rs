//! The algorithms inside a graph, where their scratch memory must serve every replay.

use crate::support::checks::ensure_same;
use crate::support::ops::*;
use ambidex::prelude::*;
use anyhow::Result;

cases![each_replay_gives_what_the_calls_would];

const SIDE: usize = 70;
const LEN: usize = SIDE * SIDE;

struct Outputs {
    numbers: [Buffer<f32>; 10],
    indices: [Buffer<u32>; 6],
    runs: Buffer<usize>,
}

impl Outputs {
    fn new(device: &Device) -> Result<Self> {
        let numbers =
            [LEN, LEN, LEN, LEN, SIDE, SIDE, SIDE, 9, 1, LEN].map(|len| device.zeros(len).expect("it is small"));
        let indices = [LEN, LEN, LEN, LEN, SIDE, 9].map(|len| device.zeros(len).expect("it is small"));
        Ok(Self { numbers, indices, runs: device.zeros(1)? })
    }

    fn enqueue(&mut self, stream: &Stream, x: &Slice<f32>, offsets: &Slice<u32>) -> ambidex::Result<()> {
        let [sorted, scattered, transposed, by_key, rows, columns, product, greatest, sum, unique] = &mut self.numbers;
        let [order, bins, counts, bounds, histogram, places] = &mut self.indices;
        let bin_of = device_fn!(|x: f32| (x.abs() * SIDE as f32) as u32);
        ops::argsort(stream, x, order)?;
        ops::gather(stream, x, order, sorted)?;
        ops::lower_bound(stream, sorted, x, bounds)?;
        ops::map(stream, x, bins, bin_of)?;
        ops::scatter(stream, x, bins, scattered)?;
        ops::histogram(stream, x, histogram, bin_of)?;
        ops::copy_array(stream, x.array([SIDE; 2])?.permute([1, 0])?, transposed.array_mut([SIDE; 2])?)?;
        ops::reduce_rows(stream, x, rows, ops::Sum)?;
        ops::reduce_columns(stream, x, columns, ops::Sum)?;
        ops::spmv(stream, ops::Csr::new(offsets, bins, x)?, rows, product)?;
        ops::top_k(stream, x, greatest, places)?;
        ops::map_sum_into(stream, x, sum, device_fn!(|x: f32| x * x))?;
        ops::update(stream, sorted, device_fn!(|x: f32| (x * 50.0).floor()))?;
        ops::run_lengths_into(stream, sorted, unique, counts, &mut self.runs)?;
        ops::reduce_by_key_into(stream, sorted, x, unique, by_key, &mut self.runs, ops::Sum)
    }

    fn download(&self, stream: &Stream) -> Result<Vec<u32>> {
        let mut words = vec![stream.download(&self.runs)?[0] as u32];
        for numbers in &self.numbers {
            words.extend(stream.download(&numbers.cast::<u32>()?)?);
        }
        for indices in &self.indices {
            words.extend(stream.download(indices)?);
        }
        Ok(words)
    }
}

/// The calls are made on the host, so this also compares the bits of two devices.
fn each_replay_gives_what_the_calls_would(device: &Device) -> Result<()> {
    let host = &Device::open("host")?.stream()?;
    let offsets: Vec<_> = (0..=SIDE as u32).map(|row| row * row).collect();
    in_every_guise(device, |stream| {
        let (mut ours, mut expected) = (Outputs::new(stream.device())?, Outputs::new(host.device())?);
        let (mut x, our_offsets) = (stream.device().zeros(LEN)?, stream.upload(&offsets)?);
        let graph = stream.capture(|stream| ours.enqueue(stream, &x, &our_offsets))?;
        (0..2).try_for_each(|round| {
            let values = fractions::<f32>(LEN, round);
            stream.copy(&values, &mut x)?;
            stream.replay(&graph)?;
            expected.enqueue(host, &host.upload(&values)?, &host.upload(&offsets)?)?;
            ensure_same(&ours.download(stream)?, &expected.download(host)?)
        })
    })
}
