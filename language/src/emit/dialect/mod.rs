//! Where CUDA C and OpenCL C spell the same thing differently. Functions that differ are in `library`.

mod cuda;
mod opencl;

use crate::base::{Class, Dialect, Features, ScalarKind};
use crate::ir::{Needs, Space};
use strum::VariantArray;

pub struct Spelling {
    /// The 64-bit integer, the suffix of its literals, and a vector of two unsigned ones.
    pub long: &'static str,
    pub long_suffix: &'static str,
    pub long_vector: &'static str,
    pub restrict: &'static str,
    /// What comes before an array in shared memory, and before a constant table.
    pub shared: &'static str,
    pub table: &'static str,
    /// What turns a pointer to shared memory into the number by which PTX knows it.
    pub shared_address: &'static str,
    /// The most bytes of shared memory that a kernel can declare. Any more must come from the launch.
    pub most_static_shared: usize,
    /// What goes before the type that a pointer points to.
    pub qualifier: fn(Space) -> &'static str,
    pub aligned: fn(usize) -> String,
    /// A struct's value, from its type and the text inside its braces.
    pub compound: fn(&str, &str) -> String,
    /// Fails to compile unless a condition holds of the layout of the named struct.
    pub assertion: fn(&str, &str) -> String,
    /// Of a struct's field.
    pub offset_of: fn(&str, &str) -> String,
    /// What comes before the name of a kernel, which may declare its group.
    pub kernel: fn(Option<[usize; 3]>) -> String,
    /// What comes before any other function.
    pub function: fn(Features) -> &'static str,
    /// The same for one that is seldom called, and too long to repeat at each call.
    pub cold_function: &'static str,
    /// The hardware's numbers along an axis.
    pub group_id: fn(usize) -> String,
    pub local_id: fn(usize) -> String,
    pub local_size: fn(usize) -> String,
    pub pragmas: fn(&Needs) -> String,
}

impl Spelling {
    pub fn of(dialect: Dialect) -> &'static Self {
        match dialect {
            Dialect::Cuda => &cuda::SPELLING,
            Dialect::OpenCl => &opencl::SPELLING,
        }
    }

    /// Gives the scalar types Rust's names.
    pub fn prelude(&self, needs: &Needs) -> String {
        let mut text = (self.pragmas)(needs);
        for (bits, ty) in [(8, "char"), (16, "short"), (32, "int"), (64, self.long)] {
            text += &format!("typedef unsigned {ty} u{bits}; typedef signed {ty} i{bits};\n");
        }
        text += "typedef u8 boolean; ";
        for narrow in ScalarKind::VARIANTS.iter().filter(|kind| kind.class() == Class::NarrowFloat) {
            text += &format!("typedef {} {}; ", narrow.unsigned().name(), narrow.name());
        }
        text += "typedef float f32;";
        text + if needs.features.contains(Features::F64) { " typedef double f64;\n" } else { "\n" }
    }
}
