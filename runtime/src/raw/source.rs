//! The text of raw kernels, and how to compile it.

use ambidex_language::Dialect;
use std::{any::TypeId, collections::BTreeMap, fmt, path::PathBuf};

/// Kernels in CUDA C, OpenCL C or both, for [`Device::compile`](crate::Device::compile). A device takes the text for its
/// own API. Defines, headers and folders serve both.
#[derive(Clone, Default)]
#[must_use]
pub struct Source {
    /// Of several in one dialect, the last counts.
    texts: Vec<(Dialect, String)>,
    pub(super) defines: BTreeMap<String, String>,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) folders: Vec<PathBuf>,
    /// Each is for one dialect or for all.
    pub(super) options: Vec<(Option<Dialect>, String)>,
}

impl Source {
    /// A source with no text yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the CUDA C. Kernels need no `extern "C"`, and host code among them is passed over.
    pub fn cuda(mut self, text: impl Into<String>) -> Self {
        self.texts.push((Dialect::Cuda, text.into()));
        self
    }

    /// Sets the OpenCL C.
    pub fn opencl(mut self, text: impl Into<String>) -> Self {
        self.texts.push((Dialect::OpenCl, text.into()));
        self
    }

    /// Defines a macro, in place of any earlier one of that name. An `f32` becomes a `float` and an `f64` a `double`.
    pub fn define(mut self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.defines.insert(name.into(), literal(value));
        self
    }

    /// Gives the text that `#include "name"` finds, ahead of any folder.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.insert(name.into(), text.into());
        self
    }

    /// Adds a folder that `#include` searches, after those added before. Its files are read at each compile.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Passes flags, separated by spaces, to whichever compiler builds the source. `-O0` turns optimization off on both.
    ///
    /// A flag that the compiler does not know is an error, so give one that only one API knows to
    /// [`cuda_option`](Self::cuda_option) or [`opencl_option`](Self::opencl_option).
    pub fn option(self, flags: impl Into<String>) -> Self {
        self.option_for(None, flags.into())
    }

    /// Passes flags to CUDA's compiler alone.
    pub fn cuda_option(self, flags: impl Into<String>) -> Self {
        self.option_for(Some(Dialect::Cuda), flags.into())
    }

    /// Passes flags to OpenCL's compiler alone.
    pub fn opencl_option(self, flags: impl Into<String>) -> Self {
        self.option_for(Some(Dialect::OpenCl), flags.into())
    }

    pub(super) fn text(&self, dialect: Dialect) -> Option<&str> {
        self.texts.iter().rfind(|(own, _)| *own == dialect).map(|(_, text)| &**text)
    }

    fn option_for(mut self, dialect: Option<Dialect>, flags: String) -> Self {
        self.options.push((dialect, flags));
        self
    }
}

/// Rust displays the float 2.0 as `2`, by which C would divide as by an integer. A NaN cannot be `0.0 / 0`, which
/// NVIDIA's compilers take to equal itself.
fn literal<T: fmt::Display>(value: T) -> String {
    fn forms<F: 'static>() -> [TypeId; 4] {
        [TypeId::of::<F>(), TypeId::of::<&F>(), TypeId::of::<&mut F>(), TypeId::of::<&&F>()]
    }
    let (c_type, suffix) = match typeid::of::<T>() {
        ty if forms::<f32>().contains(&ty) => ("float", "f"),
        ty if forms::<f64>().contains(&ty) => ("double", ""),
        _ => return value.to_string(),
    };
    match &*value.to_string() {
        "inf" => format!("(({c_type})_AMBIDEX_INFINITY)"),
        "-inf" => format!("(-({c_type})_AMBIDEX_INFINITY)"),
        "NaN" => format!("(({c_type})_AMBIDEX_NAN)"),
        digits if digits.contains('.') => format!("{digits}{suffix}"),
        digits => format!("{digits}.0{suffix}"),
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source")
            .field("cuda_bytes", &self.text(Dialect::Cuda).map(str::len))
            .field("opencl_bytes", &self.text(Dialect::OpenCl).map(str::len))
            .field("defines", &self.defines)
            .field("headers", &self.headers.keys())
            .field("folders", &self.folders)
            .field("options", &self.options)
            .finish()
    }
}
