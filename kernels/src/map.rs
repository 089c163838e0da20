//! Operations on each element by itself.

use crate::__private::{DeviceCall, DeviceFn};
use crate::check;
use crate::inputs::{Inputs, Zip, Zipped};
use crate::prelude::*;

/// A function that kernels can run: a `device_fn!`, or an element whose fields are its parameters.
///
/// Several parameters are one tuple, so `device_fn!(|a: f32, b: f32| a * b)` is a `Map<(f32, f32), f32>`.
#[device]
#[diagnostic::on_unimplemented(
    message = "this is not a function from `{T}` to `{U}` that a device can run",
    label = "not a `Map<{T}, {U}>`",
    note = "wrap a closure in `device_fn!(...)`, and give its parameters their types"
)]
pub trait Map<T, U>: Element {
    /// Whether many copies of it cost little to compile.
    #[doc(hidden)]
    const IS_SHORT: bool = false;

    /// What `x` becomes.
    fn apply(self, x: T) -> U;
}

#[device]
impl<T, U, Captures, Original, Twin> Map<T, U> for DeviceFn<Captures, Original, Twin>
where
    Self: DeviceCall<T, U>,
{
    #[inline(always)]
    fn apply(self, x: T) -> U {
        self.call_with(x)
    }
}

/// Sets every element to `value`, as [`Stream::fill`] does.
pub fn fill<T: Element>(stream: &Stream, x: &mut Slice<T>, value: T) -> Result<()> {
    stream.fill(x, value)
}

/// Sets each element of `y` to the function of the inputs at its index.
pub fn map<T, U: Element>(
    stream: &Stream,
    inputs: impl Inputs<Item = T>,
    y: &mut Slice<U>,
    function: impl Map<T, U>,
) -> Result<()> {
    let source = inputs.source("map", stream)?;
    check::length("map", "y", y.len(), source.count())?;
    stream.launch(y.len(), map_each(source.args(), y, function))
}

/// Replaces each element by the function of it.
pub fn update<T: Element>(stream: &Stream, y: &mut Slice<T>, function: impl Map<T, T>) -> Result<()> {
    stream.launch(y.len(), update_each(y, function))
}

/// Replaces each element by the function of it and of the inputs at its index.
pub fn update_with<T, U: Element>(
    stream: &Stream,
    y: &mut Slice<U>,
    inputs: impl Inputs<Item = T>,
    function: impl Map<(U, T), U>,
) -> Result<()> {
    let source = inputs.source("update_with", stream)?;
    check::length("update_with", "y", y.len(), source.count())?;
    stream.launch(y.len(), update_each_with(y, source.args(), function))
}

#[kernel]
fn map_each<Z: Zip, U: Element, F: Map<Z::Item, U>>(thread: Thread, inputs: Zipped<'_, Z>, y: &mut [U], function: F) {
    y[thread.index()] = function.apply(Z::item(inputs, thread.index()));
}

#[kernel]
fn update_each<T: Element, F: Map<T, T>>(thread: Thread, y: &mut [T], function: F) {
    y[thread.index()] = function.apply(y[thread.index()]);
}

#[kernel]
fn update_each_with<Z: Zip, U: Element, F: Map<(U, Z::Item), U>>(
    thread: Thread,
    y: &mut [U],
    inputs: Zipped<'_, Z>,
    function: F,
) {
    y[thread.index()] = function.apply((y[thread.index()], Z::item(inputs, thread.index())));
}
