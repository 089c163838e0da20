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

/// What the user has asked of every kernel on a device.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Settings {
    /// Compiler flags.
    pub(crate) options: String,
    pub(crate) fast_math: bool,
}

#[derive(Default)]
pub(crate) struct Kernels {
    /// Indexed by the number that a kernel reports when it faults.
    pub(super) prepared: Vec<Prepared>,
    numbers: FxHashMap<TypeId, usize>,
    gates: FxHashMap<TypeId, Arc<Mutex<()>>>,
    /// Those that ask for more than the device has. A caller may try one each time, before it takes a humbler one.
    refused: FxHashMap<TypeId, Error>,
    settings: Settings,
    /// For the host's launches.
    pub(super) stacks: Arc<StackPool>,
}

impl Kernels {
    pub(crate) fn new(fast_math: bool) -> Self {
        Self { settings: Settings { fast_math, ..Settings::default() }, ..Self::default() }
    }

    #[inline]
    pub(super) fn find(&self, kernel: Kernel) -> Option<usize> {
        self.numbers.get(&kernel.id()).copied()
    }

    /// Held while a kernel is prepared, so that it is compiled once while others compile alongside.
    pub(super) fn gate(&mut self, kernel: Kernel) -> Arc<Mutex<()>> {
        self.gates.entry(kernel.id()).or_default().clone()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What was prepared with other settings stays, as it may be running and may yet report a fault.
    /// Returns whether they changed.
    pub(crate) fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> bool {
        let before = self.settings.clone();
        change(&mut self.settings);
        if self.settings != before {
            self.numbers.clear();
            self.refused.clear();
        }
        self.settings != before
    }

    /// How an earlier attempt to prepare the kernel ended, if another would end the same.
    pub(super) fn outcome(&self, kernel: Kernel) -> Option<Result<usize>> {
        self.find(kernel).map(Ok).or_else(|| self.refused.get(&kernel.id()).cloned().map(Err))
    }

    /// `settings` are the device's as they were when the kernel's compile began.
    pub(super) fn insert(&mut self, kernel: Kernel, outcome: Result<Prepared>, settings: &Settings) -> Result<usize> {
        let number = self.prepared.len();
        let outcome = outcome.map(|prepared| self.prepared.push(prepared));
        match &outcome {
            _ if self.settings != *settings => {}
            Ok(()) => drop(self.numbers.insert(kernel.id(), number)),
            Err(error @ (Error::Unsupported(_) | Error::InvalidGrid { .. })) => {
                drop(self.refused.insert(kernel.id(), error.clone()))
            }
            Err(_) => {}
        }
        outcome.map(|()| number)
    }

    pub(crate) fn explain(&self, record: &FaultRecord) -> Option<Fault> {
        Some(self.prepared.get(record.kernel as usize)?.translation.explain(record))
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = ModuleHandle> {
        self.prepared.iter().filter_map(|prepared| prepared.code).map(|code| code.module)
    }
}
