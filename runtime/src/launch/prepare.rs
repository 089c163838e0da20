//! Translates a kernel, holds it against the device and compiles it.

use super::{
    dump,
    kernels::{EntryPoints, Prepared, Settings},
    plan::GroupRules,
};
use crate::{
    Error, Result,
    compile::{Compiler, Job, Unit},
    engine::Engine,
};
use ambidex_backends::{DeviceKind, Function, KernelForm, has_avx_512};
use ambidex_language::{Emitted, Features, Kernel, Target, Translation};

impl Engine {
    /// Gives the kernel's number on this device. After a failure that may pass, a later call tries again.
    pub(crate) fn prepare(&self, kernel: Kernel) -> Result<usize> {
        let gate = self.lock().kernels.gate(kernel);
        let _gate = gate.lock();
        if let Some(outcome) = self.lock().kernels.outcome(kernel) {
            return outcome;
        }
        let settings = self.lock().kernels.settings().clone();
        let outcome = self.build(kernel, &settings);
        self.lock().kernels.insert(kernel, outcome, &settings)
    }

    fn build(&self, kernel: Kernel, settings: &Settings) -> Result<Prepared> {
        let mut translation = super::check::translate(kernel, &self.info)?;
        if settings.fast_math {
            translation.allow_fast_math();
        }
        dump::write_if_asked(kernel);
        let (declared, usage) = (translation.needs().declared_group, translation.needs().group_use);
        let private_bytes = translation.private_bytes(true);
        let mut rules =
            GroupRules { declared, usage, coarsening: 1, small_grid: None, max_threads: usize::MAX, private_bytes };
        let mut features = self.features();
        features.set(Features::WGMMA, translation.has_group_matmul() && self.has_group_matmul());
        self.check_needs(&translation, features)?;
        self.check_declared_group(kernel, &rules)?;

        let compiler = match (&self.compiler, self.info.form()) {
            (Some(compiler), _) => compiler,
            (None, KernelForm::Native) => {
                self.check_shared(kernel, translation.shared_bytes())?;
                return Ok(Prepared::new(translation, rules, None));
            }
            (None, form) => return Err(self.unsupported(kernel, &format!("it cannot be translated to {form:?}"))),
        };

        let emitted = translation.emit(&Target { dialect: compiler.rules.dialect, features });
        self.check_shared(kernel, emitted.shared_bytes)?;
        if let (depth, limit) = (emitted.branch_depth, self.info.limits().branch_depth)
            && depth > limit
        {
            let reason = format!(
                "its branches nest {depth} deep, and the driver takes {limit}. The checks in a loop or an `if` add to its \
                 depth: flatten the innermost ones"
            );
            return Err(self.unsupported(kernel, &reason));
        }

        let unit = Unit { text: emitted.text, ..Unit::default() };
        let mut job = Job::new(kernel.name().into(), unit, compiler.flags(kernel.options(), &settings.options));
        let needs = translation.needs();
        job.options.fast_math = needs.fast_math;
        job.options.wgmma = emitted.has_wgmma;
        job.options.most_registers = emitted.most_registers;
        job.options.device_fence = needs.features.contains(Features::DEVICE_FENCE);
        job.options.rough_division = !features.contains(Features::EXACT_DIVISION);
        // The flag lets a compiler flush `f64` too.
        job.options.flush_subnormals =
            !features.contains(Features::SUBNORMALS) && !needs.features.contains(Features::F64);
        if let options = job.options_for(&job.unit)
            && (options.unoptimized || options.flags.iter().any(|flag| flag == "-cl-opt-disable"))
        {
            rules.private_bytes = translation.private_bytes(false);
        }
        self.unload_retired();
        let module = compiler.compile(&job, |_| Ok(Vec::new()))?.module;

        let Emitted { entry, small_entry, coarsening, dynamic_shared_bytes, .. } = emitted;
        let (small_entry, small_grid) = small_entry.unzip();
        rules = GroupRules { coarsening, small_grid, ..rules };
        let mut find = |entry: &str| {
            // SAFETY: the module was just loaded.
            let Function { handle, max_group_threads, .. } = unsafe { self.backend.function(module, entry) }?;
            rules.max_threads = rules.max_threads.min(max_group_threads);
            self.check_declared_group(kernel, &rules).map(|()| handle)
        };
        let found = find(&entry).and_then(|function| Ok((function, small_entry.as_deref().map(find).transpose()?)));
        // SAFETY: nothing has launched from the module, and nothing else has its handle.
        let (function, small_function) = found.inspect_err(|_| unsafe { self.backend.unload(module) })?;
        let code = EntryPoints { module, function, small_function, dynamic_shared_bytes };
        Ok(Prepared::new(translation, rules, Some(code)))
    }

    /// A backend of closures has whatever it claims.
    pub(crate) fn has_group_matmul(&self) -> bool {
        let has = self.info.capabilities();
        has.tensor_cores && has.compute_capability == Some(90) && self.compiler.as_ref().is_none_or(Compiler::has_wgmma)
    }

    /// The first call may take a trial build.
    fn features(&self) -> Features {
        let (has, mut features) = (self.info.capabilities(), Features::empty());
        features.set(Features::F64, has.f64);
        features.set(Features::ATOMICS_64, has.atomics_64);
        features.set(Features::SUBNORMALS, has.keeps_subnormals());
        features.set(Features::EXACT_DIVISION, has.divides_exactly());
        features.set(Features::CPU_CORES, self.info.kind() == DeviceKind::Cpu);
        features.set(Features::AVX_512, features.contains(Features::CPU_CORES) && has_avx_512());
        features.set(Features::MESA_COMPILER, !has.struct_copies);
        features.set(Features::LANES_ON_A_CPU, self.info.limits().branch_depth < usize::MAX);
        let ptx = self.compiler.as_ref().and_then(Compiler::inline_ptx);
        features |= ptx.map(Features::of_nvidia).unwrap_or_default();
        // NVIDIA's OpenCL C has no such fence but by inline PTX.
        let lacks_ptx = self.compiler.is_some() && has.compute_capability.is_some() && ptx.is_none();
        features.set(Features::DEVICE_FENCE, has.device_fence && !lacks_ptx);
        features
            .set(Features::RECORD_IN_HEADER, self.monitor.mailbox().is_some_and(|mailbox| mailbox.address().is_some()));
        features
    }

    fn check_needs(&self, translation: &Translation, features: Features) -> Result<()> {
        let lacking = translation.needs().features - features;
        let reason = if lacking.contains(Features::F64) {
            "it computes with f64, which the device lacks"
        } else if lacking.contains(Features::ATOMICS_64) {
            "it uses 64-bit atomics, which the device lacks"
        } else if lacking.contains(Features::DEVICE_FENCE) {
            "its `fence` must order memory between groups, and the device lacks `device_fence`: use two launches"
        } else {
            return Ok(());
        };
        Err(self.unsupported(translation.kernel(), reason))
    }

    fn check_shared(&self, kernel: Kernel, bytes: usize) -> Result<()> {
        let limit = self.info.limits().shared_bytes;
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
