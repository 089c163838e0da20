//! The built-in backends, by name.

use crate::{Backend, BackendResult, DeviceInfo};

/// The way into one API.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// What selectors call it.
    pub name: &'static str,
    /// Its devices in the order they are numbered, or why there can be none.
    pub devices: fn() -> BackendResult<Vec<DeviceInfo>>,
    /// Opens a device by its number.
    pub open: fn(usize) -> BackendResult<Box<dyn Backend>>,
}

macro_rules! optional_driver {
    ($module:ident, $feature:literal) => {{
        #[cfg(feature = $feature)]
        let driver = Driver { name: $feature, devices: crate::$module::devices, open: crate::$module::open };
        #[cfg(not(feature = $feature))]
        let driver = {
            fn absent<T>() -> BackendResult<T> {
                let message = concat!("not compiled in: enable the `", $feature, "` feature of ambidex");
                Err(crate::BackendError::new(crate::ErrorKind::Unavailable, message))
            }
            Driver { name: $feature, devices: absent, open: |_| absent() }
        };
        driver
    }};
}

/// Every API in order of preference. One that is not compiled in is here too, and says so.
pub const DRIVERS: [Driver; 3] = [
    optional_driver!(cuda, "cuda"),
    optional_driver!(opencl, "opencl"),
    Driver { name: "host", devices: crate::host::devices, open: crate::host::open },
];
