//! How large a kernel may grow as its helpers are inlined, and how one that is too large is refused quickly.
//!
//! A few levels of repeated calls can multiply into more code than a driver can compile. So once a kernel is large, a call
//! that has been lowered before is only counted. If the count stays within the limit, the kernel is lowered again in full.

use super::{Lowered, Lowerer, Stop};
use crate::frontend::twin::Facts;
use crate::ir::{Expr, Node, Role, Type};
use std::any::TypeId;
use std::collections::HashMap;

const MOST_STATEMENTS: usize = 1_000_000;
/// Where counting starts.
const LARGE: usize = 16_000;

/// CUDA's limit, which is the lowest that a backend states.
const MOST_BYTES_IN_A_VARIABLE: usize = 512 * 1024;

/// A function's instance, and of each argument whether it is a constant. If that decided a branch, its bits too.
type CallKey = (TypeId, Vec<Option<u64>>, bool);

#[derive(Clone, Copy)]
struct Lowering {
    statements: usize,
    returns: bool,
    constant: Option<u64>,
}

pub(super) struct Budget {
    pub statements: usize,
    /// How many branches were left out because their condition was a constant.
    pub pruned: usize,
    pub depth: usize,
    pub most_depth: usize,
    pub may_count: bool,
    /// If so, the IR lacks some calls.
    pub has_counted: bool,
    calls: HashMap<CallKey, Lowering>,
}

impl Budget {
    pub fn new(most_depth: usize, may_count: bool) -> Self {
        Self { statements: 0, pruned: 0, depth: 0, most_depth, may_count, has_counted: false, calls: HashMap::new() }
    }

    pub fn is_spent(&self) -> bool {
        self.statements > MOST_STATEMENTS
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > self.most_depth
    }
}

fn constant(value: &Expr) -> Option<u64> {
    if let Node::Constant(bits) = value.node { Some(bits) } else { None }
}

impl Lowerer {
    pub(super) fn check_statements(&self) -> Lowered<()> {
        if self.budget.is_spent() {
            return self.refuse(format!("it has over {MOST_STATEMENTS} statements once its helpers are inlined"));
        }
        Ok(())
    }

    /// Holds the variables from `first` on against the limit.
    pub(super) fn check_variables(&mut self, first: usize, line: u32) -> Lowered<()> {
        let sizes = self.ir.variables[first..].iter().filter_map(|variable| variable.ty.as_ref()).map(Type::size);
        let Some(size) = sizes.max().filter(|&size| size > MOST_BYTES_IN_A_VARIABLE) else { return Ok(()) };
        self.at_line(line);
        self.refuse(format!("a variable takes {size} bytes, and a thread has at most {MOST_BYTES_IN_A_VARIABLE}"))
    }

    /// Lowers one more level of nesting. After a refusal the depth stays, to tell why.
    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.budget.depth += 1;
        if self.budget.is_too_deep() {
            let most = self.budget.most_depth;
            return self.refuse(format!("its expressions, blocks and calls nest over {most} deep"));
        }
        let outcome = lower(self);
        self.budget.depth -= usize::from(!matches!(outcome, Err(Stop::Refused(..))));
        outcome
    }

    /// Inlines a call, or only counts it and gives a stand-in for its result.
    pub(super) fn inline(&mut self, callee: Box<Facts>, arguments: Vec<Expr>) -> Lowered {
        // What a closure does is no part of the key.
        let is_opaque = |ty: &Type| matches!(ty.role(), Some(Role::Closure(_) | Role::Iterator(_)));
        if !self.budget.may_count
            || self.budget.statements < LARGE
            || arguments.iter().any(|it| it.ty.contains(&is_opaque))
        {
            return self.inline_in_full(callee, arguments);
        }
        let constants: Vec<_> = arguments.iter().map(constant).collect();
        let general = (callee.identity, constants.iter().map(|bits| bits.and(Some(0))).collect(), false);
        let exact = (callee.identity, constants, true);
        if let Some(&earlier) = self.budget.calls.get(&general).or(self.budget.calls.get(&exact)) {
            self.budget.has_counted = true;
            self.budget.statements += earlier.statements;
            self.budget.pruned += usize::from(!self.budget.calls.contains_key(&general));
            self.check_statements()?;
            let ty = self.type_of(callee.result);
            return match earlier.constant {
                _ if !earlier.returns => Err(Stop::Diverged),
                Some(bits) => Ok(Expr::new(ty, Node::Constant(bits), [])),
                None => {
                    let result = self.ir.variable(None, Some(ty), false);
                    Ok(self.ir.read(result))
                }
            };
        }
        let (statements, pruned) = (self.budget.statements, self.budget.pruned);
        let outcome = self.inline_in_full(callee, arguments);
        let (returns, constant) = (outcome.is_ok(), outcome.as_ref().ok().and_then(constant));
        let key = if pruned == self.budget.pruned && constant.is_none() { general } else { exact };
        self.budget.calls.insert(key, Lowering { statements: self.budget.statements - statements, returns, constant });
        outcome
    }
}
