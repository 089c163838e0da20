//! How light leaves a surface.

use ambidex::glam::Vec3;
use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C, u32)]
pub enum Material {
    Matt(Vec3),
    Metal { colour: Vec3, roughness: f32 },
    Glass { refractive_index: f32 },
}

#[device]
impl Material {
    /// The share of each colour that goes on, and its direction. `normal` points outward.
    pub fn scatter(self, incoming: Vec3, normal: Vec3, random: &mut Random) -> (Vec3, Vec3) {
        let (colour, direction) = match self {
            Self::Matt(colour) => (colour, normal + random.direction()),
            Self::Metal { colour, roughness } => (colour, incoming.reflect(normal) + random.direction() * roughness),
            Self::Glass { refractive_index: index } => {
                let (normal, ratio) = if incoming.dot(normal) < 0.0 { (normal, 1.0 / index) } else { (-normal, index) };
                // Schlick's approximation.
                let (head_on, slant) = ((1.0 - index) / (1.0 + index), 1.0 + incoming.dot(normal));
                let reflected = head_on * head_on + (1.0 - head_on * head_on) * slant * slant * slant * slant * slant;
                let refracted = incoming.refract(normal, ratio);
                let reflects = refracted == Vec3::ZERO || random.next() < reflected;
                (Vec3::ONE, if reflects { incoming.reflect(normal) } else { refracted })
            }
        };
        (colour, direction.normalize_or(normal))
    }
}

/// A PCG generator with 32 bits of state.
#[device]
pub struct Random(u32);

#[device]
impl Random {
    pub fn new(pixel: u32, sample: u32) -> Self {
        Self(Self(pixel).bits().wrapping_add(sample.wrapping_mul(0x9e37_79b9)))
    }

    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = (self.0 >> ((self.0 >> 28) + 4) ^ self.0).wrapping_mul(277_803_737);
        word >> 22 ^ word
    }

    /// From 0 up to 1.
    pub fn next(&mut self) -> f32 {
        (self.bits() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn in_cube(&mut self) -> Vec3 {
        Vec3::new(self.next(), self.next(), self.next())
    }

    fn direction(&mut self) -> Vec3 {
        loop {
            let point = self.in_cube() * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return point.normalize_or_zero();
            }
        }
    }
}
