//! Every operator, cast and method of every number type.

#[macro_use]
mod table;

pub mod bounds;
mod edges;
pub mod floats;
pub mod integers;
mod outcome;
