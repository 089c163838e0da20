//! Holds a launch's arguments against what is known of the kernel's parameters.

use super::{
    arguments::{Given, Payload},
    types::Number,
};
use crate::{Error, Result, engine::Engine, plural::counted};
use ambidex_backends::{Parameter, ParameterKind, Signature};
use std::fmt::{self, Display};

/// Where one [`Local`](super::Local) follows another, it starts at a multiple of this, which suits any vector.
const SHARED_ALIGNMENT: usize = 16;

pub(super) fn check(engine: &Engine, signature: &Signature, arguments: &mut [Given]) -> Result<()> {
    let refuse = |reason| Err(Error::InvalidArgument { kernel: signature.name.clone(), reason });
    let (shared, most) = (lay_out_shared(arguments), signature.shared_bytes);
    if shared > most {
        return refuse(format!(
            "it is given {shared} bytes of dynamic shared memory, but {} allows it {most}",
            engine.info
        ));
    }

    let shared_is_passed = engine.compiler.as_ref().is_some_and(|compiler| compiler.rules.has_shared_parameters);
    let passed = || {
        let payloads = arguments.iter().map(|Given(payload)| payload);
        payloads.filter(move |payload| shared_is_passed || !matches!(payload, Payload::Shared(_)))
    };
    let parameters = signature.parameters.as_deref();
    if let Some(parameters) = parameters.filter(|parameters| parameters.len() != passed().count()) {
        return refuse(miscount(parameters, &passed().collect::<Vec<_>>()));
    }
    for (index, payload) in passed().enumerate() {
        let parameter = parameters.map(|parameters| &parameters[index]);
        if let Payload::Memory(region, _) = payload {
            let what =
                fmt::from_fn(|f| write!(f, "the buffer for {} of `{}`", label(index, parameter), signature.name));
            engine.check_owner(region.engine(), what)?;
        }
        if let Some(parameter) = parameter.filter(|parameter| !fits(parameter, payload)) {
            return refuse(misfit(index, parameter, payload));
        }
    }
    Ok(())
}

/// A driver may know more of a parameter than it tells, and then refuses the argument by its number alone.
pub(super) fn explain_refusal(error: Error, signature: &Signature, arguments: &[Given]) -> Error {
    let Error::Backend(refusal) = &error else { return error };
    let blamed = refusal.argument().and_then(|index| Some((index, arguments.get(index)?)));
    let Some((index, Given(payload))) = blamed else { return error };
    let parameter = label(index, signature.parameters.as_ref().and_then(|all| all.get(index)));
    let reason = format!("the driver refuses {} for {parameter}: {refusal}", describe(payload));
    Error::InvalidArgument { kernel: signature.name.clone(), reason }
}

/// Pads each piece of shared memory but the last, and gives their sum.
fn lay_out_shared(arguments: &mut [Given]) -> usize {
    arguments.iter_mut().rev().fold(0, |total, Given(payload)| {
        let Payload::Shared(bytes) = payload else { return total };
        if total > 0 {
            *bytes = bytes.checked_next_multiple_of(SHARED_ALIGNMENT).unwrap_or(usize::MAX);
        }
        total.saturating_add(*bytes)
    })
}

fn fits(parameter: &Parameter, payload: &Payload) -> bool {
    let takes = |kind| parameter.kind == kind || parameter.kind == ParameterKind::Unknown;
    let has_size = |size| parameter.bytes.is_none_or(|bytes| bytes == size);
    match payload {
        _ if is_image_or_sampler(parameter) => false,
        Payload::Memory(..) => takes(ParameterKind::Memory) && has_size(size_of::<u64>()),
        Payload::Shared(_) => takes(ParameterKind::Shared),
        Payload::Value { bytes, number, .. } => {
            let agrees = number.zip(Number::named(&parameter.type_name)).is_none_or(|(given, wanted)| given == wanted);
            takes(ParameterKind::Value) && has_size(bytes.len()) && agrees
        }
    }
}

/// OpenCL describes these as it does a pointer or a value, and a driver follows whatever handle it is given.
fn is_image_or_sampler(Parameter { type_name, .. }: &Parameter) -> bool {
    let starts = ["image1d_", "image2d_", "image3d_", "sampler_"];
    starts.iter().any(|start| type_name.starts_with(start)) && type_name.ends_with("_t")
}

fn label(index: usize, parameter: Option<&Parameter>) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "parameter {}", index + 1)?;
        parameter
            .filter(|parameter| !parameter.name.is_empty())
            .map_or(Ok(()), |parameter| write!(f, " (`{}`)", parameter.name))
    })
}

fn misfit(index: usize, parameter: &Parameter, payload: &Payload) -> String {
    let name = if parameter.type_name.is_empty() { "a value".to_owned() } else { format!("`{}`", parameter.type_name) };
    let wanted = match (parameter.kind, parameter.bytes) {
        _ if is_image_or_sampler(parameter) => format!("{name}, which no launch can pass"),
        (ParameterKind::Memory, _) => "a buffer".to_owned(),
        (ParameterKind::Shared, _) => "shared memory (`Local::new`)".to_owned(),
        (_, Some(bytes)) => format!("{name} ({})", counted(bytes, "byte")),
        (_, None) => name,
    };
    format!("{} takes {wanted}, but is given {}", label(index, Some(parameter)), describe(payload))
}

fn describe(payload: &Payload) -> String {
    match payload {
        Payload::Memory(..) => "a buffer".to_owned(),
        Payload::Shared(_) => "a `Local`".to_owned(),
        Payload::Value { bytes, type_name, .. } => format!("`{type_name}` ({})", counted(bytes.len(), "byte")),
    }
}

/// An argument can be missing from anywhere, so all the parameters are listed, with the first that goes wrong.
fn miscount(parameters: &[Parameter], given: &[&Payload]) -> String {
    let names: Vec<_> = parameters.iter().map(|parameter| &*parameter.name).collect();
    let names =
        if names.is_empty() || names.contains(&"") { String::new() } else { format!(" (`{}`)", names.join("`, `")) };
    let first_misfit = parameters.iter().zip(given).position(|(parameter, payload)| !fits(parameter, payload));
    let detail = match (first_misfit, parameters.get(given.len())) {
        (Some(index), _) => format!(": {}", misfit(index, &parameters[index], given[index])),
        (None, Some(parameter)) => format!(": there is none for {}", label(given.len(), Some(parameter))),
        (None, None) => String::new(),
    };
    format!("it takes {}{names}, but is given {}{detail}", counted(parameters.len(), "argument"), given.len())
}
