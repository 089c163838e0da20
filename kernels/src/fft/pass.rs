//! One trip through the device's memory: what it does to a line on the way into a tile, and on the way out.
//!
//! A *slab* is all that shares its indices before the axis. For an axis of `rest * done * len`, with `stride` elements between
//! neighbours, a pass reads a slab as `[len, rest, done, stride]`, transforms the *lines* along `len`, and writes
//! `[rest, len, done, stride]`. That is Stockham's step with a large radix, so the last pass leaves all in order.

use super::complex::{Complex, nth, read, write};
use super::precision::Precision;
use crate::divisor::Divisor;
use crate::math::DoubleWord;
use crate::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Pass<T> {
    pub len: u32,
    pub lines: u32,
    pub lines_per_slab: Divisor,
    pub stride: Divisor,
    /// The product of the earlier passes' lengths.
    pub done: Divisor,
    pub input: Side,
    pub output: Side,
    /// Where the table has the twiddles of the stages.
    pub twiddles: u32,
    /// The twiddles between passes, as two factors, or else Bluestein's chirp.
    pub before: [Factor; 2],
    /// If it is present, the line is multiplied by its conjugate, swapped, and transformed again.
    pub spectrum: Factor,
    /// The result is multiplied by its conjugate.
    pub after: Factor,
    /// The reciprocal of the length, in two words, so that the product is rounded as a quotient would be.
    pub scale: DoubleWord<T>,
}

/// How slabs lie in a buffer, which may have fewer positions along the axis than are transformed. The others read as zero.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Side {
    pub slab_pitch: u32,
    /// A line has this many elements there, and one more if it starts at one of the first `longer_lines` positions.
    pub line_len: u32,
    pub longer_lines: u32,
    pub is_swapped: bool,
}

/// A matrix in the table, with a row for each element of a line. The column is some bits of the line's position.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Factor {
    pub start: u32,
    /// Zero if there is no such factor.
    pub width: u32,
    pub shift: u32,
    pub mask: u32,
}

/// Some of a line's elements: those at `first + i * step` that are below `end`.
#[device]
#[derive(Clone, Copy)]
pub struct Picks {
    pub first: u32,
    pub step: u32,
    pub end: u32,
}

#[device]
impl Picks {
    #[inline(always)]
    fn has(self, i: usize) -> bool {
        nth(self.first, i as u32, self.step) < self.end
    }

    /// Those past the end repeat the last element, which costs less than to skip them.
    ///
    /// # Safety
    ///
    /// `end` is positive. The slice has each element `start + r * pitch` for `r` below it, and is aligned as [`read`] needs.
    #[inline(always)]
    pub unsafe fn gather<T: Precision, const N: usize>(self, from: &[T], start: u32, pitch: u32) -> [Complex<T>; N] {
        let mut values = [Complex::<T>::ZERO; N];
        #[unroll]
        for i in 0..N {
            let r = nth(self.first, i as u32, self.step).min(self.end.wrapping_sub(1));
            // SAFETY: by this function's contract.
            values[i] = unsafe { read(from, nth(start, r, pitch)) };
        }
        values
    }
}

#[device]
impl Factor {
    #[inline(always)]
    pub fn is_present(self) -> bool {
        self.width != 0
    }

    /// # Safety
    ///
    /// The table is the plan's, and has this factor's rows below `picks.end`.
    #[inline(always)]
    pub unsafe fn apply<T: Precision, const N: usize>(
        self,
        values: &mut [Complex<T>; N],
        table: &[T],
        (position, picks): (u32, Picks),
        is_conjugated: bool,
    ) {
        let start = self.start.wrapping_add(position.wrapping_shr(self.shift) & self.mask);
        // SAFETY: by this function's contract.
        let factors = unsafe { picks.gather::<T, N>(table, start, self.width) };
        #[unroll]
        for i in 0..N {
            values[i] = values[i].times(if is_conjugated { factors[i].conjugate() } else { factors[i] });
        }
    }
}

#[device]
impl Side {
    #[inline(always)]
    fn line_end(self, position: u32) -> u32 {
        self.line_len.wrapping_add(u32::from(position < self.longer_lines))
    }

    #[inline(always)]
    pub fn swap<T: Precision, const N: usize>(self, values: &mut [Complex<T>; N]) {
        if self.is_swapped {
            #[unroll]
            for i in 0..N {
                values[i] = values[i].swapped();
            }
        }
    }
}

