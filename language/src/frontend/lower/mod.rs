//! Joins a kernel's syntax with the facts from its twins, and inlines its helpers, to make the IR.
//!
//! rustc has already checked the code, so types only flow upward here: from literals, constants, parameters and calls.

mod arms;
mod assign;
mod budget;
mod builder;
mod builtin;
mod call;
mod closure;
mod combinators;
mod compare;
mod components;
mod constant;
mod consumers;
mod control;
mod enums;
mod floats;
mod group_matmul;
mod indexed;
mod integers;
mod iteration;
mod matmul;
mod native;
mod operator;
mod pattern;
mod place;
mod print;
mod pull;
mod scalars;
mod search;
mod slices;
mod subgroup;
mod thread;
mod value;

use crate::base::syntax::{LabelId, LocalId};
use crate::base::{Features, Form, Passing, ScalarKind, Site};
use crate::frontend::ambient::Readings;
use crate::frontend::kernel::{Kernel, TranslateError};
use crate::frontend::twin::Facts;
use crate::ir::{self, Expr, GroupUse, Label, Needs, Role, Space, Stmt, Type, VariableId};
use budget::Budget;
use closure::Closures;
use std::collections::HashMap;
use std::rc::Rc;

/// Why lowering an expression gave no value.
enum Stop {
    /// Control never gets past it, as with `break` or `panic!`.
    Diverged,
    Refused(Site, String),
}

type Lowered<T = Expr> = Result<T, Stop>;

struct Lowerer {
    ir: ir::Program,
    /// The statements of the innermost body so far.
    out: Vec<Stmt>,
    /// The calls that are being inlined, innermost last.
    frames: Vec<InlinedCall>,
    site: Site,
    /// Counts the statements so far that could change what an earlier expression reads.
    effects: usize,
    /// Counts the calls so far of iterators' closures that change something outside themselves.
    maps_with_effects: usize,
    budget: Budget,
    readings: Readings,
    /// When each enclosing loop began, by [`Closures::now`].
    open_loops: Vec<usize>,
    closures: Closures,
    /// Variables that never change, each with the parts that it was built of.
    built_of: HashMap<VariableId, Expr>,
    /// Loop variables, each with the end of its range, which it is always below.
    below: HashMap<VariableId, VariableId>,
    /// Whether even `get_unchecked` is checked.
    checks_everything: bool,
    /// If so, `site` stays at the line that called the library.
    is_in_library: bool,
}

struct InlinedCall {
    facts: Rc<Facts>,
    /// The frame that called its function, and the line there. A closure has those of the function that made it.
    caller: Option<(usize, Site)>,
    locals: HashMap<LocalId, Meaning>,
    targets: HashMap<LabelId, BreakTarget>,
    /// Its slots, and those of the calls that it is in.
    slots_so_far: usize,
}

#[derive(Clone)]
enum Meaning {
    Variable(VariableId),
    /// An immutable binding to something that never changes and costs nothing to repeat, or a closure's own place.
    Alias(Expr),
}

/// A block or a loop that can be broken out of.
#[derive(Clone, Copy)]
struct BreakTarget {
    label: Label,
    next_round: Label,
    result: VariableId,
}

/// Why a kernel was not lowered.
pub struct Refusal {
    pub error: TranslateError,
    pub is_too_deep: bool,
}

/// `most_depth` is how many levels of nesting the stack has room for.
pub fn lower(kernel: Kernel, checks_everything: bool, most_depth: usize) -> Result<(ir::Program, Readings), Refusal> {
    let (mut lowerer, mut outcome) = Lowerer::run_on(kernel, checks_everything, Budget::new(most_depth, true));
    if lowerer.budget.has_counted && !lowerer.budget.is_spent() {
        (lowerer, outcome) = Lowerer::run_on(kernel, checks_everything, Budget::new(most_depth, false));
    }
    match outcome {
        Err(Stop::Refused(site, reason)) => Err(Refusal {
            error: TranslateError::new(kernel.name(), site, reason),
            is_too_deep: lowerer.budget.is_too_deep(),
        }),
        Ok(_) | Err(Stop::Diverged) => Ok(lowerer.finish()),
    }
}

