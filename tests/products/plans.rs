//! Runs a test on each kind of GPU that a device can pass for, and tells which kernels it reached.

use crate::support::disguise::described_as;
use crate::support::ops::in_every_guise;
use ambidex::backend::{Identity, KernelForm};
use ambidex::prelude::*;
use ambidex::{DeviceInfo, DeviceKind};
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use tracing::field::Field;
use tracing_subscriber::layer::{self, Layer, SubscriberExt};

thread_local! {
    /// Each kernel's name, and `split` if K was.
    static REACHED: RefCell<BTreeSet<String>> = RefCell::default();
}

struct Plans;

impl<S: tracing::Subscriber> Layer<S> for Plans {
    fn enabled(&self, metadata: &tracing::Metadata, _: layer::Context<S>) -> bool {
        metadata.target() == "ambidex::gemm"
    }

    fn on_event(&self, event: &tracing::Event, _: layer::Context<S>) {
        event.record(&mut |field: &Field, value: &dyn Debug| match (field.name(), format!("{value:?}")) {
            ("kernel", name) => _ = REACHED.with_borrow_mut(|reached| reached.insert(name.replace('"', ""))),
            ("splits", count) if count != "1" && count != "0" => {
                _ = REACHED.with_borrow_mut(|reached| reached.insert("split".into()))
            }
            _ => {}
        });
    }
}

pub fn watch() -> Result<()> {
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Plans))?)
}

/// Whether the device has the tensor cores of an H100, or passes for one that has.
pub fn can_be_a_hopper(device: &Device) -> bool {
    device.info().form() == KernelForm::Native || device.has_group_matmul()
}

/// For a device that [can be a Hopper](can_be_a_hopper).
pub fn as_an_nvidia_gpu(device: &Device, compute_capability: u32, compute_units: u32) -> Result<Device> {
    let (info, mut limits, mut has) =
        (device.info(), device.info().limits().clone(), device.info().capabilities().clone());
    (has.tensor_cores, has.compute_capability) = (true, Some(compute_capability));
    if !info.kind().is_gpu() {
        limits.shared_bytes = 227 << 10;
    }
    let mut identity = Identity::default();
    identity.compute_units = Some(compute_units);
    let info = DeviceInfo::new(info.id(), info.name(), DeviceKind::DiscreteGpu, info.form());
    described_as(info.with_limits(limits).with_capabilities(has).with_identity(identity))
}

pub fn must_reach(plans: &[&str], body: impl FnOnce() -> Result<()>) -> Result<()> {
    REACHED.take();
    body()?;
    let reached = REACHED.take();
    let missed: Vec<_> = plans.iter().filter(|plan| !reached.contains(**plan)).collect();
    ensure!(missed.is_empty(), "no problem reached {missed:?}, only {reached:?}");
    Ok(())
}

/// As [`in_every_guise`], and as an A100, which has `mma.sync` alone. Each of the `plans` must be reached.
pub fn reaching(device: &Device, plans: &[&str], mut body: impl FnMut(&Stream) -> Result<()>) -> Result<()> {
    must_reach(plans, || {
        in_every_guise(device, &mut body)?;
        // Unoptimized, the host takes minutes over each kind of tensor core.
        if can_be_a_hopper(device) && (device.info().kind().is_gpu() || !cfg!(debug_assertions)) {
            body(&as_an_nvidia_gpu(device, 80, 1)?.stream()?).context("as an A100")?;
        }
        Ok(())
    })
}
