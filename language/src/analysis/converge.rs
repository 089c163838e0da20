//! Rewrites the IR so that a group takes every jump over a group operation together, or leaves together.
//!
//! A barrier that only some threads reach is undefined on a GPU, and defeats bounds checks on drivers that compile a
//! group into loops. So wherever a condition decides whether a group operation runs, the group first votes on it.
//! Where it decides only about operations of subgroups, each subgroup votes by itself.

use super::uniform::Uniformity;
use crate::base::{Cause, ScalarKind, Scope, Site};
use crate::ir::{self, Branch, Check, Expr, Label, Operation, Program, Stmt, SubgroupOp, Type, Vote, Wait};

/// Adds votes, polls and segments.
pub fn converge(program: &mut Program) {
    let uniformity = Uniformity::of(program);
    let mut body = std::mem::take(&mut program.body);
    let mut pass = Convergence { program, uniformity, skipping: Vec::new() };
    pass.add_polls(&mut body);
    let body = if pass.program.cooperates { pass.collective(body) } else { body };
    program.body = body;
}

struct Convergence<'a> {
    program: &'a mut Program,
    uniformity: Uniformity,
    /// The enclosing labels, outermost first, each with the widest operation that a break to it would skip.
    skipping: Vec<(Label, Option<Scope>)>,
}

