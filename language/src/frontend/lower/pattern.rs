//! Patterns: a test with no effects, and then the bindings.

use super::enums::is_variant;
use super::place::{Form, Operand};
use super::{Lowered, Lowerer, Meaning};
use crate::base::syntax::{self, Binary, Binding, Comparand, Pattern};
use crate::base::{Shape, Value};
use crate::frontend::twin::Fact;
use crate::ir::{Expr, Node, Role, Type};
use std::collections::HashSet;

/// A value to match, and whether bindings borrow from it because the pattern has passed through a reference.
#[derive(Clone)]
struct Subject {
    operand: Operand,
    by_reference: bool,
}

/// Gives a variable of a pattern its value.
type Binder<'a> = dyn FnMut(&mut Lowerer, &Binding, Expr) -> Lowered<()> + 'a;

impl Pattern {
    fn children(&self) -> Vec<&Pattern> {
        match self {
            Self::Wild | Self::Equal(_) | Self::Range(_) => Vec::new(),
            Self::Bind(_, inner) | Self::Variant(_, inner) => inner.iter().copied().collect(),
            Self::Tuple(_, front, back) | Self::Array(front, back) => front.iter().chain(*back).collect(),
            Self::Struct(_, fields) => fields.iter().map(|(_, pattern)| pattern).collect(),
            Self::Reference(inner) => vec![inner],
            Self::Or(alternatives) => alternatives.iter().collect(),
        }
    }

    fn bindings(&self) -> Vec<&Binding> {
        if let Self::Or([first, ..]) = self {
            return first.bindings();
        }
        let own = if let Self::Bind(binding, _) = self { Some(binding) } else { None };
        own.into_iter().chain(self.children().into_iter().flat_map(Self::bindings)).collect()
    }

    pub(super) fn has_alternatives(&self) -> bool {
        matches!(self, Self::Or(_)) || self.children().into_iter().any(Self::has_alternatives)
    }

    /// Whether one value might bind its variables in two ways, each of which Rust would try a guard with.
    pub(super) fn may_bind_twice(&self) -> bool {
        let variant = |pattern: &Self| match *pattern {
            Self::Tuple(Some(variant), ..) | Self::Struct(variant, _) if variant.is_qualified => Some(variant.name),
            Self::Variant(syntax::Variant::Ok, _) => Some("Ok"),
            Self::Variant(syntax::Variant::Err, _) => Some("Err"),
            _ => None,
        };
        let may_overlap = |alternatives: &[Self]| {
            alternatives.iter().filter_map(variant).collect::<HashSet<_>>().len() < alternatives.len()
        };
        matches!(self, Self::Or(alternatives) if !self.bindings().is_empty() && may_overlap(alternatives))
            || self.children().into_iter().any(Self::may_bind_twice)
    }
}

impl Lowerer {
    pub(super) fn scrutinee<'a>(
        &mut self,
        value: &syntax::Expr,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Lowered<Operand> {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let is_changed = patterns.iter().flat_map(|it| it.bindings()).any(|it| it.by_reference == Some(true));
        let operand = self.operand_for(value, is_changed)?;
        Ok(self.matchable(operand, patterns))
    }

    /// Readies a value for all the patterns that will look at it.
    pub(super) fn matchable<'a>(
        &mut self,
        operand: Operand,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Operand {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let borrows =
            patterns.iter().flat_map(|pattern| pattern.bindings()).any(|binding| binding.by_reference.is_some());
        match patterns[..] {
            _ if borrows && operand.form != Form::Unsized => {
                Operand { expr: self.in_memory(operand), form: Form::Place }
            }
            [Pattern::Wild | Pattern::Bind(_, None)] => operand,
            _ => self.shared_operand(operand),
        }
    }

    pub(super) fn declare_bindings(&mut self, pattern: &Pattern) {
        for binding in pattern.bindings() {
            let variable = self.declare(Some(binding.name), None);
            self.frame().locals.insert(binding.id, Meaning::Variable(variable));
        }
    }

    pub(super) fn test(&mut self, pattern: &Pattern, operand: Operand) -> Lowered {
        self.test_subject(pattern, Subject { operand, by_reference: false })
    }

    /// How many choices among its alternatives match, given that one does.
    pub(super) fn ways_to_match(&mut self, pattern: &Pattern, operand: Operand) -> Lowered {
        self.ways_of_subject(pattern, Subject { operand, by_reference: false })
    }

