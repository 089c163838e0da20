//! Finds devices, by strings such as `cuda:1` and `gpu,host`.

use crate::{Error, Result, compile::try_compiler, observe::Log};
use ambidex_backends::{Backend, DRIVERS, DeviceInfo, DeviceKind, Driver};

const FORMS: &str = "cuda, cuda:N, opencl, opencl:N, opencl:gpu, opencl:cpu, gpu, gpu:N, cpu or host";

/// Every device that this build can open: CUDA's, then OpenCL's, then the host.
pub fn devices() -> Vec<DeviceInfo> {
    all_devices(&DRIVERS)
}

fn all_devices(drivers: &[Driver]) -> Vec<DeviceInfo> {
    drivers.iter().flat_map(|driver| (driver.devices)().unwrap_or_default()).collect()
}

/// A build that asked for a GPU API never falls back to the host in silence.
pub(crate) fn default_selector() -> String {
    let asked = std::env::var_os("AMBIDEX_DEVICE").map(|value| value.to_string_lossy().into_owned());
    let built_in = if cfg!(any(feature = "cuda", feature = "opencl")) { "cuda,opencl" } else { "host" };
    asked.filter(|value| !value.trim().is_empty()).unwrap_or_else(|| built_in.into())
}

/// One entry of a selector.
struct Choice {
    /// `None` for any.
    driver: Option<&'static str>,
    kind: fn(DeviceKind) -> bool,
    /// Counts among the devices that match; `None` for the first that opens.
    number: Option<usize>,
}

/// What has been tried so far.
#[derive(Default)]
struct Search {
    reasons: Vec<String>,
    /// Whether the selector allows another API, and so a CUDA device is tried out first. NVIDIA's driver comes with
    /// OpenCL's compiler, but not with CUDA's.
    has_alternatives: bool,
    /// The first device that opened, but for which nothing compiles. It can still copy, and run other code's kernels.
    passed_over: Option<Box<dyn Backend>>,
}

impl Search {
    fn open(&mut self, driver: &Driver, number: usize, info: &DeviceInfo) -> Option<Box<dyn Backend>> {
        let backend = (driver.open)(number).map_err(|error| self.reasons.push(format!("{info}: {error}"))).ok()?;
        if self.has_alternatives
            && driver.name == "cuda"
            && let Err(error) = try_compiler(&*backend)
        {
            Log::new(info).passed_over(&error);
            self.passed_over.get_or_insert(backend);
            return None;
        }
        Some(backend)
    }

    fn has_passed_over(&self, info: &DeviceInfo) -> bool {
        self.passed_over.as_ref().map(|backend| backend.info()).is_some_and(|other| {
            match info.uuid().zip(other.uuid()) {
                Some((own, others)) => own == others,
                None => info.pci_address().is_some() && info.pci_address() == other.pci_address(),
            }
        })
    }
}

impl Choice {
    fn parse(entry: &str, drivers: &[Driver]) -> Option<Self> {
        let entry = entry.strip_prefix('/').unwrap_or(entry);
        let entry = entry.strip_prefix("device:").unwrap_or(entry);
        let (name, detail) = entry.split_once(':').map_or((entry, None), |(name, detail)| (name, Some(detail)));
        let mut choice = Self { driver: None, kind: |_| true, number: None };
        match name {
            "gpu" => choice.kind = DeviceKind::is_gpu,
            "cpu" => choice.driver = Some("host"),
            _ => choice.driver = Some(drivers.iter().find(|driver| driver.name == name)?.name),
        }
        match detail {
            None => {}
            Some("gpu") => choice.kind = DeviceKind::is_gpu,
            Some("cpu") if name != "gpu" => choice.kind = |kind| kind == DeviceKind::Cpu,
            Some(number) => choice.number = Some(number.parse().ok()?),
        }
        Some(choice)
    }

    /// A driver is loaded only if those before it had nothing to offer.
    fn open(&self, drivers: &[Driver], search: &mut Search) -> Option<Box<dyn Backend>> {
        let (mut matches, mut nvidia_counted) = (0, false);
        for driver in drivers.iter().filter(|driver| self.driver.is_none_or(|name| name == driver.name)) {
            let devices = (driver.devices)().map_err(|error| search.reasons.push(format!("{}: {error}", driver.name)));
            // An NVIDIA card shows under both APIs, and `gpu:1` must not be the first card again.
            let (skip_nvidia, mut wanted) = (nvidia_counted && self.number.is_some(), Vec::new());
            for (number, info) in devices.iter().flatten().enumerate().filter(|(_, info)| (self.kind)(info.kind())) {
                let nvidia = info.capabilities().compute_capability.is_some();
                let is_counted = !(nvidia && skip_nvidia);
                let is_stand_in = self.driver.is_none() && search.has_passed_over(info);
                if is_stand_in || (is_counted && self.number.is_none_or(|wanted| wanted == matches)) {
                    wanted.push((number, info));
                }
                matches += usize::from(is_counted);
                nvidia_counted |= nvidia;
            }
            wanted.sort_by_key(|(_, info)| !search.has_passed_over(info));
            if let Some(backend) = wanted.into_iter().find_map(|(number, info)| search.open(driver, number, info)) {
                return Some(backend);
            }
        }
        None
    }
}

