//! The two floats that a transform computes in, and complex numbers in slices of them.
//!
//! Kernels take plain floats, as a `Complex` is aligned only as its parts are, and would be moved in two halves.

use crate::math::Real;
use crate::prelude::*;
pub use num_complex::Complex;
use std::f64::consts::FRAC_1_SQRT_2;

/// The cosine and the sine of `2πk / radix` for `k` in `1..=radix / 2`, of each of [`RADICES_WITH_ROOTS`] in turn.
const ROOTS: [[f64; 2]; 29] = [
    [-0.5, 0.8660254037844386],
    [0.30901699437494745, 0.9510565162951535],
    [-0.8090169943749475, 0.5877852522924731],
    [0.6234898018587335, 0.7818314824680298],
    [-0.2225209339563144, 0.9749279121818236],
    [-0.9009688679024191, 0.4338837391175581],
    [0.766044443118978, 0.6427876096865394],
    [0.17364817766693036, 0.984807753012208],
    [-0.5, 0.8660254037844386],
    [-0.9396926207859084, 0.3420201433256687],
    [0.8412535328311812, 0.5406408174555976],
    [0.41541501300188644, 0.9096319953545183],
    [-0.14231483827328514, 0.9898214418809327],
    [-0.6548607339452851, 0.7557495743542583],
    [-0.9594929736144974, 0.28173255684142967],
    [0.8854560256532099, 0.46472317204376856],
    [0.5680647467311558, 0.8229838658936564],
    [0.12053668025532305, 0.992708874098054],
    [-0.3546048870425356, 0.9350162426854148],
    [-0.7485107481711011, 0.6631226582407952],
    [-0.970941817426052, 0.23931566428755777],
    [0.9238795325112867, 0.3826834323650898],
    [FRAC_1_SQRT_2, FRAC_1_SQRT_2],
    [0.3826834323650898, 0.9238795325112867],
    [0.0, 1.0],
    [-0.3826834323650898, 0.9238795325112867],
    [-FRAC_1_SQRT_2, FRAC_1_SQRT_2],
    [-0.9238795325112867, 0.3826834323650898],
    [-1.0, 0.0],
];
const RADICES_WITH_ROOTS: [usize; 7] = [3, 5, 7, 9, 11, 13, 16];

pub trait Precision: Real + num_traits::NumAssign {
    const ROOTS: [[Self; 2]; ROOTS.len()];
}

impl Precision for f64 {
    const ROOTS: [[f64; 2]; ROOTS.len()] = ROOTS;
}

impl Precision for f32 {
    const ROOTS: [[f32; 2]; ROOTS.len()] = {
        let (mut rounded, mut at) = ([[0.0; 2]; ROOTS.len()], 0);
        while at < ROOTS.len() {
            rounded[at] = [ROOTS[at][0] as f32, ROOTS[at][1] as f32];
            at += 1;
        }
        rounded
    };
}

/// `[cos, sin]` of `2πk / ORDER` at `k`, for `k` in `1..=ORDER / 2`.
pub const fn upper_roots<T: Precision, const ORDER: usize>() -> [[T; 2]; 9] {
    let (mut start, mut at) = (0, 0);
    while RADICES_WITH_ROOTS[at] != ORDER {
        (start, at) = (start + RADICES_WITH_ROOTS[at] / 2, at + 1);
    }
    let (mut roots, mut k) = ([[T::ONE, T::ZERO]; 9], 1);
    while k <= ORDER / 2 {
        roots[k] = T::ROOTS[start + k - 1];
        k += 1;
    }
    roots
}

#[device]
#[inline(always)]
pub fn times<T: Precision>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex::new(a.re.mul_add(b.re, -(a.im * b.im)), a.re.mul_add(b.im, a.im * b.re))
}

/// A forward transform between two of these is an inverse one. Unlike a conjugate, it makes no negative zeros.
#[device]
#[inline(always)]
pub fn swapped<T: Precision>(z: Complex<T>) -> Complex<T> {
    Complex::new(z.im, z.re)
}

/// # Safety
///
/// The slice has complex number `at`, and starts at a multiple of that size.
#[device]
#[inline(always)]
pub unsafe fn read<T: Precision>(floats: &[T], at: u32) -> Complex<T> {
    // SAFETY: by this function's contract.
    let [re, im] = unsafe { floats.load_wide_unchecked::<2>((at as usize).wrapping_mul(2)) };
    Complex::new(re, im)
}

/// # Safety
///
/// As for [`read`].
#[device]
#[inline(always)]
pub unsafe fn write<T: Precision>(floats: &mut [T], at: u32, value: Complex<T>) {
    // SAFETY: by this function's contract.
    unsafe { floats.store_wide_unchecked((at as usize).wrapping_mul(2), [value.re, value.im]) };
}

/// `start + index * step`. Plans keep every position that is used below 2^32, so a debug build need not check each.
#[device]
#[inline(always)]
pub fn nth(start: u32, index: u32, step: u32) -> u32 {
    start.wrapping_add(index.wrapping_mul(step))
}
