//! The arms of a `match`, and their guards.

use super::control::has_bindings;
use super::place::Operand;
use super::{Lowered, Lowerer, Stop};
use crate::base::syntax::{self, Arm, Binary, Pattern, Unroll};
use crate::ir::{self, Expr, Label, Stmt, VariableId};

/// Whether running it twice may differ from running it once. Its own variables start at `first_own`.
fn has_effects(body: &[Stmt], first_own: VariableId) -> bool {
    ir::any(body, &|statement| match statement {
        Stmt::Assign(place, _) => place.root().is_none_or(|variable| variable < first_own),
        Stmt::Atomic(_) | Stmt::Native(_) | Stmt::Print(..) => true,
        _ => false,
    })
}

impl Lowerer {
    pub(super) fn match_arms(&mut self, scrutinee: &syntax::Expr, arms: &[Arm]) -> Lowered {
        let value = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        let (result, done) = (self.declare(None, None), self.ir.label("end_match"));
        let (body, _) = self.body(|this| {
            arms.iter().enumerate().try_for_each(|(position, arm)| {
                this.at_line(arm.line);
                if arm.guard.is_some() && arm.pattern.may_bind_twice() {
                    return this.refuse("before a guard, alternatives that bind variables must be different variants: write an arm for each");
                }
                this.attempt(result, done, &arm.body, |this, failed| {
                    // rustc has checked that some arm matches, so the last needs no test.
                    if position + 1 == arms.len() {
                        this.bind(&arm.pattern, value.clone())?;
                    } else {
                        this.require_match(&arm.pattern, value.clone(), failed)?;
                    }
                    arm.guard.as_ref().map_or(Ok(()), |guard| this.guard(guard, &arm.pattern, &value, failed))
                })
            })
        })?;
        self.alternatives(result, done, body)
    }

    /// Rust tries a guard once for each way in which the pattern matches, as 2 matches `0..=7 | 2` in two.
    fn guard(&mut self, guard: &syntax::Expr, pattern: &Pattern, value: &Operand, failed: Label) -> Lowered<()> {
        if !pattern.has_alternatives() {
            return self.require(guard, failed);
        }
        let (first_own, mut holds) = (self.ir.variables.len(), Expr::bool(true));
        let (mut test, ends) = self.body(|this| match has_bindings(guard) {
            true => this.require(guard, failed),
            false => this.value(guard).map(|value| holds = value),
        })?;
        if !ends || !has_effects(&test, first_own) {
            self.out.append(&mut test);
            self.break_unless(holds, failed);
            return if ends { Ok(()) } else { Err(Stop::Diverged) };
        }
        if has_bindings(guard) {
            return self.refuse("after alternatives, a guard with `let` must change nothing: write an arm for each");
        }
        let ways = self.ways_to_match(pattern, value.clone())?;
        let (tries, passed) = (self.define(None, ways, true), self.ir.label("guard_passed"));
        self.repeat_until_break(passed, Unroll::Unasked, true, |this| {
            this.out.append(&mut test);
            this.break_unless(holds.not(), passed);
            this.assign_variable(tries, this.ir.read(tries).binary(Binary::Sub, Expr::usize(1)))?;
            this.break_unless(this.ir.read(tries).equals(0).not(), failed);
            Ok(())
        })
        .map(drop)
    }
}
