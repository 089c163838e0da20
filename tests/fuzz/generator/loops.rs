//! Loops, each of which runs a few times at most.

use super::scope::{Access, Label};
use super::types::{Ty, int};
use super::{Generator, one_line};

pub const UNROLL_HINTS: [&str; 2] = ["#[unroll] ", "#[unroll(2)] "];

/// An iterator, and the pattern that takes its items apart.
pub struct Walk {
    pub text: String,
    pub pattern: String,
    bindings: Vec<(String, Ty, Option<Access>)>,
    /// Whether it is an `ExactSizeIterator`, which most adapters need to be reversed.
    is_exact: bool,
    is_reversible: bool,
    is_short: bool,
}

impl Generator {
    pub fn for_loop(&mut self, depth: usize) -> Option<String> {
        let label = self.unique("'walk");
        self.scoped(|this| {
            let (walk, first) = (this.short_walk(depth)?, this.scope.variables.len());
            this.declare_items(&walk);
            this.scope.labels.push(Label::Loop(label.clone(), None));
            let (hint, notes) = (this.unroll_hint(), this.notes(first));
            let body = this.statements(1 + this.below(2), depth);
            Some(format!("{hint}{label}: for {} in {} {{\n{notes}{body}}}", walk.pattern, walk.text))
        })
    }

    pub fn short_walk(&mut self, depth: usize) -> Option<Walk> {
        let mut walk = self.walk(depth)?;
        for _ in 0..self.below(4) {
            self.adapt(&mut walk, depth);
        }
        if !walk.is_short {
            walk.text += &format!(".take({})", 1 + self.below(4));
        }
        Some(walk)
    }

    pub fn declare_items(&mut self, walk: &Walk) {
        for (name, ty, borrow) in &walk.bindings {
            match borrow {
                Some(access) => self.declare_reference(name, ty, *access),
                None => self.declare(name, ty, Access::Read),
            }
        }
    }

