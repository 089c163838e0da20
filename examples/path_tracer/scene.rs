//! Three large spheres among many small ones.

use crate::bvh::Sphere;
use crate::materials::{Material, Random};
use ambidex::glam::Vec3;

pub fn spheres() -> Vec<Sphere> {
    let standing = |x, z, radius, material| Sphere { centre: Vec3::new(x, radius, z), radius, material };
    let (glass, mut random) = (Material::Glass { refractive_index: 1.5 }, Random::new(1, 1));
    let large = [
        standing(-4.0, 0.0, 1.0, Material::Matt(Vec3::new(0.7, 0.15, 0.08))),
        standing(0.0, 0.0, 1.0, glass),
        standing(4.0, 0.0, 1.0, Material::Metal { colour: Vec3::new(0.8, 0.7, 0.55), roughness: 0.0 }),
    ];
    let small = (0..400).map(|cell| {
        let (place, colour) = (random.in_cube() * 0.6, random.in_cube());
        let material = match random.next() {
            ..0.75 => Material::Matt(colour * colour),
            ..0.92 => Material::Metal { colour: (colour + 1.0) / 2.0, roughness: place.y },
            _ => glass,
        };
        standing((cell % 20 - 10) as f32 + place.x, (cell / 20 - 10) as f32 + place.z, 0.2, material)
    });
    let is_clear = |small: &Sphere| large.iter().all(|large| large.centre.distance(small.centre) > 1.2);
    let ground = Sphere { centre: Vec3::Y * -1000.0, radius: 1000.0, material: Material::Matt(Vec3::splat(0.5)) };
    small.filter(is_clear).chain(large).chain([ground]).collect()
}
