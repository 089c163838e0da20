//! Translates a kernel, holds it against the device and compiles it.

use super::{
    dump,
    kernels::{Code, Prepared},
    plan::GroupRules,
};
use crate::{
    Error, Result,
    compile::{Job, Unit},
    engine::Engine,
};
use ambidex_backends::{Function, KernelForm};
use ambidex_language::{Dialect, Emitted, GroupUse, Kernel, Program, Target};

impl Engine {
    /// Gives the kernel's number on this device. A failure is not remembered, so a later call tries again.
    pub(crate) fn prepare(&self, kernel: Kernel) -> Result<usize> {
        let gate = self.lock().kernels.gate(kernel);
        let _gate = gate.lock();
        if let Some(number) = self.lock().kernels.find(kernel) {
            return Ok(number);
        }
        let options = self.lock().kernels.options().to_owned();
        let prepared = self.build(kernel)?;
        Ok(self.lock().kernels.insert(kernel, prepared, &options))
    }

    fn build(&self, kernel: Kernel) -> Result<Prepared> {
        let program = super::check::translate(kernel, &self.info)?;
        dump::write_if_asked(kernel);
        let (declared, usage) = (program.needs().declared_group, program.needs().group_use);
        let private_bytes = program.private_bytes(true);
        let mut rules = GroupRules {
            declared,
            usage,
            threads_per_lane: 1,
            small_grid: None,
            max_threads: usize::MAX,
            private_bytes,
        };
        self.check_needs(&program)?;
        self.check_declared_group(kernel, &rules)?;

        let dialect = match self.info.form() {
            KernelForm::CudaC => Dialect::Cuda,
            KernelForm::OpenClC => Dialect::OpenCl,
            KernelForm::Native => {
                // The host has the limit that every NVIDIA GPU reaches, and counts as CUDA does.
                if usage >= GroupUse::Shared {
                    self.check_shared(kernel, &program.emit(&Target::common(Dialect::Cuda)))?;
                }
                return Ok(Prepared::new(program, rules, None));
            }
            form => return Err(self.unsupported(kernel, &format!("it cannot be translated to {form:?}"))),
        };
        let record_in_header = self.monitor.mailbox().is_some_and(|mailbox| mailbox.address().is_some());
        let emitted = program.emit(&Target { dialect, ptx: self.inline_ptx(), record_in_header });
        self.check_shared(kernel, &emitted)?;
        let unit = Unit { text: emitted.text, ..Unit::default() };
        let mut job = Job::new(kernel.name().into(), dialect, unit, self.flags(dialect, kernel.options()));
        job.options.fast_math = program.needs().fast_math;
        if let options = job.options_for(&job.unit)
            && (options.unoptimized || options.flags.iter().any(|flag| flag == "-cl-opt-disable"))
        {
            rules.private_bytes = program.private_bytes(false);
        }
        let module = self.compile(&job, |_| Ok(Vec::new()))?.module;

        let Emitted { entry, small_entry, threads_per_lane, dynamic_shared_bytes, .. } = emitted;
        let (small_entry, small_grid) = small_entry.unzip();
        rules = GroupRules { threads_per_lane, small_grid, ..rules };
        let mut find = |entry: &str| {
            // SAFETY: the module was just loaded.
            let Function { handle, max_group_threads, .. } = unsafe { self.backend.function(module, entry) }?;
            rules.max_threads = rules.max_threads.min(max_group_threads);
            self.check_declared_group(kernel, &rules).map(|()| handle)
        };
        let found = find(&entry).and_then(|function| Ok((function, small_entry.as_deref().map(find).transpose()?)));
        // SAFETY: nothing has launched from the module, and nothing else has its handle.
        let (function, small_function) = found.inspect_err(|_| unsafe { self.backend.unload(module) })?;
        Ok(Prepared::new(program, rules, Some(Code { module, function, small_function, dynamic_shared_bytes })))
    }

    fn check_needs(&self, program: &Program) -> Result<()> {
        let (needs, has) = (program.needs(), self.info.capabilities());
        let reason = if needs.f64 && !has.f64 {
            "it computes with f64, which the device lacks"
        } else if needs.atomics_64 && !has.atomics_64 {
            "it uses 64-bit atomics, which the device lacks"
        } else if needs.exact_f32 && !has.exact_f32 {
            "the device cannot round f32 exactly; `#[kernel(fast_math)]` accepts that"
        } else {
            return Ok(());
        };
        Err(self.unsupported(program.kernel(), reason))
    }

    fn check_shared(&self, kernel: Kernel, emitted: &Emitted) -> Result<()> {
        let (bytes, limit) = (emitted.shared_bytes, self.info.limits().shared_bytes);
        if bytes > limit {
            return Err(self.unsupported(kernel, &format!("it has {bytes} bytes of shared memory, of {limit} allowed")));
        }
        Ok(())
    }

    fn check_declared_group(&self, kernel: Kernel, rules: &GroupRules) -> Result<()> {
        let limits = self.info.limits();
        let size = rules.declared.map_or(Ok([1; 3]), |size| rules.check_group(size, limits));
        let fits = size.and_then(|size| rules.check_private(size, limits));
        fits.map_err(|reason| Error::InvalidGrid { kernel: kernel.name().into(), reason })
    }

    fn unsupported(&self, kernel: Kernel, reason: &str) -> Error {
        Error::Unsupported(format!("{} cannot run `{}`: {reason}", self.info, kernel.name()))
    }
}
