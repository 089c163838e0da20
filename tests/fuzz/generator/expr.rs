//! Expressions of any type. Each is safe to use as an operand or a receiver, and its type needs no context.

use super::scope::{Access, Label, Return};
use super::types::{Ty, int};
use super::{Generator, one_line};

impl Generator {
    pub fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        if depth == 0 || self.percent(12) {
            return self.leaf(ty, depth);
        }
        self.retry(|this| if this.percent(60) { this.operation(ty, depth - 1) } else { this.construct(ty, depth - 1) })
    }

    /// An expression for a position that fixes its type, so that literals need none.
    pub fn inferred(&mut self, ty: &Ty, depth: usize) -> String {
        match (self.below(20), self.untyped_literal(ty), self.untyped_literal(ty)) {
            (0..=2, Some(literal), _) => literal,
            (3, Some(left), Some(right)) if matches!(ty, Ty::Int(_)) => format!("(!{left} ^ {right} >> 1)"),
            (3, Some(left), Some(right)) => format!("({left} * {right} + 0.1)"),
            _ => self.expr(ty, depth),
        }
    }

    /// A second operand. `x < x` and `x ^ x` hide more than they show.
    pub fn other_than(&mut self, first: &str, ty: &Ty, depth: usize) -> String {
        let second = self.inferred(ty, depth);
        if second == first { self.literal(ty) } else { second }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        if self.percent(70) { self.comparison(depth.saturating_sub(1)) } else { self.expr(&Ty::Bool, depth) }
    }

    fn leaf(&mut self, ty: &Ty, depth: usize) -> String {
        if self.percent(90)
            && let Some(place) = self.place(Access::Read, depth, |found| found == ty)
        {
            return place.text;
        }
        if ty.is_number()
            && self.percent(75)
            && let Some(place) = self.place(Access::Read, depth, Ty::is_number)
        {
            return self.convert(&place.text, &place.ty, ty);
        }
        match ty {
            Ty::Bool if self.percent(75) => self.comparison(0),
            Ty::Bool | Ty::Enum(_) | Ty::Int(_) | Ty::Float(_) | Ty::Generic { .. } => {
                if self.percent(15) {
                    self.host_constant(ty)
                } else {
                    self.literal(ty)
                }
            }
            _ => self.aggregate(ty, &mut |this, part| this.leaf(part, 0)),
        }
    }

    /// What is particular to the type.
    fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(match ty {
            _ if ty.is_number() => self.number(ty, depth)?,
            Ty::Bool => self.boolean(depth)?,
            Ty::Enum(_) => self.leaf(ty, depth),
            Ty::Option(inner) if self.percent(70) => self.option(inner, depth)?,
            Ty::Struct(definition) if self.percent(25) => {
                let (field, part) = self.pick(&definition.fields);
                format!("({} {{ {field}: {}, ..{} }})", definition.name, self.expr(&part, depth), self.expr(ty, depth))
            }
            Ty::Struct(definition) if ty.is_pair() && self.percent(70) => {
                let number = definition.argument.as_ref()?;
                match self.below(4) {
                    0 => format!("({} + {})", self.expr(ty, depth), self.expr(ty, depth)),
                    1 => format!("({} * {})", self.expr(ty, depth), self.expr(number, depth)),
                    2 => format!("(-{})", self.expr(ty, depth)),
                    _ => format!("Pair::<{number}>::from({})", self.expr(number, depth)),
                }
            }
            _ => self.aggregate(ty, &mut |this, part| this.expr(part, depth.min(1))),
        })
    }

    fn option(&mut self, inner: &Ty, depth: usize) -> Option<String> {
        let ty = Ty::Option(inner.clone().into());
        Some(match (self.below(5), inner) {
            (0, _) => format!("{}.or({})", self.expr(&ty, depth), self.expr(&ty, depth)),
            (1, _) => format!("{}.ok()", self.expr(&Ty::Result(inner.clone().into(), self.int_type().into()), depth)),
            (_, Ty::Int(integer)) => self.checked(*integer, depth),
            _ => return None,
        })
    }

    /// What works for every type: control flow, calls and side effects.
    fn construct(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        Some(match self.below(26) {
            0 | 1 => {
                let condition = self.condition(depth);
                format!("(if {condition} {{ {} }} else {{ {} }})", self.expr(ty, depth), self.inferred(ty, depth))
            }
            2 => format!("({})", one_line(&self.match_on(depth, &mut |this| this.expr(ty, depth)))),
            3 => self.scoped(|this| format!("({{ {} {} }})", one_line(&this.statement(depth)), this.expr(ty, depth))),
            4 => self.labelled_block(ty, depth),
            5 => self.loop_with_value(ty, depth),
            6..=8 => self.call_for(ty, depth)?,
            9..=11 if self.scope.has_trace => format!("note({}, trace)", self.expr(ty, depth)),
            12 => {
                let value = self.expr(ty, depth);
                format!("exchange({value}, &mut {})", self.place(Access::Write, depth, |found| found == ty)?.text)
            }
            13 | 14 => self.overwritten_operand(ty, depth)?,
            15 => self.unwrapped(ty, depth),
            16 if matches!(self.scope.returns, Return::Value(Ty::Option(_))) => {
                format!("{}?", self.expr(&Ty::Option(ty.clone().into()), depth + 1))
            }
            17 => self.looked_up(ty, depth)?,
            18 if ty.is_number() => match self.below(3) {
                0 => format!("{}.0", self.expr(&Ty::Tuple(vec![ty.clone(), self.scalar_type()]), depth + 1)),
                1 => format!("{}.folded()", self.expr(&super::types::pair(ty.clone()), depth)),
                _ => {
                    let array = self.expr(&Ty::Array(ty.clone().into(), 2), depth);
                    format!("{array}[{} % 2]", self.expr(&int("usize"), depth))
                }
            },
            19 => self.place(Access::Read, depth + 1, |found| found == ty)?.text,
            20 => self.called_closure(ty, depth),
            21 | 22 => self.chain(ty, depth)?,
            23 => self.chosen(ty, depth),
            24 | 25 => self.through_a_ring(ty, depth)?,
            _ => return None,
        })
    }

    /// Reads a variable, and changes it before the value is used.
    fn overwritten_operand(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, 0, |found| found == ty)?.text;
        let change = format!("{{ {place} = {}; {place} }}", self.inferred(ty, depth));
        Some(match (self.below(3), ty) {
            (0, Ty::Int(_) | Ty::Bool) => format!("({place} ^ {change})"),
            (0, Ty::Float(_)) => format!("({place} - {change})"),
            (1, _) if ty.is_number() => format!("{place}.wrapping_sub({change})"),
            (2, _) => format!("[{place}, {change}][0]"),
            _ => format!("({place}, {change}).0"),
        })
    }

    fn labelled_block(&mut self, ty: &Ty, depth: usize) -> String {
        let label = self.unique("'block");
        self.scoped(|this| {
            this.scope.labels.push(Label::Block(label.clone(), ty.clone()));
            let early = format!("if {} {{ break {label} {}; }}", this.condition(depth), this.expr(ty, depth));
            format!("({label}: {{ {early} {} {} }})", one_line(&this.statement(depth)), this.expr(ty, depth))
        })
    }

    fn unwrapped(&mut self, ty: &Ty, depth: usize) -> String {
        let is_option = self.percent(70);
        let inner = ty.clone().into();
        let wrapper = if is_option { Ty::Option(inner) } else { Ty::Result(inner, self.int_type().into()) };
        let wrapped = self.expr(&wrapper, depth + 1);
        match self.may_panic() {
            true if is_option && self.percent(50) => format!("{wrapped}.expect(\"stated: none\")"),
            true => format!("{wrapped}.unwrap()"),
            false => format!("{wrapped}.unwrap_or({})", self.inferred(ty, depth)),
        }
    }

    fn looked_up(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let items = self.place(Access::Read, 0, |found| found.element() == Some(ty))?;
        let index = self.restricted(items.root, Access::Read, |this| this.expr(&int("usize"), depth));
        let found = match self.below(4) {
            0 => return Some(format!("(unsafe {{ *{}.get_unchecked({index} % {}) }})", items.text, items.length())),
            1 => format!("{}.{}()", items.text, self.word("first last")),
            _ => format!("{}.get({index} % 5)", items.text),
        };
        Some(format!("(match {found} {{ Some(&found) => found, None => {} }})", self.expr(ty, 0)))
    }

    fn comparison(&mut self, depth: usize) -> String {
        let ty = if self.percent(85) { self.number_type() } else { self.value_type() };
        let ty = if ty.has_equality() || ty.is_pair() { ty } else { self.scalar_type() };
        let is_ordered = ty.is_number() || matches!(ty, Ty::Enum(_) | Ty::Bool);
        let operator = self.word(if is_ordered { "< <= > >= < > == !=" } else { "== !=" });
        let left = self.expr(&ty, depth);
        let right = |this: &mut Self| this.other_than(&left, &ty, depth);
        format!("({left} {operator} {})", if ty.is_primitive() { right(self) } else { self.read_only(right) })
    }

    fn boolean(&mut self, depth: usize) -> Option<String> {
        Some(match self.below(12) {
            0..=3 => {
                let operator = self.word("&& || && || & | ^");
                format!("({} {operator} {})", self.condition(depth), self.expr(&Ty::Bool, depth))
            }
            4 => format!("(!{})", self.condition(depth)),
            5 => {
                let ty = self.scalar_type();
                format!("matches!({}, ({}))", self.expr(&ty, depth), self.pattern(&ty, false))
            }
            6 => {
                let (ty, dots) = (self.pick(&self.palette[..3]), self.word(".. ..="));
                format!("({}{dots}{}).contains(&{})", self.expr(&ty, 0), self.expr(&ty, depth), self.expr(&ty, depth))
            }
            7 => {
                format!("{}.{}()", self.expr(&Ty::Option(self.int_type().into()), depth), self.word("is_some is_none"))
            }
            8 => {
                let ty = Ty::Result(self.number_type().into(), self.int_type().into());
                format!("{}.{}()", self.expr(&ty, depth), self.word("is_ok is_err"))
            }
            9 | 10 => self.number_test(depth)?,
            _ => self.comparison(depth),
        })
    }
}
