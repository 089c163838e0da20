//! `AMBIDEX_CHECK=1`: the host looks for races in the kernels that it runs.

use crate::{Error, Result};
use ambidex_backends::{DeviceInfo, KernelForm};
use ambidex_language::{Kernel, Translation};

pub(super) fn translate(kernel: Kernel, device: &DeviceInfo) -> Result<Translation> {
    let is_asked = match std::env::var_os("AMBIDEX_CHECK").unwrap_or_default() {
        value if value == "1" => true,
        value if value == "0" || value.is_empty() => false,
        value => return Err(Error::Unsupported(format!("AMBIDEX_CHECK is {value:?}, but must be 1 or 0"))),
    };
    let is_checked = is_asked && device.form() == KernelForm::Native;
    if is_asked && !is_checked {
        tracing::warn!("`{}` runs unchecked on {device}: AMBIDEX_CHECK applies only to `host`", kernel.name());
    }
    Ok(Translation::new(kernel, is_checked)?)
}
