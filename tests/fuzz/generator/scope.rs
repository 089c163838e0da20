//! What code may name at a point, with enough of the borrow checker's rules to satisfy it.

use super::Generator;
use super::types::{Ty, int};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// For a reference, what it points to.
    pub ty: Ty,
    pub access: Access,
    pub is_reference: bool,
}

#[derive(Clone)]
pub enum Label {
    /// With the type of its `break`, if that has a value.
    Loop(String, Option<Ty>),
    Block(String, Ty),
    /// The test of a `while`, which only a labelled jump may leave.
    Test,
}

#[derive(Clone, Default)]
pub enum Return {
    #[default]
    Forbidden,
    Unit,
    Value(Ty),
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub labels: Vec<Label>,
    pub returns: Return,
    pub has_trace: bool,
}

pub struct Place {
    pub text: String,
    pub ty: Ty,
    /// The variable that it is a part of.
    pub root: usize,
}

impl Place {
    pub fn length(&self) -> String {
        match self.ty {
            Ty::Array(_, length) => length.to_string(),
            _ => format!("{}.len()", self.text),
        }
    }
}

#[derive(Clone)]
enum Step {
    Field(String),
    Index,
}

/// Few, so that they often shadow, and ones that mean something in C.
const NAMES: &str = "a b c a_ int float global local half min r#struct größe";

impl Generator {
    pub fn name(&self) -> String {
        self.word(NAMES).to_owned()
    }

    pub fn declare(&mut self, name: &str, ty: &Ty, access: Access) {
        self.scope.variables.push(Variable { name: name.into(), ty: ty.clone(), access, is_reference: false });
    }

    pub fn declare_reference(&mut self, name: &str, ty: &Ty, access: Access) {
        let is_reference = !matches!(ty, Ty::Slice(_));
        self.scope.variables.push(Variable { name: name.into(), ty: ty.clone(), access, is_reference });
    }

    /// Undoes what `build` declares and restricts.
    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let built = build(self);
        self.scope = outer;
        built
    }

    pub fn restrict(&mut self, root: usize, most: Access) {
        let access = &mut self.scope.variables[root].access;
        if *access > most {
            *access = most;
        }
    }

    /// Builds code that runs while `root` is borrowed in a way that leaves at most this access.
    pub fn restricted<T>(&mut self, root: usize, most: Access, build: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.restrict(root, most);
            build(this)
        })
    }

    /// Builds code that runs while any variable may be borrowed.
    pub fn read_only<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            (0..this.scope.variables.len()).for_each(|root| this.restrict(root, Access::Read));
            build(this)
        })
    }

    pub fn visible(&self, access: Access) -> Vec<usize> {
        let variables = &self.scope.variables;
        let shadowed = |root: usize| variables[root + 1..].iter().any(|later| later.name == variables[root].name);
        (0..variables.len()).filter(|&root| variables[root].access >= access && !shadowed(root)).collect()
    }

    pub fn place(&mut self, access: Access, depth: usize, fits: impl Fn(&Ty) -> bool) -> Option<Place> {
        let mut roots = self.visible(access);
        roots.retain(|&root| !paths(&self.scope.variables[root].ty, &fits).is_empty());
        // The later of two, because the newest variables are the least used.
        let root = self.pick_any(&roots)?.max(self.pick(&roots));
        self.place_in(root, depth, fits)
    }

    pub fn place_in(&mut self, root: usize, depth: usize, fits: impl Fn(&Ty) -> bool) -> Option<Place> {
        let Variable { name, ty, is_reference, .. } = self.scope.variables[root].clone();
        let path = self.pick_any(&paths(&ty, &fits))?;
        let dereferenced = is_reference && (path.is_empty() || self.percent(15));
        let mut place = Place { text: if dereferenced { format!("(*{name})") } else { name }, ty, root };
        for (step, ty) in path {
            place.text = match step {
                Step::Field(field) => format!("{}.{field}", place.text),
                Step::Index => format!("{}[{}]", place.text, self.index(&place, depth)),
            };
            place.ty = ty;
        }
        Some(place)
    }

    /// An array or a slice. Its text has no side effects, so it can be repeated.
    pub fn sequence(&mut self, access: Access) -> Option<Place> {
        self.place(access, 0, |ty| ty.element().is_some())
    }

    pub fn index(&mut self, into: &Place, depth: usize) -> String {
        match into.ty {
            Ty::Array(_, length) if depth == 0 || self.percent(30) => self.below(length).to_string(),
            _ if depth == 0 => self.pick(&["0".into(), format!("{} - 1", into.length())]),
            _ => {
                let limit = if self.may_panic() { format!("({} + 1)", into.length()) } else { into.length() };
                format!("{} % {limit}", self.expr(&int("usize"), depth - 1))
            }
        }
    }
}

/// Every way from a value of this type to a part of it that fits.
fn paths(ty: &Ty, fits: &impl Fn(&Ty) -> bool) -> Vec<Vec<(Step, Ty)>> {
    let fields = ty.fields().into_iter().map(|(name, ty)| (Step::Field(name), ty));
    let mut found = if fits(ty) { vec![Vec::new()] } else { Vec::new() };
    for step in fields.chain(ty.element().map(|element| (Step::Index, element.clone()))) {
        found.extend(paths(&step.1, fits).into_iter().map(|rest| [vec![step.clone()], rest].concat()));
    }
    found
}
