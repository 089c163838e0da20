//! Finds faults, and keeps the device poisoned until one is cleared.
//!
//! Whenever the host learns that a command which may have faulted has finished, the timelines count a *doubt*. A wait
//! reads the fault record if any doubt is newer than the last clean reading. So finished work can be forgotten at once,
//! and still nothing that comes after a faulted kernel can miss it.

use super::{Engine, Locked, mailbox::Mailbox, refuse_in_capture, uses::Uses};
use crate::{Error, Result};
use ambidex_backends::{Backend, KernelForm};
use ambidex_language::{Fault, FaultCell};
use std::sync::Arc;

/// Where kernels leave the first fault.
pub(crate) enum Monitor {
    Native(Arc<FaultCell>),
    Compiled(Mailbox),
}

impl Monitor {
    pub(super) fn new(backend: &Arc<dyn Backend>) -> Result<Self> {
        Ok(match backend.info().form() {
            KernelForm::Native => Self::Native(Arc::default()),
            _ => Self::Compiled(Mailbox::new(backend)?),
        })
    }

    pub(crate) fn mailbox(&self) -> Option<&Mailbox> {
        match self {
            Self::Native(_) => None,
            Self::Compiled(mailbox) => Some(mailbox),
        }
    }

    /// Gives up the memory without freeing it, as kernels may still write there.
    pub(super) fn leak(&mut self) {
        std::mem::forget(std::mem::replace(self, Self::Native(Arc::default())));
    }
}

#[derive(Default)]
pub(super) struct FaultState {
    poison: Option<Fault>,
    /// The count of doubts before the last clean reading.
    settled: u64,
    /// Holds back new work, which could lose its fault to the reset, or be cut short with no fault left to show for it.
    pub(super) clearing: bool,
}

impl Engine {
    /// Ends every wait that a caller asked for.
    pub(crate) fn report_fault(&self, mut state: Locked<'_>) -> Result<()> {
        // This may be the device's last chance to write: one in a static is never dropped.
        if self.tracer.is_on() {
            self.write_traces(&mut state);
        }
        let in_doubt =
            |state: &Locked<'_>| state.faults.poison.is_none() && state.timelines.doubts > state.faults.settled;
        // A look at a mapped record needs no gate: it is reset only while the device is poisoned.
        if in_doubt(&state)
            && self.monitor.mailbox().is_some_and(|mailbox| mailbox.is_mapped() && mailbox.looks_clear())
        {
            state.faults.settled = state.timelines.doubts;
        }
        if in_doubt(&state) {
            let _gate = Locked::unlocked(&mut state, || self.fault_gate.lock());
            if in_doubt(&state) {
                let doubts = state.timelines.doubts;
                state.faults.poison = Locked::unlocked(&mut state, || self.read_fault())?;
                state.faults.settled = doubts;
            }
        }
        state.faults.poison.clone().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// The caller holds the fault gate, and not the lock.
    fn read_fault(&self) -> Result<Option<Fault>> {
        match &self.monitor {
            Monitor::Native(cell) => Ok(cell.get()),
            Monitor::Compiled(mailbox) => {
                let Some(record) = mailbox.read()? else { return Ok(None) };
                let damaged = || Error::DeviceLost(format!("the fault record was overwritten: {record:?}"));
                self.lock().kernels.explain(&record).map(Some).ok_or_else(damaged)
            }
        }
    }

    pub(crate) fn clear_fault(&self) -> Result<()> {
        let _gate = self.fault_gate.lock();
        let mut state = self.lock();
        refuse_in_capture("clear a fault")?;
        state.faults.clearing = true;
        let result = self.drain_and_reset(&mut state);
        state.faults.clearing = false;
        self.write_traces(&mut state);
        result
    }

    fn drain_and_reset(&self, state: &mut Locked<'_>) -> Result<()> {
        let in_flight: Uses = state.timelines.streams().map(|stream| state.timelines.last(stream)).collect();
        self.wait_for_all(state, &in_flight)?;
        if state.faults.poison.is_none() {
            state.faults.poison = Locked::unlocked(state, || self.read_fault())?.inspect(|fault| self.log(fault));
        }
        if state.faults.poison.is_some() {
            // What was written since the fault is unspecified.
            self.forget_tables(state);
            match &self.monitor {
                Monitor::Native(cell) => cell.clear(),
                Monitor::Compiled(mailbox) => Locked::unlocked(state, || mailbox.reset())?,
            }
        }
        (state.faults.poison, state.faults.settled) = (None, state.timelines.doubts);
        Ok(())
    }

    /// For the engine's destructor, once all work has finished.
    pub(super) fn log_unseen_fault(&mut self) {
        if self.state.get_mut().faults.poison.is_none()
            && let Ok(Some(fault)) = self.read_fault()
        {
            self.log(&fault);
        }
    }

    fn log(&self, fault: &Fault) {
        tracing::error!("a fault on {} was never seen by a wait: {fault}", self.info);
    }
}
