//! Checks, and the report of one that fails.

use super::lockstep::FAULTED;
use super::speculation::GIVE_UP;
use super::{Emitter, Leaving};

use crate::base::syntax::Binary;
use crate::ir::{Check, Expr, Node, Quantity, SiteId, Stmt};

/// The most statements whose checks share a branch. Compilers take long over a branch on thousands of conditions.
const LONGEST_RUN: usize = 256;

/// A coarsened thread's turn goes above its fault's site.
const TURN_SHIFT: u32 = 28;

/// Whether an expression can be computed before the checks that precede it: it reads no memory, and does not divide.
fn is_harmless(expr: &Expr) -> bool {
    !expr.any(&|expr| match expr.node {
        Node::Deref | Node::Element | Node::Offset | Node::Binary(Binary::Div | Binary::Rem) => true,
        Node::Apply(intrinsic) => !intrinsic.tests_overflow(),
        _ => false,
    })
}

/// How many statements at the start of `body` are checks with only harmless definitions between them.
pub(super) fn run_of_checks(body: &[Stmt]) -> usize {
    let joins = |statement: &&Stmt| match statement {
        Stmt::Let(..) | Stmt::Check(_) | Stmt::Line(_) => statement.expressions().into_iter().all(is_harmless),
        _ => false,
    };
    let run = body.iter().take(LONGEST_RUN).take_while(joins).enumerate();
    run.filter(|(_, statement)| matches!(statement, Stmt::Check(_))).last().map_or(0, |(last, _)| last + 1)
}

impl Emitter<'_> {
    /// One branch serves them all. Only behind it is it found which failed first.
    pub(super) fn checks_together(&mut self, run: &[Stmt]) {
        let mut checks = Vec::new();
        for statement in run {
            match statement {
                Stmt::Check(check) => checks.extend(self.is_needed(check).then_some((check, self.body.site))),
                _ => self.write(statement, None),
            }
        }
        if checks.len() > 1 {
            let all: Vec<_> = checks.iter().map(|(check, _)| self.operand(&check.holds)).collect();
            self.body.open(&format!("if (!({})) ", all.join(" & ")));
        }
        for &(check, site) in &checks {
            self.body.site = site;
            self.check(check);
        }
        if checks.len() > 1 {
            self.body.close("");
        }
    }

    fn is_needed(&self, check: &Check) -> bool {
        !self.made_already.contains(&check.site)
    }

    pub(super) fn check(&mut self, check: &Check) {
        if self.is_needed(check) {
            let (fails, fault) = (self.bare(&check.holds.clone().not()), self.fault(check.site, &check.values));
            self.body.line(&format!("if ({fails}) {{ {fault} }}"));
        }
    }

    /// For a report that stands where the fault is.
    pub(super) fn report(&mut self, site: SiteId, values: impl Iterator<Item = String>) -> String {
        let thread = self.position(Quantity::Global, None);
        self.call_report(&site.to_string(), &thread, values)
    }

    /// The one at the end of the kernel. It finds the thread afresh, so that no register holds that meanwhile.
    pub(super) fn final_report(&mut self, coarsening: usize) -> String {
        let mut along = |axis: usize, turns: usize, turn: &str| {
            let [group, size, local] = self.hardware_position(axis);
            format!("((arguments.first_group[{axis}] + {group}) * {turns} + {turn}) * {size} + {local}")
        };
        let (x, y, z) =
            (along(0, coarsening, &format!("(fault_site >> {TURN_SHIFT})")), along(1, 1, "0"), along(2, 1, "0"));
        let thread = format!("{x} + arguments.extent[0] * ({y} + arguments.extent[1] * ({z}))");
        let values = (0..self.fault_values).map(|index| format!("fault{index}"));
        self.call_report(&format!("fault_site & {:#x}", (1 << TURN_SHIFT) - 1), &thread, values)
    }

    /// The group, its size and the place in it. NVIDIA's OpenCL would keep an earlier reading of each in a register.
    fn hardware_position(&mut self, axis: usize) -> [String; 3] {
        if !self.has_ptx() || self.is_cuda() {
            return [self.c.group_id, self.c.local_size, self.c.local_id].map(|read| read(axis));
        }
        ["ctaid", "ntid", "tid"].map(|register| self.special_register(register, ["x", "y", "z"][axis]))
    }

    fn call_report(&mut self, site: &str, thread: &str, values: impl Iterator<Item = String>) -> String {
        let values: Vec<_> = values.chain(std::iter::repeat_with(|| "0".to_owned())).take(self.fault_values).collect();
        let report = self.report_function();
        format!("{report}(claim, record, (u32)arguments.kernel_id, {site}, {thread}, {});", values.join(", "))
    }

    pub(super) fn fault(&mut self, site: SiteId, values: &[Expr]) -> String {
        self.has_all_lanes = false;
        let values: Vec<_> = values.iter().map(|value| self.bare(value)).collect();
        match self.leaving {
            _ if self.is_speculating => GIVE_UP.to_owned(),
            Leaving::AtOnce if self.reports_in_place => {
                let report = self.report(site, values.into_iter());
                format!("{report} if (is_true) {}", self.goto(0, "fault".to_owned()))
            }
            // All checks share one report at the end of the kernel, out of the way of the code that runs.
            Leaving::AtOnce => {
                let values = values.iter().enumerate().map(|(index, value)| format!(" fault{index} = {value};"));
                let turn = if self.is_in_turns { format!(" | turn << {TURN_SHIFT}") } else { String::new() };
                format!("fault_site = {site}{turn};{} {}", values.collect::<String>(), self.goto(0, "fault".to_owned()))
            }
            Leaving::WithTheGroup => {
                format!("{} {}", self.report(site, values.into_iter()), self.skip_to(FAULTED))
            }
        }
    }
}
