//! Heat spreads over a plate that is cut into bands of rows, one for each rank.
//!
//! Usage: `mpirun -n RANKS mpi_heat [WIDTH HEIGHT STEPS]`. The checksum depends neither on the ranks nor on their devices.

use ambidex::prelude::*;
use anyhow::{Context, Result, bail, ensure};
use mpi::point_to_point::{Destination, Source as _, send_receive_into};
use mpi::topology::{Communicator, SimpleCommunicator};
use std::io::{self, Write};

/// Moves some rows one step on. `above` and `below` are the rows beside them. The plate wraps around at every edge.
#[kernel]
fn relax(thread: Thread, above: &[f32], rows: &[f32], below: &[f32], next: &mut [f32]) {
    let (width, x, at) = (above.len(), thread.x(), thread.index());
    let up = if thread.y() == 0 { above[x] } else { rows[at - width] };
    let down = if at + width < rows.len() { rows[at + width] } else { below[x] };
    let (left, right) = (rows[at - x + (x + width - 1) % width], rows[at - x + (x + 1) % width]);
    next[at] = rows[at] + 0.2 * (up + down + left + right - 4.0 * rows[at]);
}

/// The ranks of one machine share out its GPUs. `AMBIDEX_DEVICE` overrides that.
fn device_for(local_rank: usize) -> Result<Device> {
    let gpus: Vec<_> = ambidex::devices().into_iter().filter(|info| info.kind().is_gpu()).collect();
    // A card that both APIs show must count once.
    let gpus: Vec<_> = gpus.iter().filter(|info| info.form() == gpus[0].form()).collect();
    if gpus.is_empty() || std::env::var_os("AMBIDEX_DEVICE").is_some() {
        return Ok(Device::open_default()?);
    }
    Ok(Device::open(gpus[local_rank % gpus.len()].id())?)
}

struct Band {
    width: usize,
    now: Buffer<f32>,
    next: Buffer<f32>,
    /// The band's first and last row.
    outgoing: Pinned<f32>,
    /// The rows above and below it.
    incoming: Pinned<f32>,
    halos: Buffer<f32>,
    interior: Stream,
    edges: Stream,
}

impl Band {
    /// Nothing here waits for a stream: the views tell the runtime what can overlap.
    fn step(&mut self, world: &SimpleCommunicator) -> Result<()> {
        let (width, height) = (self.width, self.now.len() / self.width);
        let rows = |first: usize, end: usize| self.now.slice(first * width..end * width);
        let (first, last) = (rows(0, 1)?, rows(height - 1, height)?);
        self.edges.copy(&first, &mut self.outgoing.slice_mut(..width)?)?;
        self.edges.copy(&last, &mut self.outgoing.slice_mut(width..)?)?;

        let (mut top, mut rest) = self.next.split_at_mut(width)?;
        let (mut middle, mut bottom) = rest.split_at_mut((height - 2) * width)?;
        self.interior.launch([width, height - 2], relax(&first, &rows(1, height - 1)?, &last, &mut middle))?;

        // While the interior computes, the halos go from pinned memory to pinned memory.
        let [up, down] = [world.size() - 1, 1].map(|step| world.process_at_rank((world.rank() + step) % world.size()));
        let (outgoing, mut incoming) = (self.outgoing.read()?, self.incoming.write()?);
        send_receive_into(&outgoing[..width], &up, &mut incoming[width..], &down);
        send_receive_into(&outgoing[width..], &down, &mut incoming[..width], &up);
        drop((outgoing, incoming));

        self.edges.copy(&self.incoming, &mut self.halos)?;
        let (above, below) = (self.halos.slice(..width)?, self.halos.slice(width..)?);
        self.edges.launch(width, relax(&above, &first, &rows(1, 2)?, &mut top))?;
        self.edges.launch(width, relax(&rows(height - 2, height - 1)?, &last, &below, &mut bottom))?;
        std::mem::swap(&mut self.now, &mut self.next);
        Ok(())
    }
}

fn simulate(world: &SimpleCommunicator) -> Result<()> {
    let parse = |word: String| word.parse().with_context(|| format!("`{word}` is not a whole number"));
    let [width, height, steps] = match std::env::args().skip(1).map(parse).collect::<Result<Vec<usize>>>()?[..] {
        [] => [512, 500, 200],
        [width, height, steps] => [width, height, steps],
        _ => bail!("usage: mpi_heat [WIDTH HEIGHT STEPS]"),
    };
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    ensure!(
        width > 0 && height >= 2 * ranks,
        "a plate of {width} by {height} lacks two rows for each of {ranks} ranks"
    );
    ensure!(width.saturating_mul(height) <= i32::MAX as usize, "MPI cannot gather a plate of {width} by {height}");

    let device = device_for(world.split_shared(0).rank() as usize)?;
    let own = rank * height / ranks..(rank + 1) * height / ranks;
    writeln!(io::stdout(), "rank {rank}: rows {own:?} on {}", device.info())?;
    let temperature = |at: usize| if (at % width / 24 + at / width / 17).is_multiple_of(3) { 100.0 } else { 0.0 };
    let start: Vec<f32> = (own.start * width..own.end * width).map(temperature).collect();
    let (interior, edges) = (device.stream()?, device.stream()?);
    let (now, next, halos) = (interior.upload(&start)?, device.zeros(start.len())?, device.zeros(2 * width)?);
    let (outgoing, incoming) = (device.pinned(2 * width)?, device.pinned(2 * width)?);
    let mut band = Band { width, now, next, outgoing, incoming, halos, interior, edges };
    (0..steps).try_for_each(|_| band.step(world))?;

    let mut plate = band.interior.download(&band.now)?;
    if rank > 0 {
        world.process_at_rank(0).send(&plate[..]);
        return Ok(());
    }
    (1..world.size()).for_each(|other| plate.extend(world.process_at_rank(other).receive_vec::<f32>().0));
    let checksum =
        plate.iter().fold(0_u64, |sum, cell| (sum ^ u64::from(cell.to_bits())).wrapping_mul(0x100_0000_01b3));
    writeln!(io::stdout(), "checksum {checksum:016x}")?;
    Ok(())
}

fn main() -> Result<()> {
    let universe = mpi::initialize().context("MPI is initialized already")?;
    if let Err(error) = simulate(&universe.world()) {
        // The other ranks would wait for this one for ever.
        _ = writeln!(io::stderr(), "Error: {error:#}");
        universe.world().abort(1);
    }
    Ok(())
}
