//! What a launch passes for an [`ArrayView`](ambidex_language::ArrayView) or an [`ArrayViewMut`](ambidex_language::ArrayViewMut).

use super::Launch;
use crate::{Error, Result, Slice, engine::AccessMode};
use ambidex_language::{Element, MOST_AXES};
use std::ops::{Deref, Range};

/// A slice as an array with `N` axes, from [`Slice::array`] or [`Slice::array_mut`]. `S` is the borrow of the slice.
#[derive(Clone, Copy, Debug)]
pub struct Array<S, const N: usize> {
    slice: S,
    /// Where index zero is.
    first: usize,
    shape: [usize; N],
    strides: [usize; N],
}

impl<T: Element> Slice<T> {
    /// Its elements as a row-major array, for a kernel's [`ArrayView`](ambidex_language::ArrayView). The shape must have just as many.
    pub fn array<const N: usize>(&self, shape: [usize; N]) -> Result<Array<&Self, N>> {
        Array::new(self.len(), self, shape)
    }

    /// The same for an [`ArrayViewMut`](ambidex_language::ArrayViewMut).
    pub fn array_mut<const N: usize>(&mut self, shape: [usize; N]) -> Result<Array<&mut Self, N>> {
        Array::new(self.len(), self, shape)
    }
}

impl<S, const N: usize> Array<S, N> {
    fn new(len: usize, slice: S, shape: [usize; N]) -> Result<Self> {
        const { assert!(N >= 1 && N <= MOST_AXES, "an array has 1 to 5 axes") };
        let volume = |axes: &[usize]| axes.iter().fold(1_usize, |volume, &len| volume.saturating_mul(len));
        if volume(&shape) != len {
            return Err(Error::Unsupported(format!("a slice of {len} elements cannot have the shape {shape:?}")));
        }
        Ok(Self { slice, first: 0, shape, strides: std::array::from_fn(|axis| volume(&shape[axis + 1..])) })
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// How many elements apart the neighbours along each axis are.
    pub fn strides(&self) -> [usize; N] {
        self.strides
    }

    /// The same elements, with axis `i` being what was axis `axes[i]`. So `[1, 0]` transposes.
    pub fn permute(self, axes: [usize; N]) -> Result<Self> {
        if !(0..N).all(|axis| axes.contains(&axis)) {
            return Err(Error::Unsupported(format!("{axes:?} does not have each of an array's {N} axes once")));
        }
        Ok(Self { shape: axes.map(|axis| self.shape[axis]), strides: axes.map(|axis| self.strides[axis]), ..self })
    }

    /// The part within a range of each axis. Its indices start from zero.
    pub fn window(self, ranges: [Range<usize>; N]) -> Result<Self> {
        if let Some(axis) =
            (0..N).find(|&axis| ranges[axis].start > ranges[axis].end || ranges[axis].end > self.shape[axis])
        {
            let (range, len) = (&ranges[axis], self.shape[axis]);
            return Err(Error::Unsupported(format!(
                "the range {range:?} is not within axis {axis}, whose length is {len}"
            )));
        }
        let shape = ranges.each_ref().map(|range| range.len());
        let skipped = ranges.iter().zip(self.strides).map(|(range, stride)| range.start * stride);
        Ok(Self { first: if shape.contains(&0) { 0 } else { self.first + skipped.sum::<usize>() }, shape, ..self })
    }
}

impl<S: Deref<Target = Slice<T>>, T: Element, const N: usize> Array<S, N> {
    /// It passes the slice from its first element to its last, which is all that orders it against other work.
    #[inline]
    pub(super) fn pack(&self, name: &'static str, mode: AccessMode, launch: &mut Launch<'_>) {
        let reach = self.shape.iter().zip(self.strides).map(|(len, stride)| (len - 1) * stride);
        let span = if self.shape.contains(&0) { 0..0 } else { self.first..self.first + reach.sum::<usize>() + 1 };
        launch.push_slice(name, &self.slice.slice(span).expect("the array is within its slice"), mode);
        launch.block.push_value(&[self.shape, self.strides]);
    }
}
