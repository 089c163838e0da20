//! The four transforms on a device, from floats to floats.

use crate::support::checks::ensure_same;
use crate::support::ops::{Framed, fractions};
use ambidex::prelude::*;
use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Forward,
    Inverse,
    ForwardReal,
    InverseReal,
}

pub const KINDS: [Kind; 4] = [Kind::Forward, Kind::Inverse, Kind::ForwardReal, Kind::InverseReal];

/// Each shape with every kind, or where time is short with one. Five take turns, so that even and odd lengths meet each.
pub fn with_kinds(shapes: &[Vec<usize>], is_thorough: bool) -> impl Iterator<Item = (&[usize], Kind)> {
    shapes.iter().enumerate().flat_map(move |(turn, shape)| {
        let kinds = if is_thorough { &KINDS[..] } else { std::slice::from_ref(&KINDS[turn % 5 % 4]) };
        kinds.iter().map(|&kind| (&shape[..], kind))
    })
}

#[derive(Clone, Copy, Debug)]
pub struct Problem<'a> {
    pub kind: Kind,
    pub shape: &'a [usize],
    pub batch: usize,
}

impl Problem<'_> {
    pub fn width(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    /// The floats of the input and of the output.
    fn floats(&self) -> [usize; 2] {
        let real = self.batch * self.shape.iter().product::<usize>();
        let spectrum = real / self.width() * (self.width() / 2 + 1) * 2;
        match self.kind {
            Kind::Forward | Kind::Inverse => [2 * real; 2],
            Kind::ForwardReal => [real, spectrum],
            Kind::InverseReal => [spectrum, real],
        }
    }

    pub fn random_input<T: Float>(&self) -> Vec<T> {
        fractions(self.floats()[0], self.width() as u64)
    }

    /// The buffers start `margin` floats into their allocations, and nothing else may change.
    pub fn run<T: Float>(&self, stream: &Stream, input: &[T], margin: usize) -> Result<Vec<T>> {
        let (fft, filler) = (ops::Fft::new(self.shape).batch(self.batch), 7.cast::<T>());
        let mut from = Framed::new(stream, input, margin, filler)?;
        let mut to = Framed::new(stream, &vec![filler; self.floats()[1]], margin, filler)?;
        let (x, y) = (&mut *from.view()?, &mut *to.view()?);
        match self.kind {
            Kind::Forward => fft.forward::<T>(stream, &mut *x.cast_mut()?)?,
            Kind::Inverse => fft.inverse::<T>(stream, &mut *x.cast_mut()?)?,
            Kind::ForwardReal => fft.forward_real(stream, x, &mut *y.cast_mut()?)?,
            Kind::InverseReal => fft.inverse_real(stream, &*x.cast()?, y)?,
        }
        if matches!(self.kind, Kind::Forward | Kind::Inverse) {
            return from.download(stream);
        }
        ensure_same(&from.download(stream)?, input)?;
        to.download(stream)
    }
}
