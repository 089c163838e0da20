//! Fourier transforms of any length.
//!
//! | Part | Job |
//! |---|---|
//! | `dispatch`, `real` | Takes a transform apart into axes, and real rows into complex ones |
//! | `plan`, `axis`, `roots` | Cuts an axis into passes through memory, and makes its table |
//! | `workspace` | Gives each pass its buffers and one of the tile kernels |
//! | `power_of_two`, `whole_rows`, `mixed_radix` | The tile kernels, which read and write by `pass`, and compute by `stages` and `butterflies` |

mod axis;
mod butterflies;
mod complex;
mod dispatch;
mod mixed_radix;
mod pass;
mod plan;
mod power_of_two;
mod precision;
mod real;
mod roots;
mod stages;
mod whole_rows;
mod workspace;

use crate::check;
use crate::prelude::*;
use axis::Direction;
use dispatch::Batch;
use num_complex::Complex;

const MOST_AXES: usize = 3;
/// With Bluestein's padding, which is less than fourfold, positions still fit 32 bits.
const MOST_ELEMENTS: usize = 1 << 30;

/// Discrete Fourier transforms of `f32` or `f64`, of any length, with NumPy's signs and layout.
///
/// Arrays are row-major, and a batch is several, one after another. It is only a description, and costs nothing to make.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Fft {
    /// The last axes, with ones before them.
    shape: [usize; MOST_AXES],
    axes: usize,
    batch: usize,
}

/// Calls a function of `dispatch` in the precision of `$float`, with each buffer as floats.
macro_rules! in_precision {
    ($float:ty, $operation:expr, $function:ident($($argument:expr),*)) => {
        if const { size_of::<$float>() == 8 } {
            dispatch::$function::<f64>($($argument),*)
        } else if const { size_of::<$float>() == 4 } {
            dispatch::$function::<f32>($($argument),*)
        } else {
            let name = std::any::type_name::<$float>();
            Err(Error::InvalidInput(format!("{}: the floats are {name}, but must be f32 or f64", $operation)))
        }
    };
}

impl Fft {
    /// The transform of one array of one to three axes, such as `[n]` or `[height, width]`.
    pub fn new(shape: impl AsRef<[usize]>) -> Self {
        let (given, mut shape) = (shape.as_ref(), [1; MOST_AXES]);
        shape.iter_mut().rev().zip(given.iter().rev()).for_each(|(len, given)| *len = *given);
        Self { shape, axes: given.len(), batch: 1 }
    }

    /// Transforms this many arrays.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Replaces `x` with its spectrum: along each axis, `X[k]` is the sum of `x[j] * exp(-2πi jk / n)`.
    pub fn forward<T: Float>(&self, stream: &Stream, x: &mut Slice<Complex<T>>) -> Result<()> {
        self.in_place("Fft::forward", stream, Direction::Forward, x)
    }

    /// Undoes [`forward`](Self::forward), and so divides by the number of elements in an array.
    pub fn inverse<T: Float>(&self, stream: &Stream, x: &mut Slice<Complex<T>>) -> Result<()> {
        self.in_place("Fft::inverse", stream, Direction::Inverse, x)
    }

    /// Sets `y` to the spectrum of a real `x`, with the first `width / 2 + 1` of each row. The rest follow by symmetry.
    pub fn forward_real<T: Float>(&self, stream: &Stream, x: &Slice<T>, y: &mut Slice<Complex<T>>) -> Result<()> {
        const OPERATION: &str = "Fft::forward_real";
        self.run::<T>(OPERATION, stream, x.len(), Some(y.len()), |stream, batch| {
            in_precision!(T, OPERATION, forward_real(stream, batch, &*x.cast()?, &mut *y.cast_mut()?))
        })
    }

    /// Undoes [`forward_real`](Self::forward_real). The shape is that of `x`.
    pub fn inverse_real<T: Float>(&self, stream: &Stream, y: &Slice<Complex<T>>, x: &mut Slice<T>) -> Result<()> {
        const OPERATION: &str = "Fft::inverse_real";
        self.run::<T>(OPERATION, stream, x.len(), Some(y.len()), |stream, batch| {
            in_precision!(T, OPERATION, inverse_real(stream, batch, &*y.cast()?, &mut *x.cast_mut()?))
        })
    }

    fn in_place<T: Float>(
        &self,
        operation: &str,
        stream: &Stream,
        direction: Direction,
        x: &mut Slice<Complex<T>>,
    ) -> Result<()> {
        self.run::<T>(operation, stream, x.len(), None, |stream, batch| {
            in_precision!(T, operation, complex(stream, batch, direction, &mut *x.cast_mut()?))
        })
    }

    /// Checks the shape, and the lengths of `x` and of a real transform's `y`.
    fn run<T>(
        &self,
        operation: &str,
        stream: &Stream,
        x_len: usize,
        y_len: Option<usize>,
        enqueue: impl FnOnce(&Stream, Batch) -> Result<()>,
    ) -> Result<()> {
        let refuse = |reason: String| Err(Error::InvalidInput(format!("{operation}: {reason}")));
        if !(1..=MOST_AXES).contains(&self.axes) {
            return refuse(format!("the shape has {} axes, but must have 1 to {MOST_AXES}", self.axes));
        }
        let (shape, batch) = (&self.shape[MOST_AXES - self.axes..], self.batch);
        let len = shape.iter().fold(1_usize, |len, &axis| len.saturating_mul(axis));
        if !(1..=MOST_ELEMENTS).contains(&len) {
            return refuse(format!("the shape is {shape:?}, but must have 1 to {MOST_ELEMENTS} elements"));
        }
        let width = self.shape[MOST_AXES - 1];
        check::at_most(operation, "the batch", batch, usize::MAX / len)?;
        for (name, actual, row) in [("x", Some(x_len), width), ("y", y_len, width / 2 + 1)] {
            let expected = batch * (len / width) * row;
            if let Some(actual) = actual.filter(|&actual| actual != expected) {
                let shape = [&shape[..self.axes - 1], &[row]].concat();
                let count = if batch == 1 { String::new() } else { format!("{batch} times ") };
                return refuse(format!(
                    "`{name}` has {actual} elements, but must have {expected}, for {count}{shape:?}"
                ));
            }
        }
        if batch == 0 {
            return Ok(());
        }
        stream.as_one_step(|stream| {
            enqueue(stream, Batch::new(stream.device(), self.shape, batch, size_of::<Complex<T>>()))
        })
    }
}
