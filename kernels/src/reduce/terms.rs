//! What a reduction combines: a function of each of its inputs.

use super::operator::Same;
use crate::inputs::{Inputs, One, Source, Zip};
use crate::prelude::*;

pub struct Terms<'a, Z: Zip, F> {
    /// The operation's, for errors.
    pub name: &'static str,
    pub stream: &'a Stream,
    pub source: Source<'a, Z>,
    pub function: F,
}

impl<'a, Z: Zip, F> Terms<'a, Z, F> {
    pub fn new(name: &'static str, stream: &'a Stream, inputs: &'a impl Inputs<Zip = Z>, function: F) -> Result<Self> {
        Ok(Self { name, stream, source: inputs.source(name, stream)?, function })
    }
}

impl<'a, Z: Zip> Terms<'a, Z, Same> {
    pub fn items(name: &'static str, stream: &'a Stream, source: Source<'a, Z>) -> Self {
        Self { name, stream, source, function: Same }
    }
}

impl<'a, T: Element> Terms<'a, One<T>, Same> {
    pub fn elements(name: &'static str, stream: &'a Stream, x: &'a Slice<T>) -> Result<Self> {
        Ok(Self::items(name, stream, Source::of(stream, x)?))
    }
}