    fn ways_of_subject(&mut self, pattern: &Pattern, subject: Subject) -> Lowered {
        let subject = peeled(pattern, subject);
        if let Pattern::Or(alternatives) = pattern {
            let ways = alternatives.iter().map(|alternative| {
                let matches = self.test_subject(alternative, subject.clone())?;
                Ok(matches.select(self.ways_of_subject(alternative, subject.clone())?, Expr::usize(0)))
            });
            return Ok(joined(&ways.collect::<Lowered<Vec<_>>>()?, Expr::usize(0), |a, b| a.binary(Binary::Add, b)));
        }
        let parts = self.parts(pattern, subject)?.into_iter().filter(|(pattern, _)| pattern.has_alternatives());
        let ways = parts.map(|(pattern, part)| self.ways_of_subject(pattern, part));
        Ok(joined(&ways.collect::<Lowered<Vec<_>>>()?, Expr::usize(1), |a, b| a.binary(Binary::Mul, b)))
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, operand: Operand) -> Lowered<()> {
        self.bind_subject(pattern, Subject { operand, by_reference: false }, &mut |this, binding, value| {
            let local = this.local(binding, value);
            this.frame().locals.insert(binding.id, local);
            Ok(())
        })
    }

    fn test_subject(&mut self, pattern: &Pattern, subject: Subject) -> Lowered {
        let subject = peeled(pattern, subject);
        let value = &subject.operand.expr;
        let holds = match pattern {
            Pattern::Equal(expected) => self.compare(value, Binary::Eq, Some(expected))?,
            Pattern::Range(range) => {
                let below = if range.inclusive { Binary::Le } else { Binary::Lt };
                let is_above = self.compare(value, Binary::Ge, range.start.as_ref())?;
                is_above.and(self.compare(value, below, range.end.as_ref())?)
            }
            Pattern::Variant(variant, _) if self.variant_layout(&value.ty, *variant)?.0 => value.field(0),
            Pattern::Variant(..) => value.field(0).not(),
            Pattern::Tuple(Some(name), ..) | Pattern::Struct(name, _)
                if let Some(Role::Enum(layout)) = value.ty.role() =>
            {
                is_variant(value, layout, self.variant_named(layout, *name)?)
            }
            Pattern::Or(alternatives) => {
                let tests = alternatives.iter().map(|alternative| self.test_subject(alternative, subject.clone()));
                return Ok(joined(&tests.collect::<Lowered<Vec<_>>>()?, Expr::bool(false), Expr::or));
            }
            _ => Expr::bool(true),
        };
        self.budget.pruned += usize::from(value.as_integer().is_some());
        let tests = self.parts(pattern, subject)?.into_iter().map(|(pattern, part)| self.test_subject(pattern, part));
        Ok(joined(&tests.collect::<Lowered<Vec<_>>>()?, holds, Expr::and))
    }

    fn compare(&mut self, value: &Expr, operator: Binary, bound: Option<&Comparand>) -> Lowered {
        let bound = match (bound, value.ty.kind()) {
            (None, _) => return Ok(Expr::bool(true)),
            (Some(Comparand::Literal(literal)), Some(kind)) => self.literal(*literal, kind)?,
            (Some(Comparand::Constant(slot)), Some(_)) => self.constant(*slot)?,
            (Some(Comparand::Constant(_)), None) if matches!(value.ty, Type::Unit) => return Ok(Expr::bool(true)),
            (Some(Comparand::Constant(slot)), None)
                if let Fact::Constant(Shape::Enum(layout), evaluate) = self.fact(*slot)?
                    && let Value::Variant(variant, fields) = evaluate()
                    && fields.is_empty() =>
            {
                return Ok(is_variant(value, layout, variant));
            }
            _ => return self.refuse("a constant in a pattern must be a number, a `bool` or a variant with no fields"),
        };
        let bound = if matches!(bound.ty, Type::Pointer(..)) { bound.deref() } else { bound };
        Ok(value.clone().binary(operator, bound))
    }

    fn bind_subject(&mut self, pattern: &Pattern, subject: Subject, bind: &mut Binder<'_>) -> Lowered<()> {
        let subject = peeled(pattern, subject);
        match pattern {
            Pattern::Bind(binding, _) => {
                let operand = subject.operand.clone();
                let borrows = binding.by_reference.is_some() || (subject.by_reference && !binding.mutable);
                let value = if borrows { self.borrow(operand) } else { operand.expr };
                bind(self, binding, value)?;
            }
            Pattern::Or(alternatives) => {
                let bindings = pattern.bindings().into_iter();
                let variables: Vec<_> = bindings.map(|binding| (binding, self.declare(None, None))).collect();
                if !variables.is_empty() {
                    self.bind_first_match(alternatives, &subject, &mut |this, binding, value| {
                        let mut namesakes = variables.iter().filter(|(first, _)| first.id == binding.id);
                        namesakes.try_for_each(|&(_, variable)| this.assign_variable(variable, value.clone()))
                    })?;
                }
                return variables
                    .into_iter()
                    .try_for_each(|(binding, variable)| bind(self, binding, self.ir.read(variable)));
            }
            _ => {}
        }
        self.parts(pattern, subject)?.into_iter().try_for_each(|(pattern, part)| self.bind_subject(pattern, part, bind))
    }

    /// One of them is known to match.
    fn bind_first_match(&mut self, alternatives: &[Pattern], subject: &Subject, bind: &mut Binder<'_>) -> Lowered<()> {
        let [first, rest @ ..] = alternatives else { return Ok(()) };
        if rest.is_empty() {
            return self.bind_subject(first, subject.clone(), bind);
        }
        let (matches, site) = (self.test_subject(first, subject.clone())?, self.site);
        let (then, _) = self.body(|this| this.bind_subject(first, subject.clone(), bind))?;
        let (otherwise, _) = self.body(|this| this.bind_first_match(rest, subject, bind))?;
        self.branch(matches, site, then, otherwise);
        Ok(())
    }

