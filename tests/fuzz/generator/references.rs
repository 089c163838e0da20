//! References, sub-slices and the methods of slices.

use super::Generator;
use super::scope::Access;
use super::stmt::is_value;
use super::types::{Ty, int};

impl Generator {
    /// A block that borrows something and works through the borrow.
    pub fn borrowing_block(&mut self, depth: usize) -> Option<String> {
        self.scoped(|this| {
            let access = this.pick(&[Access::Read, Access::Write, Access::Write]);
            let first = this.scope.variables.len();
            let head =
                if this.percent(50) { this.borrow_value(access, depth) } else { this.borrow_part(access, depth) }?;
            let root = this.scope.variables.len() - 1;
            let target = this.place_in(root, depth + 1, is_value)?;
            let used = match access {
                Access::Write => format!("{} = {};", target.text, this.inferred(&target.ty, depth + 1)),
                _ => this.bind(&target.text, &target.ty),
            };
            Some(format!("{head}\n{used}\n{}\n{}}}", this.statement(depth), this.notes(first)))
        })
    }

    /// The keyword for a borrow with this access, which restricts the variable for the rest of the scope.
    pub fn lend(&mut self, root: usize, access: Access) -> &'static str {
        self.restrict(root, if access == Access::Write { Access::None } else { Access::Read });
        if access == Access::Write { "&mut " } else { "&" }
    }

    fn borrow_value(&mut self, access: Access, depth: usize) -> Option<String> {
        let (name, place) = (self.unique("borrowed"), self.place(access, depth, is_value)?);
        // Both are in one variable, as a reference may not point into two kinds of memory.
        let other = self.place_in(place.root, depth, |ty| *ty == place.ty)?.text;
        let condition = self.condition(depth);
        let (borrow, text) = (self.lend(place.root, access), &place.text);
        let part = &mut |this: &mut Self, ty: &Ty| {
            let name = this.unique("borrowed");
            this.declare_reference(&name, ty, access);
            name
        };
        if let Some(pattern) = self.percent(50).then(|| self.destructured(&place.ty, part)).flatten() {
            return Some(format!("{{\nlet {pattern} = {borrow}{text};"));
        }
        if let Ty::Option(inner) = &place.ty {
            return Some(format!("if let Some({}) = {borrow}{text} {{", part(self, inner)));
        }
        self.declare_reference(&name, &place.ty, access);
        Some(match self.percent(35) {
            true => format!("{{\nlet {name} = if {condition} {{ {borrow}{text} }} else {{ {borrow}{other} }};"),
            false => format!("{{\nlet {name} = {borrow}{text};"),
        })
    }

    fn borrow_part(&mut self, access: Access, depth: usize) -> Option<String> {
        let (name, at, items) = (self.unique("window"), self.unique("at"), self.sequence(access)?);
        let (index, text, element) = (self.index(&items, depth + 1), &items.text, items.ty.element()?);
        let (borrow, slice) = (self.lend(items.root, access), Ty::Slice(element.clone().into()));
        let suffix = if access == Access::Write { "_mut" } else { "" };
        let (ty, binding) = match self.below(8) {
            0 => (&slice, format!("let {name} = {borrow}{text}[{at}..];")),
            1 => (&slice, format!("let {name} = {borrow}{text}[..={at}];")),
            2 => (&slice, format!("let {name} = {borrow}{text}[{at} / 2..{at} + 1][{at} / 4..];")),
            3 if self.may_panic() => (&slice, format!("let {name} = {borrow}{text}[1..{at} + 1];")),
            4 if access == Access::Write => (element, format!("let {name} = cyclic({at} + 1, &mut {text}[..]);")),
            5 if access == Access::Write => {
                (element, format!("let {name} = unsafe {{ {text}.get_unchecked_mut({at} % length) }};"))
            }
            6 => {
                self.declare_reference(&name, element, access);
                return Some(format!("let {at} = {index};\nif let Some({name}) = {text}.get{suffix}({at} + 1) {{"));
            }
            _ => {
                let front = match access {
                    Access::Write => {
                        format!("if !front.is_empty() {{ std::mem::swap(&mut front[0], &mut {name}[0]); }}")
                    }
                    _ => format!("let {name} = if front.is_empty() {{ {name} }} else {{ front }};"),
                };
                (&slice, format!("let (front, {name}) = {text}.split_at{suffix}({at});\n{front}"))
            }
        };
        self.declare_reference(&name, ty, access);
        Some(format!("{{\nlet ({at}, length): (usize, usize) = ({index}, {});\n{binding}", items.length()))
    }

    pub fn slice_statement(&mut self, depth: usize) -> Option<String> {
        let items = self.sequence(Access::Write)?;
        let (text, element) = (&items.text, items.ty.element()?);
        self.restricted(items.root, Access::None, |this| {
            Some(match this.below(3) {
                0 => format!("{text}[{}..].fill({});", this.below(2), this.inferred(element, depth)),
                1 => {
                    let (first, second) = (this.index(&items, 1), this.index(&items, depth));
                    format!("{{ let (first, second) = ({first}, {second}); {text}.swap(first, second); }}")
                }
                _ => {
                    let source = this.expr(&Ty::Array(element.clone().into(), 2), depth);
                    let end =
                        if this.may_panic() { format!("{} % 2", this.expr(&int("usize"), 0)) } else { "1".into() };
                    format!("{text}[..{end}].copy_from_slice(&{source}[1..]);")
                }
            })
        })
    }
}
