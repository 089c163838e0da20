//! How a length is cut into passes and stages, and what its table holds.
//!
//! That decides the arithmetic, so it follows from the length, the stride and the precision, and never from the device.

use super::pass::Factor;
use super::roots::Roots;
use super::stages::{GREATEST_SMOOTH_PRIME, GREATEST_UNROLLED_RADIX};
use super::{mixed_radix, power_of_two};

pub const MOST_STAGES: usize = 6;
/// A length with a greater prime factor goes by Bluestein's method, which then takes fewer operations.
const GREATEST_RADIX: usize = 61;
/// A pass over columns moves at least this much at a time.
const SECTOR_BYTES: usize = 32;
/// Up to this many columns, the twiddles between passes are a single factor.
const NARROW_FACTOR: usize = 64;

pub struct Plan {
    pub len: usize,
    /// What is transformed: the length, or for Bluestein's method a power of two that holds its convolution.
    pub padded_len: usize,
    pub passes: Vec<PassPlan>,
    /// The parts of the table, in order. For Bluestein's method the last is the chirp, and its spectrum follows them.
    pub roots: Vec<Roots>,
}

pub struct PassPlan {
    pub len: usize,
    pub done: usize,
    pub is_smooth: bool,
    pub stages: Vec<StagePlan>,
    pub twiddles: [Factor; 2],
}

#[derive(Clone, Copy, Default)]
pub struct StagePlan {
    pub radix: usize,
    pub done: usize,
    pub twiddles: usize,
}

impl Plan {
    pub fn new(len: usize, stride: usize, element_bytes: usize) -> Self {
        let (padded_len, primes) = match small_prime_factors(len) {
            Some(primes) => (len, primes),
            None => {
                let padded_len = (2 * len - 1).next_power_of_two();
                (padded_len, vec![2; padded_len.ilog2() as usize])
            }
        };
        let (mut plan, mut done) = (Self { len, padded_len, passes: Vec::new(), roots: Vec::new() }, 1);
        for primes in split_into_passes(&primes, (stride * element_bytes).min(SECTOR_BYTES)) {
            let (len, stages) = (primes.iter().product(), plan.add_stages(&primes));
            let twiddles = plan.add_twiddles(len, done);
            plan.passes.push(PassPlan { len, done, is_smooth: is_smooth(&primes), stages, twiddles });
            done *= len;
        }
        if plan.is_bluestein() {
            plan.add(Roots::chirp(len, padded_len, len));
        }
        plan
    }

    pub fn is_bluestein(&self) -> bool {
        self.padded_len != self.len
    }

    pub fn roots_len(&self) -> usize {
        self.roots.last().map_or(0, |last| last.start + last.len)
    }

    fn add(&mut self, mut roots: Roots) -> usize {
        roots.start = self.roots_len();
        self.roots.push(roots);
        roots.start
    }

    fn add_stages(&mut self, primes: &[usize]) -> Vec<StagePlan> {
        let mut done = 1;
        let stage = |radix| {
            let stage = StagePlan { radix, done, twiddles: self.roots_len() };
            if done > 1 {
                self.add(Roots::products(done * radix, [radix, done], 1));
            }
            if radix > GREATEST_UNROLLED_RADIX {
                self.add(Roots::powers(radix, radix));
            }
            done *= radix;
            stage
        };
        radices(primes).map(stage).collect()
    }

    /// One matrix would be as long as the transform, and add half to its traffic. So the high bits of the column get another.
    fn add_twiddles(&mut self, len: usize, done: usize) -> [Factor; 2] {
        let low = done.isqrt().next_power_of_two().max(NARROW_FACTOR);
        [(low.min(done), 1, low - 1), (done.div_ceil(low), low, usize::MAX)].map(|(width, step, mask)| {
            if width == 1 {
                return Factor::default();
            }
            let start = self.add(Roots::products(done * len, [len, width], step));
            Factor { start: start as u32, width: width as u32, shift: step.ilog2(), mask: mask as u32 }
        })
    }
}

/// The greatest comes first.
fn small_prime_factors(mut len: usize) -> Option<Vec<usize>> {
    let mut primes = Vec::new();
    for factor in 2..=GREATEST_RADIX {
        while len > 1 && len.is_multiple_of(factor) {
            primes.insert(0, factor);
            len /= factor;
        }
    }
    (len == 1).then_some(primes)
}

/// As few passes as leave each line room in a tile beside its neighbours, which take `neighbour_bytes` at each position.
fn split_into_passes(primes: &[usize], neighbour_bytes: usize) -> Vec<Vec<usize>> {
    let len = |primes: &Vec<usize>| primes.iter().product::<usize>();
    let attempt = |count| {
        let mut passes = vec![Vec::new(); count];
        for &prime in primes {
            passes.iter_mut().min_by_key(|pass| len(pass))?.push(prime);
        }
        let bytes = if count == 1 { neighbour_bytes } else { SECTOR_BYTES };
        let fits = |len: usize| {
            len * bytes <= if len.is_power_of_two() { power_of_two::TILE_BYTES } else { mixed_radix::TILE_BYTES }
        };
        passes.iter().map(len).all(fits).then_some(passes)
    };
    (1..).find_map(attempt).expect("each prime fits a pass of its own")
}

/// The odd ones come first, as the first stage's outputs are a radix apart in the banks.
fn radices(primes: &[usize]) -> impl Iterator<Item = usize> {
    let in_groups = |prime: usize, most: usize| {
        let count = primes.iter().filter(|&&found| found == prime).count();
        (0..count).step_by(most).map(move |at| prime.pow(most.min(count - at) as u32))
    };
    let [threes, twos] = if is_smooth(primes) { [2, 4] } else { [1, 2] };
    primes.iter().copied().filter(|&prime| prime > 3).chain(in_groups(3, threes)).chain(in_groups(2, twos))
}

fn is_smooth(primes: &[usize]) -> bool {
    primes.iter().all(|&prime| prime <= GREATEST_SMOOTH_PRIME)
}

#[test]
fn every_pass_has_room_for_its_stages() {
    let long = [29_usize.pow(6), 61_usize.pow(5), 3_usize.pow(18), (1 << 30) - 35, 1 << 30];
    for (len, element_bytes) in (1..20_000).chain(long).flat_map(|len| [(len, 8), (len, 16)]) {
        let plan = Plan::new(len, 1, element_bytes);
        assert_eq!(plan.passes.iter().map(|pass| pass.len).product::<usize>(), plan.padded_len);
        assert!(plan.roots_len() + plan.padded_len <= u32::MAX as usize);
        for pass in plan.passes {
            assert!(pass.stages.len() <= MOST_STAGES && pass.len * element_bytes <= power_of_two::TILE_BYTES, "{len}");
            assert_eq!(pass.stages.iter().map(|stage| stage.radix).product::<usize>(), pass.len);
        }
    }
}
