//! A compiled source, and its kernels.

use super::{Source, host_calls::refuse_host_calls, text::Text, types::measure_parameters};
use crate::{
    Device, Error, Result,
    compile::{Compiled, Compiler, Fresh},
    engine::{Engine, Space, Span},
    memory::Lease,
};
use ambidex_backends::{Function, ModuleHandle, Signature};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::{fmt, sync::Arc};

/// A [`Source`], compiled for one device. Its kernels keep it loaded, and so does their unfinished work.
pub struct Module {
    text: Text,
    main: Arc<Loaded>,
    kernels: Mutex<FxHashMap<String, RawKernel>>,
}

/// A kernel of a [`Module`], for [`Stream::launch_raw`](crate::Stream::launch_raw).
#[derive(Clone)]
pub struct RawKernel(Arc<Found>);

struct Found {
    loaded: Arc<Loaded>,
    function: Function,
    signature: Signature,
    view_alignment: Option<usize>,
}

struct Loaded {
    device: Device,
    compiled: Compiled,
    /// One byte that stands for the module's variables, so that the engine orders their uses as it does a buffer's.
    variables: Option<Lease>,
}

impl Device {
    /// Compiles the source's text for this device's API, or loads the result from the disk cache. The host has no C
    /// compiler, and refuses.
    pub fn compile(&self, source: &Source) -> Result<Module> {
        let refuse =
            |reason: &str| Error::Unsupported(format!("{} cannot compile this raw source: {reason}", self.info()));
        let Some(compiler @ Compiler { rules, .. }) = &self.engine.compiler else {
            return Err(refuse("it runs only kernels written in Rust. Open a `cuda` or an `opencl` device"));
        };
        let missing = || refuse(&format!("it has no {} (`Source::{}`)", rules.name, rules.method));
        let text = source.text(rules.dialect).ok_or_else(missing)?;
        let flags = compiler.flags(&source.options, &self.engine.lock().kernels.settings().options);
        let text = Text::new(source, rules, text, flags).map_err(|reason| refuse(&reason))?;
        Ok(Module { main: Loaded::new(self, &text, None)?, text, kernels: Mutex::default() })
    }
}

impl Loaded {
    fn new(device: &Device, text: &Text, instance: Option<&str>) -> Result<Arc<Self>> {
        let (engine, job) = (&device.engine, text.job(instance));
        let variables = text.may_have_variables().then(|| Lease::new(device, Space::Device, 1)).transpose()?;
        let compiler = engine.compiler.as_ref().expect("the text is in the dialect of its compiler");
        engine.unload_retired();
        let compiled = compiler.compile(&job, |Fresh { module, is_fallback }| {
            if is_fallback {
                refuse_host_calls(compiler, text, &job)?;
            }
            // SAFETY: the module was just compiled.
            let mut signatures = unsafe { engine.backend.signatures(module) }?;
            text.name_parameters(&mut signatures);
            if compiler.rules.driver_tells_types {
                measure_parameters(&*compiler.backend, &mut signatures, &job.unit.text, &job.options_for(&job.unit));
            }
            Ok(signatures)
        })?;
        Ok(Arc::new(Self { device: device.clone(), compiled, variables }))
    }

    fn kernel(self: &Arc<Self>, signature: Signature) -> Result<RawKernel> {
        let backend = &self.device.engine.backend;
        // SAFETY: the module is loaded for as long as `self` lives.
        let function = unsafe { backend.function(self.compiled.module, &signature.symbol) }?;
        Ok(RawKernel(Arc::new(Found {
            loaded: self.clone(),
            function,
            signature,
            view_alignment: backend.view_alignment(),
        })))
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.device.engine.retire_module(self.compiled.module);
    }
}

impl Module {
    /// Finds a kernel by its name in the source, such as `relax`, `graph::relax` or `reduce<float, 256>`.
    ///
    /// A template's instance takes a compile of its own. Unless the source instantiates it too, it then has its own copy
    /// of the source's `__device__` variables.
    pub fn kernel(&self, name: &str) -> Result<RawKernel> {
        if let Some(kernel) = self.kernels.lock().get(name) {
            return Ok(kernel.clone());
        }
        let kernel = self.find(name.trim().trim_start_matches("::"))?;
        Ok(self.kernels.lock().entry(name.to_owned()).or_insert(kernel).clone())
    }

    fn find(&self, name: &str) -> Result<RawKernel> {
        let all = &self.main.compiled.signatures;
        let matching: Vec<_> = all.iter().filter(|kernel| kernel.name == name || kernel.symbol == name).collect();
        let missing = |reason| Error::NoKernel { name: name.to_owned(), reason };
        match matching[..] {
            [signature] => return self.main.kernel(signature.clone()),
            [] => {}
            _ => {
                return Err(missing(format!(
                    "it is overloaded, so ask for one of {}",
                    list(matching.iter().map(|kernel| &kernel.symbol))
                )));
            }
        }
        let found = if self.text.may_instantiate(name) { self.instantiate(name)? } else { self.unlisted(name)? };
        if let Some(kernel) = found {
            return Ok(kernel);
        }
        let listed = all.iter().map(|kernel| kernel.name.clone()).filter(|name| !name.starts_with("_Z"));
        let names: Vec<_> = listed.chain(self.text.templates()).collect();
        Err(missing(if names.is_empty() {
            "the source has none".into()
        } else {
            format!("the source has {}", list(names.iter()))
        }))
    }

    fn instantiate(&self, name: &str) -> Result<Option<RawKernel>> {
        let loaded = match Loaded::new(&self.main.device, &self.text, Some(name)) {
            // Only of a template's arguments has the compiler more to say than that there is no such kernel.
            Err(Error::Compile(_)) if !name.contains('<') => return Ok(None),
            loaded => loaded?,
        };
        let Some(signature) = loaded.compiled.signatures.iter().find(|kernel| kernel.name == name) else {
            return Ok(None);
        };
        // Where it can, a kernel shares its variables with the others.
        let is_in_main = self.main.compiled.signatures.iter().any(|kernel| kernel.symbol == signature.symbol);
        if is_in_main { &self.main } else { &loaded }.kernel(signature.clone()).map(Some)
    }

    /// A backend need not list its kernels.
    fn unlisted(&self, name: &str) -> Result<Option<RawKernel>> {
        let mut signature = Signature::default();
        (signature.name, signature.symbol) = (name.to_owned(), name.to_owned());
        signature.shared_bytes = self.main.device.info().limits().shared_bytes;
        match self.main.kernel(signature) {
            Err(Error::Backend(_)) => Ok(None),
            found => found.map(Some),
        }
    }
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

impl RawKernel {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.0.signature.name
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.0.loaded.device.engine
    }

    pub(super) fn module(&self) -> ModuleHandle {
        self.0.loaded.compiled.module
    }

    pub(super) fn variables(&self) -> Option<Span> {
        self.0.loaded.variables.as_ref().map(Lease::span)
    }

    pub(super) fn function(&self) -> &Function {
        &self.0.function
    }

    pub(super) fn signature(&self) -> &Signature {
        &self.0.signature
    }

    pub(super) fn view_alignment(&self) -> Option<usize> {
        self.0.view_alignment
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.main.compiled.signatures.iter().map(|kernel| &kernel.name).collect();
        f.debug_struct("Module").field("device", &self.main.device.info().id()).field("kernels", &kernels).finish()
    }
}

impl fmt::Debug for RawKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RawKernel").field(&self.name()).finish()
    }
}
