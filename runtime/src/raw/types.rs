//! What a C type's name says about its values.

use ambidex_backends::{Backend, CompileOptions, ParameterKind, Signature};
use ambidex_language::{__private::Shape, Class, Element};
use std::collections::BTreeSet;

/// An `i32` is as large as a `float`, so sizes alone let the commonest mistake through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Integer,
    Float,
}

impl Number {
    pub(super) fn of<T: Element>() -> Option<Self> {
        let Shape::Scalar(kind) = T::ELEMENT_SHAPE else { return None };
        match kind.class() {
            Class::Bool | Class::Unsigned | Class::Signed => Some(Self::Integer),
            Class::Float => Some(Self::Float),
            // C code holds these as integers too.
            Class::NarrowFloat => None,
        }
    }

    pub(super) fn named(type_name: &str) -> Option<Self> {
        let is_integer = |word| matches!(word, "signed" | "unsigned" | "size_t") || integer_bytes(word).is_some();
        match type_name {
            "float" | "double" => Some(Self::Float),
            _ => type_name.split(' ').all(is_integer).then_some(Self::Integer),
        }
    }
}

fn integer_bytes(name: &str) -> Option<usize> {
    ["char", "short", "int", "long"]
        .iter()
        .position(|&known| name.strip_prefix('u').unwrap_or(name) == known)
        .map(|at| 1 << at)
}

/// The size of one of OpenCL C's scalars or vectors.
fn builtin_bytes(type_name: &str) -> Option<usize> {
    let name = type_name.strip_prefix("unsigned ").unwrap_or(type_name);
    let scalar = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let lanes = match &name[scalar.len()..] {
        "" => 1,
        "2" => 2,
        "3" | "4" => 4,
        "8" => 8,
        "16" => 16,
        _ => return None,
    };
    let float = || ["half", "float", "double"].iter().position(|&known| scalar == known).map(|at| 2 << at);
    Some(integer_bytes(scalar).or_else(float)? * lanes)
}

/// OpenCL names a parameter's type but not its size, and PoCL takes a struct or a typedef of any size. So the text is
/// compiled once more, with a kernel for each such type that requires groups of its size.
pub(super) fn measure_parameters(
    backend: &dyn Backend,
    signatures: &mut [Signature],
    text: &str,
    options: &CompileOptions,
) {
    let parameters = signatures.iter_mut().flat_map(|signature| signature.parameters.iter_mut().flatten());
    let mut values: Vec<_> = parameters.filter(|value| value.kind == ParameterKind::Value).collect();
    values.retain_mut(|value| {
        value.bytes = value.bytes.or_else(|| builtin_bytes(&value.type_name));
        value.bytes.is_none() && value.type_name != "sampler_t"
    });
    let unknown: BTreeSet<_> = values.iter().map(|value| value.type_name.clone()).collect();
    if unknown.is_empty() {
        return;
    }
    let probes = unknown.iter().enumerate().map(|(number, name)| {
        let group = format!("__attribute__((reqd_work_group_size(sizeof({name}), 1, 1)))");
        // Without a parameter, NVIDIA's compiler would have to run twice.
        format!("\n\n__kernel {group} void ambidex_size{number}(int ambidex_unused) {{}}")
    });
    let probes = backend.compile(&(text.to_owned() + &probes.collect::<String>()), options);
    // SAFETY: the module was just compiled, and has no other user.
    let probes = probes.and_then(|module| unsafe {
        let probes = backend.signatures(module);
        backend.unload(module);
        probes
    });
    let probes = probes.inspect_err(|error| tracing::debug!("cannot measure {unknown:?}: {error}")).unwrap_or_default();
    for (number, name) in unknown.iter().enumerate() {
        let probe = probes.iter().find(|probe| probe.name == format!("ambidex_size{number}"));
        let bytes = probe.and_then(|probe| probe.group).map(|[bytes, ..]| bytes);
        values.iter_mut().filter(|value| value.type_name == *name).for_each(|value| value.bytes = bytes);
    }
}
