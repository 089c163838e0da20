//! Copies of rows, as the driver describes them.

use super::memory::pointer;
use crate::{Place, Rows};
use cudarc::driver::sys::{CUDA_MEMCPY3D, CUmemorytype::*};
use std::ptr::null_mut;

pub(super) fn describe(Rows { from, from_pitch, to, to_pitch, width, height }: Rows) -> CUDA_MEMCPY3D {
    let [from, to] = [from, to].map(|place| match place {
        Place::Device(address) => (CU_MEMORYTYPE_DEVICE, null_mut(), pointer(address)),
        Place::Host(pointer) => (CU_MEMORYTYPE_HOST, pointer.cast(), 0),
    });
    CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: from.0,
        srcHost: from.1,
        srcDevice: from.2,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: from_pitch,
        srcHeight: height,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: to.0,
        dstHost: to.1,
        dstDevice: to.2,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: to_pitch,
        dstHeight: height,
        WidthInBytes: width,
        Height: height,
        Depth: 1,
    }
}
