//! Closures, which are inlined at each call.
//!
//! A `move` closure is a record of what it captures. Any other names the variables themselves, and is the same as Rust's
//! unless one is given a new value while the closure lives. Rust allows that only where the closure has moved the old value
//! or has borrowed through a reference in it, and such a closure is refused when it is next called.

use super::place::{Form, Operand};
use super::{InlinedCall, Lowered, Lowerer, Meaning};
use crate::base::Site;
use crate::base::syntax::{self, LocalId, SlotId};
use crate::frontend::twin::Facts;
use crate::ir::{self, Expr, Node, Role, Space, Stmt, Type, VariableId};
use std::collections::HashMap;
use std::rc::Rc;

const OUTDATED: &str =
    "a closure is called after a variable that it uses was given a new value: write `move` before it";

struct Instance {
    syntax: &'static syntax::Closure,
    facts: Rc<Facts>,
    caller: Option<(usize, Site)>,
    is_in_library: bool,
    borrowed: HashMap<LocalId, Meaning>,
    /// The variable in each field of the record, and whether the body may change it.
    owned: Vec<(LocalId, bool)>,
    made_at: usize,
    called_at: usize,
    is_running: bool,
    is_outdated: bool,
}

impl Instance {
    fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.borrowed.values().filter_map(|meaning| if let Meaning::Variable(id) = meaning { Some(*id) } else { None })
    }
}

#[derive(Default)]
pub(super) struct Closures {
    instances: Vec<Instance>,
    /// Those that name a variable which could outdate them.
    watchful: Vec<usize>,
    clock: usize,
}

impl Closures {
    /// A number that is greater each time.
    pub fn now(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }
}

/// Whether a closure that uses such a value has surely borrowed it where it is.
fn is_plain_data(ty: &Type) -> bool {
    !ty.contains(&|ty| match ty {
        Type::Record(role, _) => {
            !role.is_element() && !matches!(role, Role::Tuple | Role::Option | Role::Result | Role::Union)
        }
        _ => matches!(ty, Type::Pointer(..)),
    }) || ty.role().is_some_and(Role::is_element)
}

impl Lowerer {
    pub(super) fn closure(&mut self, syntax: &'static syntax::Closure) -> Expr {
        let (mut borrowed, mut owned, mut fields) = (HashMap::new(), Vec::new(), Vec::new());
        for &id in syntax.captures {
            let meaning = self.frame().locals[&id].clone();
            let value = self.meaning(&meaning);
            if syntax.is_move {
                owned.push((id, self.is_mutable(&value)));
                fields.push(value);
            } else {
                borrowed.insert(id, meaning);
            }
        }
        let (id, made_at) = (self.closures.instances.len(), self.closures.now());
        let can_change = |value: Expr| self.is_mutable(&value) && !is_plain_data(&value.ty);
        if borrowed.values().any(|meaning| can_change(self.meaning(meaning))) {
            self.closures.watchful.push(id);
        }
        let (facts, caller, is_in_library) = (self.frame().facts.clone(), self.frame().caller, self.is_in_library);
        self.closures.instances.push(Instance {
            syntax,
            facts,
            caller,
            is_in_library,
            borrowed,
            owned,
            made_at,
            called_at: 0,
            is_running: false,
            is_outdated: false,
        });
        Expr::record(Role::Closure(id), fields.into_iter().chain([Expr::unit()]))
    }

    fn is_mutable(&self, place: &Expr) -> bool {
        place.is_place() && place.root().map_or(!self.is_atom(place), |root| self.ir.variables[root].mutable)
    }

    /// Takes note of an assignment.
    pub(super) fn outdate_closures(&mut self, place: &Expr) -> Lowered<()> {
        let borrows = |ty: &Type| matches!(ty.role(), Some(Role::Closure(id)) if !self.closures.instances[id].borrowed.is_empty());
        if !self.closures.instances.is_empty() && place.ty.contains(&borrows) {
            return self.refuse(
                "a closure that borrows can only be given a name by `let`, or passed on: write `move` before it",
            );
        }
        if self.closures.watchful.is_empty()
            || is_plain_data(&place.ty)
            || self.ir.spaces.resolve(place.space()) != Space::Private
        {
            return Ok(());
        }
        for &id in &self.closures.watchful {
            let closure = &mut self.closures.instances[id];
            let is_named = |root| {
                let aliases = closure
                    .borrowed
                    .values()
                    .filter_map(|it| if let Meaning::Alias(it) = it { it.root() } else { None });
                closure.variables().chain(aliases).any(|variable| variable == root)
            };
            if !closure.is_running && place.root().is_none_or(is_named) {
                closure.is_outdated = true;
                // The next round would call it.
                if self.open_loops.iter().any(|start| (closure.made_at..closure.called_at).contains(start)) {
                    return self.refuse(OUTDATED);
                }
            }
        }
        Ok(())
    }