    fn local(&mut self, binding: &Binding, value: Expr) -> Meaning {
        if let Some(tile) = self.ir.tiles.last().map(|tile| tile.variable)
            && value.ty.is_slice()
            && value.field(0).node == Node::Variable(tile)
        {
            self.ir.variables[tile].name.get_or_insert_with(|| binding.name.into());
        }
        let is_reference = value.ty.is_slice()
            || matches!(value.ty, Type::Pointer(..) | Type::Unit)
            || value.node == Node::Build
                && match value.ty.role() {
                    Some(Role::Closure(_) | Role::Iterator(_) | Role::Range(_)) => true,
                    role => matches!(role, Some(Role::Struct(_) | Role::Tuple)) && value.ty.has_pointer(),
                };
        let has_a_name = match value.node {
            Node::Variable(variable) => self.ir.variables[variable].name.is_some(),
            node => matches!(node, Node::Constant(_) | Node::Table(_)),
        };
        if !binding.mutable && (is_reference || (has_a_name && self.is_atom(&value))) {
            return Meaning::Alias(self.share(value));
        }
        Meaning::Variable(self.define(Some(binding.name), value, binding.mutable))
    }

    /// Each pattern inside this one, with the part of the value that it meets. Nothing is read yet.
    fn parts<'a>(&mut self, pattern: &'a Pattern, subject: Subject) -> Lowered<Vec<(&'a Pattern, Subject)>> {
        let Subject { mut operand, mut by_reference } = subject;
        if let Pattern::Tuple(Some(name), ..) | Pattern::Struct(name, _) = pattern
            && let Some(Role::Enum(layout)) = operand.expr.ty.role()
        {
            operand = self.payload(&operand, layout, self.variant_named(layout, *name)?);
        }
        let value = &operand.expr;
        let parts = match pattern {
            Pattern::Bind(_, Some(_)) => vec![operand],
            Pattern::Reference(_) if !operand.is_pointer() => return self.refuse("a pattern cannot look into a slice"),
            Pattern::Reference(_) => {
                by_reference = false;
                vec![target(&operand)]
            }
            Pattern::Variant(variant, Some(_)) => {
                vec![self.field(&operand, self.variant_layout(&value.ty, *variant)?.1)]
            }
            Pattern::Tuple(..) | Pattern::Struct(..)
                if matches!(value.ty, Type::Record(Role::Option | Role::Result, _)) =>
            {
                return self.refuse("write this variant by its own name: `Some`, `Ok` or `Err`");
            }
            Pattern::Struct(_, fields) => {
                let field = |(name, _): &(&str, _)| Ok(self.field(&operand, self.field_index(&value.ty, name)?));
                fields.iter().map(field).collect::<Lowered<_>>()?
            }
            Pattern::Tuple(_, front, back) if let Type::Record(_, fields) = &value.ty => (0..front.len())
                .chain(fields.len() - back.len()..fields.len())
                .map(|at| self.field(&operand, at))
                .collect(),
            Pattern::Array(front, back) if let Type::Array(_, len) = value.ty => {
                let element = |at| Operand { expr: value.element(Expr::usize(at)), form: operand.form };
                (0..front.len()).chain(len - back.len()..len).map(element).collect()
            }
            Pattern::Array(..) => return self.refuse("a pattern cannot look into a slice"),
            _ => Vec::new(),
        };
        let subjects = parts.into_iter().map(|operand| Subject { operand, by_reference });
        Ok(pattern.children().into_iter().zip(subjects).collect())
    }
}

/// `first` and then the tests in their order. Many make a balanced tree, which C compilers can take.
fn joined(tests: &[Expr], first: Expr, join: fn(Expr, Expr) -> Expr) -> Expr {
    const LONGEST_CHAIN: usize = 16;
    if tests.len() <= LONGEST_CHAIN {
        return tests.iter().cloned().fold(first, join);
    }
    let (front, back) = tests.split_at(tests.len() / 2);
    join(joined(front, first, join), joined(&back[1..], back[0].clone(), join))
}

/// What a reference points to. It reads the reference each time, as the reference may only be valid once tested.
fn target(reference: &Operand) -> Operand {
    Operand { expr: reference.expr.deref(), form: Form::Place }
}

/// Rust's default binding modes: a pattern that is not for a reference looks through one, and then borrows.
fn peeled(pattern: &Pattern, mut subject: Subject) -> Subject {
    let looks_through = !matches!(pattern, Pattern::Wild | Pattern::Bind(..) | Pattern::Reference(_) | Pattern::Or(_));
    while looks_through && subject.operand.is_pointer() {
        subject = Subject { operand: target(&subject.operand), by_reference: true };
    }
    subject
}
