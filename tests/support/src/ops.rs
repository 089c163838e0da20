//! Inputs, operators and checks for the tests of the ready kernels.

use crate::{checks, disguise, harness};
use ambidex::backend::KernelForm;
use ambidex::prelude::*;
use ambidex::{DeviceInfo, DeviceKind};
use anyhow::{Context, Result};
use fastrand::Rng;

/// Runs `body` on the device, and again under descriptions that make it take the kernels of other kinds of device.
///
/// The host passes for a small NVIDIA GPU, so that the checker sees those kernels: it starts its groups in order, so
/// they can wait. Any other device passes for a GPU with no special powers. Then each passes for one that has no room
/// for a tile.
pub fn in_every_guise(device: &Device, mut body: impl FnMut(&Stream) -> Result<()>) -> Result<()> {
    body(&device.stream()?)?;
    let (info, is_host) = (device.info(), device.info().form() == KernelForm::Native);
    let (mut limits, mut capabilities) = (info.limits().clone(), info.capabilities().clone());
    (capabilities.tensor_cores, capabilities.forward_progress) = (is_host, is_host);
    capabilities.compute_capability = if is_host { Some(90) } else { capabilities.compute_capability };
    limits.shared_bytes = if is_host { 227 << 10 } else { limits.shared_bytes.min(48 << 10) };
    let info = DeviceInfo::new(info.id(), info.name(), DeviceKind::DiscreteGpu, info.form());
    let disguised = disguise::described_as(info.with_limits(limits).with_capabilities(capabilities))?;
    body(&disguised.stream()?).context("in disguise")?;
    body(&disguise::small_gpu(device, 64)?.stream()?).context("as a small GPU")
}

/// Whether there is time for millions of elements.
pub fn is_fast() -> bool {
    !cfg!(debug_assertions) && std::env::var_os("AMBIDEX_TEST_LIGHT").is_none()
}

/// The smallest lengths, and those on either side of each size.
pub fn lengths_around(sizes: &[usize]) -> Vec<usize> {
    [0, 1, 2, 5].into_iter().chain(sizes.iter().flat_map(|size| [size - 1, *size, size + 1])).collect()
}

/// Any bits at all.
pub fn random<T: Scalar>(len: usize) -> Vec<T> {
    let mut values = vec![T::ZERO; len];
    Rng::with_seed(len as u64).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Integers whose running sums all fit, and range over much of their type.
pub fn summable<T: Scalar>(len: usize) -> Vec<T> {
    let (mut total, mut shares) = (T::ZERO, Rng::with_seed(1));
    let mut next = |x: T| {
        let x = if T::MIN < T::ZERO { x } else { ((x.cast::<f64>() / len as f64) + shares.f64()).cast() };
        let fits = |x| (total.wrapping_add(x) < total) == (x < T::ZERO);
        let x = if fits(x) { x } else { T::ZERO };
        total += x;
        x
    };
    random(len).into_iter().map(&mut next).collect()
}

/// Numbers from -1 to 1.
pub fn fractions<T: Scalar>(len: usize, seed: u64) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..len).map(|_| (2.0 * random.f64() - 1.0).cast()).collect()
}

/// Elements in the middle of a buffer, whose ends must stay as they are.
pub struct Framed<T> {
    buffer: Buffer<T>,
    margin: usize,
    frame: Vec<T>,
}

impl<T: Element + PartialEq + std::fmt::Debug> Framed<T> {
    pub fn new(stream: &Stream, values: &[T], margin: usize, filler: T) -> Result<Self> {
        let frame = vec![filler; margin];
        Ok(Self { buffer: stream.upload(&[&frame, values, &frame].concat())?, margin, frame })
    }

    pub fn view(&mut self) -> Result<ambidex::ViewMut<'_, T>> {
        let end = self.buffer.len() - self.margin;
        Ok(self.buffer.slice_mut(self.margin..end)?)
    }

    pub fn download(&self, stream: &Stream) -> Result<Vec<T>> {
        let all = stream.download(&self.buffer)?;
        // A case goes through up to a hundred problems, which the checker takes minutes over.
        harness::note_progress();
        let (inside, after) = all[self.margin..].split_at(all.len() - 2 * self.margin);
        checks::ensure_same(&all[..self.margin], &self.frame)?;
        checks::ensure_same(after, &self.frame)?;
        Ok(inside.to_vec())
    }
}

/// `x -> scale * x + shift`. Composing them is associative, and does not commute.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub struct Affine<const PADDING: usize> {
    scale: u32,
    shift: [u32; PADDING],
}

#[derive(Clone, Copy, Element)]
pub struct Compose;

#[device]
impl<const PADDING: usize> ops::Operator<Affine<PADDING>> for Compose {
    fn identity(self) -> Affine<PADDING> {
        Affine { scale: 1, shift: [0; PADDING] }
    }

    fn combine(self, earlier: Affine<PADDING>, mut later: Affine<PADDING>) -> Affine<PADDING> {
        assert!(earlier.scale % 2 == 1 && later.scale % 2 == 1, "the operator was given what is not in the input");
        for at in 0..PADDING {
            later.shift[at] = earlier.shift[at].wrapping_mul(later.scale).wrapping_add(later.shift[at]);
        }
        Affine { scale: earlier.scale.wrapping_mul(later.scale), ..later }
    }
}

pub fn affine_maps<const PADDING: usize>(len: usize) -> Vec<Affine<PADDING>> {
    let mut random = Rng::with_seed(3);
    (0..len).map(|_| Affine { scale: random.u32(..) | 1, shift: [(); PADDING].map(|()| random.u32(..)) }).collect()
}

/// The call has been enqueued, and the device is usable afterwards.
#[track_caller]
pub fn ensure_faults(stream: &Stream, call: ambidex::Result<()>, facts: &[&dyn ToString]) -> Result<()> {
    call?;
    let fault = checks::expect_fault(stream.synchronize())?;
    checks::ensure_refused::<()>(Err(fault.into()), facts)?;
    Ok(stream.device().clear_fault()?)
}
