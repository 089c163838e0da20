//! `AMBIDEX_CHECK=1`: the host looks for races in the kernels that it runs.

use crate::observe::print_line;
use crate::{Result, switches};
use ambidex_backends::{DeviceInfo, KernelForm};
use ambidex_language::{Kernel, Translation};
use std::sync::Once;

pub(super) fn translate(kernel: Kernel, device: &DeviceInfo) -> Result<Translation> {
    let is_asked = switches::is_on("AMBIDEX_CHECK")?;
    let is_checked = is_asked && device.form() == KernelForm::Native;
    if is_asked && !is_checked {
        // Otherwise silence would be taken for a pass.
        static TOLD: Once = Once::new();
        TOLD.call_once(|| {
            print_line(format_args!("kernels run unchecked on {device}: AMBIDEX_CHECK needs AMBIDEX_DEVICE=host"))
        });
    }
    Ok(Translation::new(kernel, is_checked)?)
}
