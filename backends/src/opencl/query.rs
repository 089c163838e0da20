//! The protocol that all of OpenCL's `clGet*Info` functions share.

use super::error::check;
use crate::BackendResult;
use ocl::ffi::{c_void, cl_int};
use std::ptr::{from_mut, null_mut};

/// A `clGet*Info` call, short of its last three arguments: the room, where to write, and where to report the size.
pub(super) trait Query: Fn(usize, *mut c_void, *mut usize) -> cl_int {}
impl<F: Fn(usize, *mut c_void, *mut usize) -> cl_int> Query for F {}

/// Makes a [`Query`] from a function and its leading arguments.
macro_rules! query {
    ($function:ident($($argument:expr),*)) => {
        |room, to, size| ocl::ffi::$function($($argument,)* room, to, size)
    };
}
pub(super) use query;

/// An answer of fixed size. `T` is an integer type.
pub(super) fn value<T: Default>(query: impl Query) -> BackendResult<T> {
    let mut value = T::default();
    check(query(size_of::<T>(), from_mut(&mut value).cast(), null_mut()), "an OpenCL query")?;
    Ok(value)
}

/// An answer of any length. `T` is an integer type.
pub(super) fn list<T: Default + Clone>(query: impl Query) -> BackendResult<Vec<T>> {
    let mut bytes = 0;
    check(query(0, null_mut(), &mut bytes), "an OpenCL query")?;
    let mut values = vec![T::default(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        check(query(bytes, values.as_mut_ptr().cast(), null_mut()), "an OpenCL query")?;
    }
    Ok(values)
}

pub(super) fn text(query: impl Query) -> BackendResult<String> {
    Ok(String::from_utf8_lossy(&list::<u8>(query)?).trim_end_matches('\0').trim().to_owned())
}
