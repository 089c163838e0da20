//! glam's vectors, matrices and quaternions.
//!
//! Each operation is in the order that glam has where it uses no SIMD. The host runs these too, and not glam's own, whose
//! order differs between processors.

mod matrices;
mod operators;
mod quaternions;
mod types;
mod vectors;

pub mod traits {
    pub use super::matrices::{Matrix2Methods as _, Matrix3Methods as _, Matrix4Methods as _, MatrixMethods as _};
    pub use super::quaternions::QuaternionMethods as _;
    pub use super::vectors::{
        FloatMethods as _, FloatMethodsOf2 as _, IntegerMethods as _, MaskMethods as _, MethodsOf2 as _,
        MethodsOf3 as _, MethodsOf4 as _, NewOf2 as _, NewOf3 as _, NewOf4 as _, SignedMethods as _,
        SignedMethodsOf2 as _, VectorMethods as _,
    };
}
