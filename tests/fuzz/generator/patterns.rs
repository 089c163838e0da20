//! Patterns, and the branches that test them.

use super::scope::Access;
use super::types::Ty;
use super::{Generator, list};

impl Generator {
    /// A pattern that may fail. If it `binds`, its variables are declared.
    pub fn pattern(&mut self, ty: &Ty, binds: bool) -> String {
        match ty {
            Ty::Int(integer) => {
                let mut values = [(); 3].map(|()| self.integer_value(*integer));
                values.sort_unstable();
                let [low, middle, high] = values;
                let constant = self.constants.iter().find(|(name, found)| found == ty && name.starts_with("CONSTANT"));
                let test = match (self.below(7), constant) {
                    (0, Some((name, _))) => name.clone(),
                    (1, _) => format!("{low} | {middle}..={high}"),
                    (2, _) => format!("{middle}.."),
                    (3, _) => format!("..={middle}"),
                    (4, _) if low < high => format!("{low}..{high}"),
                    (5, _) => format!("{ty}::MIN..={middle} | {low} | {ty}::MAX"),
                    _ => format!("{low}..={high}"),
                };
                if binds && self.percent(40) { format!("{} @ ({test})", self.binding(ty)) } else { test }
            }
            Ty::Float(32 | 64) => self.word("0.0 -1.5..=1.0 0.5.. ..0.0").into(),
            Ty::Bool => self.literal(ty),
            Ty::Enum(_) if self.percent(30) => format!("{} | {}", self.literal(ty), self.literal(ty)),
            Ty::Enum(_) => self.literal(ty),
            Ty::Option(_) if self.percent(20) => "None".into(),
            Ty::Option(inner) => format!("Some({})", self.part_pattern(inner, binds)),
            Ty::Result(_, error) if self.percent(40) => format!("Err({})", self.part_pattern(error, binds)),
            Ty::Result(value, _) => format!("Ok({})", self.part_pattern(value, binds)),
            _ => self.destructured(ty, &mut |this, part| this.part_pattern(part, binds)).unwrap_or("_".into()),
        }
    }

    fn part_pattern(&mut self, ty: &Ty, binds: bool) -> String {
        match self.below(5) {
            0..=2 if binds => self.binding(ty),
            0 => "_".into(),
            _ => format!("({})", self.pattern(ty, binds)),
        }
    }

    fn binding(&mut self, ty: &Ty) -> String {
        let name = self.unique("bound");
        self.declare(&name, ty, Access::Read);
        name
    }

    pub fn destructured(&mut self, ty: &Ty, part: &mut dyn FnMut(&mut Self, &Ty) -> String) -> Option<String> {
        Some(match ty {
            Ty::Tuple(parts) => format!("({})", list(parts.iter().map(|ty| part(self, ty)))),
            Ty::Array(element, length) => match self.below(4) {
                0 => format!("[{}, ..]", part(self, element)),
                1 => format!("[.., {}]", part(self, element)),
                _ => format!("[{}]", list((0..*length).map(|_| part(self, element)))),
            },
            Ty::Struct(definition) if definition.is_tuple() => {
                format!("{}({})", definition.name, list(definition.fields.iter().map(|(_, ty)| part(self, ty))))
            }
            Ty::Struct(definition) => {
                let (field, ty) = self.pick(&definition.fields);
                format!("{} {{ {field}: {}, .. }}", definition.name, part(self, &ty))
            }
            _ => return None,
        })
    }

    pub fn tested_type(&self) -> Ty {
        match self.below(4) {
            0 => Ty::Option(self.int_type().into()),
            1 => self.value_type(),
            _ => self.scalar_type(),
        }
    }

    pub fn match_on(&mut self, depth: usize, arm: &mut dyn FnMut(&mut Self) -> String) -> String {
        let ty = self.tested_type();
        // A guard may not change the place that is matched, but it may change the original of a copy.
        let (value, is_copy) = (self.expr(&ty, depth), self.percent(50));
        let mut text = if is_copy { format!("match ({{ {value} }}) {{\n") } else { format!("match {value} {{\n") };
        for _ in 0..=self.below(2) {
            text += &self.scoped(|this| {
                let pattern = this.pattern(&ty, true);
                let guard = match this.percent(45) {
                    true if is_copy => format!(" if {}", this.expr(&Ty::Bool, depth + 1)),
                    true => format!(" if {}", this.read_only(|this| this.condition(depth))),
                    false => String::new(),
                };
                format!("{pattern}{guard} => {},\n", arm(this))
            });
        }
        self.scoped(|this| format!("{text}{} => {},\n}}", this.binding(&ty), arm(this)))
    }

    /// The test of an `if` or a `while`, whose variables are declared.
    pub fn let_chain(&mut self, depth: usize) -> String {
        let links = (0..=self.below(2)).map(|link| {
            if link > 0 && self.percent(60) {
                return self.condition(depth);
            }
            let ty = self.tested_type();
            let value = self.expr(&ty, depth);
            format!("let {} = {value}", self.pattern(&ty, true))
        });
        links.collect::<Vec<_>>().join(" && ")
    }
}
