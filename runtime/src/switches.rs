//! The environment variables that change how kernels are compiled. A value that means nothing is an error.

use crate::{Error, Result};
use ambidex_backends::{DeviceInfo, KernelForm};

fn value(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned()
}

pub(crate) fn is_on(name: &str) -> Result<bool> {
    match &*value(name) {
        "1" => Ok(true),
        "0" | "" => Ok(false),
        value => Err(Error::Unsupported(format!("{name} is {value:?}, but must be 1 or 0"))),
    }
}

/// The device as if it lacked what `AMBIDEX_EMULATE` lists. The host has no emulation to fall back on.
pub(crate) fn with_forced_emulation(info: &DeviceInfo) -> Result<DeviceInfo> {
    let (list, mut has) = (value("AMBIDEX_EMULATE"), info.capabilities().clone());
    for word in list.split(',').map(|word| word.trim().to_lowercase()).filter(|word| !word.is_empty()) {
        has.subnormals = has.keeps_subnormals() && word != "subnormals";
        has.exact_division = has.divides_exactly() && word != "division";
        has.exact_f32 = false;
        if word != "subnormals" && word != "division" {
            let reason = format!("AMBIDEX_EMULATE has {word:?}, but must list `subnormals`, `division` or both");
            return Err(Error::Unsupported(reason));
        }
    }
    Ok(if info.form() == KernelForm::Native { info.clone() } else { info.clone().with_capabilities(has) })
}
