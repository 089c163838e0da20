//! A kernel, apart from any device or arguments.

use crate::base::{Dialect, Form, Site};
use crate::frontend::entry::{ArgumentReader, Threads};
use crate::frontend::twin::Description;
use std::any::TypeId;

/// A kernel with its generics chosen, as `name::kernel()` or `name::kernel::<f32>()` returns it.
#[derive(Clone, Copy)]
pub struct Kernel(pub(crate) &'static Definition);

/// What `#[kernel]` writes.
pub struct Definition {
    pub name: &'static str,
    pub id: TypeId,
    pub group: Option<[usize; 3]>,
    pub fast_math: bool,
    /// Compiler flags, each for one dialect or for all.
    pub options: &'static [(Option<Dialect>, &'static str)],
    pub parameters: &'static [Parameter],
    pub describe: fn() -> Description,
    /// The arguments must be this kernel's.
    pub run: unsafe fn(ArgumentReader<'_>, Threads<'_>),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub form: Form,
}

impl Kernel {
    /// # Safety
    ///
    /// The definition is all of one function, as `#[kernel]` writes it.
    #[doc(hidden)]
    #[inline]
    pub const unsafe fn new(definition: &'static Definition) -> Self {
        Self(definition)
    }

    /// The function's name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    #[doc(hidden)]
    #[inline]
    pub fn id(self) -> TypeId {
        self.0.id
    }

    #[doc(hidden)]
    pub fn options(self) -> &'static [(Option<Dialect>, &'static str)] {
        self.0.options
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.name()).finish()
    }
}

/// A kernel does something that no GPU can, in a way that only shows once its helpers and generics are put together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("kernel `{kernel}` cannot be translated: {file}:{line}: {reason}")]
pub struct TranslateError {
    kernel: &'static str,
    file: &'static str,
    line: u32,
    reason: String,
}

impl TranslateError {
    pub(crate) fn new(kernel: &'static str, site: Site, reason: String) -> Self {
        Self { kernel, file: site.function.file, line: site.line, reason }
    }
}