    fn unroll_hint(&self) -> &'static str {
        if self.percent(15) { self.pick(&UNROLL_HINTS) } else { "" }
    }

    /// Restricts what it borrows for the rest of the scope.
    fn walk(&mut self, depth: usize) -> Option<Walk> {
        let name = self.unique("item");
        if self.percent(45) {
            return Some(self.range(name, depth));
        }
        let access = self.pick(&[Access::Read, Access::Write]);
        let items = self.sequence(access)?;
        let (place, is_array) = (&items.text, matches!(items.ty, Ty::Array(..)));
        let (text, pattern, borrow) = match (self.below(4), access) {
            (0, Access::Write) => (format!("(&mut {place}[..]).into_iter()"), name.clone(), Some(access)),
            (_, Access::Write) => (format!("{place}.iter_mut()"), name.clone(), Some(access)),
            (0, _) if is_array => (format!("{place}.into_iter()"), name.clone(), None),
            (1, _) => (format!("{place}.iter().copied()"), name.clone(), None),
            (2, _) => (format!("{place}.iter()"), format!("&{name}"), None),
            _ => (format!("{place}.iter()"), name.clone(), Some(access)),
        };
        match access {
            Access::Write => self.restrict(items.root, Access::None),
            // An array is copied, so the loop's body may change it.
            _ if text.ends_with("into_iter()") => {}
            _ => self.restrict(items.root, Access::Read),
        }
        let bindings = vec![(name, items.ty.element()?.clone(), borrow)];
        // Shared memory is too long to walk in nested loops.
        Some(Walk { text, pattern, bindings, is_exact: true, is_reversible: true, is_short: place != "tile" })
    }

    fn range(&mut self, name: String, depth: usize) -> Walk {
        let (ty, dots) = (self.int_type(), self.word(".. ..="));
        let Ty::Int(integer) = ty else { unreachable!("{ty} is an integer") };
        let bound = self.expr(&ty, depth);
        let (start, end, is_short) = match self.below(6) {
            0 => (bound, self.expr(&ty, depth), false),
            1 => (format!("{ty}::MAX - ({bound} & 3)"), format!("{ty}::MAX"), true),
            2 => (format!("{ty}::MIN"), format!("{ty}::MIN + ({bound} & 3)"), true),
            3 => (format!("{bound} % 3"), "5".into(), true),
            _ => ("0".into(), format!("({bound} & 3) + 1"), true),
        };
        let is_exact = integer.bits <= 16 || dots == ".." && (integer.bits == 32 || integer.name.ends_with("size"));
        let (text, bindings) = (format!("({start}{dots}{end})"), vec![(name.clone(), ty, None)]);
        Walk { text, pattern: name, bindings, is_exact, is_reversible: true, is_short }
    }

    fn adapt(&mut self, walk: &mut Walk, depth: usize) {
        let amount = match self.percent(50) {
            true => self.below(3).to_string(),
            false => format!("{} % 3", self.expr(&int("usize"), depth)),
        };
        match self.below(7) {
            0 | 1 if walk.is_reversible => return walk.text += ".rev()",
            2 if self.may_panic() => walk.text += &format!(".step_by({amount})"),
            2 => walk.text += &format!(".step_by({amount} + 1)"),
            3 => walk.text += &format!(".skip({amount})"),
            4 => walk.text += &format!(".take({amount} + 1)"),
            5 => {
                let Some(other) = self.walk(0) else { return };
                walk.text += &format!(".zip({})", other.text);
                walk.pattern = format!("({}, {})", walk.pattern, other.pattern);
                walk.bindings.extend(other.bindings);
                // Reversing a zip walks off the longer side's excess, item by item.
                walk.is_exact &= other.is_exact && other.is_short && walk.is_short;
                walk.is_short |= other.is_short;
            }
            _ => {
                let name = self.unique("position");
                walk.text += ".enumerate()";
                walk.pattern = format!("({name}, {})", walk.pattern);
                walk.bindings.push((name, int("usize"), None));
            }
        }
        walk.is_reversible &= walk.is_exact;
    }

    /// A `while` or a `loop`. It counts before its body, so that a `continue` cannot skip the count.
    pub fn counted_loop(&mut self, depth: usize) -> String {
        let (label, turns, limit) = (self.unique("'repeat"), self.unique("turns"), 2 + self.below(3));
        self.declare(&turns, &int("u8"), Access::Read);
        self.scoped(|this| {
            this.scope.labels.push(Label::Test);
            let head = match this.below(4) {
                0 => format!("loop {{\n{turns} += 1; if {turns} > {limit} {{ break; }}"),
                1 => format!("while {turns} < {limit} && {} {{\n{turns} += 1;", this.let_chain(depth)),
                2 => format!("while ({{ {turns} += 1; {turns} <= {limit} }}) && {} {{", this.condition(depth + 1)),
                _ => format!("while let Some(1..) = {limit}_u8.checked_sub({turns}) {{\n{turns} += 1;"),
            };
            this.scope.labels.push(Label::Loop(label.clone(), None));
            let (hint, body) = (this.unroll_hint(), this.statements(2, depth));
            format!("let mut {turns} = 0_u8;\n{hint}{label}: {head}\n{body}}}")
        })
    }

    pub fn loop_with_value(&mut self, ty: &Ty, depth: usize) -> String {
        let (label, turns) = (self.unique("'search"), self.unique("turns"));
        self.scoped(|this| {
            this.declare(&turns, &int("u8"), Access::Read);
            // The value of the last exit must not `continue`, so the label comes into scope after it.
            this.scope.labels.push(Label::Test);
            let exit = format!("{turns} += 1; if {turns} > 2 {{ break {}; }}", this.expr(ty, depth));
            this.scope.labels.push(Label::Loop(label.clone(), Some(ty.clone())));
            format!("({{ let mut {turns} = 0_u8; {label}: loop {{ {exit} {} }} }})", one_line(&this.statement(depth)))
        })
    }
}
