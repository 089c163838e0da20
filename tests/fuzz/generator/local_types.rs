//! Uses of the library's enum with data, and of its struct that holds a slice.

use super::Generator;
use super::scope::Access;
use super::types::{Ty, int};

impl Generator {
    /// Makes a `Choice`, changes it through a reference, and takes it apart.
    pub fn chosen(&mut self, ty: &Ty, depth: usize) -> String {
        let (held, tag) = (self.scalar_type(), int("u8"));
        let (first, second) = (self.condition(depth), self.condition(0));
        let made = format!(
            "if {first} {{ Choice::One({}) }} else if {second} {{ Choice::Tagged {{ tag: {}, value: {} }} }} else {{ Choice::Neither }}",
            self.expr(&held, depth),
            self.expr(&tag, 0),
            self.expr(&held, 0),
        );
        let made = if self.percent(40) { format!("({made}).turned()") } else { format!("({made})") };
        let (value, small) = (self.unique("held"), self.unique("tag"));
        let arms = self.scoped(|this| {
            this.declare(&value, &held, Access::Read);
            let guard = this.read_only(|this| {
                this.scope.has_trace = false;
                this.condition(0)
            });
            let either = format!(
                "Choice::One({value}) | Choice::Tagged {{ tag: 0..9, value: {value} }} if {guard} => {}",
                this.expr(ty, depth)
            );
            this.declare(&small, &tag, Access::Read);
            format!("{either}, Choice::Tagged {{ tag: {small}, value: {value} }} => {}", this.expr(ty, depth))
        });
        format!(
            "(match {made} {{ {arms}, Choice::<{held}>::Neither => {}, _ => {} }})",
            self.expr(ty, 0),
            self.expr(ty, 0)
        )
    }

    /// Writes and reads an array or a slice through a `Ring`.
    pub fn through_a_ring(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let items = self.place(Access::Write, 0, |found| found.element() == Some(ty))?;
        let ring = self.unique("ring");
        Some(self.restricted(items.root, Access::None, |this| {
            let [start, written, read] = [depth, 0, 0].map(|depth| this.expr(&int("usize"), depth));
            format!(
                "({{ let mut {ring} = Ring {{ start: {start}, items: &mut {}[..] }}; {ring}[{written}] = {}; {ring}.turn(); {ring}[{read}] }})",
                items.text,
                this.expr(ty, depth)
            )
        }))
    }
}
