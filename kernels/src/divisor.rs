//! Division by a number that is fixed for a launch, as a multiplication.

use crate::prelude::*;

/// It is exact below 2^31.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Divisor {
    divisor: u32,
    factor: u32,
    shift: u32,
}

impl Divisor {
    /// Zero, which comes only with nothing to divide, counts as one.
    pub fn new(divisor: usize) -> Self {
        let (divisor, shift) = (divisor.max(1), 31 + divisor.next_power_of_two().ilog2());
        Self { divisor: divisor as u32, factor: (1_usize << shift).div_ceil(divisor) as u32, shift }
    }
}

#[device]
impl Divisor {
    pub fn get(self) -> u32 {
        self.divisor
    }

    /// The quotient and the remainder.
    pub fn split(self, value: u32) -> (u32, u32) {
        let quotient = (u64::from(value) * u64::from(self.factor)).wrapping_shr(self.shift) as u32;
        (quotient, value.wrapping_sub(quotient.wrapping_mul(self.divisor)))
    }
}

#[test]
fn it_is_exact_around_every_multiple_near_the_ends() {
    const TOP: u32 = i32::MAX as u32;
    for divisor in (1..200).chain([3136, 65_535, 65_537, (1 << 30) + 1, TOP]) {
        let multiples = [0, divisor, TOP / divisor * divisor, TOP];
        for value in multiples.into_iter().flat_map(|at| [at.saturating_sub(1), at]) {
            assert_eq!(Divisor::new(divisor as usize).split(value), (value / divisor, value % divisor));
        }
    }
}
