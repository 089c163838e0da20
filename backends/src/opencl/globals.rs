//! A driver that lacks variables that outlast a launch says so when it compiles OpenCL C 3.0, but may take them in 2.0. PoCL 3
//! then gives each kernel a copy of its own, and Mesa aborts.

use crate::{BackendError, BackendResult, CompileOptions, ErrorKind};

const TAKING_THEM: &str = "-cl-std=CL2.0";

pub(super) fn refuse_if_lacking(
    options: &CompileOptions,
    compile: impl Fn(&CompileOptions) -> BackendResult<Vec<u8>>,
) -> BackendResult<()> {
    let Some(at) = options.flags.iter().rposition(|flag| flag == TAKING_THEM) else { return Ok(()) };
    let mut trial = options.clone();
    trial.flags[at] = "-cl-std=CL3.0".into();
    let log = compile(&trial).err().map(|error| error.to_string()).unwrap_or_default();
    match log.lines().find(|line| line.contains("must reside in constant address space")) {
        Some(line) => {
            let message = format!("{line}, as this driver has no variables that outlast a launch");
            Err(BackendError::new(ErrorKind::Compile, message))
        }
        None => Ok(()),
    }
}
