//! Refuses device code that calls a host function. Once that is blanked out, the call would go to any other overload.
//!
//! Only the compiler can resolve overloads, so it is shown the source once more, with the host functions declared as
//! deleted. Their signatures may name types that NVRTC lacks, such as `FILE`. So the module never comes from that text,
//! and of its errors only those count that are about a call.

use super::text::{HostCode, HostFunction, Text};
use crate::{
    Error, Result,
    compile::{Compiler, Job, Unit, log},
};

/// It ends each trial before any code is generated, though not before templates are instantiated.
const STOP: &str = "ambidex_trial_ends";

const DELETED: &str = "cannot be referenced -- it is a deleted function";
const AMBIGUOUS: &str = "more than one";

/// After these, what was deleted is not the host's function: its parameters were misread, or it is defined for the device.
const MISREAD: [&str; 3] = ["explicit type is missing", "expected a \")\"", "already been defined"];

struct CallSearch<'a> {
    compiler: &'a Compiler,
    text: &'a Text,
    job: &'a Job,
    fallback: &'a Unit,
    code: &'a HostCode<'a>,
}

/// For a job whose fallback has compiled.
pub(super) fn refuse_host_calls(compiler: &Compiler, text: &Text, job: &Job) -> Result<()> {
    let (Some(fallback), Some(code)) = (&job.fallback, &text.host_code(job.options.instance.as_deref())) else {
        return Ok(());
    };
    CallSearch { compiler, text, job, fallback, code }.among(&code.overloads())
}

impl<'a> CallSearch<'a> {
    /// A function that wins a call among all the overloads also wins it among fewer. So a set that gives errors is
    /// halved, until no function's errors can hide another's.
    fn among(&self, functions: &[&HostFunction<'a>]) -> Result<()> {
        if functions.is_empty() {
            return Ok(());
        }
        let mut unit = self.text.with_deleted(self.fallback, self.code, functions);
        unit.text += &format!("static_assert(false, \"{STOP}\");\n");
        let log = self.compiler.refusal(&unit.text, &self.job.options_for(&unit))?.unwrap_or_default();
        let errors: Vec<_> = log::errors(&log).filter(|error| !error.message.contains(STOP)).collect();
        if !errors.is_empty() && functions.len() > 1 {
            let (first, second) = functions.split_at(functions.len() / 2);
            return self.among(first).and_then(|()| self.among(second));
        }
        if errors.iter().any(|error| MISREAD.iter().any(|words| error.message.contains(words))) {
            return Ok(());
        }
        // A type that is not known makes any call ambiguous.
        let ambiguous = errors.first().filter(|_| errors.iter().all(|error| error.message.contains(AMBIGUOUS)));
        let Some(call) = errors.iter().find(|error| error.message.contains(DELETED)).or(ambiguous) else {
            return Ok(());
        };
        let lines: Vec<_> = log.lines().skip(call.row).take_while(|line| !line.is_empty()).collect();
        let log = lines.join("\n").replace(DELETED, "needs `__device__`: device code cannot call a host function");
        Err(Error::Compile(self.compiler.explain(self.job, self.fallback, log)))
    }
}