pub(crate) fn open(selector: &str, drivers: &[Driver]) -> Result<Box<dyn Backend>> {
    let failure = |reasons| {
        let present: Vec<_> = all_devices(drivers).iter().map(DeviceInfo::to_string).collect();
        Error::NoDevice { selector: selector.into(), reasons, present: present.join(", ") }
    };
    let text = selector.split_whitespace().collect::<String>().to_lowercase();
    // All are parsed first: a misspelt choice must not pass for an absent device.
    let choices = text.split(',').map(|entry| match Choice::parse(entry, drivers) {
        Some(choice) => Ok((entry, choice)),
        None => Err(failure(format!("`{entry}` is not one of {FORMS}"))),
    });
    let choices = choices.collect::<Result<Vec<_>>>()?;
    let has_alternatives = choices.iter().any(|(_, choice)| choice.driver != Some("cuda"));
    let mut search = Search { has_alternatives, ..Search::default() };
    for (entry, choice) in choices {
        let known = search.reasons.len();
        if let Some(backend) = choice.open(drivers, &mut search) {
            return Ok(backend);
        }
        if search.reasons.len() == known || choice.driver.is_none() {
            search.reasons.push(format!("no device matches `{entry}`"));
        }
    }
    search.passed_over.ok_or_else(|| failure(search.reasons.join("; ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use ambidex_backends::{BackendError, BackendResult, Capabilities, ErrorKind, KernelForm};

    fn card(id: &str, name: &str, kind: DeviceKind) -> DeviceInfo {
        let mut capabilities = Capabilities::default();
        capabilities.compute_capability = (name == "Twin").then_some(90);
        DeviceInfo::new(id, name, kind, KernelForm::CudaC).with_capabilities(capabilities)
    }

    fn refuse(_: usize) -> BackendResult<Box<dyn Backend>> {
        Err(BackendError::new(ErrorKind::Other, "tried"))
    }

    /// Two cards with one name under both APIs, an integrated GPU and a CPU. None of them opens.
    const MACHINE: [Driver; 3] = [
        Driver {
            name: "cuda",
            devices: || Ok(["cuda:0", "cuda:1"].map(|id| card(id, "Twin", DeviceKind::DiscreteGpu)).into()),
            open: refuse,
            inspect: |_| (),
        },
        Driver {
            name: "opencl",
            devices: || {
                let twins = ["opencl:0", "opencl:1"].map(|id| card(id, "Twin", DeviceKind::DiscreteGpu));
                let rest =
                    [card("opencl:2", "Iris", DeviceKind::IntegratedGpu), card("opencl:3", "X", DeviceKind::Cpu)];
                Ok([twins, rest].concat())
            },
            open: refuse,
            inspect: |_| (),
        },
        DRIVERS[DRIVERS.len() - 1],
    ];

    fn tried(selector: &str) -> Vec<String> {
        let Err(Error::NoDevice { reasons, .. }) = open(selector, &MACHINE) else { panic!("{selector} opened") };
        let attempts = reasons.split("; ").filter(|reason| reason.ends_with("tried"));
        attempts.map(|reason| reason.split(' ').next().unwrap().to_owned()).collect()
    }

    #[test]
    fn each_form_tries_the_devices_it_names() {
        assert_eq!(tried("cuda"), ["cuda:0", "cuda:1"]);
        assert_eq!(tried(" CUDA : 1 , opencl:0"), ["cuda:1", "opencl:0"]);
        assert_eq!(tried("opencl:cpu"), ["opencl:3"]);
        assert_eq!(tried("opencl:gpu"), ["opencl:0", "opencl:1", "opencl:2"]);
        assert_eq!(tried("gpu"), ["cuda:0", "cuda:1", "opencl:0", "opencl:1", "opencl:2"]);
        assert_eq!(tried("/gpu:0,/device:GPU:1"), ["cuda:0", "cuda:1"]);
    }

    #[test]
    fn a_card_under_two_apis_has_one_gpu_number() {
        assert_eq!(tried("gpu:2"), ["opencl:2"]);
        assert!(tried("gpu:3").is_empty());
    }

    #[test]
    fn the_first_that_opens_is_taken() {
        for selector in ["cuda,opencl,host", "cuda:9,host:0", "/cpu:0"] {
            assert_eq!(open(selector, &MACHINE).unwrap().info().id(), "host");
        }
    }

    #[test]
    fn failure_lists_twins_apart() {
        for selector in ["cuda:2", "", "cuda:", "cuda:-1", "cudda,host", "gpu:cpu", "host:1"] {
            let message = open(selector, &MACHINE).err().unwrap().to_string();
            assert!(message.contains("Devices present: cuda:0 (Twin), cuda:1 (Twin), opencl:0"), "{message}");
        }
    }
}
