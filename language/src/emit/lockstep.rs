//! Group-level control flow for devices whose barriers need every thread, whatever has become of it.
//!
//! No barrier is ever under a branch here: PoCL sends all of a group's threads one way at an ordinary branch that
//! shares an exit with such a barrier. The only real control flow around barriers is `do ... while`. Every other jump
//! sets `skip` to the number of its destination, and the segments on the way are passed over. A fault skips for good.

use super::Emitter;
use crate::base::Scope;
use crate::ir::{Label, Quantity, SiteId, Stmt};

/// The destination that is never reached.
pub(super) const FAULTED: &str = "~0u";

impl Emitter<'_> {
    pub(super) fn in_lockstep(&mut self, body: &[Stmt]) {
        for statement in body {
            match statement {
                Stmt::Segment(body) => self.skippable(body),
                Stmt::Break(label) => self.skip_if("", destination(*label)),
                Stmt::Vote(vote) if vote.site.is_some() => {
                    self.tally(&format!("!skip && {}", self.variables[vote.variable]), vote.site);
                }
                Stmt::Vote(_) => {}
                Stmt::If(branch) => {
                    let condition = self.operand(&branch.condition);
                    if let ([Stmt::Break(label)], []) = (&*branch.then, &*branch.otherwise) {
                        self.skip_if(&format!(" && {condition}"), destination(*label));
                        continue;
                    }
                    let (otherwise, end) = (self.new_destination(), self.new_destination());
                    self.skip_if(&format!(" && !{condition}"), otherwise);
                    self.in_lockstep(&branch.then);
                    self.skip_if("", end);
                    self.arrive(otherwise);
                    self.in_lockstep(&branch.otherwise);
                    self.arrive(end);
                }
                Stmt::Block(label, body) => {
                    self.group_labels.insert(*label);
                    self.in_lockstep(body);
                    self.arrive(destination(*label));
                }
                Stmt::Loop(inner) => {
                    self.group_labels.insert(inner.label);
                    self.begin_wait(inner);
                    // PoCL's work-group pass can take minutes over nested loops unless barriers mark all their edges.
                    self.write(&Stmt::Barrier, None);
                    self.body.open("do ");
                    self.write(&Stmt::Barrier, None);
                    self.in_lockstep(&inner.body);
                    // Subgroups that have left the loop go round with the rest, and skip all.
                    let is_ragged = self.program.subgroups_part && statement.scope() == Some(Scope::Subgroup);
                    if is_ragged {
                        let (tally, local) = (self.tally_function(), self.position(Quantity::Local, None));
                        self.body.line(&format!(
                            "verdict = {tally}(ballots, &votes, {local}, !skip, skip == {FAULTED}, 1);"
                        ));
                        self.body.unmarked(&format!("if (verdict == 2) skip = {FAULTED};"));
                    } else if self.program.needs.can_fault {
                        self.tally("!skip", None);
                    }
                    self.write(&Stmt::Barrier, None);
                    self.body.close(if is_ragged { " while (verdict == 1);" } else { " while (!skip);" });
                    self.write(&Stmt::Barrier, None);
                    self.arrive(destination(inner.label));
                }
                _ => self.write(statement, None),
            }
        }
    }

    fn skippable(&mut self, body: &[Stmt]) {
        if body.iter().all(|statement| matches!(statement, Stmt::Line(_))) {
            return self.statements(body, None);
        }
        self.segments += 1;
        self.body.open("if (!skip) ");
        self.statements(body, None);
        self.body.close(&format!(" segment{}:;", self.segments));
    }

    /// Leaves the segment that is being written.
    pub(super) fn skip_to(&mut self, destination: impl std::fmt::Display) -> String {
        let test = if self.reports_in_place { "if (skip) " } else { "" };
        format!("{{ skip = {destination}; {test}{} }}", self.goto(0, format!("segment{}", self.segments)))
    }

    fn new_destination(&mut self) -> usize {
        self.destinations += 1;
        destination(self.program.labels.len() + self.destinations)
    }

    fn skip_if(&mut self, and_condition: &str, destination: usize) {
        self.body.unmarked(&format!("if (!skip{and_condition}) skip = {destination};"));
    }

    fn arrive(&mut self, destination: usize) {
        self.body.unmarked(&format!("if (skip == {destination}) skip = 0;"));
    }

    /// The whole group stops if a thread has faulted, or if they differ on `choice`, which is reported at `site`.
    fn tally(&mut self, choice: &str, site: Option<SiteId>) {
        let (tally, local) = (self.tally_function(), self.position(Quantity::Local, None));
        self.body.line(&format!("verdict = {tally}(ballots, &votes, {local}, {choice}, skip == {FAULTED}, 0);"));
        if let Some(site) = site {
            let report = self.report(site, std::iter::empty());
            self.body.unmarked(&format!("if (verdict == 1) {report}"));
        }
        self.body.unmarked(&format!("if (verdict) skip = {FAULTED};"));
    }
}

pub(super) fn destination(label: Label) -> usize {
    label + 1
}
