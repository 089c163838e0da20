//! What the disk cache holds for a compile, and under which key.

use super::{Compiled, Compiler, Job};
use crate::{cache, dialect::DialectRules};
use ambidex_backends::{Backend, BackendResult, CompileOptions};

pub(super) struct ModuleKey(Vec<String>);

impl ModuleKey {
    fn parts(&self) -> Vec<&[u8]> {
        self.0.iter().map(String::as_bytes).collect()
    }
}

/// Says who compiles for what. Two cards of one model share it.
fn compiler_key(backend: &dyn Backend, purpose: &str) -> Option<ModuleKey> {
    let (compiler, info) = (cache::is_on().then(|| backend.compiler_identity())??, backend.info());
    let target = format!("{:?} {:?} {}", info.form(), info.capabilities(), info.limits().shared_bytes);
    let parts = [purpose, env!("CARGO_PKG_VERSION"), &compiler, info.name(), info.driver(), &target];
    Some(ModuleKey(parts.map(str::to_owned).into()))
}

/// Bytes of mixed signs came last, with CUDA 12.4.
const WGMMA_TRIAL: &str = r#"asm volatile("wgmma.fence.sync.aligned;\n");
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.s8 {%0, %1, %2, %3}, %4, %4, 1;\n"
        : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3]) : "l"(x));
    asm volatile("wgmma.commit_group.sync.aligned;\n");"#;

/// Whether anything compiles for the device.
pub(crate) fn try_compiler(backend: &dyn Backend) -> BackendResult<()> {
    try_statements(backend, "*x = 1;", &CompileOptions::default())
}

/// A success is kept, so that a run from the cache loads no compiler.
fn try_statements(backend: &dyn Backend, statements: &str, options: &CompileOptions) -> BackendResult<()> {
    let key = compiler_key(backend, statements);
    let is_known = key.as_ref().is_some_and(|key| cache::get(&key.parts()).is_some());
    if let Some(rules) = DialectRules::of(backend.info().form()).filter(|_| !is_known) {
        let module = backend.compile(&rules.trial(statements), options)?;
        // SAFETY: the module was just made, and has no other user.
        unsafe { backend.unload(module) };
        key.inspect(|key| cache::put(&key.parts(), b"compiles"));
    }
    Ok(())
}

impl Compiler {
    pub(super) fn cache_key(&self, job: &Job) -> Option<ModuleKey> {
        let ModuleKey(mut parts) = compiler_key(&*self.backend, "module").filter(|_| !job.reads_files)?;
        for unit in std::iter::once(&job.unit).chain(&job.fallback) {
            let mut options = job.options_for(unit);
            let (flags, headers) = (self.backend.compiler_flags(&options), std::mem::take(&mut options.headers));
            // The lines of a Rust kernel's faults are not in its code. Only a profiler or a debugger sees its marks.
            let is_code = |line: &&str| options.raw || !options.flags.is_empty() || !line.starts_with("#line ");
            let text = unit.text.split_inclusive('\n').filter(is_code).collect();
            parts.extend([format!("{options:?} {flags:?} {}", headers.len()), text]);
            parts.extend(headers.into_iter().flat_map(|(name, text)| [name, text]));
        }
        Some(ModuleKey(parts))
    }

    /// An entry that the driver refuses is a miss, and so is written anew.
    pub(super) fn load_cached(&self, key: &ModuleKey) -> Option<Compiled> {
        let entry = cache::get(&key.parts())?;
        let (signatures, binary) = entry.split_at(entry.iter().position(|&byte| byte == b'\n')? + 1);
        let signatures = serde_json::from_slice(signatures).ok()?;
        // SAFETY: the cache gives back exactly what `store_cached` put there, and the key holds the device.
        let module = unsafe { self.backend.load(binary) };
        let module = module.inspect_err(|error| tracing::debug!("the driver refuses a cached kernel: {error}")).ok()?;
        Some(Compiled { module, signatures })
    }

    pub(super) fn store_cached(&self, key: &ModuleKey, compiled: &Compiled) {
        // SAFETY: the module is loaded.
        match (serde_json::to_vec(&compiled.signatures), unsafe { self.backend.binary(compiled.module) }) {
            (Ok(line), Ok(binary)) if !binary.is_empty() => {
                cache::put(&key.parts(), &[&line[..], b"\n", &binary].concat());
            }
            (_, binary) => tracing::debug!(error = ?binary.err(), "the driver gives no binary to cache"),
        }
    }

    /// The first call may take a trial build.
    pub(crate) fn has_wgmma(&self) -> bool {
        *self.has_wgmma.get_or_init(|| {
            let mut options = CompileOptions::default();
            options.wgmma = true;
            let trial = || try_statements(&*self.backend, WGMMA_TRIAL, &options);
            self.inline_ptx() == Some(90) && trial().inspect_err(|error| tracing::warn!("no `wgmma`: {error}")).is_ok()
        })
    }

    /// The backend's answer may cost a trial build. Only a yes is kept, as a trial can fail for a passing reason.
    pub(crate) fn inline_ptx(&self) -> Option<u32> {
        let key = self.info.capabilities().compute_capability.and_then(|_| compiler_key(&*self.backend, "inline PTX"));
        let Some(key) = key else { return self.backend.inline_ptx() };
        let known = cache::get(&key.parts()).and_then(|bytes| bytes.try_into().ok()).map(u32::from_le_bytes);
        known.or_else(|| self.backend.inline_ptx().inspect(|answer| cache::put(&key.parts(), &answer.to_le_bytes())))
    }
}
