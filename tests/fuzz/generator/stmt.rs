//! Statements. `depth` bounds both their nesting and that of their expressions.

use super::Generator;
use super::scope::{Access, Label, Return};
use super::types::Ty;

impl Generator {
    /// Statements, and then a note of what they declared, so that few results go unseen.
    pub fn statements(&mut self, count: usize, depth: usize) -> String {
        let first = self.scope.variables.len();
        let text: String = (0..count).map(|_| self.statement(depth) + "\n").collect();
        text + &self.notes(first)
    }

    /// Notes the variables from this one on.
    pub fn notes(&self, first: usize) -> String {
        let roots = self.visible(Access::Read).into_iter().filter(|&root| root >= first && self.scope.has_trace);
        let values = roots.map(|root| &self.scope.variables[root]).filter(|found| !matches!(found.ty, Ty::Slice(_)));
        let notes =
            values.map(|found| format!("note({}{}, trace);", if found.is_reference { "*" } else { "" }, found.name));
        notes.collect::<Vec<_>>().join(" ") + "\n"
    }

    pub fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| format!("{{\n{}}}", this.statements(1 + usize::from(this.percent(35)), depth)))
    }

    pub fn statement(&mut self, depth: usize) -> String {
        self.retry(|this| match this.below(if depth == 0 { 11 } else { 26 }) {
            0 | 1 => Some(this.binding_statement(depth)),
            2 | 3 => this.assignment(depth),
            4..=6 => this.compound_assignment(depth),
            7 | 8 => this.jump().map(|jump| format!("if {} {{ {jump}; }}", this.condition(depth))),
            9 => this.slice_statement(depth),
            10 if this.panic_percent > 0 && this.percent(40) => Some(this.check(depth)),
            11 | 12 => Some(this.branch(depth - 1)),
            13 => Some(this.match_on(depth - 1, &mut |this| this.block(depth - 1))),
            14..=17 => this.for_loop(depth - 1),
            18 => Some(this.counted_loop(depth - 1)),
            19..=21 => this.borrowing_block(depth - 1),
            22 => this.let_else(depth - 1),
            23 => this.late_typed(depth - 1),
            24 => this.parallel_assignment(depth - 1),
            25 => this.call_statement(this.pick_any(&this.functions)?, depth - 1),
            _ => None,
        })
    }

    pub fn bind(&mut self, value: &str, ty: &Ty) -> String {
        let name = self.name();
        self.declare(&name, ty, Access::Write);
        format!("let mut {name} = {value};")
    }

    pub fn binding_statement(&mut self, depth: usize) -> String {
        let ty = self.value_type();
        if self.percent(12) {
            let (name, condition) = (self.unique("late"), self.condition(depth));
            let (first, second) = (self.expr(&ty, depth), self.inferred(&ty, 0));
            self.declare(&name, &ty, Access::Read);
            return format!("let {name}; if {condition} {{ {name} = {first}; }} else {{ {name} = {second}; }}");
        }
        if self.percent(20) {
            let (name, value) = (self.name(), self.inferred(&ty, depth));
            self.declare(&name, &ty, Access::Write);
            return format!("let mut {name}: {ty} = {value};");
        }
        let value = self.expr(&ty, depth);
        let part = &mut |this: &mut Self, ty: &Ty| {
            let name = this.unique("part");
            this.declare(&name, ty, Access::Write);
            format!("mut {name}")
        };
        match self.percent(35).then(|| self.destructured(&ty, part)).flatten() {
            Some(pattern) => format!("let {pattern} = {value};"),
            None => self.bind(&value, &ty),
        }
    }

    fn assignment(&mut self, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, depth, is_value)?;
        Some(format!("{} = {};", place.text, self.other_than(&place.text, &place.ty, depth)))
    }

    fn compound_assignment(&mut self, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, depth, |ty| ty.is_number() || ty.is_pair() || *ty == Ty::Bool)?;
        let ty = &place.ty;
        let access = if ty.is_primitive() { Access::Write } else { Access::Read };
        let (operator, value) = self.restricted(place.root, access, |this| {
            Some(match (this.below(6), ty) {
                (0, Ty::Int(integer)) => (this.word("/ %"), this.divisor(*integer, depth)),
                (1, Ty::Int(integer)) => (this.word("<< >>"), this.shift_distance(*integer, depth)),
                (2..=4, Ty::Int(_) | Ty::Generic { .. }) if this.may_overflow() => {
                    (this.word("+ - *"), this.inferred(ty, depth))
                }
                (_, Ty::Int(_) | Ty::Bool) => (this.word("^ ^ | &"), this.other_than(&place.text, ty, depth)),
                (_, Ty::Generic { float: false }) => return None,
                (_, Ty::Struct(_)) => ("-", this.expr(ty, depth)),
                _ => (this.word("+ - * / %"), this.inferred(ty, depth)),
            })
        })?;
        Some(format!("{} {operator}= {value};", place.text))
    }

    fn parallel_assignment(&mut self, depth: usize) -> Option<String> {
        let first = self.place(Access::Write, depth, is_value)?;
        let same = |ty: &Ty| *ty == first.ty;
        if self.percent(35) {
            let second = self.restricted(first.root, Access::None, |this| this.place(Access::Write, depth, same))?;
            return Some(format!("std::mem::swap(&mut {}, &mut {});", first.text, second.text));
        }
        let places = format!("{}, {}", first.text, self.place(Access::Write, depth, same)?.text);
        let values = format!("{}, {}", self.expr(&first.ty, depth), self.expr(&first.ty, 0));
        Some(if self.percent(60) { format!("({places}) = ({values});") } else { format!("[{places}] = [{values}];") })
    }

    /// A variable that is used before anything says what type it has.
    fn late_typed(&mut self, depth: usize) -> Option<String> {
        let place = self.place(Access::Write, depth, |ty| ty.is_primitive() && ty.is_number())?;
        let (name, first, second) =
            (self.unique("late"), self.untyped_literal(&place.ty)?, self.untyped_literal(&place.ty)?);
        let change = match place.ty {
            Ty::Int(_) if self.may_overflow() => format!("{name} {}= {second}", self.word("+ - *")),
            Ty::Int(_) => format!("{name} = (!{name} << 3 ^ {second}) / 3"),
            _ => format!("{name} = {name} / 3.0 + {second}"),
        };
        Some(format!("let mut {name} = {first}; {change}; {} = {name};", place.text))
    }

    fn branch(&mut self, depth: usize) -> String {
        let taken = self.scoped(|this| {
            let test = if this.percent(40) { this.let_chain(depth) } else { this.condition(depth + 1) };
            format!("if {test} {}", this.block(depth))
        });
        match self.below(6) {
            0 => format!("{taken} else {}", self.branch(depth)),
            1 | 2 => format!("{taken} else {}", self.block(depth)),
            _ => taken,
        }
    }

    fn let_else(&mut self, depth: usize) -> Option<String> {
        let (jump, ty) = (self.jump()?, Ty::Option(self.int_type().into()));
        let value = self.expr(&ty, depth + 1);
        Some(format!("let ({}) = {value} else {{ {jump} }};", self.pattern(&ty, true)))
    }

    pub fn jump(&mut self) -> Option<String> {
        let labels = self.scope.labels.clone();
        if labels.is_empty() || self.percent(15) {
            return match self.scope.returns.clone() {
                // Seldom, or the rest of the program would hardly run.
                Return::Unit if self.percent(20) => Some("return".into()),
                Return::Value(ty) => Some(format!("return {}", self.inferred(&ty, 0))),
                _ => None,
            };
        }
        let target = self.below(labels.len());
        match &labels[target] {
            Label::Block(name, ty) => Some(format!("break {name} {}", self.expr(ty, 0))),
            Label::Loop(name, value) => {
                let name = if target + 1 == labels.len() && self.percent(50) { "" } else { name };
                Some(match value {
                    _ if self.percent(45) => format!("continue {name}"),
                    Some(ty) => format!("break {name} {}", self.expr(ty, 0)),
                    None => format!("break {name}"),
                })
            }
            Label::Test => None,
        }
    }

    /// The runner compares the whole of a message that starts with "stated".
    fn check(&mut self, depth: usize) -> String {
        let (ty, prefix) = (self.int_type(), self.pick(&["", "", "debug_"]));
        let (value, other) = (self.expr(&ty, depth), self.read_only(|this| this.expr(&ty, 0)));
        match self.below(4) {
            0 => format!("{prefix}assert!({value} & 7 != 3, \"stated {{}} {{:x}}\", {other}, {other});"),
            1 => format!("{prefix}assert_ne!({value}, {other} ^ 1);"),
            2 => format!("{prefix}assert_eq!({value} % 8 == 5, false);"),
            _ => format!("if {value} % 8 == 1 {{ {}!(); }}", self.word("panic unreachable todo unimplemented")),
        }
    }
}

pub fn is_value(ty: &Ty) -> bool {
    match ty {
        Ty::Slice(_) => false,
        Ty::Struct(definition) => definition.name != "State",
        _ => true,
    }
}
