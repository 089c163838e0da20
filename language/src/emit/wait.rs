//! Ends a wait with a fault where the thread that it waits for may never run.

use super::Emitter;
use crate::base::Features;
use crate::ir::{self, AtomicOp, Loop, Operation, Stmt, Wait};

/// Several seconds of a CPU's time, in which a thread that is running on another core has its chance.
const MOST_STALLED_ROUNDS: u32 = 1 << 29;

impl Emitter<'_> {
    fn lacks_forward_progress(&self) -> bool {
        !self.target.has(Features::INDEPENDENT_THREAD_SCHEDULING)
    }

    pub(super) fn declare_waits(&mut self) {
        let mut names = Vec::new();
        ir::visit(&self.program.body, &mut |statement| {
            if let Stmt::Atomic(Operation { wait: Wait::Decides(site), .. }) = statement {
                names.push(format!("seen{site} = 0"));
            }
        });
        if self.lacks_forward_progress()
            && self.has(|statement| matches!(statement, Stmt::Loop(Loop { is_a_wait: true, .. })))
        {
            self.body.unmarked(&format!("u64 {};", [vec!["stalled = 0".to_owned()], names].concat().join(", ")));
        }
    }

    pub(super) fn begin_wait(&mut self, inner: &Loop) {
        if self.lacks_forward_progress() && inner.is_a_wait {
            self.body.unmarked("stalled = 0;");
        }
    }

    /// What follows an atomic operation.
    pub(super) fn note_sighting(&mut self, operation: &Operation<AtomicOp>) -> String {
        let (Wait::Decides(site), true) = (operation.wait, self.lacks_forward_progress()) else { return String::new() };
        let (bits, fault) = (self.operand(&self.program.read(operation.result).bits()), self.fault(site, &[]));
        format!(
            " stalled = seen{site} == {bits} ? stalled + 1 : 0; seen{site} = {bits}; \
             if (stalled > {MOST_STALLED_ROUNDS}) {{ {fault} }}"
        )
    }
}
