//! The axes of each kind of transform in their order, over a batch in parts.

use super::axis::{Axis, Direction, Layout};
use super::complex::is_aligned;
use super::precision::Precision;
use super::real::{Halves, fft_mirror, fft_real_parts, fft_widen};
use super::workspace::{Workspace, scratch};
use crate::divisor::Divisor;
use crate::prelude::*;
use std::ops::Range;

/// A batch goes in parts of at most this many elements, which bounds its scratch memory, and keeps positions within 32 bits.
const LONGEST_PART: usize = 1 << 26;
/// Bluestein's padding makes a scratch buffer up to this many times as long as its part.
const MOST_PADDING: usize = 4;
/// A scratch buffer takes at most one part in this many of the device's memory, unless one array needs more.
const MEMORY_SHARE: usize = 8;

#[derive(Clone, Copy)]
pub struct Batch {
    shape: [usize; 3],
    count: usize,
    per_part: usize,
}

impl Batch {
    /// It is not empty.
    pub fn new(device: &Device, shape: [usize; 3], count: usize, element_bytes: usize) -> Self {
        let limits = device.info().limits();
        let room = limits.buffer_bytes.min(limits.memory_bytes / MEMORY_SHARE) / (MOST_PADDING * element_bytes);
        Self { shape, count, per_part: (LONGEST_PART.min(room) / shape.iter().product::<usize>()).clamp(1, count) }
    }

    fn len(self) -> usize {
        self.shape.iter().product()
    }

    /// The ranges of each part in two buffers, whose transforms have these many floats.
    fn parts(self, floats: [usize; 2]) -> impl Iterator<Item = [Range<usize>; 2]> {
        let starts = (0..self.count).step_by(self.per_part);
        starts.map(move |start| floats.map(|len| start * len..self.count.min(start + self.per_part) * len))
    }

    fn spectrum_shape(self) -> [usize; 3] {
        [self.shape[0], self.shape[1], self.shape[2] / 2 + 1]
    }

    /// The floats of one real transform, and of its spectrum.
    fn real_floats(self) -> [usize; 2] {
        [self.len(), 2 * self.spectrum_shape().iter().product::<usize>()]
    }

    /// The complex transform of each real row.
    fn real_rows(self) -> Layout {
        let width = self.shape[2];
        let len = if width.is_multiple_of(2) { width / 2 } else { width };
        Layout { slabs: self.len() / width, len, output_len: len, stride: 1, has_input: false }
    }
}

/// Those of the first `count` axes that are longer than 1, the last first. Only that one reads from another buffer, if any does.
fn axes<T: Precision>(
    stream: &Stream,
    (shape, count): ([usize; 3], usize),
    direction: Direction,
    has_input: bool,
) -> Result<Vec<Axis<T>>> {
    let axis = |(turn, at): (usize, usize)| {
        let (slabs, len, stride) = (shape[..at].iter().product(), shape[at], shape[at + 1..].iter().product());
        Axis::new(stream, Layout { slabs, len, output_len: len, stride, has_input: has_input && turn == 0 }, direction)
    };
    (0..count).rev().filter(|&at| shape[at] > 1).enumerate().map(axis).collect()
}

pub fn complex<T: Precision>(stream: &Stream, batch: Batch, direction: Direction, x: &mut Slice<T>) -> Result<()> {
    let axes = axes(stream, (batch.shape, 3), direction, false)?;
    let mut workspace = Workspace::of_axes(stream, &axes, batch.per_part)?;
    aligned_mut(stream, x, |x| {
        let mut parts = batch.parts([2 * batch.len(); 2]);
        parts.try_for_each(|[part, _]| workspace.run_in_place(stream, &axes, &mut *x.slice_mut(part)?))
    })
}

