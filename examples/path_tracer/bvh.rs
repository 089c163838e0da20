//! A bounding volume hierarchy: built on the host, and searched in kernels.

use crate::materials::Material;
use ambidex::glam::Vec3;
use ambidex::prelude::*;

/// A ray that leaves a surface must not meet it again at once.
const NEAREST: f32 = 2e-3;

#[device]
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub material: Material,
}

#[device]
impl Sphere {
    pub fn distance(&self, ray: Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let along = offset.dot(ray.direction);
        // NaN if the ray misses.
        let half_chord = (self.radius * self.radius - (offset - ray.direction * along).length_squared()).sqrt();
        [along - half_chord, along + half_chord].into_iter().find(|&distance| distance > NEAREST)
    }
}

#[derive(Clone, Copy, Element)]
#[repr(C, u32)]
enum Contents {
    /// The nodes that follow it, up to `end`.
    Nodes {
        end: u32,
    },
    Sphere(u32),
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Node {
    corners: [Vec3; 2],
    contents: Contents,
}

#[device]
pub struct Hit<'a> {
    pub distance: f32,
    pub sphere: &'a Sphere,
}

#[derive(Arguments)]
pub struct Bvh<'a> {
    pub nodes: &'a [Node],
    pub spheres: &'a [Sphere],
}

#[device]
impl Bvh<'_> {
    pub fn nearest(&self, ray: Ray) -> Option<Hit<'_>> {
        let (mut next, mut best, slopes) = (0, None::<Hit>, ray.direction.recip());
        while let Some(node) = self.nodes.get(next) {
            next += 1;
            let limit = best.as_ref().map_or(f32::INFINITY, |hit| hit.distance);
            match node.contents {
                Contents::Nodes { end } => {
                    let [a, b] = node.corners.map(|corner| (corner - ray.origin) * slopes);
                    if a.min(b).max_element().max(0.0) > a.max(b).min_element().min(limit) {
                        next = end as usize;
                    }
                }
                Contents::Sphere(index) => {
                    let sphere = &self.spheres[index as usize];
                    if let Some(distance) = sphere.distance(ray).filter(|&distance| distance < limit) {
                        best = Some(Hit { distance, sphere });
                    }
                }
            }
        }
        best
    }
}

/// Reorders the spheres, and gives the nodes in depth-first order.
pub fn build(spheres: &mut [Sphere]) -> Vec<Node> {
    let mut nodes = Vec::new();
    add_subtree(spheres, 0, &mut nodes);
    nodes
}

fn add_subtree(spheres: &mut [Sphere], first: usize, nodes: &mut Vec<Node>) {
    let low = spheres.iter().map(|sphere| sphere.centre - sphere.radius).fold(Vec3::INFINITY, Vec3::min);
    let high = spheres.iter().map(|sphere| sphere.centre + sphere.radius).fold(Vec3::NEG_INFINITY, Vec3::max);
    let root = nodes.len();
    nodes.push(Node { corners: [low, high], contents: Contents::Sphere(first as u32) });
    if spheres.len() > 1 {
        let axis = (high - low).max_position();
        spheres.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
        let (left, right) = spheres.split_at_mut(spheres.len() / 2);
        add_subtree(left, first, nodes);
        add_subtree(right, first + left.len(), nodes);
        nodes[root].contents = Contents::Nodes { end: nodes.len() as u32 };
    }
}
