//! The two floats that a transform computes in, and the butterflies' roots of unity in each.

use crate::math::Real;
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

pub trait Precision: Real {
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
