//! An OpenCL device's make, place and free memory. Most of it comes from extensions, and is left out without them.

use super::{
    device::ClDevice,
    query::{self, query},
};
use crate::{DeviceInfo, DeviceKind, Identity, identity};
use ocl::ffi;

const UUID_KHR: u32 = 0x106A;
const PCI_BUS_INFO_KHR: u32 = 0x410F;
const PCI_BUS_ID_NV: u32 = 0x4008;
const PCI_SLOT_ID_NV: u32 = 0x4009;
const PCI_DOMAIN_ID_NV: u32 = 0x400A;
const TOPOLOGY_AMD: u32 = 0x4037;
const GLOBAL_FREE_MEMORY_AMD: u32 = 0x4039;

pub(super) fn platform_text(platform: ffi::cl_platform_id, name: u32) -> Option<String> {
    // SAFETY: the loader gave the platform, and `text` passes as much room as it says.
    let text = query::text(|room, to, size| unsafe { query!(clGetPlatformInfo(platform, name))(room, to, size) });
    Some(text.ok()?.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl ClDevice {
    pub(super) fn identity(self) -> Identity {
        let text = |name| query::text(self.property(name)).unwrap_or_default();
        let platform = platform_text(self.platform, ffi::CL_PLATFORM_VERSION);
        Identity {
            vendor: text(ffi::CL_DEVICE_VENDOR),
            // PoCL names its LLVM only in the platform's version.
            driver: format!("{} ({})", text(ffi::CL_DRIVER_VERSION), platform.unwrap_or_default()),
            clock_mhz: query::value(self.property(ffi::CL_DEVICE_MAX_CLOCK_FREQUENCY)).ok().filter(|&rate| rate > 0),
            compute_units: query::value(self.property(ffi::CL_DEVICE_MAX_COMPUTE_UNITS)).ok(),
            pci_address: self.pci_address().map(identity::pci_address),
            uuid: self.extended("cl_khr_device_uuid", UUID_KHR).and_then(identity::uuid),
        }
    }

    pub(super) fn free_bytes(self, info: &DeviceInfo) -> Option<usize> {
        let free = if info.kind() == DeviceKind::Cpu {
            crate::host::free_memory()?
        } else if self.has("cl_amd_device_attribute_query") {
            query::list::<usize>(self.property(GLOBAL_FREE_MEMORY_AMD)).ok()?.first()?.saturating_mul(1024)
        } else {
            return None;
        };
        Some(free.min(info.total_memory()))
    }

    /// `T` is an integer or an array of them.
    fn extended<T: Default>(self, extension: &str, name: u32) -> Option<T> {
        self.has(extension).then(|| query::value(self.property(name)).ok()).flatten()
    }

    fn pci_address(self) -> Option<[u32; 4]> {
        let nvidia = || {
            let part = |name| self.extended::<u32>("cl_nv_device_attribute_query", name);
            let slot = part(PCI_SLOT_ID_NV)?;
            Some([part(PCI_DOMAIN_ID_NV).unwrap_or(0), part(PCI_BUS_ID_NV)?, slot >> 3, slot & 7])
        };
        let amd = || {
            // A tag that is 1 for PCI Express, and at the end a byte each for bus, device and function.
            let [tag, .., last]: [u32; 6] = self.extended("cl_amd_device_attribute_query", TOPOLOGY_AMD)?;
            let [_, bus, device, function] = last.to_ne_bytes().map(u32::from);
            (tag == 1).then_some([0, bus, device, function])
        };
        self.extended("cl_khr_pci_bus_info", PCI_BUS_INFO_KHR).or_else(nvidia).or_else(amd)
    }
}
