//! Makes a compiler's refusal short enough to read.

use super::{Compiler, Job, Unit, flags, log, quote::quote};
use crate::Result;
use ambidex_backends::{CompileOptions, ErrorKind};
use std::{fmt, sync::Arc};

/// The most characters in one line of a summary.
const WIDEST: usize = 400;

/// A compiler's refusal. It displays as the first error, its source line and the options in force, in under 20 lines.
#[derive(Clone, thiserror::Error)]
#[error("{summary}")]
pub struct CompileError {
    summary: String,
    log: Arc<str>,
}

impl CompileError {
    /// All that the compiler said.
    pub fn log(&self) -> &str {
        &self.log
    }
}

/// As short as the display, since this is what `unwrap` prints.
impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

impl Compiler {
    pub(crate) fn explain(&self, job: &Job, unit: &Unit, log: String) -> CompileError {
        let mut lines = Vec::new();
        let placed = self.log_without_marks(job, unit, &log).unwrap_or_else(|| log.clone());
        match log::errors(&placed).next() {
            Some(error) => lines.extend(quote(&error, &placed, unit)),
            None => {
                lines.extend(self.rejected_flag(job).map(|flag| format!("the compiler rejects the option `{flag}`")));
                lines.extend(log::gist(&log).map(str::to_owned));
            }
        }
        lines.push(match log::errors(&log).count() {
            0 | 1 => "`Error::compile_log` has the full log.".to_owned(),
            count => format!("This is the first of {count} errors. `Error::compile_log` has the full log."),
        });
        self.summarize(job, unit, lines, log)
    }

    /// Puts what was being compiled before the lines that give the cause, and the options in force after them.
    pub(super) fn summarize(&self, job: &Job, unit: &Unit, mut lines: Vec<String>, log: String) -> CompileError {
        lines.insert(0, format!("cannot compile `{}` for {}:", job.name, self.info));
        if !job.left_out.is_empty() {
            lines.push(format!("Not found, and left out (see `Source::include`): {}", job.left_out.join(", ")));
        }
        lines.push(format!("Options: {}", self.backend.compiler_flags(&job.options_for(unit)).join(" ")));
        let only = format!("{}_option", self.rules.method);
        let own = match job.options.raw {
            true => format!("`Source::option` (`{only}` for this API alone)"),
            false => format!("`#[kernel(option = \"...\")]` (`{only}` for this API alone)"),
        };
        lines.push(format!("Change them with {own}, `Device::set_options`"));
        lines.push(format!("or {}. `-O0` turns optimization off.", self.rules.options_variable));
        let lines: Vec<_> = lines.iter().map(|line| shorten(line)).collect();
        CompileError { summary: lines.join("\n"), log: log.into() }
    }

    /// One line of Rust becomes several of C, and a column does not say of which. Without the `#line` marks, a log does.
    fn log_without_marks(&self, job: &Job, unit: &Unit, log: &str) -> Option<String> {
        log::errors(log).next().filter(|_| !job.options.raw)?.column?;
        self.refusal(&unit.text.replace("\n#line ", "\n//line "), &job.options_for(unit)).ok()?
    }

    /// The compiler's log, if it refuses the text.
    pub(crate) fn refusal(&self, text: &str, options: &CompileOptions) -> Result<Option<String>> {
        // SAFETY: the module was just made, and has no other user.
        let outcome = self.backend.compile(text, options).map(|module| unsafe { self.backend.unload(module) });
        match outcome {
            Err(error) if error.kind() == ErrorKind::Compile => Ok(Some(error.to_string())),
            outcome => Ok(outcome.map(|()| None)?),
        }
    }

    /// Not every driver says which flag it minds, so each is tried on a source that is known to compile.
    fn rejected_flag(&self, job: &Job) -> Option<String> {
        let refuses = |flags: &flags::Flags| {
            let mut options = CompileOptions::default();
            options.raw = true;
            flags.apply(&mut options);
            matches!(self.refusal(&self.rules.trial("*x = 1;"), &options), Ok(Some(_)))
        };
        let (flag, _) = job.flags.each().find(|(_, alone)| refuses(alone))?;
        (!refuses(&flags::Flags::default())).then_some(flag)
    }
}

fn shorten(line: &str) -> String {
    let line = line.replace('\n', " ");
    line.char_indices().nth(WIDEST).map_or(line.clone(), |(end, _)| format!("{}...", &line[..end]))
}
