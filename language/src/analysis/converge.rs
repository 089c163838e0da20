//! Rewrites the IR so that a group takes every jump over a group operation together, or leaves together.
//!
//! A barrier that only some threads reach is undefined on a GPU, and defeats bounds checks on drivers that compile a
//! group into loops. So wherever a condition decides whether a group operation runs, the group first votes on it.

use super::uniform::Uniformity;
use crate::base::{Cause, ScalarKind, Site};
use crate::ir::{self, Branch, Expr, Label, Program, Stmt, Type, Vote};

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
    /// The enclosing labels, outermost first, and whether a break to each would skip something the group does together.
    skipping: Vec<(Label, bool)>,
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
                body.insert(0, Stmt::Poll);
            }
        }
    }

    /// Rewrites a body that the whole group runs.
    fn collective(&mut self, body: Vec<Stmt>) -> Vec<Stmt> {
        let outer = self.skipping.clone();
        // A break that skips another break's vote would leave the group short at that vote.
        let mut together_later = vec![false; body.len()];
        for (position, statement) in body.iter().enumerate().skip(1).rev() {
            together_later[position - 1] = together_later[position]
                || statement.any(&Stmt::is_group_operation)
                || !self.skipping_exits(statement).is_empty();
        }
        let (mut out, mut site) = (Vec::new(), self.program.entry);
        for (statement, together_later) in body.into_iter().zip(together_later) {
            self.skipping = outer.iter().map(|&(label, skips)| (label, skips || together_later)).collect();
            if let Stmt::Line(line) = statement {
                site = line;
            }
            self.statement(statement, site, &mut out);
        }
        self.skipping = outer;
        out
    }

    fn skipping_exits(&self, statement: &Stmt) -> Vec<Label> {
        let mut exits = ir::exits(statement);
        exits.retain(|exit| self.skipping.contains(&(*exit, true)));
        exits
    }

    fn statement(&mut self, statement: Stmt, site: Site, out: &mut Vec<Stmt>) {
        if !statement.any(&Stmt::is_group_operation) {
            return self.solitary(statement, site, out);
        }
        let statement = match statement {
            Stmt::If(Branch { condition, site, then, otherwise }) => {
                let varies = self.uniformity.varies(self.program, &condition);
                let condition = self.vote(condition, varies, site, out);
                Stmt::If(Branch { condition, site, then: self.collective(then), otherwise: self.collective(otherwise) })
            }
            Stmt::Block(label, body) => Stmt::Block(label, self.labelled(label, body)),
            Stmt::Loop(inner) => {
                // Whatever leaves the loop skips its later rounds.
                self.skipping.iter_mut().for_each(|(_, skips)| *skips = true);
                self.skipping.push((inner.label, true));
                let body = self.collective(inner.body);
                Stmt::Loop(ir::Loop { body, ..inner })
            }
            operation => operation,
        };
        out.push(statement);
    }

    fn labelled(&mut self, label: Label, body: Vec<Stmt>) -> Vec<Stmt> {
        self.skipping.push((label, false));
        self.collective(body)
    }

    /// A statement that each thread runs alone. Its jumps over group operations are put off until they are voted on.
    fn solitary(&mut self, mut statement: Stmt, site: Site, out: &mut Vec<Stmt>) {
        let exits = self.skipping_exits(&statement);
        let leave = |condition, site, exit| {
            Stmt::If(Branch { condition, site, then: vec![Stmt::Break(exit)], otherwise: Vec::new() })
        };
        match statement {
            _ if exits.is_empty() => segment(out).push(statement),
            Stmt::Break(_) => out.push(statement),
            Stmt::If(Branch { condition, site, then, otherwise })
                if matches!((&*then, &*otherwise), ([Stmt::Break(_)], [])) =>
            {
                let varies = self.uniformity.varies(self.program, &condition);
                let condition = self.vote(condition, varies, site, out);
                out.push(leave(condition, site, exits[0]));
            }
            _ => {
                let taken = self.program.variable(Some("jump".into()), Some(Type::Scalar(ScalarKind::U32)), true);
                let (chosen, end) = (self.program.read(taken), self.program.label("jumped"));
                let number = |exit: Label| Expr::integer(ScalarKind::U32, exit as i128 + 1);
                let site = first_branch(&statement).unwrap_or(site);
                redirect(&mut statement, &|exit| {
                    exits.contains(&exit).then(|| [Stmt::Assign(chosen.clone(), number(exit)), Stmt::Break(end)])
                });
                segment(out).extend([Stmt::Let(taken, Some(chosen.like(0))), Stmt::Block(end, vec![statement])]);
                for &exit in &exits {
                    let condition = chosen.clone().equals(exit as i128 + 1);
                    let condition = self.vote(condition, self.uniformity.is_ragged(exit), site, out);
                    out.push(leave(condition, site, exit));
                }
            }
        }
    }

    fn vote(&mut self, condition: Expr, varies: bool, site: Site, out: &mut Vec<Stmt>) -> Expr {
        let variable = self.program.variable(Some("agreed".into()), Some(Type::BOOL), false);
        segment(out).push(Stmt::Let(variable, Some(condition)));
        let site = varies.then(|| self.program.fault_site(site, Cause::Divergence, Vec::new()));
        out.push(Stmt::Vote(Vote { variable, site }));
        self.program.read(variable)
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