impl Convergence<'_> {
    /// A loop may be waiting for something that a faulted thread will now never write.
    fn add_polls(&self, body: &mut [Stmt]) {
        for statement in body {
            statement.bodies_mut().into_iter().for_each(|body| self.add_polls(body));
            if let Stmt::Loop(ir::Loop { label, counted: false, body, .. }) = statement
                && (ir::any(body, &|statement| matches!(statement, Stmt::Atomic(_)))
                    || (self.program.cooperates && self.uniformity.is_ragged(*label)))
            {
                body.insert(0, Stmt::Poll(*label));
            }
        }
    }

    /// Rewrites a body that whole subgroups run.
    fn collective(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let outer = self.skipping.clone();
        // A break that skips another break's vote would leave the threads short at that vote.
        let mut later = vec![None; body.len()];
        for (position, statement) in body.iter().enumerate().skip(1).rev() {
            later[position - 1] = later[position].max(self.widest(statement));
        }
        let (mut out, mut site) = (Vec::new(), self.program.entry);
        for (statement, later) in body.into_iter().zip(later) {
            self.skipping = outer.iter().map(|&(label, skips)| (label, skips.max(later))).collect();
            if let Stmt::Line(line) = statement {
                site = line;
            }
            self.statement(statement, site, &mut out);
        }
        self.skipping = outer;
        out
    }

    fn skipping_exits(&self, statement: &Stmt) -> Vec<(Label, Scope)> {
        let skipped = |exit| self.skipping.iter().find(|&&(label, _)| label == exit)?.1.map(|scope| (exit, scope));
        ir::exits(statement).into_iter().filter_map(skipped).collect()
    }

    /// Of its operations, and of those that it may jump over.
    fn widest(&self, statement: &Stmt) -> Option<Scope> {
        statement.scope().max(self.skipping_exits(statement).into_iter().map(|(_, scope)| scope).max())
    }

    fn statement(&mut self, statement: Stmt, site: Site, out: &mut Vec<Stmt>) {
        let Some(own) = statement.scope() else { return self.solitary(statement, site, out) };
        let scope = self.widest(&statement).unwrap_or(own);
        if scope > own {
            return self.putting_off_jumps(statement, site, out);
        }
        let statement = match statement {
            Stmt::If(Branch { condition, site, then, otherwise }) => {
                let varies = self.uniformity.varies(self.program, &condition);
                let condition = self.vote(condition, varies.then_some(scope), site, out);
                Stmt::If(Branch { condition, site, then: self.collective(then), otherwise: self.collective(otherwise) })
            }
            Stmt::Block(label, body) => Stmt::Block(label, self.labelled(label, body)),
            Stmt::Loop(inner) => {
                // Whatever leaves the loop skips its later rounds.
                self.skipping.iter_mut().for_each(|(_, skips)| *skips = Some(scope).max(*skips));
                self.skipping.push((inner.label, Some(scope)));
                let body = self.collective(inner.body);
                Stmt::Loop(ir::Loop { body, ..inner })
            }
            operation => operation,
        };
        out.push(statement);
    }

    fn labelled(&mut self, label: Label, body: Vec<Stmt>) -> Vec<Stmt> {
        self.skipping.push((label, None));
        self.collective(body)
    }

    /// A statement that each thread runs alone.
    fn solitary(&mut self, statement: Stmt, site: Site, out: &mut Vec<Stmt>) {
        let exits = self.skipping_exits(&statement);
        match statement {
            _ if exits.is_empty() => segment(out).push(statement),
            Stmt::Break(_) => out.push(statement),
            Stmt::If(Branch { condition, site, then, otherwise })
                if matches!((&*then, &*otherwise), ([Stmt::Break(_)], [])) =>
            {
                let varies = self.uniformity.varies(self.program, &condition);
                self.leave_if(condition, varies, exits[0], site, out);
            }
            _ => self.putting_off_jumps(statement, site, out),
        }
    }

    /// Makes the statement's jumps over group operations wait until it has ended and they are voted on.
    fn putting_off_jumps(&mut self, mut statement: Stmt, site: Site, out: &mut Vec<Stmt>) {
        let mut exits = self.skipping_exits(&statement);
        // A subgroup that has left could not come to the group's vote.
        exits.sort_by_key(|&(_, scope)| std::cmp::Reverse(scope));
        let taken = self.program.variable(Some("jump".into()), Some(Type::Scalar(ScalarKind::U32)), true);
        let (chosen, end) = (self.program.read(taken), self.program.label("jumped"));
        let number = |exit: Label| Expr::integer(ScalarKind::U32, exit as i128 + 1);
        let site = first_branch(&statement).unwrap_or(site);
        redirect(&mut statement, &|exit| {
            let waits = exits.iter().any(|&(label, _)| label == exit);
            waits.then(|| [Stmt::Assign(chosen.clone(), number(exit)), Stmt::Break(end)])
        });
        segment(out).push(Stmt::Let(taken, Some(chosen.like(0))));
        let (statement, outer) = (Stmt::Block(end, vec![statement]), self.skipping.clone());
        self.statement(statement, site, out);
        self.skipping = outer;
        for exit in exits {
            self.leave_if(
                chosen.clone().equals(exit.0 as i128 + 1),
                self.uniformity.is_ragged(exit.0),
                exit,
                site,
                out,
            );
        }
    }

    fn leave_if(
        &mut self,
        condition: Expr,
        varies: bool,
        (exit, scope): (Label, Scope),
        site: Site,
        out: &mut Vec<Stmt>,
    ) {
        let condition = self.vote(condition, varies.then_some(scope), site, out);
        out.push(Stmt::If(Branch { condition, site, then: vec![Stmt::Break(exit)], otherwise: Vec::new() }));
    }

    /// `voters` is `None` if all the group's threads provably agree.
    fn vote(&mut self, condition: Expr, voters: Option<Scope>, site: Site, out: &mut Vec<Stmt>) -> Expr {
        let variable = self.program.variable(Some("agreed".into()), Some(Type::BOOL), false);
        segment(out).push(Stmt::Let(variable, Some(condition)));
        let (agreed, fault) =
            (self.program.read(variable), voters.map(|_| self.program.fault_site(site, Cause::Divergence, Vec::new())));
        let (Some(Scope::Subgroup), Some(fault)) = (voters, fault) else {
            out.push(Stmt::Vote(Vote { variable, site: fault }));
            return agreed;
        };
        self.program.subgroups_part = true;
        let result = self.program.variable(None, Some(Type::Scalar(ScalarKind::U32)), false);
        let (ayes, operands) = (self.program.read(result), vec![agreed.clone()]);
        out.push(Stmt::Subgroup(Operation { op: SubgroupOp::Ballot, result, operands, site, wait: Wait::Outside }));
        let holds = ayes.clone().equals(0).or(ayes.equals(u32::MAX.into()));
        segment(out).push(Stmt::Check(Check { holds, site: fault, values: Vec::new() }));
        agreed
    }
}

fn first_branch(statement: &Stmt) -> Option<Site> {
    if let Stmt::If(branch) = statement { Some(branch.site) } else { None }
}

/// The segment at the end of `out`.
fn segment(out: &mut Vec<Stmt>) -> &mut Vec<Stmt> {
    if !matches!(out.last(), Some(Stmt::Segment(_))) {
        out.push(Stmt::Segment(Vec::new()));
    }
    let Some(Stmt::Segment(body)) = out.last_mut() else { unreachable!("one was just put there") };
    body
}

fn redirect(statement: &mut Stmt, replacement: &impl Fn(Label) -> Option<[Stmt; 2]>) {
    for body in statement.bodies_mut() {
        for mut inner in std::mem::take(body) {
            match inner {
                Stmt::Break(label) if let Some(statements) = replacement(label) => body.extend(statements),
                _ => {
                    redirect(&mut inner, replacement);
                    body.push(inner);
                }
            }
        }
    }
}