impl Lowerer {
    fn run_on(kernel: Kernel, checks_everything: bool, budget: Budget) -> (Self, Lowered) {
        let definition = kernel.0;
        let facts = (definition.describe)().expect("a kernel is not a built-in operator");
        let entry = Site::entry(facts.function);
        let needs = Needs {
            declared_group: definition.group,
            group_use: if definition.group.is_some() { GroupUse::Observed } else { GroupUse::Unobserved },
            fast_math: definition.fast_math,
            ..Needs::default()
        };
        let mut lowerer = Self {
            ir: ir::Program::new(entry, needs),
            out: Vec::new(),
            frames: Vec::new(),
            site: entry,
            effects: 0,
            maps_with_effects: 0,
            budget,
            readings: Readings::new(kernel.name()),
            open_loops: Vec::new(),
            closures: Closures::default(),
            built_of: HashMap::new(),
            below: HashMap::new(),
            checks_everything,
            is_in_library: false,
        };
        let parameters = definition.parameters.iter().zip(&facts.parameters);
        let arguments = parameters.map(|(parameter, shape)| {
            let ty = lowerer.type_of(shape);
            lowerer.parameter(parameter.name, parameter.form, ty)
        });
        let arguments = arguments.collect();
        let outcome = lowerer.inline(facts, arguments);
        (lowerer, outcome)
    }

    fn parameter(&mut self, name: &str, form: Form, ty: Type) -> Expr {
        let (passing, element) = match (form, &ty) {
            (Form::Thread, _) | (_, Type::Unit) => return Expr::unit(),
            (Form::Parts(forms), Type::Record(role, fields)) => {
                let field = |(at, form): (usize, &Form)| {
                    let field =
                        if let Role::Struct(layout) = role { layout.fields[at].name.into() } else { at.to_string() };
                    self.parameter(&format!("{name}.{field}"), *form, fields[at].clone())
                };
                return Expr::record(*role, forms.iter().enumerate().map(field).collect::<Vec<_>>());
            }
            (Form::Whole(Passing::Value), _) => (Passing::Value, None),
            (Form::Whole(passing), _) => (passing, Some(Expr::zero(ty.clone()).field(0).deref().ty)),
            (Form::One(passing), _) => (passing, Some(Expr::zero(ty.clone()).deref().ty)),
            (Form::Parts(_), _) => unreachable!("only a record has parts"),
        };
        let len_name = element.is_some().then(|| format!("{name}_len"));
        let held = element.map_or(ty, |element| Type::Pointer(element.into(), Space::Global.id()));
        let variable = self.ir.variable(Some(name.into()), Some(held), false);
        let len = len_name.map(|name| self.ir.variable(Some(name), Some(Type::USIZE), false));
        self.ir.parameters.push(ir::Parameter { passing, variable, len });
        let value = self.ir.read(variable);
        len.filter(|_| matches!(form, Form::Whole(_)))
            .map_or(value.clone(), |len| Expr::slice(value, self.ir.read(len)))
    }

    fn finish(mut self) -> (ir::Program, Readings) {
        let mut f64 = false;
        let mut note = |expr: &Expr| f64 |= expr.ty.contains(&|ty| ty.kind() == Some(ScalarKind::F64));
        ir::visit(&self.out, &mut |statement| statement.expressions().iter().for_each(|expr| expr.visit(&mut note)));
        (0..self.ir.variables.len()).for_each(|variable| note(&self.ir.read(variable)));
        self.ir.needs.features.set(Features::F64, f64);
        // Only an atomic in a buffer can tell one group how far another has come.
        let signals = |statement: &Stmt| {
            matches!(statement, Stmt::Atomic(atomic)
                if self.ir.spaces.resolve(atomic.operands[0].deref().space()) == Space::Global)
        };
        let has_fence = ir::any(&self.out, &|statement| matches!(statement, Stmt::Fence));
        self.ir.needs.features.set(Features::DEVICE_FENCE, has_fence && ir::any(&self.out, &signals));
        self.ir.cooperates = ir::any(&self.out, &Stmt::is_group_operation);

        let sizes = self.ir.variables.iter().filter_map(|variable| variable.ty.as_ref()).map(Type::size);
        self.ir.variable_bytes += sizes.sum::<usize>();
        self.ir.body = self.out;
        (self.ir, self.readings)
    }

    fn frame(&mut self) -> &mut InlinedCall {
        self.frames.last_mut().expect("code is lowered inside a call")
    }

    fn refuse<T>(&self, reason: impl Into<String>) -> Lowered<T> {
        Err(Stop::Refused(self.site, reason.into()))
    }
}
