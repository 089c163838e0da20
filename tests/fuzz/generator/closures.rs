//! Closures, on their own and in chains of iterators.

use super::scope::{Access, Return};
use super::types::{Ty, int};
use super::{Generator, list};

impl Generator {
    /// What follows a closure's parameters. No jump leaves it.
    fn closure_body(&mut self, result: &Ty, depth: usize) -> String {
        self.scoped(|this| {
            this.scope.labels.clear();
            this.scope.returns = Return::Value(result.clone());
            format!("-> {result} {{ {} }}", this.expr(result, depth))
        })
    }

    /// Each parameter comes with its pattern, which is `&` for a reference.
    fn closure(&mut self, parameters: &[(&str, &Ty)], result: &Ty, depth: usize) -> String {
        self.scoped(|this| {
            let parameters = list(parameters.iter().map(|(borrow, ty)| {
                let name = this.unique("given");
                this.declare(&name, ty, Access::Read);
                format!("{borrow}{name}: {borrow}{ty}")
            }));
            format!("|{parameters}| {}", this.closure_body(result, depth))
        })
    }

    /// A closure that may change what it captures, called twice.
    pub fn called_closure(&mut self, ty: &Ty, depth: usize) -> String {
        let (parameter, name) = (self.scalar_type(), self.unique("closure"));
        let arguments = format!("({}, {})", self.expr(&parameter, depth), self.expr(&parameter, 0));
        let closure = self.closure(&[("", &parameter)], ty, depth + 1);
        match self.below(3) {
            0 => format!("twice({arguments}, {closure})"),
            1 => format!("({{ let both = {arguments}; let mut {name} = {closure}; twice(both, &mut {name}) }})"),
            _ => format!("({{ let both = {arguments}; let mut {name} = {closure}; {name}(both.0); {name}(both.1) }})"),
        }
    }

    /// The closures are all alive at once, so only the first takes the trace, and none writes a variable.
    pub fn chain(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        self.read_only(|this| {
            let (walk, mut item) = (this.short_walk(depth)?, this.scalar_type());
            let first = this.scoped(|this| {
                this.declare_items(&walk);
                this.closure_body(&item, depth + 1)
            });
            let mut text = format!("{}.map(|{}| {first})", walk.text, walk.pattern);
            this.scope.has_trace = false;
            for _ in 0..this.below(3) {
                text += &match this.word("filter take_while filter_map map") {
                    "filter_map" => {
                        let from = std::mem::replace(&mut item, this.int_type());
                        format!(".filter_map({})", this.closure(&[("", &from)], &Ty::Option(item.clone().into()), 1))
                    }
                    "map" => format!(".map({})", this.closure(&[("", &item)], &item, 1)),
                    adaptor => format!(".{adaptor}({})", this.closure(&[("&", &item)], &Ty::Bool, 1)),
                };
            }
            Some(this.consumed(&text, &item, ty, depth))
        })
    }

    fn consumed(&mut self, items: &str, item: &Ty, ty: &Ty, depth: usize) -> String {
        let test = |this: &mut Self, borrow| this.closure(&[(borrow, item)], &Ty::Bool, 1);
        let (found, inner) = match (self.below(7), item) {
            (0 | 1, _) if *ty == Ty::Bool => return format!("{items}.{}({})", self.word("any all"), test(self, "")),
            (0, _) => (format!("{items}.find({})", test(self, "&")), item.clone()),
            (1, _) => (format!("{items}.position({})", test(self, "")), int("usize")),
            (2, _) => (format!("Some({items}.count())"), int("usize")),
            (3 | 4, Ty::Int(_)) => (format!("{items}.{}()", self.word("min max")), item.clone()),
            (3 | 4, Ty::Float(32 | 64)) => {
                (format!("Some({items}.{}::<{item}>())", self.word("sum product")), item.clone())
            }
            _ => {
                let first = self.expr(ty, 0);
                return format!("{items}.fold({first}, {})", self.closure(&[("", ty), ("", item)], ty, depth + 1));
            }
        };
        format!("{found}.map_or({}, {})", self.expr(ty, 0), self.closure(&[("", &inner)], ty, depth))
    }
}
