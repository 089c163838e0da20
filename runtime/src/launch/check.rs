//! `AMBIDEX_CHECK=1`: the host looks for races in the kernels that it runs.

use crate::{Result, switches};
use ambidex_backends::{DeviceInfo, KernelForm};
use ambidex_language::{Kernel, Translation};

pub(super) fn translate(kernel: Kernel, device: &DeviceInfo) -> Result<Translation> {
    let is_asked = switches::is_on("AMBIDEX_CHECK")?;
    let is_checked = is_asked && device.form() == KernelForm::Native;
    if is_asked && !is_checked {
        tracing::warn!("`{}` runs unchecked on {device}: AMBIDEX_CHECK applies only to `host`", kernel.name());
    }
    Ok(Translation::new(kernel, is_checked)?)
}
