//! The values that a kernel was compiled with, but that Rust would read afresh: see [`Ambient`].

use crate::base::Site;
use crate::frontend::kernel::TranslateError;
use crate::frontend::twin::{Ambient, AmbientSource, Sample};
use corosensei::stack::DefaultStack;
use std::any::TypeId;
use std::cell::Cell;
use std::panic::catch_unwind;

/// For a `default`, which is any host code: eight times what a program's main thread usually has.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    /// Mapping a stack takes longer than a launch.
    static STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

struct Reading {
    ambient: &'static Ambient,
    identity: TypeId,
    site: Site,
    /// `None` if it panicked, which is a fault for a thread that gets there.
    sample: Option<Sample>,
}

/// What a kernel's ambient values were when it was translated.
pub struct Readings {
    kernel: &'static str,
    all: Vec<Reading>,
}

fn sample(ambient: &Ambient) -> Option<Sample> {
    match ambient.source {
        AmbientSource::Static(read, _) => Some(read()),
        AmbientSource::Default(call) => {
            let mut stack =
                STACK.try_with(Cell::take).ok().flatten().or_else(|| DefaultStack::new(STACK_BYTES).ok())?;
            let sample = corosensei::on_stack(&mut stack, || catch_unwind(call).ok());
            _ = STACK.try_with(|kept| kept.set(Some(stack)));
            sample
        }
    }
}

impl Readings {
    pub(crate) fn new(kernel: &'static str) -> Self {
        Self { kernel, all: Vec::new() }
    }

    pub(crate) fn read(&mut self, ambient: &'static Ambient, site: Site) -> Option<&Sample> {
        let identity = (ambient.identity)();
        if self.all.iter().all(|reading| reading.identity != identity) {
            self.all.push(Reading { ambient, identity, site, sample: sample(ambient) });
        }
        self.find(identity)
    }

    pub(crate) fn find(&self, identity: TypeId) -> Option<&Sample> {
        self.all.iter().find(|reading| reading.identity == identity)?.sample.as_ref()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Refuses the kernel if one has changed. It runs the user's code, so no lock may be held.
    pub fn check(&self) -> Result<(), TranslateError> {
        for Reading { ambient, site, sample: then, .. } in &self.all {
            let Some(then) = then else { continue };
            let what = match ambient.source {
                AmbientSource::Static(_, is_current) if !is_current(then) => "this `static mut`",
                AmbientSource::Default(_) if sample(ambient).is_none_or(|now| now.value != then.value) => {
                    "this `default()`"
                }
                _ => continue,
            };
            let reason = format!("{what} has changed since the kernel was compiled with it: pass it as a parameter");
            return Err(TranslateError::new(self.kernel, *site, reason));
        }
        Ok(())
    }
}
