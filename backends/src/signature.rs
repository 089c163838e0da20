//! What a driver tells of a kernel that somebody else wrote.

use serde::{Deserialize, Serialize};

/// One kernel of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// Its name as source text spells it, such as `graph::relax`.
    pub name: String,
    /// The name that [`Backend::function`](crate::Backend::function) finds it by.
    pub symbol: String,
    /// Its parameters, if the driver tells how many there are.
    pub parameters: Option<Vec<Parameter>>,
    /// The group size that it requires.
    pub group: Option<[usize; 3]>,
    /// The most dynamic shared memory that a launch can give it, in bytes.
    pub shared_bytes: usize,
}

/// One parameter of a kernel. What the driver does not tell is left at its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type, in C.
    pub type_name: String,
    /// What it takes.
    pub kind: ParameterKind,
    /// The size of its value.
    pub bytes: Option<usize>,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The driver does not tell.
    #[default]
    Unknown,
    /// A value.
    Value,
    /// A pointer to device memory.
    Memory,
    /// A pointer to dynamic shared memory.
    Shared,
}
