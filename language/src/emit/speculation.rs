//! Lets a coarsened kernel emulate subnormals with no branch, which would keep its threads' loads from overlapping.
//!
//! The first copy of the body takes the hardware's results, and notes whether any is in doubt. From then on it stores
//! nothing, and leaves its threads to the second copy. That repeats what was stored before, so the kernel must never
//! read what it writes.

use super::Emitter;
use crate::analysis::reads_written_memory;
use crate::base::ScalarKind::F32;
use crate::ir::{Expr, Space, Stmt};

/// Where the second copy starts.
pub(super) const GIVE_UP: &str = "goto exactly;";

impl Emitter<'_> {
    pub(super) fn begin_speculation(&mut self) {
        let has_effects =
            self.has(|statement| matches!(statement, Stmt::Atomic(_) | Stmt::Print(..) | Stmt::Native(_)));
        self.is_speculating = self.emulates_subnormals(F32) && !has_effects && !reads_written_memory(self.program);
        if self.is_speculating {
            self.body.unmarked("boolean in_doubt = 0;");
        }
    }

    /// Ends the first copy, and gives what must follow the braces around it.
    pub(super) fn end_speculation(&mut self) -> &'static str {
        let was_speculating = std::mem::take(&mut self.is_speculating);
        self.body.unmarked(if was_speculating { "if (!in_doubt) return;" } else { "return;" });
        if was_speculating { " exactly:;" } else { "" }
    }

    /// `None` for a place that no other thread sees.
    pub(super) fn speculative_store(&mut self, place: &Expr, value: &Expr) -> Option<String> {
        (self.is_speculating && self.program.spaces.resolve(place.space()) != Space::Private).then(|| {
            let (ty, value) = (self.type_name(&value.ty), self.bare(value));
            format!("{{ {ty} const stored = {value}; if (!in_doubt) {} = stored; }}", self.bare(place))
        })
    }
}