#[device]
impl<T: Precision> Pass<T> {
    /// Whether neighbouring threads should read neighbouring elements of one line, or else one element of neighbouring lines.
    #[inline(always)]
    pub fn reads_rows(self) -> bool {
        self.lines_per_slab.get() == 1
    }

    #[inline(always)]
    pub fn writes_rows(self) -> bool {
        self.stride.get() == 1 && self.done.get() == 1
    }

    /// A line past the last is all zeros. Elements past a line's length are unspecified.
    ///
    /// # Safety
    ///
    /// `from` has the pass's slabs, `table` is the plan's, and both are aligned as [`read`] needs.
    #[inline(always)]
    pub unsafe fn load<const N: usize>(
        self,
        from: &[T],
        table: &[T],
        [line, first, step]: [u32; 3],
    ) -> [Complex<T>; N] {
        if line >= self.lines {
            return [Complex::<T>::ZERO; N];
        }
        let (slab, column) = self.lines_per_slab.split(line);
        let position = self.stride.split(column).0;
        let (picks, start) =
            (Picks { first, step, end: self.input.line_end(position) }, nth(column, slab, self.input.slab_pitch));
        // SAFETY: the picks end where the slab does, and padding is never a whole line.
        let mut values = unsafe { picks.gather(from, start, self.lines_per_slab.get()) };
        self.input.swap(&mut values);
        if !self.before[0].is_present() {
            return values;
        }
        let position = if self.done.get() == 1 { position } else { self.done.split(position).1 };
        // SAFETY: a factor has an entry for each element that is read.
        unsafe {
            self.before[0].apply(&mut values, table, (position, picks), false);
            if self.before[1].is_present() {
                self.before[1].apply(&mut values, table, (position, picks), false);
            } else {
                // Padding comes with the chirp.
                #[unroll]
                for i in 0..N {
                    values[i] = if picks.has(i) { values[i] } else { Complex::<T>::ZERO };
                }
            }
        }
        values
    }

    /// What an inverse transform does last.
    #[inline(always)]
    pub fn finish<const N: usize>(self, values: &mut [Complex<T>; N]) {
        if self.output.is_swapped || self.scale.high != T::ONE {
            self.output.swap(values);
            let scaled = |x: T| x.mul_add(self.scale.high, x * self.scale.low);
            #[unroll]
            for i in 0..N {
                values[i] = Complex { re: scaled(values[i].re), im: scaled(values[i].im) };
            }
        }
    }

    /// # Safety
    ///
    /// As for [`load`](Self::load).
    #[inline(always)]
    pub unsafe fn store<const N: usize>(
        self,
        mut values: [Complex<T>; N],
        to: &mut [T],
        table: &[T],
        [line, first, step]: [u32; 3],
    ) {
        let (slab, column) = self.lines_per_slab.split(line);
        let position = self.stride.split(column).0;
        let picks = Picks { first, step, end: self.output.line_end(position) };
        if line >= self.lines || !picks.has(0) {
            return;
        }
        if self.after.is_present() {
            // SAFETY: it has an entry for each element that is written.
            unsafe { self.after.apply(&mut values, table, (position, picks), true) };
        }
        self.finish(&mut values);
        let (pitch, rest) = (self.done.get().wrapping_mul(self.stride.get()), self.done.split(position).0);
        let skipped = nth(first, rest, self.len.wrapping_sub(1));
        let (start, leap) = (nth(nth(column, slab, self.output.slab_pitch), skipped, pitch), step.wrapping_mul(pitch));
        // A test would put each store in a branch of its own, and most threads need none but for their last.
        // SAFETY: the picks end where the slab does.
        unsafe {
            if picks.has(const { N - 2 }) {
                #[unroll]
                for i in 0..const { N - 1 } {
                    write(to, nth(start, i as u32, leap), values[i]);
                }
                if picks.has(const { N - 1 }) {
                    write(to, nth(start, const { N as u32 - 1 }, leap), values[const { N - 1 }]);
                }
            } else {
                #[unroll]
                for i in 0..const { N - 2 } {
                    if picks.has(i) {
                        write(to, nth(start, i as u32, leap), values[i]);
                    }
                }
            }
        }
    }
}
