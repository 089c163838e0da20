//! Makes a source into what the compiler reads.

mod declarations;
mod host_code;
mod includes;
mod item;
mod kernels;
mod macros;
mod opencl;
mod stand_ins;
#[cfg(test)]
mod tests;
mod tokens;

use super::{Source, types::Number};
use crate::compile::{Flags, Job, Unit};
use crate::dialect::DialectRules;
use ambidex_backends::{ParameterKind, Signature};
pub(super) use declarations::HostFunction;
pub(super) use host_code::HostCode;
use includes::Files;
use kernels::Declared;
use macros::Macros;
use std::path::{Path, PathBuf};
use tokens::tokens;

/// A source as it was when it was compiled, with every file that it includes.
pub(super) struct Text {
    rules: &'static DialectRules,
    files: Files,
    /// As directives, since no two drivers quote a flag alike.
    defines: String,
    flags: Flags,
    folders: Vec<PathBuf>,
    /// What an `#include` in CUDA C that names its file by a macro may find.
    named_headers: Vec<(String, String)>,
    kernels: Vec<Declared>,
}

impl Text {
    pub(super) fn new(
        source: &Source,
        rules: &'static DialectRules,
        text: &str,
        mut flags: Flags,
    ) -> Result<Self, String> {
        let folders = [source.folders.clone(), flags.take_folders()].concat();
        let files = includes::gather(source, rules, text, &folders)?;
        let define =
            |(name, value): (_, &String)| format!("#define {name} {}\n", includes::clean(value).replace('\n', "\\\n"));
        let defines: String = source.defines.iter().map(define).collect();
        let non_finite = if defines.contains("_AMBIDEX_") { stand_ins::NON_FINITE } else { "" };
        let defines = format!("{non_finite}#line 1 \"<defines>\"\n{defines}\n");

        let unused = source
            .headers
            .iter()
            .filter(|(name, _)| files.incomplete && !files.all.iter().any(|file| file.name == **name));
        let named_headers = unused.map(|(name, text)| (name.clone(), includes::clean(text))).collect();
        let own: Vec<_> =
            files.all.iter().filter(|file| !file.is_library).flat_map(|file| tokens(&file.text)).collect();
        let kernels = kernels::declared(&own, &Macros::new(own.iter().copied().chain(tokens(&defines))), rules);
        Ok(Self { rules, files, defines, flags, folders, named_headers, kernels })
    }

    pub(super) fn job(&self, instance: Option<&str>) -> Job {
        let name = instance.map_or_else(|| self.name(), str::to_owned);
        let mut job = Job::new(name, Unit::default(), self.flags.clone());
        (job.options.raw, job.options.instance) = (true, instance.map(str::to_owned));
        job.reads_files |= self.files.incomplete;
        job.left_out.clone_from(&self.files.left_out);
        match self.rules.is_single_source {
            true => {
                let as_written = self.files.all.iter().map(|file| file.text.clone()).collect();
                job.unit = self.cuda_unit(as_written, !self.files.left_out.is_empty());
                // A file that was written for nvcc has host code, and uses what nvcc declares for it.
                job.fallback = self.host_code(instance).map(|code| self.device_unit(code.blanked(&[])));
            }
            false => {
                (job.unit.text, job.unit.headers) = (self.main(&self.files.all[0].text), opencl::headers(&self.files))
            }
        }
        for unit in std::iter::once(&mut job.unit).chain(&mut job.fallback).filter(|_| job.reads_files) {
            // The empty path is the working folder, but as a word it would leave `-I` without a value.
            let folders = self.folders.iter().map(|folder| Path::new(".").join(folder).display().to_string());
            unit.flags.extend(folders.flat_map(|folder| ["-I".to_owned(), folder]));
        }
        job
    }

    pub(super) fn host_code<'a>(&'a self, instance: Option<&'a str>) -> Option<HostCode<'a>> {
        HostCode::find(&self.files.all, &self.defines, instance.unwrap_or_default())
    }

