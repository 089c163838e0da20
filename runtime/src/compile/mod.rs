//! Turns C into a module, for Rust kernels and raw sources alike: from the disk cache, or else by the compiler.

mod cached;
mod error;
mod flags;
pub(crate) mod log;
mod quote;

pub(crate) use cached::try_compiler;
pub use error::CompileError;
pub(crate) use flags::Flags;

use crate::{Error, Result, dialect::DialectRules, observe::Log};
use ambidex_backends::{Backend, CompileOptions, DeviceInfo, ErrorKind, ModuleHandle, Signature};
use std::{sync::Arc, time::Instant};

/// A device's compiler. It knows nothing of the work in flight, so it runs outside the engine's lock.
pub(crate) struct Compiler {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) rules: &'static DialectRules,
    info: DeviceInfo,
    log: Log,
    has_wgmma: std::sync::OnceLock<bool>,
}

/// All the text that one run of the compiler reads.
#[derive(Clone, Default)]
pub(crate) struct Unit {
    pub(crate) text: String,
    pub(crate) headers: Vec<(String, String)>,
    /// What this text needs, as opposed to what the user asked for.
    pub(crate) flags: Vec<String>,
}

pub(crate) struct Job {
    /// The kernels, for logs and errors.
    pub(crate) name: String,

    pub(crate) unit: Unit,
    /// What to compile if the compiler refuses `unit`.
    pub(crate) fallback: Option<Unit>,
    pub(crate) options: CompileOptions,
    pub(crate) flags: Flags,
    /// Whether the compiler may read files of which the units have no copy.
    pub(crate) reads_files: bool,
    /// Headers that were not found, and so were left out.
    pub(crate) left_out: Vec<String>,
}

/// A module straight from the compiler.
#[derive(Clone, Copy)]
pub(crate) struct Fresh {
    pub(crate) module: ModuleHandle,
    pub(crate) is_fallback: bool,
}

pub(crate) struct Compiled {
    pub(crate) module: ModuleHandle,
    pub(crate) signatures: Vec<Signature>,
}

impl Job {
    pub(crate) fn new(name: String, unit: Unit, flags: Flags) -> Self {
        let (options, reads_files) = (CompileOptions::default(), flags.name_files());
        Self { name, unit, fallback: None, options, flags, reads_files, left_out: Vec::new() }
    }

    pub(crate) fn options_for(&self, unit: &Unit) -> CompileOptions {
        let mut options = self.options.clone();
        (options.headers, options.flags) = (unit.headers.clone(), unit.flags.clone());
        self.flags.apply(&mut options);
        options
    }
}

impl Compiler {
    /// `None` for a backend that takes no C.
    pub(crate) fn new(backend: &Arc<dyn Backend>, log: &Log) -> Option<Self> {
        let info = backend.info().clone();
        let (rules, has_wgmma) = (DialectRules::of(info.form())?, Default::default());
        Some(Self { backend: backend.clone(), rules, info, log: log.clone(), has_wgmma })
    }

    /// `inspect` sees a module fresh from the compiler, and its answer is cached with it: a driver tells less of a
    /// module that it has loaded from a binary.
    pub(crate) fn compile(&self, job: &Job, inspect: impl FnOnce(Fresh) -> Result<Vec<Signature>>) -> Result<Compiled> {
        if let Some(mistake) = job.flags.mistake() {
            return Err(Error::Compile(self.summarize(job, &job.unit, vec![mistake.clone()], mistake)));
        }

        let start = Instant::now();
        let key = self.cache_key(job);
        if let Some(compiled) = key.as_ref().and_then(|key| self.load_cached(key)) {
            self.log.compiled(&job.name, true, start.elapsed());
            return Ok(compiled);
        }
        let fresh @ Fresh { module, .. } = self.run_compiler(job)?;
        // SAFETY: nothing has launched from the module, and nothing else has its handle.
        let signatures = inspect(fresh).inspect_err(|_| unsafe { self.backend.unload(module) })?;
        let compiled = Compiled { module, signatures };
        if let Some(key) = &key {
            self.store_cached(key, &compiled);
        }
        self.log.compiled(&job.name, false, start.elapsed());
        Ok(compiled)
    }

    fn run_compiler(&self, job: &Job) -> Result<Fresh> {
        let attempt = |unit: &Unit| match self.backend.compile(&unit.text, &job.options_for(unit)) {
            Err(error) if error.kind() == ErrorKind::Compile => Ok(Err(error.to_string())),
            result => result.map(Ok),
        };
        let first = match attempt(&job.unit)? {
            Ok(module) => return Ok(Fresh { module, is_fallback: false }),
            Err(log) => log,
        };
        let (unit, log) = match &job.fallback {
            None => (&job.unit, first),
            Some(fallback) => match attempt(fallback)? {
                Ok(module) => return Ok(Fresh { module, is_fallback: true }),
                // The fallback has the same mistake, but behind one of its own making.
                Err(second) if log::repeats(&first, &second) && !log::repeats(&second, &first) => (&job.unit, first),
                Err(second) => (fallback, second),
            },
        };
        Err(Error::Compile(self.explain(job, unit, log)))
    }
}
