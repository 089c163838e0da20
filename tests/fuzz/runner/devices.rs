//! Chooses the devices to test, as the other tests do.

use ambidex::{Device, DeviceInfo};
use anyhow::{Context, Result};
use libtest_mimic::{Completion, Trial};

const BACKENDS: [&str; 3] = ["cuda", "opencl", "host"];

/// Those that `AMBIDEX_TEST_DEVICES` lists, or else all, with an ignored test for each backend that has none.
pub fn choose() -> Result<(Vec<DeviceInfo>, Vec<Trial>)> {
    if let Ok(list) = std::env::var("AMBIDEX_TEST_DEVICES")
        && !list.trim().is_empty()
    {
        return Ok((listed(&list)?, Vec::new()));
    }
    let devices = ambidex::devices();
    let absent = BACKENDS.into_iter().filter(|backend| !devices.iter().any(|info| info.id().starts_with(backend)));
    let absences = absent.map(absence).collect();
    Ok((devices, absences))
}

fn absence(backend: &'static str) -> Trial {
    Trial::ignorable_test(format!("{backend}::is_present"), move || match Device::open(backend) {
        Ok(device) => Err(format!("{} opens but is not listed", device.info()).into()),
        Err(error) => Ok(Completion::ignored_with(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))),
    })
}

/// A backend stands for all of its devices; any other selector, for the one that it opens.
fn listed(list: &str) -> Result<Vec<DeviceInfo>> {
    let mut ids = Vec::new();
    for selector in list.split(',').map(|selector| selector.trim().to_lowercase()) {
        let device = Device::open(&selector).with_context(|| format!("AMBIDEX_TEST_DEVICES lists `{selector}`"))?;
        ids.extend([device.info().id().to_owned(), selector]);
    }
    let listed = |info: &DeviceInfo| ids.iter().any(|id| id == info.id() || info.id().starts_with(&format!("{id}:")));
    Ok(ambidex::devices().into_iter().filter(listed).collect())
}
