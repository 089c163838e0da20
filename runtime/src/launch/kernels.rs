//! The kernels that a device has prepared.

use super::{
    Grid,
    plan::{GroupRules, LaunchPlan},
};
use crate::{Error, Result};
use ambidex_backends::{FunctionHandle, Limits, ModuleHandle};
use ambidex_language::{Fault, GroupUse, Kernel, StackPool, Translation, abi::FaultRecord};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::{any::TypeId, sync::Arc};

/// A compiled kernel.
#[derive(Clone, Copy)]
pub(super) struct EntryPoints {
    pub module: ModuleHandle,
    pub function: FunctionHandle,
    /// For a plan that is small.
    pub small_function: Option<FunctionHandle>,
    pub dynamic_shared_bytes: usize,
}

pub(crate) struct Prepared {
    pub(super) translation: Translation,
    pub(super) can_fault: bool,
    rules: GroupRules,
    /// `None` on a native backend.
    pub(super) code: Option<EntryPoints>,
    /// Planning divides many times, and a kernel is mostly launched on the grid it had last.
    last_plan: Option<(Grid, Option<LaunchPlan>)>,
}

impl Prepared {
    pub(super) fn new(translation: Translation, rules: GroupRules, code: Option<EntryPoints>) -> Self {
        Self { can_fault: translation.needs().can_fault, translation, rules, code, last_plan: None }
    }

    pub(super) fn observes_group(&self) -> bool {
        self.rules.usage != GroupUse::Unobserved
    }

    /// `None` for an empty grid.
    #[inline]
    pub(super) fn plan(&mut self, grid: &Grid, limits: &Limits) -> Result<Option<&LaunchPlan>> {
        if self.last_plan.as_ref().is_none_or(|(last, _)| last != grid) {
            self.plan_anew(grid, limits)?;
        }
        Ok(self.last_plan.as_ref().and_then(|(_, plan)| plan.as_ref()))
    }

    #[inline(never)]
    fn plan_anew(&mut self, grid: &Grid, limits: &Limits) -> Result<()> {
        let refused = |reason| Error::InvalidGrid { kernel: self.translation.kernel().name().into(), reason };
        self.last_plan = Some((*grid, self.rules.plan(grid, limits).map_err(refused)?));
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Kernels {
    /// Indexed by the number that a kernel reports when it faults.
    pub(super) prepared: Vec<Prepared>,
    numbers: FxHashMap<TypeId, usize>,
    gates: FxHashMap<TypeId, Arc<Mutex<()>>>,
    /// The device's compiler flags.
    options: String,
    /// For the host's launches.
    pub(super) stacks: Arc<StackPool>,
}

impl Kernels {
    #[inline]
    pub(super) fn find(&self, kernel: Kernel) -> Option<usize> {
        self.numbers.get(&kernel.id()).copied()
    }

    /// Held while a kernel is prepared, so that it is compiled once while others compile alongside.
    pub(super) fn gate(&mut self, kernel: Kernel) -> Arc<Mutex<()>> {
        self.gates.entry(kernel.id()).or_default().clone()
    }

    pub(crate) fn options(&self) -> &str {
        &self.options
    }

    /// What was prepared with other flags stays, as it may be running and may yet report a fault.
    pub(crate) fn set_options(&mut self, options: &str) {
        if self.options != options {
            options.clone_into(&mut self.options);
            self.numbers.clear();
        }
    }

    /// `options` are the device's as they were when the kernel's compile began.
    pub(super) fn insert(&mut self, kernel: Kernel, prepared: Prepared, options: &str) -> usize {
        let number = self.prepared.len();
        self.prepared.push(prepared);
        if self.options == options {
            self.numbers.insert(kernel.id(), number);
        }
        number
    }

    pub(crate) fn explain(&self, record: &FaultRecord) -> Option<Fault> {
        Some(self.prepared.get(record.kernel as usize)?.translation.explain(record))
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = ModuleHandle> {
        self.prepared.iter().filter_map(|prepared| prepared.code).map(|code| code.module)
    }
}
