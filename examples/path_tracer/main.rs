//! Traces light through a field of spheres. It writes a picture, and prints a checksum that is the same on every backend.

mod bvh;
mod materials;
mod scene;
#[path = "../support/mod.rs"]
mod support;

use ambidex::glam::Vec3;
use ambidex::prelude::*;
use anyhow::{Context, Result, ensure};
use bvh::{Bvh, BvhArgs, Ray};
use clap::Parser;
use indicatif::ProgressIterator;
use materials::Random;
use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::{fs::File, path::Path, path::PathBuf};

const BOUNCES: u32 = 12;
const EYE: Vec3 = Vec3::new(13.0, 2.2, 3.0);

/// Through a point of the picture, whose height goes from 0 to 1.
#[device]
fn camera_ray(x: f32, y: f32) -> Ray {
    let ahead = (Vec3::Y * 0.4 - EYE).normalize();
    let right = ahead.cross(Vec3::Y).normalize();
    Ray { origin: EYE, direction: (ahead * 3.0 + right * (x - 1.0) + ahead.cross(right) * (y - 0.5)).normalize() }
}

#[device]
fn radiance(bvh: &Bvh, mut ray: Ray, random: &mut Random) -> Vec3 {
    let mut filter = Vec3::ONE;
    for _ in 0..BOUNCES {
        let Some(hit) = bvh.nearest(ray) else {
            return filter * Vec3::ONE.lerp(Vec3::new(0.4, 0.6, 1.0), 0.5 + ray.direction.y);
        };
        let origin = ray.origin + ray.direction * hit.distance;
        let normal = (origin - hit.sphere.centre).normalize();
        let (colour, direction) = hit.sphere.material.scatter(ray.direction, normal, random);
        (filter, ray) = (filter * colour, Ray { origin, direction });
    }
    Vec3::ZERO
}

#[kernel]
fn add_sample(thread: Thread, bvh: Bvh, sample: u32, mut light: ArrayViewMut<Vec3, 2>) {
    let (mut random, height) = (Random::new(thread.index() as u32, sample), light.shape()[0] as f32);
    let [x, y] = [thread.x(), thread.y()].map(|at| (at as f32 + random.next()) / height);
    light[[thread.y(), thread.x()]] += radiance(&bvh, camera_ray(x, y), &mut random);
}

#[kernel]
fn develop(thread: Thread, light: &[Vec3], samples: u32, pixels: &mut [[u8; 3]]) {
    pixels[thread.index()] = (light[thread.index()] / samples as f32).to_array().map(|it| (it.sqrt() * 255.0) as u8);
}

/// The tree must find what trying every sphere does.
#[kernel]
fn check_bvh(thread: Thread, bvh: Bvh) {
    let ray = camera_ray(thread.x() as f32 / 32.0, thread.y() as f32 / 32.0);
    let nearest = bvh.spheres.iter().filter_map(|sphere| sphere.distance(ray)).reduce(f32::min);
    assert_eq!(bvh.nearest(ray).map(|hit| hit.distance), nearest);
}

/// Traces light through a field of spheres. AMBIDEX_DEVICE picks the device.
#[derive(Parser)]
struct Options {
    /// In pixels. The picture is twice as wide
    #[arg(long, default_value = "200")]
    height: NonZero<u16>,
    /// For each pixel
    #[arg(long, default_value = "32")]
    samples: NonZero<u32>,
    /// The picture, a PNG
    #[arg(long, default_value = "path_tracer.png")]
    output: PathBuf,
}

fn main() -> Result<()> {
    let Options { height, samples, output } = Options::parse();
    let (width, height) = (2 * usize::from(height.get()), usize::from(height.get()));
    let device = Device::open_default()?;
    let stream = device.stream()?;
    writeln!(io::stdout(), "{}", device.info())?;

    let mut spheres = scene::spheres();
    let (nodes, spheres) = (stream.upload(&bvh::build(&mut spheres))?, stream.upload(&spheres)?);
    let bvh = || BvhArgs { nodes: &nodes, spheres: &spheres };
    stream.launch([64, 32], check_bvh(bvh()))?;

    let (mut light, mut pixels) = (device.zeros(width * height)?, device.zeros(width * height)?);
    for sample in (0..samples.get()).progress() {
        // The bar follows the device, which always has the next sample to go on with.
        let previous = stream.record()?;
        stream.launch([width, height], add_sample(bvh(), sample, light.array_mut([height, width])?))?;
        previous.synchronize()?;
    }
    stream.launch(pixels.len(), develop(&light, samples.get(), &mut pixels))?;

    let (light, pixels) = (stream.download(&light)?, stream.download(&pixels)?);
    ensure!(light.iter().all(|light| light.is_finite()), "a ray went astray");
    writeln!(io::stdout(), "{}", support::checksum(light.iter().flat_map(|it| it.to_array()).map(f32::to_bits)))?;
    write_png(&pixels, [width, height], &output).with_context(|| format!("cannot write {}", output.display()))
}

fn write_png(pixels: &[[u8; 3]], [width, height]: [usize; 2], path: &Path) -> Result<()> {
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    Ok(writer.finish()?)
}