    /// The job's fallback, but with these host functions declared as deleted.
    pub(super) fn with_deleted<'a>(&self, fallback: &Unit, code: &HostCode<'a>, deleted: &[&HostFunction<'a>]) -> Unit {
        const TYPES: &str = "<ambidex>/signature_types.h";
        let mut unit = Unit { flags: fallback.flags.clone(), ..self.device_unit(code.blanked(deleted)) };
        unit.headers.push((TYPES.to_owned(), stand_ins::SIGNATURE_TYPES.to_owned()));
        unit.text.insert_str(0, &format!("#include \"{TYPES}\"\n"));
        unit
    }

    fn device_unit(&self, texts: Vec<String>) -> Unit {
        Unit { flags: vec!["-default-device".to_owned()], ..self.cuda_unit(texts, true) }
    }

    fn main(&self, text: &str) -> String {
        format!("{}#line 1 \"{}\"\n{text}\n\n", self.defines, self.files.all[0].name)
    }

    fn cuda_unit(&self, texts: Vec<String>, with_implicit: bool) -> Unit {
        let mut headers: Vec<_> = self.files.all.iter().map(|file| file.name.clone()).zip(texts).collect();
        let mut text = self.main(&headers.remove(0).1);
        if with_implicit {
            let (name, implicit) = stand_ins::IMPLICIT;
            headers.push((name.to_owned(), [implicit, stand_ins::NON_FINITE].concat()));
            text.insert_str(0, &format!("#include \"{name}\"\n"));
        }
        headers.extend(self.named_headers.iter().cloned());
        Unit { text, headers, flags: Vec::new() }
    }

    /// A source has no name but those of its kernels.
    fn name(&self) -> String {
        const SHOWN: usize = 3;
        let mut names: Vec<_> = self.kernels.iter().map(|kernel| &*kernel.name).collect();
        names.dedup();
        match names.len() {
            0 => self.files.all[0].name.clone(),
            1..=SHOWN => names.join(", "),
            _ => format!("{}, ...", names[..SHOWN].join(", ")),
        }
    }

    /// Whether a kernel that the driver did not list may still come of compiling with this name.
    pub(super) fn may_instantiate(&self, name: &str) -> bool {
        self.rules.is_single_source && !name.contains('\n') && (name.contains('<') || self.mentions(last_name(name)))
    }

    pub(super) fn may_have_variables(&self) -> bool {
        self.rules.is_single_source && ["__constant__", "__device__"].iter().any(|mark| self.mentions(mark))
    }

    fn mentions(&self, word: &str) -> bool {
        self.defines.contains(word) || self.files.all.iter().any(|file| file.text.contains(word))
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = String> {
        self.kernels.iter().filter(|kernel| kernel.is_template).map(|kernel| format!("{}<...>", kernel.name))
    }

    /// CUDA tells only the parameters' sizes, and OpenCL at times only their number. The text adds their names, and on
    /// CUDA their types, where every definition of that name agrees with the driver.
    pub(super) fn name_parameters(&self, signatures: &mut [Signature]) {
        for signature in signatures {
            let name = last_name(&signature.name);
            let mut lists = self.kernels.iter().filter(|kernel| kernel.name == name).map(|kernel| &kernel.parameters);
            let (Some(first @ Some(declared)), Some(told)) = (lists.next(), &mut signature.parameters) else {
                continue;
            };
            if declared.len() != told.len() || lists.any(|other| other != first) {
                continue;
            }
            for (told, declared) in told.iter_mut().zip(declared).filter(|(told, _)| told.name.is_empty()) {
                told.name.clone_from(&declared.name);
                // A flag such as `-Dfloat=double` is beyond the text's knowledge.
                let size = match (declared.kind, Number::named(&declared.type_name)) {
                    (ParameterKind::Memory, _) => Some(size_of::<u64>()),
                    (_, Some(Number::Float)) => Some(if declared.type_name == "float" { 4 } else { 8 }),
                    _ => told.bytes,
                };
                if !self.rules.driver_tells_types && size == told.bytes {
                    (told.type_name, told.kind) = (declared.type_name.clone(), declared.kind);
                }
            }
        }
    }
}

/// `reduce` of `ops::reduce<float>`.
fn last_name(name: &str) -> &str {
    let path = name.split('<').next().unwrap_or(name);
    path.rsplit(':').next().unwrap_or(path).trim()
}