    pub(super) fn invocation(&mut self, slot: SlotId, callee: &syntax::Expr, arguments: &[syntax::Expr]) -> Lowered {
        let callee = self.autoderef(callee)?;
        let callee = if callee.form == Form::Place && self.is_mutable(&callee.expr) {
            callee.expr
        } else {
            self.own(callee.expr)
        };
        let arguments = self.values(Vec::new(), arguments)?;
        self.at_slot(slot);
        self.invoke(&callee, arguments)
    }

    /// A closure that was passed by value, where its calls can change what it holds.
    pub(super) fn own(&mut self, closure: Expr) -> Expr {
        let Some(Role::Closure(id)) = closure.ty.role() else { return self.share(closure) };
        let is_mutable: Vec<_> = self.closures.instances[id].owned.iter().map(|&(_, is_mutable)| is_mutable).collect();
        let closure = self.share(closure);
        let field =
            |(at, is_mutable)| if is_mutable { self.temporary(closure.field(at), true) } else { closure.field(at) };
        let fields: Vec<_> = is_mutable.into_iter().chain([false]).enumerate().map(field).collect();
        Expr::new(closure.ty, Node::Build, fields)
    }

    /// Calls a closure that is [owned](Self::own), or is in a variable, or that a reference points to.
    pub(super) fn invoke(&mut self, closure: &Expr, arguments: Vec<Expr>) -> Lowered {
        let closure = self.through_references(Operand { expr: closure.clone(), form: Form::Place })?;
        let Some(Role::Closure(id)) = closure.expr.ty.role() else {
            return self.refuse("a kernel can call only closures and marked functions");
        };
        let now = self.closures.now();
        let instance = &self.closures.instances[id];
        if instance.is_outdated {
            return self.refuse(OUTDATED);
        }
        let mut locals = instance.borrowed.clone();
        let fields = instance.owned.iter().enumerate();
        locals.extend(fields.map(|(at, &(id, _))| (id, Meaning::Alias(self.field(&closure, at).expr))));
        let (syntax, facts, caller) = (instance.syntax, instance.facts.clone(), instance.caller);
        let (site, was_in_library) = (self.site, std::mem::replace(&mut self.is_in_library, instance.is_in_library));
        let slots_so_far = self.frame().slots_so_far + facts.slots.len() + 1;
        self.ir.deepest_slots = self.ir.deepest_slots.max(slots_so_far);
        self.frames.push(InlinedCall { facts, caller, locals, targets: HashMap::new(), slots_so_far });
        let instance = &mut self.closures.instances[id];
        instance.called_at = now;
        let was_running = std::mem::replace(&mut instance.is_running, true);

        let is_lent = arguments.iter().any(|argument| self.reaches_other_threads(&argument.ty));
        let start = self.out.len();
        let outcome = self.nested(|this| this.run(syntax.parameters, &syntax.body, "closure", arguments, None));

        self.closures.instances[id].is_running = was_running;
        self.frames.pop();
        (self.site, self.is_in_library) = (site, was_in_library);
        // The host's optimizer takes a reference parameter's word that no other thread writes its target meanwhile.
        if is_lent && ir::any(&self.out[start..], &|statement| matches!(statement, Stmt::Barrier | Stmt::Fence)) {
            return self
                .refuse("a closure with a barrier or a fence cannot take a reference into a slice: use a `for` loop");
        }
        self.out.extend((!self.is_in_library).then_some(Stmt::Line(site)));
        outcome
    }

    fn reaches_other_threads(&self, ty: &Type) -> bool {
        ty.contains(&|ty| {
            matches!(ty, Type::Pointer(_, space) if matches!(self.ir.spaces.resolve(*space), Space::Global | Space::Shared))
        })
    }

    /// A shared reference to a value, as `filter` gives its closure.
    pub(super) fn lend(&mut self, value: &Expr) -> Expr {
        let is_a_variable = matches!(value.node, Node::Variable(_)) && self.is_atom(value);
        if is_a_variable { value.address() } else { self.temporary(value.clone(), false).address() }
    }
}
