//! Catches the panics of the reference, and says which fault each should be.

use ambidex::Fault;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};

/// The messages that a fault repeats word for word.
const EXACT_MESSAGES: [&str; 3] = ["attempt to", "index out of bounds", "stated"];

#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    pub file: String,
    pub line: u32,
    pub message: String,
}

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

pub fn install_hook() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.location() {
        Some(at) if IS_CATCHING.get() => {
            let message = info.payload_as_str().unwrap_or_default().to_owned();
            CAUGHT.set(Some(Panic { file: at.file().to_owned(), line: at.line(), message }));
        }
        _ => report(info),
    }));
}

pub fn catch<T>(run: impl FnOnce() -> T) -> Result<T, Panic> {
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(run));
    IS_CATCHING.set(false);
    result.map_err(|_| CAUGHT.take().expect("the hook saw the panic"))
}

impl Panic {
    /// Some methods, such as `pow` and `clamp`, blame their own source. Any line of the program matches those.
    pub fn matches(&self, fault: &Fault, program: &str) -> bool {
        let is_exact = EXACT_MESSAGES.iter().any(|start| self.message.starts_with(start));
        match self.file == program || self.file == fault.file() {
            true => {
                (fault.file(), fault.line()) == (&self.file, self.line)
                    && (!is_exact || fault.message() == self.message)
            }
            false => fault.file() == program,
        }
    }
}
