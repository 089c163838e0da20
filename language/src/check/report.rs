//! Puts what the checker finds into words.

use super::machine::Machine;
use super::memory::{Pointer, RegionKind};
use super::order::{IN_FLIGHT, ThreadId};
use super::shadow::{Effect, PastAccess};
use crate::base::{Fault, Site};
use crate::ir::Quantity;

impl Machine<'_> {
    pub(super) fn race(
        &self,
        place: Pointer,
        (now, effect): (PastAccess, Effect),
        (then, was): (PastAccess, Effect),
    ) -> Fault {
        let does = if effect == Effect::Read { "reads" } else { "writes" };
        let did = if was == Effect::Read { "read" } else { "wrote" };
        let why = match (self.order.group.contains(&then.thread), self.code.cooperates) {
            _ if then.time == IN_FLIGHT && was == Effect::Read => "in a product that it has not waited for",
            _ if then.time == IN_FLIGHT => "in a copy that it has not waited for",
            (true, _) => "with no barrier between",
            (false, true) => "and a barrier orders only the threads of one group",
            (false, false) => "and nothing orders the two",
        };
        let (earlier, other) = (self.code.sites[then.site as usize], self.thread(then.thread));
        let message = format!(
            "data race on {}: {} {does} it here, {other} {did} it at {}:{}, {why}",
            self.element(place),
            self.thread(now.thread),
            earlier.function.file,
            earlier.line,
        );
        Fault::finding(&self.code.origin, self.code.sites[now.site as usize], message)
    }

    pub(super) fn unwritten(&self, place: Pointer, read: PastAccess) -> Fault {
        let (thread, element) = (self.thread(read.thread), self.element(place));
        let message = format!("uninitialized read: {thread} reads {element} before it has been written");
        Fault::finding(&self.code.origin, self.code.sites[read.site as usize], message)
    }

    pub(super) fn unlike_operands(&self, site: Site, threads: [ThreadId; 2]) -> Fault {
        let [first, other] = threads.map(|thread| self.thread(thread));
        let message = format!("{first} and {other} make this product together, but give it different matrices");
        Fault::finding(&self.code.origin, site, message)
    }

    fn element(&self, place: Pointer) -> String {
        let plan = self.regions[place.watched()].0;
        let index = place.offset() / plan.element_size;
        match &plan.origin {
            RegionKind::Slice { name, .. } => format!("`{name}[{index}]`"),
            RegionKind::Tile { line, .. } => format!("element {index} of the shared memory from line {line}"),
        }
    }

    fn thread(&self, thread: ThreadId) -> String {
        let [index, group] = [Quantity::Global, Quantity::Group].map(|what| self.geometry.position(thread, what, None));
        if self.order.group.len() == 1 { format!("thread {index}") } else { format!("thread {index} (group {group})") }
    }
}
