use ambidex::prelude::*;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Circle {
    radius: f32,
}

#[device]
trait Shape {
    fn area(&self) -> f32;
    fn width(&self) -> f32;
}

#[device]
impl Shape for Circle {
    fn area(&self) -> f32 {
        3.0 * self.radius * self.radius
    }

    fn width(&self) -> f32 {
        2.0 * self.radius
    }
}

impl Circle {
    fn area(&self) -> f32 {
        3.25 * self.radius * self.radius
    }
}

trait Measure {
    fn width(self) -> f32;
}

impl Measure for Circle {
    fn width(self) -> f32 {
        self.radius
    }
}

#[device]
fn by_an_inherent_method(circle: Circle) -> f32 {
    circle.area()
}

#[device]
fn by_another_trait(circle: Circle) -> f32 {
    circle.width()
}

fn main() {}
