//! Makes random programs that rustc accepts and that terminate.
//!
//! Code is built as text, from the type that it must have. Each statement has a line to itself, so that a fault's line
//! says something. `runner/library.rs` holds the items that programs use without declaring them.

mod calls;
mod closures;
mod expr;
mod group;
mod items;
mod literals;
mod local_types;
mod loops;
mod numbers;
mod patterns;
mod references;
mod scope;
mod stmt;
mod types;

use calls::Function;
use scope::Scope;
use std::cell::RefCell;
use types::Ty;

/// Every fourth program is a group program. Two in three have no `f64`, so that every device can run them.
pub fn program(seed: u64, overflow_wraps: bool) -> String {
    let mut generator = Generator {
        random: RefCell::new(fastrand::Rng::with_seed(seed)),
        overflow_wraps,
        widest_float: if seed.is_multiple_of(3) { 64 } else { 32 },
        panic_percent: 0,
        palette: Vec::new(),
        record: None,
        functions: Vec::new(),
        constants: Vec::new(),
        scope: Scope::default(),
        names_made: 0,
    };
    let items = if seed % 4 == 3 { generator.group_program() } else { generator.plain_program() };
    format!("use crate::library::*;\n\n{}", indented(&items))
}

struct Generator {
    random: RefCell<fastrand::Rng>,
    overflow_wraps: bool,
    widest_float: u32,
    /// How often an operation that can panic goes unguarded. At zero, nothing panics.
    panic_percent: usize,
    /// The few numbers that this program favours, so that its variables often fit its expressions.
    palette: Vec<Ty>,
    /// The struct that this program declares for its functions to use.
    record: Option<Ty>,
    functions: Vec<Function>,
    constants: Vec<(String, Ty)>,
    scope: Scope,
    names_made: usize,
}

impl Generator {
    fn below(&self, limit: usize) -> usize {
        self.random.borrow_mut().usize(..limit)
    }

    fn percent(&self, chance: usize) -> bool {
        self.below(100) < chance
    }

    fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn pick_any<T: Clone>(&self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// One of the words.
    fn word(&self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    fn may_panic(&self) -> bool {
        self.percent(self.panic_percent)
    }

    fn may_overflow(&self) -> bool {
        self.overflow_wraps || self.may_panic()
    }

    fn unique(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    /// Repeats a choice until it is one that the variables in scope allow.
    fn retry<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(made) = attempt(self) {
                return made;
            }
        }
    }
}

fn indented(source: &str) -> String {
    let (mut text, mut level) = (String::new(), 0);
    for line in source.lines().filter(|line| !line.is_empty()) {
        text += &"    ".repeat(level - usize::from(line.starts_with('}')));
        text += line;
        text += "\n";
        level = level + line.matches('{').count() - line.matches('}').count();
    }
    text
}

/// Rust and a GPU may blame different lines of an expression that has several.
fn one_line(code: &str) -> String {
    code.replace('\n', " ")
}

fn list(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}