pub fn forward_real<T: Precision>(stream: &Stream, batch: Batch, x: &Slice<T>, y: &mut Slice<T>) -> Result<()> {
    let (width, floats) = (batch.shape[2], batch.real_floats());
    let layout = Layout { output_len: width / 2 + 1, has_input: true, ..batch.real_rows() };
    let rows = Axis::new(stream, layout, Direction::Forward)?;
    let columns = axes(stream, (batch.spectrum_shape(), 2), Direction::Forward, false)?;
    let halves = width.is_multiple_of(2).then(|| Halves::new(stream, width)).transpose()?;
    let mut workspace = Workspace::of_axes(stream, columns.iter().chain([&rows]), batch.per_part)?;
    let mut complex = scratch(stream, if halves.is_some() { 0 } else { 2 * batch.per_part * batch.len() })?;
    let copy = (halves.is_some() && !is_aligned(x)).then(|| stream.duplicate(x)).transpose()?;
    let x = copy.as_deref().unwrap_or(x);
    aligned_mut(stream, y, |y| {
        for [of_x, of_y] in batch.parts(floats) {
            let (x, y) = (&*x.slice(of_x)?, &mut *y.slice_mut(of_y)?);
            if let Some(halves) = &halves {
                halves.forward(stream, &mut workspace, &rows, x, y)?;
            } else {
                stream.launch(x.len(), fft_widen(x, &mut complex))?;
                workspace.run(stream, &rows, &complex, y)?;
            }
            workspace.run_in_place(stream, &columns, y)?;
        }
        Ok(())
    })
}

pub fn inverse_real<T: Precision>(stream: &Stream, batch: Batch, y: &Slice<T>, x: &mut Slice<T>) -> Result<()> {
    let (width, floats) = (batch.shape[2], batch.real_floats());
    let rows = [Axis::new(stream, batch.real_rows(), Direction::Inverse)?];
    let columns = axes(stream, (batch.spectrum_shape(), 2), Direction::Inverse, true)?;
    let halves = width.is_multiple_of(2).then(|| Halves::new(stream, width)).transpose()?;
    let mut workspace = Workspace::of_axes(stream, columns.iter().chain(&rows), batch.per_part)?;
    let mut spectra = scratch(stream, if columns.is_empty() { 0 } else { batch.per_part * floats[1] })?;
    let mut complex = scratch(stream, if halves.is_some() { 0 } else { 2 * batch.per_part * batch.len() })?;
    let copy = (!is_aligned(y)).then(|| stream.duplicate(y)).transpose()?;
    let y = copy.as_deref().unwrap_or(y);
    let mut run = |x: &mut Slice<T>| {
        for [of_x, of_y] in batch.parts(floats) {
            let (x, mut y) = (&mut *x.slice_mut(of_x)?, y.slice(of_y)?);
            if let Some((first, others)) = columns.split_first() {
                let part = &mut *spectra.slice_mut(..y.len())?;
                workspace.run(stream, first, &y, part)?;
                workspace.run_in_place(stream, others, part)?;
                y = spectra.slice(..y.len())?;
            }
            if let Some(halves) = &halves {
                halves.inverse(stream, &mut workspace, &rows[0], &y, x)?;
            } else {
                let complex = &mut *complex.slice_mut(..2 * x.len())?;
                stream.launch(x.len(), fft_mirror(Divisor::new(width), &y, &mut *complex))?;
                workspace.run_in_place(stream, &rows, complex)?;
                stream.launch(x.len(), fft_real_parts(&*complex, x))?;
            }
        }
        Ok(())
    };
    if halves.is_some() { aligned_mut(stream, x, run) } else { run(x) }
}

/// Works on a copy, unless the floats are aligned.
fn aligned_mut<T: Precision>(
    stream: &Stream,
    floats: &mut Slice<T>,
    work: impl FnOnce(&mut Slice<T>) -> Result<()>,
) -> Result<()> {
    if is_aligned(floats) {
        return work(floats);
    }
    let mut copy = stream.duplicate(floats)?;
    work(&mut copy)?;
    stream.copy(&copy, floats)
}
